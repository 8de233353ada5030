"""Wan 2.1's parameters as plain torch modules, under the names that its checkpoints use.

The modules only hold layers. The computation is in `forward.py`, which also runs on ComfyUI's.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from ..latents.spec import WAN_LATENTS
from ..ops.elementwise import NORM_EPS
from .config import CLIP_DIM, TIME_DIM, WanConfig


class WanTransformer(nn.Module):
    def __init__(self, config: WanConfig) -> None:
        super().__init__()
        self.config = config
        dim = config.dim
        patch = (1, WAN_LATENTS.patch_size, WAN_LATENTS.patch_size)
        self.patch_embedding = _PatchEmbedding(config.in_channels, dim, patch, stride=patch)
        self.text_embedding = _build_mlp(config.text_dim, dim, dim, nn.GELU("tanh"))
        self.time_embedding = _build_mlp(TIME_DIM, dim, dim, nn.SiLU())
        self.time_projection = nn.Sequential(nn.SiLU(), nn.Linear(dim, 6 * dim))
        self.img_emb = _ImageEmbedding(dim) if config.uses_clip else None
        self.blocks = nn.ModuleList(WanBlock(config) for _ in range(config.blocks))
        self.head = _OutputHead(dim)


class WanBlock(nn.Module):
    def __init__(self, config: WanConfig) -> None:
        super().__init__()
        dim = config.dim
        self.modulation = nn.Parameter(torch.randn(1, 6, dim) / dim**0.5)
        self.self_attn = _AttentionLayers(config, has_image_kv=False)
        self.norm3 = nn.LayerNorm(dim, NORM_EPS)
        self.cross_attn = _AttentionLayers(config, has_image_kv=config.uses_clip)
        self.ffn = _build_mlp(dim, config.ffn_dim, dim, nn.GELU("tanh"))

    def forward(self, compute: Callable[..., Tensor], *inputs: Any) -> Tensor:
        """Call `compute` inside a module call, so that FSDP's and offloading's hooks fire."""
        return compute(*inputs)


class _AttentionLayers(nn.Module):
    def __init__(self, config: WanConfig, has_image_kv: bool) -> None:
        super().__init__()
        dim = config.dim
        self.num_heads = config.heads
        self.q = nn.Linear(dim, dim)
        self.k = nn.Linear(dim, dim)
        self.v = nn.Linear(dim, dim)
        self.o = nn.Linear(dim, dim)
        self.norm_q = nn.RMSNorm(dim, NORM_EPS)
        self.norm_k = nn.RMSNorm(dim, NORM_EPS)
        if has_image_kv:
            self.k_img = nn.Linear(dim, dim)
            self.v_img = nn.Linear(dim, dim)
            self.norm_k_img = nn.RMSNorm(dim, NORM_EPS)


class _OutputHead(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.modulation = nn.Parameter(torch.randn(1, 2, dim) / dim**0.5)
        self.head = nn.Linear(dim, WAN_LATENTS.patch_size**2 * WAN_LATENTS.channels)


class _PatchEmbedding(nn.Conv3d):
    def forward(self, latents: Tensor) -> Tensor:
        """Embed `latents` [B, C, F, h, w]. They arrive in float32, the dtype of ComfyUI's layer."""
        return super().forward(latents.to(self.weight.dtype))


class _ImageEmbedding(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        mlp = _build_mlp(CLIP_DIM, CLIP_DIM, dim, nn.GELU())
        self.proj = nn.Sequential(nn.LayerNorm(CLIP_DIM), *mlp, nn.LayerNorm(dim))

    def forward(self, features: Tensor) -> Tensor:
        """Project CLIP `features` [B, S, 1280] to [B, S, D]."""
        return self.proj(features)


def _build_mlp(in_dim: int, hidden_dim: int, out_dim: int, activation: nn.Module) -> nn.Sequential:
    return nn.Sequential(nn.Linear(in_dim, hidden_dim), activation, nn.Linear(hidden_dim, out_dim))
