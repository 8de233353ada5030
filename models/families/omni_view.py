"""OmniView: any views to any cameras and times, in one sequence of target and context tokens.

Time enters attention only through Wan's RoPE. Cameras enter through separate queries and keys,
which get RoPE for row and column only. An attention score is q·k + q_camera·k_camera.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..latents.codec import LatentCodec, encode_frames
from ..latents.inputs import RAY_PATCH_DIM, LatentSequence, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..ops.attention import AttentionFn
from ..ops.elementwise import apply_rope
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.embeddings import compute_rope, make_position_ids
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import AnchoredWindows
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec

_TARGET_CAMERA_QK = "target_camera_qk"
_CONTEXT_CAMERA_QK = "context_camera_qk"


@dataclass(frozen=True)
class OmniView(ModelFamily):
    name = "omni_view"
    title = "OmniView"
    checkpoint = CheckpointSpec(base_title="Wan 2.1 T2V", in_channels=WAN_LATENTS.channels)
    window_strategy = AnchoredWindows()
    qk_width_multiplier = 2

    sampling: SamplingConfig = SamplingConfig(steps=50, cfg=5.0, shift=5.0, solver="unipc")
    subject_distance: float = 4.0
    size: Size = (832, 480)
    frames: int = 37
    width: int = 512  # the hidden dimension of each camera MLP
    fps: float = 16.0  # the frame rate at which latent frames are one RoPE position apart
    frozen_context: bool = False

    @property
    def has_frozen_context(self) -> bool:
        return self.frozen_context

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        blocks = (_CameraEncoder(config, self.width, ops) for _ in range(config.blocks))
        return nn.ModuleDict({"blocks": nn.ModuleList(blocks)})

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _OmniViewHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        token_numel = 2 * config.blocks * config.dim
        specs = [CacheSpec(_TARGET_CAMERA_QK, token_numel * inputs.target.token_count)]
        # A frozen context's KV cache already includes its camera keys.
        if inputs.context is not None and not self.frozen_context:
            specs.append(CacheSpec(_CONTEXT_CAMERA_QK, token_numel * inputs.context.token_count))
        return specs

    def estimate_activation_numel(self, config: WanConfig) -> int:
        return 12 * config.dim + RAY_PATCH_DIM

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        return replace(shot, normals=False)

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        def build_sequence(cameras: Cameras, clip: bool, latents: Tensor) -> LatentSequence:
            return LatentSequence.from_cameras(
                shot.normalize_cameras(cameras, self.subject_distance),
                clip=clip,
                condition_latents=latents,
                times=_get_latent_times(cameras, clip) * self.fps / WAN_LATENTS.temporal_stride,
            )

        length = WAN_LATENTS.count_latent_frames(len(shot.target), clip=not shot.stills)
        no_channels = torch.empty(0, length, *WAN_LATENTS.get_latent_grid(shot.target.size))
        views = [
            build_sequence(view.cameras, view.clip, encode_frames(codec, view.frames, view.clip))
            for view in shot.views
        ]
        return ShotInputs(
            target=build_sequence(shot.target, not shot.stills, no_channels),
            context=LatentSequence.concatenate(views) if views else None,
        )


def _get_latent_times(cameras: Cameras, clip: bool) -> Tensor:
    """Return the time [F] of each latent frame's last video frame, extrapolated over padding."""
    if not clip:
        return cameras.times
    indices = torch.arange(
        0, WAN_LATENTS.pad_frame_count(len(cameras)), WAN_LATENTS.temporal_stride
    )
    clamped = indices.clamp(max=len(cameras) - 1)
    interval = (cameras.times[-1] - cameras.times[0]) / max(len(cameras) - 1, 1)
    return cameras.times[clamped] + (indices - clamped) * interval


class _OmniViewHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context
        self.rays = {_TARGET_CAMERA_QK: _RayPatches(context.inputs.target, context)}
        if context.with_context and context.inputs.context:
            self.rays[_CONTEXT_CAMERA_QK] = _RayPatches(context.inputs.context, context)

    def compute_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        encoder = self.context.layers.blocks[block_index]
        pairs = [
            self.context.cache.get_or_compute(name, block_index, partial(rays.project_qk, encoder))
            for name, rays in self.rays.items()
        ]
        q = _append_camera_channels(q, [camera_q for camera_q, _ in pairs])
        k = _append_camera_channels(k, [camera_k for _, camera_k in pairs])
        del pairs
        return attention(q, k, v)


def _append_camera_channels(x: Tensor, parts: list[Tensor]) -> Tensor:
    """Append to x [B, L, n, d] the channels [B or 1, l, n, d] of the target and the context."""
    channels = parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)
    return torch.cat([x, channels.to(x.dtype).expand_as(x)], dim=-1)


class _RayPatches:
    """One sequence's rays, computed only if some block's camera queries and keys are uncached."""

    def __init__(self, sequence: LatentSequence, context: ForwardContext) -> None:
        self.sequence = sequence
        self.dtype = context.dtype
        self.shard = context.shard

    @cached_property
    def patches(self) -> list[Tensor]:
        chunks = self.sequence.iterate_ray_patches(self.dtype)
        return [self.shard.shard_tokens(chunk) for chunk in chunks]

    def project_qk(self, encoder: Any) -> tuple[Tensor, Tensor]:
        """Return camera queries and keys [B, l, n, d], with RoPE at time 0 (equation 3)."""
        tokens = torch.cat([encoder.mlp(chunk) for chunk in self.patches], dim=1)
        q = encoder.q(tokens).unflatten(-1, (encoder.heads, -1))
        k = encoder.k(tokens).unflatten(-1, (encoder.heads, -1))
        position_ids = make_position_ids(self.sequence.times[:1] * 0, *self.sequence.token_grid)
        rope = compute_rope(self.shard.shard_tokens(position_ids), head_dim=q.shape[-1])
        return apply_rope(q, rope), apply_rope(k, rope)


class _CameraEncoder(nn.Module):
    def __init__(self, config: WanConfig, width: int, ops: Any) -> None:
        super().__init__()
        dim = config.dim
        self.heads = config.heads
        self.mlp = nn.Sequential(
            ops.Linear(RAY_PATCH_DIM, width), nn.SiLU(), ops.Linear(width, dim)
        )
        # Only q starts at zero: if k did too, neither would get a gradient.
        self.q = zero_module(ops.Linear(dim, dim))
        self.k = ops.Linear(dim, dim)
