"""Sets the scale of an imported scene: its subject distance and, if known, its size in meters."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from ....camera import Cameras, estimate_subject_distance
from ....camera.geometry.scene_estimation import has_translation
from ....utils.validation import format_validation_error
from ..manifest import read_text
from ..scene import Clip, DataError, Scene
from .base import ImportOptions, SceneSource, undistort_and_downscale
from .plane_sweep import measure_depth

_MAX_LOOK_AT_SPREAD = 0.2  # standard deviation of the look-at points over that of the positions
_SCALES_SCHEMA = TypeAdapter(dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]])


def read_scales(path: Path) -> dict[str, float]:
    """Read the JSON file of `--scales`, which maps scene names to meters per unit."""
    try:
        return _SCALES_SCHEMA.validate_json(read_text(path))
    except ValidationError as error:
        raise DataError(
            f"{path} is not valid ({format_validation_error(error)}). Map scene names to metres "
            'per unit, as in {"garden": 0.42}.'
        ) from error


def build_scaled_scene(source: SceneSource, options: ImportOptions) -> Scene:
    """Read `source`, undistort its clips, and apply the subject distance and the metric scale."""
    if options.scales and not options.metres_per_unit:
        raise DataError(f'{options.scales} has no scale for "{source.name}". Add one.')
    raw_scene = source.read_scene()
    clips = [undistort_and_downscale(raw_clip, options.max_side) for raw_clip in raw_scene.clips]
    scale = options.metres_per_unit or 1.0
    distance = options.subject_distance or _resolve_subject_distance(clips)
    return Scene(
        name=source.name,
        clips=tuple(
            replace(clip, cameras=replace(clip.cameras, subject_distance=distance).scale(scale))
            for clip in clips
        ),
        static=raw_scene.static,
        subject_distance=distance * scale,
        version=f"{[path.stat().st_mtime_ns for path in source.files]} {options}",
        metric=raw_scene.metric or bool(options.metres_per_unit),
    )


def _resolve_subject_distance(clips: Sequence[Clip]) -> float:
    """Return the subject distance from the most reliable evidence that is available.

    In order: the source's 3D points, a point that the cameras orbit, plane-sweep stereo, and the
    convergence of the optical axes.
    """
    source_distances = (clip.cameras.subject_distance for clip in clips)
    if distances := list(filter(None, source_distances)):
        return median(distances)
    trajectories = [clip.cameras.resize(clips[0].cameras.size) for clip in clips]
    all_cameras = Cameras.concatenate(trajectories)
    if not has_translation(all_cameras):
        return 1.0  # scale is unobservable from a single position
    orbit_radii = map(_estimate_orbit_radius, (all_cameras, *trajectories))
    if distances := list(filter(None, orbit_radii)):
        return median(distances)
    depths = (measure_depth(clip) for clip in clips if has_translation(clip.cameras))
    if distance := next(filter(None, depths), None) or estimate_subject_distance(all_cameras):
        return distance
    raise DataError(
        "The subject distance cannot be measured: the images show too little parallax, or do not "
        "match the cameras. If the cameras are correct, pass --subject-distance."
    )


def _estimate_orbit_radius(cameras: Cameras) -> float | None:
    """Return the distance to a common look-at point, or None if the axes cross only by chance."""
    if (distance := estimate_subject_distance(cameras)) is None:
        return None
    look_at_points = cameras.positions + distance * cameras.rotations[:, :, 2]
    max_spread = _MAX_LOOK_AT_SPREAD * cameras.positions.std(0).norm()
    return distance if look_at_points.std(0).norm() < max_spread else None
