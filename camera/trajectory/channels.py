"""Cameras as animation channels: scalar columns that can be interpolated, filtered and added."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from torch import Tensor

from ..cameras import Cameras
from ..geometry.aiming import compute_aim_offset, is_tracking_subject
from ..geometry.angles import euler_to_rotations, rotations_to_euler
from ..geometry.poses import compose_poses
from ..geometry.scene_estimation import (
    compute_subject_distances,
    estimate_world_rotation,
    get_subject_distance,
)

# The columns of `TrajectoryChannels.values`.
POSITION = slice(0, 3)
AIM = slice(3, 6)  # the look-at point, at DISTANCE along the optical axis
ANGLES = slice(6, 9)  # azimuth, elevation, roll in degrees, unwrapped past 360 and the poles
DISTANCE = slice(9, 10)
INTRINSICS = slice(10, 14)  # fx, fy, cx, cy


@dataclass(frozen=True, eq=False)
class TrajectoryChannels:
    """A redundant parameterization of a camera path.

    Edited channels define two positions: POSITION, which keeps a pan stationary, and the point at
    DISTANCE behind AIM, which keeps an orbit on its subject. `orbit_weight` blends the two,
    according to whether the camera or its aim moves farther.
    """

    values: Tensor  # [N, 14], in a z-up frame
    world_rotation: Tensor  # [3, 3] from the z-up frame to the world
    orbit_weight: Tensor  # [N or 1, 1]: 1 rotates about the aim, 0 about the camera position
    aim_offset: Tensor | None = None  # [1, 3, 3] from the camera to its off-center subject

    @staticmethod
    def from_cameras(
        cameras: Cameras, distances: Tensor | None = None, world_rotation: Tensor | None = None
    ) -> TrajectoryChannels:
        """Decompose `cameras`. The aim `distances` [N] default to the subject's, or else to 0.

        By default, cameras that track an off-center subject are decomposed as if aimed at it.
        """
        aim_offset = None
        if distances is None:
            distances = torch.zeros_like(cameras.times)
            if initial_distance := get_subject_distance(cameras):
                distances = compute_subject_distances(cameras, initial_distance)
                if cameras.scene.subject and is_tracking_subject(cameras, initial_distance):
                    aim_offset = compute_aim_offset(cameras)
        if world_rotation is None:
            world_rotation = estimate_world_rotation(cameras)
        rotations = world_rotation.T @ cameras.rotations
        if aim_offset is not None:
            rotations = rotations @ aim_offset
        positions = cameras.positions @ world_rotation
        aims = positions + distances[:, None] * rotations[:, :, 2]
        angles = rotations_to_euler(rotations)
        values = torch.cat([positions, aims, angles, distances[:, None], cameras.intrinsics], dim=1)
        max_deltas = (values - values[0]).abs().amax(0, keepdim=True)
        return TrajectoryChannels(
            values, world_rotation, _compute_orbit_weight(max_deltas), aim_offset
        )

    @property
    def c2w(self) -> Tensor:
        """Camera-to-world poses [N, 4, 4]."""
        rotations = euler_to_rotations(self.values[:, ANGLES])
        orbit_positions = self.values[:, AIM] - self.values[:, DISTANCE] * rotations[:, :, 2]
        positions = torch.lerp(self.values[:, POSITION], orbit_positions, self.orbit_weight)
        if self.aim_offset is not None:
            rotations = rotations @ self.aim_offset.mT
        return compose_poses(self.world_rotation @ rotations, positions @ self.world_rotation.T)

    @property
    def intrinsics(self) -> Tensor:
        """Intrinsics [N, 4]."""
        return self.values[:, INTRINSICS]

    def apply_to(self, cameras: Cameras) -> Cameras:
        """Replace the poses and intrinsics of `cameras`, and drop the now stale image names."""
        return replace(cameras, c2w=self.c2w, intrinsics=self.intrinsics, names=None)

    def interpolate(
        self, knots: Tensor, samples: Tensor, is_stop: Tensor | None = None
    ) -> TrajectoryChannels:
        """Evaluate at `samples` [N] the curve that has these rows at increasing `knots` [K].

        Each column is a monotone cubic (PCHIP), so it never overshoots, and is constant between
        equal rows and beyond the ends. Velocity is zero at the knots where `is_stop` [K] is true.
        Saved paths depend on this curve, and web/editor/interpolation.mjs reimplements it.
        """
        if len(knots) == 1:
            return replace(self, values=self.values.expand(len(samples), -1))
        x = knots.numpy()
        y = self.values.numpy()
        with np.errstate(over="ignore"):  # SciPy inverts slopes, which may be almost zero
            slopes = PchipInterpolator(x, y)(x, 1)
        slopes[[0, -1]] = (np.diff(y, axis=0) / np.diff(x)[:, None])[[0, -1]]
        if is_stop is not None:
            slopes[is_stop.numpy()] = 0
        samples = samples.clamp(knots[0], knots[-1])
        values = torch.from_numpy(CubicHermiteSpline(x, y, slopes)(samples.numpy()))
        segment_indices = torch.searchsorted(knots[1:-1], samples, right=True)
        orbit_weight = _compute_orbit_weight(self.values.diff(dim=0))[segment_indices]
        return replace(self, values=values, orbit_weight=orbit_weight)


def _compute_orbit_weight(deltas: Tensor) -> Tensor:
    """Return the camera's fraction [N, 1] of the squared camera and aim `deltas` [N, 14]."""
    camera_motion = deltas[:, POSITION].square().sum(1, keepdim=True)
    aim_motion = deltas[:, AIM].square().sum(1, keepdim=True)
    return (camera_motion / (camera_motion + aim_motion)).nan_to_num(0)
