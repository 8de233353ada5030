"""Triton versions of `channels_last.py`. Each reads and writes a frame once, in float32."""

import torch
import triton
import triton.language as tl
from torch import Tensor

_BLOCK_NUMEL = 4096


def apply_norm_silu(
    x: Tensor, gamma: Tensor, input_bias: Tensor | None, out: Tensor | None
) -> Tensor:
    x = x.contiguous(memory_format=torch.channels_last)
    out = torch.empty_like(x) if out is None else out
    channels = x.shape[1]
    pixel_count = x.numel() // channels
    block = triton.next_power_of_2(channels)
    rows = max(1, _BLOCK_NUMEL // block)
    with torch.cuda.device(x.get_device()):
        launch = _apply_norm_silu[(triton.cdiv(pixel_count, rows),)]
        launch(out, x, gamma, input_bias, pixel_count, out.stride(3), channels, rows, block)
    return out


def add_residual(x: Tensor, bias: Tensor, residual: Tensor | None) -> Tensor:
    x = x.contiguous(memory_format=torch.channels_last)
    if residual is not None:
        residual = residual.contiguous(memory_format=torch.channels_last)
    with torch.cuda.device(x.get_device()):
        launch = _add_residual[(triton.cdiv(x.numel(), _BLOCK_NUMEL),)]
        launch(x, bias, residual, x.numel(), x.shape[1], _BLOCK_NUMEL, num_warps=8)
    return x


@triton.jit(do_not_specialize=["pixel_count"])
def _apply_norm_silu(
    output: tl.tensor,
    x: tl.tensor,
    gamma: tl.tensor,
    input_bias: tl.tensor,
    pixel_count: tl.int32,
    output_stride: tl.int32,
    channels: tl.constexpr,
    rows: tl.constexpr,
    block: tl.constexpr,
) -> None:
    pixel = (tl.program_id(0).to(tl.int64) * rows + tl.arange(0, rows))[:, None]
    channel = tl.arange(0, block)[None, :]
    mask = (pixel < pixel_count) & (channel < channels)
    values = tl.load(x + pixel * channels + channel, mask, 0.0).to(tl.float32)
    if input_bias is not None:
        values += tl.load(input_bias + channel, channel < channels, 0.0).to(tl.float32)
    mean_square = tl.sum(values * values, axis=1)[:, None] / channels
    values *= tl.rsqrt(tl.maximum(mean_square, 1e-24))
    values *= tl.load(gamma + channel, channel < channels, 0.0).to(tl.float32)
    tl.store(output + pixel * output_stride + channel, values * tl.sigmoid(values), mask)


@triton.jit
def _add_residual(
    x: tl.tensor,
    bias: tl.tensor,
    residual: tl.tensor,
    numel: tl.int64,
    channels: tl.constexpr,
    block: tl.constexpr,
) -> None:
    index = tl.program_id(0).to(tl.int64) * block + tl.arange(0, block)
    mask = index < numel
    values = tl.load(x + index, mask).to(tl.float32) + tl.load(bias + index % channels).to(
        tl.float32
    )
    if residual is not None:
        values += tl.load(residual + index, mask).to(tl.float32)
    tl.store(x + index, values, mask)
