"""Estimation of the up vector, the subject position and the scene scale from camera poses.

The subject distance is the only measure of scale that a scene has.
"""

import math

import torch
from torch import Tensor

from ..cameras import CameraError, Cameras
from ..scene import Fact, Origin
from .poses import cumsum_from_zero

_Y_AXIS, _Z_AXIS = torch.eye(3, dtype=torch.float64)[1:]

# The up vector comes from the eigenvalues of the second moment of the cameras' right axes.
_LEVEL_TOLERANCE = 1e-5  # radians of roll: float32 rounding error
_MIN_YAW_VARIANCE = 0.02  # the middle eigenvalue: about 30 degrees of yaw
_MAX_ROLL_VARIANCE_RATIO = 0.03  # the smallest eigenvalue over the middle one
_MIN_ROBUST_FIT_COUNT = 5  # fewer cameras cannot outvote an outlier
_INLIER_QUANTILE = 0.7
_MIN_OUTLIER_ROLL = math.radians(2)

_SAMPLED_CAMERA_COUNT = 32
_MIN_AXIS_VARIANCE = 1e-3  # of the optical axes about their mean: about 2 degrees
_MAX_CONVERGENCE_ERROR = 0.5  # distance of the axes from the convergence point, over its depth

_TRIPOD_OFFSET_RANGE = (0.005, 0.1)  # meters from the lens to the pan axis; too close to focus
_TRIPOD_SUBJECT_DISTANCE = 4.0  # meters
_MIN_TRANSLATION = 1e-4  # in subject distances: 0.1 pixels at a focal length of 1,000

_CUT_ANGLE = math.radians(150)  # a larger rotation in one step is a cut
_MIN_REMAINING_DISTANCE = 1e-4  # in subject distances; any closer, the camera reached the subject


def estimate_up_vector(cameras: Cameras) -> Tensor | None:
    """Estimate the world's up vector [3], or return None if the poses do not determine it.

    Cameras are usually level, so up is their yaw axis. Rolled outliers are ignored. The result
    snaps to z, or else y, if the first or last camera is exactly level about that axis and the yaw
    axis does not contradict it.
    """
    right, down, _ = cameras.rotations[_find_level_cameras(cameras)].unbind(2)
    (roll_variance, yaw_variance, _), axes = torch.linalg.eigh(right.T @ right / len(right))
    yaw_axis = axes[:, 0]
    alignment = -(down @ yaw_axis).mean()
    has_yaw = (
        yaw_variance > _MIN_YAW_VARIANCE
        and roll_variance < _MAX_ROLL_VARIANCE_RATIO * yaw_variance
        and alignment.abs() > 0.1
    )
    for axis in (_Z_AXIS, _Y_AXIS):
        roll = right @ axis
        is_level = (roll[[0, -1]].abs() < _LEVEL_TOLERANCE) & (down[[0, -1]] @ axis < -0.1)
        matches_yaw_axis = roll.square().mean() < 4 * roll_variance + _LEVEL_TOLERANCE**2
        if is_level.any() and (not has_yaw or matches_yaw_axis):
            return axis
    return yaw_axis * alignment.sign() if has_yaw else None


def get_up_vector(cameras: Cameras) -> Tensor | None:
    """Return the scene's up vector [3], or else an estimate, or else None."""
    up = cameras.scene.up
    return cameras.c2w.new_tensor(up.value) if up else estimate_up_vector(cameras)


def settle_up_vector(cameras: Cameras) -> Cameras:
    """Record an estimated up vector in the scene, if it has none and the poses determine one."""
    up = None if cameras.scene.up else estimate_up_vector(cameras)
    return cameras if up is None else cameras.with_scene(up=Fact(up, Origin.ESTIMATED))


def compute_elevation(cameras: Cameras) -> float:
    """Return the angle of the first camera above the subject, in degrees."""
    offset = cameras.positions[0] - get_subject_position(cameras, distance=1.0)
    x, y, z = (offset @ estimate_world_rotation(cameras)).tolist()
    return math.degrees(math.atan2(z, math.hypot(x, y)))


