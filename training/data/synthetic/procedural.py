"""Procedural scenes of a few colored shapes, which need no assets or system libraries."""

import colorsys
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import overload

from ....camera import Cameras, orbit
from ....camera.cameras import validate_camera_count, validate_size
from ....utils.types import Size
from ..scene import Clip, DataError, FrameBatch, Scene
from .ray_tracer import PrimitiveShape, ShapeKind, Vector3, trace_rays

GENERATOR_VERSION = 1  # increment when a seed's scenes change, to invalidate cached latents
SUBJECT_DISTANCE = 4.0

# These radii give the shapes about the same apparent size.
_RADII: dict[ShapeKind, float] = {"ball": 0.5, "cylinder": 0.42, "box": 0.38}


@dataclass(frozen=True)
class ProceduralDataset(Sequence[Scene]):
    """`count` scenes, each generated on demand from `seed` and its index.

    A scene has two or three shapes around the origin, and `clips` synchronized cameras. The shapes
    do not depend on `size`, `frames` or `clips`. The fields are a recipe's `procedural` keys.
    """

    seed: int = 0
    count: int = 1000  # type: ignore[assignment]  # shadows Sequence.count
    size: Size = (64, 64)
    frames: int = 33  # per clip
    clips: int = 4
    moving: float = 0.0  # fraction of scenes whose shapes move
    held_out: bool = False  # selects the evaluation split, which no training seed overlaps
    kinds: tuple[ShapeKind, ...] = tuple(_RADII)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", validate_size(self.size))
        validate_camera_count(self.frames)
        if self.count < 1:
            raise DataError(f"count must be at least 1, got {self.count}.")
        if self.clips < 1:
            raise DataError(f"clips must be at least 1, got {self.clips}.")
        if not 0 <= self.moving <= 1:
            raise DataError(f"moving must be between 0 and 1, got {self.moving}.")
        if not self.kinds or not set(self.kinds) <= _RADII.keys():
            raise DataError(f"kinds must be chosen among {', '.join(_RADII)}, got {self.kinds}.")

    def __len__(self) -> int:
        return self.count

    @overload
    def __getitem__(self, index: int) -> Scene: ...
    @overload
    def __getitem__(self, index: slice) -> list[Scene]: ...
    def __getitem__(self, index: int | slice) -> Scene | list[Scene]:
        if isinstance(index, slice):
            return [self[scene_index] for scene_index in range(self.count)[index]]
        shapes = self.sample_shapes(index)
        clips = []
        for clip_index in range(self.clips):
            cameras = self.sample_trajectory(index, clip_index)
            read_frames = partial(_render_frames, shapes, cameras)
            clips.append(Clip(f"camera-{clip_index}", cameras, read_frames))
        static = not any(any(shape.amplitude) for shape in shapes)
        # Cache digests and `origin` hash this text, so it is a stored format.
        version = (
            f"{GENERATOR_VERSION} {self.size} {self.frames} {self.clips} {self.kinds} {static}"
        )
        return Scene(self._get_scene_name(index), tuple(clips), static, SUBJECT_DISTANCE, version)

    def sample_shapes(self, index: int) -> tuple[PrimitiveShape, ...]:
        """Return the shapes of scene `index`."""
        rng = Random(self._get_scene_name(index))
        return _sample_shapes(rng, self.kinds, moving=rng.random() < self.moving)

    def sample_trajectory(self, index: int, clip_index: int) -> Cameras:
        """Return the cameras of one clip of scene `index`. `clip_index` may exceed `clips`."""
        rng = Random(f"{self._get_scene_name(index)}/{clip_index}")
        return _sample_orbit(rng, self.frames, self.size)

    def render_scene(self, index: int, cameras: Cameras) -> FrameBatch:
        """Render scene `index` from arbitrary `cameras`, at their size and times."""
        return trace_rays(self.sample_shapes(index), cameras)

    def _get_scene_name(self, index: int) -> str:
        """Return the name, which is also the seed. Strings are hashed, so streams are distinct."""
        split = "held-out" if self.held_out else "shapes"
        return f"{split}-{self.seed}-{range(self.count)[index]:06d}"


def _render_frames(
    shapes: Sequence[PrimitiveShape], cameras: Cameras, indices: Sequence[int]
) -> FrameBatch:
    return trace_rays(shapes, cameras[list(indices)])


def _sample_shapes(
    rng: Random, kinds: Sequence[ShapeKind], moving: bool
) -> tuple[PrimitiveShape, ...]:
    """Sample shapes that are evenly spaced in azimuth and hue, so that they stay distinct."""
    shape_count = rng.choice((2, 3, 3))
    start_revolutions = rng.random()
    start_hue = rng.random()
    hue_step = rng.choice((-1, 1)) / shape_count

    def sample_shape(index: int) -> PrimitiveShape:
        kind = rng.choice(kinds)
        azimuth = math.tau * (start_revolutions + (index + rng.uniform(-0.12, 0.12)) / shape_count)
        offset = rng.uniform(0.55, 0.75)
        hue = (start_hue + hue_step * (index + rng.uniform(-0.3, 0.3))) % 1
        x, y, z = (rng.uniform(-0.35, 0.35) for _ in range(3))
        amplitude: Vector3 = (x, y, z) if moving else (0.0, 0.0, 0.0)
        return PrimitiveShape(
            kind,
            center=(offset * math.cos(azimuth), offset * math.sin(azimuth), rng.uniform(-0.4, 0.4)),
            radius=_RADII[kind] * rng.uniform(0.85, 1.15),
            color=colorsys.hsv_to_rgb(hue, rng.uniform(0.7, 0.9), 0.95),
            yaw=rng.uniform(0, math.tau),
            amplitude=amplitude,
            period=rng.uniform(2, 4),
        )

    return tuple(sample_shape(index) for index in range(shape_count))


def _sample_orbit(rng: Random, frame_count: int, size: Size) -> Cameras:
    """Sample an orbit in either direction: 70% are full circles, and 50% keep one elevation."""
    sweep = 360.0 if rng.random() < 0.7 else rng.uniform(45, 360)
    has_constant_elevation = rng.random() < 0.5
    distance = SUBJECT_DISTANCE * rng.uniform(0.9, 1.1)
    elevation_amplitude = 0.0 if has_constant_elevation else rng.uniform(-30, 30)
    return orbit(
        frame_count,
        distance,
        elevation_amplitude,
        size,
        sweep=sweep * rng.choice((-1, 1)),
        azimuth=rng.uniform(0, 360),
        elevation=0.0 if rng.random() < 0.3 else rng.uniform(-10, 35),
        elevation_cycles=rng.choice((1, 2, 3)),
    )
