"""Sampling a camera prim of a USD stage at every frame."""

import math
from dataclasses import replace

import numpy as np
from pxr import Usd, UsdGeom
from torch import Tensor

from ....utils.types import Size
from ...cameras import MAX_CAMERAS, CameraError, Cameras, make_timestamps, validate_size
from ...geometry.intrinsics import make_centered_intrinsics
from ...geometry.poses import flip_opencv_opengl, remove_scale, to_float64
from ...scene import Y_UP, Fact, Origin, SceneFacts, to_frame_rate
from ..read_context import ReadContext, aspect_ratio_to_size
from ..scene_metadata import EmbeddedMetadata, decode_scene
from .writer import METADATA_KEY, UP_AXES_BY_TOKEN

_INTRINSICS_ATTRIBUTES = (
    "focalLength",
    "horizontalAperture",
    "verticalAperture",
    "horizontalApertureOffset",
    "verticalApertureOffset",
)
_MAX_IMPLIED_FPS = 240  # a higher timeCodesPerSecond is a tick rate, not a frame rate


def sample_camera(stage: Usd.Stage, context: ReadContext) -> Cameras:
    """Sample the selected camera in the stage's own unit and up axis."""
    prim = _select_camera_prim(stage, context)
    time_codes = _compute_time_codes(prim, context)
    if prim.GetAttribute("projection").Get(time_codes[0]) != UsdGeom.Tokens.perspective:
        raise CameraError("The camera is orthographic, not a pinhole. Switch it to perspective.")
    c2w = _sample_poses(prim, time_codes)
    metadata_text = stage.GetRootLayer().customLayerData.get(METADATA_KEY)
    metadata = EmbeddedMetadata.model_validate_json(metadata_text) if metadata_text else None
    stored_size = validate_size(metadata.size) if metadata else None
    intrinsics, size = _sample_intrinsics(prim, time_codes, stored_size, context)
    scene = _read_scene(stage, time_codes[0], decode_scene(metadata and metadata.scene))
    if (meters_per_unit := UsdGeom.GetStageMetersPerUnit(stage)) != 1:
        context.record_assumption(f"Distances are in the stage's unit of {meters_per_unit:g} m.")
    _, fps = _read_time_rates(stage)
    times = make_timestamps(len(time_codes), float(to_frame_rate(fps)))
    subject_distance = metadata.subject_distance if metadata else None
    return Cameras(c2w, intrinsics, size, times, subject_distance, scene=scene)


def _read_scene(stage: Usd.Stage, start_time_code: float, embedded: SceneFacts) -> SceneFacts:
    """Return the stage's facts. The `embedded` up vector is kept, since it may be oblique."""
    codes_per_second, fps = _read_time_rates(stage)
    start_frame = start_time_code * fps / codes_per_second
    if not math.isfinite(start_frame):
        raise CameraError(f"startTimeCode must be finite, got {start_time_code}.")
    up = UP_AXES_BY_TOKEN.get(UsdGeom.GetStageUpAxis(stage), Y_UP)
    meters_per_unit = UsdGeom.GetStageMetersPerUnit(stage)
    return replace(
        embedded,
        up=embedded.up or Fact(up, Origin.READ),
        meters_per_unit=Fact(meters_per_unit, _get_origin(stage, "metersPerUnit")),
        first_frame=Fact(round(start_frame), Origin.READ),
        frame_rate=Fact(
            to_frame_rate(fps), _get_origin(stage, "framesPerSecond", "timeCodesPerSecond")
        ),
    )


def _get_origin(stage: Usd.Stage, *metadata_keys: str) -> Origin:
    return Origin.READ if any(map(stage.HasAuthoredMetadata, metadata_keys)) else Origin.DEFAULT


def _select_camera_prim(stage: Usd.Stage, context: ReadContext) -> Usd.Prim:
    """Select a camera by its path, its name, its parent's name or its ordinal."""
    prims = stage.Traverse(Usd.TraverseInstanceProxies())
    cameras_by_path = {str(prim.GetPath()): prim for prim in prims if prim.IsA(UsdGeom.Camera)}
    if not cameras_by_path:
        _require_composed(stage)
        raise CameraError("The stage has no camera. Export it with its cameras.")
    aliases_by_path = {
        path: (prim.GetName(), prim.GetParent().GetName(), str(ordinal))
        for ordinal, (path, prim) in enumerate(cameras_by_path.items())
    }
    prim = cameras_by_path[context.select_camera(aliases_by_path)]
    _require_composed(stage, prim)
    return prim


def _require_composed(stage: Usd.Stage, prim: Usd.Prim | None = None) -> None:
    """Raise for a composition error at `prim` or an ancestor, or anywhere if `prim` is None."""
    for error in stage.GetCompositionErrors():
        if prim is None or prim.GetPath().HasPrefix(error.rootSite.path):
            raise CameraError(
                f"The camera may depend on a missing asset. {str(error).strip()} Copy that asset "
                "too, or export the camera alone."
            )


