"""The options and defaults for poses whose file specifies no convention, lens or time unit."""

from torch import Tensor

from ...utils.types import Size
from ..cameras import DEFAULT_FPS, CameraError
from ..geometry.intrinsics import make_intrinsics
from ..geometry.poses import flip_opencv_opengl, invert_rigid, to_homogeneous
from .read_context import ReadContext, aspect_ratio_to_size
from .read_options import CAMERA_AXES, POSE_DIRECTIONS

_DEFAULT_FOCAL_LENGTH_MM = 28.0  # a phone's main camera
# Each unit of time, with the smallest frame interval that implies it and its ticks per second.
_TIME_UNITS = (("nanoseconds", 1e6, 1e9), ("microseconds", 1e3, 1e6), ("milliseconds", 16, 1e3))


def convert_poses(matrices: Tensor, context: ReadContext, default_direction: str = "c2w") -> Tensor:
    """Convert `matrices` [N, 3 or 4, 4] to OpenCV camera-to-world poses, as the options say."""
    direction = context.use_option("direction") or default_direction
    axes = context.use_option("axes") or "opencv"
    if not (context.options.direction and context.options.axes):
        context.record_assumption(
            f"The matrices are {POSE_DIRECTIONS[direction]}, with {CAMERA_AXES[axes]}. Otherwise "
            "set direction and axes."
        )
    c2w = invert_rigid(matrices) if direction == "w2c" else to_homogeneous(matrices)
    return flip_opencv_opengl(c2w) if axes == "opengl" else c2w


def resolve_default_lens(stored_size: Size | None, context: ReadContext) -> tuple[Tensor, Size]:
    """Return intrinsics [1, 4] and the image size for a file without intrinsics."""
    size = stored_size or context.resolve_size(default=aspect_ratio_to_size(16 / 9))
    focal_pixels = float(make_intrinsics(_DEFAULT_FOCAL_LENGTH_MM, size)[0])
    description = f"{_DEFAULT_FOCAL_LENGTH_MM:g} mm"
    return context.resolve_intrinsics(size, focal_pixels, description)[None], size


def convert_timestamps(timestamps: Tensor, context: ReadContext) -> Tensor:
    """Convert `timestamps` [N] to seconds from the first, inferring their unit from the steps."""
    elapsed = timestamps - timestamps[0]
    is_increasing = elapsed.diff() >= 0
    if not is_increasing.all():
        index = int(is_increasing.int().argmin()) + 1
        raise CameraError(
            f"Timestamps must increase, but frame {index} has {timestamps[index]:g} after "
            f"{timestamps[index - 1]:g}. Sort the poses by time."
        )
    if not elapsed.any():
        return context.make_default_times(len(timestamps))
    interval = float(elapsed.diff().median())
    for unit, min_interval, ticks_per_second in _TIME_UNITS:
        if interval >= min_interval:
            context.record_assumption(f"The timestamps are in {unit}.")
            return elapsed / ticks_per_second
    return elapsed if (timestamps % 1).any() else convert_frame_numbers(timestamps, context)


def convert_frame_numbers(frame_numbers: Tensor, context: ReadContext) -> Tensor:
    """Convert `frame_numbers` [N] to seconds from the first, at the default frame rate."""
    context.record_assumption(f"Frame numbers were converted to times at {DEFAULT_FPS:g} fps.")
    context.default_frame_rate = DEFAULT_FPS
    return (frame_numbers - frame_numbers[0]) / DEFAULT_FPS
