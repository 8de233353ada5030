"""Third-party overlays: files with new layers, LoRA pairs and replaced tensors for a Wan base.

An overlay does not identify its base, so only its keys and shapes can be validated against one.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from torch import Tensor

from ..models import ModelError, ModelFamily, get_family_registry
from .adapter import (
    METADATA_KEY,
    Adapter,
    BaseModelInfo,
    get_base_shapes,
    load_adapter,
    pair_lora_matrices,
)
from .state_dict_io import StrPath, load_state_dict_lazy

_WRAPPER_PREFIX_PATTERN = re.compile(r"^(pipe\.dit\.|(model\.)?diffusion_model\.)")
_LORA_KEY_PATTERN = re.compile(r"(?P<module>.+)\.lora_(?P<matrix>[AB])(?:\.\w+)?\.weight")


def resolve_adapter(source: Adapter | StrPath, base: BaseModelInfo) -> Adapter:
    """Convert an adapter, adapter file or overlay file to an adapter validated against `base`."""
    if not isinstance(source, Adapter):
        tensors, metadata = load_state_dict_lazy(source)
        if METADATA_KEY not in metadata and (overlay := detect_overlay(tensors)):
            family, converted_tensors = overlay
            try:
                return _overlay_to_adapter(family, converted_tensors, base)
            except ModelError as error:
                raise ModelError(
                    f"{Path(source).name} is {family.title}, which is incompatible with this "
                    f"model ({error}). Load {family.checkpoint.base_title}."
                ) from error
        source = load_adapter(source)
    source.validate_base(base)
    return source


def detect_overlay(tensors: Mapping[str, Tensor]) -> tuple[ModelFamily, dict[str, Tensor]] | None:
    """Return an overlay's family and its tensors under that family's keys, or None."""
    unprefixed = {_WRAPPER_PREFIX_PATTERN.sub("", key): tensor for key, tensor in tensors.items()}
    for family_type in get_family_registry().values():
        converted_tensors = family_type.checkpoint.convert_overlay(unprefixed)
        if converted_tensors is not None:
            settings = family_type.checkpoint.infer_settings(converted_tensors)
            return family_type(**settings), converted_tensors
    return None


def _overlay_to_adapter(
    family: ModelFamily, tensors: dict[str, Tensor], base: BaseModelInfo
) -> Adapter:
    parent_type = family.checkpoint.extends
    required_family_name = parent_type.name if parent_type else ""
    if base.family_name != required_family_name:
        raise ModelError(f"the model is {base.title}")
    lora_matrices: dict[str, dict[str, Tensor]] = {"A": {}, "B": {}}
    layers: dict[str, Tensor] = {}
    replaced: dict[str, Tensor] = {}
    base_shapes = get_base_shapes(base.config)
    for key, tensor in tensors.items():
        if match := _LORA_KEY_PATTERN.fullmatch(key):
            lora_matrices[match["matrix"]][match["module"]] = tensor
        elif key in base_shapes:
            replaced[key] = tensor
        else:
            layers[key] = tensor
    return Adapter(
        family=family,
        base=base.config,
        fingerprint=base.fingerprint,
        layers=layers,
        lora=pair_lora_matrices(lora_matrices["A"], lora_matrices["B"]),
        replaced=replaced,
        base_family=required_family_name,
    )
