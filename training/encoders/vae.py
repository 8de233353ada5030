"""Wan 2.1's VAE as a `LatentCodec`. The decoder is diffusers', which is differentiable."""

from pathlib import Path
from typing import Any

import torch
from diffusers import AutoencoderKLWan
from diffusers.loaders.single_file_utils import convert_wan_vae_to_diffusers
from diffusers.models.autoencoders.autoencoder_kl_wan import WanCausalConv3d
from einops import rearrange
from safetensors.torch import load_file
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ...models.vae.streaming import encode_clip
from .loading import load_frozen_weights


class WanVAE:
    """Maps frames in [0, 1] to and from normalized latents."""

    def __init__(self, path: Path, device: torch.device, dtype: torch.dtype) -> None:
        self.tensors = {key: tensor.to(device, dtype) for key, tensor in load_file(path).items()}
        weights = convert_wan_vae_to_diffusers(dict(self.tensors))
        with torch.device("meta"):
            vae: Any = AutoencoderKLWan(base_dim=len(weights["encoder.conv_in.bias"]))
        self.vae = load_frozen_weights(vae, weights, path, device, dtype)
        self.device = device
        self.dtype = dtype
        self.mean = torch.tensor(vae.config.latents_mean, device=device).view(-1, 1, 1, 1)
        self.std = torch.tensor(vae.config.latents_std, device=device).view(-1, 1, 1, 1)

    def encode(self, frames: Tensor) -> Tensor:
        """Encode one clip [4n + 1, H, W, 3] to the posterior's mean [16, n + 1, h, w]."""
        return (encode_clip(self.tensors, frames) - self.mean) / self.std

    def decode(self, latents: Tensor) -> Tensor:
        """Decode [..., 16, F, h, w] to [..., T, H, W, 3], unclamped to keep every pixel's gradient.

        Each latent frame is checkpointed, so the backward pass holds one frame's activations.
        """
        if latents.ndim > 4:
            return torch.stack([self.decode(clip) for clip in latents])
        clip = (latents.to(self.device) * self.std + self.mean).to(self.dtype)
        conv_caches = [
            None for module in self.vae.decoder.modules() if isinstance(module, WanCausalConv3d)
        ]
        chunks = []
        for index, frame in enumerate(self.vae.post_quant_conv(clip[None]).split(1, dim=2)):
            chunk, *conv_caches = checkpoint(
                self._decode_frame, frame, index == 0, *conv_caches, use_reentrant=False
            )
            chunks.append(chunk)
        return rearrange(torch.cat(chunks, dim=2).float(), "1 c t h w -> t h w c") / 2 + 0.5

    def _decode_frame(self, frame: Tensor, is_first: bool, *conv_caches: Any) -> tuple[Any, ...]:
        """Decode one latent frame. Return its video frames, then each causal conv's new cache."""
        new_caches = list(conv_caches)
        chunk = self.vae.decoder(frame, feat_cache=new_caches, feat_idx=[0], first_chunk=is_first)
        return chunk, *new_caches
