"""Exports a MODEL's weights to the workers one at a time, with every LoRA merged."""

import itertools
from typing import Any

import comfy.ops
import torch
from comfy.quant_ops import QuantizedTensor
from torch import Tensor

from ....models import ShotError
from ....sampling.parallel.host.engine import WeightPlacement, WeightSource
from ....sampling.parallel.model_spec import ModelSpec, ScaledWeight
from ....utils.experimental import is_experimental_gpu_enabled
from ..attachments import WEIGHT_PREFIX, get_family_attachment, get_layer_patchers
from ..compatibility import is_non_leaf_parameter
from ..model_loading import DEFERRED_DTYPE_SUFFIX
from ..protocols import ComfyModulePatcher, ComfyPatcher

_FP8_DTYPES = (torch.float8_e4m3fn, torch.float8_e5m2)


def export_weights(patcher: ComfyPatcher, placement: WeightPlacement) -> WeightSource:
    """Return a lazy source of the merged weights of `patcher` and its family's layers.

    Read from it only while ComfyUI has no clone of the model loaded: clones share their modules,
    so the result would include that clone's patches.
    """
    attachment = get_family_attachment(patcher)
    spec = ModelSpec(attachment.family, attachment.config, patcher.model.get_dtype_inference())
    locations = _locate_weights(patcher, spec)
    size_bytes = sum(
        _get_storage_bytes(spec, name, owner, key) for name, (owner, key) in locations.items()
    )
    patcher_ids = " ".join(
        f"{owner.clone_base_uuid} {owner.patches_uuid}"
        for owner in (patcher, *get_layer_patchers(patcher))
    )
    return WeightSource(
        key=f"{patcher_ids} {attachment} {patcher.force_cast_weights}",
        spec=spec,
        read_weight=lambda name: _read_merged_weight(*locations[name]),
        size_bytes=size_bytes,
        placement=placement,
    )


def _locate_weights(
    patcher: ComfyPatcher, spec: ModelSpec
) -> dict[str, tuple[ComfyModulePatcher, str]]:
    """Map each weight name of `spec` to the patcher that holds it and its key in that patcher."""
    layer_locations = {
        f"layers.{key}": (layer_patcher, key)
        for layer_patcher in get_layer_patchers(patcher)
        for key, _ in layer_patcher.model.named_parameters()
    }
    return {
        name: layer_locations.get(name) or (patcher, WEIGHT_PREFIX + name.partition(".")[2])
        for name in itertools.chain.from_iterable(spec.group_weight_names())
    }


def _read_merged_weight(patcher: ComfyModulePatcher, key: str) -> ScaledWeight:
    """Return a patched weight. Per-tensor scaled fp8 is kept; other quantization is undone."""
    if is_non_leaf_parameter(key):
        weight = patcher.get_model_object(key).detach()
        return ScaledWeight(weight.to(_get_loaded_dtype(patcher, key, weight)))
    weight = patcher.patch_weight_to_device(key, patcher.load_device, return_weight=True).detach()
    if not isinstance(weight, QuantizedTensor):
        input_scale = (
            1.0 if isinstance(_get_layer(patcher, key), comfy.ops.fp8_ops.Linear) else None
        )
        return ScaledWeight(weight.to(_get_loaded_dtype(patcher, key, weight)), None, input_scale)
    if not _is_scaled_fp8(weight):
        return ScaledWeight(weight.dequantize())
    values, scale = weight.layout_cls.get_plain_tensors(weight)
    return ScaledWeight(values, scale, _find_input_scale(patcher, key))


def _get_layer(patcher: ComfyModulePatcher, key: str) -> Any:
    return patcher.get_model_object(key.rpartition(".")[0])


def _get_loaded_dtype(patcher: ComfyModulePatcher, key: str, weight: Tensor) -> torch.dtype:
    """Return the dtype of `weight` on the device, to which dynamic VRAM casts only on upload."""
    attribute = key.rpartition(".")[2] + DEFERRED_DTYPE_SUFFIX
    return getattr(_get_layer(patcher, key), attribute, None) or weight.dtype


def _find_input_scale(patcher: ComfyModulePatcher, key: str) -> float | None:
    """Return the input scale of a scaled fp8 layer, or None if ComfyUI would upcast its weight."""
    layer = _get_layer(patcher, key)
    is_enabled = patcher.load_device.type == "cpu" or is_experimental_gpu_enabled()
    if layer._full_precision_mm or patcher.force_cast_weights or not is_enabled:
        return None
    input_scale = getattr(layer, "input_scale", None)
    return 1.0 if input_scale is None else float(input_scale)


def _is_scaled_fp8(weight: QuantizedTensor) -> bool:
    return weight.storage_dtype in _FP8_DTYPES and weight.params.scale.numel() == 1


def _get_storage_bytes(spec: ModelSpec, name: str, patcher: ComfyModulePatcher, key: str) -> int:
    """Return the size of the weight `key` on a worker, or raise if its type cannot be sent."""
    weight = patcher.get_model_object(key)
    if isinstance(weight, QuantizedTensor):
        dtype = weight.storage_dtype if _is_scaled_fp8(weight) else spec.dtype
    elif type(weight) in (Tensor, torch.nn.Parameter):
        loaded_weight = weight.to("meta", _get_loaded_dtype(patcher, key, weight))
        dtype = spec.get_storage_dtype(name, loaded_weight)
    else:
        raise ShotError(
            f"Multi-GPU cannot send {type(weight).__name__} weights, such as GGUF's, to its "
            f"workers ({name} is one). Load a safetensors model, in fp8 if memory is short."
        )
    return weight.numel() * dtype.itemsize
