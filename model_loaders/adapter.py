"""The adapter file: a family's layers and its changes to the base model, in safetensors.

docs/adapters.md specifies the format.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel, TypeAdapter, ValidationError
from torch import Tensor

from ..models import ModelError, ModelFamily, WanConfig, WanTransformer, get_family_registry
from ..models.families.validation import validate_base
from ..utils.validation import VersionField, format_validation_error
from .fingerprint import SAMPLES_PER_BLOCK, is_same_base
from .state_dict_io import (
    StrPath,
    filter_by_prefix,
    find_shape_mismatch,
    get_shapes,
    load_state_dict_lazy,
    save_safetensors,
)

FORMAT_VERSION = 1
METADATA_KEY = "wanview_adapter"
_TENSOR_PREFIXES = ("layers.", "replaced.", "lora_a.", "lora_b.")

LoraPairs = dict[str, tuple[Tensor, Tensor]]


@dataclass(frozen=True, eq=False)
class BaseModelInfo:
    """The identity of a model to which an adapter is applied."""

    config: WanConfig
    family: ModelFamily | None  # None for plain Wan, else the family that released the checkpoint
    fingerprint: Tensor  # [blocks, 96]

    @property
    def family_name(self) -> str:
        """The name of `family`, or "" for plain Wan, as in `Adapter.base_family`."""
        return self.family.name if self.family else ""

    @property
    def title(self) -> str:
        """The display name for error messages."""
        return self.family.title if self.family else "plain Wan"


@dataclass(frozen=True, eq=False)
class Adapter:
    """A family's trained weights. Construction validates every tensor's key and shape."""

    family: ModelFamily
    base: WanConfig
    fingerprint: Tensor  # [blocks, 96], of the base model used in training
    layers: dict[str, Tensor]  # the state dict of `family.build_layers`
    # Maps a base module's name to A [rank, in] and B [out, rank]. B @ A is added to its weight.
    lora: LoraPairs = field(default_factory=dict)
    replaced: dict[str, Tensor] = field(default_factory=dict)  # overrides of base tensors, by key
    base_name: str = ""  # the base model's filename, for error messages
    base_family: str = ""  # "" for plain Wan, else the family that released the base checkpoint

    def __post_init__(self) -> None:
        validate_base(self.family, self.base)
        expected_shape = (self.base.blocks, SAMPLES_PER_BLOCK)
        if self.fingerprint.shape != expected_shape:
            raise ModelError(
                f"the shape of the fingerprint is {list(self.fingerprint.shape)}, expected "
                f"{list(expected_shape)}"
            )
        base_shapes = get_base_shapes(self.base)
        _validate_shapes(self.layers, self._get_expected_layer_shapes())
        _validate_shapes(
            self.replaced, {key: base_shapes[key] for key in self.replaced if key in base_shapes}
        )
        _validate_lora_shapes(self.lora, base_shapes)

    def validate_base(self, base: BaseModelInfo) -> None:
        """Raise `ModelError` unless `base` is the model on which this adapter was trained."""
        if base.config != self.base:
            cause = f"it needs {self.base}, and the model has {base.config}"
        elif base.family_name != self.base_family:
            cause = f"the model is {base.title}"
        elif not is_same_base(self.fingerprint, base.fingerprint):
            cause = "the model has the same architecture but different weights"
        else:
            return
        base_title = self.family.checkpoint.base_title
        required = self.base_name or f"the {base_title} model that it was trained on"
        raise ModelError(
            f"This {self.family.title} adapter is for another base: {cause}. Load {required}, in "
            "any precision."
        )

    def _get_expected_layer_shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the family's layer shapes. Layers that the base provides may all be omitted."""
        shapes = get_layer_shapes(self.family, self.base)
        parent_type: Any = self.family.checkpoint.extends
        if parent_type and self.base_family:
            inherited_keys = get_layer_shapes(parent_type(), self.base).keys()
            if inherited_keys.isdisjoint(self.layers):
                return {key: shape for key, shape in shapes.items() if key not in inherited_keys}
        return shapes


class _AdapterMetadata(BaseModel):
    """The JSON document stored under `METADATA_KEY`. Field names are part of the file format."""

    version: int
    family: str
    settings: dict[str, Any]
    base: WanConfig
    base_name: str = ""
    base_family: str = ""


class _NewerAdapterError(Exception):
    """The file requires a newer release. The message names the unsupported feature."""


def save_adapter(adapter: Adapter, path: StrPath) -> None:
    """Write `adapter` to `path` atomically."""
    metadata = _AdapterMetadata(
        version=FORMAT_VERSION,
        family=adapter.family.name,
        settings=asdict(adapter.family),
        base=adapter.base,
        base_name=adapter.base_name,
        base_family=adapter.base_family,
    )
    tensors = {"fingerprint": adapter.fingerprint}
    tensors |= {f"layers.{key}": tensor for key, tensor in adapter.layers.items()}
    tensors |= {f"replaced.{key}": tensor for key, tensor in adapter.replaced.items()}
    for module_name, (lora_a, lora_b) in adapter.lora.items():
        tensors[f"lora_a.{module_name}"] = lora_a
        tensors[f"lora_b.{module_name}"] = lora_b
    save_safetensors(path, tensors, {METADATA_KEY: metadata.model_dump_json()})


