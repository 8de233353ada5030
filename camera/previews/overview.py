"""The overview image, which shows a camera path and its frusta from outside."""

import numpy as np
from PIL import Image

from ...utils.types import Size
from ..cameras import Cameras
from ..geometry.angles import direction_to_angles
from ..geometry.poses import compute_step_lengths
from ..trajectory.orbit import orbit
from . import rasterizer
from .rasterizer import Color, FloatArray
from .scene import PreviewScene

_START_COLOR = np.array([96, 200, 255])
_END_COLOR = np.array([255, 128, 190])
_FRUSTUM_COUNT = 9  # evenly spaced along the path
_CUT_STEP_LENGTH = 1.0  # radians plus subject distances; a longer step is not drawn as a line


def render_overview(scene: PreviewScene, size: Size) -> tuple[Image.Image, FloatArray]:
    """Return the overview, and the frustum edges [N, 8, 2, 3] in its homogeneous pixels."""
    path = scene.path
    positions = path.positions.numpy()
    edge_length = 0.12 * max(1, np.ptp(positions, axis=0).max() / 2)
    projections = rasterizer.compute_projection_matrices(path)
    frusta = np.stack([_make_frustum(matrix, path.size, edge_length) for matrix in projections])
    points = np.vstack([frusta.reshape(-1, 3), scene.get_subject_corners()])
    projection = _fit_overview_projection(path, points, size)

    canvas = scene.render_image(projection, size, scene.find_nearest_references()[0])
    segments = np.stack([positions[:-1], positions[1:]], axis=1)
    frustum_indices = np.linspace(0, len(path) - 1, _FRUSTUM_COUNT).round().astype(int)
    is_connected = [*(compute_step_lengths(path, 1.0) < _CUT_STEP_LENGTH).tolist(), False]
    for index in reversed(range(len(path))):
        color = _interpolate_color(index, len(path))
        if is_connected[index]:
            rasterizer.draw_lines(canvas, projection, segments[index, None], color, width=4)
        if index in frustum_indices or not is_connected[index]:
            rasterizer.draw_lines(canvas, projection, frusta[index], color, width=2)
    return canvas, rasterizer.transform_points(projection, frusta)


def _interpolate_color(index: int, frame_count: int) -> Color:
    color = _START_COLOR + (_END_COLOR - _START_COLOR) * index // max(frame_count - 1, 1)
    red, green, blue = color.tolist()
    return red, green, blue


def _make_frustum(projection: FloatArray, size: Size, edge_length: float) -> FloatArray:
    """Return the edges [8, 2, 3] of a view pyramid whose side edges average `edge_length`."""
    unprojection = rasterizer.invert_projection(projection)
    apex = unprojection[:3, 3]
    rays = rasterizer.make_image_corners(size) @ unprojection[:3, :3].T
    corners = apex + rays * edge_length / np.linalg.norm(rays, axis=1).mean()
    base_edges = np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)
    side_edges = np.stack([np.broadcast_to(apex, (4, 3)), corners], axis=1)
    return np.concatenate([base_edges, side_edges])


def _fit_overview_projection(path: Cameras, points: FloatArray, size: Size) -> FloatArray:
    """Return a projection from above and behind the first camera, zoomed to fit `points` [P, 3]."""
    center = (points.min(0) + points.max(0)) / 2
    radius = 4 * float(np.linalg.norm(points - center, axis=1).max())
    azimuth = float(direction_to_angles(path.rotations[:1, :, 2])[0])
    camera = orbit(1, radius, size=size, azimuth=azimuth - 50, elevation=28, pivot=center.tolist())
    projection = rasterizer.compute_projection_matrices(camera)[0]
    projected = rasterizer.transform_points(projection, points)
    pixels = projected[:, :2] / projected[:, 2:]
    zoom = 0.84 * (size / np.ptp(pixels, axis=0)).min()
    shift = np.array(size) / 2 - zoom * (pixels.min(0) + pixels.max(0)) / 2
    return np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]], [0, 0, 1]]) @ projection
