"""Rejects by name every patch, option and condition that sampling a shot would silently ignore.

These are allow-lists of what reaches the transformer. Wrappers, callbacks, weight patches and
the sampler's own options need no list, because ComfyUI applies them around the forward pass.
"""

import inspect
import re
from collections.abc import Iterable, Mapping
from typing import Any

from comfy.ldm.wan import model as comfy_wan
from torch import nn

from ...models import ShotError
from .attachments import WANVIEW_KEY, WEIGHT_PREFIX, get_cfg_replicas
from .attention import OVERRIDE_KEY, SPARSE_OVERRIDE_KEY
from .protocols import ComfyPatcher, ConditionOptions, TransformerOptions

_SUPPORTED_OPTIONS = {
    "callbacks",
    "easycache",  # LazyCache's state too
    "patches",  # its entries are validated one by one, as are those of "patches_replace"
    "patches_replace",
    "wrappers",
    OVERRIDE_KEY,
    SPARSE_OVERRIDE_KEY,
}
# ComfyUI's Wan reads these, so they are also rejected when a wrapper adds them during sampling.
_STOCK_FORWARD_OPTIONS = ("rope_options", "seamless_tiling", "torus")
_SUPPORTED_CONDITIONS = {
    # The prompt, and what a text encoder outputs with it.
    "attention_mask",
    "cross_attn",
    "pooled_output",
    # What ComfyUI's sampler applies or adds.
    "clip_end_percent",
    "clip_start_percent",
    "default",
    "end_percent",
    "hooks",
    "mask",
    "mask_strength",
    "model_conds",
    "start_percent",
    "strength",
    "uuid",
}
# The layers that WanView's forward pass calls, and the parameters that it reads.
_SUPPORTED_OBJECT_PATTERN = re.compile(
    r"""diffusion_model\.(
        (patch_embedding | text_embedding | time_embedding | time_projection | img_emb
            | control_adapter | head\.head)(\..+)?
        | head\.modulation
        | blocks\.\d+\.(
            modulation | ffn(\.forward)?
            | (norm3 | cross_attn | ffn\.[02] | self_attn\.([qkvo] | norm_[qk]))(\..+)?
        )
    )""",
    re.VERBOSE,
)
_BYPASSED_METHODS = ("_forward", "forward_orig", "rope_encode", "unpatchify")
_STOCK_MODULE_NAMES = (comfy_wan.__name__, nn.Sequential.__module__)

_DEFAULT_REMEDY = "Remove the node that adds it."
_REMEDIES_BY_NAME = {
    "magcache_thresh": "Replace MagCache with ComfyUI's EasyCache.",
    "rel_l1_thresh": "Replace TeaCache with ComfyUI's EasyCache.",
    "diffusion_model.rope_embedder": "Remove RifleX: Render splits a long shot into windows.",
}
_MAX_LISTED_NAMES = 8


def validate_patcher(patcher: ComfyPatcher) -> None:
    """Raise if a node has put anything on `patcher` that WanView's forward pass does not apply."""
    _reject_patches(
        key
        for key in _list_transformer_patches(patcher)
        if not _SUPPORTED_OBJECT_PATTERN.fullmatch(key)
    )
    _reject_patches(_list_set_keys(patcher.model_options) & {"context_handler"})
    options = patcher.model_options["transformer_options"]
    # A wrapper keeps its state under its own key, as ForecastCache does.
    wrapper_keys = {key for wrappers in patcher.wrappers.values() for key in wrappers}
    _reject_patches(_list_set_keys(options) - _SUPPORTED_OPTIONS - wrapper_keys)
    validate_call_options(options)


def validate_call_options(options: TransformerOptions) -> None:
    """Raise if the `options` of a model call hold a hook that the forward pass does not call."""
    _reject_patches(_list_set_keys(options).intersection(_STOCK_FORWARD_OPTIONS))
    _reject_patches(name for name, patches in options.get("patches", {}).items() if patches)
    _reject_patches(
        f"patches_replace {group} {key}"
        for group, replacements in options.get("patches_replace", {}).items()
        for key in replacements
        # ComfyUI's nodes add single blocks for any model, and its Wan has none either.
        if group != "dit" or key[0] not in ("double_block", "single_block")
    )


def validate_transformer(transformer: Any) -> None:
    """Raise if code that WanView bypasses has been replaced, which a node may do for one call."""
    _reject_patches(
        WEIGHT_PREFIX + name for name in _BYPASSED_METHODS if _is_method_replaced(transformer, name)
    )
    modules = {"head": transformer.head, "rope_embedder": transformer.rope_embedder}
    for index, block in enumerate(transformer.blocks):
        modules |= {f"blocks.{index}": block, f"blocks.{index}.self_attn": block.self_attn}
    _reject_patches(
        f"{WEIGHT_PREFIX}{name}.forward"
        for name, module in modules.items()
        if _is_call_intercepted(module)
    )


