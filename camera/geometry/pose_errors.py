"""Errors between a measured and a requested trajectory."""

import math
import re
from pathlib import PurePosixPath

from scipy.spatial.transform import Rotation
from torch import Tensor

from ..cameras import CameraError, Cameras
from .scene_estimation import has_translation


def compute_pose_errors(
    actual: Cameras, expected: Cameras, fit_scale: bool = True
) -> dict[str, float]:
    """Return the rotation and translation errors, with each trajectory relative to its first pose.

    Poses estimated from a video have an arbitrary scale. With `fit_scale`, `actual` is first
    multiplied by the least-squares scale, so use `compute_scale_errors` too.
    """
    if len(actual) != len(expected):
        raise CameraError(
            f"Got {len(actual)} cameras for {len(expected)} expected ones. Pass two trajectories "
            "of the same frames, in the same order."
        )
    if len(actual) < 2:
        raise CameraError(f"Pose errors require at least 2 cameras, got {len(actual)}.")
    actual = actual.relative_to(actual)[1:]
    expected = expected.relative_to(expected)[1:]
    rotation_errors = compute_rotation_angles(actual.rotations.mT @ expected.rotations)
    scale = _fit_scale(actual.positions, expected.positions) if fit_scale else 1.0
    translation_errors = (scale * actual.positions - expected.positions).norm(dim=1)
    return {
        "rotation_error_deg": math.degrees(rotation_errors.mean()),
        "translation_error": float(translation_errors.mean()),
        "rotation_error_sum_rad": float(rotation_errors.sum()),
        "translation_error_sum": float(translation_errors.sum()),
        "scale": scale,
    }


def compute_scale_errors(actual: Cameras, expected: Cameras) -> dict[str, float]:
    """Compare the travel of two trajectories in one unit. Empty if `expected` is stationary."""
    if not has_translation(expected):
        return {}
    ratio = compute_mean_travel(actual) / compute_mean_travel(expected)
    return {"travel_ratio": ratio, "scale_error": abs(ratio - 1)}


def compute_mean_travel(cameras: Cameras) -> float:
    """Return the mean distance of the other cameras from the first."""
    return float((cameras.positions[1:] - cameras.positions[0]).norm(dim=1).mean())


def compute_rotation_angles(rotations: Tensor) -> Tensor:
    """Return the angles [N] of `rotations` [N, 3, 3], in radians."""
    return rotations.new_tensor(Rotation.from_matrix(rotations.numpy()).magnitude())


def find_frame_indices(
    actual: Cameras, expected: Cameras, first_number: int | None = None
) -> list[int]:
    """Return the index in `expected` of each camera of `actual`, which may have lost frames.

    Cameras are paired by image name, else in order, else by the number that ends each image name.
    `first_number` is that of the first expected frame; None infers 0 or 1.
    """
    stems = _get_stems(actual)
    indices_by_stem = {stem: index for index, stem in enumerate(_get_stems(expected))}
    if stems and indices_by_stem.keys() >= set(stems):
        return [indices_by_stem[stem] for stem in stems]
    if len(actual) == len(expected):
        return list(range(len(actual)))
    numbers = {int(match[1]): None for stem in stems if (match := re.search(r"(\d+)\D*$", stem))}
    if len(numbers) != len(actual):
        raise CameraError(
            f"Got {len(actual)} cameras for {len(expected)} expected ones, without image names "
            "that identify their frames. Pass a solve with numbered images, or the same frames."
        )
    candidates = (0, 1) if first_number is None else (first_number,)
    offsets = [n for n in candidates if n <= min(numbers) and max(numbers) < n + len(expected)]
    if len(offsets) != 1:
        raise CameraError(
            f"Cannot pair images numbered {min(numbers)} to {max(numbers)} with {len(expected)} "
            "expected cameras. Give the number of the video's first frame, with --first-number."
        )
    return [number - offsets[0] for number in numbers]


def _get_stems(cameras: Cameras) -> list[str]:
    """Return the image names without directories and suffixes, or none if any is ambiguous."""
    stems = [PurePosixPath(name).stem for name in cameras.names or ()]
    return stems if len(set(stems)) == len(stems) else []


def _fit_scale(actual: Tensor, expected: Tensor) -> float:
    """Return the least-squares scale from `actual` to `expected` positions [N, 3].

    The scale is clamped at 0, because a negative one would hide motion in the wrong direction.
    """
    squared_norm = float(actual.square().sum())
    return max(float((actual * expected).sum()) / squared_norm, 0.0) if squared_norm else 1.0
