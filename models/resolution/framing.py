"""Choosing a render size, and fitting images and intrinsics to it."""

import itertools
import math
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from ...camera.cameras import Cameras
from ...camera.geometry.intrinsics import SENSOR_WIDTH_MM
from ...media.image_ops import composite_over_white, compute_center_crop
from ...utils.types import Size
from ..latents.spec import WAN_LATENTS

_CHUNK_FRAMES = 4  # the most source frames that are copied at once


@dataclass(frozen=True)
class ImageFraming:
    """A center crop to the aspect ratio of `aspect`, followed by a resize to `size`."""

    aspect: Size
    size: Size

    def fit_cameras(self, cameras: Cameras) -> Cameras:
        return cameras.crop(*compute_center_crop(cameras.size, self.aspect)).resize(self.size)

    def fit_frames(self, frames: Tensor) -> Tensor:
        """Fit `frames` [N, H, W, 3 or 4], and composite them over white."""
        cropped = self._crop_images(frames)
        if get_image_size(cropped) == self.size:
            return composite_over_white(cropped.float())
        output = frames.new_empty(len(frames), *self.size[::-1], 3, dtype=torch.float32)
        for chunk, result in zip(
            cropped.split(_CHUNK_FRAMES), output.split(_CHUNK_FRAMES), strict=True
        ):
            rgb = composite_over_white(chunk.float()).movedim(-1, 1)
            result.copy_(self._resize_bilinear(rgb).movedim(1, -1))
        return output

    def fit_depth(self, depth: Tensor) -> Tensor:
        """Fit `depth` [N, H, W] without blending across its edges."""
        cropped = self._crop_images(depth)[:, None].float()
        return F.interpolate(cropped, self.size[::-1], mode="nearest-exact")[:, 0]

    def fit_mask(self, mask: Tensor) -> Tensor:
        """Fit `mask` [N, H, W] in [0, 1]."""
        return self._resize_bilinear(self._crop_images(mask)[:, None].float())[:, 0].clamp(0, 1)

    def _crop_images(self, images: Tensor) -> Tensor:
        left, top, (width, height) = compute_center_crop(get_image_size(images), self.aspect)
        return images[:, top : top + height, left : left + width]

    def _resize_bilinear(self, images: Tensor) -> Tensor:
        return F.interpolate(images, self.size[::-1], mode="bilinear", antialias=True)


def get_image_size(images: Tensor) -> Size:
    """Return the (W, H) of `images` [N, H, W, ...]."""
    return images.shape[2], images.shape[1]


def compute_render_size(aspect: Size, trained_size: Size) -> Size:
    """Return the valid size near the area of `trained_size` whose shape is nearest `aspect`."""
    stride = WAN_LATENTS.token_stride
    scale = math.sqrt(math.prod(trained_size) / math.prod(aspect))
    token_counts = (round(side * scale / stride, 6) for side in aspect)
    widths, heights = (
        [stride * max(1, rounding(count)) for rounding in (math.floor, math.ceil)]
        for count in token_counts
    )

    def measure_error(size: Size) -> tuple[float, int]:
        distortion = abs(math.log(size[0] * aspect[1] / (size[1] * aspect[0])))
        return distortion, abs(math.prod(size) - math.prod(trained_size))

    return min(itertools.product(widths, heights), key=measure_error)


def change_aspect_ratio(cameras: Cameras, size: Size) -> Cameras:
    """Give `cameras` images of `size`, with the same field of view across the longer side."""
    centered = cameras.intrinsics - _get_center_offset(cameras, cameras.size)
    intrinsics = centered * (max(size) / max(cameras.size)) + _get_center_offset(cameras, size)
    return replace(cameras, intrinsics=intrinsics, size=size)


def compute_focal_lengths(cameras: Cameras) -> Tensor:
    """Return focal lengths [N] in millimeters, on a full-frame sensor across the longer side."""
    axis = int(cameras.size[1] > cameras.size[0])
    return cameras.intrinsics[:, axis] * SENSOR_WIDTH_MM / cameras.size[axis]


def _get_center_offset(cameras: Cameras, size: Size) -> Tensor:
    return cameras.intrinsics.new_tensor([0, 0, size[0] / 2, size[1] / 2])
