"""Converts the image, mask and depth inputs of several nodes to views and reference images."""

from collections.abc import Iterable
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ..camera import CameraError, Cameras
from ..camera.cameras import make_timestamps
from ..camera.geometry.intrinsics import has_same_aspect_ratio
from ..camera.images.subject_masks import is_background_mask
from ..camera.plates import ReferenceImage, normalize_depth, plates
from ..media.image_ops import resize_images
from ..models import ShotError, View
from .depth_inputs import DepthInput as DepthInput
from .depth_inputs import make_depth_socket, read_depth_maps
from .schema import make_float_input

_PLACEHOLDER_MASK_SHAPE = (64, 64)  # Load Image gives zeros of this shape for an opaque image


def make_megapixels_input(default: float, advice: str) -> io.Input:
    """Build the `megapixels` widget, which limits the size at which an input is kept."""
    tooltip = f"Larger images are reduced to this area as they are decoded. {advice}"
    return make_float_input(
        "megapixels", default=default, min=0.001, max=17, step=0.01, advanced=True, tooltip=tooltip
    )


def make_mask_marks_input(**options: Any) -> io.Input:
    """Build the `mask_marks` widget, which `parse_subject_mask` interprets."""
    return io.Combo.Input(
        "mask_marks",
        ["auto", "subject", "background"],
        tooltip="What the white part of the mask is. auto takes Load Image's mask as the "
        "background, and judges any other by the image's border and corners.",
        **options,
    )


def make_image_input() -> io.Input:
    """Build the optional `image` input of Edit Path and Preview Cameras."""
    return io.Image.Input(
        "image",
        optional=True,
        tooltip="A photo or video without cameras. It is placed at the first frame of the path.",
    )


def make_depth_input() -> io.Input:
    """Build the optional `depth` input of Edit Path and Preview Cameras."""
    return make_depth_socket("Turns the image, or else the first view, into a point cloud.")


def parse_subject_mask(
    mask: Tensor | None, images: Tensor, mask_marks: str, is_transparency: bool
) -> Tensor | None:
    """Return `mask` as [N, H, W] with 1 on the subject of `images` [N, H, W, C].

    `is_transparency` means that it is known to come from Load Image. Return None if it only says
    that the image is opaque.
    """
    if mask is None:
        return None
    if not mask.any() and (is_transparency or mask.shape[-2:] == _PLACEHOLDER_MASK_SHAPE):
        return None
    masks = _fit_masks(mask, images)
    if mask_marks == "auto":
        is_inverted = is_transparency or is_background_mask(masks[0], images[0].cpu())
    else:
        is_inverted = mask_marks == "background"
    return 1 - masks if is_inverted else masks


def _fit_masks(mask: Tensor, images: Tensor) -> Tensor:
    """Resize and expand `mask` [N or 1, h, w] or [h, w] to the shape [N, H, W] of `images`."""
    masks = mask.float().cpu().reshape(-1, *mask.shape[-2:])
    count, height, width = images.shape[:3]
    mask_size = (masks.shape[2], masks.shape[1])
    if not has_same_aspect_ratio(mask_size, (width, height)) or len(masks) not in (1, count):
        raise ShotError(
            f"mask has shape {list(masks.shape)}, but images has shape {[count, height, width]}. "
            "Connect one mask, or one per image, of the same size as the images."
        )
    resized = resize_images(masks[..., None], (width, height))[..., 0]
    return resized.clamp(0, 1).expand(count, height, width)


def apply_transparency_mask(images: Tensor, mask: Tensor | None) -> Tensor:
    """Return `images` [N, H, W, C] on the CPU, as RGBA if `mask` has any transparent pixel.

    `mask` is [N or 1, H, W] or [H, W], and follows Load Image: 1 is transparent.
    """
    images = images.cpu()
    if mask is None or not mask.any():  # for an opaque image, Load Image gives 64x64 zeros
        return images
    return torch.cat([images[..., :3], 1 - _fit_masks(mask, images)[..., None]], dim=-1)


def collect_views(views: Iterable[View | None], image: Tensor | None = None) -> tuple[View, ...]:
    """Return the connected `views`, preceded by `image` [N, H, W, C] as a view without cameras."""
    image_view = None if image is None else View(image, clip=len(image) > 1)
    return tuple(view for view in (image_view, *views) if view is not None)


def build_reference_images(
    views: tuple[View, ...], depth: DepthInput | None, path: Cameras
) -> list[ReferenceImage]:
    """Return one reference image per frame of `views`. `depth` belongs to the first view."""
    if depth is not None and not views:
        raise CameraError("depth is connected without its image. Also connect image or a view.")
    references = []
    for index, view in enumerate(views):
        if depth is not None and index == 0:
            depth_maps: Tensor | None = _to_relative_depth(depth, view)
        else:
            depth_maps = _get_view_depth(view)
        references += plates(view.frames, view.cameras, depth_maps, _get_view_times(view, path))
    return references


def _get_view_times(view: View, path: Cameras) -> Tensor | None:
    """Return the timestamps [N] of a clip in shot time, or None for stills."""
    if not view.clip:
        return None
    if view.cameras is not None and view.fps is None:
        return view.start + view.cameras.times - view.cameras.times[0]
    return view.start + make_timestamps(len(view.frames), view.fps or path.fps)


def _get_view_depth(view: View) -> Tensor | None:
    """Return the view's own depth maps [N, H, W] in units of the subject distance, if any."""
    distance = 1.0 if view.cameras is None else view.cameras.subject_distance
    if view.depth is None or distance is None:
        return None
    return (view.depth / distance).masked_fill_(view.depth == 0, torch.inf)


def _to_relative_depth(depth: DepthInput, view: View) -> Tensor:
    """Return depth maps [N, H, W] in units of the subject distance."""
    depth_maps = read_depth_maps(depth)
    if isinstance(depth, Tensor):
        return depth_maps
    depth_maps = depth_maps.masked_fill(depth_maps == 0, torch.inf)
    if "extrinsics" in depth and view.cameras and view.cameras.subject_distance:
        return depth_maps / view.cameras.subject_distance  # posed depth is in its cameras' units
    return normalize_depth(depth_maps)
