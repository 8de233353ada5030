"""Building the cameras of a file that lists named images, each with its own size and lens."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor

from ...utils.filesystem import get_natural_sort_key
from ...utils.types import Size
from ..cameras import DEFAULT_FPS, Cameras, make_timestamps, validate_camera_count
from ..geometry.poses import to_float64
from .conventions import scale_intrinsics
from .read_context import ReadContext


class ImageRecord(NamedTuple):
    """The camera of one image."""

    name: str
    size: Size
    c2w: Any  # [4, 4] numbers, with OpenCV's axes; not finite if the solver lost the pose
    intrinsics: Sequence[float]  # fx, fy, cx, cy
    distortion: Sequence[float] = (0.0,) * 8  # as in `ReadResult`
    seconds: float | None = None


def build_photo_set(records: Sequence[ImageRecord], context: ReadContext) -> tuple[Cameras, Tensor]:
    """Return the cameras of one image size that have a pose, and their distortion [N, 8].

    Without timestamps they are sorted by name, since solvers list them in order of registration.
    """
    validate_camera_count(len(records))
    size, indices = context.select_size([record.size for record in records])
    records = [records[index] for index in indices]
    has_times = all(record.seconds is not None for record in records)
    if not has_times:
        records = _sort_by_name(records, context)
        context.default_frame_rate = DEFAULT_FPS
    names, sizes, poses, intrinsics, distortion, seconds = zip(*records, strict=True)
    c2w = to_float64(poses)
    posed_indices = context.skip_lost_poses(c2w, names)
    cameras = Cameras(
        c2w=c2w[posed_indices],
        intrinsics=scale_intrinsics(to_float64(intrinsics), sizes, size)[posed_indices],
        size=size,
        times=(to_float64(seconds) if has_times else make_timestamps(len(c2w)))[posed_indices],
        names=tuple(names[index] for index in posed_indices),
    )
    return cameras, to_float64(distortion)[posed_indices]


def _sort_by_name(records: Sequence[ImageRecord], context: ReadContext) -> list[ImageRecord]:
    sorted_records = sorted(records, key=lambda record: get_natural_sort_key(record.name))
    if any(old is not new for old, new in zip(records, sorted_records, strict=True)):
        context.record_assumption("The cameras were sorted by image name.")
    return sorted_records
