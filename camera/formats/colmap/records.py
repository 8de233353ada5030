"""Parsers for COLMAP's text and binary records. Observations and tracks are skipped."""

import mmap
import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from ....utils.filesystem import detect_text_encoding
from ....utils.types import Size
from ...cameras import CameraError

RecordT = TypeVar("RecordT")

# The camera models, in the order of COLMAP's model IDs.
PARAMETER_COUNT_BY_MODEL = {
    "SIMPLE_PINHOLE": 3,
    "PINHOLE": 4,
    "SIMPLE_RADIAL": 4,
    "RADIAL": 5,
    "OPENCV": 8,
    "OPENCV_FISHEYE": 8,
    "FULL_OPENCV": 12,
    "FOV": 5,
    "SIMPLE_RADIAL_FISHEYE": 4,
    "RADIAL_FISHEYE": 5,
    "THIN_PRISM_FISHEYE": 12,
    "RAD_TAN_THIN_PRISM_FISHEYE": 16,
    "SIMPLE_DIVISION": 4,
    "DIVISION": 5,
    "SIMPLE_FISHEYE": 3,
    "FISHEYE": 4,
    "EUCM": 6,
    "EQUIRECTANGULAR": 2,
}
COUNT_STRUCT = struct.Struct("<Q")
CAMERA_STRUCT = struct.Struct("<IIQQ")  # ID, model ID, width, height; the parameters follow
IMAGE_STRUCT = struct.Struct("<I7dI")  # ID, pose, camera ID; the name and observations follow
POINT_STRUCT = struct.Struct("<Q3d3BdQ")  # ID, position, color, error, track length

_OBSERVATION_BYTES = 24
_TRACK_ELEMENT_BYTES = 8
_MODELS_BY_ID = [
    (model, struct.Struct(f"<{count}d")) for model, count in PARAMETER_COUNT_BY_MODEL.items()
]
_SINGLE_FOCAL_MODELS = {"SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL"}
_SUPPORTED_MODELS = _SINGLE_FOCAL_MODELS | {"PINHOLE", "OPENCV", "FULL_OPENCV"}
_OBSERVATION = re.compile(r"(?:[-+\d.eE]+[\s,]+){2}-?\d+(?:\.0*)?(?:[\s,]|$)")  # x, y, point ID
_IMAGE_COUNT_HEADER = re.compile(r"#\s*Number of images:\s*(\d{1,18})")


class ColmapCamera(NamedTuple):
    """A record of the cameras file: the intrinsics that one or more images share."""

    id: int
    model: str
    size: Size
    parameters: tuple[float, ...]

    def to_opencv(self) -> tuple[float, ...]:
        """Return fx, fy, cx, cy, followed by OpenCV's k1, k2, p1, p2, k3, k4, k5, k6."""
        if self.model not in _SUPPORTED_MODELS:
            raise CameraError(
                f"Camera {self.id} is {self.model}, not a pinhole. Run COLMAP's image_undistorter."
            )
        shared_focal = self.parameters[:1] if self.model in _SINGLE_FOCAL_MODELS else ()
        return (shared_focal + self.parameters + (0.0,) * 8)[:12]


class ColmapImage(NamedTuple):
    """A record of the images file."""

    name: str
    camera_id: int
    pose: tuple[float, ...]  # world-to-camera: qw, qx, qy, qz, tx, ty, tz


def read_cameras(path: Path) -> Iterator[ColmapCamera]:
    """Iterate over the records of cameras.bin or cameras.txt."""
    if _is_binary(path):
        return _read_binary_records(path, _parse_binary_camera)
    return _read_text_records(path, _parse_text_camera)


def read_images(path: Path) -> Iterator[ColmapImage]:
    """Iterate over the records of images.bin or images.txt."""
    if _is_binary(path):
        return _read_binary_records(path, _parse_binary_image)
    return _read_text_records(path, _parse_text_image)


def read_points(path: Path) -> Iterator[tuple[float, ...]]:
    """Iterate over the xyz positions in points3D.bin or points3D.txt."""
    if _is_binary(path):
        return _read_binary_records(path, _parse_binary_point)
    return _read_text_records(path, _parse_text_point)


