"""transforms.json, as Blender-NeRF, instant-ngp and nerfstudio write it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter
from typing_extensions import TypedDict  # pydantic requires this one before Python 3.12

from ....utils.types import Size
from ...cameras import CameraError, Cameras, validate_size
from ...geometry.poses import flip_opencv_opengl, to_float64
from ..conventions import get_image_names
from ..image_lookup import infer_size_from_images
from ..json_document import MatrixRow, encode_frames_json
from ..photo_set import ImageRecord, build_photo_set
from ..read_context import ReadContext, ReadResult
from ..scene_metadata import decode_scene, encode_scene

PoseMatrix = Annotated[list[MatrixRow], Field(min_length=3, max_length=4)]

_DEFAULT_SIZE = (800, 800)  # of the NeRF paper's synthetic scenes, whose script others reuse
_INTRINSICS_KEYS = ("fl_x", "fl_y", "cx", "cy")
_DISTORTION_KEYS = ("k1", "k2", "k3", "k4", "p1", "p2")
_UNSUPPORTED_MODEL_KEYWORDS = ("FISHEYE", "EQUIRECT", "ORTHO")
# The keys with which instant-ngp selects other lens models.
_UNSUPPORTED_MODELS_BY_KEY = {
    "is_fisheye": "a fisheye",
    "ftheta_p1": "an f-theta fisheye",
    "latlong": "a panorama",
    "equirectangular": "a panorama",
    "orthographic": "orthographic",
}
_FOCAL_LENGTH_KEYS = ("fl_x", "fl_y", "camera_angle_x", "camera_angle_y")

_FovRadians = Annotated[float, Field(gt=0, lt=math.pi)]
_MergedFrame = dict[str, Any]  # a frame's non-null fields over the file's top-level ones


class _TransformsIntrinsics(TypedDict, total=False):
    """The fields that may be at the top level, in a frame, or both."""

    w: float | None
    h: float | None
    fl_x: float | None
    fl_y: float | None
    cx: float | None
    cy: float | None
    camera_angle_x: _FovRadians | None
    camera_angle_y: _FovRadians | None
    camera_model: str | None
    is_fisheye: bool | None
    ftheta_p1: float | None
    latlong: bool | None
    equirectangular: bool | None
    orthographic: bool | None
    k1: float | None
    k2: float | None
    k3: float | None
    k4: float | None
    p1: float | None
    p2: float | None
    distortion_params: tuple[float, float, float, float, float, float] | None


class _TransformsFrame(_TransformsIntrinsics):
    transform_matrix: PoseMatrix
    file_path: NotRequired[str | None]
    seconds: NotRequired[float]  # a WanView extension; D-NeRF's "time" has no unit


class _TransformsFile(BaseModel):
    frames: Annotated[list[_TransformsFrame], Field(min_length=1, fail_fast=True)]
    subject_distance: float | None = None  # a WanView extension
    wanview_scene: Any = None


_INTRINSICS_ADAPTER = TypeAdapter(_TransformsIntrinsics)


def is_transforms_file(context: ReadContext) -> bool:
    """Return whether the file is JSON with the key frames."""
    return "frames" in context.document


def read_transforms(context: ReadContext) -> ReadResult:
    """Read the frames of one image size. Each size counts as a separate camera."""
    document = _TransformsFile.model_validate(context.document)
    shared_fields = _drop_nulls(_INTRINSICS_ADAPTER.validate_python(context.document))
    frames: list[_MergedFrame] = [
        {"file_path": str(index)} | _merge_fields(shared_fields, _drop_nulls(frame))
        for index, frame in enumerate(document.frames)
    ]
    matrices = convert_opengl_matrices([frame["transform_matrix"] for frame in frames])
    records = [
        _parse_frame(frame, size, c2w)
        for frame, size, c2w in zip(frames, _resolve_sizes(frames, context), matrices, strict=True)
    ]
    cameras, distortion = build_photo_set(records, context)
    scene = decode_scene(document.wanview_scene)
    cameras = replace(cameras, subject_distance=document.subject_distance, scene=scene)
    is_stills = not all("seconds" in frame for frame in frames)
    return ReadResult(context.settle_scene(cameras), "transforms.json", is_stills, distortion)


def convert_opengl_matrices(matrices: Sequence[PoseMatrix]) -> np.ndarray:
    """Convert 3x4 or 4x4 `matrices` with OpenGL's axes to poses [N, 4, 4] with OpenCV's."""
    opengl_c2w = to_float64([[*matrix, (0, 0, 0, 1)][:4] for matrix in matrices])
    return flip_opencv_opengl(opengl_c2w).numpy()


def encode_cameras(
    cameras: Cameras,
    notes: list[str],
    extra_header: Mapping[str, Any] | None = None,
    extra_columns: Mapping[str, Sequence[Any]] | None = None,
) -> bytes:
    """Encode `cameras`, with optional top-level entries and per-frame columns added or replaced.

    Intrinsics are written at the top level or per frame, never both, because nerfstudio lets the
    top-level values override those of the frames.
    """
    width, height = cameras.size
    header: dict[str, Any] = {"camera_model": "OPENCV", "w": width, "h": height}
    columns: dict[str, Sequence[Any]] = {
        "file_path": get_image_names(cameras),
        "seconds": cameras.times.tolist(),
        "transform_matrix": flip_opencv_opengl(cameras.c2w).tolist(),
    }
    if (cameras.intrinsics == cameras.intrinsics[0]).all():
        header.update(zip(_INTRINSICS_KEYS, cameras.intrinsics[0].tolist(), strict=True))
        header["camera_angle_x"] = 2 * math.atan(width / 2 / header["fl_x"])
    else:
        columns.update(zip(_INTRINSICS_KEYS, cameras.intrinsics.T.tolist(), strict=True))
    if cameras.subject_distance:
        header["subject_distance"] = cameras.subject_distance
    if scene := encode_scene(cameras.scene):
        header["wanview_scene"] = scene
    header.update(extra_header or {})
    columns.update(extra_columns or {})
    return encode_frames_json(header, columns)


def _drop_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _merge_fields(shared_fields: _MergedFrame, frame_fields: _MergedFrame) -> _MergedFrame:
    """Merge the fields. As in instant-ngp, a frame's focal length replaces that of both axes."""
    if any(key in frame_fields for key in _FOCAL_LENGTH_KEYS):
        return _drop_nulls(shared_fields | dict.fromkeys(_FOCAL_LENGTH_KEYS) | frame_fields)
    return shared_fields | frame_fields


