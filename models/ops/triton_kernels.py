"""Triton versions of `elementwise.py`. Each reads and writes a token once, computing in float32.

One program handles one token. torch.compile would also fuse these, but its startup takes longer
than it saves on a shot.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from .elementwise import NORM_EPS

_EPS = tl.constexpr(NORM_EPS)


def apply_adaln(x: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
    return _launch_per_token(_apply_adaln, x, (shift, scale), x.shape[1] // shift.shape[1])


def add_gated_residual(x: Tensor, update: Tensor, gate: Tensor) -> Tensor:
    return _launch_per_token(_add_gated_residual, x, (update, gate), x.shape[1] // gate.shape[1])


def apply_norm_and_rope(x: Tensor, weight: Tensor, rope: Tensor) -> Tensor:
    cos_sin = torch.view_as_real(rope).flatten(0, 1).flatten(1)  # [L or B L, d], interleaved
    return _launch_per_token(_apply_norm_and_rope, x, (weight, cos_sin), *cos_sin.shape)


def _launch_per_token(kernel: Any, x: Tensor, operands: tuple[Tensor, ...], *sizes: int) -> Tensor:
    tensors = [tensor.contiguous() for tensor in (x, *operands)]
    output = torch.empty_like(tensors[0])
    dim = x.shape[-1]
    block = triton.next_power_of_2(dim)
    with torch.cuda.device(x.get_device()):
        launch = kernel[(x.numel() // dim,)]
        launch(output, *tensors, *sizes, dim, block, num_warps=4 if block <= 2048 else 8)
    return output


@triton.jit
def _load_row(base: tl.tensor, row: tl.tensor, dim: tl.constexpr, block: tl.constexpr) -> tl.tensor:
    """Load one matrix row as float32 [block], zero-padded."""
    channels = tl.arange(0, block)
    return tl.load(base + row.to(tl.int64) * dim + channels, channels < dim, 0.0).to(tl.float32)


@triton.jit
def _store_row(base: tl.tensor, values: tl.tensor, dim: tl.constexpr, block: tl.constexpr) -> None:
    channels = tl.arange(0, block)
    tl.store(base + tl.program_id(0).to(tl.int64) * dim + channels, values, channels < dim)


@triton.jit(do_not_specialize=["tokens_per_group"])
def _apply_adaln(
    output: tl.tensor,
    x: tl.tensor,
    shift: tl.tensor,
    scale: tl.tensor,
    tokens_per_group: tl.int32,
    dim: tl.constexpr,
    block: tl.constexpr,
) -> None:
    token = _load_row(x, tl.program_id(0), dim, block)
    group = tl.program_id(0) // tokens_per_group
    centered = tl.where(tl.arange(0, block) < dim, token - tl.sum(token) / dim, 0.0)
    normalized = centered * tl.rsqrt(tl.sum(centered * centered) / dim + _EPS)
    scaled = normalized * (1 + _load_row(scale, group, dim, block))
    _store_row(output, scaled + _load_row(shift, group, dim, block), dim, block)


@triton.jit(do_not_specialize=["tokens_per_group"])
def _add_gated_residual(
    output: tl.tensor,
    x: tl.tensor,
    update: tl.tensor,
    gate: tl.tensor,
    tokens_per_group: tl.int32,
    dim: tl.constexpr,
    block: tl.constexpr,
) -> None:
    row = tl.program_id(0)
    gated = _load_row(update, row, dim, block) * _load_row(
        gate, row // tokens_per_group, dim, block
    )
    _store_row(output, _load_row(x, row, dim, block) + gated, dim, block)


@triton.jit(do_not_specialize=["position_count"])
def _apply_norm_and_rope(
    output: tl.tensor,
    x: tl.tensor,
    weight: tl.tensor,
    cos_sin: tl.tensor,
    position_count: tl.int32,
    head_dim: tl.constexpr,
    dim: tl.constexpr,
    block: tl.constexpr,
) -> None:
    row = tl.program_id(0)
    token = _load_row(x, row, dim, block)
    token *= tl.rsqrt(tl.sum(token * token) / dim + _EPS) * _load_row(weight, 0 * row, dim, block)
    offset = (row % position_count).to(tl.int64) * head_dim
    rotation = tl.load(cos_sin + offset + tl.arange(0, block) % head_dim)
    real, imaginary = tl.split(tl.reshape(token, (block // 2, 2)))
    cos, sin = tl.split(tl.reshape(rotation, (block // 2, 2)))
    rotated = tl.interleave(real * cos - imaginary * sin, real * sin + imaginary * cos)
    _store_row(output, rotated, dim, block)
