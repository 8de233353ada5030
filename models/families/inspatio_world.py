"""InSpatio-World 1.5: a guide drawn from depth, completed in chunks of three latent frames.

The model has no camera layers. The guide and its mask are channels of the input. Each chunk takes
four steps, with a frozen context of its source frames and the previous chunk's result.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...utils.types import Size
from ..errors import UnsupportedShotError
from ..guides import GuideStyle, iterate_guide
from ..latents.codec import LatentCodec
from ..latents.frame_stream import FrameStream, encode_stream, get_codec_device
from ..latents.inputs import LatentSequence, ShotInputs, get_latent_frame_indices
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import SampleFn, SingleWindow
from .base import ForwardContext, ModelFamily
from .checkpoint_spec import CheckpointSpec
from .constraints import (
    require_constant_intrinsics,
    require_depth,
    require_source_frames,
    require_static_views,
)

GUIDE_STYLE = GuideStyle("depth_weighted", hole_value=0.0, rounds_down=True)

_CHUNK_SIZE = 3  # latent frames
_CONDITION_CHANNELS = WAN_LATENTS.temporal_stride + WAN_LATENTS.channels  # mask, then guide


@dataclass(frozen=True)
class AutoregressiveChunks(SingleWindow):
    """One window of any length, sampled chunk by chunk. Only one chunk's result is carried over."""

    is_streamed = True

    def count_sampler_calls(self, shot: ResolvedShot) -> int:
        return WAN_LATENTS.count_latent_frames(len(shot.target)) // _CHUNK_SIZE

    def sample_latents(self, inputs: ShotInputs, sample: SampleFn) -> Tensor:
        chunks: list[Tensor] = []
        for start in range(0, inputs.target.frame_count, _CHUNK_SIZE):
            chunks.append(sample(get_chunk_inputs(inputs, start, chunks[-1] if chunks else None)))
        return torch.cat(chunks, dim=2)


def get_chunk_inputs(inputs: ShotInputs, start: int, previous: Tensor | None) -> ShotInputs:
    """Return the inputs of the chunk at latent frame `start`, after the result `previous`.

    RoPE times are the same in every chunk: 0 to 2 for the source, 3 to 5 for the previous chunk
    [B, C, 3, h, w], and 6 to 8 for the target.
    """
    assert inputs.context is not None
    frames = slice(start, start + _CHUNK_SIZE)
    times = torch.arange(3.0 * _CHUNK_SIZE)[None].split(_CHUNK_SIZE, dim=1)
    source = inputs.context.select_frames(frames)
    context = [replace(source, times=times[0])]
    if previous is not None:
        context.append(replace(source, times=times[1], condition_latents=previous.float().cpu()))
    joined = LatentSequence.concatenate(context)
    latents = F.pad(joined.condition_latents, (0, 0, 0, 0, 0, 0, 0, _CONDITION_CHANNELS))
    return ShotInputs(
        target=replace(inputs.target.select_frames(frames), times=times[2]),
        context=replace(joined, condition_latents=latents),
    )


@dataclass(frozen=True)
class InSpatioWorld(ModelFamily):
    name = "inspatio_world"
    title = "InSpatio-World"
    checkpoint = CheckpointSpec(
        base_title="InSpatio-World 1.5",
        in_channels=WAN_LATENTS.channels + _CONDITION_CHANNELS,
        release="unmarked",
    )
    window_strategy = AutoregressiveChunks()
    guide_style = GUIDE_STYLE
    supports_reversed_time = True
    is_trainable = False

    sampling: SamplingConfig = SamplingConfig(steps=4, cfg=1.0, shift=5.0, solver="renoise")
    subject_distance: float = 4.0  # unused: the model reads no poses
    size: Size = (832, 480)
    frames: int = 81  # the default length; any other works

    @property
    def has_frozen_context(self) -> bool:
        return True

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        return nn.ModuleDict()

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return TransformerHooks()

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        if shot.stills:
            raise UnsupportedShotError("renders clips, got stills. Set kind to clip.")
        require_depth(shot.views)
        target = shot.target
        if any(view.clip for view in shot.views):
            source, indices = require_source_frames(shot)
            shot = replace(shot, source_indices=tuple(indices))
            target = target.with_fps(source.cameras.frame_rate)
        else:
            source = require_static_views(shot)
        target = require_constant_intrinsics(target, source=source.cameras)
        chunk_count = math.ceil(WAN_LATENTS.count_latent_frames(len(target)) / _CHUNK_SIZE)
        padded = torch.arange(WAN_LATENTS.count_video_frames(chunk_count * _CHUNK_SIZE))
        target = target[padded.clamp(max=len(target) - 1)]
        return replace(shot, target=target, views=(source,), normals=False)

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        (source,) = shot.views
        frame_count = len(shot.output_indices)
        padded = torch.arange(len(shot.target)).clamp(max=frame_count - 1)
        cameras = shot.target
        if source.clip:
            cameras = replace(
                cameras, times=source.cameras.times[list(shot.source_indices)][padded]
            )
        masks: list[Tensor] = []
        scores: list[Tensor] = []

        def iterate_images() -> Iterator[Tensor]:
            masks.clear()
            scores.clear()
            for frame in iterate_guide([source], cameras, GUIDE_STYLE, get_codec_device(codec)):
                masks.append(_downsample_mask(frame.coverage))
                scores.append(frame.source_coverage)
                yield frame.image

        make_stream = partial(FrameStream, len(cameras), cameras.size)
        guide = encode_stream(codec, make_stream(iterate_images))
        groups = get_latent_frame_indices(len(cameras), clip=True)
        mask = torch.stack(masks).cpu()[groups].transpose(0, 1)  # [4, F, h, w]
        shown = shot.source_indices or assign_source_images(torch.stack(scores).cpu())
        indices = [shown[index] for index in padded.tolist()]
        latents = encode_stream(codec, make_stream(lambda: (source.frames[i] for i in indices)))
        sequence = partial(LatentSequence.from_cameras, shot.target, clip=True)
        return ShotInputs(
            target=sequence(condition_latents=torch.cat([mask, guide])),
            context=sequence(condition_latents=latents),
        )


def assign_source_images(coverage: Tensor) -> list[int]:
    """Return the source image for each frame, from the pixels [T, N] that each image covers.

    A chunk shows the three images that cover most of it, one in each latent frame, matched so that
    their total coverage is greatest. With fewer than three images, each latent shows its best one.
    """
    stride = WAN_LATENTS.temporal_stride
    scores = F.pad(coverage, (0, 0, stride - 1, 0)).unflatten(0, (-1, stride)).sum(1)  # [F, N]
    assigned = scores.argmax(1).tolist()
    if coverage.shape[1] >= _CHUNK_SIZE:
        assigned = [index for chunk in scores.split(_CHUNK_SIZE) for index in _match_images(chunk)]
    return [assigned[(frame + stride - 1) // stride] for frame in range(len(coverage))]


def _match_images(scores: Tensor) -> tuple[int, ...]:
    """Assign distinct images to the latent frames of `scores` [3, N]. Ties go to lower indices."""
    best = sorted(scores.sum(0).argsort(descending=True, stable=True)[:_CHUNK_SIZE].tolist())
    return max(permutations(best), key=lambda order: int(scores[:, order].trace()))


def _downsample_mask(coverage: Tensor) -> Tensor:
    """Reduce `coverage` [H, W] to [h, w] in [-1, 1], bilinearly without antialiasing."""
    signs = coverage[None, None].float() * 2 - 1
    return F.interpolate(signs, scale_factor=1 / WAN_LATENTS.spatial_stride, mode="bilinear")[0, 0]