def _compute_time_codes(prim: Usd.Prim, context: ReadContext) -> list[float]:
    """Return the time code of each frame in the stage's range, or else in the keyframes' range."""
    stage = prim.GetStage()
    start = stage.GetStartTimeCode()
    end = stage.GetEndTimeCode()
    animated_attributes = _find_animated_attributes(prim)
    if not animated_attributes:
        context.record_assumption("The camera is not animated, so it has one frame.")
        return [start]
    if not (stage.HasAuthoredTimeCodeRange() and start < end):
        key_times = Usd.Attribute.GetUnionedTimeSamples(animated_attributes)
        if not key_times:
            raise CameraError(
                "The stage specifies no frame range. Set startTimeCode and endTimeCode."
            )
        context.record_assumption(
            "The stage specifies no frame range, so it spans the first to the last keyframe."
        )
        start = key_times[0]
        end = key_times[-1]
    codes_per_second, fps = _read_time_rates(stage)
    interval_count = (end - start) * fps / codes_per_second
    if not interval_count < MAX_CAMERAS:
        raise CameraError(
            f"The stage has {interval_count + 1:,.0f} frames, and the limit is {MAX_CAMERAS:,}. "
            "Export a shorter range."
        )
    frame_indices = np.arange(math.ceil(interval_count - 1e-6) + 1)
    return (start + frame_indices * (codes_per_second / fps)).tolist()


def _find_animated_attributes(prim: Usd.Prim) -> list[Usd.Attribute]:
    """Return the time-varying intrinsics of `prim`, and transform ops of it and its ancestors."""
    attributes = [prim.GetAttribute(name) for name in _INTRINSICS_ATTRIBUTES]
    while not prim.IsPseudoRoot():
        attributes += [op.GetAttr() for op in UsdGeom.Xformable(prim).GetOrderedXformOps()]
        prim = prim.GetParent()
    return [attribute for attribute in attributes if attribute.ValueMightBeTimeVarying()]


def _read_time_rates(stage: Usd.Stage) -> tuple[float, float]:
    """Return the time codes per second and the frames per second."""
    codes_per_second = stage.GetTimeCodesPerSecond()
    if not codes_per_second > 0:
        raise CameraError(f"timeCodesPerSecond must be positive, got {codes_per_second:g}.")
    # Exporters often author only timeCodesPerSecond, and intend it as the frame rate too.
    if not stage.HasAuthoredMetadata("framesPerSecond") and codes_per_second <= _MAX_IMPLIED_FPS:
        return codes_per_second, codes_per_second
    fps = stage.GetFramesPerSecond()
    if not fps > 0:
        raise CameraError(f"framesPerSecond must be positive, got {fps:g}.")
    return codes_per_second, fps


def _sample_poses(prim: Usd.Prim, time_codes: list[float]) -> Tensor:
    """Return camera-to-world matrices [N, 4, 4] in stage units."""
    matrices = np.empty((len(time_codes), 4, 4))
    xform_cache = UsdGeom.XformCache()
    for index, time_code in enumerate(time_codes):
        xform_cache.SetTime(time_code)
        matrices[index] = memoryview(xform_cache.GetLocalToWorldTransform(prim))
    return flip_opencv_opengl(remove_scale(to_float64(matrices).mT))  # USD uses row vectors


def _sample_intrinsics(
    prim: Usd.Prim, time_codes: list[float], stored_size: Size | None, context: ReadContext
) -> tuple[Tensor, Size]:
    """Return intrinsics [N, 4] and the image size.

    The horizontal aperture spans the image width. Only ratios are used, so the units cancel.
    """
    focal_length, aperture_width, aperture_height, offset_x, offset_y = (
        _sample_attribute(prim.GetAttribute(name), time_codes) for name in _INTRINSICS_ATTRIBUTES
    )
    aspect_ratio = float(aperture_width[0] / aperture_height[0])
    size = stored_size or context.resolve_size(implied=aspect_ratio_to_size(aspect_ratio))
    pixels_per_unit = (size[0] / aperture_width).expand(len(time_codes))
    intrinsics = make_centered_intrinsics(focal_length * pixels_per_unit, size)
    intrinsics[:, 2] -= offset_x * pixels_per_unit
    intrinsics[:, 3] += offset_y * pixels_per_unit
    return intrinsics, size


def _sample_attribute(attribute: Usd.Attribute, time_codes: list[float]) -> Tensor:
    """Return the values [N] of a scalar attribute, or [1] if it is not animated."""
    query = Usd.AttributeQuery(attribute)
    sampled_codes = time_codes if query.ValueMightBeTimeVarying() else time_codes[:1]
    values = [query.Get(time_code) for time_code in sampled_codes]
    for value in values:
        if not isinstance(value, float | int):
            raise CameraError(
                f"The camera's {attribute.GetName()} must be a number, got {value!r:.40}. "
                "Correct it."
            )
    return to_float64(values)
