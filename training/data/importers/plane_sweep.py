"""Measures the subject distance from posed images, by low-resolution plane-sweep stereo."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ....camera import Cameras, plucker
from ....media.image_ops import crop_and_resize
from ..scene import Clip

_MAX_SWEEP_SIDE = 112  # pixels
_WINDOW_SIZE = 7
_DISPARITIES = torch.arange(0, 40, 0.75)  # of each plane, in pixels, for a sideways baseline
# Outside this range of median disparity, the baseline is too narrow or too wide to be reliable.
_MIN_DISPARITY = 3.0
_MAX_DISPARITY = 26.0
_MIN_CORRELATION = 0.85
_MIN_MATCHED_FRACTION = 0.04  # of all pixels


def measure_depth(clip: Clip) -> float | None:
    """Return the median depth of textured surfaces, or None if no frame pair shows parallax."""
    pairs = _select_frame_pairs(len(clip.cameras))
    scale = min(1, _MAX_SWEEP_SIDE / max(clip.cameras.size))
    width, height = (max(_WINDOW_SIZE, round(side * scale)) for side in clip.cameras.size)
    cameras = clip.cameras.fit((width, height))
    images = {}
    for index in sorted({index for pair in pairs for index in pair}):
        grayscale = clip.read([index]).rgb.mean(-1, keepdim=True)
        images[index] = crop_and_resize(grayscale, cameras.size).movedim(-1, 1)
    depths = []
    for reference, source in pairs:
        pair_cameras = cameras[[reference, source]].relative_to(cameras[reference])
        depth = _estimate_pair_depth(images[reference], images[source], pair_cameras)
        if depth is not None:
            depths.append(depth)
    return float(torch.tensor(depths).median()) if depths else None


def _select_frame_pairs(frame_count: int) -> list[tuple[int, int]]:
    """Return index pairs with geometrically growing gaps, to cover a range of baselines."""
    gaps = sorted({min(3**power, frame_count // 2) for power in range(5)} - {0})
    starts = sorted({0, frame_count // 4, (frame_count - 1) // 2})
    return [(start, start + gap) for start in starts for gap in gaps]


def _estimate_pair_depth(reference: Tensor, source: Tensor, cameras: Cameras) -> float | None:
    """Return the median depth in `reference`, or None if the match is unreliable.

    The images are [1, 1, H, W]. `cameras` holds their two cameras, relative to the first.
    """
    focal_baseline = float(cameras.intrinsics[0, 0] * cameras.positions[1].norm())
    if focal_baseline == 0:
        return None
    depths = focal_baseline / _DISPARITIES.clamp(min=1e-3)
    scores = _score_planes(reference, source, cameras, depths)
    best_score, best_plane = scores.max(0)
    # Uniqueness test: an edge along the epipolar line matches at every depth.
    is_distant_plane = (_DISPARITIES[:, None, None] - _DISPARITIES[best_plane]).abs() > 3
    runner_up_score = scores.where(is_distant_plane, 0).amax(0)
    matched = (best_score > _MIN_CORRELATION) & (best_score - runner_up_score > 0.1)
    if matched.float().mean() < _MIN_MATCHED_FRACTION:
        return None
    disparity = float(_DISPARITIES[best_plane[matched]].median())
    return focal_baseline / disparity if _MIN_DISPARITY <= disparity <= _MAX_DISPARITY else None


def _score_planes(reference: Tensor, source: Tensor, cameras: Cameras, depths: Tensor) -> Tensor:
    """Return the NCC [D, H, W] of `reference` with `source` warped to each of `depths` [D]."""
    rays = plucker(cameras[0])[0, 3:].movedim(0, -1)
    points = depths[:, None, None, None] * rays / rays[..., 2:]  # [D, H, W, 3]
    projected = cameras[1].project(points.flatten(0, 2)).reshape(points.shape).float()
    grid = 2 * projected[..., :2] / torch.tensor(cameras.size) - 1
    visible = (grid.abs() < 1).all(-1) & (projected[..., 2] > 0)
    planes = source.expand(len(depths), -1, -1, -1)
    warped = F.grid_sample(planes, grid.nan_to_num(), padding_mode="border", align_corners=False)
    return _compute_ncc(reference, warped)[:, 0].where(visible, 0)


def _compute_ncc(x: Tensor, y: Tensor) -> Tensor:
    """Return the windowed normalized cross-correlation, which is near zero without texture."""
    radius = _WINDOW_SIZE // 2
    bands = (torch.ones(length, length).tril(radius).triu(-radius) for length in x.shape[2:])
    row_filter, column_filter = (band / band.sum(1, keepdim=True) for band in bands)

    def apply_box_filter(image: Tensor) -> Tensor:
        return row_filter @ image @ column_filter.T  # several times faster than pooling

    mean_x = apply_box_filter(x)
    mean_y = apply_box_filter(y)
    variance_x = apply_box_filter(x * x) - mean_x * mean_x + 1e-5
    variance_y = apply_box_filter(y * y) - mean_y * mean_y + 1e-5
    covariance = apply_box_filter(x * y) - mean_x * mean_y
    return covariance / (variance_x * variance_y).clamp(min=1e-12).sqrt()
