"""Two-view geometry of M matched rays, which have z = 1 in their own camera's frame.

A relative pose [4, 4] maps the first camera's frame to the second's. Errors are measured in the
second image, in focal lengths.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

_MIN_DEPTH_RATIO = 1e-3  # of a point's depths in the second and the first camera
_PRIOR_WEIGHT = 2e-3  # the error that an inverse depth of 0 or 2 costs: about a pixel
_COARSE_PRIOR_WEIGHT = 0.05  # a stronger prior has fewer local minima
_MAX_FITTED_MATCHES = 150
_MAX_FIT_STEPS = 30


@dataclass(frozen=True, eq=False)
class RayMatches:
    """The rays of the same features in two cameras."""

    first: Array  # [M, 3]
    second: Array  # [M, 3]

    def triangulate(self, pose: Array, prior_weight: float = 1e-9) -> Array:
        """Return least-squares inverse depths [M] in the first camera, with a prior of 1."""
        rotated = self.first @ pose[:3, :3].T
        offsets = rotated - self.second * rotated[:, 2:]
        slopes = pose[:3, 3] - self.second * pose[2, 3]
        prior = prior_weight**2
        return np.asarray((prior - (offsets * slopes).sum(1)) / ((slopes**2).sum(1) + prior))

    def transfer(self, pose: Array, inverse_depths: Array | float) -> Array:
        """Return where the second camera sees the first rays at `inverse_depths`, as [M, 2]."""
        points = self.first @ pose[:3, :3].T + np.reshape(inverse_depths, (-1, 1)) * pose[:3, 3]
        return np.asarray(points[:, :2] / points[:, 2:].clip(min=_MIN_DEPTH_RATIO))

    def compute_errors(self, pose: Array, max_inverse_depth: float = math.inf) -> Array:
        """Return each match's distance [M] from the visible part of its epipolar line.

        Only the part in front of both cameras counts (cheirality), so a reversed translation has
        an error, although it has the same lines. Without translation, the part is a single point.
        """
        inverse_depths = self.triangulate(pose).clip(0, max_inverse_depth)
        return self.compute_transfer_errors(pose, inverse_depths)

    def compute_transfer_errors(self, pose: Array, inverse_depths: Array | float) -> Array:
        """Return each match's reprojection error [M] at `inverse_depths`."""
        offsets = self.transfer(pose, inverse_depths) - self.second[:, :2]
        return np.hypot(*offsets.T)

    def compute_parallax(self) -> Array:
        """Return each match's distance [M] from the least-squares homography.

        A rotation, a zoom or any view of a flat picture leaves none.
        """
        zeros = np.zeros_like(self.first)
        x, y = self.second[:, :1], self.second[:, 1:2]
        system = np.block(
            [[self.first, zeros, -x * self.first], [zeros, self.first, -y * self.first]]
        )
        homography = np.eye(4)
        homography[:3, :3] = np.linalg.eigh(system.T @ system)[1][:, 0].reshape(3, 3)
        return self.compute_transfer_errors(homography * np.sign(homography[2, 2]), 0)

    def fit_pose(self, initial_poses: Sequence[Array]) -> Array:
        """Refine each of `initial_poses`, and one found from the matches. Return the best.

        The unit of translation is the features' typical depth. That prior keeps the fit defined
        for a pure rotation, where an essential matrix is not.
        """
        stride = math.ceil(len(self.first) / _MAX_FITTED_MATCHES)
        subset = RayMatches(self.first[::stride], self.second[::stride])
        _, coarse_pose = subset._refine_pose(np.eye(4), _COARSE_PRIOR_WEIGHT)
        fits = [subset._refine_pose(pose, _PRIOR_WEIGHT) for pose in (*initial_poses, coarse_pose)]
        return min(fits, key=lambda fit: fit[0])[1]

    def _refine_pose(self, initial_pose: Array, prior_weight: float) -> tuple[float, Array]:
        """Minimize a robust reprojection error. Return the cost and the pose."""

        def compute_residuals(update: Array) -> Array:
            pose = _to_pose(update) @ initial_pose
            inverse_depths = self.triangulate(pose, prior_weight).clip(min=0)
            offsets = self.transfer(pose, inverse_depths) - self.second[:, :2]
            residuals = np.concatenate([offsets.ravel(), prior_weight * (inverse_depths - 1)])
            # A pseudo-Huber loss. SciPy's own takes many more steps from a distant start.
            return np.asarray(residuals / (1 + (residuals / prior_weight) ** 2) ** 0.25)

        fit = least_squares(compute_residuals, np.zeros(6), ftol=1e-3, max_nfev=_MAX_FIT_STEPS)
        return fit.cost, _to_pose(fit.x) @ initial_pose


def make_orbit_pose(yaw: float) -> Array:
    """Return the relative pose after an orbit of `yaw` radians about the point at depth 1."""
    return _to_pose(np.array([0, yaw, 0, -math.sin(yaw), 0, 1 - math.cos(yaw)]))


def _to_pose(parameters: Array) -> Array:
    """Convert a rotation vector and a translation, [6], to a pose."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_rotvec(parameters[:3]).as_matrix()
    pose[:3, 3] = parameters[3:]
    return pose
