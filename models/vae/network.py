"""The encoder and decoder, as pipelines of generators over frames.

Memory is independent of the clip's length: each layer holds only its last few frames.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor

from ..ops.channels_last import add_residual
from .convolution import CausalConv, Frame, InputNorm
from .weights import LayerWeights

Frames = Iterable[Frame]


def iterate_encoder(tensors: Mapping[str, Tensor], frames: Frames) -> Iterator[Tensor]:
    """Encode 4n + 1 `frames` [1, 3, H, W] in [-1, 1] to n + 1 posterior means [1, C, h, w].

    `tensors` has the checkpoint's `encoder.*` and `conv1.*` keys. Latents are not normalized.
    """
    weights = LayerWeights(tensors)
    encoder = weights.get_child("encoder")
    frames = _iterate_conv(CausalConv(encoder.get_child("conv1")), frames)
    frames = _iterate_layers(encoder.get_child("downsamples"), frames, _iterate_downsample)
    frames = _iterate_layers(encoder.get_child("middle"), frames, _iterate_downsample)
    frames = _iterate_head(encoder.get_child("head"), frames)
    frames = _map_frames(partial(_apply_conv2d, weights.get_child("conv1")), frames)
    return (moments.chunk(2, dim=1)[0] for moments in _fill_repeats(frames))


def iterate_decoder(tensors: Mapping[str, Tensor], latents: Iterable[Tensor]) -> Iterator[Tensor]:
    """Decode n + 1 unnormalized `latents` [1, C, h, w] to 4n + 1 unclamped frames [1, 3, H, W].

    `tensors` has the checkpoint's `decoder.*` and `conv2.*` keys.
    """
    weights = LayerWeights(tensors)
    decoder = weights.get_child("decoder")
    frames: Frames = _map_frames(partial(_apply_conv2d, weights.get_child("conv2")), latents)
    frames = _iterate_conv(CausalConv(decoder.get_child("conv1")), frames)
    frames = _iterate_layers(decoder.get_child("middle"), frames, _iterate_upsample)
    frames = _iterate_layers(decoder.get_child("upsamples"), frames, _iterate_upsample)
    return _fill_repeats(_iterate_head(decoder.get_child("head"), frames))


def _iterate_layers(
    sequence: LayerWeights, frames: Frames, resample: Callable[[LayerWeights, Frames], Frames]
) -> Frames:
    for layer in sequence.iterate_children():
        if layer.has_child("residual"):
            frames = map(_ResidualBlock(layer), frames)
        elif layer.has_child("to_qkv"):
            frames = _map_frames(partial(_apply_spatial_attention, layer), frames)
        else:
            frames = resample(layer, frames)
    return frames


class _ResidualBlock:
    def __init__(self, weights: LayerWeights) -> None:
        self._conv1 = CausalConv(
            weights.get_child("residual.2"), InputNorm(weights["residual.0.gamma"])
        )
        self._conv2 = CausalConv(
            weights.get_child("residual.6"),
            InputNorm(weights["residual.3.gamma"], input_bias=self._conv1.bias),
        )
        self._shortcut = weights.get_child("shortcut") if weights.has_child("shortcut") else None
        self._can_repeat = weights.prefix.startswith("encoder.")
        self._residual: Frame = None

    def __call__(self, x: Frame) -> Frame:
        residual = self._residual
        if x is not None:
            residual = x if self._shortcut is None else _apply_conv2d(self._shortcut, x)
        if self._can_repeat:  # only then is it worth the memory to retain a frame
            self._residual = residual
        update = self._conv2(self._conv1(x))
        return None if update is None else add_residual(update, self._conv2.bias, residual)


def _iterate_conv(conv: CausalConv, frames: Frames) -> Frames:
    return _map_frames(lambda x: add_residual(x, conv.bias), map(conv, frames))


def _iterate_head(weights: LayerWeights, frames: Frames) -> Frames:
    return _iterate_conv(CausalConv(weights.get_child(2), InputNorm(weights["0.gamma"])), frames)


def _iterate_downsample(weights: LayerWeights, frames: Frames) -> Frames:
    """Halve the size and, with a `time_conv`, the frame rate. Frame 0 skips the `time_conv`."""
    layer = weights.get_child("resample.1")

    def downsample_frame(x: Tensor) -> Tensor:
        padded = F.pad(x, (0, 1, 0, 1))
        return add_residual(F.conv2d(padded, layer["weight"], stride=2), layer["bias"])

    frames = _map_frames(downsample_frame, frames)
    if not weights.has_child("time_conv"):
        yield from frames
        return
    conv = CausalConv(weights.get_child("time_conv"), time_stride=2)
    for index, x in enumerate(frames):
        output = conv(x)
        if index == 0:
            yield x
        elif index % 2 == 0:
            yield None if output is None else add_residual(output, conv.bias)


def _iterate_upsample(weights: LayerWeights, frames: Frames) -> Frames:
    """Double the size and, with a `time_conv`, the frame rate. Frame 0 skips the `time_conv`."""

    def upsample_frame(x: Tensor) -> Tensor:
        x = x.contiguous(memory_format=torch.channels_last)
        x = F.interpolate(x, scale_factor=2.0, mode="nearest-exact")
        return _apply_conv2d(weights.get_child("resample.1"), x)

    def double_frames(frames: Iterator[Frame]) -> Frames:
        yield next(frames)
        for pair in _fill_repeats(
            _iterate_conv(CausalConv(weights.get_child("time_conv")), frames)
        ):
            yield from pair.chunk(2, dim=1)

    if weights.has_child("time_conv"):
        frames = double_frames(iter(frames))
    return _map_frames(upsample_frame, frames)


def _apply_spatial_attention(weights: LayerWeights, x: Tensor) -> Tensor:
    """Apply single-head self-attention over the pixels of x [1, C, H, W]."""
    normalized = F.normalize(x, dim=1) * x.shape[1] ** 0.5 * weights["norm.gamma"]
    qkv = _apply_conv2d(weights.get_child("to_qkv"), normalized)
    q, k, v = rearrange(qkv, "b (p c) h w -> p b 1 (h w) c", p=3).contiguous()
    attended = F.scaled_dot_product_attention(q, k, v)
    attended = rearrange(attended, "b 1 (h w) c -> b c h w", h=x.shape[2])
    return _apply_conv2d(weights.get_child("proj"), attended, residual=x)


def _apply_conv2d(weights: LayerWeights, x: Tensor, residual: Tensor | None = None) -> Tensor:
    """Apply a 2D convolution, or a 3D one with a single time tap, keeping the size."""
    kernel = weights["weight"].flatten(2, -2)
    output = F.conv2d(x, kernel, padding=kernel.shape[-1] // 2)
    return add_residual(output, weights["bias"], residual)


def _map_frames(function: Callable[[Tensor], Tensor], frames: Frames) -> Frames:
    """Apply a `function` of one frame. `map` retains no frame, as a generator's locals would."""

    def apply_unless_repeat(x: Frame) -> Frame:
        return None if x is None else function(x)

    return map(apply_unless_repeat, frames)


def _fill_repeats(frames: Frames) -> Iterator[Tensor]:
    for x in frames:
        if x is not None:
            previous = x
        yield previous
