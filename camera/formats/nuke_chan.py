"""Nuke's .chan format: frame number, position, Euler angles and an optional vertical FOV.

Angles are in degrees, and the camera axes are OpenGL's.
"""

import re
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from pydantic_core import to_json
from scipy.spatial.transform import Rotation
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras, validate_size
from ..geometry.intrinsics import SENSOR_WIDTH_MM, make_intrinsics, vertical_fov_to_intrinsics
from ..geometry.poses import compose_poses, flip_opencv_opengl, to_float64
from ..scene import Y_UP, Fact, Origin, SceneFacts, to_frame_rate
from .conventions import compute_vertical_fov, is_unit_quaternion
from .json_document import parse_json
from .numeric_table import encode_numeric_table, parse_numeric_table
from .read_context import ReadContext, ReadResult, aspect_ratio_to_size
from .read_options import ROTATION_ORDERS, SENSOR_SIZES_BY_PROGRAM
from .scene_metadata import decode_scene, encode_scene
from .timeline import number_frames

# The defaults of a new Camera node in Nuke.
_DEFAULT_ROTATION_ORDER = "ZXY"
_DEFAULT_FPS = 24.0
_DEFAULT_FOCAL_LENGTH_MM = 50.0
_DEFAULT_SENSOR_WIDTH_MM = SENSOR_SIZES_BY_PROGRAM["nuke"][0]

_FORMAT_HINT = (
    "A .chan row is a frame number, tx, ty, tz, rx, ry, rz and an optional vertical field of "
    "view. Plain curve exports are ambiguous: use the Camera node's 'Export chan file'."
)
# The header has no spaces, because Nuke skips only lines of fewer than four words.
_HEADER_TEMPLATE = "#WanView:size={}x{}:fps={!r}:order={}:scene={}"
_HEADER_PATTERN = re.compile(
    r"#WanView:size=(\d{1,9})x(\d{1,9}):fps=(\d+\.?\d*):order=([XYZ]{3})(?::scene=(\S+))?"
)


class _ChanMetadata(NamedTuple):
    """The values that the format omits, and that WanView writes in a header line."""

    size: Size
    fps: float
    rotation_order: str
    scene: SceneFacts
    has_header: bool


def is_chan_file(context: ReadContext) -> bool:
    """Return whether the file has the suffix .chan."""
    return context.suffix == ".chan"


def read_chan(context: ReadContext) -> ReadResult:
    """Read one camera per row, with times relative to the first frame number."""
    header, rows = parse_numeric_table(context.text, (7, 8), _FORMAT_HINT)
    frame_numbers = rows[:, 0]
    positions = rows[:, 1:4]
    angles = rows[:, 4:7]
    _require_no_quaternions(rows)
    _validate_rows(frame_numbers, angles)
    size, fps, rotation_order, scene, has_header = _resolve_metadata(header, context)
    if rows.shape[1] == 7:
        intrinsics = _resolve_default_intrinsics(size, context).expand(len(rows), 4)
    else:
        intrinsics = vertical_fov_to_intrinsics(rows[:, 7].deg2rad(), size)
        if not has_header:
            intrinsics[:, :2] *= _resolve_sensor_scale(float(intrinsics[0, 1]), size, context)
    ordered_angles = angles[:, _get_axis_indices(rotation_order)].numpy()
    rotations = Rotation.from_euler(rotation_order.lower(), ordered_angles, degrees=True)
    c2w = flip_opencv_opengl(compose_poses(to_float64(rotations.as_matrix()), positions))
    times = (frame_numbers - frame_numbers[0]) / fps
    scene = replace(
        scene,
        up=scene.up or Fact(Y_UP, Origin.READ),
        first_frame=Fact(int(frame_numbers[0]), Origin.READ),
    )
    cameras = Cameras(c2w, intrinsics, size, times, scene=scene)
    return ReadResult(context.settle_scene(cameras), "Nuke .chan")


