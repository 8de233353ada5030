"""The Wan forward pass, as a function over any module that has Wan's attribute names.

Layers are always called and their weights are never read, because ComfyUI may load, patch or
dequantize a weight only for the duration of its call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from einops import rearrange
from torch import Tensor

from ..caching.activation_reuse import ActivationReuse
from ..latents.spec import WAN_LATENTS
from ..ops.attention import AttentionFn
from ..ops.elementwise import add_gated_residual, apply_adaln, apply_norm_and_rope
from .embeddings import compute_rope, get_timestep_embedding
from .executor import (
    AttentionCall,
    AttentionKind,
    BlockExecutor,
    BlockInputs,
    SequenceShard,
    TokenLayout,
)
from .hooks import Prompt, StepInputs, TransformerHooks


@dataclass(frozen=True)
class TransformerInputs:
    """A sequence of latent frames: the targets to denoise, then any context."""

    latents: Tensor  # [B, C, F, h, w]
    position_ids: Tensor  # [B or 1, L, 3]: time, row and column
    timesteps: Tensor  # [B, G], each for L / G consecutive tokens; G is 1, F or, if unsharded, L
    target_frame_count: int


def run_transformer(
    wan: Any,
    sequence: TransformerInputs,
    prompt: Prompt,
    hooks: TransformerHooks | None = None,
    executor: BlockExecutor | None = None,
    reuse: ActivationReuse | None = None,
) -> Tensor:
    """Return the target frames' velocity [B, C, F, h, w], in the dtype of the latents."""
    hooks = hooks or TransformerHooks()
    executor = executor or BlockExecutor()
    reuse = reuse or ActivationReuse()
    dtype = sequence.latents.dtype
    patches = wan.patch_embedding(sequence.latents.float()).to(dtype)
    batch_size, dim, frame_count, rows, columns = patches.shape
    shard = executor.get_sequence_shard(rows * columns)
    x = shard.shard_tokens(rearrange(patches, "b d f r c -> b (f r c) d")).contiguous()
    del patches
    x = hooks.post_patch_embedding(x)

    def embed_prompt() -> list[Tensor]:
        image = None if prompt.image is None else prompt.image.to(x)
        parts = hooks.embed_prompt(wan, Prompt(prompt.text.to(x), image))
        return [part.expand(batch_size, -1, -1) for part in parts if part is not None]

    time = wan.time_embedding(get_timestep_embedding(sequence.timesteps).to(dtype))  # [B, G, D]
    head_dim = dim // wan.blocks[0].self_attn.num_heads
    position_ids = shard.shard_tokens(sequence.position_ids)
    layout = TokenLayout(frame_count, rows, columns, sequence.target_frame_count)
    call = AttentionCall(AttentionKind.CONTROL, block_index=-1, layout=layout, layer=None)
    attention = partial(shard.run_attention, partial(executor.compute_attention, call=call))
    hooks.prepare_blocks(
        StepInputs(sequence.latents, sequence.timesteps, time, position_ids, attention)
    )
    inputs = BlockInputs(
        wan.time_projection(time).unflatten(-1, (6, dim)),
        compute_rope(position_ids, head_dim),
        *reuse.get_prompt_kv(None, embed_prompt),
    )
    targets = _LeadingFrames(sequence.target_frame_count, frame_count)
    for index, layers in enumerate(wan.blocks):
        # Nothing reads the context tokens after the last self-attention.
        drops_context = index == len(wan.blocks) - 1 and not executor.requires_all_tokens
        outputs = targets if drops_context else _LeadingFrames(frame_count, frame_count)
        block = _BlockForward(layers, index, layout, outputs, hooks, executor, shard, reuse)
        x = executor.run_block(index, block, x, inputs)

    shift, scale = (wan.head.modulation.to(x) + targets.select_tokens(time)[:, :, None]).unbind(2)
    x = targets.select_tokens(x) if executor.requires_all_tokens else x
    return _unpatchify(
        shard.gather_tokens(wan.head.head(apply_adaln(x, shift, scale))), rows, columns
    )


def _unpatchify(x: Tensor, rows: int, columns: int) -> Tensor:
    """Rearrange the head's output [B, L, patch_size² C] to [B, C, F, h, w]."""
    size = WAN_LATENTS.patch_size
    pattern = "b (f r c) (y x k) -> b k f (r y) (c x)"
    return rearrange(x, pattern, r=rows, c=columns, y=size, x=size)


