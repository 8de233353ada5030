"""Keyframed camera paths, which Edit Path stores in a workflow as JSON.

The JSON is a stored format: each version must always produce the same cameras. Version 2 adds
`framing`, `scene` and baked keyframes.
"""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import torch
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from scipy.spatial.transform import Rotation
from torch import Tensor

from ..utils.types import Size
from ..utils.validation import format_validation_error, get_field_errors
from .cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps, validate_size
from .geometry.aiming import compute_aim_offset, rotate_cameras
from .geometry.angles import euler_to_rotations
from .geometry.intrinsics import SENSOR_WIDTH_MM
from .geometry.poses import to_float64
from .geometry.scene_estimation import (
    compute_subject_distances,
    estimate_world_rotation,
    require_subject_distance,
)
from .scene import Fact, Origin, SceneFacts, Vector
from .trajectory.channels import AIM, ANGLES, DISTANCE, TrajectoryChannels
from .trajectory.easing import compute_eased_progress

MAX_KEYFRAMES = 256
MAX_JSON_LENGTH = 200_000  # characters
MIN_KEYFRAME_GAP = 1e-6  # as a fraction of the timeline
FIELD_RANGES = {  # also sent to the editor, which enforces the same limits
    "at": (0, 1),
    "coordinate": (-1e9, 1e9),
    "angle": (-1e6, 1e6),
    "distance": (1e-6, 1e9),
    "focal_length": (0.1, 1e5),
    "world": (-1, 1),
    "shift": (-100, 100),
    "squeeze": (0.01, 100),
}
FIT_TOLERANCE = 2e-3  # radians plus subject distances: about one pixel at 480p

_MAX_FITTED_KEYFRAMES = 64
_VISIBLE_KEYFRAME_COUNT = 5  # of a move that two keyframes cannot fit
_STORED_FACTS = ("up", "subject", "meters_per_unit", "first_frame")


def _make_range_field(name: str) -> Any:
    minimum, maximum = FIELD_RANGES[name]
    return Field(ge=minimum, le=maximum)


_Angle = Annotated[float, _make_range_field("angle")]
_Coordinate = Annotated[float, _make_range_field("coordinate")]
_Point = tuple[_Coordinate, _Coordinate, _Coordinate]
_Component = Annotated[float, _make_range_field("world")]
_QuaternionXYZW = tuple[_Component, _Component, _Component, _Component]
_Shift = Annotated[float, _make_range_field("shift")]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Keyframe(_StrictModel):
    """A camera in spherical coordinates about its `aim`. Angles are unwrapped degrees."""

    at: float = _make_range_field("at")  # 0 is the first frame and 1 the last, at any frame count
    azimuth: _Angle = 0
    elevation: _Angle = 0
    distance: Annotated[float, _make_range_field("distance")] = 4
    roll: _Angle = 0
    focal_length: Annotated[float, _make_range_field("focal_length")] = 50  # full-frame mm
    aim: _Point | None = None  # the look-at point; None means the path's pivot
    ease: bool = False  # whether the velocity is zero at this keyframe
    baked: bool = False  # hidden in the editor, where it follows the edits of its neighbors


