"""Reference images ("plates") that the preview and the path editor display in the scene."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..media.image_ops import composite_over_white, compute_center_crop, crop_and_resize, to_uint8
from ..utils.types import Size
from .cameras import CameraError, Cameras

_MAX_DEPTH = 50.0  # in subject distances; also the depth of the sky
_FAR_TO_NEAR_RATIO = 5.0  # the depth of black over the depth of white, in a depth image
_ASPECT_RATIO_TOLERANCE = 0.05  # relative, between an image and its depth map


@dataclass(frozen=True, eq=False)
class ReferenceImage:
    """An image with an optional camera, depth map and timestamp."""

    image: Tensor  # [H, W, 3 or 4] in [0, 1]
    camera: Cameras | None = None  # None: the first camera of the path
    depth: Tensor | None = None  # [h, w] z-depth, in subject distances
    time: float | None = None  # for a video frame: seconds after the first frame of the path

    def get_camera(self, path: Cameras) -> Cameras:
        """Return the camera of this image, cropped and resized to `path.size`."""
        if self.camera is None:
            return path[0]
        height, width = self.image.shape[:2]
        return self.camera.resize((width, height)).fit(path.size)

    def resize_pixels(self, size: Size) -> Tensor:
        """Crop and resize the image to `size`, and return uint8 [H, W, 3] over white."""
        image = crop_and_resize(self.image[None].float().cpu(), size)[0]
        return to_uint8(composite_over_white(image)).contiguous()

    def resize_depth(self, size: Size) -> Tensor | None:
        """Crop and resize the depth map, if any, to `size`, and return [H, W].

        Sampling is nearest-neighbor, because blending across depth edges creates flying pixels.
        """
        if self.depth is None:
            return None
        source_size = (self.depth.shape[1], self.depth.shape[0])
        left, top, (width, height) = compute_center_crop(source_size, size)
        crop = self.depth[None, None, top : top + height, left : left + width].float().cpu()
        depth = F.interpolate(crop, size[::-1], mode="nearest-exact")[0, 0]
        return torch.where(depth > 0, depth, _MAX_DEPTH).clamp(max=_MAX_DEPTH)


def plates(
    pictures: Tensor,
    cameras: Cameras | None = None,
    depth: Tensor | None = None,
    times: Tensor | None = None,
) -> list[ReferenceImage]:
    """Create one reference image for each of `pictures` [N, H, W, 3 or 4].

    `depth` [N, h, w] is in subject distances, and `times` [N] in seconds.
    """
    if pictures.ndim != 4 or pictures.shape[3] not in (3, 4) or not pictures.is_floating_point():
        raise CameraError(
            f"pictures must be floats [N, H, W, 3 or 4], got {pictures.dtype} {[*pictures.shape]}."
        )
    for label, values in (("cameras", cameras), ("depth maps", depth), ("times", times)):
        if values is not None and len(values) != len(pictures):
            raise CameraError(
                f"Got {len(values)} {label} for {len(pictures)} images. Provide one per image."
            )
    if depth is not None:
        _validate_depth_shape(depth, pictures)
    return [
        ReferenceImage(
            image=image,
            camera=None if cameras is None else cameras[index],
            depth=None if depth is None else depth[index],
            time=None if times is None else float(times[index]),
        )
        for index, image in enumerate(pictures)
    ]


def normalize_depth(depth: Tensor) -> Tensor:
    """Convert `depth` [N, H, W] in any unit to subject distances.

    The subject distance is the median depth at the center of the first map.
    """
    height, width = depth.shape[1:]
    center = depth[0, height * 2 // 5 : height * 3 // 5 + 1, width * 2 // 5 : width * 3 // 5 + 1]
    valid_depths = center[center.isfinite() & (center > 0)]
    if not len(valid_depths):
        raise CameraError(
            "depth has no finite positive value at the center of the image. Use another depth map."
        )
    return depth / valid_depths.median()


def image_to_depth(images: Tensor) -> Tensor:
    """Convert disparity `images` [N, H, W, C] (near is white) to subject distances [N, H, W]."""
    disparity = images[..., :3].float().mean(-1)
    if not 0 <= disparity.min() <= disparity.max() <= 1:
        raise CameraError(
            f"A depth image must range from 0 (far) to 1 (near), got {disparity.min():g} to "
            f"{disparity.max():g}. Normalize it, or connect Depth Anything 3's geometry directly."
        )
    return normalize_depth(1 / (1 + (_FAR_TO_NEAR_RATIO - 1) * disparity))


def _validate_depth_shape(depth: Tensor, images: Tensor) -> None:
    height, width = images.shape[1:3]
    depth_height, depth_width = depth.shape[1:3]
    if abs(depth_width * height / (depth_height * width) - 1) > _ASPECT_RATIO_TOLERANCE:
        raise CameraError(
            f"depth is {depth_width}x{depth_height}, which does not match the aspect ratio of the "
            f"{width}x{height} image. Use the uncropped depth map of this image."
        )
