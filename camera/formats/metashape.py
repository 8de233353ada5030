"""The camera XML of Agisoft Metashape and PhotoScan. Its poses have OpenCV's axes."""

import math
from collections import Counter
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ...utils.types import Size
from ..cameras import CameraError, validate_size
from .photo_set import ImageRecord, build_photo_set
from .read_context import ReadContext, ReadResult

_MAX_IGNORED_SKEW = 1e-3  # as a fraction of the focal length


class _SensorCalibration(NamedTuple):
    size: Size
    intrinsics: tuple[float, ...]
    distortion: tuple[float, ...]


def is_metashape_file(context: ReadContext) -> bool:
    """Return whether the file has the suffix .xml."""
    return context.suffix == ".xml"


def read_metashape(context: ReadContext) -> ReadResult:
    """Read the aligned cameras of the largest component, in the chunk's world frame."""
    chunk = _parse_chunk(context.text)
    elements = _select_aligned_cameras(chunk, context)
    sensors = {sensor.get("id"): sensor for sensor in chunk.iterfind("sensors/sensor")}
    calibrations = {
        sensor_id: _parse_sensor(sensors.get(sensor_id), sensor_id)
        for sensor_id in {element.get("sensor_id") for element in elements}
    }
    rigid_transform, scale = _parse_world_transform(chunk, elements[0].get("component_id"))
    records = []
    for element in elements:
        c2w = _parse_numbers(element, "transform", 16).reshape(4, 4)
        c2w[:3, 3] *= scale
        size, intrinsics, distortion = calibrations[element.get("sensor_id")]
        name = element.get("label", "")
        records.append(ImageRecord(name, size, rigid_transform @ c2w, intrinsics, distortion))
    cameras, coefficients = build_photo_set(records, context)
    return ReadResult(
        context.settle_scene(cameras), "Metashape XML", stills=True, distortion=coefficients
    )


def _parse_chunk(text: str) -> Element:
    """Parse the document. Without a DTD, it can neither define entities nor refer to files."""
    # With null characters, the parser would decode the text as UTF-16 and find a hidden DTD.
    if "<!DOCTYPE" in text or "\0" in text:
        raise CameraError(
            "The XML has a DOCTYPE or a null character, which Metashape never writes. Export it "
            "again with File > Export > Export Cameras."
        )
    try:
        chunk = next(fromstring(text.lstrip()).iter("chunk"), None)
    except ParseError as error:
        raise CameraError(f"The XML is invalid or truncated ({error}). Export it again.") from error
    if chunk is None:
        raise CameraError(
            "The XML has no <chunk>, so it is not Metashape's. Export the cameras as Agisoft XML."
        )
    return chunk


def _select_aligned_cameras(chunk: Element, context: ReadContext) -> list[Element]:
    """Return the enabled, aligned cameras of one component. Each has its own world frame."""
    cameras = chunk.findall("cameras//camera")
    aligned = [
        camera
        for camera in cameras
        if camera.findtext("transform") and camera.get("enabled") not in ("false", "0")
    ]
    if not aligned:
        raise CameraError("The chunk has no aligned cameras. Run Align Photos, and export again.")
    ((component_id, _),) = Counter(camera.get("component_id") for camera in aligned).most_common(1)
    selected = [camera for camera in aligned if camera.get("component_id") == component_id]
    if len(selected) < len(cameras):
        context.record_assumption(
            f"Skipped {len(cameras) - len(selected)} of {len(cameras)} cameras that are disabled, "
            "not aligned, or outside the largest component."
        )
    return selected


def _parse_sensor(sensor: Element | None, sensor_id: str | None) -> _SensorCalibration:
    """Convert a sensor's adjusted calibration, or else its initial one, to OpenCV's model."""
    if sensor is None:
        raise CameraError(f"Sensor {sensor_id!r:.40} is missing. Export the file again.")
    if (sensor_type := sensor.get("type", "frame")) != "frame":
        raise CameraError(
            f"Sensor {sensor_id} is {sensor_type[:40]}, not a pinhole. Undistort the images first."
        )
    calibrations = sensor.findall("calibration[@class='adjusted']") + sensor.findall("calibration")
    resolution = sensor.find("resolution")
    if not calibrations or resolution is None:
        raise CameraError(f"Sensor {sensor_id} has no calibration. Run Align Photos again.")
    sides = [_parse_floats(resolution.get(side, ""), side, 1)[0] for side in ("width", "height")]
    width, height = validate_size(sides)
    f, fx, fy, cx, cy, b1, b2, k1, k2, k3, k4, p1, p2 = (
        _parse_numbers(calibrations[0], tag, 1, default="0")[0]
        for tag in ("f", "fx", "fy", "cx", "cy", "b1", "b2", "k1", "k2", "k3", "k4", "p1", "p2")
    )
    if abs(b2) > _MAX_IGNORED_SKEW * (f or fx):
        raise CameraError(f"Sensor {sensor_id} has the skew b2={b2:g}. Optimize without b2.")
    # Files with f measure the principal point from the image center; older ones, from the corner.
    intrinsics = (f + b1, f, width / 2 + cx, height / 2 + cy) if f else (fx, fy, cx, cy)
    # Metashape's p1 is OpenCV's p2. OpenCV has no equivalent of its k4.
    distortion = (k1, k2, p2, p1, k3, math.nan if k4 else 0, 0, 0)
    return _SensorCalibration((width, height), intrinsics, distortion)


def _parse_world_transform(chunk: Element, component_id: str | None) -> tuple[np.ndarray, float]:
    """Return the rigid transform [4, 4], and the scale that precedes it, of a component."""
    transforms = [
        transform
        for component in chunk.iterfind("components/component")
        if component.get("id") == component_id
        for transform in component.iterfind("transform")
    ]
    transform = next(iter(transforms + chunk.findall("transform")), Element("transform"))
    matrix = np.eye(4)
    rotation = _parse_numbers(transform, "rotation", 9, default="1 0 0 0 1 0 0 0 1")
    matrix[:3, :3] = rotation.reshape(3, 3)
    matrix[:3, 3] = _parse_numbers(transform, "translation", 3, default="0 0 0")
    return matrix, _parse_numbers(transform, "scale", 1, default="1")[0]


def _parse_numbers(parent: Element, tag: str, count: int, default: str = "") -> np.ndarray:
    """Return the numbers [count] in the child `tag` of `parent`."""
    return _parse_floats(parent.findtext(tag, default), f"<{tag}>", count)


def _parse_floats(text: str, label: str, count: int) -> np.ndarray:
    try:
        return np.array(text.split(), dtype=np.float64).reshape(count)
    except ValueError:
        raise CameraError(
            f"{label} must have {count} numeric values, got {text[:80]!r}. Export the file again."
        ) from None
