"""The preview scene: a ground grid, a sky dome, and the reference images or a placeholder cube."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from ...utils.types import Size
from ..cameras import Cameras
from ..geometry.poses import compose_poses, compute_pose_distances
from ..geometry.scene_estimation import estimate_world_rotation, get_subject_position
from ..plates import ReferenceImage
from . import rasterizer
from .rasterizer import Color, FloatArray

_BACKGROUND_COLOR = (30, 32, 38)
_DOME_COLOR = (46, 50, 62)
_MINOR_GRID_COLOR = (62, 66, 76)
_MAJOR_GRID_COLOR = (104, 110, 124)
_CUBE_COLORS = [
    (226, 104, 96),  # front
    (232, 168, 84),  # right
    (120, 190, 130),  # back
    (104, 156, 232),  # left
    (222, 224, 230),  # top
    (110, 112, 120),  # bottom
]

# Lengths are in subject distances.
_MAX_CUBE_HALF_SIDE = 0.1  # reduced for long focal lengths, so that the cube fits in the frame
_GRID_SPACING = 0.25
_GRID_CELLS_PER_SIDE = 16  # on each side of the origin
_DOME_RADIUS = 1e4


class _PreparedReference(NamedTuple):
    unprojection: FloatArray  # [4, 4]
    image: Image.Image
    points: FloatArray | None  # [4, P], if the reference has depth


class PreviewScene:
    """A scene in a normalized z-up frame, with the subject at the origin and at distance 1."""

    def __init__(
        self, path: Cameras, subject_distance: float, references: Sequence[ReferenceImage]
    ) -> None:
        cameras = [reference.get_camera(path) for reference in references]
        subject = get_subject_position(cameras[0] if cameras else path, subject_distance)
        scene_to_world = compose_poses(estimate_world_rotation(path)[None], subject[None])[0]

        def normalize_cameras(world_cameras: Cameras) -> Cameras:
            return world_cameras.transform(scene_to_world.inverse()).scale(1 / subject_distance)

        self.path = normalize_cameras(path)
        self._references = references
        self._reference_cameras = (
            normalize_cameras(Cameras.concatenate(cameras)) if cameras else None
        )
        self._get_reference = lru_cache(maxsize=1)(self._prepare_reference)
        view_extent = min(path.size) / float(path.intrinsics[0, 0])
        self._cube = _make_cube(half_side=min(_MAX_CUBE_HALF_SIDE, view_extent / 4))
        ground_height = max(self.get_subject_corners()[:, 2].min(), -1.0)
        self._lines = [(_make_dome(), _DOME_COLOR), *_make_grid(ground_height)]

    def get_subject_corners(self) -> FloatArray:
        """Return the corners [P, 3] of the first reference image, or else of the cube."""
        if not self._references:
            return self._cube.reshape(-1, 3)
        corners = rasterizer.make_image_corners(self.path.size)
        return rasterizer.transform_points(self._compute_unprojection(0), corners)

    def find_nearest_references(self) -> list[int]:
        """Return each frame's reference index: the nearest in time, with ties broken by pose."""
        if self._reference_cameras is None:
            return [0] * len(self.path)
        times = [torch.nan if item.time is None else item.time for item in self._references]
        time_gaps = (self.path.times[:, None] - self.path.times[0] - torch.tensor(times)).abs()
        min_gaps = time_gaps.nan_to_num(torch.inf).amin(1, keepdim=True)
        excess_gaps = (time_gaps - min_gaps).nan_to_num(0)
        pose_distances = compute_pose_distances(self.path, self._reference_cameras, 1.0)
        return (pose_distances + 1e6 * excess_gaps).argmin(1).tolist()

    def render_image(self, projection: FloatArray, size: Size, reference_index: int) -> Image.Image:
        """Render the scene through `projection` [3, 4], showing one reference image."""
        canvas = Image.new("RGB", size, _BACKGROUND_COLOR)
        for segments, color in self._lines:
            rasterizer.draw_lines(canvas, projection, segments, color)
        if not self._references:
            rasterizer.draw_faces(canvas, projection, self._cube, _CUBE_COLORS)
            return canvas
        unprojection, image, points = self._get_reference(reference_index)
        reprojection = projection @ unprojection
        if points is None:
            rasterizer.draw_image_plane(canvas, reprojection, image)
        else:
            rasterizer.draw_point_cloud(canvas, reprojection, points, np.asarray(image))
        return canvas

    def _compute_unprojection(self, reference_index: int) -> FloatArray:
        assert self._reference_cameras is not None
        camera = self._reference_cameras[reference_index]
        return rasterizer.invert_projection(rasterizer.compute_projection_matrices(camera)[0])

    def _prepare_reference(self, index: int) -> _PreparedReference:
        """Resize a reference image, and convert its depth to at most `MAX_POINTS` points."""
        reference = self._references[index]
        unprojection = self._compute_unprojection(index)
        width, height = self.path.size
        scale = min(1, (rasterizer.MAX_POINTS / (width * height)) ** 0.5)
        cloud_size = (max(1, int(width * scale)), max(1, int(height * scale)))
        depth = reference.resize_depth(cloud_size)
        if depth is None:
            image = Image.fromarray(reference.resize_pixels(self.path.size).numpy())
            return _PreparedReference(unprojection, image, points=None)
        image = Image.fromarray(reference.resize_pixels(cloud_size).numpy()).convert("RGBA")
        points = rasterizer.depth_to_points(depth.numpy(), self.path.size)
        return _PreparedReference(unprojection, image, points)


def _make_grid(height: float) -> list[tuple[FloatArray, Color]]:
    """Return segments [S, 2, 3] and a color for the minor lines, then for the unit-spaced lines."""
    offsets = np.arange(-_GRID_CELLS_PER_SIDE, _GRID_CELLS_PER_SIDE + 1) * _GRID_SPACING
    extent = offsets[-1]
    along_y = np.array([[[x, -extent, height], [x, extent, height]] for x in offsets])
    lines = np.stack([along_y, along_y[..., [1, 0, 2]]], axis=1)
    return [
        (lines.reshape(-1, 2, 3), _MINOR_GRID_COLOR),
        (lines[:: round(1 / _GRID_SPACING)].reshape(-1, 2, 3), _MAJOR_GRID_COLOR),
    ]


def _make_dome() -> FloatArray:
    """Return distant meridians and parallels [S, 2, 3], which make pans and tilts visible."""
    elevation, azimuth = np.meshgrid(np.radians(range(0, 91, 15)), np.radians(range(0, 361, 15)))
    x = np.cos(elevation) * np.cos(azimuth)
    y = np.cos(elevation) * np.sin(azimuth)
    vertices = _DOME_RADIUS * np.stack([x, y, np.sin(elevation)], axis=2)
    meridians = np.stack([vertices[1:, :-1], vertices[1:, 1:]], axis=2)
    parallels = np.stack([vertices[:-1, :-1], vertices[1:, :-1]], axis=2)
    return np.concatenate([meridians, parallels]).reshape(-1, 2, 3)


def _make_cube(half_side: float) -> FloatArray:
    """Return the faces [6, 4, 3] of a cube, in the order of `_CUBE_COLORS`."""
    front = np.array([[-1, -1, 1], [1, -1, 1], [1, -1, -1], [-1, -1, -1]]) * half_side
    about_z = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    about_x = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    rotations = [*(np.linalg.matrix_power(about_z, n) for n in range(4)), about_x, about_x.T]
    return front @ np.stack(rotations)
