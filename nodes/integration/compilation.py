"""Applies a compile node's settings to the stages of WanView's forward pass.

Those nodes compile ComfyUI's Wan or its blocks, whose `forward` methods WanView never calls.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from comfy.patcher_extension import WrappersMP
from comfy_api.torch_helpers.torch_compile import COMPILE_KEY, TORCH_COMPILE_KWARGS
from torch import Tensor

from .protocols import ModelOptions

STAGE_COMPILER_KEY = "wanview_stage_compiler"  # in the transformer options

_CUDA_GRAPH_SETTINGS = {"cudagraphs", "reduce-overhead", "max-autotune"}  # back ends and modes

_Stage = Callable[..., Tensor]


def install_stage_compiler(model_options: ModelOptions) -> None:
    """Replace a compile node's wrapper with a stage compiler, in one sampler call's options."""
    options = model_options["transformer_options"]
    if options["wrappers"].get(WrappersMP.APPLY_MODEL, {}).pop(COMPILE_KEY, None):
        settings = model_options.get(TORCH_COMPILE_KWARGS, {})
        options[STAGE_COMPILER_KEY] = functools.cache(functools.partial(_compile_stage, settings))


def _compile_stage(settings: dict[str, Any], stage: _Stage) -> _Stage:
    compiled_stage = torch.compile(stage, **settings)
    if _CUDA_GRAPH_SETTINGS.isdisjoint((settings.get("backend"), settings.get("mode"))):
        return compiled_stage
    # The next replay of a CUDA graph overwrites its output.
    return lambda *args: compiled_stage(*args).clone()
