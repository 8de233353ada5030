"""Encoding cameras as a USD text layer, which requires no USD library."""

from collections.abc import Sequence

from torch import Tensor

from ...cameras import Cameras
from ...geometry.intrinsics import SENSOR_WIDTH_MM
from ...geometry.poses import flip_opencv_opengl
from ...scene import Y_UP, Z_UP
from ..conventions import find_up_axis, get_clipping_range, validate_image_shifts
from ..scene_metadata import EmbeddedMetadata
from ..timeline import number_frames

METADATA_KEY = "wanview"
UP_AXES_BY_TOKEN = {"Y": Y_UP, "Z": Z_UP}

_LAYER_TEMPLATE = """\
#usda 1.0
(
    customLayerData = {{
        string {metadata_key} = '{metadata}'
    }}
    defaultPrim = "Camera"
    upAxis = "{up_axis}"
    metersPerUnit = {meters_per_unit!r}
    startTimeCode = {frame_numbers[0]}
    endTimeCode = {last_frame_number}
    framesPerSecond = {fps!r}
    timeCodesPerSecond = {fps!r}
)

def Camera "Camera"
{{
    token projection = "perspective"
    float2 clippingRange = {clipping_range!r}
    uniform token[] xformOpOrder = ["xformOp:transform"]
{attributes}}}
"""


def encode_cameras(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode one camera prim, in the scene's own up axis, unit, frame numbers and frame rate."""
    numbers, rate = number_frames(cameras, notes)
    frame_numbers = numbers.long().tolist()
    unit = cameras.scene.meters_per_unit
    meters_per_unit = unit.value if unit else 1.0
    row_vector_matrices = flip_opencv_opengl(cameras.c2w).mT.tolist()
    matrices = [tuple(map(tuple, matrix)) for matrix in row_vector_matrices]
    attributes = [_format_time_samples("matrix4d xformOp:transform", frame_numbers, matrices)]
    for name, values in _compute_lens_attributes(cameras, meters_per_unit, notes).items():
        if (values == values[0]).all():
            attributes.append(f"    float {name} = {float(values[0])!r}\n")
        else:
            attributes.append(_format_time_samples(f"float {name}", frame_numbers, values.tolist()))
    layer = _LAYER_TEMPLATE.format(
        metadata_key=METADATA_KEY,
        metadata=EmbeddedMetadata.from_cameras(cameras).model_dump_json(),
        up_axis="Z" if find_up_axis(cameras) == Z_UP else "Y",
        meters_per_unit=meters_per_unit,
        frame_numbers=frame_numbers,
        last_frame_number=frame_numbers[-1],
        fps=float(rate),
        clipping_range=get_clipping_range(cameras),
        attributes="".join(attributes),
    )
    return layer.encode()


def _compute_lens_attributes(
    cameras: Cameras, meters_per_unit: float, notes: list[str]
) -> dict[str, Tensor]:
    """Return the values [N] of each lens attribute for a full-frame sensor, in tenths of a unit."""
    width, height = cameras.size
    fx, fy, cx, cy = cameras.intrinsics.unbind(-1)
    validate_image_shifts((fy / fx - 1).abs() * height / 2, cameras.size, "square pixels", notes)
    pixel_pitch = SENSOR_WIDTH_MM / max(cameras.size) / (100 * meters_per_unit)
    return {
        "focalLength": fx * pixel_pitch,
        "horizontalAperture": fx.new_tensor([width]) * pixel_pitch,
        "verticalAperture": fx.new_tensor([height]) * pixel_pitch,
        "horizontalApertureOffset": (width / 2 - cx) * pixel_pitch,
        "verticalApertureOffset": (cy - height / 2) * pixel_pitch,
    }


def _format_time_samples(
    declaration: str, frame_numbers: Sequence[int], values: Sequence[object]
) -> str:
    samples = zip(frame_numbers, values, strict=True)
    lines = "".join(f"        {number}: {value!r},\n" for number, value in samples)
    return f"    {declaration}.timeSamples = {{\n{lines}    }}\n"
