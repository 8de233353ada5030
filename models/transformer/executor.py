"""How ComfyUI, a worker or the trainer controls the execution of the forward pass."""

from collections.abc import Callable
from enum import Flag, StrEnum, auto
from typing import Any, NamedTuple, ParamSpec

from torch import Tensor

from ..ops.attention import AttentionFn, compute_attention
from ..ops.elementwise import apply_gelu

StageParameters = ParamSpec("StageParameters")


class BlockInputs(NamedTuple):
    """The tensors that every block reads besides the hidden states."""

    modulation: Tensor  # [B, G, 6, D]
    rope: Tensor  # [B or 1, L, 1, d / 2]
    text: Tensor  # [B, S, D]
    image: Tensor | None = None  # [B, 257, D]


BlockFn = Callable[[Tensor, BlockInputs], Tensor]


class AttentionKind(StrEnum):
    """What an attention call's keys are: the video's tokens, the text's or CLIP vision's."""

    SELF = auto()
    TEXT = auto()
    IMAGE = auto()
    CONTROL = auto()  # self-attention in a control branch, which has no block index or layer


class TokenLayout(NamedTuple):
    """A pass's tokens, ordered by frame, row and column. A cached context follows the keys."""

    frame_count: int  # latent frames: the targets, then any context
    rows: int
    columns: int
    target_frame_count: int


class AttentionCall(NamedTuple):
    """The metadata of one attention call, from which an executor selects a kernel."""

    kind: AttentionKind
    block_index: int
    layout: TokenLayout
    layer: Any  # the block's `self_attn` or `cross_attn`


class ExecutorPatch(Flag):
    """The parts of the computation that third-party code replaces. Caches depend on them."""

    NONE = 0
    ATTENTION = auto()
    BLOCKS = auto()


class SequenceShard:
    """This rank's tokens under sequence parallelism. The base class is the unsharded case.

    Each rank holds the same positions of every latent frame. A shard therefore still groups by
    frame, by modality, and into targets and context, as the full sequence does.
    """

    def shard_tokens(self, x: Tensor) -> Tensor:
        """Select this rank's part of x [B, L, ...], which covers complete latent frames."""
        return x

    def gather_tokens(self, x: Tensor) -> Tensor:
        """Gather the full sequence [B, L, D] from every rank's part."""
        return x

    def run_attention(self, attention: AttentionFn, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """Attend from this rank's tokens [B, L, n, e] to those of all ranks.

        `attention` may return outputs for only the leading frames' queries.
        """
        return attention(q, k, v)


class BlockExecutor:
    """How blocks and attention run. ComfyUI and the trainer subclass it; families do not."""

    requires_all_tokens = False  # if True, the last block also returns the context tokens
    patches = ExecutorPatch.NONE

    def compute_attention(self, q: Tensor, k: Tensor, v: Tensor, call: AttentionCall) -> Tensor:
        """Attend with q [B, L, n, e], k [B, M, n, e] and v [B, M, n, d]."""
        return compute_attention(q, k, v)

    def compile_stage(
        self, stage: Callable[StageParameters, Tensor]
    ) -> Callable[StageParameters, Tensor]:
        """Return the function to call for `stage`: a part of a block without hooks or caches."""
        return stage

    def run_patched_cross_attention(
        self, layer: Any, x: Tensor, inputs: BlockInputs
    ) -> Tensor | None:
        """Return `layer`'s output for x [B, L, D] if third-party code computes it, else None."""
        return None

    def run_feed_forward(self, layers: Any, x: Tensor) -> Tensor:
        """Apply a block's two linear layers, with GELU between them, to x [B, L, D]."""
        return layers[2](apply_gelu(layers[0](x)))

    def run_block(self, index: int, block: BlockFn, x: Tensor, inputs: BlockInputs) -> Tensor:
        """Apply block `index` to x [B, L, D]."""
        return block(x, inputs)

    def get_sequence_shard(self, tokens_per_frame: int) -> SequenceShard:
        """Return this rank's shard of a sequence with `tokens_per_frame`."""
        return SequenceShard()
