"""Operators that map cameras to new cameras.

Every operator preserves the scene facts that it is not asked to change. One that changes which
camera is first, or its view direction, updates `subject_distance` accordingly.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import torch
from torch import Tensor

from .cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps, validate_camera_count
from .geometry.aiming import compute_aim_offset, is_tracking_subject, rotate_cameras
from .geometry.angles import (
    accumulate_parity,
    direction_to_angles,
    euler_to_rotations,
    wrap_degrees,
)
from .geometry.poses import compose_poses, compute_step_lengths, cumsum_from_zero
from .geometry.scene_estimation import (
    compute_elevation,
    compute_subject_distances,
    get_subject_distance,
    get_subject_position,
    require_subject_distance,
    settle_up_vector,
)
from .scene import Fact, Origin, settle_fact, to_frame_rate
from .selection import parse_selection
from .trajectory.channels import ANGLES, TrajectoryChannels
from .trajectory.easing import compute_eased_progress
from .trajectory.rebase import begin_at as begin_at

MAX_SMOOTHING = 1000  # frames
ELEVATION_TOLERANCE = 0.5  # degrees

_MAX_SEAM_ERROR = 0.25  # relative to the step that closes a loop


def chain(moves: Sequence[Cameras]) -> Cameras:
    """Concatenate `moves`, beginning each at the last camera of the previous one.

    Consecutive moves share their boundary frame. The result has the size and the scene of the first
    move, and one frame rate.
    """
    if not moves:
        raise CameraError("moves is empty, so there is nothing to chain. Provide at least one.")
    validate_camera_count(sum(len(move) - 1 for move in moves) + 1)
    path, *remaining_moves = moves
    rate = _settle_chain_rate(moves)
    path = _convert_rate(settle_up_vector(path), rate.value)
    for index, move in enumerate(remaining_moves, start=1):
        distance = require_subject_distance(path, stationary_default=move.subject_distance or 1.0)
        path = replace(path, subject_distance=distance)
        rebased = begin_at(move.resize(path.size), _select_frames(path, [-1]))
        _require_matching_elevation(move, rebased, index)
        if len(move) > 1:
            times = _convert_rate(move, rate.value).times
            rebased = replace(rebased, times=times - times[0] + path.times[-1])
            joined = Cameras.concatenate([path, rebased[1:]])
            path = replace(joined, subject_distance=distance, scene=path.scene)
    length_origin = max(move.scene.length_origin for move in moves)
    path = path.with_scene(frame_rate=rate, length_origin=length_origin)
    is_retimed = length_origin is Origin.DEFAULT and any(move.is_retimed for move in moves)
    return _pin_length(path) if is_retimed else path  # resampling would misalign the timing


def layer(base: Cameras, over: Cameras) -> Cameras:
    """Compose two moves: resample `over` to the length of `base`, and apply it in camera space."""
    over_distance = require_subject_distance(over, stationary_default=1.0)
    distance = require_subject_distance(base, stationary_default=over_distance)
    is_tracking = is_tracking_subject(over, over_distance)
    if is_tracking:
        over = rotate_cameras(over, compute_aim_offset(over))
    over = resample(over.relative_to(over), len(base))
    scales = compute_subject_distances(base, distance)[:, None] / over_distance
    zoom = over.intrinsics[:, :2] / over.intrinsics[0, :2]
    motion = compose_poses(over.rotations, over.positions * scales)
    if is_tracking:
        aim_offset = compose_poses(compute_aim_offset(base), torch.zeros(1, 3))
        motion = aim_offset @ motion @ aim_offset.mT
    return replace(
        base,
        c2w=base.c2w @ motion,
        intrinsics=torch.cat([base.intrinsics[:, :2] * zoom, base.intrinsics[:, 2:]], dim=1),
        subject_distance=distance,
        names=None,
    )


def reverse(cameras: Cameras) -> Cameras:
    """Reverse the camera order. Timestamps still increase."""
    return _replay_frames(cameras, torch.arange(len(cameras)).flip(0))


def loop(cameras: Cameras, count: int = 1, bounce: bool = True) -> Cameras:
    """Repeat the move `count` times: forward and back with `bounce`, else from its start."""
    if count < 1:
        raise CameraError(f"count must be at least 1, got {count}.")
    forward = torch.arange(len(cameras))
    cycle = torch.cat([forward, forward.flip(0)[1:]]) if bounce else forward
    is_closed = len(cycle) > 1 if bounce else _is_closed(cameras)
    repeated = cycle[1:] if is_closed else cycle  # closed cycles share their boundary frame
    validate_camera_count(len(cycle) + len(repeated) * (count - 1))
    return _pin_length(_replay_frames(cameras, torch.cat([cycle, repeated.repeat(count - 1)])))


def retime(
    cameras: Cameras,
    fps: float | None = None,
    freeze_at: int = 0,
    freeze_frames: int = 0,
    speed: float = 1.0,
) -> Cameras:
    """Set the frame rate, and freeze time from frame `freeze_at` for `freeze_frames` frames.

    The poses are unchanged, so the camera moves through the frozen scene (bullet time).
    `speed` scales the scene's time: 0.5 is slow motion, and a negative value reverses it.
    """
    if not 0 <= freeze_at < len(cameras):
        raise CameraError(f"freeze_at must be from 0 to {len(cameras) - 1}, got {freeze_at}.")
    if freeze_frames < 0:
        raise CameraError(f"freeze_frames must be at least 0, got {freeze_frames}.")
    if fps is not None:
        cameras = cameras.with_fps(fps)
    if speed != 1:
        rate = cameras.scene.frame_rate or Fact(cameras.frame_rate, Origin.READ)
        cameras = cameras.with_scene(frame_rate=rate, speed=cameras.scene.speed * speed)
    if freeze_at + freeze_frames >= len(cameras):
        cameras = _pin_length(cameras)  # the timestamps cannot record where this freeze ends
    intervals = cameras.times.diff() * speed
    intervals[freeze_at : freeze_at + freeze_frames] = 0
    elapsed = cumsum_from_zero(intervals)
    return replace(cameras, times=cameras.times[0] + elapsed - elapsed.min())


def resample(
    cameras: Cameras,
    frames: int,
    *,
    keep_duration: bool = False,
    even_speed: bool = False,
    ease: str = "linear",
    hold_start: int = 0,
    hold_end: int = 0,
) -> Cameras:
    """Resample the path to `frames` frames.

    The frame rate is preserved, or the duration with `keep_duration`. `even_speed` parameterizes
    the path by arc length instead of time. A seamless loop stays one. See `compute_eased_progress`
    for the other parameters.
    """
    is_loop = _is_seamless_loop(cameras)
    progress = compute_eased_progress(frames, ease, hold_start, hold_end, is_loop=is_loop)
    if is_loop:
        cameras = _replay_frames(cameras, torch.arange(len(cameras) + 1) % len(cameras))
        progress = progress if hold_end else torch.cat([progress, progress.new_ones(1)])
    distance = get_subject_distance(cameras)
    intervals = cameras.times.diff()
    knots = cumsum_from_zero(torch.where(intervals > 0, intervals * cameras.fps, 1))
    samples = progress * knots[-1]
    if even_speed:
        arc_lengths = cumsum_from_zero(compute_step_lengths(cameras, distance) + 1e-12)
        samples = torch.from_numpy(np.interp(progress * arc_lengths[-1], arc_lengths, knots))
    channels = TrajectoryChannels.from_cameras(cameras).interpolate(knots, samples)
    segment_indices = torch.searchsorted(knots[1:-1], (samples[1:] + samples[:-1]) / 2, right=True)
    times = _resample_times(cameras, segment_indices, keep_duration)
    result = Cameras(
        channels.c2w, channels.intrinsics, cameras.size, times, distance, scene=cameras.scene
    )
    if not math.isclose(result.fps, cameras.fps) and times[-1] > times[0]:
        result = result.with_scene(frame_rate=Fact(to_frame_rate(result.fps), Origin.SPECIFIED))
    return _pin_length(result[:frames])


def select(cameras: Cameras, text: str = "", step: int = 1) -> Cameras:
    """Select every `step`th camera that `text` lists, as in "0, 4-7, -1". Blank text lists all.

    A jump between listed cameras is a cut, and lasts one frame interval.
    """
    if step < 1:
        raise CameraError(f"step must be at least 1, got {step}.")
    indices = parse_selection(text, len(cameras), cameras.names or ()) or list(range(len(cameras)))
    selected = _replay_frames(cameras, torch.tensor(indices))
    if indices == sorted(indices):
        offset = cameras.times[indices[0]] - selected.times[0]
        selected = replace(selected, times=selected.times + offset)
    if (cameras.times.diff() < 0).any():
        selected = replace(selected, times=make_timestamps(len(selected), cameras.fps))
    selected = selected[::step]
    return selected if len(selected) == len(cameras) else _pin_length(selected)


def look_at(cameras: Cameras, point: Sequence[float] | None = None) -> Cameras:
    """Aim every camera at `point`, which becomes the subject. It defaults to the subject."""
    if point is None:
        distance = require_subject_distance(cameras, stationary_default=1.0)
        target = get_subject_position(cameras, distance)
    else:
        target = cameras.positions.new_tensor(point)
    offsets = target - cameras.positions
    distances = offsets.norm(dim=1)
    is_valid = distances > 1e-9 * distances.max()
    if not is_valid.all():
        raise CameraError(
            f"The camera of frame {int((~is_valid).nonzero()[0])} cannot look at "
            f"{target.tolist()}. Choose a finite point that is not on the path."
        )
    channels = TrajectoryChannels.from_cameras(cameras, distances)
    directions = offsets @ channels.world_rotation / distances[:, None]
    angles = _compute_look_at_angles(directions, channels.values[:, ANGLES])
    c2w = compose_poses(channels.world_rotation @ euler_to_rotations(angles), cameras.positions)
    aimed = replace(cameras, c2w=c2w, subject_distance=float(distances[0]), names=None)
    return aimed if point is None else aimed.with_subject(target, Origin.SPECIFIED)


def smooth(cameras: Cameras, frames: float = 4.0) -> Cameras:
    """Apply a Gaussian filter whose standard deviation is `frames`. The endpoints do not move."""
    if not 0 <= frames <= MAX_SMOOTHING:
        raise CameraError(f"frames must be from 0 to {MAX_SMOOTHING} for smoothing, got {frames}.")
    radius = min(round(4 * frames), len(cameras) - 1)
    if not radius:
        return cameras
    channels = TrajectoryChannels.from_cameras(cameras)
    initial = channels.values[0]
    filtered = _apply_gaussian_filter(channels.values - initial, sigma=frames, radius=radius)
    return replace(channels, values=initial + filtered).apply_to(cameras)


def rescale(
    cameras: Cameras, amount: float = 1.0, units: float = 1.0, subject_distance: float | None = None
) -> Cameras:
    """Scale the motion by `amount`, and the world by `units`.

    `amount` multiplies every rotation, translation and zoom: 0.5 halves the sweep of an orbit.
    `subject_distance` overrides that of `cameras`, and is in their original units.
    """
    if subject_distance is not None:
        cameras = cameras.with_subject_distance(subject_distance, Origin.SPECIFIED)
    if amount != 1:
        if not math.isfinite(amount):
            raise CameraError(f"amount must be finite, got {amount}.")
        channels = TrajectoryChannels.from_cameras(cameras)
        values = torch.lerp(channels.values[:1], channels.values, amount)
        channels = replace(channels, values=values)
        if (channels.intrinsics[:, :2] <= 0).any():
            raise CameraError(
                f"amount={amount} makes the focal length zero or negative. Use a value closer to 1."
            )
        cameras = channels.apply_to(cameras)
    return cameras.scale(units)


def _settle_chain_rate(moves: Sequence[Cameras]) -> Fact[Fraction]:
    """Return the one frame rate of `moves`. `DEFAULT_FPS` yields to another of equal origin."""
    rates = [
        Fact(move.frame_rate, rate.origin if (rate := move.scene.frame_rate) else Origin.READ)
        for move in moves
    ]
    chosen = [fact for fact in rates if fact.value != DEFAULT_FPS]
    candidates = filter(None, [settle_fact("the chain's fps", *chosen), *rates])
    return max(candidates, key=lambda rate: rate.origin)


def _convert_rate(move: Cameras, rate: Fraction) -> Cameras:
    """Play the frames of `move` at `rate`. Frozen frames stay frozen."""
    return replace(move, times=move.times * float(move.frame_rate / rate))


def _require_matching_elevation(move: Cameras, rebased: Cameras, index: int) -> None:
    """Raise `CameraError` if chaining discards the specified elevation of move `index`."""
    if move.scene.elevation_origin is not Origin.SPECIFIED:
        return
    specified, actual = compute_elevation(move), compute_elevation(rebased)
    if abs(specified - actual) > ELEVATION_TOLERANCE:
        raise CameraError(
            f"Move {index} of the chain has elevation={specified:.4g}, but it begins where the "
            f"previous move ends, at {actual:.4g} degrees. Set its elevation to 0, and insert a "
            "crane move to change the height."
        )


def _is_closed(cameras: Cameras) -> bool:
    """Return whether the last camera repeats the first, relative to the length of the path."""
    closed = cameras[[*range(len(cameras)), 0]]
    lengths = compute_step_lengths(closed, get_subject_distance(cameras))
    has_same_lens = torch.allclose(cameras.intrinsics[0], cameras.intrinsics[-1])
    return len(cameras) > 1 and has_same_lens and bool(lengths[-1] <= 1e-5 * lengths.sum() + 1e-9)


def _is_seamless_loop(cameras: Cameras) -> bool:
    """Return whether the step from the last camera to the first resembles an adjacent step."""
    has_same_lens = torch.allclose(cameras.intrinsics[0], cameras.intrinsics[-1], rtol=0.01)
    if len(cameras) < 3 or not has_same_lens or _is_closed(cameras):
        return False
    poses = cameras[[-2, -1, 0, 1]].scale(1 / (get_subject_distance(cameras) or 1.0)).c2w
    last, seam, first = torch.linalg.solve(poses[:-1], poses[1:]) - torch.eye(4)
    error = min(float((seam - step).norm()) for step in (last, first))
    return error < _MAX_SEAM_ERROR * float(seam.norm())


def _pin_length(cameras: Cameras) -> Cameras:
    """Mark the frame count as specified, so that a shot does not replace it with its view's."""
    return cameras.with_scene(length_origin=Origin.SPECIFIED)


