"""Resolution of the inputs that Move, Orbit and Edit Path share. 0 follows the input."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...camera import Cameras, Fact, Origin
from ...camera.cameras import DEFAULT_FPS
from ...camera.geometry.intrinsics import SENSOR_WIDTH_MM
from ...camera.geometry.scene_estimation import compute_elevation
from ...camera.operators import ELEVATION_TOLERANCE, begin_at
from ...camera.scene import DISTANCE_INPUTS, settle_fact, to_frame_rate
from ...utils.types import Size
from ..schema import parse_size, refuse_unused_inputs

DEFAULT_DISTANCE = 4.0
DEFAULT_FOCAL_LENGTH = 50.0  # also the widget's value in workflows from before 0 was allowed
DEFAULT_FRAME_COUNT = 81
DEFAULT_SIZE = (832, 480)

_MIN_TRACK_DURATION = 1.0  # seconds; fewer cameras are a set of photos, which implies no length


class MoveFormat(NamedTuple):
    """The size, length and frame rate of a move."""

    size: Size
    frames: int
    fps: float
    origins: dict[str, Any]  # keyword arguments of `Cameras.with_scene`


def resolve_format(
    width: int, height: int, frames: int, fps: float, start: Cameras | None
) -> MoveFormat:
    """Replace each widget value of 0 with that of `start`, or else with a default."""
    size = Fact(DEFAULT_SIZE, Origin.DEFAULT)
    length = Fact(DEFAULT_FRAME_COUNT, Origin.DEFAULT)
    rate = Fact(to_frame_rate(DEFAULT_FPS), Origin.DEFAULT)
    if start is not None:
        size = Fact(start.size, start.scene.size_origin)
        rate = start.scene.frame_rate or rate
        if not start.names and start.times[-1] - start.times[0] >= _MIN_TRACK_DURATION:
            length = Fact(len(start), start.scene.length_origin)
            rate = Fact(start.frame_rate, rate.origin if start.scene.frame_rate else Origin.READ)
    if specified_size := parse_size(width, height):
        size = Fact(specified_size, Origin.SPECIFIED)
    if frames:
        length = Fact(frames, Origin.SPECIFIED)
    if fps:
        rate = Fact(to_frame_rate(fps), Origin.SPECIFIED)
    origins = {"size_origin": size.origin, "length_origin": length.origin, "frame_rate": rate}
    return MoveFormat(size.value, length.value, float(rate.value), origins)


def create_move(
    generate: Callable[..., Cameras],
    width: int,
    height: int,
    distance: float,
    start: Cameras | None,
    *,
    frames: int = 0,
    fps: float = 0.0,
    elevation: float = 0.0,
    focal_length: float = 0.0,
    sensor_width: float = SENSOR_WIDTH_MM,
    field_of_view: float = 0.0,
    **options: Any,
) -> Cameras:
    """Call `generate`, whose subject is `distance` away, and begin the result at `start`."""
    _validate_lens_inputs(focal_length, sensor_width, field_of_view)
    move_format = resolve_format(width, height, frames, fps, start)
    cameras = generate(
        size=move_format.size,
        frames=move_format.frames,
        fps=move_format.fps,
        elevation=elevation,
        focal_length=focal_length or DEFAULT_FOCAL_LENGTH,
        sensor_width=sensor_width,
        field_of_view=field_of_view or None,
        **options,
    ).with_scene(
        **move_format.origins,
        lens_origin=_get_origin(focal_length or field_of_view, default=0),
        elevation_origin=_get_origin(elevation, default=0),
        distance_origin=_get_origin(distance, default=DEFAULT_DISTANCE),
    )
    if start is None:
        return cameras
    if distance != DEFAULT_DISTANCE:
        settle_fact("the subject distance", cameras.distance_fact, start.distance_fact)
        start = start.with_subject_distance(distance, Origin.SPECIFIED)
    rebased = begin_at(cameras, start)
    if abs(compute_elevation(rebased) - elevation) > ELEVATION_TOLERANCE:
        refuse_unused_inputs(
            "while start is connected, which sets the first camera (a crane move changes height)",
            elevation=(elevation, 0),
        )
    if not math.isclose(cameras.intrinsics[0, 0], rebased.intrinsics[0, 0], rel_tol=0.01):
        refuse_unused_inputs(
            "while start is connected, which sets the lens",
            focal_length=(focal_length, 0, DEFAULT_FOCAL_LENGTH),
            sensor_width=(sensor_width, SENSOR_WIDTH_MM),
            field_of_view=(field_of_view, 0),
        )
    return rebased


def record_placement(cameras: Cameras, **inputs: float) -> Cameras:
    """Record those `inputs` that are not at their defaults as the scene's `placement_inputs`."""
    specified = tuple(item for item in inputs.items() if item[1] != get_placement_default(item[0]))
    return cameras.with_scene(placement_inputs=specified)


def get_placement_default(name: str) -> float:
    """Return the default value of the placement input `name`."""
    return DEFAULT_DISTANCE if name in DISTANCE_INPUTS else 0


def _get_origin(value: float, default: float) -> Origin:
    return Origin.DEFAULT if value == default else Origin.SPECIFIED


def _validate_lens_inputs(focal_length: float, sensor_width: float, field_of_view: float) -> None:
    if field_of_view:
        refuse_unused_inputs(
            f"while field_of_view is {field_of_view}",
            focal_length=(focal_length, 0, DEFAULT_FOCAL_LENGTH),
            sensor_width=(sensor_width, SENSOR_WIDTH_MM),
        )
    elif not focal_length:
        refuse_unused_inputs(
            "while focal_length is 0", sensor_width=(sensor_width, SENSOR_WIDTH_MM)
        )
