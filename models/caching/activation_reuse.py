"""Activations that a forward pass of any family can take from earlier passes."""

import math
from collections.abc import Callable, Hashable, Sequence

import torch
from torch import Tensor

from ..latents.inputs import ShotInputs
from ..ops.attention import AttentionFn
from ..transformer.config import WanConfig
from ..transformer.executor import ExecutorPatch
from .cache import InferenceCache
from .context_kv import ContextKVCache
from .planner import CachePriority, CacheSpec

PROMPT_KV = "prompt_kv"  # the embedded prompt, and its cross-attention keys and values
FIRST_SELF_ATTENTION = "first_self_attention"  # precedes cross-attention, so CFG branches share it

SelfAttentionFn = Callable[[Tensor, Tensor], Tensor]
PromptFn = Callable[[], Sequence[Tensor]]


def declare_prompt_kv(config: WanConfig, token_count: int) -> CacheSpec:
    """Declare the cache for `token_count` text and image tokens, summed over all prompts."""
    return CacheSpec(
        PROMPT_KV,
        numel=token_count * (2 * config.blocks + 1) * config.dim,
        priority=CachePriority.OPPORTUNISTIC,
        invalidated_by=ExecutorPatch.BLOCKS,
        is_sharded=False,
    )


def declare_first_self_attention(config: WanConfig, inputs: ShotInputs) -> CacheSpec:
    """Declare the cache for the hidden states, and the latents and timestep that are their key."""
    return CacheSpec(
        FIRST_SELF_ATTENTION,
        numel=inputs.token_count * config.dim + math.prod(inputs.latent_shape) + 2,
        priority=CachePriority.OPPORTUNISTIC,
        invalidated_by=ExecutorPatch.BLOCKS | ExecutorPatch.ATTENTION,
    )


def run_once_per_step(
    cache: InferenceCache,
    name: str,
    step_key: Sequence[Tensor],
    run: Callable[..., Tensor],
    *inputs: Tensor,
) -> Tensor:
    """Share the prompt-independent `run(*inputs)` between CFG branches with equal `step_key`.

    If the branches are the two halves of one batch, the result covers only the first half.
    """
    if name not in cache.enabled_names:
        return run(*inputs)
    if (batch_size := len(inputs[0])) > 1:
        if batch_size % 2 or not all(torch.equal(*part.chunk(2)) for part in step_key):
            return run(*inputs)
        return run(*(tensor.chunk(2)[0] for tensor in inputs))
    entry: list[Tensor] = cache.get_or_compute(name, None, list)  # the key, then the result
    if not (entry and all(map(torch.equal, entry, step_key))):
        entry.clear()
        entry += [*(part.clone() for part in step_key), run(*inputs)]
    return entry[-1]


class ActivationReuse:
    """The points at which a pass may reuse activations. The base class reuses nothing."""

    def get_prompt_kv(self, key: Hashable, compute: PromptFn) -> Sequence[Tensor]:
        """Return tensors [B, S, D] that depend only on the prompt."""
        return compute()

    def run_first_self_attention(
        self, run: SelfAttentionFn, x: Tensor, modulation: Tensor
    ) -> Tensor:
        """Run block 0's self-attention on x [B, L, D] with `modulation` [B, G, 6, D]."""
        return run(x, modulation)

    def run_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        """Attend with q, k [B, L, n, e] and v [B, L, n, d]."""
        return attention(q, k, v)


class CachedActivationReuse(ActivationReuse):
    """Reuse through an `InferenceCache`, for one pass."""

    def __init__(
        self,
        cache: InferenceCache,
        noisy: Tensor,
        timestep: Tensor,
        text: Tensor,
        context_kv: ContextKVCache | None,
    ) -> None:
        """Begin the pass of `noisy` [B, C, F, h, w] at `timestep` [B] with `text` [B, S, 4096]."""
        self._prompt_stores = cache.get_prompt_stores(PROMPT_KV, text)
        self._context_kv = context_kv
        if context_kv and not context_kv.is_cached:
            # Filling the context's KV cache requires every block to run for every prompt.
            cache = cache.exclude_caches(FIRST_SELF_ATTENTION)
        self._cache = cache
        self._step_key = (noisy, timestep)

    def get_prompt_kv(self, key: Hashable, compute: PromptFn) -> Sequence[Tensor]:
        key = (PROMPT_KV, key)
        if self._prompt_stores and all(key in store for store in self._prompt_stores):
            tensors = zip(*(store[key] for store in self._prompt_stores), strict=True)
            return [rows[0][None] if len(rows) == 1 else torch.stack(rows) for rows in tensors]
        result = compute()
        for row, store in enumerate(self._prompt_stores):
            store[key] = [tensor[row].clone() for tensor in result]
        return result

    def run_first_self_attention(
        self, run: SelfAttentionFn, x: Tensor, modulation: Tensor
    ) -> Tensor:
        result = run_once_per_step(
            self._cache, FIRST_SELF_ATTENTION, self._step_key, run, x, modulation
        )
        return result if len(result) == len(x) else result.repeat(2, 1, 1)

    def run_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        if self._context_kv is None:
            return attention(q, k, v)
        return self._context_kv.run_self_attention(block_index, q, k, v, attention)
