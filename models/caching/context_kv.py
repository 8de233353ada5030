"""A KV cache for the context tokens, which lets later passes omit them from the sequence.

A frozen context attends only to itself, so it is constant across steps and the cache is exact. Any
other context attends to the targets, and reusing it for several steps is an approximation.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from ..ops.attention import AttentionFn
from ..transformer.executor import ExecutorPatch
from .cache import InferenceCache
from .planner import CachePriority, CacheSpec

CONTEXT_KV = "context_kv"
_REUSE_WARNING = (
    "WanView Reuse Context: the context's KV cache does not fit in memory. Every step is exact."
)


def declare_context_kv(numel: int, refresh_interval: int) -> CacheSpec:
    return CacheSpec(
        CONTEXT_KV,
        numel,
        priority=CachePriority.CONTEXT,
        invalidated_by=ExecutorPatch.BLOCKS,
        warning=_REUSE_WARNING if refresh_interval > 1 else "",
    )


@dataclass
class _ContextKVEntry:
    """The keys and values for one prompt: the context cross-attends to the text."""

    blocks: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # [M, n, e], [M, n, d]
    use_count: int = 0


class ContextKVCache:
    """Self-attention for one pass, with the context either in the sequence or in the cache."""

    def __init__(
        self,
        cache: InferenceCache,
        text: Tensor,
        block_count: int,
        target_token_count: int,
        refresh_interval: int | None,
    ) -> None:
        """Begin a pass. Entries expire after `refresh_interval` passes; None means frozen."""
        self._target_token_count = target_token_count
        self._is_frozen = refresh_interval is None
        self._entries: list[_ContextKVEntry] = [
            store.setdefault(CONTEXT_KV, _ContextKVEntry())
            for store in cache.get_prompt_stores(CONTEXT_KV, text)
        ]
        self.is_cached = bool(self._entries) and all(
            len(entry.blocks) == block_count and entry.use_count != refresh_interval
            for entry in self._entries
        )
        # Batch items with equal prompts share one entry.
        for entry in {id(entry): entry for entry in self._entries}.values():
            entry.use_count = entry.use_count + 1 if self.is_cached else 1
            if not self.is_cached:
                entry.blocks.clear()

    def run_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        """Attend with q, k [B, L, n, e] and v [B, L, n, d]. q may cover only the targets."""
        if self.is_cached:
            # Block 0 precedes cross-attention, so CFG branches may share its batch items.
            entries = self._entries[: len(k)]
            keys, values = zip(*(entry.blocks[block_index] for entry in entries), strict=True)
            return attention(q, _append_cached(k, keys), _append_cached(v, values))
        split = self._target_token_count
        for row, entry in enumerate(self._entries):
            entry.blocks[block_index] = (k[row, split:].clone(), v[row, split:].clone())
        if not self._is_frozen or q.shape[1] == split:
            return attention(q, k, v)
        context = attention(q[:, split:], k[:, split:], v[:, split:])
        return torch.cat([attention(q[:, :split], k, v), context], dim=1)


def _append_cached(current: Tensor, cached: tuple[Tensor, ...]) -> Tensor:
    """Append each batch item's `cached` [M, n, e] to `current` [B, L, n, e], in one copy."""
    pieces = [piece for pair in zip(current, cached, strict=True) for piece in pair]
    return torch.cat(pieces).unflatten(0, (len(cached), -1))
