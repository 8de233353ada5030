"""The TUM and KITTI trajectory formats of SLAM systems, which contain poses but no lens."""

import torch
from torch import Tensor

from ..cameras import CameraError, Cameras, make_timestamps
from ..geometry.poses import compose_poses, to_float64
from .bare_poses import convert_poses, convert_timestamps, resolve_default_lens
from .conventions import is_unit_quaternion, quaternions_to_rotation
from .numeric_table import TABLE_FORMATS_HINT, TABLE_SUFFIXES, count_columns, parse_numeric_table
from .read_context import ReadContext, ReadResult

_TUM_COLUMN_COUNT = 8  # timestamp, tx, ty, tz, qx, qy, qz, qw
_KITTI_COLUMN_COUNT = 12  # a row-major 3x4 matrix
_KITTI_FPS = 10.0


def is_tum_file(context: ReadContext) -> bool:
    """Return whether the file is a text table with TUM's column count."""
    return _has_column_count(context, _TUM_COLUMN_COUNT)


def is_kitti_file(context: ReadContext) -> bool:
    """Return whether the file is a text table with KITTI's column count."""
    return _has_column_count(context, _KITTI_COLUMN_COUNT)


def read_tum(context: ReadContext) -> ReadResult:
    """Read one camera per row, at the row's timestamp."""
    rows = parse_numeric_table(context.text, [_TUM_COLUMN_COUNT], TABLE_FORMATS_HINT).rows
    rows = rows[context.skip_lost_poses(rows)]
    xyzw = rows[:, 4:].numpy()
    if not is_unit_quaternion(xyzw).any():
        raise CameraError(f"The last four columns are not a unit quaternion. {TABLE_FORMATS_HINT}")
    matrices = compose_poses(to_float64(quaternions_to_rotation(xyzw).as_matrix()), rows[:, 1:4])
    cameras = _build_cameras(matrices, convert_timestamps(rows[:, 0], context), context)
    return ReadResult(cameras, "TUM trajectory")


def read_kitti(context: ReadContext) -> ReadResult:
    """Read one camera per row, at the frame rate of KITTI's recordings."""
    rows = parse_numeric_table(context.text, [_KITTI_COLUMN_COUNT], TABLE_FORMATS_HINT).rows
    posed_indices = context.skip_lost_poses(rows)
    matrices = rows[posed_indices].reshape(-1, 3, 4)
    if not ((torch.linalg.det(matrices[..., :3]).abs() - 1).abs() < 0.1).any():
        raise CameraError(f"The rows are not 3x4 pose matrices. {TABLE_FORMATS_HINT}")
    context.default_frame_rate = _KITTI_FPS
    context.record_assumption(
        f"The file specifies no timestamps, so the frame rate is KITTI's {_KITTI_FPS:g} fps."
    )
    times = make_timestamps(len(rows), _KITTI_FPS)[posed_indices]
    return ReadResult(_build_cameras(matrices, times, context), "KITTI trajectory")


def _has_column_count(context: ReadContext, column_count: int) -> bool:
    return context.suffix in TABLE_SUFFIXES and count_columns(context.text) == column_count


def _build_cameras(matrices: Tensor, times: Tensor, context: ReadContext) -> Cameras:
    """Return the cameras for `matrices` [N, 3 or 4, 4] and `times` [N], with a default lens."""
    c2w = convert_poses(matrices, context)
    intrinsics, size = resolve_default_lens(None, context)
    return context.settle_scene(Cameras(c2w, intrinsics.expand(len(c2w), 4), size, times))
