"""Loading and saving Wan checkpoints in plain PyTorch, without ComfyUI."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from torch import Tensor

from ..models import CameraControlModel, WanConfig, WanTransformer
from .adapter import Adapter, BaseModelInfo
from .detection import (
    find_transformer_prefix,
    inspect_checkpoint,
    make_no_camera_layers_error,
)
from .fingerprint import compute_fingerprint
from .overlay import resolve_adapter
from .quantization import dequantize_weight, read_storage_dtypes
from .state_dict_io import StrPath, load_state_dict_lazy, save_safetensors

WeightReader = Callable[[str], Tensor]


def load_model(
    path: StrPath,
    adapter: Adapter | StrPath | None = None,
    dtype: torch.dtype = torch.float32,
    device: torch.device | str = "cpu",
    family_name: str | None = None,
) -> CameraControlModel:
    """Load a released camera checkpoint, or a base model with `adapter` merged, for inference.

    `family_name` names the family of a checkpoint that has no camera layers.
    """
    config, family = inspect_checkpoint(path, family_name)
    read_weight = make_weight_reader(path)
    if adapter is not None:
        base = BaseModelInfo(config, family, compute_fingerprint(read_weight, config.blocks))
        adapter = resolve_adapter(adapter, base)
        family = adapter.family
        read_weight = make_merged_reader(read_weight, adapter)
    if family is None:
        raise make_no_camera_layers_error()

    with torch.device("meta"):
        wan = WanTransformer(config)
        layers = family.build_layers(config)
    for module in (wan, layers):
        state_dict = {
            key: read_weight(key).to(device, dtype, copy=True) for key in module.state_dict()
        }
        module.load_state_dict(state_dict, assign=True)
        module.requires_grad_(False)
    return CameraControlModel(family, config, wan, layers)


def save_wan_checkpoint(config: WanConfig, weights: Mapping[str, Tensor], path: StrPath) -> None:
    """Write a checkpoint that ComfyUI's loaders accept, with any head count and text width."""
    overrides = {"transformer": {"num_heads": config.heads, "text_dim": config.text_dim}}
    save_safetensors(path, weights, {"config": json.dumps(overrides)})


def make_weight_reader(path: StrPath) -> WeightReader:
    """Return a function that reads and dequantizes one checkpoint tensor, by its unprefixed key."""
    tensors, metadata = load_state_dict_lazy(path)
    prefix = find_transformer_prefix(tensors)
    storage_dtypes = {
        f"{name.removeprefix(prefix)}.weight": dtype
        for name, dtype in read_storage_dtypes(Path(path).name, tensors, metadata).items()
    }

    def read_weight(key: str) -> Tensor:
        return dequantize_weight(tensors, prefix + key, storage_dtypes.get(key))

    return read_weight


def make_merged_reader(read_base_weight: WeightReader, adapter: Adapter) -> WeightReader:
    """Return a reader that applies the adapter's tensors first, and then its LoRA pairs."""
    overrides = adapter.layers | adapter.replaced
    lora_by_key = {f"{module_name}.weight": pair for module_name, pair in adapter.lora.items()}

    def read_merged_weight(key: str) -> Tensor:
        weight = overrides[key] if key in overrides else read_base_weight(key)
        if key not in lora_by_key:
            return weight
        lora_a, lora_b = lora_by_key[key]
        return torch.addmm(weight.float(), lora_b.float(), lora_a.float())

    return read_merged_weight
