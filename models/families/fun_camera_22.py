"""Wan2.2-Fun A14B Control-Camera: Fun Camera's layers on two Wan I2V experts, with an end frame."""

from dataclasses import dataclass

from torch import Tensor

from ..latents.codec import LatentCodec, encode_masked_video
from ..latents.spec import WAN_LATENTS
from ..shot import ResolvedShot
from ..windowing.strategies import (
    ChainedWindows,
)
from .checkpoint_spec import CheckpointSpec
from .constraints import require_first_frame
from .fun_camera import FunCamera


@dataclass(frozen=True)
class FunCamera22(FunCamera):
    name = "fun_camera_22"
    title = "Fun Camera 2.2"
    checkpoint = CheckpointSpec(
        base_title="Wan2.2-Fun A14B Control-Camera",
        in_channels=36,
        release="checkpoint",
        expert_boundary=900,
    )
    window_strategy = ChainedWindows(accepts_end_frame=True)

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        return require_first_frame(shot, accepts_end_frame=True)

    def _encode_condition(self, shot: ResolvedShot, codec: LatentCodec) -> Tensor:
        images = shot.views[0].frames
        last_index = WAN_LATENTS.pad_frame_count(len(shot.target)) - 1  # padding repeats the camera
        return encode_masked_video(codec, images, [0, last_index][: len(images)], len(shot.target))
