"""Runs `models.vae` on the weights of a loaded ComfyUI VAE, under ComfyUI's memory management."""

from collections.abc import Callable, Mapping
from typing import Any

import comfy.model_management
import comfy.ops
import comfy.sd
import torch
from comfy.ldm.wan.vae import WanVAE
from torch import Tensor, nn

from ...models.latents.frame_stream import Frames, stack_frames
from ...models.vae.streaming import decode_clip, encode_clip
from ...utils.experimental import is_experimental_gpu_enabled

_RGB_CHANNELS = 3

ClipFn = Callable[[Mapping[str, Tensor], Any, Callable[[], None]], Tensor]


def encode_video(vae: Any, frames: Frames) -> Tensor:
    """Return what `vae.encode` does for 4n + 1 `frames` [H, W, 3]: latents [1, 16, F, h, w]."""
    has_savings = not isinstance(frames, Tensor) or _has_constant_middle(frames)
    if (has_savings or _is_default_device(vae)) and (network := _get_unmodified_network(vae)):
        layers = nn.ModuleDict({"encoder": network.encoder, "conv1": network.conv1})
        shape = (1, _RGB_CHANNELS, *frames.shape[:3])
        required_bytes = vae.memory_used_encode(shape, vae.vae_dtype)
        if (latents := _try_run(vae, encode_clip, layers, frames, required_bytes)) is not None:
            return latents[None]
    return vae.encode(stack_frames(frames))


def decode_video(vae: Any, latents: Tensor) -> Tensor:
    """Return what `vae.decode` does for `latents` [1, 16, F, h, w]: frames [1, T, H, W, 3]."""
    if _is_default_device(vae) and (network := _get_unmodified_network(vae)):
        layers = nn.ModuleDict({"decoder": network.decoder, "conv2": network.conv2})
        required_bytes = vae.memory_used_decode(latents.shape, vae.vae_dtype)
        if (frames := _try_run(vae, decode_clip, layers, latents[0], required_bytes)) is not None:
            return frames[None]
    return vae.decode(latents)


def _is_default_device(vae: Any) -> bool:
    """Return whether every clip takes WanView's path. On a GPU, its speed is unmeasured."""
    return vae.device.type == "cpu" or is_experimental_gpu_enabled()


def _has_constant_middle(frames: Tensor) -> bool:
    """Return whether `frames` [T, H, W, 3] look like a few images among gray frames."""
    middle = len(frames) // 2
    return middle > 0 and torch.equal(frames[middle - 1], frames[middle])


def _get_unmodified_network(vae: Any) -> WanVAE | None:
    """Return the RGB Wan 2.1 network, unless another node has changed how this VAE runs."""
    if type(vae) is not comfy.sd.VAE or type(vae.first_stage_model) is not WanVAE:
        return None
    network = vae.first_stage_model
    is_rgb = vae.output_channels == vae.conv_out_channels == _RGB_CHANNELS
    is_seamless = any(getattr(vae, "seamless_tiling", ()))
    is_patched = vae.patcher.object_patches or any(map(_is_overridden, (vae, *network.modules())))
    return network if is_rgb and not is_seamless and not is_patched else None


def _is_overridden(item: object) -> bool:
    """Return whether `item` has a replaced method, a forward hook or a compiled forward."""
    state = vars(item)
    names = ("encode", "decode", "forward", "_conv_forward", "_compiled_call_impl", "_orig_mod")
    has_hooks = state.get("_forward_hooks") or state.get("_forward_pre_hooks")
    is_circular = state.get("padding_mode", "zeros") != "zeros"
    return bool(has_hooks or is_circular or any(state.get(name) for name in names))


def _try_run(
    vae: Any, run: ClipFn, layers: nn.Module, clip: Frames, required_bytes: int
) -> Tensor | None:
    """Load `vae` and apply `run`. Return None when out of memory, for ComfyUI to use tiles."""
    management = comfy.model_management
    with management.cuda_device_context(vae.device):
        try:
            management.load_models_gpu(
                [vae.patcher], memory_required=required_bytes, force_full_load=vae.disable_offload
            )
            weights = _read_weights(layers, vae.device, vae.vae_dtype)
            result = run(weights, clip, management.throw_exception_if_processing_interrupted)
            return result.to(vae.output_device)
        except Exception as error:
            management.raise_non_oom(error)
    return None


def _read_weights(root: nn.Module, device: torch.device, dtype: torch.dtype) -> dict[str, Tensor]:
    """Return the tensors that the layers would compute with: loaded, cast and patched."""
    tensors = {}
    for name, layer in root.named_modules():
        if isinstance(layer, comfy.ops.CastWeightBiasOp):
            weight, bias, handle = comfy.ops.cast_bias_weight(
                layer, dtype=dtype, device=device, bias_dtype=dtype, offloadable=True
            )
            for key, tensor in (("weight", weight), ("bias", bias)):
                # ComfyUI may reuse the memory of a cast tensor as soon as it is released.
                is_resident = tensor is getattr(layer, key)
                tensors[f"{name}.{key}"] = tensor if is_resident else tensor.clone()
            comfy.ops.uncast_bias_weight(layer, weight, bias, handle)
        else:
            for key, parameter in layer.named_parameters(name, recurse=False):
                tensors[key] = parameter.to(device, dtype)
    return tensors
