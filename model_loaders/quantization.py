"""ComfyUI's quantized checkpoint format: its extra keys, and the schemes that torch can read."""

import json
import re
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from ..models import ModelError

LAYER_CONFIG_SUFFIX = ".comfy_quant"  # of a uint8 tensor that holds the layer's settings as JSON
LAYER_CONFIGS_KEY = "_quantization_metadata"  # in the metadata, in place of those tensors
_WEIGHT_SCALE_NAMES = ("scale_weight", "weight_scale")
# Scales and codebooks, attention kernel settings, and the markers of scaled fp8 and of Kijai.
_AUXILIARY_KEY_PATTERN = re.compile(
    r"""(.+\.)?(weight_\w+ | scale_weight | scale_input | input_scale | pre_quant_scale
        | comfy_quant | comfy_attention\.config | scaled_fp8 | model_type\..+)""",
    re.VERBOSE,
)
# The formats whose weight is the stored matrix times a scale, and the dtype of that matrix.
_SCALED_FORMAT_DTYPES = {
    "float8_e4m3fn": torch.float8_e4m3fn,
    "float8_e5m2": torch.float8_e5m2,
    "int8_tensorwise": torch.int8,
}


def is_auxiliary_key(key: str) -> bool:
    """Return whether `key` describes how a weight is stored or run, and is not itself a weight."""
    return _AUXILIARY_KEY_PATTERN.fullmatch(key) is not None


def list_quantized_layers(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> set[str]:
    """Return the names of the layers whose weight may be packed into another shape."""
    config_keys = (key for key in tensors if key.endswith(LAYER_CONFIG_SUFFIX))
    layer_names = {key.removesuffix(LAYER_CONFIG_SUFFIX) for key in config_keys}
    return layer_names.union(_parse_metadata(metadata))


def read_storage_dtypes(
    filename: str, tensors: Mapping[str, Tensor], metadata: Mapping[str, str]
) -> dict[str, torch.dtype]:
    """Return each quantized layer's dtype, or raise if only ComfyUI's kernels can decode one."""
    layer_configs = _parse_metadata(metadata)
    for name in list_quantized_layers(tensors, {}) - layer_configs.keys():
        layer_configs[name] = json.loads(tensors[name + LAYER_CONFIG_SUFFIX].numpy().tobytes())
    dtypes = {}
    for name, config in sorted(layer_configs.items()):
        format_name = str(config.get("format"))
        if config.get("convrot") or (config.get("params") or {}).get("convrot"):
            format_name += " with convrot"
        if f"{name}.pre_quant_scale" in tensors:
            format_name += " with pre_quant_scale"
        if format_name not in _SCALED_FORMAT_DTYPES:
            raise ModelError(
                f"{filename} stores {name} as {format_name}, which only ComfyUI can decode. Open "
                "it with WanView Load Model, or use the bf16, fp16 or fp8 file of this model."
            )
        dtypes[name] = _SCALED_FORMAT_DTYPES[format_name]
    return dtypes


def dequantize_weight(
    tensors: Mapping[str, Tensor], key: str, storage_dtype: torch.dtype | None
) -> Tensor:
    """Return the tensor `key`, multiplied by its scale if it has one."""
    weight = tensors[key]
    if storage_dtype and weight.dtype == torch.uint8:  # older files store fp8 as bytes
        weight = weight.view(storage_dtype)
    for scale_name in _WEIGHT_SCALE_NAMES:
        scale = tensors.get(key.removesuffix("weight") + scale_name)
        if scale is not None:
            return weight.float() * scale.float()
    return weight


def _parse_metadata(metadata: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    return json.loads(metadata.get(LAYER_CONFIGS_KEY, "{}")).get("layers", {})
