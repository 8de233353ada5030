"""A fast CPU rasterizer for lines, faces, image planes and point clouds.

A projection is a matrix [3, 4] that maps a world point to the homogeneous pixel (x z, y z, z),
where z is the depth. A reprojection maps (x z, y z, z, 1) of one camera to (x z, y z, z) of
another.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...utils.types import Size
from ..cameras import Cameras

FloatArray = NDArray[np.floating]
Color = tuple[int, int, int]

MAX_POINTS = 1 << 18

_NEAR_PLANE = 1e-4
_BACK_FACE_OPACITY = 90
_EMPTY_PIXEL = np.iinfo(np.int32).max
_PIXELS_PER_CLOSING_RADIUS = 256  # two more pixels of gap are filled per this much image side
_OCCLUSION_MARGIN = 3 * MAX_POINTS  # three quantization steps of a packed depth: about 6%


def compute_projection_matrices(cameras: Cameras) -> FloatArray:
    """Return the projections [N, 3, 4] of `cameras`."""
    fx, fy, cx, cy = cameras.intrinsics[:, :, None].unbind(1)
    x, y, z = torch.linalg.inv(cameras.c2w)[:, :3].unbind(1)
    return torch.stack([fx * x + cx * z, fy * y + cy * z, z], dim=1).numpy()


def invert_projection(projection: FloatArray) -> FloatArray:
    """Return the matrix [4, 4] that maps (x z, y z, z, 1) back to world space."""
    return np.linalg.inv(np.vstack([projection, [0, 0, 0, 1]]))


def transform_points(matrix: FloatArray, points: FloatArray) -> FloatArray:
    """Apply the affine transform in the first three rows of `matrix` to `points` [..., 3]."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def make_image_corners(size: Size) -> FloatArray:
    """Return the homogeneous corners [4, 3] of an image at depth 1, clockwise from top left."""
    return np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1.0]]) * [*size, 1]


def depth_to_points(depth: FloatArray, size: Size) -> FloatArray:
    """Convert `depth` [h, w], which spans an image of `size`, to float32 (x z, y z, z, 1) rows."""
    rows, columns = np.indices(depth.shape) + 0.5
    x = columns * size[0] / depth.shape[1]
    y = rows * size[1] / depth.shape[0]
    points = np.stack([x * depth, y * depth, depth, np.ones_like(x)])
    return points.reshape(4, -1).astype(np.float32)


def draw_lines(
    canvas: Image.Image, projection: FloatArray, segments: FloatArray, color: Color, width: int = 1
) -> None:
    """Draw `segments` [S, 2, 3], clipped to the view frustum (Liang-Barsky)."""
    endpoints = transform_points(projection, segments)
    x, y, z = np.moveaxis(endpoints, -1, 0)
    plane_distances = [x, y, canvas.width * z - x, canvas.height * z - y, z - _NEAR_PLANE]
    start, end = np.stack(plane_distances, axis=-1).swapaxes(0, 1)
    t_crossing = np.divide(start, start - end, out=np.zeros_like(start), where=start != end)
    t_enter = np.where(start < 0, t_crossing, 0).max(1)
    t_exit = np.where(end < 0, t_crossing, 1).min(1)
    is_visible = (t_enter < t_exit) & (np.maximum(start, end) >= 0).all(1)
    t_range = np.stack([t_enter, t_exit], axis=1)[is_visible, :, None]
    clipped = endpoints[is_visible, :1] + t_range * np.diff(endpoints[is_visible], axis=1)
    draw = ImageDraw.Draw(canvas)
    for line in (clipped[..., :2] / clipped[..., 2:]).reshape(-1, 4).tolist():
        draw.line(line, color, width)


def draw_faces(
    canvas: Image.Image, projection: FloatArray, faces: FloatArray, colors: list[Color]
) -> None:
    """Draw the clockwise `faces` [F, 4, 3] of a convex solid, with back-face culling."""
    draw = ImageDraw.Draw(canvas)
    for corners, color in zip(transform_points(projection, faces), colors, strict=True):
        if corners[:, 2].min() > 100 * _NEAR_PLANE and np.linalg.det(corners[:3]) > 0:
            draw.polygon((corners[:, :2] / corners[:, 2:]).ravel().tolist(), color)


