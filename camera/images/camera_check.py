"""Checks of whether a result followed its cameras, from its frames or from estimated poses."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from statistics import mode

import numpy as np
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from ..cameras import CameraError, Cameras
from ..geometry.pose_errors import (
    compute_mean_travel,
    compute_pose_errors,
    compute_rotation_angles,
    compute_scale_errors,
)
from ..geometry.scene_estimation import (
    compute_subject_distances,
    get_subject_distance,
    has_translation,
)
from ..geometry.two_view import Array, make_orbit_pose
from .feature_matching import (
    FramePair,
    ProgressCallback,
    fit_cameras_to_frames,
    match_keyframes,
    select_keyframes,
)

# Pixels are at the size at which features are matched, about 512x320.
_NOISE_PIXELS = 0.5
_MIN_MOTION_PIXELS = 2.0
_MAX_ERROR_PIXELS = 1.5  # plus the next fraction of the image motion
_MAX_ERROR_FRACTION = 0.15
_MIN_MOTION_RATIO = 0.25  # of the motion of a surface at the subject's distance
_MAX_INVERSE_DEPTH = 5.0  # most features are beyond a fifth of the subject distance
_MOTION_QUANTILE = 0.9  # a distant background may hold most of the features
_MAX_FAILED_FRACTION = 0.25  # of the pairs
_MIN_COVERAGE = 0.5  # of the keyframes
_ORBIT_POSES = (make_orbit_pose(-0.3), make_orbit_pose(0.3))  # starts that avoid fitting a pan

_MAX_ROTATION_ERROR_DEG = 2.0  # plus the next fraction of the requested rotation
_MAX_POSE_ERROR_FRACTION = 0.3
_TRAVEL_TOLERANCE = 0.03  # subject distances
_MAX_TRAVEL_RATIO = 2.0


class CheckVerdict(Enum):
    """The outcome of a check."""

    PASSED = "Passed"
    FAILED = "Failed"
    INCONCLUSIVE = "Inconclusive"


@dataclass(frozen=True, eq=False)
class CameraCheck:
    """The result of a check."""

    verdict: CheckVerdict
    reason: str
    details: tuple[str, ...]
    scores: dict[str, float]
    measured: Cameras | None  # in the requested cameras' world
    measured_indices: list[int]  # the frame of each camera in `measured`

    def format_report(self) -> str:
        """Return the verdict and its reason, followed by one line per detail."""
        return "\n- ".join([f"{self.verdict.value}: {self.reason}", *self.details])


@dataclass(frozen=True, eq=False)
class _PairCheck:
    pair: FramePair
    fitted_pose: Array  # [4, 4], with translation in world units
    error: float  # pixels
    motion: float  # pixels
    parallax: float  # pixels: the motion that no homography explains
    failure: str | None


def check_cameras(
    cameras: Cameras,
    frames: Tensor | None = None,
    estimated_cameras: Cameras | None = None,
    on_progress: ProgressCallback = lambda *_: None,
) -> CameraCheck:
    """Check `frames` [N, H, W, 3 or 4], the poses estimated from them, or both, against `cameras`.

    With both, either can fail the check.
    """
    if len(cameras) < 2:
        raise CameraError("cameras has 1 camera, but a check requires at least 2 frames.")
    checks = []
    if estimated_cameras is not None:
        checks.append(_check_poses(estimated_cameras, cameras))
    if frames is not None:
        checks.append(_check_frames(frames, fit_cameras_to_frames(cameras, frames), on_progress))
    if not checks:
        raise CameraError("There is nothing to check. Connect frames or estimated_cameras.")
    decisive = next((check for check in checks if check.verdict is CheckVerdict.FAILED), checks[0])
    scores = {"passed": float(decisive.verdict is CheckVerdict.PASSED)}
    scores["conclusive"] = float(decisive.verdict is not CheckVerdict.INCONCLUSIVE)
    return replace(
        checks[0],
        verdict=decisive.verdict,
        reason=decisive.reason,
        details=tuple(detail for check in checks for detail in check.details),
        scores=scores | {name: value for check in checks for name, value in check.scores.items()},
    )


def _check_poses(estimated: Cameras, requested: Cameras) -> CameraCheck:
    if len(estimated) != len(requested):
        raise CameraError(
            f"estimated_cameras has {len(estimated)} cameras, but cameras has {len(requested)}. "
            "Estimate poses from every frame, or keep the same frames of cameras with Select."
        )
    distance = get_subject_distance(requested)
    estimated_distance = get_subject_distance(estimated)
    errors = compute_pose_errors(estimated, requested)
    scores = {name: errors[name] for name in ("rotation_error_deg", "translation_error")}
    details = [
        f"Rotation error: {scores['rotation_error_deg']:.2f} degrees.",
        f"Translation error: {scores['translation_error']:.3g}, for a mean travel of "
        f"{compute_mean_travel(requested):.3g}.",
    ]
    failure = _find_pose_failure(errors, requested, distance)
    if distance and estimated_distance:
        estimated = estimated.scale(distance / estimated_distance)
        scores |= compute_scale_errors(estimated, requested)
        failure = failure or _find_travel_failure(estimated, requested, distance)
    else:
        estimated = estimated.scale(errors["scale"] or 1)
        details.append("Scale error: unknown. Set subject_distance on both sets of cameras.")
    if "travel_ratio" in scores:
        details.append(f"Scale: {scores['travel_ratio']:.0%} of the requested travel.")
    return CameraCheck(
        verdict=CheckVerdict.FAILED if failure else CheckVerdict.PASSED,
        reason=failure or "the estimated poses follow the cameras.",
        details=tuple(details),
        scores=scores,
        measured=estimated.relative_to(estimated).transform(requested.c2w[0]),
        measured_indices=list(range(len(requested))),
    )


def _find_pose_failure(
    errors: dict[str, float], requested: Cameras, distance: float | None
) -> str | None:
    angles = compute_rotation_angles(requested.rotations[0].T @ requested.rotations[1:])
    if _exceeds_rotation_tolerance(errors["rotation_error_deg"], math.degrees(angles.mean())):
        return "the camera rotates differently than requested."
    tolerance = _MAX_POSE_ERROR_FRACTION * compute_mean_travel(requested)
    tolerance += _TRAVEL_TOLERANCE * (distance or 0)
    if has_translation(requested) and errors["translation_error"] > tolerance:
        return "the camera takes a different path than requested."
    return None


def _find_travel_failure(estimated: Cameras, requested: Cameras, distance: float) -> str | None:
    travel = compute_mean_travel(estimated) / distance
    requested_travel = compute_mean_travel(requested) / distance
    shorter, longer = sorted((travel, requested_travel))
    if longer <= max(_MAX_TRAVEL_RATIO * shorter, shorter + _TRAVEL_TOLERANCE):
        return None
    return (
        f"the camera travels {travel:.2g} subject distances on average, where "
        f"{requested_travel:.2g} was requested."
    )


def _exceeds_rotation_tolerance(error_deg: float, requested_deg: float) -> bool:
    return error_deg > _MAX_ROTATION_ERROR_DEG + _MAX_POSE_ERROR_FRACTION * requested_deg


def _check_frames(frames: Tensor, cameras: Cameras, on_progress: ProgressCallback) -> CameraCheck:
    pairs = match_keyframes(frames, cameras, on_progress)
    distance = get_subject_distance(cameras)
    distances = compute_subject_distances(cameras, distance).tolist() if distance else None
    checks = [_check_pair(pair, distances[pair.first] if distances else None) for pair in pairs]
    keyframe_count = len(select_keyframes(cameras))
    measured, indices = _chain_poses(checks, cameras)
    scores = {"matched_fraction": len(indices) / keyframe_count}
    details = [f"Linked {len(indices)} of {keyframe_count} keyframes, in {len(pairs)} pairs."]
    if checks:
        error = float(np.median([check.error for check in checks]))
        motion = float(np.median([check.motion for check in checks]))
        # Scores are in pixels of `frames`.
        ratio = float(cameras.intrinsics[pairs[0].second, :2].mean()) / pairs[0].focal_length
        scores["epipolar_error_px"] = error * ratio
        scores["image_motion_px"] = motion * ratio
        scores["failed_pair_fraction"] = sum(bool(check.failure) for check in checks) / len(checks)
        details.append(
            f"Epipolar error: {error * ratio:.2f} pixels, at {motion * ratio:.1f} pixels of motion."
        )
    verdict, reason = _judge_pairs(checks, scores, has_translation(cameras))
    return CameraCheck(verdict, reason, tuple(details), scores, measured, indices)


def _check_pair(pair: FramePair, distance: float | None) -> _PairCheck:
    """Compare the requested pose with the matches, and with the pose that fits them best."""
    rays = pair.rays
    unit = distance or _estimate_feature_depth(pair)
    pose = _scale_translation(pair.pose, 1 / unit)
    error = _to_pixels(rays.compute_errors(pose, _MAX_INVERSE_DEPTH), pair)
    reversed_pose = np.asarray(np.linalg.inv(pose), dtype=np.float64)
    alternatives = [reversed_pose, *_ORBIT_POSES] if error > _NOISE_PIXELS else []
    fitted_pose = rays.fit_pose([pose, *alternatives])
    motion = _to_pixels(rays.compute_transfer_errors(np.eye(4), 0), pair)
    has_better_fit = error > 2 * _to_pixels(rays.compute_errors(fitted_pose), pair) + _NOISE_PIXELS
    failure = None
    if _has_too_little_motion(pair, pose, inverse_depth=1 if distance else 0):
        failure = "the image moves much less than the cameras do"
    elif error > _MAX_ERROR_PIXELS + _MAX_ERROR_FRACTION * motion or (
        has_better_fit and _has_different_rotation(fitted_pose, pose)
    ):
        is_reversed = _to_pixels(rays.compute_errors(reversed_pose), pair) < error / 4
        is_reversed &= not _has_different_rotation(fitted_pose, reversed_pose)
        direction = "in the opposite direction" if is_reversed else "differently than requested"
        failure = f"the camera moves {direction}"
    elif _to_pixels(rays.compute_transfer_errors(pose, 0), pair) > _MIN_MOTION_PIXELS:
        # Two views do not determine scale. Where they agree with the request, take it from there.
        unit = float(np.linalg.norm(pair.pose[:3, 3]) / np.linalg.norm(fitted_pose[:3, 3]))
    parallax = _to_pixels(rays.compute_parallax(), pair, _MOTION_QUANTILE)
    return _PairCheck(pair, _scale_translation(fitted_pose, unit), error, motion, parallax, failure)


def _has_too_little_motion(pair: FramePair, pose: Array, inverse_depth: float) -> bool:
    """Compare the image motion with that of a surface at `inverse_depth`.

    Epipolar error misses this: a still image fits any translation of a scene at infinity.
    """
    rays = pair.rays
    expected_offsets = rays.transfer(pose, inverse_depth) - rays.first[:, :2]
    expected_motion = _to_pixels(np.hypot(*expected_offsets.T), pair, _MOTION_QUANTILE)
    motion = _to_pixels(rays.compute_transfer_errors(np.eye(4), 0), pair, _MOTION_QUANTILE)
    return expected_motion > max(_MIN_MOTION_PIXELS, motion / _MIN_MOTION_RATIO)


def _to_pixels(errors: Array, pair: FramePair, quantile: float = 0.5) -> float:
    """Return a quantile of `errors` [M], which are in focal lengths, in pixels."""
    return float(np.quantile(errors, quantile)) * pair.focal_length


def _estimate_feature_depth(pair: FramePair) -> float:
    """Return the typical depth of the matches under the requested pose, ignoring its sign."""
    return 1 / max(float(np.median(np.abs(pair.rays.triangulate(pair.pose)))), 1e-9)


def _scale_translation(pose: Array, factor: float) -> Array:
    scaled = pose.copy()
    scaled[:3, 3] *= factor
    return scaled


def _has_different_rotation(fitted_pose: Array, pose: Array) -> bool:
    rotations = np.stack([fitted_pose[:3, :3].T @ pose[:3, :3], pose[:3, :3]])
    angles = compute_rotation_angles(torch.from_numpy(rotations))
    return _exceeds_rotation_tolerance(*angles.rad2deg().tolist())


def _judge_pairs(
    checks: list[_PairCheck], scores: dict[str, float], is_translating: bool
) -> tuple[CheckVerdict, str]:
    failed = [check for check in checks if check.failure]
    if len(failed) > _MAX_FAILED_FRACTION * len(checks):
        failure = mode(check.failure for check in failed)
        worst = max(failed, key=lambda check: check.error)
        return CheckVerdict.FAILED, (
            f"{failure}. {len(failed)} of {len(checks)} pairs disagree with the cameras, "
            f"such as frames {worst.pair.first} and {worst.pair.second}."
        )
    if scores["matched_fraction"] <= _MIN_COVERAGE:
        return CheckVerdict.INCONCLUSIVE, (
            "the frames have too little texture or overlap to match. Connect estimated_cameras."
        )
    if is_translating and max(check.parallax for check in checks) < _MIN_MOTION_PIXELS:
        return CheckVerdict.INCONCLUSIVE, (
            "the frames have too little parallax to verify the translation. The move is very "
            "small, the scene is flat or distant, or the image only zooms or slides."
        )
    return CheckVerdict.PASSED, (
        "the frames follow the cameras. Only estimated_cameras can measure the length of the move."
        if is_translating
        else "the frames follow the cameras."
    )


def _chain_poses(checks: list[_PairCheck], cameras: Cameras) -> tuple[Cameras | None, list[int]]:
    """Chain the fitted poses of the largest linked set of frames, best-matched pairs first."""
    if not checks:
        return None, []
    ranked = sorted(checks, key=lambda check: -len(check.pair.positions))
    edges = np.array([(check.pair.first, check.pair.second) for check in checks])
    adjacency = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(cameras),) * 2)
    _, labels = connected_components(adjacency, directed=False)
    root = int(np.argmax(labels == np.bincount(labels).argmax()))
    c2w = {root: cameras.c2w[root].numpy()}
    while edge := next(
        (check for check in ranked if (check.pair.first in c2w) != (check.pair.second in c2w)), None
    ):
        if edge.pair.first in c2w:
            c2w[edge.pair.second] = c2w[edge.pair.first] @ np.linalg.inv(edge.fitted_pose)
        else:
            c2w[edge.pair.first] = c2w[edge.pair.second] @ edge.fitted_pose
    indices = sorted(c2w)
    poses = torch.from_numpy(np.stack([c2w[index] for index in indices]))
    return replace(cameras[indices], c2w=poses), indices
