"""Structural types for the parts of ComfyUI that WanView uses. ComfyUI ships no type information.

Member names are ComfyUI's. Add a member here before using it, so that this module remains the
list of what must be checked against a new ComfyUI release.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol, Self, TypeVar
from uuid import UUID

import torch
from torch import Tensor, nn

Conditioning = list[list[Any]]  # a CONDITIONING: pairs of a text embedding and its options
ConditionOptions = dict[str, Any]  # the options of one pair
BranchConditions = dict[str, list[ConditionOptions]]  # by CFG branch: "positive", "negative", ...
ModelOptions = dict[str, Any]
TransformerOptions = dict[str, Any]  # the "transformer_options" entry of the model options
Latent = dict[str, Any]  # a LATENT; its "samples" are [B, 16, F, h, w], not normalized

_Result_co = TypeVar("_Result_co", covariant=True)


class ComfyModule(Protocol):
    """The `nn.Module` that a patcher manages."""

    def named_children(self) -> Iterator[tuple[str, nn.Module]]: ...
    def named_parameters(self) -> Iterator[tuple[str, nn.Parameter]]: ...


class ComfyBaseModel(ComfyModule, Protocol):
    """`comfy.model_base.BaseModel`, which holds the transformer."""

    diffusion_model: nn.Module
    current_patcher: Any  # a `ComfyPatcher`, or a proxy for one

    def get_dtype_inference(self) -> torch.dtype: ...
    def memory_required(self, input_shape: Sequence[int]) -> float: ...


class ComfyModulePatcher(Protocol):
    """A `comfy.model_patcher.ModelPatcher` around any module, such as a family's layers."""

    load_device: torch.device
    clone_base_uuid: UUID  # shared by the clones of one loaded model
    patches_uuid: UUID  # changes whenever a weight patch is added
    force_cast_weights: bool  # whether quantized weights are upcast for their matmuls
    cached_patcher_init: tuple[Callable[..., Any], tuple[Any, ...]]  # rebuilds it for a replica

    @property
    def model(self) -> ComfyModule: ...
    def get_model_object(self, name: str) -> Any: ...
    def patch_weight_to_device(
        self, key: str, device_to: torch.device, *, return_weight: bool
    ) -> Tensor: ...


class ComfyPatcher(ComfyModulePatcher, Protocol):
    """A MODEL: a `comfy.model_patcher.ModelPatcher` around a `ComfyBaseModel`."""

    model_options: ModelOptions
    patches: dict[str, list[Any]]
    object_patches: dict[str, Any]
    weight_wrapper_patches: dict[str, Any]
    injections: dict[str, Any]
    wrappers: dict[str, dict[str, list[Callable[..., Any]]]]  # by wrapper type, then by key

    @property
    def model(self) -> ComfyBaseModel: ...
    def clone(self) -> Self: ...
    def model_dtype(self) -> torch.dtype: ...
    def get_free_memory(self, device: torch.device) -> float: ...

    # Use the typed accessors in `attachments` instead of these four.
    def get_attachment(self, key: str) -> Any: ...
    def set_attachments(self, key: str, attachment: object) -> None: ...
    def get_additional_models_with_key(self, key: str) -> list[Any]: ...
    def set_additional_models(self, key: str, models: list[ComfyModulePatcher]) -> None: ...

    def add_patches(self, patches: Mapping[str, object]) -> list[str]: ...
    def add_object_patch(self, name: str, obj: object) -> None: ...
    def patch_model(self, *, load_weights: bool) -> object: ...
    def unpatch_model(self, *, unpatch_weights: bool) -> None: ...
    def remove_wrappers_with_key(self, wrapper_type: str, key: str) -> None: ...
    def add_wrapper_with_key(
        self, wrapper_type: str, key: str, wrapper: Callable[..., Any]
    ) -> None: ...


class ComfyGuider(Protocol):
    """`comfy.samplers.CFGGuider`, during a sampler call."""

    model_patcher: ComfyPatcher
    model_options: ModelOptions
    conds: BranchConditions  # the guider's own copy, so a wrapper may modify it
    cfg: float


class ComfyWrapperExecutor(Protocol[_Result_co]):
    """`comfy.patcher_extension.WrapperExecutor`. Calling it runs the rest of the wrapper chain."""

    class_obj: Any  # the object whose method is wrapped
    wrappers: list[Callable[..., Any]]
    idx: int  # the index of the running wrapper

    def __call__(self, *args: Any, **kwargs: Any) -> _Result_co: ...


class ComfyVAE(Protocol):
    """A VAE: `comfy.sd.VAE`. Its latents are not normalized."""

    device: torch.device
    latent_channels: int
    latent_dim: int  # the number of axes after the channels

    def spacial_compression_decode(self) -> int: ...
    def encode(self, frames: Tensor, /) -> Tensor: ...
    def decode(self, latents: Tensor, /) -> Tensor: ...


class ComfyClipVisionOutput(Protocol):
    """A CLIP_VISION_OUTPUT."""

    penultimate_hidden_states: Tensor


class ComfyClipVision(Protocol):
    """A CLIP_VISION: `comfy.clip_vision.ClipVisionModel`."""

    def encode_image(self, image: Tensor, crop: bool) -> ComfyClipVisionOutput: ...
