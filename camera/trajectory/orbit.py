"""The orbit trajectory."""

import math
from collections.abc import Sequence

import torch

from ...utils.types import Size
from ..cameras import DEFAULT_FPS, Cameras, make_timestamps, require_positive
from ..geometry.intrinsics import SENSOR_WIDTH_MM, make_intrinsics
from ..geometry.poses import make_orbit_poses
from ..scene import Z_UP, Fact, Origin, SceneFacts
from .easing import compute_eased_progress


def orbit(
    frames: int = 61,
    radius: float = 4.0,
    elevation_amplitude: float = 0.0,
    size: Size = (448, 448),
    *,
    sweep: float = 360.0,
    azimuth: float = 0.0,
    elevation: float = 0.0,
    elevation_cycles: float = 3.0,
    pivot: Sequence[float] = (0.0, 0.0, 0.0),
    focal_length: float = 50.0,
    fps: float = DEFAULT_FPS,
    sensor_width: float = SENSOR_WIDTH_MM,
    field_of_view: float | None = None,
    ease: str = "linear",
    hold_start: int = 0,
    hold_end: int = 0,
) -> Cameras:
    """Create cameras that circle `pivot` and look at it, in a z-up world. Angles are in degrees.

    At azimuth 0 the camera is on the -y axis, and a positive `sweep` moves it to its right. A
    multiple of 360 stops one step early, so that the orbit loops; any other `sweep` is reached at
    the last frame. The elevation oscillates sinusoidally about `elevation` (OrbitNVS, equations 8
    and 9). See `make_intrinsics` and `compute_eased_progress` for the remaining parameters.
    """
    times = make_timestamps(frames, fps)
    require_positive("The distance to the subject (radius)", radius)
    is_loop = sweep != 0 and sweep % 360 == 0
    progress = compute_eased_progress(frames, ease, hold_start, hold_end, is_loop=is_loop)
    oscillation = elevation_amplitude * torch.sin(2 * math.pi * elevation_cycles * progress)
    c2w = make_orbit_poses(azimuth + sweep * progress, elevation + oscillation, radius, pivot)
    intrinsics = make_intrinsics(focal_length, size, sensor_width, field_of_view).expand(frames, 4)
    scene = SceneFacts(up=Fact(Z_UP, Origin.DEFAULT))
    return Cameras(c2w, intrinsics, size, times, subject_distance=radius, scene=scene)
