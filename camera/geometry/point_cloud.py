"""Lifting depth maps to points, and rasterizing points, in torch on any device.

P is the number of points. Projected points [P, 3] are pixel x, pixel y and z-depth.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..cameras import Cameras

_MAX_DISCS_PER_PIXEL = 8
_DEPTH_TEST_TOLERANCE = 1.05  # a point is visible up to this multiple of the nearest depth
_MIN_COVERAGE_WEIGHT = 0.25
_SOFT_DEPTH_SHARPNESS = 50
_MAX_SOFT_DEPTH = 1000


class Raster(NamedTuple):
    """Points as one camera sees them."""

    colors: Tensor  # [H, W, 3]; 0 where uncovered
    coverage: Tensor  # [H, W] bool
    depth: Tensor  # [H, W]; infinite where uncovered


def lift_pixels(depth: Tensor, camera: Cameras) -> Tensor:
    """Return the points [H, W, 3] of `depth` [H, W] at the pixel centers, in the camera's frame."""
    height, width = depth.shape
    fx, fy, cx, cy = camera.intrinsics[0].tolist()
    x = (torch.arange(width, device=depth.device) + (0.5 - cx)) / fx
    y = (torch.arange(height, device=depth.device) + (0.5 - cy)) / fy
    return torch.stack([x * depth, y[:, None] * depth, depth], dim=-1)


def project_points(points: Tensor, source: Cameras, target: Cameras) -> Tensor:
    """Project `points` [P, 3] from the frame of `source` into `target`.

    The relative pose is computed in float64, so large world coordinates cost no precision.
    """
    fx, fy, cx, cy = target.intrinsics[0].tolist()
    matrix = target.c2w.new_tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    matrix = (matrix @ torch.linalg.solve(target.c2w[0], source.c2w[0])[:3]).to(points)
    projected = torch.addmm(matrix[:, 3:], matrix[:, :3], points.T)  # [3, P], one row at a time
    projected[:2] /= projected[2]
    return projected.T


def find_depth_edges(depth: Tensor, threshold: float) -> Tensor:
    """Return a mask [H, W] where the Sobel gradient of disparity, scaled to [0, 1], is large."""
    disparity = torch.where(depth > 0, 1 / depth, 0.0)
    low, high = disparity.aminmax()
    padded = F.pad(((disparity - low) / (high - low + 1e-6))[None], (1, 1, 1, 1), "replicate")[0]
    dx = padded[:, 2:] - padded[:, :-2]
    dy = padded[2:] - padded[:-2]
    gradient_x = dx[:-2] + 2 * dx[1:-1] + dx[2:]
    gradient_y = dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
    return torch.hypot(gradient_x, gradient_y) > threshold


def find_occlusion_boundaries(depth: Tensor, max_ratio: float) -> Tensor:
    """Return a mask [H, W] where a neighbor's depth is unknown, or beyond `max_ratio` times this.

    Such a pixel's color is a blend of two surfaces, and belongs on neither.
    """
    nearest = -F.max_pool2d(-depth[None], 3, stride=1, padding=1)[0]
    farthest = F.max_pool2d(depth[None], 3, stride=1, padding=1)[0]
    return (farthest > depth * max_ratio) | (depth > nearest * max_ratio)


