"""Plücker ray embeddings."""

import numpy as np
import torch
from torch import Tensor

from ...utils.types import Size
from ..cameras import Cameras


def plucker(cameras: Cameras) -> Tensor:
    """Return float32 rays [N, 6, H, W] through the pixel centers, as (o x d, d) with unit d."""
    rays = compute_plucker_rays(cameras.c2w[:, None], cameras.intrinsics[:, None], cameras.size)
    return rays[:, :, 0]


def compute_plucker_rays(c2w: Tensor, intrinsics: Tensor, size: Size) -> Tensor:
    """Compute rays [..., 6, K, H, W] from `c2w` [..., K, 4, 4] and `intrinsics` [..., K, 4].

    An unnormalized ray is linear in the pixel, so it separates into a row term and a column term.
    This needs two passes over the output, and no temporary larger than a sixth of it.
    """
    rotation = c2w[..., :3, :3]
    origin = c2w[..., :3, 3:]
    moment = torch.linalg.cross(origin.expand_as(rotation), rotation, dim=-2)
    basis = torch.cat([moment, rotation], dim=-2).transpose(-2, -3).contiguous()  # [..., 6, K, 3]
    right, down, forward = basis[..., None].unbind(-2)  # each [..., 6, K, 1]

    width, height = size
    fx, fy, cx, cy = intrinsics[..., None, :, :, None].unbind(-2)  # each [..., 1, K, 1]
    x = (torch.arange(width, device=c2w.device) + 0.5 - cx) / fx  # [..., 1, K, W]
    y = (torch.arange(height, device=c2w.device) + 0.5 - cy) / fy  # [..., 1, K, H]

    rays = _compute_outer_sum(down * y + forward, right * x)
    return rays.mul_(_compute_outer_sum(y * y + 1, x * x).rsqrt_())


def _compute_outer_sum(rows: Tensor, columns: Tensor) -> Tensor:
    """Broadcast-add `rows` [..., H] and `columns` [..., W] to float32 [..., H, W]."""
    # NumPy requests huge pages. Page faults on small pages cost twice as much as the arithmetic.
    shape = (*rows.shape, columns.shape[-1])
    output = torch.from_numpy(np.empty(shape, np.float32)) if rows.is_cpu else None
    return torch.add(rows.float()[..., :, None], columns.float()[..., None, :], out=output)
