"""Conversions between float frames and the 8-bit pixels that image files store."""

import torch
from torch import Tensor

from ...media.image_ops import to_uint8
from .scene import DataError, FrameBatch

_COMPOSITE_TOLERANCE = 2 / 255


def encode_color(frames: FrameBatch) -> Tensor:
    """Return uint8 RGB [N, H, W, 3], or RGBA [N, H, W, 4] with straight alpha, as PNG specifies."""
    if frames.alpha is None:
        return to_uint8(frames.rgb)
    alpha = to_uint8(frames.alpha[..., None])
    coverage = alpha / 255
    distance_from_white = 1 - frames.rgb
    if (distance_from_white - coverage).max() > _COMPOSITE_TOLERANCE:
        raise DataError(
            "`rgb` must be composited over white if `alpha` is set. Composite it, or omit `alpha`."
        )
    straight_rgb = 1 - distance_from_white / coverage.clamp(min=1 / 255)
    return torch.cat([to_uint8(straight_rgb), alpha], dim=-1)


def encode_normals(normals: Tensor) -> Tensor:
    """Convert unit or zero vectors [..., 3] to uint8, as (n + 1) / 2."""
    return to_uint8((normals + 1) / 2)


def decode_normals(pixels: Tensor) -> Tensor:
    """Convert pixels [..., 3] in [0, 255] to unit vectors.

    Mid-gray, black and white all mean background, and decode to zero.
    """
    vectors = pixels.float().div_(127.5).sub_(1)
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return vectors * torch.where((length - 1).abs() < 0.5, 1 / length, 0)
