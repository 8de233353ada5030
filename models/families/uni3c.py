"""Uni3C's PCDController: a control branch on Wan I2V that reads a point-cloud guide and rays.

The branch is a narrow transformer without cross-attention. Its block N adds a residual after the
base's block N. It reads neither the text nor the base's tokens, so the CFG branches share it.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...utils.types import Size
from ..caching.activation_reuse import run_once_per_step
from ..caching.planner import CacheSpec
from ..guides import GuideStyle, iterate_guide
from ..latents.codec import LatentCodec, encode_masked_video
from ..latents.frame_stream import FrameStream, encode_stream, get_codec_device
from ..latents.inputs import PLUCKER_CHANNELS, LatentSequence, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..ops.attention import AttentionFn
from ..ops.elementwise import NORM_EPS, add_gated_residual, apply_norm_and_rope
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.embeddings import compute_rope
from ..transformer.hooks import StepInputs, TransformerHooks
from ..windowing.strategies import ChainedWindows
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import (
    require_depth,
    require_first_frame,
    require_static_views,
)
from .plucker_encoder import RAY_FEATURES, declare_ray_features

GUIDE_STYLE = GuideStyle(
    "discs", edge_threshold=-math.log(0.35) / 10, far_limit=8.0, rounds_down=True
)

_BRANCH_STATES = "branch_states"
_IN_CHANNELS = 36
_BRANCH_HEADS = 16  # no tensor's shape shows it
_CHANNELS_PER_NORM_GROUP = 8
_FIRST_CAMERA_DISTANCE = 2.0  # from the mean camera position


def _convert_overlay(tensors: Mapping[str, Tensor]) -> dict[str, Tensor] | None:
    """Accept the authors' file, and the converted one that lacks their `controlnet.` prefix."""
    converted = {key.removeprefix("controlnet."): tensor for key, tensor in tensors.items()}
    markers = {"controlnet_blocks.0.ffn.0.weight", "controlnet_mask_embedding.mask_proj.0.weight"}
    return converted if markers <= converted.keys() else None


def _infer_settings(tensors: Mapping[str, Tensor]) -> dict[str, int]:
    ffn_dim, width = tensors["controlnet_blocks.0.ffn.0.weight"].shape
    return {
        "width": width,
        "ffn_dim": ffn_dim,
        "mask_width": len(tensors["controlnet_mask_embedding.mask_proj.0.weight"]),
        "branch_blocks": sum(key.endswith(".ffn.0.weight") for key in tensors),
    }


@dataclass(frozen=True)
class Uni3C(ModelFamily):
    name = "uni3c"
    title = "Uni3C"
    checkpoint = CheckpointSpec(
        base_title="Wan 2.1 I2V 14B",
        in_channels=_IN_CHANNELS,
        release="overlay",
        convert_overlay=_convert_overlay,
        infer_settings=_infer_settings,
    )
    window_strategy = ChainedWindows()
    guide_style = GUIDE_STYLE
    default_prompt = "A slow, steady camera move through a still scene."
    is_trainable = False

    sampling: SamplingConfig = SamplingConfig(steps=40, cfg=5.0, shift=5.0, solver="unipc")
    subject_distance: float = 4.0  # unused: the path's own extent sets the scale
    size: Size = (768, 480)
    frames: int = 81
    width: int = 1024  # of the branch
    ffn_dim: int = 4096
    mask_width: int = 256
    branch_blocks: int = 20

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        patch = (1, WAN_LATENTS.patch_size, WAN_LATENTS.patch_size)
        block_indices = range(self.branch_blocks)
        layers = {
            "controlnet_patch_embedding": ops.Conv3d(_IN_CHANNELS, config.dim, patch, patch),
            "controlnet_mask_embedding": _MaskEmbedding(self.mask_width, config.dim, ops),
            "controlnet_blocks": nn.ModuleList(
                _BranchBlock(self.width, self.ffn_dim, config.dim, ops) for _ in block_indices
            ),
            "proj_out": nn.ModuleList(
                zero_module(ops.Linear(self.width, config.dim)) for _ in block_indices
            ),
        }
        if self.width != config.dim:
            layers["proj_in"] = ops.Linear(config.dim, self.width)
        return nn.ModuleDict(layers)

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _Uni3CHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        key_numel = math.prod(inputs.latent_shape) + 2
        states = CacheSpec(_BRANCH_STATES, self._state_numel * inputs.token_count + key_numel)
        return [declare_ray_features(config, inputs), states]

    def estimate_activation_numel(self, config: WanConfig) -> int:
        return 2 * self._state_numel + self.ffn_dim + 4 * self.mask_width

    @property
    def _state_numel(self) -> int:
        """Per token. Projected to the base's width, the states would take 6 GB at 480p."""
        return self.branch_blocks * self.width

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        """Require a first frame. Every view with depth is drawn into the guide."""
        require_static_views(shot)
        sources = [view for view in shot.views if view.depth is not None]
        require_depth(sources or shot.views)
        first = require_first_frame(replace(shot, views=(shot.views[0][:1],))).views[0]
        return replace(shot, views=(replace(first, depth=None), *sources), normals=False)

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        first, *sources = shot.views
        frame_count = len(shot.target)
        cameras = shot.target[
            torch.arange(WAN_LATENTS.pad_frame_count(frame_count)).clamp(max=frame_count - 1)
        ]
        width, height = cameras.size
        # The mask and the rays are padded in front with empty frames.
        holes = torch.zeros(
            len(cameras) + WAN_LATENTS.temporal_stride - 1, height, width, dtype=torch.uint8
        )

        def iterate_images() -> Iterator[Tensor]:
            yield first.frames[0]
            frames = iterate_guide(sources, cameras[1:], self.guide_style, get_codec_device(codec))
            for hole_mask, frame in zip(holes[WAN_LATENTS.temporal_stride :], frames, strict=True):
                hole_mask.copy_(~frame.coverage)
                yield frame.image

        guide = encode_stream(codec, FrameStream(len(cameras), cameras.size, iterate_images))
        condition = encode_masked_video(codec, first.frames, [0], frame_count)
        target = LatentSequence.from_cameras(
            _normalize_ray_cameras(shot.target), clip=True, condition_latents=condition
        )
        return ShotInputs(target, conditions={"guide": guide[None], "holes": holes[None]})


