"""Colored points from posed images: fused from depth maps, or triangulated from matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...media.image_ops import limit_area, resize_images, to_uint8
from ..cameras import Cameras
from ..formats.colmap.writer import PointCloud
from ..geometry.point_cloud import find_depth_edges, lift_pixels, project_points, splat_depth_tested
from .feature_matching import ProgressCallback, match_keyframes, select_keyframes

_SURFACE_TOLERANCE = 0.03  # depths that differ by a smaller fraction are of one surface
_DEPTH_EDGE_THRESHOLD = 0.35
_MAX_REPROJECTION_PIXELS = 1.5
_MIN_TRIANGULATION_ANGLE = math.radians(1.5)  # as in COLMAP


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """One image with its depth and its camera."""

    image: Tensor  # [H, W, 3 or 4] in [0, 1]
    depth: Tensor  # [H, W]: z in the camera's units; 0 where unknown
    camera: Cameras
    mask: Tensor | None = None  # [H, W]: 1 on the pixels to keep


@dataclass(frozen=True, eq=False)
class FusedPoints:
    """P surface samples."""

    positions: Tensor  # [P, 3] float64, in world space
    colors: Tensor  # [P, 3] in [0, 1]
    spacings: Tensor  # [P]: the width of each sample's pixel, in world units

    def to_point_cloud(self) -> PointCloud:
        """Return the positions with 8-bit colors."""
        return PointCloud(self.positions, to_uint8(self.colors))


def select_depth_frames(
    images: Tensor, depth: Tensor, cameras: Cameras, masks: Tensor | None, is_clip: bool = True
) -> list[DepthFrame]:
    """Split a batch of N images into frames. Of a clip, only the keyframes are kept."""
    return [
        DepthFrame(images[i], depth[i], cameras[i], None if masks is None else masks[i])
        for i in (select_keyframes(cameras) if is_clip else range(len(images)))
    ]


def fuse_depth_frames(
    frames: Sequence[DepthFrame], max_points: int, on_progress: ProgressCallback = lambda *_: None
) -> FusedPoints:
    """Lift `frames` to at most `max_points`. Each adds only the surfaces that earlier ones missed.

    The frames are downscaled to fit, so that the surfaces stay closed.
    """
    area = min(float(max_points), max(frame.depth.numel() for frame in frames))
    while True:
        fused, fused_count = _fuse_at_area(frames, area, max_points, on_progress)
        if len(fused.positions) <= max_points or area < 1:
            return fused
        # Later frames add fewer points, so this extrapolation uses a square root.
        area *= 0.9 * max_points / len(fused.positions) * math.sqrt(fused_count / len(frames))


def triangulate_points(
    frames: Tensor,
    cameras: Cameras,
    masks: Tensor | None = None,
    on_progress: ProgressCallback = lambda *_: None,
) -> PointCloud:
    """Triangulate the matches in `frames` [N, H, W, C] that agree with `cameras` and `masks`."""
    positions = [torch.empty(0, 3, dtype=torch.float64)]
    colors = [torch.empty(0, 3, dtype=torch.uint8)]
    for pair in match_keyframes(frames, cameras, on_progress):
        inverse_depths = pair.rays.triangulate(pair.pose)
        directions = pair.rays.first @ pair.pose[:3, :3].T
        sines = np.linalg.norm(np.cross(directions, pair.rays.second), axis=1)
        sines /= np.linalg.norm(directions, axis=1) * np.linalg.norm(pair.rays.second, axis=1)
        errors = pair.rays.compute_errors(pair.pose) * pair.focal_length
        is_valid = (errors < _MAX_REPROJECTION_PIXELS) & (sines > _MIN_TRIANGULATION_ANGLE)
        is_valid &= inverse_depths > 0
        x, y = (pair.positions.clip(0, 1 - 1e-9) * cameras.size).astype(int).T
        if masks is not None:
            is_valid &= masks[pair.first, y, x].numpy() > 0.5
        points = torch.from_numpy(pair.rays.first[is_valid] / inverse_depths[is_valid, None])
        positions.append(_to_world(points, cameras[pair.first]))
        colors.append(to_uint8(frames[pair.first, y[is_valid], x[is_valid], :3]))
    return PointCloud(torch.cat(positions), torch.cat(colors))


def _fuse_at_area(
    frames: Sequence[DepthFrame], area: float, max_points: int, on_progress: ProgressCallback
) -> tuple[FusedPoints, int]:
    """Fuse until the points exceed `max_points`. Also return the number of frames fused."""
    reference = frames[0].camera  # float32 is precise near a camera, wherever the world's origin is
    samples = torch.empty(0, 7)  # position in the frame of `reference`, color and spacing
    for count, frame in enumerate(frames, start=1):
        image, depth, camera = _downscale_frame(frame, area)
        projected = project_points(samples[:, :3], reference, camera)
        known_depth = splat_depth_tested(projected, samples[:, 3:6], *depth.shape).depth
        is_new = (depth > 0) & ((known_depth - depth).abs() > _SURFACE_TOLERANCE * depth)
        points = _to_world(lift_pixels(depth, camera)[is_new], camera.relative_to(reference))
        spacings = depth[is_new, None] / float(camera.intrinsics[0, :2].min())
        samples = torch.cat([samples, torch.cat([points.float(), image[is_new], spacings], dim=1)])
        on_progress(count, len(frames))
        if len(samples) > max_points:
            break
    return FusedPoints(_to_world(samples[:, :3], reference), samples[:, 3:6], samples[:, 6]), count


def _downscale_frame(frame: DepthFrame, area: float) -> tuple[Tensor, Tensor, Cameras]:
    """Return the image [h, w, 3], the depth [h, w] of the pixels to keep, and the camera."""
    size = limit_area((frame.depth.shape[1], frame.depth.shape[0]), area)
    depth = frame.depth.float().cpu()
    depth = depth.masked_fill(_find_flying_pixels(depth), 0)
    if frame.mask is not None:
        depth *= frame.mask.cpu() > 0.5
    if frame.image.shape[2] == 4:
        depth *= frame.image[..., 3].cpu() > 0.5
    depth = F.interpolate(depth[None, None], size[::-1], mode="nearest-exact")[0, 0]
    image = resize_images(frame.image[None, ..., :3].float().cpu(), size)[0].clamp(0, 1)
    return image, depth, frame.camera.resize(size)


def _find_flying_pixels(depth: Tensor) -> Tensor:
    """Return a mask [H, W] of the edge pixels between a near and a far surface, on neither."""
    farthest = F.max_pool2d(depth[None], 3, stride=1, padding=1)[0]
    negated = torch.where(depth > 0, -depth, -math.inf)
    nearest = -F.max_pool2d(negated[None], 3, stride=1, padding=1)[0]
    is_between = torch.minimum(depth - nearest, farthest - depth) > _SURFACE_TOLERANCE * depth
    return is_between & find_depth_edges(depth, _DEPTH_EDGE_THRESHOLD)


def _to_world(points: Tensor, camera: Cameras) -> Tensor:
    """Transform `points` [P, 3] from the frame of `camera` to its world, in float64."""
    return points.double() @ camera.rotations[0].T + camera.positions[0]
