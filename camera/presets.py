"""Named camera moves, such as pan, dolly and crane."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..utils.types import Size
from .cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps
from .geometry.angles import euler_to_rotations
from .geometry.intrinsics import SENSOR_WIDTH_MM
from .geometry.poses import compose_poses
from .trajectory.easing import compute_eased_progress
from .trajectory.orbit import orbit
from .trajectory.rebase import begin_at


class MoveParameter(NamedTuple):
    """A numeric parameter of a move."""

    name: str
    default: float
    minimum: float
    maximum: float
    description: str


@dataclass(frozen=True)
class MotionOffsets:
    """Per-frame offsets [N] from a level camera, in degrees and subject distances."""

    azimuth: Tensor | float = 0  # about the subject
    elevation: Tensor | float = 0  # about the subject
    forward: Tensor | float = 0
    right: Tensor | float = 0
    up: Tensor | float = 0
    pan: Tensor | float = 0
    tilt: Tensor | float = 0
    roll: Tensor | float = 0
    zoom: Tensor | float = 1  # multiplies the focal length


class MovePreset(NamedTuple):
    """A move. `compute_offsets` takes the progress [N], the duration and the `parameters`."""

    compute_offsets: Callable[..., MotionOffsets]
    parameters: tuple[MoveParameter, ...] = ()


def _make_linear_preset(field: str, parameter: MoveParameter) -> MovePreset:
    """Create a preset in which one field of `MotionOffsets` is proportional to the progress."""
    return MovePreset(
        lambda progress, _, total: MotionOffsets(**{field: total * progress}), (parameter,)
    )


def _make_angle_parameter(default: float, description: str) -> MoveParameter:
    return MoveParameter("degrees", default, -3600, 3600, description)


def _make_travel_parameter(default: float, description: str, maximum: float = 100) -> MoveParameter:
    return MoveParameter("travel", default, -100, maximum, f"In subject distances. {description}")


def _compute_spiral(
    progress: Tensor, _duration: float, degrees: float, rise: float, travel: float
) -> MotionOffsets:
    return MotionOffsets(
        azimuth=degrees * progress, elevation=rise * progress, forward=travel * progress
    )


def _compute_figure_eight(progress: Tensor, _duration: float, degrees: float) -> MotionOffsets:
    phase = 2 * math.pi * progress
    return MotionOffsets(azimuth=degrees * phase.sin(), elevation=degrees / 2 * (2 * phase).sin())


def _compute_dolly_zoom(progress: Tensor, _duration: float, travel: float) -> MotionOffsets:
    return MotionOffsets(forward=travel * progress, zoom=1 - travel * progress)


def _compute_handheld_shake(
    progress: Tensor, duration: float, degrees: float, frequency: float, seed: float
) -> MotionOffsets:
    """Sum 8 sines with 1/f amplitudes for each of 5 axes.

    All phases are zero, so that frame 0 matches the start camera and its image.
    """
    rng = np.random.default_rng(int(seed))
    frequencies = torch.from_numpy(frequency * 2 ** rng.uniform(-2, 1, (5, 8)))
    amplitudes = torch.from_numpy(rng.choice([-1, 1], (5, 8))) / frequencies
    amplitudes *= degrees * math.sqrt(2) / amplitudes.norm(dim=1, keepdim=True)
    waves = (2 * math.pi * duration * progress[:, None, None] * frequencies).sin()
    pan, tilt, roll, right, up = (amplitudes * waves).sum(2).T
    return MotionOffsets(
        pan=pan, tilt=tilt, roll=roll / 2, right=right.deg2rad() / 3, up=up.deg2rad() / 3
    )


MOVE_PRESETS = {
    "arc": _make_linear_preset(
        "azimuth", _make_angle_parameter(45, "Azimuth about the subject; positive moves right.")
    ),
    "spiral": MovePreset(
        _compute_spiral,
        (
            _make_angle_parameter(360, "Azimuth about the subject; positive moves right."),
            MoveParameter("rise", 30, -180, 180, "Elevation gained about the subject, in degrees."),
            _make_travel_parameter(0.25, "Positive moves closer.", maximum=0.95),
        ),
    ),
    "figure-eight": MovePreset(
        _compute_figure_eight,
        (_make_angle_parameter(15, "Azimuth amplitude. The elevation amplitude is half of it."),),
    ),
    "pan": _make_linear_preset(
        "pan", _make_angle_parameter(20, "Rotates in place; positive looks right.")
    ),
    "tilt": _make_linear_preset(
        "tilt", _make_angle_parameter(10, "Rotates in place; positive looks up.")
    ),
    "roll": _make_linear_preset(
        "roll", _make_angle_parameter(30, "About the optical axis; positive lowers the right side.")
    ),
    "truck": _make_linear_preset(
        "right", _make_travel_parameter(0.25, "Moves sideways; positive moves right.")
    ),
    "pedestal": _make_linear_preset(
        "up", _make_travel_parameter(0.15, "Moves up without tilting; negative moves down.")
    ),
    "dolly": _make_linear_preset(
        "forward", _make_travel_parameter(0.4, "0.5 moves halfway in; negative moves back.")
    ),
    "crane": _make_linear_preset(
        "elevation", _make_angle_parameter(30, "Elevation about the subject, while aiming at it.")
    ),
    "zoom": MovePreset(
        lambda progress, _, factor: MotionOffsets(zoom=factor**progress),
        (MoveParameter("factor", 2, 0.01, 100, "Multiplies the focal length; above 1 zooms in."),),
    ),
    "dolly zoom": MovePreset(
        _compute_dolly_zoom,
        (
            _make_travel_parameter(
                0.5, "Positive moves in and zooms out; the subject keeps its size.", maximum=0.95
            ),
        ),
    ),
    "static": MovePreset(lambda *_: MotionOffsets()),
    "handheld": MovePreset(
        _compute_handheld_shake,
        (
            MoveParameter("degrees", 0.5, 0, 45, "RMS amplitude of the pan and tilt shake."),
            MoveParameter("frequency", 1, 0.01, 100, "Shake frequency in Hz. Walking is about 2."),
            MoveParameter("seed", 0, 0, 2**32 - 1, "The same seed gives the same shake."),
        ),
    ),
}


def move(
    name: str,
    frames: int = 81,
    size: Size = (832, 480),
    *,
    subject_distance: float = 4.0,
    elevation: float = 0.0,
    focal_length: float = 50.0,
    sensor_width: float = SENSOR_WIDTH_MM,
    field_of_view: float | None = None,
    ease: str = "linear",
    hold_start: int = 0,
    hold_end: int = 0,
    fps: float = DEFAULT_FPS,
    **amounts: float,
) -> Cameras:
    """Create the move `name` from `MOVE_PRESETS`, starting at the first camera of `orbit`.

    `amounts` are the preset's parameters, as in `move("pan", degrees=30)`.
    """
    make_start_camera = partial(
        orbit,
        frames=1,
        radius=subject_distance,
        size=size,
        focal_length=focal_length,
        sensor_width=sensor_width,
        field_of_view=field_of_view,
    )
    level_start = make_start_camera()
    times = make_timestamps(frames, fps)
    progress = compute_eased_progress(frames, ease, hold_start, hold_end)
    duration = (frames - 1 - hold_start - hold_end) / fps
    values = _resolve_parameters(name, amounts)
    offsets = MOVE_PRESETS[name].compute_offsets(progress, duration, *values)
    level_move = _apply_offsets(offsets, level_start, times)
    if elevation == 0:
        return level_move
    start = make_start_camera(elevation=elevation)
    return begin_at(level_move, start, world=torch.eye(3, dtype=torch.float64))


def _resolve_parameters(name: str, overrides: dict[str, float]) -> list[float]:
    """Validate `overrides` for the move `name`, and return all its parameter values in order."""
    if name not in MOVE_PRESETS:
        raise CameraError(f"Unknown move {name!r}. Choose from {', '.join(MOVE_PRESETS)}.")
    parameters = MOVE_PRESETS[name].parameters
    values = {parameter.name: parameter.default for parameter in parameters}
    if unknown := overrides.keys() - values.keys():
        accepted = ", ".join(values) or "no parameters"
        raise CameraError(f"The {name} move has no parameter {min(unknown)}. It takes {accepted}.")
    values |= overrides
    for parameter in parameters:
        value = values[parameter.name]
        if not parameter.minimum <= value <= parameter.maximum:
            raise CameraError(
                f"The {name} move's {parameter.name} must be from {parameter.minimum} to "
                f"{parameter.maximum}, got {value}."
            )
    return list(values.values())


def _apply_offsets(offsets: MotionOffsets, start: Cameras, times: Tensor) -> Cameras:
    """Create the cameras that `offsets` describe, from a level `start` that faces the origin."""

    def stack_columns(*columns: Tensor | float) -> Tensor:
        return torch.stack([torch.zeros_like(times) + column for column in columns], dim=1)

    to_subject = euler_to_rotations(stack_columns(offsets.azimuth, offsets.elevation, 0))[:, :, 2]
    translations = stack_columns(offsets.right, 0, offsets.up)
    positions = translations - stack_columns(1 - offsets.forward) * to_subject
    angles = stack_columns(
        offsets.azimuth - offsets.pan, offsets.elevation - offsets.tilt, offsets.roll
    )
    c2w = compose_poses(euler_to_rotations(angles), positions * start.positions.norm())
    intrinsics = start.intrinsics * stack_columns(offsets.zoom, offsets.zoom, 1, 1)
    return replace(start, c2w=c2w, intrinsics=intrinsics, times=times)
