"""RealEstate10K's text format, which CameraCtrl and VideoX-Fun also use."""

import torch
from torch import Tensor

from ..cameras import CameraError, Cameras, validate_size
from ..geometry.poses import invert_rigid
from .numeric_table import (
    TABLE_FORMATS_HINT,
    TABLE_SUFFIXES,
    NumericTable,
    encode_numeric_table,
    parse_numeric_table,
)
from .read_context import ReadContext, ReadResult, aspect_ratio_to_size

# Microseconds; normalized fx, fy, cx, cy; two unused columns; a 3x4 world-to-camera matrix.
_COLUMN_GROUP_SIZES = [1, 4, 2, 12]
_COLUMN_COUNT = sum(_COLUMN_GROUP_SIZES)
_MIN_FRAME_MICROSECONDS = 1000  # a first column with smaller steps is a frame index, not a time
_PIXEL_ASPECT_TOLERANCE = 0.02


def is_realestate10k_file(context: ReadContext) -> bool:
    """Return whether the file has the suffix of a text table."""
    return context.suffix in TABLE_SUFFIXES


def read_realestate10k(context: ReadContext) -> ReadResult:
    """Read one camera per row."""
    cameras = rows_to_cameras(parse_table(context).rows, context)
    return ReadResult(context.settle_scene(cameras), "RealEstate10K")


def parse_table(context: ReadContext) -> NumericTable:
    """Parse the file's rows [N, 19]. In the original dataset, the header is the video's URL."""
    return parse_numeric_table(context.text, [_COLUMN_COUNT], TABLE_FORMATS_HINT)


def rows_to_cameras(rows: Tensor, context: ReadContext) -> Cameras:
    """Convert `rows` [N, 19] to cameras, scaling the normalized intrinsics to the image size."""
    timestamps, normalized_intrinsics, unused, w2c = rows.split(_COLUMN_GROUP_SIZES, dim=1)
    first_intrinsics = normalized_intrinsics[0]
    if not (first_intrinsics[:2] > 0).all() or (first_intrinsics[2:] > 2).any():
        raise CameraError(
            f"The intrinsics of frame 0 must be normalized, got {first_intrinsics.tolist()}. "
            "Divide fx and cx by the image width, and fy and cy by the image height."
        )
    if (unused[0] > 1).all():  # some converters store the width and height here
        size = validate_size(unused[0].tolist())
    else:
        aspect_ratio = float(first_intrinsics[1] / first_intrinsics[0])
        size = context.resolve_size(implied=aspect_ratio_to_size(aspect_ratio))
    intrinsics = normalized_intrinsics * normalized_intrinsics.new_tensor(size * 2)
    pixel_aspect = float(intrinsics[0, 0] / intrinsics[0, 1])
    if abs(pixel_aspect - 1) > _PIXEL_ASPECT_TOLERANCE:
        context.record_assumption(
            f"At {size[0]}x{size[1]} the pixels are not square: fx/fy is {pixel_aspect:.3g}."
        )
    times = _resolve_times(timestamps[:, 0], context)
    return Cameras(invert_rigid(w2c.reshape(-1, 3, 4)), intrinsics, size, times)


def encode_cameras(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode one row per camera, with the image size in the two unused columns."""
    sizes = cameras.intrinsics.new_tensor(cameras.size).expand(len(cameras), 2)
    columns = [
        (cameras.times - cameras.times.min())[:, None] * 1e6,
        cameras.intrinsics / sizes.tile(2),
        sizes,
        invert_rigid(cameras.c2w)[:, :3].flatten(1),
    ]
    # Other readers skip the first line unconditionally, so a header is required.
    return encode_numeric_table("WanView", torch.cat(columns, dim=1), separator=" ")


def _resolve_times(microseconds: Tensor, context: ReadContext) -> Tensor:
    """Convert the first column [N] to seconds, or use the default rate if it is not a time."""
    intervals = microseconds.diff()
    duration = microseconds[-1] - microseconds[0]
    if (intervals >= 0).all() and duration >= _MIN_FRAME_MICROSECONDS * len(intervals) / 2:
        return (microseconds - microseconds[0]) / 1e6
    return context.make_default_times(len(microseconds))
