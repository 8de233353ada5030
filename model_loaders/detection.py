"""Detection of a model file's architecture and family from its keys and shapes."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..models import ModelError, ModelFamily, WanConfig, get_family_registry
from .adapter import METADATA_KEY, get_base_shapes, get_layer_shapes, read_adapter_metadata
from .overlay import detect_overlay
from .quantization import is_auxiliary_key, list_quantized_layers
from .state_dict_io import (
    Shapes,
    StrPath,
    filter_by_prefix,
    find_shape_mismatch,
    get_shapes,
    read_header,
)

_DETECTION_KEY = "head.modulation"  # present in every complete Wan transformer
_RELEASED_HEAD_DIM = 128
_RELEASED_TEXT_DIM = 4096


def describe_model_file(path: StrPath) -> str | None:
    """Describe a checkpoint, adapter or overlay in one line, without reading its weights.

    Return None for a valid file of another architecture. Raise `ModelError` for a corrupt file or
    an unsupported Wan model.
    """
    tensors, metadata = read_header(path)
    if METADATA_KEY in metadata:
        family, base_description = read_adapter_metadata(Path(path).name, metadata[METADATA_KEY])
        return f"{family.title} adapter, for {base_description}"
    if has_wan_head(get_shapes(tensors)):
        config, checkpoint_family = inspect_checkpoint(path)
        title = checkpoint_family.title if checkpoint_family else "Plain Wan, for an adapter"
        return f"{title}: {config}"
    if overlay := detect_overlay(tensors):
        family, _ = overlay
        return f"{family.title} overlay, for {family.checkpoint.base_title}"
    return None


def inspect_checkpoint(
    path: StrPath, family_name: str | None = None
) -> tuple[WanConfig, ModelFamily | None]:
    """Return a checkpoint's configuration and its family, which is None for plain Wan.

    `family_name` names the family of a checkpoint that has no camera layers.
    """
    tensors, metadata = read_header(path)
    shapes = strip_transformer_prefix(get_shapes(tensors))
    if METADATA_KEY in metadata or (not has_wan_head(shapes) and detect_overlay(tensors)):
        raise ModelError(f"{Path(path).name} is an adapter. Load its base, then use Apply Adapter.")
    overrides = json.loads(metadata.get("config", "{}")).get("transformer", {})
    config = infer_config(shapes, heads=overrides.get("num_heads"))
    prefix = find_transformer_prefix(tensors)
    packed_keys = {
        f"{name.removeprefix(prefix)}.weight" for name in list_quantized_layers(tensors, metadata)
    }
    if "text_embedding.0.weight" in packed_keys:
        config = replace(config, text_dim=overrides.get("text_dim", _RELEASED_TEXT_DIM))
    detected = detect_family(shapes, config, packed_keys)
    return config, _confirm_family(family_name, config, detected) if family_name else detected


def infer_config(shapes: Shapes, heads: int | None = None) -> WanConfig:
    """Infer the transformer's configuration from the shapes of its state dict.

    Shapes do not determine the head count, so `heads` defaults to that of the released models.
    """
    try:
        dim = shapes[_DETECTION_KEY][-1]
        return WanConfig(
            dim=dim,
            ffn_dim=shapes["blocks.0.ffn.0.bias"][0],
            heads=heads or dim // _RELEASED_HEAD_DIM,
            blocks=sum(key.startswith("blocks.") and key.endswith(".modulation") for key in shapes),
            in_channels=shapes["patch_embedding.weight"][1],
            uses_clip="img_emb.proj.0.bias" in shapes,
            text_dim=shapes["text_embedding.0.weight"][1],
        )
    except KeyError as error:
        raise ModelError(
            f"This is not a complete Wan 2.1 diffusion model: {error.args[0]} is missing. Load a "
            "single-file model with Wan's original key names, as Comfy-Org publishes them."
        ) from error


def detect_family(
    shapes: Shapes, config: WanConfig, packed_keys: Collection[str] = ()
) -> ModelFamily | None:
    """Return the family of a released checkpoint, or None for plain Wan.

    Raise `ModelError` for unknown layers, because ignoring them could drop the camera control.
    The shapes of `packed_keys` depend on their quantization, and are not validated.
    """
    actual_shapes = {key: shape for key, shape in shapes.items() if not is_auxiliary_key(key)}
    expected_shapes = get_base_shapes(config)
    family = None
    matched_shapes: Shapes = {}
    for candidate in _list_checkpoint_families():
        layer_shapes = get_layer_shapes(candidate, config)
        # One family's layers may include all of another's.
        match_counts = [len(keys.keys() & actual_shapes) for keys in (layer_shapes, matched_shapes)]
        has_same_channels = candidate.checkpoint.in_channels == config.in_channels
        if has_same_channels and match_counts[0] > match_counts[1]:
            family = candidate
            matched_shapes = layer_shapes
    expected_shapes |= matched_shapes
    for key in actual_shapes.keys() & expected_shapes.keys() & set(packed_keys):
        actual_shapes[key] = expected_shapes[key]
    if mismatch := find_shape_mismatch(actual_shapes, expected_shapes):
        raise ModelError(
            f"WanView cannot run this checkpoint ({config}): {mismatch}. Load "
            f"{_format_checkpoint_titles()}, or plain Wan 2.1 with an adapter."
        )
    return family


def list_unmarked_families() -> dict[str, ModelFamily]:
    """Return by name the families whose checkpoints have no layers that identify them."""
    registry = get_family_registry()
    return {name: cls() for name, cls in registry.items() if cls.checkpoint.release == "unmarked"}


def _confirm_family(name: str, config: WanConfig, detected: ModelFamily | None) -> ModelFamily:
    """Return the unmarked family `name`, if a checkpoint with `config` can belong to it."""
    families = list_unmarked_families()
    if name not in families:
        raise ModelError(f"family must be one of {list(families)}, got {name!r}.")
    family = families[name]
    if detected or config.uses_clip or config.in_channels != family.checkpoint.in_channels:
        raise ModelError(
            f"family is {name}, but this file is {detected.title if detected else config}. Load "
            f"{family.checkpoint.base_title}, or leave family at its default."
        )
    return family


def has_wan_head(shapes: Shapes) -> bool:
    """Return whether `shapes` belong to a Wan transformer, supported or not."""
    return _DETECTION_KEY in strip_transformer_prefix(shapes)


def strip_transformer_prefix(entries: Mapping[str, Any]) -> dict[str, Any]:
    """Return the transformer's entries, without a key prefix such as `model.diffusion_model.`."""
    return filter_by_prefix(entries, find_transformer_prefix(entries))


def find_transformer_prefix(entries: Mapping[str, Any]) -> str:
    """Return the prefix of the transformer's keys, or "" if there is none."""
    prefixes = [key.removesuffix(_DETECTION_KEY) for key in entries if key.endswith(_DETECTION_KEY)]
    return min(prefixes, key=len, default="")


def make_no_camera_layers_error() -> ModelError:
    """Build the error for a plain Wan model that is used without an adapter."""
    hints = "".join(
        f" If it is {family.checkpoint.base_title}, set Load Model's family to {name}."
        for name, family in list_unmarked_families().items()
    )
    return ModelError(
        "This model has no camera layers, so it would ignore the cameras. Load "
        f"{_format_checkpoint_titles()} with WanView Load Model, or add an adapter with Apply "
        f"Adapter.{hints}"
    )


def _list_checkpoint_families() -> list[ModelFamily]:
    """List the families that are released as full checkpoints, with their default settings."""
    family_types = get_family_registry().values()
    return [
        family_type()
        for family_type in family_types
        if family_type.checkpoint.release == "checkpoint"
    ]


def _format_checkpoint_titles() -> str:
    *titles, last_title = (family.checkpoint.base_title for family in _list_checkpoint_families())
    return f"{', '.join(titles)} or {last_title}"
