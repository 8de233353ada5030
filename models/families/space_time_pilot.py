"""SpaceTimePilot: ReCamMaster with the scene's time as a second control.

Each frame has a time, counted in source frames. Its embedding joins the pose's at the input of
every self-attention. Unlike in ReCamMaster, the source has its own poses.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...camera.geometry.poses import compute_pose_distances
from ..caching.planner import CacheSpec
from ..errors import UnsupportedShotError
from ..latents.codec import LatentCodec, encode_frames
from ..latents.inputs import LatentSequence, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot, match_poses
from ..transformer.config import TIME_DIM, WanConfig
from ..transformer.embeddings import get_timestep_embedding
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import SingleWindow
from .base import ForwardContext
from .checkpoint_spec import CheckpointSpec
from .constraints import require_constant_intrinsics, require_source_frames
from .recam_master import ReCamMaster

_FRAME_CONDITIONS = "frame_conditions"
_NORM_GROUPS = 32


@dataclass(frozen=True)
class SpaceTimePilot(ReCamMaster):
    name = "space_time_pilot"
    title = "SpaceTimePilot"
    checkpoint = CheckpointSpec(
        base_title="SpaceTimePilot", in_channels=WAN_LATENTS.channels, release="checkpoint"
    )
    window_strategy = SingleWindow()
    supports_reversed_time = True
    is_trainable = False

    sampling: SamplingConfig = SamplingConfig(steps=20, cfg=5.0, shift=5.0, solver="even_euler")

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        layers: Any = super().build_layers(config, ops)
        for block in layers.blocks:
            block["frame_time_embedding"] = nn.Sequential(
                ops.Linear(TIME_DIM, config.dim), nn.SiLU(), ops.Linear(config.dim, config.dim)
            )
            block["temporal_downsampler"] = _TemporalDownsampler(config.dim, ops)
        return layers

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _SpaceTimePilotHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        numel = config.blocks * 2 * inputs.target.frame_count * config.dim
        return [CacheSpec(_FRAME_CONDITIONS, numel, is_sharded=False)]

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        source, indices = require_source_frames(shot)
        if max(len(indices), max(indices) - min(indices) + 1) > self.frames:
            raise UnsupportedShotError(
                f"renders at most {self.frames} frames, from as many consecutive ones, and "
                f"this shot has {len(indices)}, from frames {min(indices)} to {max(indices)}. "
                f"Give the cameras {self.frames} frames or fewer."
            )
        first = min(*indices, max(0, len(source.frames) - self.frames))
        self._validate_start(shot, source.cameras[[first, indices[0]]])
        source = source[first : first + self.frames]
        target = require_constant_intrinsics(shot.target, source=source.cameras)
        padding = self._get_padded_indices(len(target))
        return replace(
            shot,
            target=target.with_fps(source.cameras.frame_rate)[padding],
            views=(source[self._get_padded_indices(len(source.frames))],),
            normals=False,
            source_indices=tuple(indices[index] - first for index in padding.tolist()),
        )

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        (source,) = shot.views
        latents = encode_frames(codec, source.frames, clip=True)
        scale = self.subject_distance / shot.subject_distance
        target_poses = shot.target.relative_to(shot.target).scale(scale)
        source_poses = source.cameras.relative_to(source.cameras).scale(scale)
        positions = torch.arange(latents.shape[1]) + latents.shape[1]
        frame_times = torch.tensor([shot.source_indices, range(len(source.frames))]).float()
        return ShotInputs(
            LatentSequence.from_cameras(target_poses, clip=True, condition_latents=latents[:0]),
            LatentSequence.from_cameras(
                source_poses, clip=True, condition_latents=latents, times=positions
            ),
            conditions={"frame_times": frame_times[None]},
        )

    def _validate_start(self, shot: ResolvedShot, candidates: Cameras) -> None:
        """Require a path that starts at a source camera: the model reads only relative poses."""
        pairs = (shot.target[0], candidates, shot.subject_distance)
        if not match_poses(*pairs).any():
            raise UnsupportedShotError(
                "can only start where its video does, and this path starts elsewhere (the poses "
                f"differ by {float(compute_pose_distances(*pairs).min()):.2g}). Start it from the "
                "video's first camera."
            )


class _TemporalDownsampler(nn.Module):
    def __init__(self, dim: int, ops: Any) -> None:
        super().__init__()
        self.temporal_conv1 = ops.Conv1d(dim, dim, 3, stride=2)
        self.norm1 = ops.GroupNorm(_NORM_GROUPS, dim)
        self.temporal_conv2 = ops.Conv1d(dim, dim, 3, stride=2)
        self.norm2 = ops.GroupNorm(_NORM_GROUPS, dim)

    def forward(self, frames: Tensor) -> Tensor:
        """Reduce `frames` [N, 4n + 1, D] to [N, n + 1, D], each group of four by itself."""
        x = rearrange(frames[:, 1:], "n (f k) d -> (n f) d k", k=WAN_LATENTS.temporal_stride)
        x = F.silu(self.norm1(self.temporal_conv1(F.pad(x, (2, 0)))))
        x = F.silu(self.norm2(self.temporal_conv2(F.pad(x, (2, 0)))))
        return torch.cat([frames[:, :1], rearrange(x, "(n f) d 1 -> n f d", n=len(frames))], dim=1)


class _SpaceTimePilotHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def pre_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        compute = partial(self._embed_conditions, block_index)
        embedding = self.context.cache.get_or_compute(_FRAME_CONDITIONS, block_index, compute)
        frame_count = self.context.inputs.target.frame_count * (1 + self.context.with_context)
        frames = x.unflatten(1, (frame_count, -1))
        return (frames + embedding[:, :frame_count, None]).flatten(1, 2)

    def post_attention_projection(self, block_index: int, x: Tensor) -> Tensor:
        return self.context.layers.blocks[block_index].projector(x)

    def _embed_conditions(self, block_index: int) -> Tensor:
        """Return the time and pose embedding [B, 2 F, D] of the target, then the source."""
        inputs = self.context.inputs
        assert inputs.context is not None
        layers = self.context.layers.blocks[block_index]
        c2w = torch.cat([inputs.target.c2w, inputs.context.c2w], dim=1)
        poses = layers.cam_encoder(c2w[:, :, -1, :3].flatten(2).to(self.context.dtype))
        sinusoids = get_timestep_embedding(inputs.conditions["frame_times"].flatten(0, 1))
        times = layers.temporal_downsampler(layers.frame_time_embedding(sinusoids.to(poses.dtype)))
        return poses + times.reshape(poses.shape)