@dataclass(frozen=True)
class _LeadingFrames:
    """The first `count` of a sequence's `total` latent frames."""

    count: int
    total: int

    def select_tokens(self, x: Tensor) -> Tensor:
        """Slice these frames from x [B, L or G, ...]. A single group applies to all frames."""
        return x[:, : max(1, x.shape[1] * self.count // self.total)]


@dataclass(frozen=True)
class _BlockForward:
    """One block: self-attention, cross-attention and the feed-forward network."""

    layers: Any
    index: int
    layout: TokenLayout
    outputs: _LeadingFrames  # the frames whose tokens the block returns
    hooks: TransformerHooks
    executor: BlockExecutor
    shard: SequenceShard
    reuse: ActivationReuse

    def __call__(self, x: Tensor, inputs: BlockInputs) -> Tensor:
        modulation = self.layers.modulation.to(x) + inputs.modulation
        run_self_attention = partial(self._run_self_attention, rope=inputs.rope)
        if self.index == 0:
            x = self.reuse.run_first_self_attention(run_self_attention, x, modulation)
        else:
            x = run_self_attention(x, modulation)
        x = x + self._run_cross_attention(self.layers.norm3(x), inputs)
        x = self.executor.compile_stage(_add_feed_forward)(
            self.executor.run_feed_forward,
            self.layers.ffn,
            x,
            self.outputs.select_tokens(modulation),
        )
        return self.hooks.post_block(self.index, x)

    def _run_self_attention(self, x: Tensor, modulation: Tensor, rope: Tensor) -> Tensor:
        layer = self.layers.self_attn
        shift, scale, gate = modulation[:, :, :3].unbind(2)
        compile_stage = self.executor.compile_stage
        # `y` is rebound at each stage, which frees the previous activation.
        y = self.hooks.pre_self_attention(self.index, compile_stage(apply_adaln)(x, shift, scale))
        # RoPE is outside the stages, because Inductor generates no code for complex numbers.
        q = apply_norm_and_rope(layer.norm_q, compile_stage(_project)(layer.q, y), rope)
        k = apply_norm_and_rope(layer.norm_k, compile_stage(_project)(layer.k, y), rope)
        y = compile_stage(_project)(layer.v, y).view_as(k)
        attention = partial(self.shard.run_attention, self._attend_full_sequence)
        y = self.hooks.compute_self_attention(self.index, q, k, y, attention)
        del q, k
        y = compile_stage(_project)(layer.o, y.flatten(2))
        y = self.hooks.post_attention_projection(self.index, y)
        x = add_gated_residual(self.outputs.select_tokens(x), y, self.outputs.select_tokens(gate))
        return self.hooks.post_self_attention(self.index, x)

    def _attend_full_sequence(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """Attend over all tokens [B, L, n, e]. Under sequence parallelism, n is a subset."""
        q = self.outputs.select_tokens(q)
        attention = self._bind_attention(AttentionKind.SELF, self.layers.self_attn)
        return self.reuse.run_self_attention(self.index, q, k, v, attention)

    def _bind_attention(self, kind: AttentionKind, layer: Any) -> AttentionFn:
        call = AttentionCall(kind, self.index, self.layout, layer)
        return partial(self.executor.compute_attention, call=call)

    def _run_cross_attention(self, x: Tensor, inputs: BlockInputs) -> Tensor:
        layer = self.layers.cross_attn
        if (output := self.executor.run_patched_cross_attention(layer, x, inputs)) is not None:
            return output

        def project_prompt() -> list[Tensor]:
            kv = [layer.norm_k(layer.k(inputs.text)), layer.v(inputs.text)]
            if inputs.image is not None:
                kv += [layer.norm_k_img(layer.k_img(inputs.image)), layer.v_img(inputs.image)]
            return kv

        compile_stage = self.executor.compile_stage
        parts = (
            compile_stage(_project_query)(layer, x),
            *self.reuse.get_prompt_kv(self.index, project_prompt),
        )
        q, k, v, *image_kv = (part.unflatten(-1, (layer.num_heads, -1)) for part in parts)
        output = self._bind_attention(AttentionKind.TEXT, layer)(q, k, v)
        if image_kv:  # the image tokens have a separate softmax
            output = output + self._bind_attention(AttentionKind.IMAGE, layer)(q, *image_kv)
        return compile_stage(_project)(layer.o, output.flatten(2))


# The stages below take their layers as arguments, so that all blocks share one compiled graph.


def _project(linear: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Apply `linear` to x [B, L, D]. Compiling it fuses the weight's cast or dequantization."""
    return linear(x)


def _project_query(layer: Any, x: Tensor) -> Tensor:
    """Return the normalized cross-attention queries of x [B, L, D]."""
    return layer.norm_q(layer.q(x))


def _add_feed_forward(
    run: Callable[[Any, Tensor], Tensor], layers: Any, x: Tensor, modulation: Tensor
) -> Tensor:
    """Add the gated feed-forward update to x [B, L, D], with `modulation` [B, G, 6, D]."""
    shift, scale, gate = modulation[:, :, 3:].unbind(2)
    return add_gated_residual(x, run(layers, apply_adaln(x, shift, scale)), gate)
