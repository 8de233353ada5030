"""Conversion between frames and latents, for stills, clips and normal maps."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from ...camera.cameras import Cameras
from ..errors import ShotError
from ..shot import ResolvedShot
from .inputs import get_latent_frame_indices
from .spec import WAN_LATENTS

MIN_NORMAL_LENGTH = 0.5  # a shorter decoded normal is background, which is trained as zero
GRAY = 0.5  # the pixel value of unknown frames in Wan's image-to-video condition


class LatentCodec(Protocol):
    """Wan's VAE, or a codec with its contract. Latents are normalized, as the model reads them."""

    def encode(self, frames: Tensor) -> Tensor:
        """Encode one clip [4n + 1, H, W, 3] in [0, 1] to [C, n + 1, h, w]."""

    def decode(self, latents: Tensor) -> Tensor:
        """Invert `encode`."""


@dataclass(frozen=True, eq=False)
class RenderOutput:
    """Rendered frames, with their cameras and any normals."""

    frames: Tensor  # [N, H, W, 3] in [0, 1]
    cameras: Cameras  # in the user's world coordinates
    normals: Tensor | None  # [N, H, W, 3] unit vectors in `normal_axes`; zero on the background
    normal_axes: Tensor  # [3, 3] the reference camera's right, down and forward, in the world

    def to_opengl_normals(self) -> Tensor:
        """Return normals [N, H, W, 3] in each frame's view space: x right, y up, z backward."""
        if self.normals is None:
            raise ShotError("This shot has no normals. Render it with a family that has them.")
        flip = torch.tensor([1.0, -1.0, -1.0], dtype=torch.float64)
        to_view = self.normal_axes.T @ self.cameras.rotations * flip
        return self.normals @ to_view.to(self.normals)[:, None]


def encode_frames(codec: LatentCodec, frames: Tensor, clip: bool) -> Tensor:
    """Encode [N, H, W, 3] to [C, F, h, w]. A clip is padded to 4n + 1 with its last frame."""
    if not clip:
        return torch.cat([codec.encode(frame[None]) for frame in frames], dim=1)
    indices = torch.arange(WAN_LATENTS.pad_frame_count(len(frames))).clamp(max=len(frames) - 1)
    return codec.encode(frames if len(indices) == len(frames) else frames[indices])


def encode_masked_video(
    codec: LatentCodec, images: Tensor, frame_indices: list[int], frame_count: int
) -> Tensor:
    """Encode Wan's image-to-video condition [4 + C, F, h, w]: a mask, then the video's latents.

    The video has `images` [N, H, W, 3] at `frame_indices`, and is gray elsewhere.
    """
    padded_count = WAN_LATENTS.pad_frame_count(frame_count)
    video = images.new_full((padded_count, *images.shape[1:]), GRAY)
    video[frame_indices] = images
    latents = codec.encode(video)
    groups = get_latent_frame_indices(padded_count, clip=True)
    mask = torch.isin(groups, torch.tensor(frame_indices)).T.to(latents)  # [4, F]
    return torch.cat([mask[..., None, None].expand(-1, *latents.shape[1:]), latents])


def encode_target(
    shot: ResolvedShot, codec: LatentCodec, frames: Tensor, normals: Tensor | None = None
) -> Tensor:
    """Encode a training target as the latents [C, F, h, w] that `decode_shot` inverts.

    `frames` and world-space `normals` are [N, H, W, 3], one for each camera of `shot.target`.
    """
    modalities = [frames]
    if shot.normals:
        if normals is None:
            raise ShotError("The normal branch needs normals. Render them, or disable the branch.")
        modalities.append(normals @ shot.reference_camera.rotations[0].to(normals) / 2 + 0.5)
    return torch.cat([encode_frames(codec, part, not shot.stills) for part in modalities], dim=1)


def decode_shot(shot: ResolvedShot, codec: LatentCodec, latents: Tensor) -> RenderOutput:
    """Decode one batch item's `latents` [C, F, h, w] to the requested frames."""
    length = WAN_LATENTS.count_latent_frames(len(shot.target), clip=not shot.stills)
    expected = [length * (1 + shot.normals), *WAN_LATENTS.get_latent_grid(shot.target.size)]
    if list(latents.shape[1:]) != expected:
        raise ShotError(
            f"The latent's frames, height and width are {list(latents.shape[1:])}, but its shot "
            f"has {expected}. Decode it as it leaves the sampler, and resize the frames afterwards."
        )

    def decode_modality(part: Tensor) -> Tensor:
        if shot.stills:
            return torch.cat([codec.decode(part[:, [index]]) for index in shot.output_indices])
        frames = codec.decode(part)
        count = len(shot.output_indices)
        is_prefix = shot.output_indices == tuple(range(count))
        return frames[:count] if is_prefix else frames[list(shot.output_indices)]  # a list copies

    normals = None
    if shot.normals:
        vectors = decode_modality(latents[:, length:]) * 2 - 1
        norms = vectors.norm(dim=-1, keepdim=True)
        normals = torch.where(norms > MIN_NORMAL_LENGTH, vectors / norms, 0.0)
    return RenderOutput(
        frames=decode_modality(latents[:, :length]),
        cameras=shot.output_cameras,
        normals=normals,
        normal_axes=shot.reference_camera.rotations[0],
    )
