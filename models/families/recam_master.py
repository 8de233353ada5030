"""ReCamMaster: a video from a new camera, with the source after the target in one sequence.

Each latent frame's flattened 3x4 pose is embedded and added to the input of every self-attention.
The model reads neither intrinsics nor the source's poses.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ...camera.geometry.poses import compute_pose_distances
from ...utils.types import Size
from ..errors import UnsupportedShotError
from ..latents.codec import LatentCodec, encode_frames
from ..latents.inputs import LatentSequence, ShotInputs
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot, match_poses
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import SlicedWindows, WindowStrategy
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import require_source_lens, require_source_video

_POSE_DIM = 12


@dataclass(frozen=True)
class ReCamMaster(ModelFamily):
    name = "recam_master"
    title = "ReCamMaster"
    checkpoint = CheckpointSpec(
        base_title="ReCamMaster", in_channels=WAN_LATENTS.channels, release="checkpoint"
    )
    window_strategy: ClassVar[WindowStrategy] = SlicedWindows()
    has_fixed_length = True  # in training, the source always had the same RoPE positions
    has_clean_context = False

    sampling: SamplingConfig = SamplingConfig(steps=50, cfg=5.0, shift=5.0, solver="even_euler")
    subject_distance: float = 4.0  # meters; our estimate for its training scenes
    size: Size = (832, 480)
    frames: int = 81

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        blocks = (_build_block_layers(config.dim, ops) for _ in range(config.blocks))
        return nn.ModuleDict({"blocks": nn.ModuleList(blocks)})

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return _ReCamMasterHooks(context)

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        shot = require_source_lens(require_source_video(shot))
        if not shot.is_ground_truth:
            self._validate_request(shot)
        if len(shot.target) >= self.frames:
            return shot
        indices = self._get_padded_indices(len(shot.target))
        return replace(shot, target=shot.target[indices], views=(shot.views[0][indices],))

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        source = encode_frames(codec, shot.views[0].frames, clip=True)
        cameras = shot.normalize_cameras(shot.target, self.subject_distance)
        source_times = torch.arange(source.shape[1]) + source.shape[1]
        return ShotInputs(
            target=LatentSequence.from_cameras(cameras, clip=True, condition_latents=source[:0]),
            context=LatentSequence.from_cameras(
                cameras, clip=True, condition_latents=source, times=source_times
            ),
        )

    def build_target_frames(self, shot: ResolvedShot, frames: Tensor) -> Tensor:
        return frames[self._get_padded_indices(len(frames))]

    def _validate_request(self, shot: ResolvedShot) -> None:
        if len(shot.target) > self.frames:
            raise UnsupportedShotError(
                f"renders at most {self.frames} frames, and the video has {len(shot.target)}. "
                f"Trim the video to {self.frames} frames."
            )
        first_cameras = (shot.target[0], shot.reference_camera)
        if not match_poses(*first_cameras, shot.subject_distance):
            distance = float(compute_pose_distances(*first_cameras, shot.subject_distance))
            raise UnsupportedShotError(
                "can only start where its video does, and this path starts elsewhere (the poses "
                f"differ by {distance:.2g}). Start it from the video's first camera."
            )
        source = shot.views[0].cameras
        if not match_poses(source, source[0], shot.subject_distance).all():
            raise UnsupportedShotError(
                "does not read the video's cameras, so it would ignore their motion. Disconnect "
                "them from the view, and it infers the motion from the frames."
            )

    def _get_padded_indices(self, frame_count: int) -> Tensor:
        """Return frame indices that repeat the last frame up to the trained length."""
        return torch.arange(max(frame_count, self.frames)).clamp(max=frame_count - 1)


class _ReCamMasterHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.blocks = context.layers.blocks
        self.clip_count = 1 + context.with_context
        # [B, F, 12] from each latent frame's last camera. The source gets the target's poses too.
        self.poses = context.inputs.target.c2w[:, :, -1, :3].flatten(2).to(context.dtype)

    def pre_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        embedding = self.blocks[block_index].cam_encoder(self.poses)
        clips = x.unflatten(1, (self.clip_count, embedding.shape[1], -1))
        return (clips + embedding[:, None, :, None]).flatten(1, 3)

    def post_attention_projection(self, block_index: int, x: Tensor) -> Tensor:
        return self.blocks[block_index].projector(x)


def _build_block_layers(dim: int, ops: Any) -> nn.Module:
    """Build a zero pose encoder and an identity projector, which leave the base unchanged."""
    projector = zero_module(ops.Linear(dim, dim))
    for weight in (parameter for parameter in projector.parameters() if parameter.ndim == 2):
        nn.init.eye_(weight)
    encoder = zero_module(ops.Linear(_POSE_DIM, dim))
    return nn.ModuleDict({"cam_encoder": encoder, "projector": projector})
