"""The cameras.json that 3D Gaussian Splatting writes next to a trained model."""

from typing import Annotated

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict  # pydantic requires this one before Python 3.12

from ..cameras import validate_size
from .json_document import is_list_of_objects
from .photo_set import ImageRecord, build_photo_set
from .read_context import ReadContext, ReadResult

_Triple = tuple[float, float, float]


class _SplatCamera(TypedDict):
    img_name: str
    width: float
    height: float
    position: _Triple
    rotation: tuple[_Triple, _Triple, _Triple]  # camera-to-world, with OpenCV's axes
    fx: float
    fy: float


_CAMERAS_ADAPTER: TypeAdapter[list[_SplatCamera]] = TypeAdapter(
    Annotated[list[_SplatCamera], Field(fail_fast=True)]
)


def is_splat_cameras_file(context: ReadContext) -> bool:
    """Return whether the file is a JSON list of objects with the key img_name."""
    return is_list_of_objects(context.json_root, "img_name")


def read_splat_cameras(context: ReadContext) -> ReadResult:
    """Read the cameras of one image size, in order of name, with centered principal points."""
    records = list(map(_parse_camera, _CAMERAS_ADAPTER.validate_python(context.json_root)))
    cameras, _ = build_photo_set(records, context)
    return ReadResult(context.settle_scene(cameras), "3DGS cameras.json", stills=True)


def _parse_camera(camera: _SplatCamera) -> ImageRecord:
    width, height = validate_size((camera["width"], camera["height"]))
    rows = [
        (*row, value) for row, value in zip(camera["rotation"], camera["position"], strict=True)
    ]
    intrinsics = (camera["fx"], camera["fy"], width / 2, height / 2)
    return ImageRecord(camera["img_name"], (width, height), [*rows, (0, 0, 0, 1)], intrinsics)
