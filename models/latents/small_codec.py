"""A codec with Wan's latent geometry and under a million weights, for small models.

Each latent frame is encoded from its own four video frames, so the codec is causal. Its latents
are incompatible with released Wan models.
"""

from __future__ import annotations

import os

import torch
from einops import rearrange
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from ..errors import ModelError, ShotError
from .inputs import get_latent_frame_indices
from .spec import WAN_LATENTS

_GROUP_SIZE = WAN_LATENTS.temporal_stride
_GROUP_CHANNELS = 3 * _GROUP_SIZE  # RGB for each video frame of one latent frame


class SmallCodec(nn.Module):
    """A `LatentCodec` that accepts leading batch dimensions, and runs on its weights' device."""

    mean: Tensor  # [C, 1, 1] of the encoder's output over the training images
    std: Tensor

    def __init__(self) -> None:
        super().__init__()
        channels = WAN_LATENTS.channels
        stride = WAN_LATENTS.spatial_stride
        self.encoder = nn.Sequential(
            nn.Conv2d(_GROUP_CHANNELS, 96, stride, stride=stride),
            *(_CodecResidualBlock(96) for _ in range(2)),
            nn.Conv2d(96, channels, 1),
        )
        self.decoder = nn.Sequential(
            nn.Conv2d(channels, 128, 3, padding=1),
            *(_CodecResidualBlock(128) for _ in range(3)),
            nn.ConvTranspose2d(128, 64, 2, stride=2),
            *(_CodecResidualBlock(64) for _ in range(3)),
            nn.ConvTranspose2d(64, _GROUP_CHANNELS, stride // 2, stride=stride // 2),
        )
        self.register_buffer("mean", torch.zeros(channels, 1, 1))
        self.register_buffer("std", torch.ones(channels, 1, 1))

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> SmallCodec:
        """Load a trained codec, frozen, in float32 on the CPU."""
        codec = cls()
        try:
            codec.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(
                f"{path} is not a complete small codec. Use the demo's codec.safetensors, or train "
                "one with `python -m wanview.training.small_codec`."
            ) from error
        return codec.requires_grad_(False).eval()

    def encode(self, frames: Tensor) -> Tensor:
        """Encode clips [..., 4n + 1, H, W, 3] in [0, 1] to [..., C, n + 1, h, w]."""
        *batch_shape, frame_count, height, width, _ = frames.shape
        stride = WAN_LATENTS.spatial_stride
        if frame_count % _GROUP_SIZE != 1 or height % stride or width % stride:
            raise ShotError(
                f"The codec takes 4n + 1 frames with sides that are multiples of {stride}, got "
                f"{frame_count} frames of {width}x{height}. Pad the clip, or resize it."
            )
        groups = frames.to(self.mean)[..., get_latent_frame_indices(frame_count, True), :, :, :]
        pixels = rearrange(groups, "... f k h w c -> (... f) h w (k c)").movedim(-1, 1)
        latents = (self.encoder(2 * pixels - 1) - self.mean) / self.std
        return latents.unflatten(0, (*batch_shape, -1)).transpose(-4, -3)

    def decode(self, latents: Tensor) -> Tensor:
        """Invert `encode`. The clamp to [0, 1] uses a straight-through gradient."""
        planes = rearrange(latents.to(self.mean), "... c f h w -> (... f) h w c").movedim(-1, 1)
        pixels = self.decoder(planes).to(self.mean).unflatten(0, (*latents.shape[:-4], -1))
        frames = rearrange(pixels, "... f (k c) h w -> ... (f k) h w c", k=_GROUP_SIZE)
        frames = frames[..., _GROUP_SIZE - 1 :, :, :, :] / 2 + 0.5
        return frames.detach().clamp(0, 1) + (frames - frames.detach())


class _CodecResidualBlock(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(
            nn.Conv2d(width, width, 3, padding=1), nn.SiLU(), nn.Conv2d(width, width, 1)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)
