"""The points at which a family adds its layers to the forward pass."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..ops.attention import AttentionFn


@dataclass(frozen=True)
class Prompt:
    """The encoder outputs that cross-attention reads."""

    text: Tensor  # [B, S, 4096], umT5
    image: Tensor | None = None  # [B or 1, 257, 1280], CLIP vision


@dataclass(frozen=True)
class StepInputs:
    """What a side network needs to run beside the blocks."""

    latents: Tensor  # [B, C, F, h, w], the patch embedding's input
    timesteps: Tensor  # [B, G]
    time: Tensor  # [B, G, D], the time embedding before its projection
    position_ids: Tensor  # [B or 1, L, 3] of this rank's tokens
    attention: AttentionFn  # self-attention from this rank's tokens to the full sequence


class TransformerHooks:
    """A family's additions to one forward pass. The base class gives unmodified Wan.

    A hook receives one `SequenceShard`, so features of complete frames go through `shard_tokens`.
    Target tokens come first. Context tokens are absent from a pass whose context is cached, and
    from the last block's output.
    """

    def embed_prompt(self, wan: Any, prompt: Prompt) -> tuple[Tensor, Tensor | None]:
        """Return the text and image tokens [B or 1, S, D] for cross-attention."""
        image = None if prompt.image is None else wan.img_emb(prompt.image)
        return wan.text_embedding(prompt.text), image

    def post_patch_embedding(self, x: Tensor) -> Tensor:
        """Modify the hidden states [B, L, D] after the patch embedding."""
        return x

    def prepare_blocks(self, step: StepInputs) -> None:
        """Do any work that precedes the first block."""

    def pre_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        """Modify the AdaLN output [B, L, D], from which q, k and v are projected."""
        return x

    def compute_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        """Attend with q, k and v [B, L, n, d]. q and k have had their RMS norm and RoPE."""
        return attention(q, k, v)

    def post_attention_projection(self, block_index: int, x: Tensor) -> Tensor:
        """Modify self-attention's projected output [B, L, D], before its gate."""
        return x

    def post_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        """Modify the hidden states [B, L, D] between self-attention and cross-attention."""
        return x

    def post_block(self, block_index: int, x: Tensor) -> Tensor:
        """Modify a block's output [B, L, D]."""
        return x
