"""Ulysses sequence parallelism (arXiv 2309.14509), for uneven token and head counts.

Each rank holds a shard of the tokens with all heads. Around self-attention, a differentiable
all-to-all converts that to all tokens with a shard of the heads, and back.

Shapes: B is the batch size, F the latent frames, P the tokens per frame, p this rank's tokens per
frame, n the heads and d the head width.
"""

from __future__ import annotations  # some torch builds have no dist.ProcessGroup

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from ..models import BlockExecutor, ShotError
from ..models.ops.attention import AttentionFn
from ..models.transformer.executor import SequenceShard


def split_evenly(total: int, part_count: int) -> list[int]:
    """Split `total` into `part_count` sizes that differ by at most 1, in descending order."""
    quotient, remainder = divmod(total, part_count)
    return [quotient + (index < remainder) for index in range(part_count)]


def validate_sequence_split(tokens_per_frame: int, rank_count: int) -> None:
    """Raise `ShotError` if a rank would get no tokens."""
    if tokens_per_frame < rank_count:
        raise ShotError(
            f"A frame of {tokens_per_frame} tokens cannot be split among {rank_count} ranks. "
            "Increase the image size, or use fewer ranks."
        )


class SequenceParallelExecutor(BlockExecutor):
    """Shards the tokens of each forward pass over `group`, or runs unsharded if it is None."""

    def __init__(self, group: dist.ProcessGroup | None) -> None:
        self.group = group

    def get_sequence_shard(self, tokens_per_frame: int) -> SequenceShard:
        """Return this rank's shard of frames that have `tokens_per_frame` tokens each."""
        if self.group is None:
            return SequenceShard()
        return _UlyssesShard(self.group, tokens_per_frame, self.report_progress)

    def report_progress(self) -> None:
        """Do nothing. Called before each all-to-all, so that a subclass can detect hangs."""


class _UlyssesShard(SequenceShard):
    """The same contiguous range of token positions in every latent frame."""

    def __init__(
        self, group: dist.ProcessGroup, tokens_per_frame: int, report_progress: Callable[[], None]
    ) -> None:
        validate_sequence_split(tokens_per_frame, group.size())
        self._group = group
        self._rank = group.rank()
        self._report_progress = report_progress
        self._shard_sizes = split_evenly(tokens_per_frame, group.size())  # p of each rank

    def shard_tokens(self, x: Tensor) -> Tensor:
        """Select this rank's tokens [B, F p, ...] from x [B, F P, ...]."""
        return self._split_by_rank(x)[self._rank].flatten(1, 2)

    def gather_tokens(self, x: Tensor) -> Tensor:
        """All-gather x [B, F p, ...] into [B, F P, ...]."""
        return self._exchange_tokens([x] * len(self._shard_sizes))

    def run_attention(self, attention: AttentionFn, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """Run `attention` over the full sequence, given this rank's q, k and v [B, F p, n, d]."""
        head_counts = split_evenly(q.shape[2], len(self._shard_sizes))
        qkv = torch.cat([q.to(v.dtype), k.to(v.dtype), v], dim=-1)
        qkv = self._exchange_tokens(qkv.split(head_counts, dim=2))
        output = attention(*qkv.split([q.shape[3], k.shape[3], v.shape[3]], dim=-1))
        output_shards = self._split_by_rank(output)
        token_count = output_shards[self._rank].shape[1:3].numel()
        shapes = [(len(v), token_count, head_count, v.shape[3]) for head_count in head_counts]
        return torch.cat(self._run_all_to_all(output_shards, shapes), dim=2)

    def _split_by_rank(self, x: Tensor) -> Sequence[Tensor]:
        """Split x [B, F P, ...] into each rank's [B, F, p, ...]."""
        tokens_per_frame = sum(self._shard_sizes)
        frames = x.unflatten(1, (x.shape[1] // tokens_per_frame, tokens_per_frame))
        return frames.split(self._shard_sizes, dim=2)

    def _exchange_tokens(self, tensors: Sequence[Tensor]) -> Tensor:
        """Send `tensors[r]` [B, F p, ...] to rank r, and merge the received ones: [B, F P, ...]."""
        batch_size, token_count, *feature_shape = tensors[self._rank].shape
        frame_count = token_count // self._shard_sizes[self._rank]
        shapes = [(batch_size, frame_count, size, *feature_shape) for size in self._shard_sizes]
        return torch.cat(self._run_all_to_all(tensors, shapes), dim=2).flatten(1, 2)

    def _run_all_to_all(
        self, tensors: Sequence[Tensor], output_shapes: Sequence[tuple[int, ...]]
    ) -> list[Tensor]:
        """Send `tensors[r]` to rank r, and receive a tensor of `output_shapes[r]` from it."""
        self._report_progress()
        input_sizes = [tensor.numel() for tensor in tensors]
        output_sizes = [math.prod(shape) for shape in output_shapes]
        flat_input = torch.cat([tensor.flatten() for tensor in tensors])
        flat_output = _AllToAll.apply(flat_input, input_sizes, output_sizes, self._group)
        outputs = flat_output.split(output_sizes)
        return [output.view(shape) for output, shape in zip(outputs, output_shapes, strict=True)]


class _AllToAll(torch.autograd.Function):
    """A differentiable `all_to_all_single`. torch's own variants are private or deprecated."""

    @staticmethod
    def forward(
        context: Any,
        flat_input: Tensor,
        input_sizes: list[int],
        output_sizes: list[int],
        group: dist.ProcessGroup,
    ) -> Tensor:
        context.backward_arguments = (output_sizes, input_sizes, group)
        flat_output = flat_input.new_empty(sum(output_sizes))
        dist.all_to_all_single(
            flat_output, flat_input.contiguous(), output_sizes, input_sizes, group
        )
        return flat_output

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        return _AllToAll.apply(*gradients, *context.backward_arguments), None, None, None
