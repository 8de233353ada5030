"""LLFF's poses_bounds.npy: per image, a 3x5 pose matrix and the near and far depth bounds."""

import torch

from ...cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps, validate_size
from ...geometry.intrinsics import make_centered_intrinsics
from ...geometry.poses import compose_poses
from ..read_context import ReadContext, ReadResult
from .array_file import LazyArray

FILE_NAME = "poses_bounds.npy"


def is_llff_file(context: ReadContext) -> bool:
    """Return whether the file is an .npy array of shape [N, 17]."""
    if context.suffix != ".npy":
        return False
    return LazyArray(context.validate_path(context.path)).shape[1:] == (17,)


def read_llff(context: ReadContext) -> ReadResult:
    """Read one camera per image, in the lexicographic order of the images' names."""
    rows = LazyArray(context.path).read_values()
    times = make_timestamps(len(rows))  # first, because it rejects an empty array
    down, right, back, positions, height_width_focal = rows[:, :15].reshape(-1, 3, 5).unbind(-1)
    sizes = height_width_focal[:, [1, 0]]
    size = validate_size(sizes[0].tolist())
    if (sizes != sizes[0]).any():
        raise CameraError(
            f"Not all images have the first one's size, {size[0]}x{size[1]}. Load the COLMAP model "
            "instead."
        )
    # The median over the images of the geometric mean of the near and far bounds.
    subject_distance = float(rows[:, 15:].prod(1).sqrt().median())
    if subject_distance > 0 and not context.options.subject_distance:
        context.record_assumption(
            f"The subject distance is {subject_distance:.4g}, between the near and far bounds."
        )
    cameras = Cameras(
        c2w=compose_poses(torch.stack([right, down, -back], dim=-1), positions),
        intrinsics=make_centered_intrinsics(height_width_focal[:, 2], size),
        size=size,
        times=times,
        subject_distance=subject_distance if subject_distance > 0 else None,
    )
    context.default_frame_rate = DEFAULT_FPS
    return ReadResult(context.settle_scene(cameras), "LLFF", stills=True, is_lexicographic=True)
