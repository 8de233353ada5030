"""Camera paths exported by nerfstudio's viewers. The baked frames are read, not the keyframes."""

from dataclasses import replace
from typing import Annotated

import torch
from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic requires this one before Python 3.12

from ....utils.filesystem import list_directory
from ...cameras import CameraError, Cameras, make_timestamps, validate_size
from ...geometry.intrinsics import vertical_fov_to_intrinsics
from ...geometry.poses import flip_opencv_opengl, to_float64, to_homogeneous
from ...scene import Z_UP, Fact, Origin
from ..json_document import MatrixRow, parse_json
from ..read_context import ReadContext, ReadResult

DATAPARSER_FILE_NAME = "dataparser_transforms.json"


class _CameraPathFrame(TypedDict):
    camera_to_world: Annotated[list[float], Field(min_length=16, max_length=16)]
    fov: float  # vertical, in degrees


class _CameraPathFile(BaseModel):
    camera_path: Annotated[list[_CameraPathFrame], Field(min_length=1, fail_fast=True)]
    render_width: float
    render_height: float
    camera_type: str = "perspective"
    fps: float | None = None
    seconds: float | None = None


class _DataparserTransform(BaseModel):
    """The rigid transform, and then the scale, that nerfstudio applies to a dataset's poses."""

    transform: tuple[MatrixRow, MatrixRow, MatrixRow]
    scale: Annotated[float, Field(gt=0)]


def is_camera_path_file(context: ReadContext) -> bool:
    """Return whether the file is JSON with the key camera_path."""
    return "camera_path" in context.document


def read_camera_path(context: ReadContext) -> ReadResult:
    """Read the baked frames, in the dataset's world if the dataparser transform is available."""
    document = _CameraPathFile.model_validate(context.document)
    if document.camera_type.lower() != "perspective":
        raise CameraError(
            f"camera_type is {document.camera_type[:40]}, not a pinhole. Export the path with the "
            "Perspective type."
        )
    size = validate_size((document.render_width, document.render_height))
    frames = document.camera_path
    fps = document.fps or (document.seconds and len(frames) / document.seconds)
    opengl_c2w = to_float64([frame["camera_to_world"] for frame in frames]).reshape(-1, 4, 4)
    fov = to_float64([frame["fov"] for frame in frames]).deg2rad()
    cameras = Cameras(
        c2w=flip_opencv_opengl(opengl_c2w),
        intrinsics=vertical_fov_to_intrinsics(fov, size),
        size=size,
        times=make_timestamps(len(frames), fps) if fps else context.make_default_times(len(frames)),
    )
    cameras = undo_dataparser_transform(cameras, context)
    return ReadResult(context.settle_scene(cameras), "nerfstudio camera path")


def undo_dataparser_transform(cameras: Cameras, context: ReadContext) -> Cameras:
    """Map `cameras` from training space to the dataset's world, if the transform file exists."""
    path = list_directory(context.path.parent).get(DATAPARSER_FILE_NAME)
    if path is None:
        context.record_assumption(
            "The path is in nerfstudio's training space. To align it with the images, put the "
            f"run's {DATAPARSER_FILE_NAME} in the same directory."
        )
        return cameras.with_scene(up=Fact(Z_UP, Origin.READ))
    dataparser = _DataparserTransform.model_validate(parse_json(context.read_text(path)))
    context.record_assumption(
        f"The path was transformed to the dataset's original world with {DATAPARSER_FILE_NAME}."
    )
    # inv_ex does not raise for a singular matrix, so `Cameras` reports the invalid result.
    inverse = torch.linalg.inv_ex(to_homogeneous(to_float64([dataparser.transform]))).inverse
    return replace(cameras, c2w=inverse @ cameras.scale(1 / dataparser.scale).c2w)