def _is_binary(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


def _read_binary_records(
    path: Path, parse_record: Callable[[mmap.mmap, int], tuple[RecordT, int]]
) -> Iterator[RecordT]:
    """Yield each record. `parse_record` returns the record at an offset and the next offset."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            (record_count,) = COUNT_STRUCT.unpack_from(data)
            offset = COUNT_STRUCT.size
            for _ in range(record_count):
                record, offset = parse_record(data, offset)
                yield record
            if offset != len(data):
                raise ValueError(f"expected {offset:,} bytes, got {len(data):,}")
    except (struct.error, OverflowError, ValueError) as error:
        raise CameraError(
            f"{path.name} is truncated or corrupt ({error}). Copy or export it again."
        ) from error


def _parse_binary_camera(data: mmap.mmap, offset: int) -> tuple[ColmapCamera, int]:
    camera_id, model_id, width, height = CAMERA_STRUCT.unpack_from(data, offset)
    if model_id >= len(_MODELS_BY_ID):
        raise ValueError(f"camera {camera_id} has the unknown model ID {model_id}")
    model, parameter_struct = _MODELS_BY_ID[model_id]
    offset += CAMERA_STRUCT.size
    parameters = parameter_struct.unpack_from(data, offset)
    camera = ColmapCamera(camera_id, model, (width, height), parameters)
    return camera, offset + parameter_struct.size


def _parse_binary_image(data: mmap.mmap, offset: int) -> tuple[ColmapImage, int]:
    fields = IMAGE_STRUCT.unpack_from(data, offset)
    name_start = offset + IMAGE_STRUCT.size
    name_end = data.find(b"\0", name_start)
    if name_end < 0:
        raise ValueError(f"the name of image {fields[0]} is not terminated")
    (observation_count,) = COUNT_STRUCT.unpack_from(data, name_end + 1)
    image = ColmapImage(data[name_start:name_end].decode(), camera_id=fields[8], pose=fields[1:8])
    return image, name_end + 1 + COUNT_STRUCT.size + _OBSERVATION_BYTES * observation_count


def _parse_binary_point(data: mmap.mmap, offset: int) -> tuple[tuple[float, ...], int]:
    fields = POINT_STRUCT.unpack_from(data, offset)
    track_length = fields[-1]
    return fields[1:4], offset + POINT_STRUCT.size + _TRACK_ELEMENT_BYTES * track_length


def _read_text_records(
    path: Path, parse_line: Callable[[str], RecordT | None]
) -> Iterator[RecordT]:
    """Yield each record. Before the first, a line that does not start with a digit is a header."""
    declared_count = 0
    record_count = 0
    with path.open(encoding=detect_text_encoding(path)) as file:
        for line_number, line in enumerate(map(str.strip, file), start=1):
            if not line or line[0] == "#" or not (record_count or line[0].isdigit()):
                if match := _IMAGE_COUNT_HEADER.match(line):
                    declared_count = int(match[1])
                continue
            try:
                record = parse_line(line)
            except ValueError as error:
                raise CameraError(
                    f"Line {line_number} of {path.name} is truncated or corrupt ({error}). "
                    "Correct it or export the model again."
                ) from error
            if record is not None:
                record_count += 1
                yield record
    if record_count < declared_count:
        raise CameraError(
            f"{path.name} is truncated: it declares {declared_count} images and contains "
            f"{record_count}. Export it again or, if you removed images, delete its 'Number of "
            "images' line."
        )


def _split_fields(line: str, field_count: int) -> list[str]:
    """Return the first `field_count` fields, and the rest of the line with its inner commas."""
    fields = line.replace(",", " ").split(maxsplit=field_count)
    if len(fields) > field_count:
        fields[field_count] = line[-len(fields[field_count]) :].rstrip(",")
    return fields


def _parse_text_camera(line: str) -> ColmapCamera:
    camera_id, model, width, height, *parameters = line.partition("#")[0].replace(",", " ").split()
    model = model.upper()
    expected_count = PARAMETER_COUNT_BY_MODEL.get(model, len(parameters))
    if len(parameters) != expected_count:
        raise ValueError(f"{model} requires {expected_count} parameters, got {len(parameters)}")
    size = (int(width), int(height))
    return ColmapCamera(int(camera_id), model, size, tuple(map(float, parameters)))


def _parse_text_image(line: str) -> ColmapImage | None:
    """Parse an image, or return None for a line of observations.

    Observation lines may be missing, so they are detected by content and not by position.
    """
    fields = _split_fields(line, 9)
    if len(fields) < 10:
        if len(fields) % 3 or not _OBSERVATION.match(line):
            raise ValueError(
                f"expected 10 image fields or triples of observation values, got {len(fields)} "
                "fields"
            )
        return None
    name = fields[9]
    if _OBSERVATION.match(name) and _OBSERVATION.match(line) and name[-1].isdigit():
        return None
    return ColmapImage(name, camera_id=int(fields[8]), pose=tuple(map(float, fields[1:8])))


def _parse_text_point(line: str) -> tuple[float, ...]:
    _, x, y, z, *_ = _split_fields(line, 4)
    return float(x), float(y), float(z)
