"""SIFT matches between the keyframes of a clip or a photo set. Matching ignores the poses."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...media.image_ops import composite_over_white, limit_area, resize_images
from ..cameras import CameraError, Cameras
from ..geometry.intrinsics import resize_to_image
from ..geometry.two_view import Array, RayMatches

ProgressCallback = Callable[[int, int], object]  # completed and total steps

MIN_MATCH_COUNT = 16

_WORKING_AREA = 512 * 320  # pixels
_FEATURE_COUNT = 1000
_MAX_DISTANCE_RATIO = 0.9  # of the nearest descriptor to the second nearest
_MIN_CONTRAST = 0.01  # the standard deviation of a feature's patch
_KEYFRAME_STRIDE = 8
_KEYFRAME_ANGLE = math.radians(15)
_KEYFRAME_COUNT_RANGE = (12, 48)
_KEYFRAME_OFFSETS = (1, 3, 9)  # small offsets match reliably; large ones have parallax
_MAX_EXHAUSTIVE_COUNT = 8  # of keyframes, for which all pairs are matched


@dataclass(frozen=True, eq=False)
class FramePair:
    """The matches between two frames."""

    first: int
    second: int
    rays: RayMatches
    pose: Array  # [4, 4], from the first frame's camera to the second's
    focal_length: float  # of the second frame, in pixels at the working size
    positions: Array  # [M, 2] in the first frame, as fractions of its width and height


def fit_cameras_to_frames(cameras: Cameras, frames: Tensor) -> Cameras:
    """Validate `frames` [N, H, W, 3 or 4], which may be resized, and return their cameras."""
    if frames.ndim != 4 or frames.shape[3] not in (3, 4):
        raise CameraError(f"frames must have shape [N, H, W, 3 or 4], got {list(frames.shape)}.")
    if len(frames) != len(cameras):
        raise CameraError(
            f"Got {len(frames)} frames for {len(cameras)} cameras. Use the cameras that Decode or "
            "Render outputs with the frames."
        )
    return resize_to_image(cameras, (frames.shape[2], frames.shape[1]), "Each frame")


def select_keyframes(cameras: Cameras) -> list[int]:
    """Return evenly spaced frame indices, including the first and the last.

    Cameras that turn quickly get more, since features rarely match across a large angle.
    """
    forward = cameras.rotations[:, :, 2]
    total_angle = float((forward[1:] * forward[:-1]).sum(1).clamp(-1, 1).acos().sum())
    interval_count = max((len(cameras) - 1) / _KEYFRAME_STRIDE, total_angle / _KEYFRAME_ANGLE)
    count = min(int(np.clip(round(interval_count) + 1, *_KEYFRAME_COUNT_RANGE)), len(cameras))
    return [round(index) for index in np.linspace(0, len(cameras) - 1, count)]


@torch.no_grad()
def match_keyframes(
    frames: Tensor, cameras: Cameras, on_progress: ProgressCallback = lambda *_: None
) -> list[FramePair]:
    """Return the keyframe pairs of `frames` [N, H, W, 3 or 4] that have enough matches."""
    cameras = cameras.resize(limit_area(cameras.size, _WORKING_AREA))
    keyframes = select_keyframes(cameras)
    is_exhaustive = len(keyframes) <= _MAX_EXHAUSTIVE_COUNT
    offsets = range(1, len(keyframes)) if is_exhaustive else _KEYFRAME_OFFSETS
    features = {}
    pairs = []
    for position, second in enumerate(keyframes):
        image = composite_over_white(frames[second : second + 1].float().cpu())
        features[second] = _detect_features(resize_images(image, cameras.size))
        for first in (keyframes[position - offset] for offset in offsets if offset <= position):
            pixels = _match_features(features[first], features[second], cameras)
            if pixels.shape[1] >= MIN_MATCH_COUNT:
                pairs.append(_make_pair(first, second, pixels, cameras))
        on_progress(position + 1, len(keyframes))
    return pairs


def _detect_features(image: Tensor) -> tuple[Tensor, Tensor]:
    """Return the descriptors [F, 128] and affine frames [1, F, 2, 3] of `image` [1, H, W, 3]."""
    from kornia import feature  # lazy: it takes a second to import

    gray = image.mean(-1)[:, None].nan_to_num()
    if min(gray.shape[2:]) < 32 or gray.std() < _MIN_CONTRAST:
        return torch.empty(0, 128), torch.empty(1, 0, 2, 3)
    affine_frames, _, descriptors = feature.SIFTFeature(_FEATURE_COUNT)(gray)
    patches = feature.extract_patches_simple(gray, affine_frames, 8)[0]
    has_contrast = patches.flatten(1).std(1) > _MIN_CONTRAST
    return descriptors[0, has_contrast], affine_frames[:, has_contrast]


def _match_features(
    first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor], cameras: Cameras
) -> Tensor:
    """Return the pixels [2, M, 2] of the matches that agree with their neighbors (AdaLAM)."""
    from kornia.feature import match_adalam

    if min(len(first[0]), len(second[0])) < MIN_MATCH_COUNT:
        return torch.empty(2, 0, 2)
    shape = cameras.size[::-1]
    _, indices = match_adalam(first[0], second[0], first[1], second[1], hw1=shape, hw2=shape)
    # Where no neighborhood agrees, AdaLAM returns unverified matches. Lowe's test removes them.
    distances = torch.cdist(first[0][indices[:, 0]], second[0]).topk(2, largest=False).values
    indices = indices[distances[:, 0] < _MAX_DISTANCE_RATIO * distances[:, 1]]
    centers = [first[1][0, indices[:, 0], :, 2], second[1][0, indices[:, 1], :, 2]]
    return torch.stack(centers).double() + 0.5  # kornia's first pixel center is 0


def _make_pair(first: int, second: int, pixels: Tensor, cameras: Cameras) -> FramePair:
    focal_lengths, principal_points = cameras.intrinsics[[first, second], None].split(2, dim=-1)
    rays = torch.nn.functional.pad((pixels - principal_points) / focal_lengths, (0, 1), value=1)
    return FramePair(
        first,
        second,
        rays=RayMatches(rays[0].numpy(), rays[1].numpy()),
        pose=torch.linalg.solve(cameras.c2w[second], cameras.c2w[first]).numpy(),
        focal_length=float(focal_lengths[1].mean()),
        positions=pixels[0].numpy() / cameras.size,
    )
