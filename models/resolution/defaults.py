"""Replacing a shot's DEFAULT aspect ratio, lens, length and rate with those of its input."""

from dataclasses import dataclass, replace

import torch

from ...camera.cameras import Cameras
from ...camera.geometry.intrinsics import has_same_aspect_ratio
from ...camera.scene import Origin
from ...media.image_ops import compute_center_crop, is_rounded_size
from ...utils.types import Size
from ..shot import Shot, View
from .framing import ImageFraming, change_aspect_ratio, compute_render_size, get_image_size
from .timeline import apply_default_timeline


@dataclass(frozen=True)
class TrainedFormat:
    """The image size and the length that a model renders best."""

    size: Size
    frame_count: int


def apply_defaults(shot: Shot, trained: TrainedFormat) -> Shot:
    """Take each DEFAULT of the cameras from the first view, or else from `trained`."""
    shot = _apply_default_lens(_apply_default_aspect_ratio(shot, trained.size))
    shot = replace(shot, target=_apply_default_start(shot))
    clip = None if shot.stills else _find_source_clip(shot)
    return replace(shot, target=apply_default_timeline(shot.target, clip, trained.frame_count))


def choose_framing(shot: Shot, trained_size: Size) -> tuple[Shot, ImageFraming]:
    """Keep a specified size. Replace any other with the trained area at its aspect ratio.

    A clip is stretched by the rounding to tokens, not cropped, so that the result aligns with its
    source. The returned shot's target then covers the clip's whole image.
    """
    aspect = shot.target.size
    is_specified = shot.target.scene.size_origin is Origin.SPECIFIED
    size = aspect if is_specified else compute_render_size(aspect, trained_size)
    clip = _find_source_clip(shot)
    if clip and clip.source_size and is_rounded_size(size, clip.source_size):
        target = shot.target
        if not has_same_aspect_ratio(target.size, clip.source_size):
            target = _extend_image(target, clip.source_size)
        aspect = get_image_size(clip.frames)
        shot = replace(shot, target=target.resize(aspect))
    return shot, ImageFraming(aspect if clip else size, size)


def _extend_image(cameras: Cameras, size: Size) -> Cameras:
    """Return cameras with images of `size`, whose center crop is the image of `cameras`."""
    left, top, crop_size = compute_center_crop(size, cameras.size)
    return cameras.resize(crop_size).crop(-left, -top, size)


def _apply_default_aspect_ratio(shot: Shot, trained_size: Size) -> Shot:
    target = shot.target
    shared_aspect = None
    if target.scene.size_origin is Origin.DEFAULT:
        shared_aspect = get_image_size(shot.views[0].frames) if shot.views else trained_size
        origin = Origin.READ if shot.views else Origin.DEFAULT
        target = change_aspect_ratio(target, shared_aspect).with_scene(size_origin=origin)
    views = tuple(_size_view_cameras(view, shared_aspect) for view in shot.views)
    return replace(shot, target=target, views=views)


def _size_view_cameras(view: View, aspect: Size | None) -> View:
    """Make cameras of a DEFAULT size describe the center crop of the view at `aspect`."""
    if view.cameras is None or view.cameras.scene.size_origin is not Origin.DEFAULT:
        return view
    size = get_image_size(view.frames)
    left, top, crop_size = compute_center_crop(size, aspect or size)
    return replace(
        view, cameras=change_aspect_ratio(view.cameras, crop_size).crop(-left, -top, size)
    )


def _apply_default_lens(shot: Shot) -> Shot:
    """Copy the first view's lens to a target without one, or the target's to such a view."""
    source = shot.views[0].cameras if shot.views else None
    if source is None or source.scene.size_origin is Origin.DEFAULT:
        return shot
    if shot.target.scene.lens_origin is Origin.DEFAULT:
        return replace(shot, target=_copy_lens(shot.target, source[0].fit(shot.target.size)))
    if source.scene.lens_origin is not Origin.DEFAULT:
        return shot
    lens = _extend_image(shot.target[0], source.size)
    view = replace(shot.views[0], cameras=_copy_lens(source, lens))
    return replace(shot, views=(view, *shot.views[1:]))


def _copy_lens(cameras: Cameras, lens: Cameras) -> Cameras:
    """Start `cameras` with the intrinsics of the single camera `lens`, and keep their zoom."""
    intrinsics = lens.intrinsics.repeat(len(cameras), 1)
    intrinsics[:, :2] *= cameras.intrinsics[:, :2] / cameras.intrinsics[0, :2]
    return replace(cameras, intrinsics=intrinsics).with_scene(lens_origin=lens.scene.lens_origin)


def _apply_default_start(shot: Shot) -> Cameras:
    """Begin a move that was never placed in a world at the first view's measured camera."""
    target = shot.target
    source = shot.views[0].cameras if shot.views else None
    if source is None or source.scene.size_origin not in (Origin.ESTIMATED, Origin.READ):
        return target
    unplaced_position = target.c2w.new_tensor([0, -(target.subject_distance or 0), 0])
    is_unplaced = torch.allclose(target.positions[0], unplaced_position, atol=1e-6)
    if not is_unplaced or target.scene.distance_origin is not Origin.DEFAULT:
        return target
    from ...camera.trajectory.rebase import begin_at  # lazy: it imports SciPy

    placed = begin_at(target, source)
    scene = replace(placed.scene, lens_origin=target.scene.lens_origin)
    return replace(placed, intrinsics=target.intrinsics, scene=scene)


def _find_source_clip(shot: Shot) -> View | None:
    """Return the first view if it is a clip of two or more frames."""
    return next((view for view in shot.views[:1] if view.clip and len(view.frames) > 1), None)
