"""Adapters between ComfyUI's VAE, with unnormalized latents, and WanView's `LatentCodec`."""

from functools import partial

import torch
from comfy.latent_formats import Wan21
from torch import Tensor

from ...models import LatentCodec, ModelError
from ...models.latents.frame_stream import FrameStream
from ...models.latents.spec import WAN_LATENTS
from .encoding_cache import encode_with_cache
from .protocols import ComfyVAE
from .wan_vae import decode_video, encode_video

_VIDEO_LATENT_AXES = 3  # time, height and width


class ComfyVAECodec:
    """A `LatentCodec` backed by a ComfyUI VAE."""

    def __init__(self, vae: ComfyVAE) -> None:
        actual = (vae.latent_channels, vae.latent_dim, vae.spacial_compression_decode())
        expected = (WAN_LATENTS.channels, _VIDEO_LATENT_AXES, WAN_LATENTS.spatial_stride)
        if actual != expected:
            raise ModelError(
                f"vae is not Wan 2.1's: its latent channels, axes and spatial stride are {actual}, "
                f"expected {expected}. Load wan_2.1_vae.safetensors."
            )
        self._vae = vae
        self.device = vae.device

    def encode(self, frames: Tensor) -> Tensor:
        """Encode `frames` [T, H, W, 3] to normalized latents [16, F, h, w]."""
        latents = encode_with_cache(self._vae, frames, partial(encode_video, self._vae))
        return normalize_latents(latents)[0]

    def encode_stream(self, frames: FrameStream) -> Tensor:
        """Encode like `encode`, holding only a few `frames` at a time."""
        return normalize_latents(encode_video(self._vae, frames))[0]

    def decode(self, latents: Tensor) -> Tensor:
        """Decode normalized `latents` [16, F, h, w] to frames [T, H, W, 3]."""
        return decode_video(self._vae, denormalize_latents(latents[None]))[0].float()


class CodecVAEWrapper:
    """A `ComfyVAE` backed by a `LatentCodec`, so that the codec can be connected as a VAE."""

    latent_channels = WAN_LATENTS.channels
    latent_dim = _VIDEO_LATENT_AXES
    device = torch.device("cpu")

    def __init__(self, codec: LatentCodec) -> None:
        self._codec = codec

    def spacial_compression_decode(self) -> int:
        return WAN_LATENTS.spatial_stride

    def encode(self, frames: Tensor) -> Tensor:
        """Encode `frames` [T, H, W, 3] to unnormalized latents [1, 16, F, h, w]."""
        return denormalize_latents(self._codec.encode(frames.cpu())[None])

    def decode(self, latents: Tensor) -> Tensor:
        """Decode unnormalized `latents` [B, 16, F, h, w] to frames [B, T, H, W, 3]."""
        clips = [self._codec.decode(item) for item in normalize_latents(latents.cpu())]
        return torch.stack(clips).clamp(0, 1)


def normalize_latents(latents: Tensor) -> Tensor:
    """Convert ComfyUI's `latents` [B, 16, F, h, w] to the scale that the transformer uses."""
    return Wan21().process_in(latents.float())


def denormalize_latents(latents: Tensor) -> Tensor:
    """Invert `normalize_latents`."""
    return Wan21().process_out(latents)
