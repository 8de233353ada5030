"""Construction and conversion of pinhole intrinsics: fx, fy, cx, cy in pixels."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras, require_positive, validate_size

SENSOR_WIDTH_MM = 36.0  # a full-frame sensor, along the longer image side

_SOLVER_PATCH_SIZE = 14
_MAX_STRETCH = 0.04


def make_intrinsics(
    focal_length: float,
    size: Size,
    sensor_width: float = SENSOR_WIDTH_MM,
    field_of_view: float | None = None,
) -> Tensor:
    """Return centered intrinsics [4] for `focal_length` and `sensor_width` in millimeters.

    `field_of_view`, in degrees, overrides both. It and `sensor_width` span the longer image side.
    """
    size = validate_size(size)
    if field_of_view is not None:
        if not 0 < field_of_view < 180:
            raise CameraError(
                f"field_of_view must be between 0 and 180 degrees, got {field_of_view}."
            )
        focal_length = 1
        sensor_width = 2 * math.tan(math.radians(field_of_view) / 2)
    require_positive("focal_length", focal_length)
    require_positive("sensor_width", sensor_width)
    focal_pixels = torch.tensor([focal_length / sensor_width * max(size)], dtype=torch.float64)
    return make_centered_intrinsics(focal_pixels, size)[0]


def make_centered_intrinsics(focal: Tensor, size: Size) -> Tensor:
    """Return centered, square-pixel intrinsics [N, 4] for `focal` lengths [N] in pixels."""
    cx, cy = (torch.full_like(focal, side / 2) for side in size)
    return torch.stack([focal, focal, cx, cy], dim=-1)


def vertical_fov_to_intrinsics(radians: Tensor, size: Size) -> Tensor:
    """Convert vertical fields of view `radians` [N] to centered intrinsics [N, 4]."""
    is_valid = (radians > 0) & (radians < math.pi)
    if not is_valid.all():
        index = int(is_valid.int().argmin())
        raise CameraError(
            f"The camera of frame {index} has a field of view of "
            f"{math.degrees(radians[index]):.4g} degrees. It must be between 0 and 180."
        )
    return make_centered_intrinsics(size[1] / 2 / (radians / 2).tan(), size)


def matrices_to_intrinsics(matrices: Tensor) -> Tensor:
    """Convert calibration `matrices` [N, 3, 3], which must have no skew, to intrinsics [N, 4]."""
    expected_zeros = matrices[:, [0, 1, 2, 2], [1, 0, 0, 1]]
    is_invalid = expected_zeros.abs().amax(1) > 1e-4 * matrices[:, 0, 0].abs()
    if is_invalid.any():
        raise CameraError(
            f"The intrinsics of frame {int(is_invalid.int().argmax())} are skewed or transposed. "
            "They must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]."
        )
    return matrices[:, [0, 1, 0, 1], [0, 1, 2, 2]]


def intrinsics_to_matrices(intrinsics: Tensor) -> Tensor:
    """Convert `intrinsics` [N, 4] to calibration matrices [N, 3, 3]."""
    matrices = torch.diag_embed(F.pad(intrinsics[:, :2], (0, 1), value=1))
    matrices[:, :2, 2] = intrinsics[:, 2:]
    return matrices


def has_same_aspect_ratio(first: Size, second: Size) -> bool:
    """Return whether one size is a downscale of the other, with sides rounded up or down."""
    small, large = sorted((first, second), key=max)
    return abs(small[0] * large[1] - small[1] * large[0]) <= sum(large)


def is_resized_copy(camera_size: Size, image_size: Size) -> bool:
    """Return whether a solver could have resized `image_size` to `camera_size` without cropping.

    VGGT and Depth Anything 3 stretch the shorter side to a multiple of their patch size.
    """
    scale = max(camera_size) / max(image_size)
    sides = zip(camera_size, image_size, strict=True)
    is_rounded_to_patches = all(
        side % _SOLVER_PATCH_SIZE == 0
        and abs(side - scale * image_side) <= min(_SOLVER_PATCH_SIZE / 2, _MAX_STRETCH * side)
        for side, image_side in sides
    )
    return is_rounded_to_patches or has_same_aspect_ratio(camera_size, image_size)


def resize_to_image(cameras: Cameras, size: Size, label: object) -> Cameras:
    """Resize `cameras` to the `size` of their images, which must have the same aspect ratio.

    `label` identifies the image or video in the error message.
    """
    if not is_resized_copy(cameras.size, size):
        raise CameraError(
            f"{label} is {size[0]}x{size[1]}, which is not the shape of its camera, "
            f"{cameras.size[0]}x{cameras.size[1]}: the aspect ratios differ. Use images that were "
            "not cropped or rotated after pose estimation."
        )
    return cameras.resize(size)