def _normalize_ray_cameras(cameras: Cameras) -> Cameras:
    """Center and scale the path as the authors do, and give every frame the first intrinsics."""
    cameras = cameras.relative_to(cameras)
    distances = (cameras.positions - cameras.positions.median(0).values).norm(dim=1)
    inliers = cameras.positions[distances <= 10 * distances.quantile(0.97)]
    c2w = cameras.c2w.clone()
    c2w[:, :3, 3] -= inliers.mean(0)
    radius = float(c2w[0, :3, 3].norm())
    c2w[:, :3, 3] *= _FIRST_CAMERA_DISTANCE / (radius if radius > 1e-5 else 1.0)
    # The authors sample pixel u at u - 0.5, one pixel left of its center.
    intrinsics = cameras.intrinsics[:1] + cameras.intrinsics.new_tensor([0, 0, 1, 0])
    return replace(cameras, c2w=c2w, intrinsics=intrinsics.expand(len(cameras), 4))


class _MaskEmbedding(nn.Module):
    def __init__(self, width: int, dim: int, ops: Any) -> None:
        super().__init__()
        cell = (WAN_LATENTS.temporal_stride, WAN_LATENTS.spatial_stride, WAN_LATENTS.spatial_stride)
        patch = (1, WAN_LATENTS.patch_size, WAN_LATENTS.patch_size)
        self.mask_proj = nn.ModuleList(
            [
                ops.Conv3d(1 + PLUCKER_CHANNELS, width, cell, cell),
                ops.GroupNorm(width // _CHANNELS_PER_NORM_GROUP, width),
            ]
        )
        self.mask_zero_proj = zero_module(ops.Conv3d(width, dim, patch, patch))

    def forward(self, chunks: Iterator[Tensor]) -> Tensor:
        """Embed `chunks` [B, 7, 4 f, H, W] as [B, L, D]. The norm's statistics span all of them."""
        conv, norm = self.mask_proj
        features = F.silu(norm(torch.cat([conv(chunk) for chunk in chunks], dim=2)))
        return rearrange(self.mask_zero_proj(features), "b d f r c -> b (f r c) d")


class _BranchNorm(nn.Module):
    """AdaLN with learned affine parameters, conditioned on the base's time embedding."""

    def __init__(self, width: int, time_dim: int, ops: Any) -> None:
        super().__init__()
        self.linear = ops.Linear(time_dim, 3 * width)
        self.norm = ops.LayerNorm(width)

    def forward(self, x: Tensor, time: Tensor) -> tuple[Tensor, Tensor]:
        """Return the modulated x [B, L, width], and the gate [B, 1, width]."""
        shift, scale, gate = self.linear(F.silu(time)).chunk(3, dim=-1)
        return torch.addcmul(shift, self.norm(x), 1 + scale), gate


class _BranchBlock(nn.Module):
    def __init__(self, width: int, ffn_dim: int, time_dim: int, ops: Any) -> None:
        super().__init__()
        self.norm1 = _BranchNorm(width, time_dim, ops)
        self.self_attn: Any = nn.ModuleDict(
            {name: ops.Linear(width, width) for name in ("to_q", "to_k", "to_v")}
            | {name: ops.RMSNorm(width, NORM_EPS) for name in ("norm_q", "norm_k")}
            | {"to_out": nn.Sequential(ops.Linear(width, width))}
        )
        self.norm2 = _BranchNorm(width, time_dim, ops)
        self.ffn = nn.Sequential(
            ops.Linear(width, ffn_dim), nn.GELU("tanh"), ops.Linear(ffn_dim, width)
        )

    def forward(self, x: Tensor, time: Tensor, rope: Tensor, attention: AttentionFn) -> Tensor:
        layer = self.self_attn
        y, gate = self.norm1(x, time)
        q = apply_norm_and_rope(layer.norm_q, layer.to_q(y), rope)
        k = apply_norm_and_rope(layer.norm_k, layer.to_k(y), rope)
        y = attention(q, k, layer.to_v(y).view_as(k))
        x = add_gated_residual(x, layer.to_out(y.flatten(2)), gate)
        y, gate = self.norm2(x, time)
        return add_gated_residual(x, self.ffn(y), gate)


class _Uni3CHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def prepare_blocks(self, step: StepInputs) -> None:
        noisy = step.latents[:, : WAN_LATENTS.channels]
        run = partial(self._run_branch, position_ids=step.position_ids, attention=step.attention)
        self.states = run_once_per_step(
            self.context.cache,
            _BRANCH_STATES,
            (noisy, step.timesteps),
            run,
            step.latents,
            step.time,
        )

    def post_block(self, block_index: int, x: Tensor) -> Tensor:
        if block_index >= self.states.shape[1]:
            return x
        residual = self.context.layers.proj_out[block_index](self.states[:, block_index])
        return (x.unflatten(0, (-1, len(residual))) + residual).flatten(0, 1)

    def _run_branch(
        self, latents: Tensor, time: Tensor, position_ids: Tensor, attention: AttentionFn
    ) -> Tensor:
        """Return the output of every branch block, [B, blocks, L, width]."""
        context = self.context
        layers = context.layers
        guide = context.inputs.conditions["guide"].to(latents).expand(len(latents), -1, -1, -1, -1)
        x = torch.cat([latents[:, : -WAN_LATENTS.channels], guide], dim=1)
        x = rearrange(layers.controlnet_patch_embedding(x), "b d f r c -> b (f r c) d")
        x = context.shard.shard_tokens(x)
        x = x + context.cache.get_or_compute(RAY_FEATURES, None, self._embed_mask_and_rays)
        x = layers.proj_in(x) if hasattr(layers, "proj_in") else x
        rope = compute_rope(position_ids, head_dim=x.shape[-1] // _BRANCH_HEADS)
        states = x.new_empty(len(x), len(layers.controlnet_blocks), *x.shape[1:])
        for index, block in enumerate(layers.controlnet_blocks):
            x = states[:, index] = block(x, time, rope, attention)
        return states

    def _embed_mask_and_rays(self) -> Tensor:
        features = self.context.layers.controlnet_mask_embedding(self._iterate_mask_and_rays())
        return self.context.shard.shard_tokens(features)

    def _iterate_mask_and_rays(self) -> Iterator[Tensor]:
        """Yield chunks [B, 7, 4 f, H, W] of the hole mask, the directions and the moments."""
        start = 0
        for packed in self.context.inputs.target.iterate_rays(self.context.dtype):
            rays = rearrange(packed, "b f (c k) h w -> b c (f k) h w", c=PLUCKER_CHANNELS)
            holes = self.context.inputs.conditions["holes"][:, None, start : start + rays.shape[2]]
            chunk = torch.cat([holes.to(rays), rays[:, 3:], rays[:, :3]], dim=1)
            if not start:
                chunk[:, :, : WAN_LATENTS.temporal_stride - 1] = 0
            start += rays.shape[2]
            yield chunk
