"""Conversions between timestamps, frame numbers and exact frame rates."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import torch
from torch import Tensor

from ..cameras import Cameras
from ..scene import Fact, to_frame_rate

_FRAME_TOLERANCE = 0.01  # in frames


class FrameNumbering(NamedTuple):
    """The frame numbers of some cameras, on a timeline with a constant rate."""

    numbers: Tensor  # [N] increasing integers, as float64
    rate: Fraction


def infer_frame_rate(times: Tensor, tolerance_seconds: float) -> Fraction | None:
    """Return the simplest rate that reproduces `times` [N], or None if they are not uniform."""
    elapsed = times - times[0]
    if not 0 < elapsed[-1] < torch.inf:
        return None
    fps = (len(times) - 1) / float(elapsed[-1])
    indices = torch.arange(len(times), dtype=torch.float64)
    candidates = (round(fps), round(fps * 1.001) / 1.001, round(fps, 3), fps)
    for rate in map(to_frame_rate, filter(None, candidates)):
        if (indices / float(rate) - elapsed).abs().max() <= tolerance_seconds:
            return rate
    return None


def rebase_timeline(cameras: Cameras) -> Cameras:
    """Shift the timestamps to start at zero, without changing the cameras' frame numbers."""
    if first_frame := cameras.scene.first_frame:
        rate = _find_timeline_rate(cameras) or cameras.frame_rate
        number = first_frame.value + round(float(cameras.times[0]) * rate)
        cameras = cameras.with_scene(first_frame=Fact(number, first_frame.origin))
    return replace(cameras, times=cameras.times - cameras.times[0])


def number_frames(cameras: Cameras, notes: list[str]) -> FrameNumbering:
    """Number the cameras from the scene's first frame, or from 1. Gaps in the timeline remain."""
    cameras = rebase_timeline(cameras)
    first_number = cameras.scene.first_frame.value if cameras.scene.first_frame else 1
    elapsed = cameras.times
    if rate := _find_timeline_rate(cameras):
        return FrameNumbering(first_number + (elapsed * float(rate)).round(), rate)
    rate = cameras.frame_rate
    indices = torch.arange(len(cameras), dtype=torch.float64)
    if (elapsed * float(rate) - indices).abs().max() > _FRAME_TOLERANCE:
        notes.append(f"Uneven timestamps were replaced by a constant {float(rate):.5g} fps.")
    return FrameNumbering(first_number + indices, rate)


def _find_timeline_rate(cameras: Cameras) -> Fraction | None:
    """Return the scene's frame rate, if the cameras are on increasing whole frames at that rate."""
    rate = cameras.scene.frame_rate
    if rate is None:
        return None
    offsets = (cameras.times - cameras.times[0]) * float(rate.value)
    is_whole = (offsets - offsets.round()).abs().max() <= _FRAME_TOLERANCE
    return rate.value if is_whole and (offsets.round().diff() > 0).all() else None
