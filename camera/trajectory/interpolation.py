"""Spline interpolation through sparse key cameras."""

from dataclasses import replace

import numpy as np
import torch

from ..cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps
from ..geometry.poses import compose_poses, compute_step_lengths
from ..geometry.scene_estimation import get_subject_distance, settle_up_vector
from ..scene import Origin


def interpolate_cameras(keys: Cameras, frame_count: int, fps: float = DEFAULT_FPS) -> Cameras:
    """Create a smooth path at nearly constant speed that includes each of `keys` as a frame.

    The spline interpolates look-at points instead of positions, so keys on opposite sides of an
    object are joined by an arc around it.
    """
    # Lazy: the models must import without SciPy.
    from scipy.interpolate import CubicSpline, PchipInterpolator
    from scipy.spatial.transform import Rotation, RotationSpline

    times = make_timestamps(frame_count, fps)
    if frame_count < len(keys):
        raise CameraError(
            f"A path through {len(keys)} cameras needs at least as many frames, got {frame_count}."
        )
    keys = settle_up_vector(keys).with_scene(frame_rate=None, length_origin=Origin.SPECIFIED)
    if len(keys) == 1:
        return replace(keys[[0] * frame_count], times=times)
    distance = get_subject_distance(keys) or 0.0
    knots = _assign_key_frames(keys, frame_count, distance)
    frames = np.arange(frame_count)

    rotation_spline = RotationSpline(knots, Rotation.from_matrix(keys.rotations.numpy().copy()))
    rotations = torch.from_numpy(rotation_spline(frames).as_matrix())
    key_aims = keys.positions + distance * keys.rotations[:, :, 2]
    aims = torch.from_numpy(CubicSpline(knots, key_aims.numpy(), bc_type="natural")(frames))
    c2w = compose_poses(rotations, aims - distance * rotations[:, :, 2])
    c2w[knots] = keys.c2w
    intrinsics = torch.from_numpy(PchipInterpolator(knots, keys.intrinsics.numpy())(frames))
    return Cameras(c2w, intrinsics, keys.size, times, distance or None, scene=keys.scene)


def _assign_key_frames(keys: Cameras, frame_count: int, subject_distance: float) -> list[int]:
    """Return each key's frame index. A segment gets one frame, plus more in ratio to its length."""
    lengths = compute_step_lengths(keys, subject_distance) + 1e-9
    extra_frames = (lengths.cumsum(0) / lengths.sum() * (frame_count - len(keys))).round().long()
    return [0, *(extra_frames + torch.arange(1, len(keys))).tolist()]
