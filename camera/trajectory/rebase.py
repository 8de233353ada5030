"""Relocation of a move to another camera's pose, lens and scene."""

from dataclasses import replace

import torch
from torch import Tensor

from ..cameras import Cameras
from ..geometry.aiming import (
    compute_aim_offset,
    is_point_visible,
    is_tracking_subject,
    restore_framing,
    rotate_cameras,
)
from ..geometry.angles import euler_to_rotations
from ..geometry.scene_estimation import (
    compute_forward_travel,
    estimate_convergence_point,
    estimate_world_rotation,
    require_subject_distance,
    settle_up_vector,
)
from ..scene import Origin
from .channels import AIM, ANGLES, POSITION, TrajectoryChannels


def begin_at(move: Cameras, start: Cameras, world: Tensor | None = None) -> Cameras:
    """Begin `move` at the first camera of `start`, with its intrinsics and its scene.

    A move that tracks its subject goes around that of `start`, and keeps it on its pixel. Yaw stays
    about the up vector, so a pan or an arc from a tilted camera keeps a level horizon. `world`
    [3, 3] overrides `estimate_world_rotation(start)`. If the up vector is unknown, the start
    camera's own is used.
    """
    move_distance = require_subject_distance(move, stationary_default=1.0)
    move = replace(move, subject_distance=move_distance, names=None)
    start = _settle_subject(settle_up_vector(start))
    distance = require_subject_distance(start, stationary_default=move_distance)
    if start.subject_distance is None and not start.scene.subject:
        start = start.with_scene(distance_origin=min(move.scene.distance_origin, Origin.ESTIMATED))
    start = replace(start[0], subject_distance=distance)
    if world is None and (start.scene.up or start.scene.subject):
        world = estimate_world_rotation(start)
    if not is_tracking_subject(move, move_distance):
        return _rebase_move(move, start, world)
    aimed_move, aimed_start = (rotate_cameras(c, compute_aim_offset(c)) for c in (move, start))
    return restore_framing(_rebase_move(aimed_move, aimed_start, world), start)


def _settle_subject(cameras: Cameras) -> Cameras:
    """Prefer the point where the cameras converge to an estimated distance, such as a median."""
    if cameras.scene.subject or cameras.scene.distance_origin is not Origin.ESTIMATED:
        return cameras
    point = estimate_convergence_point(cameras)
    if point is None or not is_point_visible(cameras, point):
        return cameras
    return cameras.with_subject(point, Origin.ESTIMATED)


def _rebase_move(move: Cameras, start: Cameras, world: Tensor | None) -> Cameras:
    """Begin `move` at the single camera `start`. Both subjects are on the optical axes."""
    aligned = move.align_to(start)
    if world is None:
        return aligned
    distance = require_subject_distance(start, stationary_default=1.0)
    move = move.scale(distance / require_subject_distance(move, stationary_default=1.0))
    channels = TrajectoryChannels.from_cameras(move, distance - compute_forward_travel(move))
    if _has_gimbal_lock(channels.values[:, ANGLES]):
        return aligned
    initial = TrajectoryChannels.from_cameras(
        aligned[0], distances=aligned.times.new_tensor([distance]), world_rotation=world
    )
    return replace(aligned, c2w=_rebase_channels(channels, initial).c2w)


def _has_gimbal_lock(angles: Tensor) -> bool:
    """Return whether `angles` [N, 3] roll near a pole, where roll and azimuth are ambiguous."""
    _, elevation, roll = angles.T
    return bool(elevation.deg2rad().cos().abs().min() < 0.1 and roll.max() - roll.min() > 1)


def _rebase_channels(move: TrajectoryChannels, initial: TrajectoryChannels) -> TrajectoryChannels:
    """Add the motion of `move` to the single row of `initial`, rotated to that row's azimuth."""
    angle_offset = initial.values[:, ANGLES] - move.values[:1, ANGLES]
    yaw = angle_offset * angle_offset.new_tensor([1, 0, 0])
    rotation = euler_to_rotations(yaw)[0] @ euler_to_rotations(torch.zeros_like(yaw))[0].T
    deltas = move.values - move.values[0]
    for columns in (POSITION, AIM):
        deltas[:, columns] = deltas[:, columns] @ rotation.T
    return TrajectoryChannels(initial.values + deltas, initial.world_rotation, move.orbit_weight)
