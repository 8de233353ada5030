"""Rotations between a camera and a virtual one that is aimed at its off-center subject."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from ..cameras import Cameras
from .poses import compose_poses
from .scene_estimation import get_subject_position, has_translation

_OPTICAL_AXIS = torch.tensor([[0.0, 0.0, 1.0]], dtype=torch.float64)
_MAX_TRACKING_ERROR = 0.5  # the subject's distance from its ray, over the camera's travel


def is_point_visible(cameras: Cameras, point: Tensor) -> bool:
    """Return whether the world `point` [3] is inside the first camera's image."""
    x, y, depth = cameras[0].project(point[None])[0, 0].tolist()
    return depth > 0 and 0 <= x <= cameras.size[0] and 0 <= y <= cameras.size[1]


def compute_subject_ray(cameras: Cameras) -> Tensor:
    """Return the unit direction [1, 3] of the subject in the first camera's axes.

    A subject outside the image is not being filmed, so the optical axis replaces it.
    """
    subject = get_subject_position(cameras, distance=1.0)
    if not cameras.scene.subject or not is_point_visible(cameras, subject):
        return _OPTICAL_AXIS
    return F.normalize((subject - cameras.positions[:1]) @ cameras.rotations[0])


def compute_aim_offset(cameras: Cameras) -> Tensor:
    """Return the camera-space rotation [1, 3, 3] that aims the first camera at the subject."""
    return _compute_shortest_rotations(_OPTICAL_AXIS, compute_subject_ray(cameras))


def is_tracking_subject(cameras: Cameras, distance: float) -> bool:
    """Return whether the cameras travel around or toward their subject, as in an arc or a dolly."""
    rays = cameras.rotations @ compute_subject_ray(cameras)[0]
    offsets = cameras.positions - cameras.positions[0]
    errors = torch.linalg.cross(distance * rays[:1] - offsets, rays).norm(dim=1)
    max_error = _MAX_TRACKING_ERROR * offsets.norm(dim=1).max()
    return has_translation(cameras) and bool(errors.max() < max_error)


def rotate_cameras(cameras: Cameras, rotations: Tensor) -> Cameras:
    """Rotate each camera about its center by the camera-space `rotations` [N or 1, 3, 3]."""
    return replace(cameras, c2w=compose_poses(cameras.rotations @ rotations, cameras.positions))


def restore_framing(aimed: Cameras, start: Cameras) -> Cameras:
    """Rotate `aimed` so that its optical axes land on the subject's pixel in `start`."""
    initial_ray = compute_subject_ray(start)
    inverse_zoom = aimed.intrinsics[0, :2] / aimed.intrinsics[:, :2]
    rays = F.normalize(initial_ray * F.pad(inverse_zoom, (0, 1), value=1))
    zoom_corrections = _compute_shortest_rotations(rays, initial_ray)
    return rotate_cameras(aimed, compute_aim_offset(start).mT @ zoom_corrections)


def _compute_shortest_rotations(sources: Tensor, targets: Tensor) -> Tensor:
    """Return the rotations [N, 3, 3] from unit `sources` to `targets` [N or 1, 3], by Rodrigues."""
    outer = targets[:, :, None] * sources[:, None, :]
    skew = outer - outer.mT
    cosines = (sources * targets).sum(1)[:, None, None]
    return torch.eye(3, dtype=torch.float64) + skew + skew @ skew / (1 + cosines)
