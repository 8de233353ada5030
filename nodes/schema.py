"""Socket types, and the schema and input builders that several node modules share.

Tooltips and node docstrings are shown to artists, so they are written in plain English.
"""

import inspect
from collections.abc import Sequence
from typing import Any

from comfy_api.latest import io

from ..camera import CameraError
from ..camera.cameras import DEFAULT_FPS
from ..camera.trajectory.easing import EASING_FUNCTIONS
from ..models.latents.spec import WAN_LATENTS
from ..models.shot import MAX_SHOT_FRAMES
from ..utils.types import Size

MAX_WIDGET_SIDE = 16384
MAX_WIDGET_FPS = 1000
MAX_VIEW_INPUTS = 32  # each view may hold many images

CamerasSocket = io.Custom("WANVIEW_CAMERAS")
ViewSocket = io.Custom("WANVIEW_VIEW")
DepthGeometrySocket = io.Custom("DA3_GEOMETRY")  # from ComfyUI's Depth Anything 3 nodes


def make_schema(
    node_class: type,
    *,
    node_id: str,
    display_name: str,
    inputs: Sequence[io.Input],
    outputs: Sequence[io.Output],
    **options: Any,
) -> io.Schema:
    """Build a schema in the WanView category, with the docstring of `node_class` as description.

    Saved workflows store `node_id` and the order of `inputs`: never change either, and append
    new inputs.
    """
    return io.Schema(
        node_id=node_id,
        display_name=display_name,
        category="WanView",
        description=" ".join((inspect.getdoc(node_class) or "").split()),
        inputs=list(inputs),
        outputs=list(outputs),
        **options,
    )


def make_float_input(name: str, *, step: float = 0.1, **options: Any) -> io.Input:
    """Build a FLOAT widget that keeps four decimals, where ComfyUI would round to `step`."""
    return io.Float.Input(name, step=step, round=1e-4, **options)


def make_size_inputs(
    tooltip: str,
    *,
    default: Size = (0, 0),
    min_side: int = 0,
    step: int | None = WAN_LATENTS.token_stride,
) -> list[io.Input]:
    """Build the `width` and `height` widgets. The default `step` gives sizes that Wan accepts."""
    return [
        io.Int.Input(
            name, default=side, min=min_side, max=MAX_WIDGET_SIDE, step=step, tooltip=tooltip
        )
        for name, side in zip(("width", "height"), default, strict=True)
    ]


def make_format_inputs() -> list[io.Input]:
    """Build the `width`, `height` and `frames` widgets of a move, in which 0 follows the input."""
    return [
        *make_size_inputs("Image size in pixels. 0 follows the shape of your photo or video."),
        make_frame_input("frames", "Length in frames. 0 follows your video, or else the model."),
    ]


def refuse_unused_inputs(reason: str, **inputs: tuple[object, ...]) -> None:
    """Raise `CameraError` if an input that has no effect, for `reason`, was changed.

    Each of `inputs` is its value, its default, and any other values to accept.
    """
    for name, (value, default, *accepted) in inputs.items():
        if value != default and value not in accepted:
            raise CameraError(f"{name}={value} has no effect {reason}. Set {name} to {default}.")


def parse_size(width: int, height: int) -> Size | None:
    """Return the size in the `width` and `height` widgets, or None if both are 0."""
    if bool(width) != bool(height):
        raise CameraError(
            f"Set both width and height, or leave both at 0. Got width={width}, height={height}."
        )
    return (width, height) if width else None


def make_frame_input(name: str, tooltip: str, *, default: int = 0, **options: Any) -> io.Input:
    """Build a widget for a frame count or index. It allows 0 only if that is its `default`."""
    return io.Int.Input(
        name, default=default, min=min(default, 1), max=MAX_SHOT_FRAMES, tooltip=tooltip, **options
    )


def make_fps_input() -> io.Input:
    """Build the `fps` widget of a node that creates timestamps."""
    return make_float_input(
        "fps",
        default=DEFAULT_FPS,
        min=0.01,
        max=MAX_WIDGET_FPS,
        step=1,
        tooltip="Frames per second. Wan was trained at 16.",
    )


def make_fps_override_input(tooltip: str, *, step: float = 1) -> io.Input:
    """Build an `fps` widget in which 0 keeps the existing timestamps."""
    return make_float_input("fps", default=0, min=0, max=MAX_WIDGET_FPS, step=step, tooltip=tooltip)


def make_distance_override_input(tooltip: str, **options: Any) -> io.Input:
    """Build a `subject_distance` widget in which 0 means unspecified."""
    return make_float_input(
        "subject_distance", default=0, min=0, max=1e9, tooltip=tooltip, **options
    )


def make_select_input() -> io.Input:
    """Build the `select` widget, whose syntax is that of `camera.operators.select`."""
    return io.String.Input(
        "select",
        default="",
        tooltip='The cameras to keep, in order: numbers such as "0, 4-7, -1", or photo names. '
        "Leave it blank to keep all.",
    )


def make_easing_inputs() -> list[io.Input]:
    """Build the optional `ease`, `hold_start` and `hold_end` widgets."""
    return [
        io.Combo.Input(
            "ease",
            list(EASING_FUNCTIONS),
            optional=True,
            tooltip="linear: constant speed. in: starts slowly. out: slows to a stop.",
        ),
        make_frame_input("hold_start", "Frames to hold still before the move.", optional=True),
        make_frame_input("hold_end", "Frames to hold still after the move.", optional=True),
    ]


def make_views_input(tooltip: str) -> io.Input:
    """Build the `views` input, which adds a socket each time that one is connected."""
    view_input = ViewSocket.Input("view", tooltip="Photos or a video, from WanView View.")
    return io.Autogrow.Input(
        "views",
        io.Autogrow.TemplatePrefix(view_input, "view", min=0, max=MAX_VIEW_INPUTS),
        optional=True,
        tooltip=tooltip,
    )
