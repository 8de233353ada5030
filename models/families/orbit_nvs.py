"""OrbitNVS (arXiv 2603.19613): an orbit as video inpainting, with jointly generated normals.

Camera adapters scale and shift the hidden states before the first block and inside each block. The
normal branch is the same network on a second sequence of latents, which shares the RGB sequence's
rays, positions and references, and interacts with it in self-attention.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from ...camera.cameras import Cameras
from ...camera.geometry.poses import compute_pose_distances
from ...camera.trajectory.interpolation import interpolate_cameras
from ...utils.types import Size
from ..caching.planner import CacheSpec
from ..errors import UnsupportedShotError
from ..latents.codec import LatentCodec, encode_masked_video
from ..latents.inputs import RAY_PATCH_DIM, LatentSequence, ShotInputs
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import PathAnchoredWindows
from .base import ForwardContext, ModelFamily, zero_module
from .checkpoint_spec import CheckpointSpec
from .constraints import require_static_views

_CAMERA_FEATURES = "camera_features"


@dataclass(frozen=True)
class OrbitNVS(ModelFamily):
    name = "orbit_nvs"
    title = "OrbitNVS"
    checkpoint = CheckpointSpec(base_title="Wan 2.1 I2V", in_channels=36)
    window_strategy = PathAnchoredWindows()
    default_prompt = "The camera circles a still object and shows it from every side."

    sampling: SamplingConfig = SamplingConfig(steps=40, cfg=5.0, shift=3.0, solver="unipc")
    subject_distance: float = 4.0
    size: Size = (448, 448)
    frames: int = 61
    width: int = 256  # of the adapters; at the model's dimension they would outweigh the model
    normals: bool = True  # whether the normal branch was trained

    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        return _OrbitNVSLayers(config, self.width, self.normals, ops)

    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        return OrbitNVSHooks(context)

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        # Hidden features only: the scales and shifts would take 9.8 GiB at the paper's size.
        numel = (config.blocks + 1) * inputs.target.token_count * self.width
        return [CacheSpec(_CAMERA_FEATURES, numel)]

    def estimate_activation_numel(self, config: WanConfig) -> int:
        return 4 * self.width

    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        references = require_static_views(shot)
        shot = replace(shot, normals=self.normals and shot.normals)
        if shot.stills:
            shot = self._stills_to_clip(shot, references.cameras)
        indices = shot.find_frame_indices(references.cameras)
        _validate_reference_indices(indices)
        # Frame 0's image comes first, which makes it the reference camera and CLIP's input.
        return replace(shot, views=(references[torch.tensor(indices).argsort()],))

    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        (references,) = shot.views
        indices = [index or 0 for index in shot.find_frame_indices(references.cameras)]
        condition = self._encode_condition(codec, references.frames, indices, len(shot.target))
        cameras = shot.normalize_cameras(shot.target, self.subject_distance)
        target = LatentSequence.from_cameras(cameras, clip=True, condition_latents=condition)
        return ShotInputs(target, modality_count=1 + shot.normals)

    def _encode_condition(
        self, codec: LatentCodec, images: Tensor, frame_indices: list[int], frame_count: int
    ) -> Tensor:
        """Return the channels [C, F, h, w] that the base reads after the noise."""
        return encode_masked_video(codec, images, frame_indices, frame_count)

    def _stills_to_clip(self, shot: ResolvedShot, references: Cameras) -> ResolvedShot:
        """Build one clip whose path passes through every reference and requested still."""
        keys = Cameras.concatenate([references, shot.target])
        keys = replace(keys, subject_distance=shot.subject_distance)
        first_matches = replace(shot, target=keys).find_frame_indices(keys)
        keys = keys[[index for index, match in enumerate(first_matches) if index == match]]
        distances = compute_pose_distances(keys, keys, shot.subject_distance)
        tour = keys[_find_nearest_neighbor_tour(distances)]
        path = interpolate_cameras(tour, max(self.frames, len(tour)))
        clip = replace(shot, target=path, stills=False)
        indices = tuple(index or 0 for index in clip.find_frame_indices(shot.target))
        return replace(clip, output_indices=indices)


def _validate_reference_indices(indices: list[int | None]) -> None:
    """Require the references to lie on distinct target frames, including frame 0."""
    if None in indices:
        raise UnsupportedShotError(
            "places each photo on the target path, but no frame has the pose and lens of photo "
            f"{indices.index(None)}. Use a path that passes through every photo's camera, or set "
            "kind to stills, which are joined to the photos for you."
        )
    if 0 not in indices:
        raise UnsupportedShotError(
            f"needs a photo at the path's first frame, but the photos are at frames {indices}. "
            "Start the path at a photo."
        )
    if len(set(indices)) < len(indices):
        raise UnsupportedShotError(
            "takes one photo for a frame, and two have the same camera, that of frame "
            f"{max(indices, key=indices.count)}. Remove one."
        )


def _find_nearest_neighbor_tour(distances: Tensor) -> list[int]:
    """Order N cameras greedily by their pairwise `distances` [N, N], starting at camera 0."""
    distances = distances.clone()
    tour = [0]
    while len(tour) < len(distances):
        distances[:, tour[-1]] = torch.inf
        tour.append(int(distances[tour[-1]].argmin()))
    return tour


class OrbitNVSHooks(TransformerHooks):
    def __init__(self, context: ForwardContext) -> None:
        self.context = context

    def post_patch_embedding(self, x: Tensor) -> Tensor:
        if self.context.inputs.modality_count == 2:
            is_normal = torch.arange(2, dtype=x.dtype, device=x.device)[None, :, None]
            modality_embedding = self.context.layers.branch(is_normal)  # [1, 2, D]
            x = (x.unflatten(1, (2, -1)) + modality_embedding[:, :, None]).flatten(1, 2)
        return self._apply_adapter(self.context.layers.first, x)

    def post_self_attention(self, block_index: int, x: Tensor) -> Tensor:
        return self._apply_adapter(self.context.layers.blocks[block_index], x)

    def _apply_adapter(self, adapter: Any, x: Tensor) -> Tensor:
        """Apply equation 6 to x [B, L, D], with one scale and shift for both modalities."""
        context = self.context
        hidden = context.cache.get_or_compute(
            _CAMERA_FEATURES,
            id(adapter),
            lambda: context.shard.shard_tokens(adapter(self._ray_embedding)),
        )
        shift, scale = adapter.out(hidden)[:, None].chunk(2, dim=-1)  # each [B, 1, L, D]
        modalities = x.unflatten(1, (context.inputs.modality_count, -1))
        return torch.addcmul(shift, modalities, 1 + scale).flatten(1, 2)

    @cached_property
    def _ray_embedding(self) -> Tensor:
        """The embedded rays [B, F, rows, columns, width]."""
        target = self.context.inputs.target
        chunks = map(self.context.layers.rays, target.iterate_ray_patches(self.context.dtype))
        return torch.cat(list(chunks), dim=1).unflatten(1, (target.frame_count, *target.token_grid))


class _OrbitNVSLayers(nn.Module):
    def __init__(self, config: WanConfig, width: int, has_normals: bool, ops: Any) -> None:
        super().__init__()
        self.rays = ops.Linear(RAY_PATCH_DIM, width)
        self.first = _CameraAdapter(config.dim, width, ops)
        self.blocks = nn.ModuleList(
            _CameraAdapter(config.dim, width, ops) for _ in range(config.blocks)
        )
        if has_normals:
            self.branch = ops.Linear(1, config.dim, bias=False)  # zero for RGB, learned for normals


class _CameraAdapter(nn.Module):
    def __init__(self, dim: int, width: int, ops: Any) -> None:
        super().__init__()
        self.conv1 = ops.Conv2d(width, width, 3, padding=1)
        self.conv2 = ops.Conv2d(width, width, 3, padding=1)
        self.out = zero_module(ops.Linear(width, 2 * dim))  # a 1x1 convolution: shift, then scale

    def forward(self, rays: Tensor) -> Tensor:
        """Convert `rays` [B, F, rows, columns, width] to the input [B, L, width] of `out`."""
        x = rearrange(rays, "b f r c k -> (b f) k r c")
        x = x + F.silu(self.conv1(x))
        x = x + F.silu(self.conv2(x))
        return rearrange(x, "(b f) k r c -> b (f r c) k", b=len(rays))
