"""Fun Camera's Plücker ray encoder, whose output is added to the patch embedding."""

from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from ..caching.planner import CacheSpec
from ..latents.inputs import RAY_CHANNELS, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from .base import ForwardContext

RAY_FEATURES = "ray_features"


def declare_ray_features(config: WanConfig, inputs: ShotInputs) -> CacheSpec:
    """Declare the cache for one feature vector per token."""
    return CacheSpec(RAY_FEATURES, numel=inputs.token_count * config.dim)


class PluckerEncoder(nn.Module):
    def __init__(self, dim: int, ops: Any) -> None:
        super().__init__()
        in_channels = RAY_CHANNELS * WAN_LATENTS.spatial_stride**2
        patch_size = WAN_LATENTS.patch_size
        self.conv = ops.Conv2d(in_channels, dim, patch_size, stride=patch_size)
        self.residual_blocks = nn.Sequential(_ResidualBlock(dim, ops))

    def forward(self, rays: Tensor) -> Tensor:
        """Encode `rays` [B, 24, F, H, W] to [B, D, F, H / 16, W / 16], frame by frame."""
        frames = rearrange(rays, "b k f h w -> (b f) k h w")
        features = self.conv(F.pixel_unshuffle(frames, WAN_LATENTS.spatial_stride))
        return rearrange(self.residual_blocks(features), "(b f) d r c -> b d f r c", b=len(rays))


class _ResidualBlock(nn.Module):
    def __init__(self, dim: int, ops: Any) -> None:
        super().__init__()
        self.conv1 = ops.Conv2d(dim, dim, 3, padding=1)
        self.conv2 = ops.Conv2d(dim, dim, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv2(F.relu(self.conv1(x)))


class PluckerEncoderHooks(TransformerHooks):
    """Hooks for layers that hold a `PluckerEncoder` under its released name, `control_adapter`."""

    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def post_patch_embedding(self, x: Tensor) -> Tensor:
        return x + self.features[:, : x.shape[1]]

    @cached_property
    def features(self) -> Tensor:
        """The ray features [B, L, D] of the target tokens, then of any context tokens."""
        return self.context.cache.get_or_compute(RAY_FEATURES, None, self._encode_rays)

    def _encode_rays(self) -> Tensor:
        context = self.context
        chunks = []
        for sequence in filter(None, (context.inputs.target, context.inputs.context)):
            for rays in sequence.iterate_rays(context.dtype):
                features = context.layers.control_adapter(rays.transpose(1, 2))
                tokens = rearrange(features, "b d f r c -> b (f r c) d")
                chunks.append(context.shard.shard_tokens(tokens))
        return torch.cat(chunks, dim=1)
