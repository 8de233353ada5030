"""Loads checkpoints and family layers through ComfyUI, which maps and decodes the weights."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import comfy.model_management
import comfy.ops
import comfy.sd
import comfy.utils
import torch
from comfy import model_patcher
from comfy.quant_ops import QuantizedTensor
from torch import Tensor, nn

from ...model_loaders.detection import find_transformer_prefix
from ...model_loaders.quantization import LAYER_CONFIG_SUFFIX, LAYER_CONFIGS_KEY, is_auxiliary_key
from ...model_loaders.state_dict_io import StrPath, filter_by_prefix, list_shards
from ...models import ModelError
from .attachments import FamilyAttachment
from .protocols import ComfyModulePatcher, ComfyPatcher, ModelOptions

# Under dynamic VRAM, a weight keeps its file's dtype, and this attribute has the loaded dtype.
DEFERRED_DTYPE_SUFFIX = "_comfy_model_dtype"


@dataclass(frozen=True)
class LayerWeights:
    """The state dict of a family's layers, and how ComfyUI is to store and call them."""

    tensors: dict[str, Tensor]
    dtype: torch.dtype  # of the floating-point weights that are not quantized
    operations: Any = comfy.ops.manual_cast


def load_transformer(
    path: StrPath,
    model_options: ModelOptions,
    excluded_layers: Collection[str],
    disable_dynamic: bool = False,  # passed by ComfyUI through `cached_patcher_init`
) -> ComfyPatcher:
    """Load all shards of `path`, except the layers named in `excluded_layers`."""
    weights, metadata = _read_checkpoint(path)
    weights = {key: weights[key] for key in weights if _get_layer_name(key) not in excluded_layers}
    patcher = comfy.sd.load_diffusion_model_state_dict(
        weights, model_options, metadata, disable_dynamic
    )
    if patcher is None:
        raise ModelError(
            f"ComfyUI does not recognize {Path(path).name} as a Wan model. Load another file."
        )
    patcher.cached_patcher_init = (load_transformer, (path, model_options, excluded_layers))
    return patcher


def read_layer_weights(
    path: StrPath, layer_names: Collection[str], patcher: ComfyPatcher
) -> LayerWeights:
    """Read the layers that `patcher`'s transformer lacks. Quantized ones stay quantized."""
    weights, _ = _read_checkpoint(path)
    tensors = {key: weights[key] for key in weights if _get_layer_name(key) in layer_names}
    if not any(key.endswith(LAYER_CONFIG_SUFFIX) for key in tensors):
        return LayerWeights(tensors, patcher.model_dtype())
    dtype = patcher.model.get_dtype_inference()
    model_config = SimpleNamespace(quant_config={"mixed_ops": True})
    operations = comfy.ops.pick_operations(
        dtype, dtype, patcher.load_device, model_config=model_config
    )
    return LayerWeights(tensors, dtype, operations)


def build_layer_patcher(
    attachment: FamilyAttachment,
    weights: LayerWeights,
    device: torch.device,
    disable_dynamic: bool = False,  # passed by ComfyUI through `cached_patcher_init`
) -> ComfyModulePatcher:
    """Build a family's layers in a patcher, which ComfyUI loads, offloads and replicates."""
    with torch.device("meta"):
        layers = attachment.family.build_layers(attachment.config, weights.operations)
    provided_names = {key.split(".")[0] for key in weights.tensors}
    for name in dict(layers.named_children()).keys() - provided_names:
        delattr(layers, name)  # the base model holds this layer
    layers.load_state_dict(weights.tensors, assign=True)
    patcher_class = (
        model_patcher.ModelPatcher if disable_dynamic else model_patcher.CoreModelPatcher
    )
    patcher = patcher_class(layers, device, comfy.model_management.unet_offload_device())
    _set_weight_dtype(layers, weights.dtype, is_deferred=patcher.is_dynamic())
    patcher.cached_patcher_init = (build_layer_patcher, (attachment, weights, device))
    return patcher


def _set_weight_dtype(layers: nn.Module, dtype: torch.dtype, is_deferred: bool) -> None:
    """Cast the unquantized weights now or, if `is_deferred`, as dynamic VRAM uploads each one."""
    for layer in layers.modules():
        for name, parameter in list(layer.named_parameters(recurse=False)):
            if isinstance(parameter, QuantizedTensor) or is_auxiliary_key(name):
                continue
            if is_deferred:  # the weight stays in the mapped file
                setattr(layer, name + DEFERRED_DTYPE_SUFFIX, dtype)
            else:
                setattr(layer, name, nn.Parameter(parameter.to(dtype), requires_grad=False))


def _read_checkpoint(path: StrPath) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Map all shards. Keys lose their prefix, and each quantized layer gets its settings key."""
    weights: dict[str, Tensor] = {}
    metadata: dict[str, str] = {}
    for shard_path in list_shards(path):
        shard, shard_metadata = comfy.utils.load_torch_file(
            str(shard_path), safe_load=True, return_metadata=True
        )
        weights |= shard
        metadata |= shard_metadata or {}
    # As in ComfyUI's loader, quantized layers may be named with or without the prefix.
    weights, _ = comfy.utils.convert_old_quants(weights, "", metadata)
    if prefix := find_transformer_prefix(weights):
        weights, _ = comfy.utils.convert_old_quants(filter_by_prefix(weights, prefix), "", metadata)
        weights = {key: weight for key, weight in weights.items() if not key.startswith(prefix)}
    metadata.pop(LAYER_CONFIGS_KEY, None)
    return weights, metadata


def _get_layer_name(key: str) -> str:
    return key.rpartition(".")[0]
