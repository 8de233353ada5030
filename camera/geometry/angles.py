"""Conversion between rotation matrices and Euler angles in a z-up frame.

The angles are azimuth, elevation and roll in degrees, as defined by `make_orbit_poses`. Positive
roll lowers the camera's right side.
"""

import numpy as np
import torch
from torch import Tensor

from .poses import cumsum_from_zero, make_orbit_poses

_POLE_TOLERANCE = 1e-7  # below this cosine of the elevation, the azimuth is undefined


def euler_to_rotations(angles: Tensor) -> Tensor:
    """Convert `angles` [N, 3] to rotations [N, 3, 3]."""
    azimuth, elevation, roll = angles.unbind(1)
    right, down, forward = make_orbit_poses(azimuth, elevation, radius=0.0)[:, :3, :3].unbind(2)
    cos = roll.deg2rad().cos()[:, None]
    sin = roll.deg2rad().sin()[:, None]
    return torch.stack([cos * right + sin * down, cos * down - sin * right, forward], dim=2)


def rotations_to_euler(rotations: Tensor) -> Tensor:
    """Convert `rotations` [N, 3, 3] to angles [N, 3], unwrapped past 360 and across the poles."""
    right, down, forward = rotations.unbind(2)
    azimuth, elevation, is_vertical = direction_to_angles(forward)
    azimuth = torch.where(is_vertical, right[:, 1].atan2(right[:, 0]).rad2deg(), azimuth)
    roll = torch.where(is_vertical, 0, (-right[:, 2]).atan2(-down[:, 2]).rad2deg())
    angles = torch.stack([azimuth, elevation, roll], dim=1)

    # Each rotation has a second solution across the pole. Use the one nearer the previous frame.
    flipped = angles * angles.new_tensor([1, -1, 1]) + 180
    direct_change = wrap_degrees(angles[1:] - angles[:-1]).abs().sum(1)
    flipped_change = wrap_degrees(flipped[1:] - angles[:-1]).abs().sum(1)
    is_flipped = accumulate_parity(flipped_change < direct_change - 1e-6)
    angles = torch.where(is_flipped[:, None], flipped, angles)
    return torch.from_numpy(np.unwrap(angles.numpy(), period=360, axis=0))


def direction_to_angles(directions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Convert unit view `directions` [N, 3] to azimuth, elevation and `is_vertical`, each [N]."""
    x, y, z = directions.unbind(1)
    horizontal = x.hypot(y)
    return (-x).atan2(y).rad2deg(), (-z).atan2(horizontal).rad2deg(), horizontal < _POLE_TOLERANCE


def wrap_degrees(degrees: Tensor) -> Tensor:
    """Wrap angles to [-180, 180)."""
    return (degrees + 180) % 360 - 180


def accumulate_parity(toggles: Tensor) -> Tensor:
    """Return, for each frame [N], whether an odd number of earlier `toggles` [N - 1] are true."""
    return cumsum_from_zero(toggles) % 2 == 1
