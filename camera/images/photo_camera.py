"""The camera of a single photo, with its subject point and up axis estimated from depth."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras
from ..geometry.intrinsics import make_intrinsics
from ..scene import Fact, Origin, SceneFacts
from .subject_masks import remove_small_components

DEFAULT_FOCAL_LENGTH = 26.0  # millimeters on a full-frame sensor: a phone's main camera
DEFAULT_SUBJECT_DISTANCE = 4.0

Pixel = tuple[float, float]  # x, y; the center of the first pixel is (0.5, 0.5)

_CLICK_RADIUS = 0.005  # of the longer image side
_MASK_EROSION = 0.004  # likewise
_MAX_RELATIVE_DEPTH = 3  # of a subject behind its median depth, in its silhouette's longer sides
_OUTLINE_MARGIN = 0.2  # of its outline behind its interior, in its silhouette's mean diameters
_HIDDEN_DEPTH = 0.015  # of the footprint's diagonal: how far the unseen back shifts the center
_EDGE_DISTANCE = 0.02  # likewise: the scale at which a point counts as lying on a side of the box
_FOOTPRINT_GRID_SIDE = 48
_OUTLIER_QUANTILE = 0.001
_MAX_SUBJECT_POINTS = 10_000
_NORMAL_GRID_SIDE = 64
_MIN_GROUND_COSINE = math.cos(math.radians(50))  # a steeper plane may be a wall seen from below
_MAX_ROLL_SINE = math.sin(math.radians(25))
_PLANE_COSINE = math.cos(math.radians(5))
_MIN_GROUND_AREA = 0.08  # of the image


def make_photo_camera(size: Size, focal_length: Fact[float] | None = None) -> Cameras:
    """Return a camera at the origin, with `focal_length` in full-frame millimeters."""
    lens = focal_length or Fact(DEFAULT_FOCAL_LENGTH, Origin.DEFAULT)
    scene = SceneFacts(
        lens_origin=lens.origin, size_origin=Origin.READ, length_origin=Origin.DEFAULT
    )
    intrinsics = make_intrinsics(lens.value, size)
    return Cameras(torch.eye(4)[None], intrinsics[None], size, torch.zeros(1), scene=scene)


def unproject_pixels(camera: Cameras, pixels: Tensor, depths: Tensor) -> Tensor:
    """Lift `pixels` [..., 2] with z-`depths` [...] to points [..., 3] in camera 0's coordinates."""
    focal_lengths, principal_point = camera.intrinsics[0].split(2)
    return F.pad((pixels - principal_point) / focal_lengths, (0, 1), value=1) * depths[..., None]


