"""Builds a MODEL that can sample shots, from a camera checkpoint or from a base and an adapter."""

from collections.abc import Sequence

import torch
from comfy.ldm.wan.model import WanModel
from comfy.model_sampling import CONST, ModelSamplingDiscreteFlow
from comfy.weight_adapter import LoRAAdapter

from ...model_loaders import Adapter, compute_fingerprint, detect_family, infer_config
from ...model_loaders.adapter import BaseModelInfo, get_layer_shapes
from ...model_loaders.detection import inspect_checkpoint, make_no_camera_layers_error
from ...model_loaders.fingerprint import is_same_base
from ...model_loaders.overlay import resolve_adapter
from ...model_loaders.state_dict_io import StrPath, get_shapes
from ...models import ModelError
from ...models.families.validation import validate_experts
from .attachments import (
    WANVIEW_KEY,
    WEIGHT_PREFIX,
    FamilyAttachment,
    find_family_attachment,
    find_multi_gpu_config,
    get_family_attachment,
    set_family_attachment,
    set_layer_patcher,
)
from .compatibility import is_non_leaf_parameter
from .model_loading import LayerWeights, build_layer_patcher, load_transformer, read_layer_weights
from .protocols import ComfyPatcher, ModelOptions
from .wrappers import WRAPPERS

_BUILT_IN_LAYER_PREFIX = "control_adapter."  # Fun Camera's layers, which ComfyUI's Wan defines


class _FamilyModelSampling(ModelSamplingDiscreteFlow, CONST):
    """A sigma schedule with a family's default shift. Its type distinguishes it from a user's."""


def load_model_patcher(
    path: StrPath, model_options: ModelOptions, family_name: str | None = None
) -> ComfyPatcher:
    """Load a checkpoint with its camera layers. ComfyUI's loader keeps only Fun Camera's."""
    config, family = inspect_checkpoint(path, family_name)
    if family is None:
        return load_transformer(path, model_options, excluded_layers=())
    layer_names = {
        key.rpartition(".")[0]
        for key in get_layer_shapes(family, config)
        if not key.startswith(_BUILT_IN_LAYER_PREFIX)
    }
    patcher = load_transformer(path, model_options, excluded_layers=layer_names)
    patcher = _clone_with_family(patcher, FamilyAttachment(family, config))
    if layer_names:
        _add_family_layers(patcher, read_layer_weights(path, layer_names, patcher))
    return patcher


def attach_family(patcher: ComfyPatcher) -> ComfyPatcher:
    """Return a MODEL from any loader with its family attached, detecting the family if needed."""
    if find_family_attachment(patcher):
        return patcher
    base = _inspect_base_model(patcher)
    if base.family is None:
        raise make_no_camera_layers_error()
    return _clone_with_family(patcher, FamilyAttachment(base.family, base.config))


def attach_family_to_experts(
    model: ComfyPatcher, low_noise_model: ComfyPatcher | None
) -> list[ComfyPatcher]:
    """Return the one or two MODELs that the family requires, the high-noise expert first."""
    experts = [attach_family(patcher) for patcher in (model, low_noise_model) if patcher]
    validate_experts(get_family_attachment(experts[0]).family, low_noise_model is not None)
    if low_noise_model is not None:
        _validate_expert_pair(experts)
    return experts


def apply_adapter(patcher: ComfyPatcher, source: Adapter | StrPath) -> ComfyPatcher:
    """Return a clone of `patcher` with the layers and the weight changes of an adapter."""
    existing = find_family_attachment(patcher)
    if existing and existing.has_adapter:
        raise ModelError(
            f"model already has an adapter ({existing.family.title}). Apply each adapter to the "
            "base model separately."
        )
    adapter = resolve_adapter(source, _inspect_base_model(patcher))
    attachment = FamilyAttachment(adapter.family, adapter.base, has_adapter=True)
    clone = _clone_with_family(patcher, attachment)
    if adapter.layers:
        dtype = clone.model.get_dtype_inference()
        weights = {key: weight.to(dtype) for key, weight in adapter.layers.items()}
        _add_family_layers(clone, LayerWeights(weights, dtype))
    _prepend_weight_patches(clone, adapter)
    return clone


