"""OrbitNVS on a Fun Camera base, so that training starts from a model that follows a camera.

With one reference, no normals and untrained adapters, it computes exactly what Fun Camera does.
"""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from ..caching.planner import CacheSpec
from ..latents.codec import LatentCodec
from ..latents.inputs import ShotInputs
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from .base import ForwardContext
from .checkpoint_spec import CheckpointSpec
from .fun_camera import FunCamera
from .orbit_nvs import OrbitNVS, OrbitNVSHooks
from .plucker_encoder import PluckerEncoder, PluckerEncoderHooks, declare_ray_features


@dataclass(frozen=True)
class OrbitNVSFun(OrbitNVS):
    name = "orbit_nvs_fun"
    title = "OrbitNVS on Fun Camera"
    checkpoint = CheckpointSpec(
        base_title=FunCamera.checkpoint.base_title,
        in_channels=FunCamera.checkpoint.in_channels,
        extends=FunCamera,
    )

    sampling: SamplingConfig = FunCamera.sampling

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        layers = super().build_layers(config, ops)
        layers.add_module("control_adapter", PluckerEncoder(config.dim, ops))
        return layers

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _OrbitNVSFunHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        ray_features = declare_ray_features(config, ShotInputs(inputs.target))
        return [ray_features, *super().declare_caches(config, inputs)]

    def _encode_condition(
        self, codec: LatentCodec, images: Tensor, frame_indices: list[int], frame_count: int
    ) -> Tensor:
        """Return [C, F, h, w]. The base has no mask: latent frames without a reference are zero."""
        condition = super()._encode_condition(codec, images, frame_indices, frame_count)
        mask, latents = condition.tensor_split([WAN_LATENTS.temporal_stride])
        return latents * mask.amax(0)


class _OrbitNVSFunHooks(OrbitNVSHooks):
    def post_patch_embedding(self, x: Tensor) -> Tensor:
        features = PluckerEncoderHooks(self.context).features  # [B, L, D], for both modalities
        modalities = x.unflatten(1, (self.context.inputs.modality_count, -1))
        return super().post_patch_embedding((modalities + features[:, None]).flatten(1, 2))
