"""LingBot-World base-cam: a walk through one image, on two Wan I2V experts.

The model reads each latent frame's pose relative to the previous one, normalized by the longest
step. It therefore follows the shape of a path but chooses the speed. The relative poses scale and
shift the hidden states in every block.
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
from ...camera.geometry.scene_estimation import estimate_subject_distance, has_translation
from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..errors import UnsupportedShotError
from ..latents.codec import LatentCodec, encode_masked_video
from ..latents.inputs import PLUCKER_CHANNELS, LatentSequence, ShotInputs, get_latent_frame_indices
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import POSE_TOLERANCE, ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import ChainedWindows
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import require_constant_intrinsics, require_first_frame

_STEP_FEATURES = "step_features"
_CAMERA_MODULATION = "camera_modulation"
_SPEED_TOLERANCE = 2.0  # the factor by which our estimate of the model's speed may be wrong
_MAX_PAN_PARALLAX = 0.05  # per radian: a lens that is 5% of the subject distance off its pan axis


@dataclass(frozen=True)
class LingBotWorld(ModelFamily):
    name = "lingbot_world"
    title = "LingBot-World"
    checkpoint = CheckpointSpec(
        base_title="LingBot-World base-cam",
        in_channels=36,
        release="checkpoint",
        expert_boundary=947,
    )
    window_strategy = ChainedWindows()

    sampling: SamplingConfig = SamplingConfig(steps=70, cfg=5.0, shift=10.0, solver="unipc")
    subject_distance: float = 20.0  # in steps; our estimate, by which 81 frames reach the subject
    size: Size = (832, 480)
    frames: int = 81

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        build_linear = partial(ops.Linear, config.dim, config.dim)

        def build_block() -> nn.Module:
            return nn.ModuleDict(
                {
                    "cam_injector_layer1": build_linear(),
                    "cam_injector_layer2": build_linear(),
                    "cam_scale_layer": zero_module(build_linear()),
                    "cam_shift_layer": zero_module(build_linear()),
                }
            )

        patch_dim = PLUCKER_CHANNELS * WAN_LATENTS.token_stride**2
        return nn.ModuleDict(
            {
                "patch_embedding_wancamctrl": ops.Linear(patch_dim, config.dim),
                "c2ws_hidden_states_layer1": build_linear(),
                "c2ws_hidden_states_layer2": build_linear(),
                "blocks": nn.ModuleList(build_block() for _ in range(config.blocks)),
            }
        )

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _LingBotHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        numel = inputs.token_count * config.dim
        return [
            CacheSpec(_STEP_FEATURES, numel),
            CacheSpec(_CAMERA_MODULATION, 2 * config.blocks * numel),
        ]

    def estimate_activation_numel(self, config: WanConfig) -> int:
        return config.dim

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        shot = require_first_frame(shot)
        target = require_constant_intrinsics(shot.target, source=shot.target)
        if not shot.is_ground_truth and _is_pan(target, shot.subject_distance):
            return replace(shot, target=_scale_travel(target, 0.0))
        if shot.is_ground_truth or not (longest_step := _compute_longest_step(target)):
            return replace(shot, target=target)
        speed_ratio = shot.subject_distance / self.subject_distance / longest_step
        convergence = estimate_subject_distance(target)
        is_orbit = (
            convergence is not None and convergence < _SPEED_TOLERANCE * shot.subject_distance
        )
        if is_orbit and not 1 / _SPEED_TOLERANCE <= speed_ratio <= _SPEED_TOLERANCE:
            raise UnsupportedShotError(
                f"chooses its own speed, about {speed_ratio:.2g} times this path's, so it would "
                "not keep the subject in view. Change the path's length or its frames by that much."
            )
        return replace(shot, target=_scale_travel(target, speed_ratio))

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        condition = encode_masked_video(codec, shot.views[0].frames, [0], len(shot.target))
        cameras = _select_latent_cameras(shot.target)
        previous_c2w = torch.cat([cameras.c2w[:1], cameras.c2w[:-1]])
        steps = replace(cameras, c2w=torch.linalg.solve(previous_c2w, cameras.c2w))
        steps = steps.scale(1 / (_compute_longest_step(shot.target) or 1.0))
        return ShotInputs(
            LatentSequence.from_cameras(steps, clip=False, condition_latents=condition)
        )


def _is_pan(cameras: Cameras, subject_distance: float) -> bool:
    """Return whether the translation is too small to be normalized into a full-speed move."""
    parallax = (cameras.positions - cameras.positions[0]).norm(dim=1).max() / subject_distance
    angle = compute_pose_distances(_scale_travel(cameras, 0.0), cameras[0], 1.0).max()
    return bool(parallax < max(POSE_TOLERANCE, _MAX_PAN_PARALLAX * float(angle)))


def _scale_travel(cameras: Cameras, factor: float) -> Cameras:
    """Multiply each camera's offset from the first by `factor`."""
    c2w = cameras.c2w.clone()
    c2w[:, :3, 3] = cameras.positions[0].lerp(cameras.positions, factor)
    return replace(cameras, c2w=c2w)


def _select_latent_cameras(cameras: Cameras) -> Cameras:
    """Return the last camera of each latent frame."""
    return cameras[get_latent_frame_indices(len(cameras), clip=True)[:, -1]]


def _compute_longest_step(cameras: Cameras) -> float:
    """Return 0 for a pure rotation, so that rounding error is never normalized into a move."""
    cameras = _select_latent_cameras(cameras)
    if not has_translation(cameras):
        return 0.0
    return float(cameras.positions.diff(dim=0).norm(dim=1).max())


class _LingBotHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def post_patch_embedding(self, x: Tensor) -> Tensor:
        # Computed outside the blocks, since these layers are not sharded with any block.
        self.features = self.context.cache.get_or_compute(_STEP_FEATURES, None, self._encode_steps)
        return x

    def post_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        compute = partial(self._compute_modulation, block_index)
        scale, shift = self.context.cache.get_or_compute(_CAMERA_MODULATION, block_index, compute)
        return torch.addcmul(shift, x, 1 + scale)

    def _compute_modulation(self, block_index: int) -> tuple[Tensor, Tensor]:
        layers = self.context.layers.blocks[block_index]
        x = self.features
        x = x + layers.cam_injector_layer2(F.silu(layers.cam_injector_layer1(x)))
        return layers.cam_scale_layer(x), layers.cam_shift_layer(x)

    def _encode_steps(self) -> Tensor:
        """Return features [B, L, D] of rays in the channel order (origin, direction)."""
        target = self.context.inputs.target
        layers = self.context.layers
        origins = target.c2w[:, :, 0, :3, 3].unbind(1)
        frames = []
        for rays, origin in zip(target.iterate_frame_rays(), origins, strict=True):
            rays[:, :3] = origin[..., None, None]
            patches = F.pixel_unshuffle(rays.to(self.context.dtype), WAN_LATENTS.spatial_stride)
            patches = F.pixel_unshuffle(patches, WAN_LATENTS.patch_size)
            tokens = self.context.shard.shard_tokens(rearrange(patches, "b k r c -> b (r c) k"))
            frames.append(layers.patch_embedding_wancamctrl(tokens))
        x = torch.cat(frames, dim=1)
        return x + layers.c2ws_hidden_states_layer2(F.silu(layers.c2ws_hidden_states_layer1(x)))
