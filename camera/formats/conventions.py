"""Conversions to and from conventions that several file formats share.

They are separate from `camera.geometry`, which the models import without SciPy.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras
from ..geometry.poses import to_float64
from ..scene import Y_UP, Vector

# The largest image shift that a field-of-view format may cause, as a fraction of the longer side.
MAX_SHIFT_FRACTION = 0.01

_MIN_REPORTED_SHIFT_PIXELS = 0.05
_QUATERNION_NORM_TOLERANCE = 2e-2
_DEFAULT_SUBJECT_DISTANCE = 10.0  # only sets the clipping planes


def is_unit_quaternion(xyzw: np.ndarray) -> np.ndarray:
    """Return whether each of `xyzw` [N, 4] has norm 1, allowing for rounding in text."""
    return np.abs(np.hypot.reduce(xyzw, axis=1) - 1) < _QUATERNION_NORM_TOLERANCE


def quaternions_to_rotation(xyzw: np.ndarray, names: Sequence[str] | None = None) -> Rotation:
    """Convert unit quaternions [N, 4] to rotations. `names` label the frames in the error."""
    is_unit = is_unit_quaternion(xyzw)
    if not is_unit.all():
        index = int(is_unit.argmin())
        label = f" ({names[index]})" if names else ""
        raise CameraError(
            f"The camera of frame {index}{label} is not finite or not rigid: its quaternion must "
            f"have norm 1, got {np.hypot.reduce(xyzw[index]):.4g}. Remove the frame or export "
            "the file again."
        )
    return Rotation.from_quat(xyzw)


def scale_intrinsics(intrinsics: Tensor, image_sizes: Sequence[Size], size: Size) -> Tensor:
    """Scale `intrinsics` [N, 4], each for one of `image_sizes`, to a common `size`."""
    return intrinsics * (to_float64(size) / to_float64(image_sizes)).tile(2)


def compute_vertical_fov(cameras: Cameras, notes: list[str]) -> Tensor:
    """Return vertical fields of view [N] in radians, for a format that stores no other intrinsics.

    Such a format implies a centered principal point and square pixels.
    """
    width, height = cameras.size
    fx, fy, cx, cy = cameras.intrinsics.unbind(-1)
    horizontal_shifts = (cx - width / 2).abs() + (fx / fy - 1).abs() * width / 2
    shifts = horizontal_shifts.hypot(cy - height / 2)
    requirement = "a centered principal point and square pixels"
    validate_image_shifts(shifts, cameras.size, requirement, notes)
    return 2 * (height / 2 / fy).atan()


def validate_image_shifts(shifts: Tensor, size: Size, requirement: str, notes: list[str]) -> None:
    """Report the `shifts` [N] in pixels that a format's `requirement` causes. Reject large ones."""
    max_shift = float(shifts.max())
    if max_shift > max(MAX_SHIFT_FRACTION * max(size), 1):
        raise CameraError(
            f"This format requires {requirement}, which would shift frame {int(shifts.argmax())} "
            f"by {max_shift:.1f} pixels. Save as JSON, transforms.json or COLMAP."
        )
    if max_shift > _MIN_REPORTED_SHIFT_PIXELS:
        notes.append(
            f"This format requires {requirement}, which shifts the image by up to "
            f"{max_shift:.2f} pixels."
        )


def get_clipping_range(cameras: Cameras) -> tuple[float, float]:
    """Return near and far clipping distances that suit the scale of the scene."""
    subject_distance = cameras.subject_distance or _DEFAULT_SUBJECT_DISTANCE
    return subject_distance / 100, subject_distance * 1000


def get_image_names(cameras: Cameras) -> Sequence[str]:
    """Return `cameras.names` if they are unique, else 000000.png, 000001.png and so on."""
    if cameras.names and len(set(cameras.names)) == len(cameras):
        return cameras.names
    return [f"{index:06d}.png" for index in range(len(cameras))]


def find_up_axis(cameras: Cameras) -> Vector:
    """Return the signed coordinate axis nearest the scene's up vector, or else the cameras' own."""
    if cameras.scene.up:
        up = to_float64(cameras.scene.up.value)
        scores = up.abs()
    else:
        up = -cameras.rotations[:, :, 1].mean(0)
        # The right vector of a camera without roll is perpendicular to the vertical axis.
        scores = up.abs() - cameras.rotations[:, :, 0].abs().mean(0)
    x, y, z = torch.eye(3)[scores.argmax()].copysign(up).tolist()
    return x, y, z


def convert_to_y_up(cameras: Cameras) -> Cameras:
    """Rotate the world by right angles, so that the axis nearest the scene's up vector is +y."""
    up_axis = find_up_axis(cameras)
    is_inverted = up_axis[1] < 0
    quarter_turns = np.array([2, 0, 0]) if is_inverted else np.cross(up_axis, Y_UP)
    rotation = Rotation.from_rotvec(90 * quarter_turns, degrees=True)
    world_transform = torch.eye(4, dtype=torch.float64)
    world_transform[:3, :3] = to_float64(rotation.as_matrix().round())
    return cameras.transform(world_transform)