def estimate_world_rotation(cameras: Cameras) -> Tensor:
    """Estimate the rotation [3, 3] from a z-up frame to the world frame.

    If `get_up_vector` finds none, the first camera's up axis is used.
    """
    from scipy.spatial.transform import Rotation  # lazy: the models must import without SciPy

    up = get_up_vector(cameras)
    if up is None:
        up = -cameras.rotations[0, :, 1]
    return torch.from_numpy(Rotation.align_vectors(up.tolist(), _Z_AXIS.tolist())[0].as_matrix())


def has_translation(cameras: Cameras) -> bool:
    """Return whether the positions differ enough that scale matters.

    The threshold is the larger of the source's rounding error and a fraction of the scene's scale.
    """
    positions = cameras.positions
    tolerance = max(
        1e-12 * float(positions.abs().max()),
        cameras.scene.position_precision,
        _MIN_TRANSLATION * (cameras.subject_distance or 0),
    )
    return bool((positions - positions[0]).abs().max() > tolerance)


def estimate_subject_distance(cameras: Cameras, points: Tensor | None = None) -> float | None:
    """Return the median depth of the visible `points` [P, 3], or else of the convergence point.

    Return None if neither is available, as for a dolly or a pan without points. A pan whose lens is
    slightly off its axis gets a default distance, at which that offset is negligible.
    """
    if points is not None:
        stride = math.ceil(len(cameras) / _SAMPLED_CAMERA_COUNT)
        x, y, depth = cameras[::stride].project(points).unbind(-1)
        width, height = cameras.size
        is_visible = (depth > 0) & (x >= 0) & (x <= width) & (y >= 0) & (y <= height)
        if is_visible.any():
            return float(depth[is_visible].median())
    if _is_tripod_pan(cameras):
        return _TRIPOD_SUBJECT_DISTANCE / _get_meters_per_unit(cameras)
    point = estimate_convergence_point(cameras)
    return None if point is None else float(cameras.project(point[None])[:, 0, 2].median())


def get_subject_distance(cameras: Cameras) -> float | None:
    """Return the specified subject distance, or else an estimate, or else None."""
    return cameras.subject_distance or estimate_subject_distance(cameras)


def require_subject_distance(cameras: Cameras, stationary_default: float) -> float:
    """Return the subject distance, and raise `CameraError` if it matters but is unknown.

    Any distance is valid for cameras without translation, which get `stationary_default`.
    """
    distance = get_subject_distance(cameras)
    if distance is None and has_translation(cameras):
        raise CameraError(
            "The optical axes of these cameras do not converge, so their scale is unknown. Set "
            "their subject_distance, in Load Cameras or Rescale."
        )
    return distance or stationary_default


def get_subject_position(cameras: Cameras, distance: float) -> Tensor:
    """Return the scene's subject [3], or else the point at `distance` on the first optical axis."""
    if subject := cameras.scene.subject:
        return cameras.c2w.new_tensor(subject.value)
    return cameras.positions[0] + distance * cameras.rotations[0, :, 2]


def compute_forward_travel(cameras: Cameras) -> Tensor:
    """Return the cumulative translation [N] along the optical axis since frame 0.

    The result is exact for cameras that look at one point, and zero for a pan or a truck. Cuts
    contribute nothing.
    """
    forward = cameras.rotations[:, :, 2]
    one_plus_cosine = 1 + (forward[1:] * forward[:-1]).sum(1)
    along_bisector = ((forward[1:] + forward[:-1]) * cameras.positions.diff(dim=0)).sum(1)
    is_continuous = one_plus_cosine > 1 + math.cos(_CUT_ANGLE)
    return cumsum_from_zero(torch.where(is_continuous, along_bisector / one_plus_cosine, 0))


