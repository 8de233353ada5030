"""The lists of poses that `ns-export cameras` writes. They contain no image size or lens."""

from typing import Annotated

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict  # pydantic requires this one before Python 3.12

from ..bare_poses import resolve_default_lens
from ..image_lookup import infer_size_from_images
from ..json_document import is_list_of_objects
from ..photo_set import ImageRecord, build_photo_set
from ..read_context import ReadContext, ReadResult
from .camera_path import undo_dataparser_transform
from .transforms import PoseMatrix, convert_opengl_matrices


class _ExportedPose(TypedDict):
    file_path: str
    transform: PoseMatrix


_POSES_ADAPTER: TypeAdapter[list[_ExportedPose]] = TypeAdapter(
    Annotated[list[_ExportedPose], Field(fail_fast=True)]
)


def is_pose_list_file(context: ReadContext) -> bool:
    """Return whether the file is a JSON list of objects with the key transform."""
    return is_list_of_objects(context.json_root, "transform")


def read_pose_list(context: ReadContext) -> ReadResult:
    """Read the poses in order of image name, with the images' size and a default lens."""
    poses = _POSES_ADAPTER.validate_python(context.json_root)
    names = [pose["file_path"] for pose in poses]
    intrinsics, size = resolve_default_lens(infer_size_from_images(context, names), context)
    matrices = convert_opengl_matrices([pose["transform"] for pose in poses])
    records = [
        ImageRecord(name, size, c2w, intrinsics[0].tolist())
        for name, c2w in zip(names, matrices, strict=True)
    ]
    cameras, _ = build_photo_set(records, context)
    cameras = undo_dataparser_transform(cameras, context)
    return ReadResult(context.settle_scene(cameras), "nerfstudio pose list", stills=True)
