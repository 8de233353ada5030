"""ReDirector: a video from a new camera, on Fun Camera 1.3B.

Source and target share their time positions, and each has its own rays. The ray features also
rotate q, k and v in every block, as a learned offset to RoPE's spatial phases.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..latents.codec import LatentCodec, encode_frames
from ..latents.inputs import (
    LatentSequence,
    ShotInputs,
)
from ..ops.attention import AttentionFn
from ..ops.elementwise import apply_rope
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.embeddings import count_spatial_pairs
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import (
    SlicedWindows,
)
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import require_source_lens, require_source_video
from .fun_camera import FunCamera
from .plucker_encoder import PluckerEncoder, PluckerEncoderHooks, declare_ray_features

_ROPE_PHASES = "rope_phases"
_QK_LAYER = "rope_phase_qk"
_VO_LAYER = "rope_phase_vo"


def _convert_overlay(tensors: Mapping[str, Tensor]) -> dict[str, Tensor] | None:
    return dict(tensors) if f"blocks.0.self_attn.{_QK_LAYER}.1.weight" in tensors else None


@dataclass(frozen=True)
class ReDirector(ModelFamily):
    name = "re_director"
    title = "ReDirector"
    checkpoint = CheckpointSpec(
        base_title="Wan2.1-Fun V1.1 1.3B Control-Camera",
        in_channels=32,
        release="overlay",
        extends=FunCamera,
        convert_overlay=_convert_overlay,
    )
    window_strategy = SlicedWindows()
    has_clean_context = False

    sampling: SamplingConfig = SamplingConfig(steps=50, cfg=5.0, shift=5.0, solver="even_euler")
    subject_distance: float = 4.0  # meters; our estimate for its training scenes
    size: Size = (832, 480)
    frames: int = 81

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        def build_phase_layer() -> nn.Module:
            linear = ops.Linear(config.dim, _count_phases(config), bias=False)
            return nn.Sequential(nn.SiLU(), zero_module(linear))

        def build_block() -> nn.Module:
            layers = {name: build_phase_layer() for name in (_QK_LAYER, _VO_LAYER)}
            return nn.ModuleDict({"self_attn": nn.ModuleDict(layers)})

        blocks = nn.ModuleList(build_block() for _ in range(config.blocks))
        return nn.ModuleDict({"control_adapter": PluckerEncoder(config.dim, ops), "blocks": blocks})

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _ReDirectorHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        numel = inputs.token_count * 2 * config.blocks * _count_phases(config)
        return [declare_ray_features(config, inputs), CacheSpec(_ROPE_PHASES, numel)]

    def estimate_activation_numel(self, config: WanConfig) -> int:
        return 8 * config.dim

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        return require_source_lens(require_source_video(shot))

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        def build_sequence(cameras: Cameras, condition: Tensor) -> LatentSequence:
            cameras = shot.normalize_cameras(cameras, self.subject_distance)
            return LatentSequence.from_cameras(cameras, clip=True, condition_latents=condition)

        (source,) = shot.views
        latents = encode_frames(codec, source.frames, clip=True)
        image_channels = torch.zeros_like(latents)  # Fun Camera's first-frame condition is unused
        return ShotInputs(
            target=build_sequence(shot.target, image_channels),
            context=build_sequence(source.cameras, torch.cat([latents, image_channels])),
        )


def _count_phases(config: WanConfig) -> int:
    """Return the phases per token: one for each spatial channel pair of each head."""
    return config.heads * 2 * count_spatial_pairs(config.dim // config.heads)


class _ReDirectorHooks(PluckerEncoderHooks):
    def compute_self_attention(
        self, block_index: int, q: Tensor, k: Tensor, v: Tensor, attention: AttentionFn
    ) -> Tensor:
        self.head_shape = q.shape[2:]
        rotation = self._compute_rotation(block_index, _QK_LAYER, q.shape[1])
        q = apply_rope(q, rotation)
        k = apply_rope(k, rotation)
        rotation = self._compute_rotation(block_index, _VO_LAYER, v.shape[1])
        v = apply_rope(v, rotation.conj())
        del rotation
        return attention(q, k, v)

    def post_attention_projection(self, block_index: int, x: Tensor) -> Tensor:
        rotation = self._compute_rotation(block_index, _VO_LAYER, x.shape[1])
        return apply_rope(x.unflatten(-1, self.head_shape), rotation).flatten(2)

    def _compute_rotation(self, block_index: int, layer_name: str, token_count: int) -> Tensor:
        """Return unit complex numbers [B, token_count, n, d / 2]; those of time pairs are 1."""
        layer = self.context.layers.blocks[block_index].self_attn[layer_name]
        phases = self.context.cache.get_or_compute(
            _ROPE_PHASES, (block_index, layer_name), lambda: layer(self.features)
        )
        head_count, head_dim = self.head_shape
        spatial = phases[:, :token_count].float().unflatten(-1, (head_count, -1))
        angles = F.pad(spatial, (head_dim // 2 - spatial.shape[-1], 0))
        return torch.complex(angles.cos(), angles.sin())