def _select_frames(cameras: Cameras, indices: Tensor | list[int]) -> Cameras:
    """Return `cameras[indices]`, with the subject distance of the new first camera.

    The up vector is estimated first, because a subset may no longer determine it.
    """
    selected = settle_up_vector(cameras)[indices]
    if indices[0]:
        selected = selected.with_scene(elevation_origin=Origin.DEFAULT)
    if cameras.scene.subject or not cameras.subject_distance:
        return selected
    distances = compute_subject_distances(cameras, cameras.subject_distance)
    return replace(selected, subject_distance=float(distances[indices[0]]))


def _replay_frames(cameras: Cameras, indices: Tensor) -> Cameras:
    """Select `indices` [M] with increasing timestamps. A cut lasts one frame interval."""
    is_adjacent = indices.diff().abs() == 1
    cut_interval = 1 / cameras.fps if cameras.times.diff().any() or len(cameras) == 1 else 0
    intervals = torch.where(is_adjacent, cameras.times[indices].diff().abs(), cut_interval)
    times = cameras.times[0] + cumsum_from_zero(intervals)
    return replace(_select_frames(cameras, indices), times=times)


def _resample_times(cameras: Cameras, segment_indices: Tensor, keep_duration: bool) -> Tensor:
    """Return timestamps [M] for steps in the segments `segment_indices` [M - 1] of `cameras`.

    Time advances uniformly, except during steps that lie in a frozen segment.
    """
    intervals = cameras.times.diff()
    if len(intervals):
        advances = (intervals[segment_indices] != 0).double()
    else:
        advances = torch.ones(len(segment_indices), dtype=torch.float64)
    interval = 1 / cameras.fps
    if keep_duration:
        interval = float(intervals.abs().sum() / advances.sum().clamp(min=1))
    return cameras.times[0] + cumsum_from_zero(advances) * interval