def validate_conditions(options: ConditionOptions) -> None:
    """Raise if `options` hold anything but a prompt, its weighting and the shot."""
    _reject_conditions(_list_set_keys(options) - _SUPPORTED_CONDITIONS)
    validate_model_inputs(options.get("model_conds", {}))


def validate_model_inputs(model_inputs: Mapping[str, Any]) -> None:
    """Raise if the transformer's `model_inputs`, by keyword, hold anything but the shot."""
    _reject_conditions(_list_set_keys(model_inputs) - {WANVIEW_KEY})


def is_module_patched(module: Any) -> bool:
    """Return whether calling one of Wan's composite modules would run third-party code."""
    return type(module).__module__ not in _STOCK_MODULE_NAMES or _is_call_intercepted(module)


def validate_patcher_for_workers(
    patcher: ComfyPatcher, conditions: Iterable[ConditionOptions]
) -> None:
    """Raise if anything but merged weights acts inside the model: workers receive no code."""
    _reject_for_workers(
        key for key in _list_transformer_patches(patcher) if not _is_adapter_parameter(patcher, key)
    )
    _reject_for_workers([*patcher.injections, *patcher.weight_wrapper_patches])
    _reject_for_workers(patcher.wrappers.get("apply_model", {}).keys() & {"torch.compile"})
    if has_weight_hooks(conditions):
        _reject_for_workers(["hooks"])
    if get_cfg_replicas(patcher):
        _reject_for_workers(["MultiGPU CFG Split"])


def validate_options_for_workers(options: TransformerOptions) -> None:
    """Raise if `options` replace a block or the attention function."""
    block_replacements = options.get("patches_replace", {}).get("dit", {})
    _reject_for_workers(f"patches_replace {key}" for key in block_replacements)
    _reject_for_workers(options.keys() & {OVERRIDE_KEY})


def has_weight_hooks(conditions: Iterable[ConditionOptions]) -> bool:
    """Return whether any of `conditions` has hooks, which change the weights during sampling."""
    return any(options.get("hooks") is not None for options in conditions)


def is_non_leaf_parameter(key: str) -> bool:
    """Return whether ComfyUI ignores weight patches to `key`: it patches only leaf modules."""
    return key.endswith(".modulation")


def _is_adapter_parameter(patcher: ComfyPatcher, key: str) -> bool:
    """Return whether the object patch `key` is a parameter that `apply_adapter` replaced."""
    return is_non_leaf_parameter(key) and key in patcher.patches


def _list_transformer_patches(patcher: ComfyPatcher) -> list[str]:
    return [key for key in patcher.object_patches if f"{key}.".startswith(WEIGHT_PREFIX)]


def _list_set_keys(options: Mapping[str, Any]) -> set[str]:
    """Return the keys of `options`, except those that a node has switched off."""
    return {key for key, value in options.items() if value is not None and value is not False}


def _is_method_replaced(module: Any, name: str) -> bool:
    """Compare the functions: reverting an object patch leaves the original on the instance."""
    method = getattr(module, name)
    return not (inspect.ismethod(method) and method.__func__ is getattr(type(module), name))


def _is_call_intercepted(module: Any) -> bool:
    has_hooks = bool(module._forward_hooks or module._forward_pre_hooks)
    return has_hooks or _is_method_replaced(module, "forward")


def _reject_patches(names: Iterable[str]) -> None:
    if sorted_names := sorted(names):
        remedy = next(filter(None, map(_REMEDIES_BY_NAME.get, sorted_names)), _DEFAULT_REMEDY)
        raise ShotError(
            "A WanView shot does not support the model patch "
            f"{', '.join(sorted_names[:_MAX_LISTED_NAMES])}. {remedy}"
        )


def _reject_conditions(names: Iterable[str]) -> None:
    if sorted_names := sorted(names):
        raise ShotError(
            f"A WanView shot does not support the conditioning {', '.join(sorted_names)}. "
            f"{_DEFAULT_REMEDY} Connect images and cameras to Shot's views and cameras inputs."
        )


def _reject_for_workers(names: Iterable[str]) -> None:
    if name := min(names, default=None):
        raise ShotError(
            f"Multi-GPU cannot send the patch {name} to its workers. Remove either the node that "
            "adds it, or Multi-GPU."
        )
