"""A causal 3D convolution that takes one frame at a time, and skips constant input.

A frame is [1, C, H, W] in channels-last layout. `None` stands for a repeat of the previous frame.
A layer whose receptive field holds only repeats returns `None` without computing anything. That is
exact, and it skips most of the work on an image followed by gray frames.
"""

from functools import reduce
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..ops.channels_last import apply_norm_silu, can_fuse
from .weights import LayerWeights

Frame = Tensor | None
_ConvTerm = tuple[Tensor, Tensor]  # an input and its 2D kernel


class InputNorm(NamedTuple):
    """The RMS norm that, with a SiLU, precedes a convolution."""

    gamma: Tensor  # [C, 1, 1, 1]
    input_bias: Tensor | None = None  # [C], added before the norm


class CausalConv:
    """A sum of 2D convolutions of the last few frames, or one over their stacked channels.

    It does not add `bias`. The next elementwise operation does, which saves a pass over memory.
    """

    def __init__(
        self, weights: LayerWeights, norm: InputNorm | None = None, time_stride: int = 1
    ) -> None:
        self.bias = weights["bias"]
        self._weight = weights["weight"]  # [out, in, time, height, width]
        self._norm = norm
        self._time_stride = time_stride
        self._tap_count = self._weight.shape[2]
        self._frame_count = 0
        self._repeat_count = 0
        self._history: list[Tensor] = []
        self._ring: Tensor | None = None  # [1, tap_count * C, H, W]; replaces `_history` if fused
        self._ring_kernels: list[Tensor] = []  # by the index of the newest frame in the ring

    def __call__(self, x: Frame) -> Frame:
        """Consume one frame. Frames that `time_stride` skips give None."""
        index = self._frame_count
        self._frame_count += 1
        self._repeat_count = self._repeat_count + 1 if x is None else 0
        if self._repeat_count >= self._tap_count - 1 + self._time_stride:
            return None
        if index == 1 and can_fuse(self._history[0]):  # a single image needs no ring
            self._allocate_ring()
        terms = self._append_history(x) if self._ring is None else self._write_ring(x, index)
        if index % self._time_stride:
            return None
        padding = self._weight.shape[-1] // 2
        return reduce(Tensor.add_, (F.conv2d(*term, padding=padding) for term in terms))

    def _activate_frame(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        if self._norm is not None:
            return apply_norm_silu(x, self._norm.gamma.flatten(), self._norm.input_bias, out)
        return x if out is None else out.copy_(x)

    def _append_history(self, x: Frame) -> list[_ConvTerm]:
        """Pair each recent frame with its tap. Taps before frame 0 would multiply zeros."""
        frames = [*self._history, self._history[-1] if x is None else self._activate_frame(x)]
        self._history = frames[1 - self._tap_count :]
        return list(zip(frames, self._weight.unbind(2)[-len(frames) :], strict=True))

    def _allocate_ring(self) -> None:
        """Move the first frame to a ring buffer. The kernel is then rotated, and no frame moves."""
        first = self._history.pop()
        _, channels, height, width = first.shape
        self._ring = first.new_zeros(1, height, width, self._tap_count * channels).movedim(-1, 1)
        self._ring[:, :channels] = first
        for newest in range(self._tap_count):
            kernel = torch.cat(self._weight.roll(newest + 1, dims=2).unbind(2), dim=1)
            self._ring_kernels.append(kernel.contiguous(memory_format=torch.channels_last))

    def _write_ring(self, x: Frame, index: int) -> list[_ConvTerm]:
        """Overwrite the oldest frame, and pair the ring with the matching rotated kernel."""
        assert self._ring is not None
        slots = self._ring.chunk(self._tap_count, dim=1)
        newest = index % self._tap_count
        if x is None:
            slots[newest].copy_(slots[newest - 1])
        else:
            self._activate_frame(x, out=slots[newest])
        return [(self._ring, self._ring_kernels[newest])]
