"""A family's layers on a Wan transformer: the velocity prediction, and its memory needs."""

import math
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .caching.activation_reuse import (
    FIRST_SELF_ATTENTION,
    CachedActivationReuse,
    declare_first_self_attention,
    declare_prompt_kv,
)
from .caching.cache import InferenceCache
from .caching.context_kv import ContextKVCache, declare_context_kv
from .caching.planner import CachePlan, CacheSpec, plan_caches
from .errors import ShotError
from .families.base import ForwardContext, ModelFamily
from .latents.inputs import MAX_RAY_CHUNK_TOKENS, RAY_PATCH_DIM, ShotInputs
from .transformer.config import CLIP_TOKENS, TEXT_TOKENS, WanConfig
from .transformer.embeddings import make_position_ids
from .transformer.executor import BlockExecutor
from .transformer.forward import TransformerInputs, run_transformer
from .transformer.hooks import Prompt

_MAX_PROMPT_TOKENS = 1024  # text and CLIP tokens together, for the activation estimate


@dataclass(frozen=True, eq=False)
class CameraControlModel:
    """The model that sampling and training call, on plain torch modules or on ComfyUI's."""

    family: ModelFamily
    config: WanConfig
    wan: Any  # a module with WanTransformer's attribute names
    layers: Any  # has the children of `family.build_layers()` as attributes
    context_refresh_interval: int = 1  # in steps; above 1, context keys and values are approximate

    def predict_velocity(
        self,
        noisy: Tensor,
        timestep: Tensor,
        prompt: Prompt,
        inputs: ShotInputs,
        cache: InferenceCache | None = None,
        executor: BlockExecutor | None = None,
    ) -> Tensor:
        """Predict noise minus data for `noisy` [B, C, F, h, w] at `timestep` [B] in [0, 1000].

        The pass runs in the dtype of `noisy`. `inputs` are on its device, with a batch of 1 or B.
        """
        self.validate_inputs(inputs, noisy.shape, has_image=prompt.image is not None)
        executor = executor or BlockExecutor()
        cache = self._exclude_invalid_caches(cache or InferenceCache(), inputs, executor)
        context_kv = self._make_context_kv(cache, prompt, inputs)
        with_context = inputs.context is not None and not (context_kv and context_kv.is_cached)
        hooks = self.family.build_hooks(
            ForwardContext(
                layers=self.layers,
                inputs=inputs,
                cache=cache,
                with_context=with_context,
                dtype=noisy.dtype,
                shard=executor.get_sequence_shard(inputs.target.tokens_per_frame),
            )
        )
        sequence = self._assemble_sequence(noisy, timestep, inputs, with_context)
        reuse = CachedActivationReuse(cache, noisy, timestep, prompt.text, context_kv)
        return run_transformer(self.wan, sequence, prompt, hooks, executor, reuse)

    def validate_inputs(self, inputs: ShotInputs, shape: torch.Size, has_image: bool) -> None:
        """Check the latent `shape` [B, C, F, h, w] and the presence of CLIP features."""
        if tuple(shape[1:]) != inputs.latent_shape:
            raise ShotError(
                f"The latent is {list(shape[1:])} but the shot needs {list(inputs.latent_shape)}. "
                "Sample the latent that Shot outputs; its size and length come from the cameras."
            )
        if has_image != self.family.checkpoint.uses_clip_vision(self.config):
            requirement = "takes no" if has_image else "needs the first frame's"
            raise ShotError(f"This {self.family.title} model {requirement} CLIP vision features.")

    def declare_caches(
        self, inputs: ShotInputs, prompt_count: int = 2, text_tokens: int = TEXT_TOKENS
    ) -> list[CacheSpec]:
        """List every cache that sampling `inputs` with `prompt_count` prompts can use."""
        specs = self.family.declare_caches(self.config, inputs)
        if inputs.context and self._is_context_cacheable():
            kv_dim = (1 + self.family.qk_width_multiplier) * self.config.dim
            numel = prompt_count * inputs.context.token_count * self.config.blocks * kv_dim
            specs.append(declare_context_kv(numel, self.context_refresh_interval))
        if prompt_count > 1:
            specs.append(declare_first_self_attention(self.config, inputs))
        prompt_tokens = max(text_tokens, TEXT_TOKENS)
        prompt_tokens += CLIP_TOKENS * self.family.checkpoint.uses_clip_vision(self.config)
        return [*specs, declare_prompt_kv(self.config, prompt_count * prompt_tokens)]

    def plan_caches(
        self,
        inputs: ShotInputs,
        dtype: torch.dtype,
        *,
        prompt_count: int = 2,
        text_tokens: int = TEXT_TOKENS,
        budget_bytes: float = math.inf,
        shard_fraction: float = 1.0,
    ) -> CachePlan:
        """Select the declared caches that fit in `budget_bytes`. See `caching.planner`."""
        return plan_caches(
            self.declare_caches(inputs, prompt_count, text_tokens),
            dtype,
            budget_bytes=budget_bytes,
            shard_fraction=shard_fraction,
            prompt_count=prompt_count,
        )

    def estimate_activation_bytes(
        self, inputs: ShotInputs, dtype: torch.dtype, batch_size: int = 1
    ) -> int:
        """Return an upper bound on one pass's memory, excluding weights and caches."""
        config = self.config
        feed_forward = (config.ffn_dim + 5 * config.dim) * dtype.itemsize
        attention_numel = 6 * config.dim + self.family.estimate_activation_numel(config)
        attention = attention_numel * dtype.itemsize + 8 * config.dim
        prompt = _MAX_PROMPT_TOKENS * (config.text_dim + 4 * config.dim) * dtype.itemsize
        chunk_tokens = max(inputs.target.tokens_per_frame, MAX_RAY_CHUNK_TOKENS)
        rays = min(inputs.token_count, chunk_tokens) * RAY_PATCH_DIM * (4 + 2 * dtype.itemsize)
        return batch_size * (inputs.token_count * max(feed_forward, attention) + prompt) + rays

    def _is_context_cacheable(self) -> bool:
        return self.family.has_frozen_context or self.context_refresh_interval > 1

    def _exclude_invalid_caches(
        self, cache: InferenceCache, inputs: ShotInputs, executor: BlockExecutor
    ) -> InferenceCache:
        if len(inputs.target.times) > 1:  # the batch holds different shots, not CFG branches
            cache = cache.exclude_caches(FIRST_SELF_ATTENTION)
        specs = self.declare_caches(inputs) if executor.patches else []
        return cache.exclude_caches(
            *(spec.name for spec in specs if spec.invalidated_by & executor.patches)
        )

    def _make_context_kv(
        self, cache: InferenceCache, prompt: Prompt, inputs: ShotInputs
    ) -> ContextKVCache | None:
        if inputs.context is None or not self._is_context_cacheable():
            return None
        is_frozen = self.family.has_frozen_context
        return ContextKVCache(
            cache,
            prompt.text,
            block_count=self.config.blocks,
            target_token_count=inputs.target.token_count,
            refresh_interval=None if is_frozen else self.context_refresh_interval,
        )

    def _assemble_sequence(
        self, noisy: Tensor, timestep: Tensor, inputs: ShotInputs, with_context: bool
    ) -> TransformerInputs:
        """Concatenate the noisy targets, their condition channels, and the context frames."""
        batch_size, _, target_frame_count, _, _ = noisy.shape

        def expand_batch(latents: Tensor) -> Tensor:
            return latents.to(noisy.dtype).expand(batch_size, -1, -1, -1, -1)

        condition = expand_batch(inputs.target.condition_latents)
        latents = torch.cat([noisy, condition.repeat(1, 1, inputs.modality_count, 1, 1)], dim=1)
        times = inputs.target.times.repeat(1, inputs.modality_count)
        timesteps = timestep.float()[:, None]
        if with_context and (context := inputs.context):
            latents = torch.cat([latents, expand_batch(context.condition_latents)], dim=2)
            times = torch.cat([times, context.times], dim=1)
            if self.family.has_clean_context:
                timesteps = timesteps.expand(-1, target_frame_count)
                timesteps = F.pad(timesteps, (0, context.frame_count))
        position_ids = make_position_ids(times, *inputs.target.token_grid)
        return TransformerInputs(latents, position_ids, timesteps, target_frame_count)
