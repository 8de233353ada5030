"""Construction, conversion and comparison of camera-to-world poses."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..cameras import Cameras

_OPENGL_AXIS_SIGNS = torch.tensor([1.0, -1.0, -1.0, 1.0], dtype=torch.float64)


def to_float64(values: Any) -> Tensor:
    """Copy an array or a nested sequence of numbers to a float64 tensor."""
    return torch.from_numpy(np.array(values, dtype=np.float64))


def cumsum_from_zero(steps: Tensor) -> Tensor:
    """Return the cumulative sum [N] of `steps` [N - 1], with a leading zero."""
    return torch.cat([steps.new_zeros(1), steps]).cumsum(0)


def compose_poses(rotations: Tensor, positions: Tensor) -> Tensor:
    """Combine `rotations` [N, 3, 3] and `positions` [N, 3] into float64 poses [N, 4, 4]."""
    c2w = torch.eye(4, dtype=torch.float64).repeat(len(rotations), 1, 1)
    c2w[:, :3, :3] = rotations
    c2w[:, :3, 3] = positions
    return c2w


def make_orbit_poses(
    azimuth: Tensor, elevation: Tensor, radius: float, pivot: Sequence[float] = (0.0, 0.0, 0.0)
) -> Tensor:
    """Return poses [N, 4, 4] that look at `pivot` from `azimuth` and `elevation` [N] in degrees.

    The world is z-up, and azimuth 0 is on the -y axis. The poses are continuous across the poles.
    """
    yaw = azimuth.double().deg2rad()
    pitch = elevation.double().deg2rad()
    forward = torch.stack([-pitch.cos() * yaw.sin(), pitch.cos() * yaw.cos(), -pitch.sin()], dim=-1)
    right = torch.stack([yaw.cos(), yaw.sin(), torch.zeros_like(yaw)], dim=-1)
    rotations = torch.stack([right, torch.linalg.cross(forward, right), forward], dim=-1)
    return compose_poses(rotations, forward.new_tensor(pivot) - radius * forward)


def to_homogeneous(matrices: Tensor) -> Tensor:
    """Convert `matrices` [N, 3 or 4, 4] to [N, 4, 4], appending the row 0 0 0 1 if needed."""
    last_row = matrices.new_tensor([0, 0, 0, 1]).expand(len(matrices), 1, 4)
    return torch.cat([matrices, last_row], dim=1)[:, :4]


def invert_rigid(matrices: Tensor) -> Tensor:
    """Invert rigid `matrices` [N, 3 or 4, 4] to [N, 4, 4].

    The result is not rigid if the input is not, so that `Cameras` still rejects it.
    """
    inverses = to_homogeneous(matrices).clone()
    inverses[:, :3, :3] = matrices[:, :3, :3].mT
    inverses[:, :3, 3:] = -inverses[:, :3, :3] @ matrices[:, :3, 3:]
    return inverses


def flip_opencv_opengl(c2w: Tensor) -> Tensor:
    """Convert `c2w` [N, 4, 4] from OpenCV to OpenGL camera axes (y up, z back), or vice versa."""
    return c2w * _OPENGL_AXIS_SIGNS


def remove_scale(c2w: Tensor) -> Tensor:
    """Remove scene graph scale, which cameras ignore, from `c2w` [N, 4, 4]. Shear is preserved."""
    normalized = c2w.clone()
    normalized[:, :3, :3] = F.normalize(c2w[:, :3, :3], dim=1)
    return normalized


def compute_pose_distances(first: Cameras, second: Cameras, subject_distance: float) -> Tensor:
    """Return pairwise distances [N, M]: radians of rotation + translation / `subject_distance`."""
    mode = "donot_use_mm_for_euclid_dist"  # the matmul path is inexact for nearby poses
    chord = torch.cdist(first.rotations.flatten(1), second.rotations.flatten(1), compute_mode=mode)
    translation = torch.cdist(first.positions, second.positions, compute_mode=mode)
    return 2 * torch.asin((chord / math.sqrt(8)).clamp(max=1)) + translation / subject_distance


def compute_step_lengths(cameras: Cameras, subject_distance: float | None) -> Tensor:
    """Return the rotation plus the translation [N - 1] between consecutive cameras.

    Translation is divided by `subject_distance`, or by the total path length if that is unknown.
    """
    translation = cameras.positions.diff(dim=0).norm(dim=1)
    rotation = cameras.rotations.diff(dim=0).norm(dim=(1, 2)) / math.sqrt(2)
    return rotation + translation / (subject_distance or float(translation.sum()) or 1.0)
