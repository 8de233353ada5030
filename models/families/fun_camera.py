"""Wan2.1-Fun V1.1 Control-Camera: image-to-video along any camera path."""

from dataclasses import dataclass
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..latents.codec import LatentCodec
from ..latents.inputs import LatentSequence, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import ChainedWindows
from .base import ForwardContext, ModelFamily
from .checkpoint_spec import CheckpointSpec
from .constraints import require_first_frame
from .plucker_encoder import PluckerEncoder, PluckerEncoderHooks, declare_ray_features


@dataclass(frozen=True)
class FunCamera(ModelFamily):
    name = "fun_camera"
    title = "Fun Camera"
    checkpoint = CheckpointSpec(
        base_title="Wan2.1-Fun V1.1 Control-Camera", in_channels=32, release="checkpoint"
    )
    window_strategy = ChainedWindows()

    sampling: SamplingConfig = SamplingConfig(steps=50, cfg=6.0, shift=5.0, solver="euler")
    # Our estimate. The authors state no unit; their presets travel 3 without passing the subject.
    subject_distance: float = 4.0
    size: Size = (832, 480)
    frames: int = 81

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        return nn.ModuleDict({"control_adapter": PluckerEncoder(config.dim, ops)})

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return PluckerEncoderHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        return [declare_ray_features(config, inputs)]

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        return require_first_frame(shot)

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        cameras = shot.normalize_cameras(shot.target, self.subject_distance)
        condition = self._encode_condition(shot, codec)
        return ShotInputs(
            LatentSequence.from_cameras(cameras, clip=True, condition_latents=condition)
        )

    def _encode_condition(self, shot: ResolvedShot, codec: LatentCodec) -> Tensor:
        """Return [C, F, h, w]: the first frame's latent, then normalized zeros, with no mask."""
        padding = WAN_LATENTS.count_latent_frames(len(shot.target)) - 1
        return F.pad(codec.encode(shot.views[0].frames), (0, 0, 0, 0, 0, padding))
