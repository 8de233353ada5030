"""A plot of the requested camera path against the measured one."""

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor

from ..cameras import Cameras
from ..geometry.scene_estimation import estimate_world_rotation, get_subject_distance
from ..geometry.two_view import Array
from ..images.camera_check import CameraCheck

_PANEL_SIDE = 480  # pixels
_HEADER_HEIGHT = 64
_MARGIN = 56
_AXIS_LENGTH = 26  # of the line that shows a camera's viewing direction
_FONT_SIZE = 16
_MAX_MARKERS = 20
_MIN_EXTENT = 0.25  # subject distances, so that a stationary camera's noise is not magnified
_BACKGROUND_COLOR = "#1e1f24"
_TEXT_COLOR = "#e6e6e6"
_ERROR_COLOR = "#666a75"
_PATH_COLORS = {"Requested": "#56b4e9", "Measured": "#e69f00"}
_PANEL_AXES = {"From above": [0, 1], "From the side": [1, 2]}  # of right, forward and up


def draw_path_comparison(requested: Cameras, check: CameraCheck) -> Tensor:
    """Return an image [1, H, W, 3] of both paths, from above and from the side, at one scale."""
    paths = [requested] if check.measured is None else [requested, check.measured]
    basis = _compute_plot_basis(requested)
    positions = [(path.positions @ basis).numpy() for path in paths]
    directions = [(path.rotations[:, :, 2] @ basis).numpy() for path in paths]
    all_positions = np.concatenate(positions)
    center = (all_positions.min(0) + all_positions.max(0)) / 2
    min_extent = _MIN_EXTENT * (get_subject_distance(requested) or 1e-6)
    scale = (_PANEL_SIDE - 2 * _MARGIN) / max(np.ptp(all_positions, axis=0).max(), min_extent)
    canvas = Image.new("RGB", (2 * _PANEL_SIDE, _HEADER_HEIGHT + _PANEL_SIDE), _BACKGROUND_COLOR)
    draw = ImageDraw.Draw(canvas)
    _draw_labels(draw, check)
    for column, axes in enumerate(_PANEL_AXES.values()):
        origin = np.array([(column + 0.5) * _PANEL_SIDE, _HEADER_HEIGHT + _PANEL_SIDE / 2])
        pixels = [origin + (points - center)[:, axes] * [scale, -scale] for points in positions]
        for row, index in enumerate(check.measured_indices):
            draw.line([*pixels[0][index], *pixels[1][row]], _ERROR_COLOR)
        for points, vectors, color in zip(pixels, directions, _PATH_COLORS.values(), strict=False):
            _draw_path(draw, points, vectors[:, axes] * [1, -1], color)
    return torch.from_numpy(np.array(canvas))[None] / 255


def _compute_plot_basis(cameras: Cameras) -> Tensor:
    """Return the columns [3, 3] of the first camera's level right and forward axes, and up."""
    world_rotation = estimate_world_rotation(cameras)
    x, y, _ = cameras.rotations[0, :, 0] @ world_rotation
    yaw = float(y.atan2(x))
    cosine, sine = np.cos(yaw), np.sin(yaw)
    return world_rotation @ cameras.c2w.new_tensor(
        [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]
    )


def _draw_labels(draw: ImageDraw.ImageDraw, check: CameraCheck) -> None:
    draw.text((16, 12), check.verdict.value, _TEXT_COLOR, font_size=1.5 * _FONT_SIZE)
    for index, (label, color) in enumerate(_PATH_COLORS.items()):
        draw.text((2 * _PANEL_SIDE - 220 + 110 * index, 18), label, color, font_size=_FONT_SIZE)
    for column, title in enumerate(_PANEL_AXES):
        position = (16 + column * _PANEL_SIDE, _HEADER_HEIGHT - 8)
        draw.text(position, title, _TEXT_COLOR, font_size=_FONT_SIZE)


def _draw_path(draw: ImageDraw.ImageDraw, pixels: Array, directions: Array, color: str) -> None:
    """Draw the path through `pixels` [N, 2], some viewing `directions` [N, 2], and its start."""
    draw.line(pixels.ravel().tolist(), color, width=2)
    for index in np.unique(np.linspace(0, len(pixels) - 1, _MAX_MARKERS).round().astype(int)):
        point = pixels[index]
        radius = 3 if index else 7
        draw.line([*point, *(point + _AXIS_LENGTH * directions[index])], color)
        draw.ellipse([*(point - radius), *(point + radius)], color)
