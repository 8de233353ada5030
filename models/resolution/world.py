"""Settling the one world, unit and scale that a shot's target and views share."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...camera.cameras import CameraError, Cameras
from ...camera.geometry.scene_estimation import estimate_subject_distance, has_translation
from ...camera.scene import Fact, Origin, SceneFacts, Vector, settle_fact
from ..errors import ShotError
from ..shot import View


def convert_to_target_unit(view: View, target: Cameras) -> View:
    """Scale the cameras and the depth of `view` if its file has another unit than the target's."""
    if view.cameras is None:
        return view
    unit = view.cameras.scene.meters_per_unit
    target_unit = target.scene.meters_per_unit
    if not (unit and target_unit) or min(unit.origin, target_unit.origin) < Origin.READ:
        return view
    factor = unit.value / target_unit.value
    if math.isclose(factor, 1):
        return view
    depth = None if view.depth is None else view.depth * factor
    return replace(view, cameras=view.cameras.scale(factor), depth=depth)


def settle_scene(target: Cameras, sources: Sequence[Cameras]) -> SceneFacts:
    """Return the target's facts, with its gaps filled from the views' cameras `sources`.

    Time 0 becomes the target's first frame, so `first_frame` absorbs any offset.
    """
    scene = replace(target.scene, first_frame=_get_first_frame(target))
    for source in sources:
        scene = replace(
            scene,
            up=scene.up or source.scene.up,
            subject=scene.subject or source.scene.subject,
            meters_per_unit=scene.meters_per_unit or source.scene.meters_per_unit,
        )
    if sources and len(sources[0]) == len(target) and scene.first_frame is None:
        return replace(scene, first_frame=_get_first_frame(sources[0]))
    return scene


def adopt_world(cameras: Cameras, scene: SceneFacts) -> Cameras:
    """Return `cameras` with the up axis, subject and unit of `scene`."""
    return cameras.with_scene(
        up=scene.up, subject=scene.subject, meters_per_unit=scene.meters_per_unit
    )


def settle_subject_distance(sequences: Sequence[Cameras]) -> Fact[float]:
    """Return the distance from the first camera of `sequences` to the subject."""
    candidates = [_measure_distance(cameras, sequences[0]) for cameras in sequences]
    try:
        settled = settle_fact("subject_distance", *candidates)
    except CameraError as error:
        raise ShotError(f"The cameras and a view have different scales. {error}") from None
    if settled:
        return settled
    cameras = Cameras.concatenate([adopt_world(part, SceneFacts()) for part in sequences])
    if distance := estimate_subject_distance(cameras):
        return Fact(distance, Origin.ESTIMATED)
    if not has_translation(cameras):
        return Fact(1.0, Origin.DEFAULT)  # a pure rotation is independent of the scale
    raise ShotError(
        "The cameras do not look at a common point, so the scale of their move is unknown. Set "
        "subject_distance: how far the subject is from the camera, in the cameras' own units."
    )


def set_subject_distance(
    scene: SceneFacts, reference: Cameras, distance: Fact[float]
) -> SceneFacts:
    """Move any subject of `scene` along its ray, until it is at `distance` from `reference`."""
    subject = scene.subject
    if subject is None or math.isclose(_measure_offset(subject, reference), distance.value):
        return replace(scene, distance_origin=distance.origin)
    if not _measure_offset(subject, reference):
        return replace(scene, subject=None, distance_origin=distance.origin)
    return (
        replace(reference, scene=scene).with_subject_distance(distance.value, distance.origin).scene
    )


def _measure_offset(subject: Fact[Vector], reference: Cameras) -> float:
    return math.dist(subject.value, reference.positions[0].tolist())


def _measure_distance(cameras: Cameras, reference: Cameras) -> Fact[float] | None:
    """Return the subject distance that `cameras` imply for the first camera of `reference`."""
    subject = cameras.scene.subject
    distance = _measure_offset(subject, reference) if subject else 0
    return Fact(distance, cameras.scene.distance_origin) if distance else cameras.distance_fact


def _get_first_frame(cameras: Cameras) -> Fact[int] | None:
    """Return the frame number of the first camera, if it has one."""
    offset = round(float(cameras.times[0]) * cameras.frame_rate)
    if first_frame := cameras.scene.first_frame:
        return Fact(first_frame.value + offset, first_frame.origin)
    return None