def _parse_frame(frame: _MergedFrame, size: Size, c2w: np.ndarray) -> ImageRecord:
    intrinsics = _parse_intrinsics(frame, size)
    distortion = _parse_distortion(frame)
    return ImageRecord(frame["file_path"], size, c2w, intrinsics, distortion, frame.get("seconds"))


def _resolve_sizes(frames: list[_MergedFrame], context: ReadContext) -> list[Size]:
    """Return the image size of each frame."""
    stored_sizes: list[tuple[Any, Any]] = [(frame.get("w"), frame.get("h")) for frame in frames]
    sizes = {size: validate_size(size) for size in dict.fromkeys(stored_sizes) if None not in size}
    pairs = zip(frames, stored_sizes, strict=True)
    if unsized_frames := [frame for frame, size in pairs if size not in sizes]:
        sizes = dict.fromkeys(stored_sizes, _infer_size(unsized_frames, context)) | sizes
    return [sizes[size] for size in stored_sizes]


def _infer_size(frames: list[_MergedFrame], context: ReadContext) -> Size:
    """Return the size for frames without w and h: from the options, images or principal point."""
    if size := infer_size_from_images(context, [frame["file_path"] for frame in frames]):
        return size
    frame = frames[0]
    if 0 < frame.get("cx", 0) < math.inf and 0 < frame.get("cy", 0) < math.inf:
        return context.resolve_size(implied=(round(2 * frame["cx"]), round(2 * frame["cy"])))
    if "fl_x" in frame or "fl_y" in frame:  # in pixels, so a default size would be wrong
        return context.resolve_size()
    return context.resolve_size(default=_DEFAULT_SIZE)


def _parse_intrinsics(frame: _MergedFrame, size: Size) -> tuple[float, float, float, float]:
    """Return fx, fy, cx, cy. A single focal length applies to both axes."""
    model = frame.get("camera_model", "").upper()
    unsupported_models = [
        name for key, name in _UNSUPPORTED_MODELS_BY_KEY.items() if frame.get(key)
    ]
    if any(word in model for word in _UNSUPPORTED_MODEL_KEYWORDS):
        unsupported_models.append(model)
    if unsupported_models:
        raise CameraError(
            f"The camera of {frame['file_path']} is {unsupported_models[0]}, not a pinhole. "
            "Undistort the images first."
        )
    width, height = size
    fx = _parse_focal_length(frame, "x", width)
    fy = _parse_focal_length(frame, "y", height)
    focal_lengths = [value for value in (fx, fy) if value is not None]
    if not focal_lengths:
        raise CameraError("The file specifies no focal length. Add fl_x or camera_angle_x.")
    cx = frame.get("cx", width / 2)
    cy = frame.get("cy", height / 2)
    return focal_lengths[0], focal_lengths[-1], cx, cy


def _parse_focal_length(frame: _MergedFrame, axis: str, side_pixels: int) -> float | None:
    """Return the focal length in pixels along `axis`, from fl_<axis> or camera_angle_<axis>."""
    if (focal_length := frame.get(f"fl_{axis}")) is not None:
        return focal_length
    fov = frame.get(f"camera_angle_{axis}")
    return None if fov is None else side_pixels / 2 / math.tan(fov / 2)


def _parse_distortion(frame: _MergedFrame) -> tuple[float, ...]:
    """Return OpenCV's k1, k2, p1, p2, k3, k4, k5, k6.

    nerfstudio's k4 is in the numerator and OpenCV's in the denominator. A nonzero k4 is therefore
    ambiguous, and is returned as NaN.
    """
    coefficients = frame.get("distortion_params") or [frame.get(key, 0) for key in _DISTORTION_KEYS]
    k1, k2, k3, k4, p1, p2 = coefficients
    return k1, k2, p1, p2, k3, math.nan if k4 else 0, 0, 0
