"""Wan's positional encodings: 3D RoPE for tokens, and a sinusoidal timestep embedding."""

import torch
from torch import Tensor

from .config import TIME_DIM

_MAX_PERIOD = 10000


def make_position_ids(times: Tensor, rows: int, columns: int) -> Tensor:
    """Return each token's (time, row, column) [B, L, 3], given the frames' `times` [B, F]."""
    time, row, column = torch.broadcast_tensors(
        times[:, :, None, None],
        torch.arange(rows, device=times.device, dtype=times.dtype)[:, None],
        torch.arange(columns, device=times.device, dtype=times.dtype),
    )
    return torch.stack([time, row, column], dim=-1).flatten(1, 3)


def compute_rope(position_ids: Tensor, head_dim: int) -> Tensor:
    """Convert `position_ids` [B, L, 3] to unit complex numbers [B, L, 1, d / 2].

    At d = 128, the time, row and column axes get 22, 21 and 21 channel pairs.
    """
    spatial_pairs = count_spatial_pairs(head_dim)
    pair_counts = (head_dim // 2 - 2 * spatial_pairs, spatial_pairs, spatial_pairs)
    angles = torch.cat(
        [_compute_angles(position_ids[..., axis], count) for axis, count in enumerate(pair_counts)],
        dim=-1,
    )
    return torch.complex(angles.cos().float(), angles.sin().float())[:, :, None]


def count_spatial_pairs(head_dim: int) -> int:
    """Return the number of a head's channel pairs that RoPE assigns to each spatial axis."""
    return head_dim // 6


def get_timestep_embedding(timesteps: Tensor) -> Tensor:
    """Embed `timesteps` [...] in [0, 1000] as float32 [..., 256], cosines first."""
    angles = _compute_angles(timesteps, TIME_DIM // 2)
    return torch.cat([angles.cos(), angles.sin()], dim=-1).float()


def _compute_angles(positions: Tensor, frequency_count: int) -> Tensor:
    """Return angles [..., frequency_count]. In float32, an angle near 1000 loses three digits."""
    dtype = torch.float64 if positions.device.type in ("cpu", "cuda") else torch.float32
    exponents = torch.arange(frequency_count, device=positions.device, dtype=dtype)
    return positions.to(dtype)[..., None] * _MAX_PERIOD ** -(exponents / frequency_count)
