"""The scene facts that WanView embeds in formats that have no fields for them."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ..cameras import Cameras
from ..scene import Fact, Origin, SceneFacts

_FACT_NAMES = ("up", "subject", "meters_per_unit", "first_frame", "frame_rate")


class EmbeddedMetadata(BaseModel):
    """The JSON object in the extras of a glTF asset, or the custom data of a USD layer."""

    size: tuple[int, int]
    subject_distance: float | None = None
    scene: Any = None

    @staticmethod
    def from_cameras(cameras: Cameras) -> "EmbeddedMetadata":
        """Describe `cameras`."""
        return EmbeddedMetadata(
            size=cameras.size,
            subject_distance=cameras.subject_distance,
            scene=encode_scene(cameras.scene),
        )


def encode_scene(scene: SceneFacts) -> dict[str, Any]:
    """Return the world and timeline facts of `scene` as a JSON object."""
    return {name: value for name, value in scene.to_json().items() if name in _FACT_NAMES}


def decode_scene(document: object) -> SceneFacts:
    """Decode the result of `encode_scene`. A value that was specified now counts as read."""
    scene = SceneFacts.from_json(document)
    facts: dict[str, Any] = {
        name: Fact(fact.value, min(fact.origin, Origin.READ))
        for name in _FACT_NAMES
        if (fact := getattr(scene, name))
    }
    return replace(SceneFacts(distance_origin=Origin.READ), **facts)