def _compute_look_at_angles(directions: Tensor, angles: Tensor) -> Tensor:
    """Aim Euler `angles` [N, 3] along unit `directions` [N, 3], preserving roll.

    A camera that passes over its target tilts through the pole instead of flipping its azimuth.
    """
    azimuth, elevation, is_vertical = direction_to_angles(directions)
    if is_vertical[0]:
        azimuth[0] = angles[0, 0]
    last_defined = torch.where(is_vertical, 0, torch.arange(len(directions))).cummax(0).values
    azimuth = azimuth[last_defined]
    is_continuous = (directions[1:] * directions[:-1]).sum(1) > 0.7
    is_flipped = accumulate_parity(is_continuous & (wrap_degrees(azimuth.diff()).abs() > 170))
    elevation = torch.where(is_flipped, 180 - elevation, elevation)
    return torch.stack([azimuth + 180 * is_flipped, elevation, angles[:, 2]], dim=1)


def _apply_gaussian_filter(values: Tensor, sigma: float, radius: int) -> Tensor:
    """Filter the columns of `values` [N, C]. Odd reflection padding preserves the endpoints."""
    padded = np.pad(values, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1)[:, None] / sigma) ** 2)
    # Convolve by FFT here: importing scipy.signal would add half a second to every command.
    kernel_spectrum = np.fft.rfft(kernel / kernel.sum(), len(padded), axis=0)
    spectrum = np.fft.rfft(padded, axis=0) * kernel_spectrum
    return torch.from_numpy(np.fft.irfft(spectrum, len(padded), axis=0)[2 * radius :])
