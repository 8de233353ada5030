"""The camera trajectories of OrbitNVS (section 4.1). The paper specifies no random ranges."""

import math
from random import Random

import torch
from torch import Tensor

from ....camera import Cameras, orbit
from ....camera.geometry.poses import make_orbit_poses
from ....utils.types import Size

ORBIT_RADIUS = 4.0
DEFAULT_SIZE = (448, 448)
TRAINING_FRAMES = 129
EVALUATION_FRAMES = 61
EVALUATION_AMPLITUDES = (0, 30, 60)  # of the elevation, in degrees
MOTION_TYPES = ("random", "sinusoidal")
MAX_ELEVATION = 75.0  # degrees


def make_evaluation_orbits(
    frame_count: int = EVALUATION_FRAMES, size: Size = DEFAULT_SIZE
) -> dict[str, Cameras]:
    """Return the orbits of equations 8 and 9, keyed by clip name."""
    return {
        f"elevation-{amplitude}": orbit(frame_count, ORBIT_RADIUS, amplitude, size)
        for amplitude in EVALUATION_AMPLITUDES
    }


def sample_training_orbit(
    motion: str, rng: Random, frame_count: int = TRAINING_FRAMES, size: Size = DEFAULT_SIZE
) -> Cameras:
    """Sample about one revolution around the origin, with a random start and direction."""
    level_orbit = orbit(frame_count, ORBIT_RADIUS, size=size)
    sample_motion = {"random": _sample_random_walk, "sinusoidal": _sample_sinusoid}[motion]
    revolutions, elevation = sample_motion(rng, frame_count)
    azimuth = rng.uniform(0, 360) + rng.choice((-360, 360)) * revolutions
    c2w = make_orbit_poses(azimuth, elevation, ORBIT_RADIUS)
    return Cameras(c2w, level_orbit.intrinsics, size, level_orbit.times, ORBIT_RADIUS)


def _sample_sinusoid(rng: Random, frame_count: int) -> tuple[Tensor, Tensor]:
    """Return revolutions [N] at constant speed, and elevations [N] that follow a random sine."""
    revolutions = torch.arange(frame_count, dtype=torch.float64) / frame_count
    offset = rng.uniform(-15, 30)
    amplitude = rng.uniform(0, MAX_ELEVATION - abs(offset))
    phase = math.tau * (rng.random() + rng.uniform(0.5, 4) * revolutions)
    return revolutions, offset + amplitude * phase.sin()


def _sample_random_walk(rng: Random, frame_count: int) -> tuple[Tensor, Tensor]:
    """Return revolutions [N] and elevations [N] whose velocities are damped random walks."""
    revolutions = [0.0]
    elevations = [rng.uniform(-15, 45)]
    speed_offset = 0.0
    elevation_velocity = 0.0
    for _ in range(frame_count - 1):
        speed_offset = 0.9 * speed_offset + rng.gauss(0, 0.15)
        elevation_velocity = 0.9 * elevation_velocity + rng.gauss(0, 100 / frame_count)
        if abs(elevations[-1] + elevation_velocity) > MAX_ELEVATION:
            elevation_velocity = -elevation_velocity
        revolutions.append(revolutions[-1] + max(1 + speed_offset, 0.1) / frame_count)
        elevation = elevations[-1] + elevation_velocity
        elevations.append(min(max(elevation, -MAX_ELEVATION), MAX_ELEVATION))
    return torch.tensor(revolutions), torch.tensor(elevations)
