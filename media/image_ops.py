"""Cropping, resizing, compositing and quantization of channels-last image tensors."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..utils.types import Size

_MAX_ROUNDING_PIXELS = 16  # the most by which rounding to whole tokens changes a side


def compute_center_crop(source: Size, target: Size) -> tuple[int, int, Size]:
    """Return left, top and size of the largest center crop of `source` with `target`'s aspect."""
    scale = max(target[0] / source[0], target[1] / source[1])
    width, height = (max(1, round(side / scale)) for side in target)
    return (source[0] - width) // 2, (source[1] - height) // 2, (width, height)


def is_rounded_size(size: Size, source: Size) -> bool:
    """Return whether `size` has the aspect ratio of `source`, up to rounding to whole tokens."""
    mismatch = abs(size[0] * source[1] - size[1] * source[0])
    return mismatch <= _MAX_ROUNDING_PIXELS * max(source)


def limit_area(size: Size, max_pixels: float) -> Size:
    """Scale `size` down to about `max_pixels`, preserving its aspect ratio. Never scale it up."""
    scale = min(1, math.sqrt(max_pixels / math.prod(size)))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def crop_and_resize(frames: Tensor, size: Size) -> Tensor:
    """Center-crop and resize float `frames` [N, H, W, C] to `size`, matching `Cameras.fit`."""
    left, top, (width, height) = compute_center_crop((frames.shape[2], frames.shape[1]), size)
    return resize_images(frames[:, top : top + height, left : left + width], size)


def resize_images(images: Tensor, size: Size) -> Tensor:
    """Stretch float `images` [N, H, W, C] to `size`, with antialiasing."""
    if (images.shape[2], images.shape[1]) == size:
        return images
    resized = F.interpolate(images.movedim(-1, 1), size[::-1], mode="bilinear", antialias=True)
    return resized.movedim(1, -1)


def composite_over_white(images: Tensor) -> Tensor:
    """Alpha-composite float `images` [..., 4] in [0, 1] over white, and return RGB [..., 3].

    Alpha is straight, not premultiplied. RGB `images` [..., 3] are returned unchanged.
    """
    if images.shape[-1] == 3:
        return images
    return 1 - (1 - images[..., :3]) * images[..., 3:]


def to_uint8(values: Tensor) -> Tensor:
    """Quantize `values` in [0, 1] to uint8 on the CPU, clamping any that are out of range."""
    return values.float().mul(255).round_().clamp_(0, 255).to("cpu", torch.uint8)
