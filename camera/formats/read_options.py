"""The values that a user may supply for a camera file that omits them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...utils.types import Size
from ..errors import CameraError

ROTATION_ORDERS = ("ZXY", "XYZ", "XZY", "YXZ", "YZX", "ZYX")  # extrinsic, in order of application
CAMERA_AXES = {"opencv": "x right, y down and z forward", "opengl": "x right, y up and z backward"}
POSE_DIRECTIONS = {"c2w": "camera-to-world", "w2c": "world-to-camera"}

SensorSize = tuple[float, float]  # width and height in millimeters

SENSOR_SIZES_BY_PROGRAM = {"blender": (36.0, 24.0), "nuke": (24.576, 18.672)}
_SENSOR_SIZE_PATTERN = re.compile(r"(\d+(?:\.\d+)?)\s*[x\u00d7*]\s*(\d+(?:\.\d+)?)\s*(?:mm)?")


@dataclass(frozen=True)
class Options:
    """Values that a file may omit. A size, lens or rotation order in the file takes precedence."""

    size: Size | None = None  # of the images
    camera: str | None = None  # selects one of several cameras
    animation: str | None = None  # selects one of a glTF camera's alternative animations
    focal_length: float | None = None  # in millimeters, on a full-frame sensor
    rotation_order: str | None = None  # of a .chan file, such as "ZXY"
    subject_distance: float | None = None  # overrides the file's value and the estimate
    fit: Size | None = None  # the size that the caller will crop and resize the cameras to
    photos: Path | None = None  # the image directory, if it is not the camera file's
    roots: Sequence[Path] | None = None  # no file outside these directories is read
    sensor_size: SensorSize | None = None  # of the camera that a .chan file was exported from
    axes: str | None = None  # of NumPy, TUM or KITTI poses: a key of `CAMERA_AXES`
    direction: str | None = None  # of NumPy, TUM or KITTI poses: a key of `POSE_DIRECTIONS`

    def __post_init__(self) -> None:
        for name, choices in (("axes", CAMERA_AXES), ("direction", POSE_DIRECTIONS)):
            if (value := getattr(self, name)) not in (None, *choices):
                raise CameraError(f"{name} must be {' or '.join(choices)}, got {value!r}.")
        sides = self.sensor_size
        if sides and (len(sides) != 2 or not all(0 < side < math.inf for side in sides)):
            raise CameraError(
                f"sensor_size must be a positive width and height in millimeters, got {sides}."
            )


def parse_sensor_size(text: str) -> SensorSize | None:
    """Parse "36x24", or the name of a program for its default sensor. Blank `text` is None."""
    normalized_text = text.strip().lower().replace(",", ".")
    if match := _SENSOR_SIZE_PATTERN.fullmatch(normalized_text):
        return float(match[1]), float(match[2])
    if normalized_text and normalized_text not in SENSOR_SIZES_BY_PROGRAM:
        raise CameraError(
            "sensor_size must be a width and height in millimeters, such as 36x24, or "
            f"{' or '.join(SENSOR_SIZES_BY_PROGRAM)} for that program's default, got {text!r}."
        )
    return SENSOR_SIZES_BY_PROGRAM.get(normalized_text)