def draw_image_plane(canvas: Image.Image, reprojection: FloatArray, image: Image.Image) -> None:
    """Draw `image` as a plane at depth 1 in the source camera of `reprojection` [3, 4]."""
    homography = reprojection[:, :3].copy()
    homography[:, 2] += reprojection[:, 3]
    if np.linalg.cond(homography) > 1e12:  # the plane is edge-on
        return
    inverse = np.linalg.inv(homography)
    coefficients = (inverse / (inverse[2, 2] or 1e-12)).ravel()[:8].tolist()
    warp = (canvas.size, Image.Transform.PERSPECTIVE, coefficients)
    opacity = 255 if np.linalg.det(homography) > 0 else _BACK_FACE_OPACITY
    mask = Image.new("L", image.size, opacity).transform(*warp)
    if (make_image_corners(image.size) @ homography[2]).min() <= 0:  # partly behind the camera
        y, x = np.ogrid[: canvas.height, : canvas.width]
        is_in_front = inverse[2, 0] * x + inverse[2, 1] * y > -inverse[2, 2]
        mask = Image.fromarray(np.asarray(mask) * is_in_front)
    canvas.paste(image.transform(*warp, Image.Resampling.BILINEAR), mask=mask)


def draw_point_cloud(
    canvas: Image.Image, reprojection: FloatArray, points: FloatArray, colors: NDArray[np.uint8]
) -> None:
    """Draw `points` [4, P] from `depth_to_points`, with RGBA `colors` [P, 4]. P <= `MAX_POINTS`.

    A morphological closing of the z-buffer fills narrow gaps between the points.
    """
    z_buffer = _rasterize_points(reprojection.astype(np.float32) @ points, canvas.size)
    radius = max(1, max(canvas.size) // _PIXELS_PER_CLOSING_RADIUS)
    dilated = _apply_rank_filter(z_buffer, np.minimum, radius)
    closed = _apply_rank_filter(dilated, np.maximum, radius)
    z_buffer = np.where(closed < z_buffer - _OCCLUSION_MARGIN, closed, z_buffer)
    pixels = colors.view(np.uint32).ravel().take(z_buffer & (MAX_POINTS - 1), mode="clip")
    layer = Image.frombuffer("RGBA", canvas.size, (pixels * (z_buffer != _EMPTY_PIXEL)).tobytes())
    canvas.paste(layer, mask=layer)


def _rasterize_points(points: FloatArray, size: Size) -> NDArray[np.int32]:
    """Return the z-buffer [H, W] of float32 homogeneous pixels `points` [3, P].

    Each entry packs the high bits of the depth above the point index, so the minimum is nearest.
    """
    width, height = size
    x, y, z = points
    point_indices = np.flatnonzero((x >= 0) & (y >= 0) & (x < width * z) & (y < height * z))
    depths = z[point_indices]
    rows = (y[point_indices] / depths).astype(np.int32)
    columns = (x[point_indices] / depths).astype(np.int32)
    packed = depths.view(np.int32) & -MAX_POINTS | point_indices.astype(np.int32)
    z_buffer = np.full((height + 2) * width, _EMPTY_PIXEL, np.int32)  # rounding can overrun a row
    np.minimum.at(z_buffer, rows * width + columns, packed)
    return z_buffer[: height * width].reshape(height, width)


def _apply_rank_filter(
    image: NDArray[np.int32], reduce: np.ufunc, radius: int
) -> NDArray[np.int32]:
    """Apply a square minimum or maximum filter. SciPy's filters are several times slower."""
    image = np.pad(image, radius, "edge")
    for _ in range(2 * radius):
        image = reduce(image[:-1], image[1:])
        image = reduce(image[:, :-1], image[:, 1:])
    return image