def load_adapter(path: StrPath) -> Adapter:
    """Read and validate the adapter file at `path`."""
    filename = Path(path).name
    tensors, file_metadata = load_state_dict_lazy(path)
    if METADATA_KEY not in file_metadata:
        raise ModelError(
            f"{filename} is not an adapter that WanView supports. Load a checkpoint with Load "
            "Model, and a LoRA with ComfyUI's LoRA loader."
        )
    with _translate_parse_errors(filename):
        return _parse_adapter(file_metadata[METADATA_KEY], tensors)


def read_adapter_metadata(filename: str, metadata_json: str) -> tuple[ModelFamily, str]:
    """Return an adapter's family and a description of the base model that it requires."""
    with _translate_parse_errors(filename):
        metadata, family = _parse_metadata(metadata_json)
    return family, metadata.base_name or f"{family.checkpoint.base_title} ({metadata.base})"


def get_base_shapes(config: WanConfig) -> dict[str, tuple[int, ...]]:
    """Return the state dict shapes of the Wan transformer, without allocating it."""
    with torch.device("meta"):
        return get_shapes(WanTransformer(config).state_dict())


def get_layer_shapes(family: ModelFamily, config: WanConfig) -> dict[str, tuple[int, ...]]:
    """Return the state dict shapes of the layers that `family` adds, without allocating them."""
    with torch.device("meta"):
        return get_shapes(family.build_layers(config).state_dict())


def pair_lora_matrices(lora_a: dict[str, Tensor], lora_b: dict[str, Tensor]) -> LoraPairs:
    """Pair the A and B matrices by module name, and reject a matrix that has no counterpart."""
    if unpaired_names := lora_a.keys() ^ lora_b.keys():
        raise ModelError(f"half of a LoRA pair is missing for {min(unpaired_names)}")
    return {module_name: (matrix, lora_b[module_name]) for module_name, matrix in lora_a.items()}


def _validate_shapes(tensors: dict[str, Tensor], expected: dict[str, tuple[int, ...]]) -> None:
    if mismatch := find_shape_mismatch(get_shapes(tensors), expected):
        raise ModelError(mismatch)


def _validate_lora_shapes(lora: LoraPairs, base_shapes: dict[str, tuple[int, ...]]) -> None:
    for module_name, (lora_a, lora_b) in lora.items():
        has_same_rank = lora_a.ndim == lora_b.ndim == 2 and lora_a.shape[0] == lora_b.shape[1]
        weight_shape = base_shapes.get(f"{module_name}.weight")
        if not has_same_rank or (lora_b.shape[0], lora_a.shape[1]) != weight_shape:
            raise ModelError(
                f"the LoRA pair of {module_name}, where A is {list(lora_a.shape)} and B is "
                f"{list(lora_b.shape)}, matches no linear layer of the base"
            )


@contextmanager
def _translate_parse_errors(filename: str) -> Iterator[None]:
    """Re-raise parse errors as a `ModelError` that names the file and the remedy."""
    try:
        yield
    except _NewerAdapterError as error:
        raise ModelError(
            f"{filename} uses {error}, from a newer WanView. Update WanView."
        ) from error
    except (ValidationError, ModelError) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            cause = format_validation_error(error, root_name="metadata")
        raise ModelError(
            f"{filename} is corrupt ({cause}). Download or export it again."
        ) from error


def _parse_metadata(metadata_json: str) -> tuple[_AdapterMetadata, ModelFamily]:
    version = VersionField.model_validate_json(metadata_json).version
    if version > FORMAT_VERSION:
        raise _NewerAdapterError(f"format version {version}")
    metadata = _AdapterMetadata.model_validate_json(metadata_json)
    family_type = get_family_registry().get(metadata.family)
    if family_type is None:
        raise _NewerAdapterError(f"the family {json.dumps(metadata.family)}")
    setting_names = {setting.name for setting in fields(family_type)}
    if unknown_names := metadata.settings.keys() - setting_names:
        raise _NewerAdapterError(f"the setting {json.dumps(min(unknown_names))}")
    return metadata, TypeAdapter(family_type).validate_python(metadata.settings)


def _parse_adapter(metadata_json: str, tensors: dict[str, Tensor]) -> Adapter:
    metadata, family = _parse_metadata(metadata_json)
    if "fingerprint" not in tensors:
        raise ModelError("the fingerprint tensor is missing")
    for key, tensor in tensors.items():
        if key != "fingerprint" and not key.startswith(_TENSOR_PREFIXES):
            raise ModelError(f"the tensor {key} has none of the prefixes {_TENSOR_PREFIXES}")
        if not tensor.float().isfinite().all():
            raise ModelError(f"{key} contains a NaN or an infinity")
    return Adapter(
        family=family,
        base=metadata.base,
        fingerprint=tensors["fingerprint"].float(),
        layers=filter_by_prefix(tensors, "layers."),
        lora=pair_lora_matrices(
            filter_by_prefix(tensors, "lora_a."), filter_by_prefix(tensors, "lora_b.")
        ),
        replaced=filter_by_prefix(tensors, "replaced."),
        base_name=metadata.base_name,
        base_family=metadata.base_family,
    )
