"""Runs WanView's forward pass with the patches that other nodes have put on a MODEL."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from ...models import BlockExecutor
from ...models.transformer.executor import (
    AttentionCall,
    BlockFn,
    BlockInputs,
    ExecutorPatch,
    StageParameters,
)
from .attention import OVERRIDE_KEY, route_attention
from .compatibility import is_module_patched
from .compilation import STAGE_COMPILER_KEY
from .protocols import TransformerOptions


class ComfyExecutor(BlockExecutor):
    """Applies the transformer options of one model call, and the patches on `blocks`."""

    def __init__(self, options: TransformerOptions, blocks: nn.ModuleList) -> None:
        self._options = options | {"total_blocks": len(blocks), "block_type": "double"}
        self._block_replacements = options.get("patches_replace", {}).get("dit", {})
        self._stage_compiler = options.get(STAGE_COMPILER_KEY)
        self._has_patched_feed_forward = any(is_module_patched(block.ffn) for block in blocks)
        self._has_patched_cross_attention = any(
            is_module_patched(block.cross_attn) for block in blocks
        )
        self.requires_all_tokens = bool(self._block_replacements)
        # Another node's code may change a block's inputs, or treat the CFG branches differently.
        self.patches = ExecutorPatch.NONE
        if OVERRIDE_KEY in options:
            self.patches |= ExecutorPatch.ATTENTION
        if self._block_replacements or self._has_patched_cross_attention:
            self.patches |= ExecutorPatch.BLOCKS

    def compute_attention(self, q: Tensor, k: Tensor, v: Tensor, call: AttentionCall) -> Tensor:
        """Attend with q [B, L, n, e], k [B, M, n, e] and v [B, M, n, d], where e >= d."""
        self._options["grid_sizes"] = torch.Size(call.layout[:3])  # as ComfyUI's Wan reports it
        return route_attention(q, k, v, call, self._options)

    def compile_stage(
        self, stage: Callable[StageParameters, Tensor]
    ) -> Callable[StageParameters, Tensor]:
        """Compile `stage` if the MODEL came through a compile node."""
        return self._stage_compiler(stage) if self._stage_compiler else stage

    def run_patched_cross_attention(
        self, layer: Any, x: Tensor, inputs: BlockInputs
    ) -> Tensor | None:
        """Call `layer` itself if a node has patched cross-attention, as NAG does."""
        if not self._has_patched_cross_attention:
            return None
        context, image_token_count = _join_context(inputs)
        return layer(
            x, context, context_img_len=image_token_count, transformer_options=self._options
        )

    def run_feed_forward(self, layers: nn.Module, x: Tensor) -> Tensor:
        """Call `layers` itself if a node has patched it, for example to chunk it."""
        return layers(x) if self._has_patched_feed_forward else super().run_feed_forward(layers, x)

    def run_block(self, index: int, run: BlockFn, x: Tensor, inputs: BlockInputs) -> Tensor:
        """Run block `index`, through its "patches_replace" entry if it has one."""
        self._options["block_index"] = index
        replacement = self._block_replacements.get(("double_block", index))
        if replacement is None:
            return run(x, inputs)
        context, image_token_count = _join_context(inputs)

        def run_original_block(arguments: dict[str, Any]) -> dict[str, Tensor]:
            image, text = arguments["txt"].tensor_split([image_token_count], dim=1)
            block_inputs = BlockInputs(
                modulation=arguments["vec"],
                rope=arguments["pe"],
                text=text,
                image=image if image_token_count else None,
            )
            return {"img": run(arguments["img"], block_inputs)}

        block_arguments = {
            "img": x,
            "txt": context,
            "vec": inputs.modulation,
            "pe": inputs.rope,
            "transformer_options": self._options,
        }
        return replacement(block_arguments, {"original_block": run_original_block})["img"]


def _join_context(inputs: BlockInputs) -> tuple[Tensor, int]:
    """Return the image and text tokens as ComfyUI's one sequence [B, S, D], and the image's S."""
    if inputs.image is None:
        return inputs.text, 0
    return torch.cat([inputs.image, inputs.text], dim=1), inputs.image.shape[1]
