"""Replacing a target's DEFAULT length and rate with those of its source clip."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ...camera.cameras import Cameras, make_timestamps
from ...camera.geometry.poses import compute_step_lengths, cumsum_from_zero
from ...camera.scene import Origin
from ..errors import ShotError
from ..shot import View
from ..windowing.slicing import close_loop, is_loop


def apply_default_timeline(target: Cameras, clip: View | None, trained_frame_count: int) -> Cameras:
    """Take a DEFAULT length and rate from `clip`. A freeze and a speed of `target` are kept."""
    is_retimed = target.is_retimed and target.scene.frame_rate is not None
    if target.scene.length_origin is Origin.DEFAULT:
        if clip is not None:
            resample = _resample_retimed_path if is_retimed else _resample_path
            target = resample(target, len(clip.frames)).with_scene(length_origin=Origin.READ)
        elif not is_retimed:
            target = _resample_path(target, trained_frame_count)
    rate = target.scene.frame_rate
    if clip is None or rate is None or rate.origin is not Origin.DEFAULT:
        return target
    source = _get_source_timeline(clip, target)
    return target if source is None else _copy_timestamps(target, source)


def _get_source_timeline(clip: View, target: Cameras) -> Cameras | None:
    """Return cameras with the timestamps of `clip`, or None if it has no rate of its own."""
    static = target[[0] * len(clip.frames)]
    if clip.times is not None:
        return replace(static, times=clip.times).with_scene(frame_rate=None, speed=1.0)
    return clip.cameras if clip.fps is None else static.with_fps(clip.fps)


def _copy_timestamps(target: Cameras, source: Cameras) -> Cameras:
    """Give `target` the rate of `source`, and the timestamps of the frames that it shows."""
    rate = source.scene.frame_rate
    result = target.with_fps(source.frame_rate, rate.origin if rate else Origin.READ)
    source_times = source.times - source.times[0]
    if not target.is_retimed:
        return replace(result, times=source_times) if len(target) == len(source) else result
    positions = _get_frame_positions(target)
    times = torch.from_numpy(np.interp(positions, np.arange(len(source)), source_times))
    times += (positions - (len(source) - 1)).clamp(min=0) / float(source.frame_rate)
    return replace(result, times=times).with_scene(speed=target.scene.speed)


def _get_frame_positions(path: Cameras) -> Tensor:
    """Return the scene time [N] of each camera of `path`, in frames at its playback rate."""
    rate = path.scene.frame_rate
    assert rate is not None
    return (path.times - path.times.min()) * float(rate.value)


def _resample_retimed_path(path: Cameras, frame_count: int) -> Cameras:
    """Spread `path` over `frame_count` frames, or over fewer if its speed exhausts the clip.

    A freeze stays at its frame indices.
    """
    steps = _get_frame_positions(path).diff()
    padding = steps.new_full([frame_count], path.scene.speed)
    positions = cumsum_from_zero(torch.cat([steps, padding]))[:frame_count]
    positions = positions[positions.abs() <= frame_count - 1 + 1e-6]
    frozen_indices = (steps == 0).nonzero()
    if len(frozen_indices) and frozen_indices[0] >= len(positions) - 1:
        raise ShotError(
            f"Retime has freeze_at={int(frozen_indices[0])}, but the move follows the video and "
            f"has {len(positions)} frames. Set freeze_at below {len(positions) - 1}, or set frames "
            "on the move."
        )
    assert path.scene.frame_rate is not None
    times = (positions - positions.min()) / float(path.scene.frame_rate.value)
    return replace(_resample_path(path, len(positions)), times=times)


def _resample_path(path: Cameras, frame_count: int) -> Cameras:
    """Spread the same move over `frame_count` frames. A seamless loop stays one."""
    if frame_count == len(path):
        return path
    from ...camera.trajectory.channels import TrajectoryChannels  # lazy: it imports SciPy

    distance = path.subject_distance or 1.0
    has_seam = is_loop(path, distance) and bool(
        compute_step_lengths(path[[-1, 0]], distance) > 1e-6
    )
    keys = close_loop(path) if has_seam else path
    knots = torch.arange(len(keys), dtype=torch.float64)
    samples = torch.linspace(0, len(keys) - 1, frame_count + has_seam, dtype=torch.float64)
    channels = TrajectoryChannels.from_cameras(keys).interpolate(knots, samples[:frame_count])
    times = make_timestamps(frame_count, float(path.frame_rate))
    return replace(path, c2w=channels.c2w, intrinsics=channels.intrinsics, times=times, names=None)
