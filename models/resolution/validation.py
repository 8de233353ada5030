"""The limits and consistency checks of a shot, which need none of its pixels."""

import math
from collections.abc import Sequence

from torch import Tensor

from ...camera.scene import DISTANCE_INPUTS
from ...utils.types import Size
from ..errors import ShotError
from ..latents.spec import WAN_LATENTS
from ..shot import (
    MAX_RENDER_SIDE,
    MAX_SHOT_FRAMES,
    MAX_SHOT_PIXELS,
    MAX_WINDOW_TOKENS,
    ResolvedShot,
    Shot,
    View,
)


def validate_token_count(shot: ResolvedShot) -> None:
    """Raise ShotError if one forward pass over `shot` would exceed `MAX_WINDOW_TOKENS`."""
    lengths = [WAN_LATENTS.count_latent_frames(len(shot.target), clip=not shot.stills)]
    lengths += [WAN_LATENTS.count_latent_frames(len(view.frames), view.clip) for view in shot.views]
    token_count = sum(lengths) * math.prod(shot.target.size) // WAN_LATENTS.token_stride**2
    if token_count > MAX_WINDOW_TOKENS:
        raise ShotError(
            f"The shot has {token_count:,} tokens in one pass and the limit is "
            f"{MAX_WINDOW_TOKENS:,}. Reduce its size, its length or its views."
        )


def validate_render_size(size: Size) -> None:
    """Raise ShotError unless Wan can render images of `size`."""
    width, height = size
    if max(size) > MAX_RENDER_SIDE:
        raise ShotError(
            f"The target cameras are {width}x{height}, and the limit is {MAX_RENDER_SIDE:,} pixels "
            "a side. Set a smaller size, or 0 for the model's, and upscale afterwards."
        )
    stride = WAN_LATENTS.token_stride
    if width % stride or height % stride:
        nearest = "x".join(str(max(1, round(side / stride)) * stride) for side in size)
        raise ShotError(
            f"Wan renders sizes that are multiples of {stride}, and the target cameras are "
            f"{width}x{height}. Set them to {nearest}, or to 0 for the model's own size."
        )


def validate_frame_counts(shot: Shot, size: Size) -> None:
    """Raise ShotError if `shot` has too many frames, or too many pixels at `size`."""
    reference_count = sum(len(view.frames) for view in shot.views)
    frame_count = max(len(shot.target), reference_count)
    if frame_count > MAX_SHOT_FRAMES:
        raise ShotError(
            f"The shot has {len(shot.target)} target frames and {reference_count} reference "
            f"frames; the limit for each is {MAX_SHOT_FRAMES}. Use fewer frames."
        )
    pixel_count = frame_count * math.prod(size)
    if pixel_count > MAX_SHOT_PIXELS:
        raise ShotError(
            f"The shot has {pixel_count:,} pixels and the limit is {MAX_SHOT_PIXELS:,}. Reduce its "
            "size or its length."
        )


def validate_unposed_views(views: Sequence[View]) -> None:
    """Raise ShotError if two images without cameras would share a pose and a time."""
    unposed = [view for view in views if view.cameras is None]
    starts = [view.start for view in unposed for _ in range(1 if view.clip else len(view.frames))]
    if len(starts) > len(set(starts)):
        start = max(set(starts), key=starts.count)
        raise ShotError(
            f"{starts.count(start)} images with start={start:g} have no cameras, so all would use "
            "the target's first pose. Connect their cameras or, if they are a video, mark the view "
            "as a clip."
        )


def validate_placement_inputs(shot: Shot) -> None:
    """Raise ShotError for a radius, azimuth or pivot that views without cameras would cancel."""
    if not shot.views or any(view.cameras is not None for view in shot.views):
        return
    for name, value in shot.target.scene.placement_inputs:
        if name in DISTANCE_INPUTS and shot.subject_distance is not None:
            continue  # their ratio scales the move
        raise ShotError(
            f"The move's {name}={value:g} has no effect on a view without cameras, which is placed "
            f"at the move's first camera. Reset {name} to its default. To choose the subject, "
            "connect Photo's cameras to start. To move closer, use a dolly. To export other "
            "units, use Rescale."
        )


def validate_timestamps(times: Tensor) -> None:
    """Raise ShotError if `times` [N] decrease."""
    decreasing = (times.diff() < 0).nonzero()
    if len(decreasing):
        raise ShotError(
            f"A clip's times must not run backwards, but they do after frame {int(decreasing[0])}. "
            "Set a frame rate on its cameras."
        )
