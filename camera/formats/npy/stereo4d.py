"""Stereo4D's .npz files, which contain the poses of the rectified left eye in meters."""

import math

from torch import Tensor

from ...cameras import CameraError, Cameras
from ...geometry.poses import to_homogeneous
from ...scene import Fact, Origin, SceneFacts
from ..read_context import ReadContext, ReadResult
from .array_file import LazyArray, list_npz_arrays

# The defaults of the dataset's rectify.py. The files specify neither value.
_DEFAULT_SIZE = (512, 512)
_DEFAULT_HORIZONTAL_FOV_DEGREES = 60

_MAX_SAMPLED_POINTS = 20_000


def is_stereo4d_file(context: ReadContext) -> bool:
    """Return whether the file is an .npz with the keys camera2world and timestamps."""
    if context.suffix != ".npz":
        return False
    arrays = list_npz_arrays(context.validate_path(context.path))
    return arrays.keys() >= {"camera2world", "timestamps"}


def read_stereo4d(context: ReadContext) -> ReadResult:
    """Read one camera per timestamp, and estimate the subject distance from the point tracks."""
    arrays = list_npz_arrays(context.path)
    c2w = arrays["camera2world"].read_values()
    microseconds = arrays["timestamps"].read_values().flatten()
    if c2w.shape[1:] not in ((3, 4), (4, 4)) or not 0 < len(c2w) == len(microseconds):
        raise CameraError(
            f"camera2world must contain one 3x4 matrix for each of {len(microseconds)} timestamps, "
            f"got shape {list(c2w.shape)}."
        )
    points = _sample_track_points(arrays.get("track_coordinates"))
    size = context.resolve_size(default=_DEFAULT_SIZE)
    focal_pixels = size[0] / 2 / math.tan(math.radians(_DEFAULT_HORIZONTAL_FOV_DEGREES) / 2)
    description = f"the dataset's, with a {_DEFAULT_HORIZONTAL_FOV_DEGREES}-degree field of view"
    cameras = Cameras(
        c2w=to_homogeneous(c2w),
        intrinsics=context.resolve_intrinsics(size, focal_pixels, description).expand(len(c2w), 4),
        size=size,
        times=(microseconds - microseconds[0]) / 1e6,
        scene=SceneFacts(meters_per_unit=Fact(1.0, Origin.READ)),
    )
    return ReadResult(context.settle_scene(cameras, points), "Stereo4D")


def _sample_track_points(tracks: LazyArray | None) -> Tensor | None:
    """Return an evenly strided sample [P, 3] of `tracks` [..., 3], or None if there are none."""
    if tracks is None or tracks.shape[-1:] != (3,):
        return None
    points = tracks.read_values().reshape(-1, 3)
    return points[:: len(points) // _MAX_SAMPLED_POINTS + 1]
