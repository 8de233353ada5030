"""What WanView stores on a MODEL, with a typed accessor for each item."""

from dataclasses import dataclass
from types import SimpleNamespace

import torch

from ...models import CameraControlModel, ModelFamily, WanConfig
from ...sampling.parallel.host.engine import WeightPlacement
from .protocols import ComfyModulePatcher, ComfyPatcher

WANVIEW_KEY = "wanview"  # WanView's key among attachments, wrappers, conditions and latent fields
MULTI_GPU_KEY = "wanview.multi_gpu"
WEIGHT_PREFIX = "diffusion_model."  # of the transformer's weight names in a MODEL

_CONTEXT_REFRESH_KEY = "wanview.context_refresh_interval"
_CFG_REPLICAS_KEY = "multigpu"  # set by ComfyUI's own CFG split


@dataclass(frozen=True)
class FamilyAttachment:
    """The family of a MODEL, and the architecture of its transformer."""

    family: ModelFamily
    config: WanConfig
    has_adapter: bool = False  # the family came from Apply Adapter, not from the checkpoint


@dataclass(frozen=True)
class MultiGPUConfig:
    """The settings of the Multi-GPU node."""

    devices: tuple[torch.device, ...]
    split_cfg: bool
    placement: WeightPlacement


def find_family_attachment(patcher: ComfyPatcher) -> FamilyAttachment | None:
    """Return the family attachment of a MODEL from any loader, or None if it has none."""
    return patcher.get_attachment(WANVIEW_KEY)


def get_family_attachment(patcher: ComfyPatcher) -> FamilyAttachment:
    """Return the family attachment of a MODEL that `model_patching` has returned."""
    attachment = find_family_attachment(patcher)
    assert attachment is not None, "call attach_family first"
    return attachment


def set_family_attachment(patcher: ComfyPatcher, attachment: FamilyAttachment) -> None:
    """Store `attachment` on `patcher`, in place."""
    patcher.set_attachments(WANVIEW_KEY, attachment)


def find_multi_gpu_config(patcher: ComfyPatcher) -> MultiGPUConfig | None:
    """Return the Multi-GPU node's settings, or None if `patcher` samples in this process."""
    return patcher.get_attachment(MULTI_GPU_KEY)


def set_multi_gpu_config(patcher: ComfyPatcher, config: MultiGPUConfig) -> None:
    """Store `config` on `patcher`, in place."""
    patcher.set_attachments(MULTI_GPU_KEY, config)


def get_context_refresh_interval(patcher: ComfyPatcher) -> int:
    """Return the number of steps between recomputations of the context views. 1 is exact."""
    return patcher.get_attachment(_CONTEXT_REFRESH_KEY) or 1


def attach_context_refresh_interval(patcher: ComfyPatcher, interval: int) -> ComfyPatcher:
    """Return a clone of `patcher` that recomputes the context views every `interval` steps."""
    clone = patcher.clone()
    clone.set_attachments(_CONTEXT_REFRESH_KEY, interval)
    return clone


def get_layer_patchers(patcher: ComfyPatcher) -> list[ComfyModulePatcher]:
    """Return the patcher of the family's layers, in a list that is empty if Wan holds them all."""
    return patcher.get_additional_models_with_key(WANVIEW_KEY)


def set_layer_patcher(patcher: ComfyPatcher, layer_patcher: ComfyModulePatcher) -> None:
    """Register `layer_patcher` so that ComfyUI loads and offloads it together with `patcher`."""
    patcher.set_additional_models(WANVIEW_KEY, [layer_patcher])


def get_cfg_replicas(patcher: ComfyPatcher) -> list[ComfyPatcher]:
    """Return the copies of `patcher` that ComfyUI's own CFG split made for other devices."""
    return patcher.get_additional_models_with_key(_CFG_REPLICAS_KEY)


def build_camera_model(patcher: ComfyPatcher) -> CameraControlModel:
    """Wrap the live modules of `patcher`. Each replica has its own, so do not share the result."""
    attachment = get_family_attachment(patcher)
    transformer = patcher.model.diffusion_model
    layers = dict(transformer.named_children())  # ComfyUI's Wan holds Fun Camera's layers itself
    for layer_patcher in get_layer_patchers(patcher):
        layers |= dict(layer_patcher.model.named_children())
    return CameraControlModel(
        attachment.family,
        attachment.config,
        transformer,
        SimpleNamespace(**layers),
        context_refresh_interval=get_context_refresh_interval(patcher),
    )
