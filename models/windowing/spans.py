"""The frame ranges of a long clip's windows."""

import math

import torch

from ..latents.spec import WAN_LATENTS

MIN_OVERLAP_FRAMES = 5  # adjacent windows share, and cross-fade over, at least this many
MIN_WINDOW_FRAMES = 13  # at this length, anchors are at most a quarter of a clip's frames


def split_into_windows(frame_count: int, window_size: int) -> list[range]:
    """Return the fewest sufficiently overlapping windows, all of one length of the form 4n + 1."""
    if frame_count <= window_size:
        return [range(frame_count)]
    new_frames = frame_count - MIN_OVERLAP_FRAMES
    window_count = math.ceil(new_frames / (window_size - MIN_OVERLAP_FRAMES))
    length = WAN_LATENTS.pad_frame_count(math.ceil(new_frames / window_count) + MIN_OVERLAP_FRAMES)
    starts = spread_indices(frame_count - length + 1, window_count)
    return [range(start, start + length) for start in starts]


def spread_indices(length: int, count: int) -> list[int]:
    """Return `count` evenly spaced indices from 0 to `length` - 1."""
    return torch.linspace(0, length - 1, count, dtype=torch.float64).round().long().tolist()
