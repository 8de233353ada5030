"""WanView's own JSON format, which stores every field of `Cameras` without conversion."""

from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic requires this one before Python 3.12

from ..cameras import CameraError, Cameras
from ..geometry.poses import to_float64
from ..scene import Origin, SceneFacts
from .json_document import MatrixRow, encode_frames_json
from .read_context import ReadContext, ReadResult

FORMAT_NAME = "wanview-cameras"
FORMAT_VERSION = 1


class _CameraJsonFrame(TypedDict):
    time: float
    intrinsics: tuple[float, float, float, float]
    c2w: tuple[MatrixRow, MatrixRow, MatrixRow, MatrixRow]
    name: NotRequired[str]


class _CameraJsonFile(BaseModel):
    size: tuple[int, int]
    subject_distance: float | None = None
    scene: Any = None
    frames: Annotated[list[_CameraJsonFrame], Field(min_length=1, fail_fast=True)]


def is_wanview_json_file(context: ReadContext) -> bool:
    """Return whether the file is JSON whose "format" is `FORMAT_NAME`."""
    return context.document.get("format") == FORMAT_NAME


def read_wanview_json(context: ReadContext) -> ReadResult:
    """Read the cameras as stored. Nothing is estimated."""
    version = context.document.get("version")
    if version != FORMAT_VERSION:
        raise CameraError(
            f"The file's version is {version!r:.20}, but this release reads version "
            f"{FORMAT_VERSION}. Update WanView."
        )
    document = _CameraJsonFile.model_validate(context.document)
    names = tuple(frame["name"] for frame in document.frames if "name" in frame)
    cameras = Cameras(
        c2w=to_float64([frame["c2w"] for frame in document.frames]),
        intrinsics=to_float64([frame["intrinsics"] for frame in document.frames]),
        size=document.size,
        times=to_float64([frame["time"] for frame in document.frames]),
        subject_distance=document.subject_distance,
        names=names or None,
        scene=SceneFacts.from_json(document.scene),
    )
    if document.scene is None:
        cameras = context.apply_origins(cameras).with_scene(distance_origin=Origin.READ)
    cameras = context.apply_distance_option(cameras)
    return ReadResult(cameras, "WanView JSON", stills=bool(names))


def encode_cameras(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode `cameras` losslessly, so `notes` is left unchanged."""
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "size": cameras.size,
        "subject_distance": cameras.subject_distance,
        "scene": cameras.scene.to_json(),
    }
    columns = {
        "time": cameras.times.tolist(),
        "intrinsics": cameras.intrinsics.tolist(),
        "c2w": cameras.c2w.tolist(),
    }
    if cameras.names:
        columns["name"] = list(cameras.names)
    return encode_frames_json(header, columns)
