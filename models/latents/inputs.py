"""A shot as tensors: every input of the forward pass except the noise and the prompt."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor

from ...camera.cameras import Cameras
from ...camera.geometry.rays import compute_plucker_rays
from ...utils.types import Size
from .spec import WAN_LATENTS

PLUCKER_CHANNELS = 6
RAY_CHANNELS = PLUCKER_CHANNELS * WAN_LATENTS.temporal_stride  # per pixel of a latent frame
RAY_PATCH_DIM = RAY_CHANNELS * WAN_LATENTS.token_stride**2  # per token
MAX_RAY_CHUNK_TOKENS = 4096  # the most tokens whose rays are in memory at once

# Tensor keys of the training cache's stored format, in the order of LatentSequence's fields.
_SEQUENCE_KEYS = ("c2w", "intrinsics", "times", "known")
_CONDITION_PREFIX = "condition."


def get_latent_frame_indices(frame_count: int, clip: bool) -> Tensor:
    """Return the video frame indices [F, 4] of each latent frame. Padding repeats the last."""
    stride = WAN_LATENTS.temporal_stride
    if not clip:
        return torch.arange(frame_count)[:, None].expand(-1, stride)
    indices = torch.arange(stride * WAN_LATENTS.count_latent_frames(frame_count)) - (stride - 1)
    return indices.clamp(0, frame_count - 1).reshape(-1, stride)


def pack_plucker_rays(cameras: Cameras) -> Tensor:
    """Return a clip's rays [1, 24, F, H, W], in the layout of ComfyUI's Fun Camera nodes."""
    indices = get_latent_frame_indices(len(cameras), clip=True)
    rays = compute_plucker_rays(cameras.c2w[indices], cameras.intrinsics[indices], cameras.size)
    return rays.flatten(1, 2).transpose(0, 1)[None]


@dataclass(frozen=True, eq=False)
class LatentSequence:
    """Latent frames, each with the normalized cameras of its four video frames."""

    c2w: Tensor  # [B, F, 4, 4, 4]
    intrinsics: Tensor  # [B, F, 4, 4]
    times: Tensor  # [B, F], RoPE's time coordinate
    condition_latents: Tensor  # [B, C, F, h, w]: context latents, or channels appended to the noise

    @staticmethod
    def from_cameras(
        cameras: Cameras, *, clip: bool, condition_latents: Tensor, times: Tensor | None = None
    ) -> LatentSequence:
        """Build a batch of one from latents [C, F, h, w]. `times` [F] defaults to 0, 1, 2..."""
        indices = get_latent_frame_indices(len(cameras), clip)
        times = torch.arange(len(indices)) if times is None else times
        tensors = (cameras.c2w[indices], cameras.intrinsics[indices], times, condition_latents)
        return LatentSequence(*(tensor.float().cpu()[None] for tensor in tensors))

    @staticmethod
    def concatenate(sequences: Sequence[LatentSequence]) -> LatentSequence:
        """Concatenate `sequences` along the frame axis."""
        return LatentSequence(
            c2w=torch.cat([part.c2w for part in sequences], dim=1),
            intrinsics=torch.cat([part.intrinsics for part in sequences], dim=1),
            times=torch.cat([part.times for part in sequences], dim=1),
            condition_latents=torch.cat([part.condition_latents for part in sequences], dim=2),
        )

    def select_frames(self, frames: slice) -> LatentSequence:
        """Return the latent frames in the range `frames`."""
        return LatentSequence(
            c2w=self.c2w[:, frames],
            intrinsics=self.intrinsics[:, frames],
            times=self.times[:, frames],
            condition_latents=self.condition_latents[:, :, frames],
        )

    @property
    def frame_count(self) -> int:
        return self.times.shape[1]

    @property
    def token_grid(self) -> tuple[int, int]:
        """The rows and columns of tokens in a frame."""
        height, width = self.condition_latents.shape[3:]
        return height // WAN_LATENTS.patch_size, width // WAN_LATENTS.patch_size

    @property
    def tokens_per_frame(self) -> int:
        rows, columns = self.token_grid
        return rows * columns

    @property
    def token_count(self) -> int:
        return self.frame_count * self.tokens_per_frame

    @property
    def size(self) -> Size:
        """The image size (W, H) in pixels."""
        rows, columns = self.token_grid
        return columns * WAN_LATENTS.token_stride, rows * WAN_LATENTS.token_stride

    def iterate_rays(self, dtype: torch.dtype) -> Iterator[Tensor]:
        """Yield full-resolution rays [B, f, 24, H, W], in chunks of f frames to bound memory.

        Channel 4c + k holds Plücker component c of the latent frame's video frame k.
        """
        chunk_size = max(1, MAX_RAY_CHUNK_TOKENS // self.tokens_per_frame)
        chunks = (tensor.split(chunk_size, dim=1) for tensor in (self.c2w, self.intrinsics))
        for c2w, intrinsics in zip(*chunks, strict=True):
            yield compute_plucker_rays(c2w, intrinsics, self.size).flatten(2, 3).to(dtype)

    def iterate_ray_patches(self, dtype: torch.dtype) -> Iterator[Tensor]:
        """Yield the chunks of `iterate_rays` as token patches [B, l, RAY_PATCH_DIM]."""
        for rays in self.iterate_rays(dtype):
            patches = F.pixel_unshuffle(rays, WAN_LATENTS.token_stride)
            yield rearrange(patches, "b f k r c -> b (f r c) k")

    def iterate_frame_rays(self) -> Iterator[Tensor]:
        """Yield the float32 rays [B, 6, H, W] of each latent frame's first camera."""
        for c2w, intrinsics in zip(self.c2w.unbind(1), self.intrinsics.unbind(1), strict=True):
            yield compute_plucker_rays(c2w[:, :1], intrinsics[:, :1], self.size)[:, :, 0]


