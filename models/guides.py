"""Guides: the views' pixels, lifted by their depth and drawn from the target cameras."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..camera.cameras import Cameras
from ..camera.geometry import point_cloud
from .errors import ShotError
from .shot import ResolvedShot, ResolvedView

MIN_COVERED_FRACTION = 0.02  # of the pixels, on average over the path
MAX_SCALE_RATIO = 10  # between the depth and the cameras' subject distance

_PROBE_SIDE = 32  # validation draws about this many pixels along the short side
_PROBE_FRAME_COUNT = 16


@dataclass(frozen=True)
class GuideStyle:
    """A drawing convention. A model works only with the one that it was trained on."""

    splat: Literal["depth_tested", "depth_weighted", "discs"] = "depth_tested"
    hole_value: float = 0.5
    disc_radius: float = 0.004  # as a fraction of the image's short side
    edge_threshold: float = math.inf  # pixels with a larger disparity gradient are dropped
    boundary_ratio: float = math.inf  # so are those with a larger depth ratio to a neighbor
    far_limit: float = math.inf  # depth beyond this multiple of its median is contracted
    rounds_down: bool = False  # whether colors are truncated to 8 bits


SHARP_STYLE = GuideStyle(boundary_ratio=1.1)


class GuideFrame(NamedTuple):
    image: Tensor  # [H, W, 3] in [0, 1]
    coverage: Tensor  # [H, W] bool
    source_coverage: Tensor  # [N], the number of pixels that each source image covers by itself


class _LiftedImage(NamedTuple):
    points: Tensor  # [P, 3] in the frame of `camera`
    colors: Tensor  # [P, 3] relative to the hole value
    is_valid: Tensor  # [P]
    camera: Cameras


def iterate_guide(
    views: Sequence[ResolvedView],
    target: Cameras,
    style: GuideStyle,
    device: torch.device | str = "cpu",
) -> Iterator[GuideFrame]:
    """Yield one frame on `device` for each target camera, in memory independent of their number.

    Each frame sees every still, and the frame of each clip that is nearest in time. The nearest
    surface wins at each pixel, and the earlier view on a tie.
    """
    stills = [
        _lift_image(view[[index]], style, device)
        for view in views
        if not view.clip
        for index in range(len(view.frames))
    ]
    clips = [(view, find_nearest_frames(view, target.times)) for view in views if view.clip]
    for index in range(len(target)):
        current = (clip[frames[index] : frames[index] + 1] for clip, frames in clips)
        images = [*stills, *(_lift_image(image, style, device) for image in current)]
        yield _merge_rasters([_draw_image(image, target[index], style) for image in images], style)


def find_nearest_frames(clip: ResolvedView, times: Tensor) -> list[int]:
    """Return the index of the frame of `clip` that is nearest to each of `times` [N]."""
    midpoints = (clip.cameras.times[1:] + clip.cameras.times[:-1]) / 2
    return torch.searchsorted(midpoints + 1e-9, times.contiguous()).tolist()


def validate_guide(shot: ResolvedShot) -> None:
    """Raise ShotError unless the views' depth agrees with the cameras, and the path sees it."""
    views = [_reduce_view(view) for view in shot.views if view.depth is not None]
    depths = torch.cat([view.depth[view.depth > 0] for view in views if view.depth is not None])
    if not len(depths):
        raise ShotError("The views' depth is 0 everywhere. Connect depth in the cameras' units.")
    near, far = float(depths.min()), float(depths.max())
    if not near / MAX_SCALE_RATIO <= shot.subject_distance <= far * MAX_SCALE_RATIO:
        raise ShotError(
            f"The depth ranges from {near:.3g} to {far:.3g}, but the cameras put the subject at "
            f"{shot.subject_distance:.3g}, so they have different scales. Start the move from the "
            "view's cameras, or set subject_distance in the depth's units."
        )
    step = math.ceil(len(shot.target) / _PROBE_FRAME_COUNT)
    probes = shot.target[::step].resize(views[0].cameras.size)
    fractions = [
        frame.coverage.float().mean() for frame in iterate_guide(views, probes, GuideStyle())
    ]
    if (
        covered := float(torch.stack(fractions[len(fractions) > 1 :]).mean())
    ) < MIN_COVERED_FRACTION:
        raise ShotError(
            f"The views cover only {covered:.1%} of the frames along this path, so the model would "
            "have no guide. Use a smaller move, and start it from the view's cameras."
        )


def _reduce_view(view: ResolvedView) -> ResolvedView:
    step = max(1, min(view.cameras.size) // _PROBE_SIDE)
    frames = view.frames[:, ::step, ::step]
    depth = None if view.depth is None else view.depth[:, ::step, ::step]
    cameras = view.cameras.resize((frames.shape[2], frames.shape[1]))
    return ResolvedView(frames, cameras, view.clip, depth)


def _lift_image(view: ResolvedView, style: GuideStyle, device: torch.device | str) -> _LiftedImage:
    """Lift the only frame of `view`."""
    assert view.depth is not None
    depth = view.depth[0].to(device)
    if math.isfinite(style.far_limit):
        limit = style.far_limit * depth[depth > 0].median()
        depth = torch.where(depth > limit, 2 * limit - limit**2 / depth, depth)
    is_valid = depth > 0
    if math.isfinite(style.edge_threshold):
        is_valid &= ~point_cloud.find_depth_edges(depth, style.edge_threshold)
    if math.isfinite(style.boundary_ratio):
        is_valid &= ~point_cloud.find_occlusion_boundaries(depth, style.boundary_ratio)
    points = point_cloud.lift_pixels(depth, view.cameras).flatten(0, 1)
    colors = view.frames[0].to(device).flatten(0, 1) - style.hole_value
    if style.splat != "depth_weighted":
        points = points.masked_fill_(~is_valid.view(-1, 1), math.nan)  # fails every comparison
    # Each coordinate and color channel is contiguous, which the rasterizers read fastest.
    return _LiftedImage(
        points.T.contiguous().T, colors.T.contiguous().T, is_valid.flatten(), view.cameras
    )


def _draw_image(image: _LiftedImage, camera: Cameras, style: GuideStyle) -> point_cloud.Raster:
    width, height = camera.size
    projected = point_cloud.project_points(image.points, image.camera, camera)
    if style.splat == "discs":
        radius = style.disc_radius * min(width, height)
        return point_cloud.splat_discs(projected, image.colors, radius, height, width)
    if style.splat == "depth_weighted":
        return point_cloud.splat_depth_weighted(
            projected, image.colors, image.is_valid, height, width
        )
    return point_cloud.splat_depth_tested(projected.nan_to_num_(0), image.colors, height, width)


def _merge_rasters(rasters: Sequence[point_cloud.Raster], style: GuideStyle) -> GuideFrame:
    colors, coverage, depth = rasters[0]
    for raster in rasters[1:]:
        colors = torch.where((raster.depth < depth)[..., None], raster.colors, colors)
        coverage = coverage | raster.coverage
        depth = depth.minimum(raster.depth)
    image = colors.add_(style.hole_value).clamp_(0, 1)
    if style.rounds_down:
        image = image.mul_(255).floor_().div_(255)
    counts = torch.stack([raster.coverage.count_nonzero() for raster in rasters])
    return GuideFrame(image, coverage, counts)