def splat_depth_tested(projected: Tensor, colors: Tensor, height: int, width: int) -> Raster:
    """Splat bilinearly the points that pass a z-buffer test. `colors` are [P, 3]."""
    x, y, z = projected.T
    is_inside = (z > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    pixels = torch.where(is_inside, y.long() * width + x.long(), 0)
    z_buffer = z.new_full([height * width], math.inf)
    z_buffer.scatter_reduce_(0, pixels, torch.where(is_inside, z, math.inf), "amin")
    # The dilation keeps the background out of the gaps between a magnified surface's points.
    z_buffer = -F.max_pool2d(-z_buffer.view(1, height, width), 3, stride=1, padding=1).flatten()
    is_visible = is_inside & (z <= z_buffer[pixels] * _DEPTH_TEST_TOLERANCE)
    return _splat_bilinear(projected, colors, is_visible.to(z), height, width, _MIN_COVERAGE_WEIGHT)


def splat_depth_weighted(
    projected: Tensor, colors: Tensor, is_valid: Tensor, height: int, width: int
) -> Raster:
    """Splat bilinearly, with weights that fall exponentially with log-depth, and no depth test.

    Points that `is_valid` [P] excludes are not drawn, but count toward the maximum depth.
    """
    z = projected[:, 2]
    log_depth = z.clamp(0, _MAX_SOFT_DEPTH).log1p_()
    weights = log_depth.mul_(-_SOFT_DEPTH_SHARPNESS / log_depth.max().clamp(min=1e-6)).exp_()
    return _splat_bilinear(projected, colors, weights.mul_(is_valid & (z > 0)), height, width, 0.0)


def splat_discs(
    projected: Tensor, colors: Tensor, radius: float, height: int, width: int
) -> Raster:
    """Alpha-composite the nearest eight discs at each pixel, without renormalizing.

    A disc's opacity falls quadratically from 1 at its center to 0 at `radius` pixels.
    """
    x, y, z = projected.T
    is_near = (z > 0) & (x > -radius) & (x < width + radius) & (y > -radius) & (y < height + radius)
    indices = is_near.nonzero()[:, 0]
    indices = indices[z[indices].argsort(stable=True)]
    pixels, disc_indices, alphas = _list_disc_fragments(projected[indices], radius, height, width)
    pixels, order = pixels.sort(stable=True)  # by pixel, and then still by depth
    counts = torch.bincount(pixels, minlength=height * width)
    starts = counts.cumsum(0) - counts
    # The last entry stands for an empty layer.
    alphas = F.pad(alphas[order], (0, 1))
    point_indices = F.pad(indices[disc_indices[order]], (0, 1))
    image = colors.new_zeros(height * width, 3)
    transmittance = colors.new_ones(height * width)
    for layer in range(_MAX_DISCS_PER_PIXEL):
        fragments = torch.where(counts > layer, starts + layer, -1)
        alpha = alphas[fragments]
        image.addcmul_(colors[point_indices[fragments]], (alpha * transmittance)[:, None])
        transmittance *= 1 - alpha
    depth = torch.where(counts > 0, z[point_indices[starts]], math.inf).view(height, width)
    return Raster(image.view(height, width, 3), depth.isfinite(), depth)


def _list_disc_fragments(
    projected: Tensor, radius: float, height: int, width: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the pixel index, point index and opacity of each covered pixel center, by point."""
    offsets = torch.arange(math.ceil(2 * radius), device=projected.device)
    centers = projected[:, :2, None] - 0.5
    cells = (centers - radius).floor() + 1 + offsets  # [P, 2, K]
    is_inside = (cells >= 0) & (cells < cells.new_tensor([[width], [height]]))
    squares = torch.where(is_inside, ((cells - centers) / radius).square(), math.inf)
    alphas = 1 - squares[:, 1, :, None] - squares[:, 0, None, :]  # [P, K, K]
    columns, rows = cells.int().unbind(1)
    pixels = rows[:, :, None] * width + columns[:, None, :]
    fragments = (alphas > 0).flatten().nonzero()[:, 0]
    return pixels.flatten()[fragments], fragments // len(offsets) ** 2, alphas.flatten()[fragments]


def _splat_bilinear(
    projected: Tensor, colors: Tensor, weights: Tensor, height: int, width: int, min_weight: float
) -> Raster:
    """Return the weighted means of the points around each pixel.

    Bilinear splatting is the adjoint of bilinear sampling, so `grid_sample`'s backward pass does it
    in one kernel.
    """
    x, y, z = projected.T
    grid = torch.stack([x * (2 / width) - 1, y * (2 / height) - 1], dim=-1).nan_to_num_(2, 2, -2)
    values = weights.new_empty(5, len(weights))
    torch.mul(colors.T, weights, out=values[:3])
    torch.mul(z, weights, out=values[3])
    values[4] = weights
    (sums,), _ = torch.ops.aten.grid_sampler_2d_backward(
        values[None, :, None],
        values.new_empty(1, 5, height, width),
        grid.clamp_(-4, 4)[None, None],
        interpolation_mode=0,  # bilinear
        padding_mode=0,  # zeros
        align_corners=False,
        output_mask=[True, False],
    )
    coverage = sums[4] > min_weight
    means = sums[:4].div_(torch.where(coverage, sums[4], math.inf))
    return Raster(means[:3].movedim(0, -1), coverage, means[3].masked_fill_(~coverage, math.inf))