class KeyedPath(_StrictModel):
    """A camera path that is independent of frame count and image size."""

    version: Literal[1, 2]
    pivot: _Point = (0, 0, 0)
    keys: tuple[Keyframe, ...] = Field(min_length=1, max_length=MAX_KEYFRAMES)
    # The following fields let a path begin exactly at a calibrated camera.
    world: _QuaternionXYZW = (0, 0, 0, 1)  # from the keyframes' z-up frame to the world
    shift: tuple[_Shift, _Shift] = (0, 0)  # principal point offset, over the longer image side
    squeeze: Annotated[float, _make_range_field("squeeze")] = 1  # fy / fx
    framing: _QuaternionXYZW = (0, 0, 0, 1)  # in camera space; it moves the aim off the center
    scene: dict[str, Any] = {}  # `SceneFacts.to_json` of the cameras that were fitted

    @model_validator(mode="after")
    def _validate_path(self) -> Self:
        for previous, key in pairwise(self.keys):
            if key.at - previous.at < MIN_KEYFRAME_GAP:
                raise ValueError(
                    f"`at` must increase by at least {MIN_KEYFRAME_GAP:g} between keys, got "
                    f"{previous.at} then {key.at}"
                )
        for name, quaternion in (("world", self.world), ("framing", self.framing)):
            if abs(sum(component**2 for component in quaternion) - 1) > 1e-3:
                raise ValueError(f"`{name}` must be a unit quaternion, got {list(quaternion)}")
        SceneFacts.from_json(self.scene)
        return self

    @staticmethod
    def from_json(text: str) -> KeyedPath:
        """Parse and validate `text`. Raise `CameraError` with the first invalid field."""
        if len(text) > MAX_JSON_LENGTH:
            raise CameraError(
                f"The path must have at most {MAX_JSON_LENGTH:,} characters, got {len(text):,}."
            )
        try:
            return KeyedPath.model_validate_json(text.removeprefix("\ufeff"))
        except ValidationError as error:
            if get_field_errors(error).get("version", {}).get("type") == "literal_error":
                raise CameraError(
                    "The path's version is not 1 or 2. Update WanView to read it."
                ) from None
            details = format_validation_error(error, root_name="its top level")
            raise CameraError(
                f"The path is invalid at {details}. Correct it, or press Reset in the editor."
            ) from None

    @staticmethod
    def fitted(cameras: Cameras) -> tuple[KeyedPath, float]:
        """Fit keyframes to `cameras` by greedily adding the frame with the largest error.

        A few evenly spaced keyframes are visible, and the added ones are baked. Return the path and
        its maximum error, in the units of `FIT_TOLERANCE`.
        """
        distance = require_subject_distance(cameras, stationary_default=4.0)
        aim_offset = compute_aim_offset(cameras)
        aimed = rotate_cameras(cameras, aim_offset)
        channels = TrajectoryChannels.from_cameras(
            aimed, compute_subject_distances(aimed, distance), estimate_world_rotation(cameras)
        )
        facts = cameras.scene.to_json()
        fields = {
            "framing": _to_quaternion(aim_offset[0].T),
            "scene": {name: facts[name] for name in _STORED_FACTS if name in facts},
        }

        def fit_keyframes(visible: list[int], baked: list[int]) -> tuple[KeyedPath, Tensor]:
            path = _channels_to_path(channels, visible, baked, cameras.size).model_copy(
                update=fields
            )
            errors = _compute_fit_errors(
                path.cameras(len(cameras), cameras.size), cameras, distance
            )
            errors[visible + baked] = 0
            return path, errors

        path, errors = fit_keyframes(_space_indices(len(cameras), 2), [])
        visible = _space_indices(len(cameras), _VISIBLE_KEYFRAME_COUNT)
        baked: list[int] = []
        while errors.max() >= FIT_TOLERANCE and len(path.keys) < _MAX_FITTED_KEYFRAMES:
            path, errors = fit_keyframes(visible, baked)
            baked.append(int(errors.argmax()))
        return path, float(errors.max())

    def cameras(
        self, frames: int = 81, size: Size = (832, 480), fps: float = DEFAULT_FPS
    ) -> Cameras:
        """Sample `frames` cameras. The subject is the aim of the first keyframe."""
        times = make_timestamps(frames, fps)
        channels = _path_to_channels(self, validate_size(size)).interpolate(
            knots=to_float64([key.at for key in self.keys]),
            samples=compute_eased_progress(frames),
            is_stop=torch.tensor([key.ease for key in self.keys]),
        )
        aimed = Cameras(channels.c2w, channels.intrinsics, size, times, self.keys[0].distance)
        cameras = rotate_cameras(aimed, _to_matrix(self.framing)[None])
        return replace(cameras, scene=self._build_scene())

    def apply_to(self, source: Cameras) -> Cameras:
        """Sample the path at the size and timestamps of `source`, whose timeline it keeps.

        The lens and the subject distance keep their origins unless the keyframes change them.
        """
        cameras = replace(self.cameras(len(source), source.size), times=source.times)
        keeps_lens = torch.allclose(cameras.intrinsics, source.intrinsics, rtol=2 * FIT_TOLERANCE)
        keeps_distance = math.isclose(self.keys[0].distance, source.subject_distance or 0)
        return cameras.with_scene(
            meters_per_unit=cameras.scene.meters_per_unit or source.scene.meters_per_unit,
            first_frame=source.scene.first_frame or cameras.scene.first_frame,
            frame_rate=source.scene.frame_rate,
            size_origin=source.scene.size_origin,
            length_origin=source.scene.length_origin,
            lens_origin=source.scene.lens_origin if keeps_lens else Origin.SPECIFIED,
            distance_origin=source.scene.distance_origin if keeps_distance else Origin.ESTIMATED,
        )

    def _build_scene(self) -> SceneFacts:
        """Return the stored facts, with the up axis and the subject that the keyframes define."""
        scene = SceneFacts.from_json(self.scene)
        world_rotation = _to_matrix(self.world)
        up = _update_fact(scene.up, world_rotation[:, 2], tolerance=1e-6)
        first_key = self.keys[0]
        aim = world_rotation @ to_float64(first_key.aim or self.pivot)
        subject = scene.subject and _update_fact(scene.subject, aim, 1e-6 * first_key.distance)
        return replace(scene, up=up, subject=subject)