def encode_cameras(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode one row per frame. Angles are unwrapped to keep curves continuous."""
    rotation_order = _DEFAULT_ROTATION_ORDER
    rotations = Rotation.from_matrix(flip_opencv_opengl(cameras.c2w)[:, :3, :3].numpy())
    with warnings.catch_warnings(action="ignore"):  # any solution is valid at gimbal lock
        angles = rotations.as_euler(rotation_order.lower(), degrees=True)
    angles = np.unwrap(angles, period=360, axis=0)[:, np.argsort(_get_axis_indices(rotation_order))]
    frame_numbers, rate = number_frames(cameras, notes)
    notes.append(f"Import the file with the rotation order {rotation_order}.")
    sensor_width, sensor_height = (
        side * SENSOR_WIDTH_MM / max(cameras.size) for side in cameras.size
    )
    notes.append(f"First set the camera's sensor to {sensor_width:.5g}x{sensor_height:.5g} mm.")
    fov = compute_vertical_fov(cameras, notes).rad2deg()
    rows = torch.column_stack([frame_numbers, cameras.positions, to_float64(angles), fov])
    scene = to_json(encode_scene(replace(cameras.scene, first_frame=None, frame_rate=None)))
    fps = round(float(rate), 9)
    header = _HEADER_TEMPLATE.format(*cameras.size, fps, rotation_order, scene.decode())
    return encode_numeric_table(header, rows, separator="\t")


def _require_no_quaternions(rows: Tensor) -> None:
    """Reject a TUM trajectory, whose `rows` [N, 8] would pass for a very long lens."""
    if rows.shape[1] == 8 and is_unit_quaternion(rows[:, 4:].numpy()).all():
        raise CameraError(
            "The last four columns are a unit quaternion, so this is a TUM trajectory, not a Nuke "
            "camera. Give it the suffix .txt."
        )


def _resolve_default_intrinsics(size: Size, context: ReadContext) -> Tensor:
    """Return intrinsics [4] for a file without a field of view."""
    sensor_size = None if context.options.focal_length else context.use_option("sensor_size")
    sensor_width = sensor_size[0] if sensor_size else _DEFAULT_SENSOR_WIDTH_MM
    focal_pixels = _DEFAULT_FOCAL_LENGTH_MM / sensor_width * size[0]
    description = f"Nuke's default {_DEFAULT_FOCAL_LENGTH_MM:g} mm on a {sensor_width:g} mm sensor"
    return context.resolve_intrinsics(size, focal_pixels, description)


def _resolve_sensor_scale(focal_pixels: float, size: Size, context: ReadContext) -> float:
    """Return the factor that corrects `focal_pixels`, which assumes a sensor shaped like `size`.

    The file's angle spans the sensor's height, but the image is fitted to the sensor's longer side.
    """
    if focal_length := context.use_option("focal_length"):
        context.origins["lens_origin"] = Origin.SPECIFIED
        return float(make_intrinsics(focal_length, size)[0]) / focal_pixels
    if sensor_size := context.use_option("sensor_size"):
        return float(sensor_size[1] / max(sensor_size) * max(size) / size[1])
    context.origins["lens_origin"] = Origin.ESTIMATED
    choices = ", ".join(
        f"{width:g}x{height:g} ({program.title()}'s default) for a "
        f"{focal_pixels / size[1] * height:.4g} mm lens"
        for program, (width, height) in SENSOR_SIZES_BY_PROGRAM.items()
    )
    context.record_assumption(
        "The file specifies no sensor size, so the sensor has the image's aspect ratio. Otherwise "
        f"set sensor_size, such as {choices}."
    )
    return 1.0


def _validate_rows(frame_numbers: Tensor, angles: Tensor) -> None:
    """Require increasing integer `frame_numbers` [N] and finite `angles` [N, 3]."""
    is_valid_number = frame_numbers % 1 == 0
    is_valid_number[1:] &= frame_numbers.diff() > 0
    if not is_valid_number.all():
        index = int(is_valid_number.int().argmin())
        raise CameraError(
            f"Row {index + 1} has the frame number {frame_numbers[index]:g}, but frame numbers "
            f"must be increasing integers. {_FORMAT_HINT}"
        )
    is_finite = angles.isfinite().all(1)
    if not is_finite.all():
        index = int(is_finite.int().argmin())
        raise CameraError(
            f"Row {index + 1} must have finite angles, got {angles[index].tolist()}. {_FORMAT_HINT}"
        )


def _resolve_metadata(header: str, context: ReadContext) -> _ChanMetadata:
    """Parse WanView's header line or, without one, use the options and Nuke's defaults."""
    if match := _HEADER_PATTERN.search(header):
        size = validate_size((int(match[1]), int(match[2])))
        rate = to_frame_rate(float(match[3]))
        scene = decode_scene(parse_json(match[5] or "null"))
        scene = replace(scene, frame_rate=Fact(rate, Origin.READ))
        rotation_order = _validate_rotation_order(match[4])
        return _ChanMetadata(size, float(rate), rotation_order, scene, has_header=True)
    size = context.resolve_size(default=aspect_ratio_to_size(16 / 9))
    rotation_order = _resolve_rotation_order(context)
    context.record_assumption(
        f"The file specifies no frame rate, so it is Nuke's default {_DEFAULT_FPS:g} fps."
    )
    context.default_frame_rate = _DEFAULT_FPS
    return _ChanMetadata(size, _DEFAULT_FPS, rotation_order, SceneFacts(), has_header=False)


def _resolve_rotation_order(context: ReadContext) -> str:
    if rotation_order := context.use_option("rotation_order"):
        return _validate_rotation_order(rotation_order.upper())
    context.record_assumption(
        f"The file specifies no rotation order, so it is Nuke's default {_DEFAULT_ROTATION_ORDER}. "
        "If the camera rolls unexpectedly, set rotation_order: Blender and Maya default to XYZ."
    )
    return _DEFAULT_ROTATION_ORDER


def _validate_rotation_order(rotation_order: str) -> str:
    if rotation_order not in ROTATION_ORDERS:
        raise CameraError(
            f"rotation_order must be one of {', '.join(ROTATION_ORDERS)}, got {rotation_order!r}."
        )
    return rotation_order


def _get_axis_indices(rotation_order: str) -> list[int]:
    return ["XYZ".index(axis) for axis in rotation_order]