def compute_subject_distances(cameras: Cameras, initial_distance: float) -> Tensor:
    """Return the subject distance [N] at each frame, given `initial_distance` at frame 0.

    Without a subject point, it is constant for a set of named images. It is always constant for a
    path that reaches its subject.
    """
    if cameras.scene.subject:
        subject = get_subject_position(cameras, initial_distance)
        distances = (subject - cameras.positions).norm(dim=1)
    elif cameras.names:
        return torch.full_like(cameras.times, initial_distance)
    else:
        distances = initial_distance - compute_forward_travel(cameras)
    if distances.min() <= _MIN_REMAINING_DISTANCE * initial_distance:
        return torch.full_like(distances, initial_distance)
    return distances


def estimate_convergence_point(cameras: Cameras) -> Tensor | None:
    """Return the least-squares intersection [3] of the optical axes, if they converge."""
    forward = cameras.rotations[:, :, 2]
    origins = cameras.positions - cameras.positions[0]
    projectors = torch.eye(3, dtype=torch.float64) - forward[:, :, None] * forward[:, None, :]
    normal_matrix = projectors.mean(0)
    if torch.linalg.eigvalsh(normal_matrix)[0] < _MIN_AXIS_VARIANCE:
        return None
    point = torch.linalg.solve(normal_matrix, (projectors @ origins[..., None]).mean(0))[:, 0]
    offsets = point - origins
    depth = (offsets * forward).sum(-1).median()
    error = (projectors @ offsets[..., None]).norm(dim=(1, 2)).median()
    if error < _MAX_CONVERGENCE_ERROR * depth and has_translation(cameras):
        return None if _is_tripod_pan(cameras) else point + cameras.positions[0]
    return None


def _find_level_cameras(cameras: Cameras) -> Tensor:
    """Return a mask [N] of the cameras that are level about one axis, by least quantile of roll.

    The candidate axes are perpendicular to the right axes of two cameras.
    """
    right = cameras.rotations[:, :, 0]
    sample = right[:: math.ceil(len(right) / _SAMPLED_CAMERA_COUNT)]
    normals = torch.linalg.cross(sample[:, None], sample[None]).flatten(0, 1)
    normals = normals[normals.norm(dim=1).square() > _MIN_YAW_VARIANCE]
    if len(right) < _MIN_ROBUST_FIT_COUNT or not len(normals):
        return torch.ones(len(right), dtype=torch.bool)
    candidates = torch.nn.functional.normalize(normals)
    rolls = (candidates @ sample.T).abs().quantile(_INLIER_QUANTILE, dim=1, interpolation="lower")
    max_roll = max(3 * float(rolls.min()), _MIN_OUTLIER_ROLL)
    return (right @ candidates[rolls.argmin()]).abs() <= max_roll


def _get_meters_per_unit(cameras: Cameras) -> float:
    """Return the scene's unit, assuming meters if it is unknown."""
    unit = cameras.scene.meters_per_unit
    return unit.value if unit else 1.0


def _is_tripod_pan(cameras: Cameras) -> bool:
    """Return whether the cameras rotate about a fixed pivot within centimeters of the lens.

    Poses alone cannot distinguish this from a small orbit, so the test uses physical lengths.
    """
    is_full_turn = cameras.rotations[:, :, 2].mean(0).norm() < 0.5
    if not has_translation(cameras) or (is_full_turn and not cameras.scene.meters_per_unit):
        return False
    rotations = (cameras.rotations - cameras.rotations.mean(0)).reshape(-1, 3)
    positions = (cameras.positions - cameras.positions.mean(0)).reshape(-1, 1)
    offset = torch.linalg.lstsq(rotations, positions, rcond=1e-3, driver="gelsd").solution
    has_pivot = (rotations @ offset - positions).norm() < 0.2 * positions.norm()
    min_offset, max_offset = _TRIPOD_OFFSET_RANGE
    meters = float(offset.norm()) * _get_meters_per_unit(cameras)
    return bool(has_pivot) and min_offset <= meters < max_offset
