"""FrameCrafter: novel views from posed images, as the completion of an unordered video.

Every reference and every target is one latent frame at time 0, and all are denoised. The authors
append the rays to the patch embedding's input. That layer is linear, so its ray channels are a
separate layer here, which runs once per shot.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...camera.geometry.scene_estimation import has_translation
from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..latents.codec import GRAY, LatentCodec, encode_frames
from ..latents.inputs import (
    PLUCKER_CHANNELS,
    LatentSequence,
    ShotInputs,
)
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import CLIP_TOKENS, TEXT_TOKENS, WanConfig
from ..transformer.hooks import Prompt, TransformerHooks
from ..windowing.strategies import (
    AnchoredWindows,
)
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import (
    require_static_views,
)
from .plucker_encoder import RAY_FEATURES, declare_ray_features

_IN_CHANNELS = 36
_RAY_CHANNELS = PLUCKER_CHANNELS * WAN_LATENTS.spatial_stride**2


def _convert_overlay(tensors: Mapping[str, Tensor]) -> dict[str, Tensor] | None:
    """Split the widened patch embedding into the base's layer and the ray layer."""
    weight = tensors.get("patch_embedding.weight")
    patch_size = WAN_LATENTS.patch_size
    expected_shape = (_IN_CHANNELS + _RAY_CHANNELS, 1, patch_size, patch_size)
    if weight is None or weight.shape[1:] != expected_shape:
        return None
    base_weight, ray_weight = weight.split([_IN_CHANNELS, _RAY_CHANNELS], dim=1)
    return {**tensors, "patch_embedding.weight": base_weight, "rays.weight": ray_weight[:, :, 0]}


@dataclass(frozen=True)
class FrameCrafter(ModelFamily):
    name = "frame_crafter"
    title = "FrameCrafter"
    checkpoint = CheckpointSpec(
        base_title="Wan 2.1 I2V 14B 480p",
        in_channels=_IN_CHANNELS,
        release="overlay",
        text_uses_clip_layers=True,
        convert_overlay=_convert_overlay,
    )
    window_strategy = AnchoredWindows()

    sampling: SamplingConfig = SamplingConfig(steps=50, cfg=1.0, shift=5.0, solver="even_euler")
    subject_distance: float = 1.0  # unused: the unit is the cameras' mean distance from the last
    size: Size = (832, 480)
    frames: int = 4  # novel views per pass; our choice, since the authors state no limit

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        patch_size = WAN_LATENTS.patch_size
        rays = ops.Conv2d(_RAY_CHANNELS, config.dim, patch_size, stride=patch_size, bias=False)
        return nn.ModuleDict({"rays": zero_module(rays)})

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _FrameCrafterHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        return [declare_ray_features(config, inputs)]

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        references = require_static_views(shot)
        cameras = Cameras.concatenate([references.cameras, shot.target])
        return replace(
            shot,
            target=cameras,
            views=(references,),
            stills=True,
            normals=False,
            output_indices=tuple(range(len(references.frames), len(cameras))),
        )

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        images = shot.views[0].frames
        references = encode_frames(codec, images, clip=False)
        blanks = codec.encode(torch.full_like(images[:1], GRAY))
        blanks = blanks.expand(-1, len(shot.output_indices), -1, -1)
        latents = torch.cat([references, blanks], dim=1)
        mask = torch.zeros_like(latents[: WAN_LATENTS.temporal_stride])
        mask[:, : len(images)] = 1
        cameras = shot.target.relative_to(shot.target[-1])
        if has_translation(shot.target):
            cameras = cameras.scale(1 / float(cameras.positions.norm(dim=1).mean()))
        target = LatentSequence.from_cameras(
            cameras,
            clip=False,
            condition_latents=torch.cat([mask, latents]),
            times=torch.zeros(len(cameras)),
        )
        return ShotInputs(target)

    def get_window_size(self, shot: ResolvedShot) -> int:
        return self.frames

    def build_target_frames(self, shot: ResolvedShot, frames: Tensor) -> Tensor:
        return torch.cat([shot.views[0].frames, frames])


class _FrameCrafterHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def embed_prompt(self, wan: Any, prompt: Prompt) -> tuple[Tensor, Tensor | None]:
        """Route the first 257 text tokens to the image layers, as in training without CLIP."""
        padded = F.pad(prompt.text, (0, 0, 0, TEXT_TOKENS - prompt.text.shape[1]))
        text = wan.text_embedding(padded)
        return text[:, CLIP_TOKENS:], text[:, :CLIP_TOKENS]

    def post_patch_embedding(self, x: Tensor) -> Tensor:
        return x + self.context.cache.get_or_compute(RAY_FEATURES, None, self._encode_rays)

    def _encode_rays(self) -> Tensor:
        """Return features [B, L, D] of rays in the channel order (direction, moment)."""
        features = []
        for rays in self.context.inputs.target.iterate_frame_rays():
            rays = rays.roll(3, dims=1).to(self.context.dtype)
            patches = F.pixel_unshuffle(rays, WAN_LATENTS.spatial_stride)
            features.append(self.context.layers.rays(patches))
        return self.context.shard.shard_tokens(rearrange(features, "f b d r c -> b (f r c) d"))