def estimate_up_from_depth(camera: Cameras, depth: Tensor) -> Tensor | None:
    """Return the normal [3] of the ground in `depth` [H, W], or None if too little is visible.

    The ground is the most common orientation among the surfaces that face roughly upward.
    """
    stride = max(1, max(depth.shape) // _NORMAL_GRID_SIDE)
    axes = (torch.arange(0, side, stride) + 0.5 for side in camera.size)
    pixels = torch.stack(torch.meshgrid(*axes, indexing="xy"), dim=-1)
    sampled = depth[::stride, ::stride]
    points = unproject_pixels(camera, pixels, sampled.masked_fill(sampled <= 0, torch.nan))
    right, down = points[1:-1, 2:] - points[1:-1, :-2], points[2:, 1:-1] - points[:-2, 1:-1]
    normals = F.normalize(torch.linalg.cross(down, right), dim=-1).reshape(-1, 3).float()
    normals = normals[
        (-normals[:, 1] > _MIN_GROUND_COSINE) & (normals[:, 0].abs() < _MAX_ROLL_SINE)
    ]
    if not len(normals):
        return None
    is_parallel = normals @ normals.T > _PLANE_COSINE
    ground_normals = normals[is_parallel[is_parallel.sum(1).argmax()]]
    if len(ground_normals) < _MIN_GROUND_AREA * sampled.numel():
        return None
    return F.normalize(ground_normals.median(0).values.double(), dim=0)


def locate_clicked_subject(camera: Cameras, pixel: Pixel, depth: Tensor) -> Tensor:
    """Return the surface point [3] at `pixel`, from `depth` [H, W] in which 0 is unknown."""
    height, width = depth.shape
    column, row = min(int(pixel[0]), width - 1), min(int(pixel[1]), height - 1)
    if not depth[row, column] > 0:
        raise CameraError(
            f"subject_x={pixel[0] / width:g}, subject_y={pixel[1] / height:g} is on the sky, or "
            "where depth is unknown. Choose a point on the subject."
        )
    radius = round(_CLICK_RADIUS * max(width, height))
    patch = depth[max(row - radius, 0) : row + radius + 1]
    patch = patch[:, max(column - radius, 0) : column + radius + 1]
    return unproject_pixels(camera, torch.tensor(pixel), patch[patch > 0].median())


def locate_masked_subject(
    camera: Cameras, mask: Tensor, depth: Tensor, up: Tensor | None = None
) -> Tensor:
    """Return the center [3] of the object in boolean `mask` [H, W], behind its visible surface.

    An object would swing around a pivot on that surface. The center of a level box around the
    visible points suits furniture, and the center of the outline suits round objects. Each errs
    toward the camera, so the one that is horizontally farther is used.
    """
    mask = remove_small_components(mask) & (depth > 0)
    if not mask.any():
        raise CameraError(
            "mask marks only the sky, or pixels whose depth is unknown. Mask the subject, or "
            "change mask_marks."
        )
    rows, columns = _exclude_background(camera, mask, depth).nonzero().T
    stride = math.ceil(len(rows) / _MAX_SUBJECT_POINTS)
    pixels = torch.stack([columns, rows], dim=1)[::stride] + 0.5
    points = unproject_pixels(camera, pixels, depth[rows, columns][::stride])
    up = points.new_tensor([0, -1, 0]) if up is None else up
    right = F.normalize(torch.linalg.cross(up, up.new_tensor([0, 0, -1])), dim=0)
    level_axes = torch.stack([right, torch.linalg.cross(up, right), up])  # right, forward, up
    box_center, diagonal = _fit_level_box(points @ level_axes.T)
    box_center += F.normalize(box_center, dim=0) * _HIDDEN_DEPTH * diagonal
    outline_center = level_axes @ _compute_outline_center(points, pixels)
    return max(box_center, outline_center, key=lambda center: float(center[1])) @ level_axes


def locate_central_subject(camera: Cameras, depth: Tensor) -> Tensor:
    """Return the point [3] on the optical axis at the median depth of the image's center.

    If the center is sky, use the median of the whole of `depth` [H, W].
    """
    height, width = depth.shape
    center = depth[height * 2 // 5 : height * 3 // 5 + 1, width * 2 // 5 : width * 3 // 5 + 1]
    region = center if (center > 0).any() else depth
    return unproject_pixels(camera, camera.intrinsics[0, 2:], region[region > 0].median())


def _exclude_background(camera: Cameras, mask: Tensor, depth: Tensor) -> Tensor:
    """Remove from `mask` [H, W] the pixels that lie far behind all of its interior.

    Masks overshoot, and estimated `depth` [H, W] blends with the background along an outline.
    """
    from scipy import ndimage  # lazy: slow to import

    window = 2 * round(_MASK_EROSION * max(mask.shape)) + 1
    interior = torch.from_numpy(ndimage.minimum_filter(mask.numpy(), window))
    depths = depth[interior if interior.any() else mask]
    median = depths.median()
    diameter = median * mask.sum().sqrt() / camera.intrinsics[0, 0]
    extent = median * max(mask.any(0).sum(), mask.any(1).sum()) / camera.intrinsics[0, 0]
    max_depth = depths[depths <= median + _MAX_RELATIVE_DEPTH * extent].max()
    return mask & (depth <= max_depth + _OUTLINE_MARGIN * diameter)


def _compute_outline_center(points: Tensor, pixels: Tensor) -> Tensor:
    """Return the mean [3] of the `points` [P, 3] whose `pixels` [P, 2] are outermost."""
    angles = torch.arange(0.5, 360, 5).deg2rad()
    directions = torch.stack([angles.cos(), angles.sin()], dim=1)
    return points[(directions @ pixels.T).argmax(1)].mean(0)


def _fit_level_box(points: Tensor) -> tuple[Tensor, Tensor]:
    """Return the center [3] and the level diagonal of an upright box around z-up `points` [P, 3].

    The box is rotated so that most of the footprint lies on its sides. The box of least area is
    unstable: a hidden corner, or a protrusion such as a spout, rotates it.
    """
    angles = torch.arange(90).to(points).deg2rad()
    cos, sin = angles.cos(), angles.sin()
    axes = torch.stack([cos, sin, -sin, cos], dim=1).view(-1, 2, 2)  # [A, 2, 2]
    quantiles = points.new_tensor([_OUTLIER_QUANTILE, 1 - _OUTLIER_QUANTILE])
    low, high = (axes @ points[:, :2].T).quantile(quantiles, dim=-1, keepdim=True)  # [A, 2, 1]
    diagonal = (high - low).norm(dim=1).min().clamp(min=1e-9)
    cell_size = diagonal / _FOOTPRINT_GRID_SIDE
    footprint = axes @ ((points[:, :2] / cell_size).round().unique(dim=0) * cell_size).T
    edge_distances = torch.minimum(footprint - low, high - footprint).amin(1).clamp(min=0)
    best = (-edge_distances / (_EDGE_DISTANCE * diagonal)).exp().sum(1).argmax()
    height = points[:, 2].quantile(quantiles).mean(0, keepdim=True)
    return torch.cat([(low + high)[best, :, 0] / 2 @ axes[best], height]), diagonal