def get_sampling_shift(patcher: ComfyPatcher) -> float:
    """Return the shift that a ModelSampling node set on `patcher`, or else the family's default."""
    return patcher.get_model_object("model_sampling").shift


def _inspect_base_model(patcher: ComfyPatcher) -> BaseModelInfo:
    transformer = patcher.model.diffusion_model
    if not isinstance(transformer, WanModel):
        raise ModelError(f"model is a {type(transformer).__name__}. Load a Wan model.")
    shapes = get_shapes(dict(transformer.named_parameters()))
    config = infer_config(shapes, transformer.num_heads)
    fingerprint = compute_fingerprint(
        lambda key: patcher.get_model_object(WEIGHT_PREFIX + key), config.blocks
    )
    attachment = find_family_attachment(patcher)
    family = attachment.family if attachment else detect_family(shapes, config)
    return BaseModelInfo(config, family, fingerprint)


def _validate_expert_pair(experts: Sequence[ComfyPatcher]) -> None:
    high, low = map(get_family_attachment, experts)
    signatures = {
        (expert.family.name, expert.family.subject_distance, expert.config)
        for expert in (high, low)
    }
    if len(signatures) > 1:
        raise ModelError(
            f"model ({high.family.title}) and low_noise_model ({low.family.title}) are not one "
            "pair: they differ in family, size or scene scale. Load both from the same release."
        )
    if is_same_base(*(_inspect_base_model(patcher).fingerprint for patcher in experts)):
        raise ModelError(
            f"model and low_noise_model are the same expert. Load {high.family.title}'s high-noise "
            "file as model, and its low-noise file as low_noise_model."
        )
    devices = [config.devices for config in map(find_multi_gpu_config, experts) if config]
    if len(set(devices)) > 1:
        raise ModelError(
            f"model uses {len(devices[0])} devices and low_noise_model uses {len(devices[1])}, but "
            "the two experts share their workers. Give both Multi-GPU nodes the same max_gpus."
        )


def _clone_with_family(patcher: ComfyPatcher, attachment: FamilyAttachment) -> ComfyPatcher:
    """Return a clone with `attachment`, the sampler wrappers and the family's default shift."""
    clone = patcher.clone()
    set_family_attachment(clone, attachment)
    for wrapper_type, wrapper in WRAPPERS.items():
        clone.remove_wrappers_with_key(wrapper_type, WANVIEW_KEY)
        clone.add_wrapper_with_key(wrapper_type, WANVIEW_KEY, wrapper)
    existing_sampling = clone.object_patches.get("model_sampling")
    if existing_sampling is None or isinstance(existing_sampling, _FamilyModelSampling):
        model_sampling = _FamilyModelSampling()
        model_sampling.set_parameters(shift=attachment.family.sampling.shift)
        clone.add_object_patch("model_sampling", model_sampling)
    return clone


def _prepend_weight_patches(patcher: ComfyPatcher, adapter: Adapter) -> None:
    """Add the adapter's replaced weights and LoRA factors before the existing weight patches.

    A "set" patch discards the patches before it, which would otherwise drop a user's LoRAs.
    """
    existing_patches = patcher.patches
    patcher.patches = {}
    replaced = {WEIGHT_PREFIX + key: weight for key, weight in adapter.replaced.items()}
    patcher.add_patches({key: ("set", (weight,)) for key, weight in replaced.items()})
    for key in filter(is_non_leaf_parameter, replaced):
        patcher.add_object_patch(key, torch.nn.Parameter(replaced[key], requires_grad=False))
    lora_patches = {
        f"{WEIGHT_PREFIX}{name}.weight": LoRAAdapter(set(), (up, down, None, None, None, None))
        for name, (down, up) in adapter.lora.items()
    }
    patcher.add_patches(lora_patches)
    for key, patches in existing_patches.items():
        patcher.patches.setdefault(key, []).extend(patches)


def _add_family_layers(patcher: ComfyPatcher, weights: LayerWeights) -> None:
    attachment = get_family_attachment(patcher)
    set_layer_patcher(patcher, build_layer_patcher(attachment, weights, patcher.load_device))
