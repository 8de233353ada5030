"""Undistortion and 90-degree rotation of cameras with OpenCV's lens distortion model.

Distortion tensors are [N, 8]: k1, k2, p1, p2, k3, k4, k5, k6.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras
from .intrinsics import intrinsics_to_matrices

_NEGLIGIBLE_DISPLACEMENT = 0.5  # pixels at the output size; not worth resampling the image
_ZOOM_CANDIDATES = [1.002**step for step in range(350)]  # from 1 to 2
_PROBE_GRID_SHAPE = (17, 17)


@dataclass(frozen=True, eq=False)
class ImageUndistorter:
    """Downscales images and removes their lens distortion."""

    distorted_cameras: Cameras  # of the input images, at the output size
    pinhole_cameras: Cameras  # of the output images
    distortion: Tensor | None  # None if negligible

    @staticmethod
    def from_cameras(cameras: Cameras, distortion: Tensor | None, scale: float) -> ImageUndistorter:
        """Create an undistorter that multiplies each side by `scale`, capped at 1."""
        width, height = (max(1, round(side * min(scale, 1))) for side in cameras.size)
        resized = cameras.resize((width, height))
        if distortion is None or _is_negligible(resized, distortion):
            return ImageUndistorter(resized, resized, distortion=None)
        return ImageUndistorter(resized, _zoom_to_valid_region(resized, distortion), distortion)

    def __call__(self, images: Tensor, indices: Sequence[int]) -> Tensor:
        """Resample `images` [n, H, W, C] in [0, 1], taken by the cameras at `indices`."""
        size = self.distorted_cameras.size
        images = F.interpolate(images.movedim(-1, 1), size[::-1], mode="bicubic", antialias=True)
        if self.distortion is not None:
            intrinsics = [self.pinhole_cameras.intrinsics, self.distorted_cameras.intrinsics]
            parameters = torch.cat([*intrinsics, self.distortion], dim=1)[list(indices)]
            grid = torch.cat([_make_sampling_grid(size, tuple(row)) for row in parameters.tolist()])
            images = F.grid_sample(
                images.contiguous(), grid, "bicubic", padding_mode="border", align_corners=False
            )
        return images.clamp_(0, 1).movedim(1, -1)


def rotate_clockwise(cameras: Cameras, distortion: Tensor) -> tuple[Cameras, Tensor]:
    """Return the cameras and distortion of the same images rotated 90 degrees clockwise."""
    width, height = cameras.size
    fx, fy, cx, cy = cameras.intrinsics.unbind(-1)
    right, down, forward, position = cameras.c2w.unbind(-1)
    k1, k2, p1, p2, *higher_order = distortion.unbind(-1)
    rotated = replace(
        cameras,
        c2w=torch.stack([-down, right, forward, position], dim=-1),
        intrinsics=torch.stack([fy, fx, height - cy, cx], dim=-1),
        size=(height, width),
    )
    return rotated, torch.stack([k1, k2, p2, -p1, *higher_order], dim=-1)


def _is_negligible(cameras: Cameras, distortion: Tensor) -> bool:
    """Return whether `distortion` displaces no pixel by more than `_NEGLIGIBLE_DISPLACEMENT`."""
    if not distortion.any():
        return True
    points = _make_pixel_grid(cameras.size, _PROBE_GRID_SHAPE)
    distorted = _distort_pixels(points, cameras.intrinsics, cameras.intrinsics, distortion)
    return float((distorted - points).norm(dim=-1).max()) <= _NEGLIGIBLE_DISPLACEMENT


def _zoom_to_valid_region(cameras: Cameras, distortion: Tensor) -> Cameras:
    """Apply the smallest common zoom at which every output pixel samples inside its image."""
    points = _make_pixel_grid(cameras.size, _PROBE_GRID_SHAPE)
    bounds = torch.tensor(cameras.size)
    for zoom in _ZOOM_CANDIDATES:
        intrinsics = cameras.intrinsics * cameras.intrinsics.new_tensor([zoom, zoom, 1, 1])
        distorted = _distort_pixels(points, intrinsics, cameras.intrinsics, distortion)
        x, y = distorted.unflatten(1, _PROBE_GRID_SHAPE).unbind(-1)
        is_monotonic = (x.diff(dim=2) > 0).all() and (y.diff(dim=1) > 0).all()
        if is_monotonic and ((distorted >= 0) & (distorted <= bounds)).all():
            return replace(cameras, intrinsics=intrinsics)
    raise CameraError(
        "Cannot remove the lens distortion: it is not finite, uses k4 (which tools interpret in "
        "two ways), or requires cropping over half the image width. Undistort the images first."
    )


@lru_cache(maxsize=1)  # the images of a capture usually share their intrinsics
def _make_sampling_grid(size: Size, parameters: tuple[float, ...]) -> Tensor:
    """Return a `grid_sample` grid [1, H, W, 2].

    `parameters` concatenates the last three arguments of `_distort_pixels`, for one camera.
    """
    arguments = torch.tensor([parameters]).split([4, 4, 8], dim=1)
    distorted = _distort_pixels(_make_pixel_grid(size, size), *arguments)
    return (2 * distorted / torch.tensor(size) - 1).unflatten(1, size[::-1])


def _make_pixel_grid(size: Size, counts: Size) -> Tensor:
    """Return row-major points [P, 2], evenly spaced from the first pixel center to the last."""
    x = torch.linspace(0.5, size[0] - 0.5, counts[0])
    y = torch.linspace(0.5, size[1] - 0.5, counts[1])
    return torch.cartesian_prod(y, x).flip(-1)


def _distort_pixels(
    pixels: Tensor, pinhole_intrinsics: Tensor, distorted_intrinsics: Tensor, distortion: Tensor
) -> Tensor:
    """Map `pixels` [P, 2] of N pinhole cameras to pixels [N, P, 2] of the distorted cameras."""
    from kornia.geometry.calibration import distort_points  # lazy: slow to import, rarely needed

    return distort_points(
        pixels.expand(len(distorted_intrinsics), -1, -1),
        K=intrinsics_to_matrices(distorted_intrinsics).to(pixels),
        dist=distortion.to(pixels),
        new_K=intrinsics_to_matrices(pinhole_intrinsics).to(pixels),
    )
