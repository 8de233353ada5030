"""Evaluation of glTF animation samplers."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ...cameras import MAX_CAMERAS, CameraError
from ..conventions import quaternions_to_rotation
from .container import GltfFile
from .schema import AnimationSampler

_DEFAULT_FPS = 24.0  # for animation that is not baked to one keyframe per frame
# The range of median keyframe intervals that indicates a baked animation.
_MIN_BAKED_INTERVAL_SECONDS = 1e-3
_MAX_BAKED_INTERVAL_SECONDS = 0.101


class AnimationCurve(NamedTuple):
    """The K keyframes of one property with C components. A property with C = 4 is a quaternion."""

    key_times: np.ndarray  # [K] seconds
    values: np.ndarray  # [K, 1, C], or [K, 3, C] for a spline: in-tangent, value, out-tangent
    interpolation: str

    @classmethod
    def from_sampler(
        cls, file: GltfFile, sampler: AnimationSampler, component_count: int
    ) -> "AnimationCurve":
        """Read and validate the keyframes of `sampler`."""
        key_times = file.read_accessor(sampler.input, 1)[:, 0]
        values = file.read_accessor(sampler.output, component_count)
        if not (np.isfinite(key_times).all() and (np.diff(key_times) >= 0).all()):
            raise CameraError(
                f"The keyframe times in accessor {sampler.input} are out of order or not finite. "
                "Export the file again."
            )
        values_per_key = 3 if sampler.interpolation == "CUBICSPLINE" else 1
        if len(values) != values_per_key * len(key_times):
            raise CameraError(
                f"Accessor {sampler.output} must have {values_per_key * len(key_times):,} keyframe "
                f"values, got {len(values):,}. Export the file again."
            )
        values = values.reshape(len(key_times), values_per_key, component_count)
        return cls(key_times, values, sampler.interpolation)

    def evaluate(self, times: np.ndarray) -> np.ndarray:
        """Return the values [N, C] at `times` [N], clamped to the first and last keyframes."""
        key_values = self.values[:, self.values.shape[1] // 2]
        left = (np.searchsorted(self.key_times, times, side="right") - 1).clip(0)
        right = (left + 1).clip(max=len(self.key_times) - 1)
        interval = (self.key_times[right] - self.key_times[left])[:, None]
        elapsed = (times - self.key_times[left])[:, None]
        t = (elapsed / np.where(interval > 0, interval, np.inf)).clip(0, 1)
        if self.interpolation == "STEP" or not t.any():
            return key_values[left]
        is_quaternion = key_values.shape[1] == 4
        if self.interpolation == "CUBICSPLINE":  # cubic Hermite interpolation
            weight = t * t * (3 - 2 * t)
            tangents = t * (1 - t) * ((1 - t) * self.values[left, 2] - t * self.values[right, 0])
            values = (
                (1 - weight) * key_values[left] + weight * key_values[right] + interval * tangents
            )
            if is_quaternion:
                values /= np.linalg.norm(values, axis=1, keepdims=True)
            return values
        if is_quaternion:
            return _slerp_quaternions(key_values[left], key_values[right], t)
        return (1 - t) * key_values[left] + t * key_values[right]


def merge_key_times(curves: Collection[AnimationCurve]) -> np.ndarray:
    """Return the sorted union [K] of the keyframe times of `curves`, or [0] without curves."""
    if not curves:
        return np.zeros(1)
    return np.unique(np.concatenate([curve.key_times for curve in curves]))


def compute_frame_times(key_times: np.ndarray) -> tuple[np.ndarray, float]:
    """Return frame times [N] that include `key_times` [K] and fill their gaps, and the frame rate.

    glTF has no frame rate. Some exporters bake one keyframe per frame, and may drop those where
    nothing moves. Others write only the artist's keyframes.
    """
    intervals = np.diff(key_times)
    median = float(np.sort(intervals)[(len(intervals) - 1) // 2]) if len(intervals) else np.inf
    is_baked = _MIN_BAKED_INTERVAL_SECONDS < median < _MAX_BAKED_INTERVAL_SECONDS
    fps = 1 / median if is_baked else _DEFAULT_FPS
    frame_indices = np.concatenate([[0], np.maximum(np.round(intervals * fps), 1).cumsum()])
    frame_count = frame_indices[-1] + 1
    if frame_count > MAX_CAMERAS:
        raise CameraError(
            f"The animation has {frame_count:,.0f} frames, and the limit is {MAX_CAMERAS:,}. "
            "Export a shorter range."
        )
    return np.interp(np.arange(frame_count), frame_indices, key_times), fps


def _slerp_quaternions(start_xyzw: np.ndarray, end_xyzw: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Interpolate quaternions [N, 4] along the shortest arc by the fractions `t` [N, 1]."""
    start = quaternions_to_rotation(start_xyzw)
    end = quaternions_to_rotation(end_xyzw)
    return (start * Rotation.from_rotvec(t * (start.inv() * end).as_rotvec())).as_quat()
