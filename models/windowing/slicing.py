"""Deriving a window's shot from the full shot: its cameras, views and timestamps."""

from collections.abc import Iterable
from dataclasses import replace

import torch
from torch import Tensor

from ...camera.cameras import Cameras
from ...camera.geometry.poses import compute_pose_distances
from ..shot import ResolvedShot, ResolvedView, match_intrinsics


def make_subshot(
    shot: ResolvedShot, target: Cameras, views: Iterable[ResolvedView]
) -> ResolvedShot:
    """Return a shot in the same world and scale, with other targets and views."""
    indices = tuple(range(len(target)))
    return replace(shot, target=target, views=tuple(views), output_indices=indices)


def rebase_timestamps(shot: ResolvedShot, time_scale: float = 1.0) -> ResolvedShot:
    """Shift all timestamps so that the target starts at 0, then multiply them by `time_scale`."""

    def rebase_cameras(cameras: Cameras) -> Cameras:
        return replace(cameras, times=(cameras.times - shot.target.times[0]) * time_scale)

    views = tuple(replace(view, cameras=rebase_cameras(view.cameras)) for view in shot.views)
    return replace(shot, target=rebase_cameras(shot.target), views=views)


def set_view_time(view: ResolvedView, time: float) -> ResolvedView:
    """Return `view` with every frame at `time`."""
    times = torch.full_like(view.cameras.times, time)
    return replace(view, cameras=replace(view.cameras, times=times))


def select_nearest_frames(clip: ResolvedView, times: Tensor) -> ResolvedView:
    """Return the distinct frames of `clip` that are nearest to `times` [N]."""
    return clip[(times[:, None] - clip.cameras.times).abs().argmin(1).unique()]


def trim_clip(clip: ResolvedView, start: float, end: float) -> ResolvedView | None:
    """Return the frames of `clip` from `start` to `end` seconds, or None if there are none."""
    times = clip.cameras.times
    interval = 1 / clip.cameras.fps
    if start > times[-1] + interval or end < times[0] - interval:
        return None
    first, last = (int((times - time).abs().argmin()) for time in (start, end))
    return clip[first : last + 1]


def is_loop(path: Cameras, subject_distance: float) -> bool:
    """Return whether the path leaves its first pose and ends about one step before it."""
    if len(path) < 3 or not match_intrinsics(path[-1], path[0]):
        return False
    from_start = compute_pose_distances(path, path[0], subject_distance)[:, 0]
    last_step = float(compute_pose_distances(path[-2], path[-1], subject_distance))
    return bool(from_start[-1] <= 1.5 * last_step + 1e-6 and from_start.max() > 3 * last_step + 0.1)


def close_loop(path: Cameras) -> Cameras:
    """Append the first camera to `path`, one frame after its last."""
    return Cameras.concatenate([path, replace(path[0], times=path.times[-1:] + 1 / path.fps)])
