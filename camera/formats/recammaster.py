"""camera_extrinsics.json of ReCamMaster and SynCamMaster, in Unreal's axes and centimeters."""

import re
from pathlib import Path

import numpy as np
import torch
from pydantic import TypeAdapter
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras, make_timestamps, validate_size
from ..geometry.intrinsics import make_centered_intrinsics
from ..geometry.poses import compose_poses, to_float64
from ..scene import Z_UP, Fact, Origin
from .read_context import ReadContext, ReadResult

FILE_NAME = "camera_extrinsics.json"

_DATASET_FPS = 15.0
# The sensor is square. It spans the longer side, as when the dataset's frames are cropped.
_SENSOR_WIDTH_MM = 23.76
_DEFAULT_SIZE = (1280, 1280)
_DEFAULT_FOCAL_LENGTH_MM = 24.0  # the only focal length that both datasets use
_LENS_DIRECTORY_NAME = re.compile(r"f(\d+)_aperture")
_FRAME_KEY = re.compile(r"frame(\d{1,9})")
_PUNCTUATION_TO_SPACES = str.maketrans("[],\n\r", "     ")
_FRAMES_ADAPTER = TypeAdapter(dict[str, dict[str, str]])
_LEFT_TO_RIGHT_HANDED = torch.tensor([1.0, -1.0, 1.0], dtype=torch.float64)


def is_recammaster_file(context: ReadContext) -> bool:
    """Return whether the file is JSON with a key such as frame0."""
    return any(map(_FRAME_KEY.fullmatch, context.document))


def read_recammaster(context: ReadContext) -> ReadResult:
    """Read one camera, selected by name or number. The file specifies no size or intrinsics."""
    tracks = parse_tracks(context)
    # "cam01" has the aliases "01" and "1".
    name = context.select_camera({name: (name[3:], name[3:].lstrip("0") or "0") for name in tracks})
    size = context.resolve_size(default=_DEFAULT_SIZE)
    intrinsics = _resolve_intrinsics(context, size)
    context.record_assumption(f"The frame rate is the dataset's {_DATASET_FPS:g} fps.")
    context.record_assumption(
        "Unreal's centimeters were converted to meters, and its y axis was mirrored."
    )
    context.default_frame_rate = _DATASET_FPS
    cameras = track_to_cameras(tracks[name], size, intrinsics).with_scene(
        up=Fact(Z_UP, Origin.READ), meters_per_unit=Fact(1.0, Origin.READ)
    )
    return ReadResult(context.settle_scene(cameras), "ReCamMaster")


def parse_focal_length(path: Path) -> float | None:
    """Return the focal length in millimeters from an ancestor directory such as f24_aperture5."""
    for directory in path.absolute().parents:
        if match := _LENS_DIRECTORY_NAME.match(directory.name):
            return float(match[1])
    return None


def focal_length_to_intrinsics(focal_length_mm: float, size: Size) -> Tensor:
    """Return intrinsics [4] for `focal_length_mm` on the dataset's sensor."""
    focal_pixels = focal_length_mm / _SENSOR_WIDTH_MM * max(validate_size(size))
    return make_centered_intrinsics(to_float64(focal_pixels), size)


def parse_tracks(context: ReadContext) -> dict[str, list[str]]:
    """Return each camera's matrix strings in frame order, keyed by the camera's name."""
    entries = {key: value for key, value in context.document.items() if _FRAME_KEY.fullmatch(key)}
    frames = {
        int(key.removeprefix("frame")): frame
        for key, frame in _FRAMES_ADAPTER.validate_python(entries).items()
    }
    names = sorted({name for frame in frames.values() for name in frame})
    if not names:
        raise CameraError(
            "The file contains no cameras under keys such as frame0. Export it again."
        )
    frame_numbers = range(min(frames), min(frames) + len(frames))
    for frame_number in frame_numbers:
        if frame_number not in frames:
            raise CameraError(f"frame{frame_number} is missing. Export the file again.")
        if missing := [name for name in names if name not in frames[frame_number]]:
            raise CameraError(f"frame{frame_number} lacks {missing[0]}. Export the file again.")
    return {name: [frames[number][name] for number in frame_numbers] for name in names}


def track_to_cameras(track: list[str], size: Size, intrinsics: Tensor) -> Cameras:
    """Convert matrix strings to cameras in meters, which share `intrinsics` [4]."""
    matrices = _parse_matrices(track)
    is_transposed = matrices[:, :3, 3:].flatten(1).any(1)
    if is_transposed.any():
        raise CameraError(
            f"The matrix of frame {int(is_transposed.int().argmax())} is transposed: the position "
            "must be in the last row."
        )
    forward, right, up, positions = (matrices[..., :3] * _LEFT_TO_RIGHT_HANDED).unbind(1)
    c2w = compose_poses(torch.stack([right, -up, forward], dim=-1), positions / 100)
    times = make_timestamps(len(track), _DATASET_FPS)
    return Cameras(c2w, intrinsics.expand(len(track), 4), size, times)


def _resolve_intrinsics(context: ReadContext, size: Size) -> Tensor:
    """Return intrinsics [4] from the directory name, the options or the dataset's default."""
    if focal_length_mm := parse_focal_length(context.path):
        context.record_assumption(
            f"The focal length is {focal_length_mm:g} mm, from the name of a parent directory."
        )
        return focal_length_to_intrinsics(focal_length_mm, size)
    focal_pixels = float(focal_length_to_intrinsics(_DEFAULT_FOCAL_LENGTH_MM, size)[0])
    description = f"the dataset's {_DEFAULT_FOCAL_LENGTH_MM:g} mm on a {_SENSOR_WIDTH_MM} mm sensor"
    return context.resolve_intrinsics(size, focal_pixels, description)


def _parse_matrices(track: list[str]) -> Tensor:
    """Parse matrices [N, 4, 3 or 4] whose rows are forward, right, up and position.

    SynCamMaster may omit the fourth column.
    """
    lines = [text.translate(_PUNCTUATION_TO_SPACES) for text in track]
    value_count = 12 if len(lines[0].split()) == 12 else 16
    values = _parse_lines(lines, value_count)
    if values is None:
        index = next(
            index for index, line in enumerate(lines) if _parse_lines([line], value_count) is None
        )
        raise CameraError(
            f"Frame {index} must be four bracketed rows of numbers, got {track[index][:80]!r}. "
            "Correct it."
        )
    return to_float64(values).unflatten(1, (4, -1))


def _parse_lines(lines: list[str], value_count: int) -> np.ndarray | None:
    """Return an array [len(lines), value_count], or None if any line is invalid."""
    if not all(map(str.strip, lines)):
        return None
    try:
        return np.loadtxt(lines, comments=None).reshape(len(lines), value_count)
    except ValueError:
        return None