def _update_fact(stored: Fact[Vector] | None, value: Tensor, tolerance: float) -> Fact[Vector]:
    """Return `stored` if it is within `tolerance` of `value` [3], or else an estimated `value`."""
    if stored and (to_float64(stored.value) - value).norm() <= tolerance:
        return stored
    x, y, z = value.tolist()
    return Fact((x, y, z), Origin.ESTIMATED)


def _space_indices(frame_count: int, count: int) -> list[int]:
    """Return at most `count` evenly spaced frame indices, including the first and the last."""
    return sorted({round(step * (frame_count - 1) / (count - 1)) for step in range(count)})


def _to_matrix(quaternion: _QuaternionXYZW) -> Tensor:
    return torch.from_numpy(Rotation.from_quat(quaternion).as_matrix())


def _to_quaternion(rotation: Tensor) -> _QuaternionXYZW:
    x, y, z, w = Rotation.from_matrix(rotation.tolist()).as_quat().tolist()
    return x, y, z, w


def _path_to_channels(path: KeyedPath, size: Size) -> TrajectoryChannels:
    """Convert each keyframe of `path` to one row of channels."""
    keys = path.keys
    aims = to_float64([key.aim or path.pivot for key in keys])
    angles = to_float64([(key.azimuth, key.elevation, key.roll) for key in keys])
    distances = to_float64([[key.distance] for key in keys])
    positions = aims - distances * euler_to_rotations(angles)[:, :, 2]
    fx = to_float64([[key.focal_length] for key in keys]) * max(size) / SENSOR_WIDTH_MM
    principal_point = to_float64(size) / 2 + to_float64(path.shift) * max(size)
    intrinsics = torch.cat([fx, fx * path.squeeze, principal_point.expand(len(keys), 2)], dim=1)
    return TrajectoryChannels(
        values=torch.cat([positions, aims, angles, distances, intrinsics], dim=1),
        world_rotation=_to_matrix(path.world),
        orbit_weight=torch.zeros_like(distances),
    )


def _channels_to_path(
    channels: TrajectoryChannels, visible: list[int], baked: list[int], size: Size
) -> KeyedPath:
    """Convert the `visible` and `baked` rows to a path whose pivot is the first row's aim."""
    first_row = channels.values[0]
    progress = compute_eased_progress(len(channels.values))
    fx, fy, cx, cy = channels.intrinsics[0].tolist()

    def make_keyframe(index: int) -> Keyframe:
        row = channels.values[index]
        azimuth, elevation, roll = row[ANGLES].tolist()
        aims_at_pivot = (row[AIM] - first_row[AIM]).norm() < 1e-6 * first_row[DISTANCE]
        return Keyframe(
            at=float(progress[index]),
            azimuth=azimuth,
            elevation=elevation,
            roll=roll,
            distance=float(row[DISTANCE]),
            focal_length=float(channels.intrinsics[index, 0]) / max(size) * SENSOR_WIDTH_MM,
            aim=None if aims_at_pivot else tuple(row[AIM].tolist()),
            baked=index in baked,
        )

    try:
        return KeyedPath(
            version=2,
            pivot=tuple(first_row[AIM].tolist()),
            keys=tuple(map(make_keyframe, sorted(visible + baked))),
            world=_to_quaternion(channels.world_rotation),
            shift=((cx - size[0] / 2) / max(size), (cy - size[1] / 2) / max(size)),
            squeeze=fy / fx,
        )
    except ValidationError as error:
        raise CameraError(
            f"Cannot convert these cameras to keyframes ({format_validation_error(error)}). Use "
            "Rescale to change their units."
        ) from None


def _compute_fit_errors(actual: Cameras, expected: Cameras, subject_distance: float) -> Tensor:
    """Return the sum [N] of the rotation, translation and log focal length errors of each frame."""
    rotation = (actual.rotations - expected.rotations).norm(dim=(1, 2)) / 2**0.5
    translation = (actual.positions - expected.positions).norm(dim=1) / subject_distance
    zoom = (actual.intrinsics[:, 0] / expected.intrinsics[:, 0]).log().abs()
    return rotation + translation + zoom
