"""Scene facts that travel with cameras. Each is settled once, and records its origin."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from fractions import Fraction
from typing import Any, Generic, TypeVar

import numpy as np
from torch import Tensor

from .errors import CameraError, require_positive

T = TypeVar("T")
Vector = tuple[float, float, float]

Y_UP: Vector = (0.0, 1.0, 0.0)
Z_UP: Vector = (0.0, 0.0, 1.0)
MAX_FRAME_NUMBER = 2**31 - 1
DISTANCE_INPUTS = ("radius", "subject_distance")  # the `placement_inputs` that set the scale

_AGREEMENT_TOLERANCE = 1e-4  # relative; widgets keep four decimals
_NTSC_BASE_RATES = (24, 30, 48, 60, 120)  # each has a variant that is 1000/1001 as fast


class Origin(IntEnum):
    """The source of a value, in increasing order of precedence."""

    DEFAULT = 0
    ESTIMATED = 1
    READ = 2
    SPECIFIED = 3

    @property
    def label(self) -> str:
        """The lowercase name, for reports and JSON."""
        return self.name.lower()


@dataclass(frozen=True)
class Fact(Generic[T]):
    """A value and its origin."""

    value: T
    origin: Origin


@dataclass(frozen=True)
class SceneFacts:
    """What is known about the world and the timeline of some cameras. None means unknown."""

    up: Fact[Vector] | None = None  # a unit vector in world space
    subject: Fact[Vector] | None = None  # a world point; if None, on the first optical axis
    meters_per_unit: Fact[float] | None = None
    first_frame: Fact[int] | None = None  # the frame number at time 0
    frame_rate: Fact[Fraction] | None = None
    distance_origin: Origin = Origin.ESTIMATED  # of `Cameras.subject_distance`
    lens_origin: Origin = Origin.SPECIFIED
    size_origin: Origin = Origin.SPECIFIED
    length_origin: Origin = Origin.SPECIFIED
    elevation_origin: Origin = Origin.DEFAULT  # of a generated move's first camera
    position_precision: float = 0.0  # the source's rounding error, in world units
    speed: float = 1.0  # seconds of scene time per second of playback at `frame_rate`
    # The names and values of the node inputs that only position a generated move in its world, if
    # they were specified. It lets a consumer refuse those that it would ignore, and is not stored.
    placement_inputs: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        for name, validate in _VALIDATORS.items():
            object.__setattr__(self, name, _map_fact(getattr(self, name), validate))
        if not 0 <= self.position_precision < math.inf:
            raise CameraError(
                f"position_precision must be finite and at least 0, got {self.position_precision}."
            )
        if not math.isfinite(self.speed):
            raise CameraError(f"speed must be finite, got {self.speed}.")

    def merge(self, other: SceneFacts) -> SceneFacts:
        """Settle the facts of one world. The timeline and the origins remain those of `self`."""
        return replace(
            self,
            up=settle_fact("the up axis", self.up, other.up),
            subject=settle_fact("the subject", self.subject, other.subject),
            meters_per_unit=settle_fact("the unit", self.meters_per_unit, other.meters_per_unit),
            first_frame=self.first_frame or other.first_frame,
            frame_rate=self.frame_rate or other.frame_rate,
            position_precision=max(self.position_precision, other.position_precision),
        )

    def transform(self, world_transform: Tensor) -> SceneFacts:
        """Apply the rigid `world_transform` [4, 4] to the up axis and the subject."""
        matrix = np.array(world_transform.tolist())[:3]
        return replace(
            self,
            up=_map_fact(self.up, lambda up: matrix @ (*up, 0)),
            subject=_map_fact(self.subject, lambda point: matrix @ (*point, 1)),
        )

    def scale(self, factor: float) -> SceneFacts:
        """Multiply world coordinates by `factor`. Physical lengths are unchanged."""
        return replace(
            self,
            subject=_map_fact(self.subject, lambda point: np.multiply(point, factor)),
            meters_per_unit=_map_fact(self.meters_per_unit, lambda unit: unit / factor),
            position_precision=self.position_precision * factor,
        )

    def to_json(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults as a JSON object."""
        return {
            field.name: _encode_field(getattr(self, field.name))
            for field in _STORED_FIELDS
            if getattr(self, field.name) != field.default
        }

    @staticmethod
    def from_json(document: object) -> SceneFacts:
        """Validate and decode the untrusted result of `to_json`. Unknown keys are ignored."""
        if document is None:
            return SceneFacts()
        if not isinstance(document, dict):
            raise CameraError(f"scene must be a JSON object, got {document!r:.60}.")
        scene = SceneFacts()
        for name in (item.name for item in _STORED_FIELDS if document.get(item.name) is not None):
            try:
                scene = replace(scene, **{name: _decode_field(name, document[name])})
            except (ArithmeticError, LookupError, TypeError, ValueError):
                raise CameraError(
                    f"scene.{name} is invalid: {document[name]!r:.80}. Correct or remove it."
                ) from None
        return scene


