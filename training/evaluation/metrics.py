"""Metrics for images and normal maps. Those for poses are in `camera.geometry.pose_errors`."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import torch
from torch import Tensor
from torchmetrics.functional.image import structural_similarity_index_measure

Scores = dict[str, float]
Metric = Callable[[Tensor, Tensor], Tensor]  # actual and expected images [N, H, W, 3] to [N]

NORMAL_THRESHOLDS = (11.25, 22.5, 30.0)  # degrees
_MIN_MSE = 1e-10  # caps PSNR at 100 dB, so that the mean over identical images is finite


def compute_psnr(actual: Tensor, expected: Tensor) -> Tensor:
    """Return the PSNR [N], in decibels, of images [N, H, W, 3] in [0, 1]."""
    return -10 * (actual - expected).square().mean((1, 2, 3)).clamp(min=_MIN_MSE).log10()


def compute_ssim(actual: Tensor, expected: Tensor) -> Tensor:
    """Return the SSIM [N] of images [N, H, W, 3] in [0, 1], with Wang et al.'s Gaussian window."""
    # In float32, rounding in the local variances changes the fourth digit on a flat background.
    actual = actual.movedim(-1, 1).double()
    expected = expected.movedim(-1, 1).double()
    return torch.as_tensor(
        structural_similarity_index_measure(actual, expected, data_range=1.0, reduction="none")
    )


def score_images(actual: Tensor, expected: Tensor, metrics: Mapping[str, Metric]) -> Scores:
    """Average each metric over images [N, H, W, 3], one image at a time to bound memory use."""
    pairs = zip(actual.split(1), expected.split(1), strict=True)
    return average_scores(
        [{name: float(metric(*pair)) for name, metric in metrics.items()} for pair in pairs]
    )


def compute_normal_errors(actual: Tensor, expected: Tensor) -> Scores:
    """Return the mean angular error of normals [..., 3], and the fraction under each threshold.

    Only the pixels where `expected` is nonzero count. If there are none, the result is empty.
    """
    angles = _compute_normal_angles(actual, expected)
    if not len(angles):
        return {}
    fractions = {
        f"normal_under_{threshold:g}": float((angles < threshold).float().mean())
        for threshold in NORMAL_THRESHOLDS
    }
    return {"normal_error_deg": float(angles.mean()), **fractions}


def average_scores(rows: Sequence[Scores]) -> Scores:
    """Average each score over the rows that have it."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: fmean(row[name] for row in rows if name in row) for name in names}


def _compute_normal_angles(actual: Tensor, expected: Tensor) -> Tensor:
    """Return the angles [P], in degrees, at the P pixels where `expected` is nonzero.

    Where `actual` is zero the angle is 90 degrees, the mean error of a random direction.
    """
    foreground = expected.any(-1)
    actual = actual[foreground]
    expected = expected[foreground]
    sine = torch.linalg.cross(actual, expected).norm(dim=-1)
    angles = torch.atan2(sine, (actual * expected).sum(-1)).rad2deg()
    return torch.where(actual.any(-1), angles, 90.0)
