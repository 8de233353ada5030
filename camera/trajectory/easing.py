"""Easing curves and holds, which set the timing of a move."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..cameras import CameraError, validate_camera_count

EASING_FUNCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in and out": lambda t: t * t * (3 - 2 * t),
}


def compute_eased_progress(
    frame_count: int,
    ease: str = "linear",
    hold_start: int = 0,
    hold_end: int = 0,
    is_loop: bool = False,
) -> Tensor:
    """Return the progress [frame_count] of a move, from 0 to 1.

    `hold_start` and `hold_end` count frames without motion. With `is_loop` and no `hold_end`, the
    progress stops one step before 1, which would repeat the first frame.
    """
    validate_camera_count(frame_count)
    if ease not in EASING_FUNCTIONS:
        raise CameraError(f"Unknown ease {ease!r}. Choose from {', '.join(EASING_FUNCTIONS)}.")
    for name, hold in (("hold_start", hold_start), ("hold_end", hold_end)):
        if hold < 0:
            raise CameraError(f"{name} must be at least 0, got {hold}.")
    max_hold = max(frame_count - 2, 0)
    if hold_start + hold_end > max_hold:
        raise CameraError(
            f"hold_start + hold_end must be at most {max_hold} for a move of {frame_count} frames, "
            f"got {hold_start} + {hold_end}."
        )
    step_count = frame_count - 1 - hold_start - hold_end
    if is_loop and not hold_end:
        step_count += 1
    elapsed = torch.arange(frame_count, dtype=torch.float64) - hold_start
    return EASING_FUNCTIONS[ease]((elapsed / max(step_count, 1)).clamp(0, 1))
