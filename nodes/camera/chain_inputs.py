"""Refusal of the inputs of a move that Chain or Layer would discard."""

import math
from collections.abc import Sequence

from ...camera import Cameras, Origin
from ...camera.geometry.angles import direction_to_angles
from ...camera.geometry.scene_estimation import (
    compute_subject_distances,
    estimate_world_rotation,
    get_subject_position,
    require_subject_distance,
)
from ...camera.scene import DISTANCE_INPUTS
from ...models.resolution.framing import compute_focal_lengths
from ..schema import refuse_unused_inputs
from .move_inputs import DEFAULT_FOCAL_LENGTH, DEFAULT_SIZE, get_placement_default

_RELATIVE_TOLERANCE = 0.01
_AZIMUTH_TOLERANCE = 0.5  # degrees


def validate_chained_moves(moves: Sequence[Cameras], path: Cameras) -> None:
    """Raise `CameraError` if a later one of `moves` specifies what `path`, their chain, lacks."""
    first_frame = len(moves[0]) - 1
    for index, move in enumerate(moves[1:], start=1):
        reason = f"on move {index} of moves, which continues from the previous move in its scene"
        validate_inherited_inputs(move, path, first_frame, reason)
        first_frame += len(move) - 1


def validate_inherited_inputs(move: Cameras, path: Cameras, frame: int, reason: str) -> None:
    """Refuse a size, lens or placement of `move` that differs from `path` at index `frame`."""
    _validate_size(move, path, reason)
    _validate_lens(move, path[frame], reason)
    for name, value in move.scene.placement_inputs:
        if not _matches_placement(name, value, path, frame):
            refuse_unused_inputs(reason, **{name: (value, get_placement_default(name))})


def _validate_size(move: Cameras, path: Cameras, reason: str) -> None:
    if move.scene.size_origin is Origin.SPECIFIED and move.size not in (path.size, DEFAULT_SIZE):
        refuse_unused_inputs(reason, **{"width and height": ("{}x{}".format(*move.size), 0)})


def _validate_lens(move: Cameras, start: Cameras, reason: str) -> None:
    specified, actual = (float(compute_focal_lengths(part)[0]) for part in (move, start))
    is_accepted = any(_is_close(specified, value) for value in (actual, DEFAULT_FOCAL_LENGTH))
    if move.scene.lens_origin is Origin.SPECIFIED and not is_accepted:
        reason += f", at {actual:.4g} mm (a zoom move changes the lens)"
        refuse_unused_inputs(reason, focal_length=(round(specified, 1), 0))


def _matches_placement(name: str, value: float, path: Cameras, frame: int) -> bool:
    """Return whether the input `name` has the `value` that `path` has at index `frame`."""
    distance = require_subject_distance(path, stationary_default=1.0)
    if name in DISTANCE_INPUTS:  # repeating the first move's value states the same scale
        distances = compute_subject_distances(path, distance)[[0, frame]]
        return any(_is_close(value, actual) for actual in distances.tolist())
    if name == "azimuth":
        forward = path.rotations[frame, :, 2] @ estimate_world_rotation(path)
        azimuth = float(direction_to_angles(forward[None])[0])
        return abs(math.remainder(value - azimuth, 360)) <= _AZIMUTH_TOLERANCE
    coordinate = float(get_subject_position(path, distance)["xyz".index(name[-1])])
    return abs(value - coordinate) <= _RELATIVE_TOLERANCE * distance


def _is_close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_RELATIVE_TOLERANCE)