@dataclass(frozen=True, eq=False)
class ShotInputs:
    """The target frames to denoise, and any context frames that follow them in the sequence."""

    target: LatentSequence
    context: LatentSequence | None = None
    modality_count: int = 1  # 2 if normal latents follow the RGB latents, with the same cameras
    conditions: Mapping[str, Tensor] = field(default_factory=dict)  # a family's own, each [B, ...]

    @property
    def latent_shape(self) -> tuple[int, int, int, int]:
        """The shape [C, F, h, w] of the latents to denoise."""
        height, width = self.target.condition_latents.shape[3:]
        return WAN_LATENTS.channels, self.modality_count * self.target.frame_count, height, width

    @property
    def token_count(self) -> int:
        context_tokens = self.context.token_count if self.context else 0
        return self.modality_count * self.target.token_count + context_tokens

    def to(self, device: torch.device | str) -> ShotInputs:
        tensors = {key: tensor.to(device) for key, tensor in self.to_tensors().items()}
        return ShotInputs.from_tensors(tensors, self.modality_count)

    def to_tensors(self) -> dict[str, Tensor]:
        """Return every tensor by its stored key, batch first, for saving and collating."""
        tensors = {_CONDITION_PREFIX + name: tensor for name, tensor in self.conditions.items()}
        for role, part in (("target", self.target), ("context", self.context)):
            if part is not None:
                values = (part.c2w, part.intrinsics, part.times, part.condition_latents)
                keys = (f"{role}.{key}" for key in _SEQUENCE_KEYS)
                tensors.update(zip(keys, values, strict=True))
        return tensors

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor], modality_count: int) -> ShotInputs:
        """Invert `to_tensors`."""

        def read_sequence(role: str) -> LatentSequence:
            return LatentSequence(*(tensors[f"{role}.{key}"] for key in _SEQUENCE_KEYS))

        context = read_sequence("context") if "context.known" in tensors else None
        conditions = {
            key.removeprefix(_CONDITION_PREFIX): tensor
            for key, tensor in tensors.items()
            if key.startswith(_CONDITION_PREFIX)
        }
        return ShotInputs(read_sequence("target"), context, modality_count, conditions)