_STORED_FIELDS = [field for field in fields(SceneFacts) if field.name != "placement_inputs"]


def settle_fact(name: str, *candidates: Fact[T] | None) -> Fact[T] | None:
    """Return the first of the `candidates` for `name` whose origin has the highest precedence.

    Raise `CameraError` if two specified values disagree.
    """
    known = [fact for fact in candidates if fact is not None]
    specified = [fact.value for fact in known if fact.origin is Origin.SPECIFIED]
    for value in specified[1:]:
        first, second = (np.array(item, dtype=np.float64) for item in (specified[0], value))
        if np.abs(first - second).max() > _AGREEMENT_TOLERANCE * np.abs(first).max() + 1e-9:
            raise CameraError(
                f"Two inputs specify {name} differently: {specified[0]} and {value}. Specify it "
                "once, or use the same value in both."
            )
    return max(known, key=lambda fact: fact.origin, default=None)


def to_frame_rate(fps: float | Fraction) -> Fraction:
    """Return the exact rate that `fps` stands for, such as 24000/1001 for 23.976."""
    require_positive("fps", float(fps))
    if isinstance(fps, Fraction):
        return fps
    for base_rate in _NTSC_BASE_RATES:
        ntsc_rate = Fraction(base_rate * 1000, 1001)
        if math.isclose(fps, ntsc_rate, rel_tol=2e-4):
            return ntsc_rate
    simple_rate = Fraction(fps).limit_denominator(10_000)
    return simple_rate if math.isclose(fps, simple_rate, rel_tol=1e-6) else Fraction(fps)


def _map_fact(fact: Fact[T] | None, function: Callable[[T], Any]) -> Fact[T] | None:
    return fact and Fact(function(fact.value), fact.origin)


def _validate_point(values: Any) -> Vector:
    point = tuple(map(float, values))
    if len(point) != 3 or not all(map(math.isfinite, point)):
        raise CameraError(f"up and subject must have three finite coordinates, got {point}.")
    return point


def _validate_direction(values: Any) -> Vector:
    x, y, z = _validate_point(values)
    length = math.hypot(x, y, z)
    require_positive("The length of the up axis", length)
    return (x, y, z) if math.isclose(length, 1) else (x / length, y / length, z / length)


def _validate_unit(value: float) -> float:
    require_positive("meters_per_unit", value)
    return float(value)


def _validate_frame_number(value: float) -> int:
    if not abs(value) <= MAX_FRAME_NUMBER or value % 1:
        raise CameraError(f"first_frame must be a 32-bit integer, got {value}.")
    return int(value)


_VALIDATORS: dict[str, Callable[[Any], Any]] = {
    "up": _validate_direction,
    "subject": _validate_point,
    "meters_per_unit": _validate_unit,
    "first_frame": _validate_frame_number,
    "frame_rate": to_frame_rate,
}


def _encode_field(value: object) -> object:
    match value:
        case Fact():
            return {"value": _encode_field(value.value), "origin": value.origin.label}
        case Origin():
            return value.label
        case Fraction():
            return [value.numerator, value.denominator]
        case tuple():
            return list(value)
    return value


def _decode_field(name: str, encoded: Any) -> Any:
    if name in _VALIDATORS:
        value = Fraction(*map(int, encoded["value"])) if name == "frame_rate" else encoded["value"]
        return Fact(value, _decode_field("origin", encoded["origin"]))
    return Origin[str(encoded).upper()] if name.endswith("origin") else float(encoded)
