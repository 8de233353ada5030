"""The Orbit and Move nodes."""

from functools import partial
from typing import Any

from comfy_api.latest import io

from ...camera import Cameras, orbit, presets
from ...camera.geometry.intrinsics import SENSOR_WIDTH_MM
from ..schema import (
    CamerasSocket,
    make_easing_inputs,
    make_float_input,
    make_format_inputs,
    make_fps_override_input,
    make_schema,
    refuse_unused_inputs,
)
from .move_inputs import DEFAULT_DISTANCE, create_move, record_placement

_DEFAULT_ELEVATION_CYCLES = 3
_FPS_TOOLTIP = "Frames per second. 0 follows your video, or else uses Wan's 16."


class Orbit(io.ComfyNode):
    """Circles the camera around a pivot while looking at it."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            *make_format_inputs(),
            make_float_input(
                "sweep",
                default=360,
                min=-3600,
                max=3600,
                step=1,
                tooltip="Degrees around the pivot. Positive moves the camera to its right. Full "
                "turns loop seamlessly.",
            ),
            make_float_input(
                "radius",
                default=DEFAULT_DISTANCE,
                min=1e-3,
                max=1e6,
                advanced=True,
                tooltip="Distance from the camera to the subject. With start, any value but 4 "
                "replaces its estimate. Otherwise it positions the cameras among posed views.",
            ),
            _make_focal_length_input(),
            _make_elevation_input("Degrees above the pivot."),
            make_float_input(
                "elevation_amplitude",
                default=0,
                min=-180,
                max=180,
                tooltip="How far the camera swings up and down, in degrees.",
            ),
            make_float_input(
                "elevation_cycles",
                default=_DEFAULT_ELEVATION_CYCLES,
                min=0,
                max=100,
                tooltip="How many times the camera swings up and down.",
            ),
            make_float_input(
                "azimuth",
                default=0,
                min=-360,
                max=360,
                advanced=True,
                tooltip="The starting angle around the pivot, in degrees.",
            ),
            *(_make_pivot_input(axis) for axis in "xyz"),
            make_fps_override_input(_FPS_TOOLTIP),
            *_make_optional_inputs(),
        ]
        return make_schema(
            cls,
            node_id="WanViewOrbit",
            display_name="WanView Orbit",
            search_aliases=["turntable", "360", "spin", "rotate around", "camera orbit"],
            inputs=inputs,
            outputs=[CamerasSocket.Output("cameras")],
        )

    @classmethod
    def execute(
        cls,
        width: int,
        height: int,
        *,
        radius: float = DEFAULT_DISTANCE,
        azimuth: float = 0.0,
        pivot_x: float = 0.0,
        pivot_y: float = 0.0,
        pivot_z: float = 0.0,
        elevation_amplitude: float = 0.0,
        elevation_cycles: float = _DEFAULT_ELEVATION_CYCLES,
        start: Cameras | None = None,
        **options: Any,
    ) -> io.NodeOutput:
        if start is not None:
            refuse_unused_inputs(
                "while start is connected, which sets the first camera and the subject",
                azimuth=(azimuth, 0),
                pivot_x=(pivot_x, 0),
                pivot_y=(pivot_y, 0),
                pivot_z=(pivot_z, 0),
            )
        if not elevation_amplitude:
            refuse_unused_inputs(
                "while elevation_amplitude is 0",
                elevation_cycles=(elevation_cycles, _DEFAULT_ELEVATION_CYCLES, 0),
            )
        elif not elevation_cycles:
            refuse_unused_inputs(
                "while elevation_cycles is 0", elevation_amplitude=(elevation_amplitude, 0)
            )
        generate = partial(
            orbit,
            radius=radius,
            azimuth=azimuth,
            pivot=(pivot_x, pivot_y, pivot_z),
            elevation_amplitude=elevation_amplitude,
            elevation_cycles=elevation_cycles,
        )
        cameras = create_move(generate, width, height, radius, start, **options)
        if start is None:
            pivot = {"pivot_x": pivot_x, "pivot_y": pivot_y, "pivot_z": pivot_z}
            cameras = record_placement(cameras, radius=radius, azimuth=azimuth, **pivot)
        return io.NodeOutput(cameras)


class Move(io.ComfyNode):
    """Creates a standard camera move: pan, dolly, crane, dolly zoom, handheld and more."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        move_options = [
            io.DynamicCombo.Option(name, list(map(_make_parameter_input, preset.parameters)))
            for name, preset in presets.MOVE_PRESETS.items()
        ]
        inputs = [
            io.DynamicCombo.Input(
                "move",
                move_options,
                tooltip="Pan, tilt and roll turn the camera in place. Truck, pedestal and dolly "
                "move it in a line. Arc, spiral, figure-eight and crane go around the subject.",
            ),
            *make_format_inputs(),
            _make_focal_length_input(),
            _make_elevation_input("Degrees above the subject at the start."),
            make_float_input(
                "subject_distance",
                default=DEFAULT_DISTANCE,
                min=1e-3,
                max=1e6,
                advanced=True,
                tooltip="Distance to the subject at the start. With start, any value but 4 "
                "replaces its estimate. Otherwise it positions the cameras among posed views.",
            ),
            make_fps_override_input(_FPS_TOOLTIP),
            *_make_optional_inputs(),
        ]
        return make_schema(
            cls,
            node_id="WanViewMove",
            display_name="WanView Move",
            search_aliases=[*presets.MOVE_PRESETS, "push in", "jib", "vertigo", "camera move"],
            inputs=inputs,
            outputs=[CamerasSocket.Output("cameras")],
        )

    @classmethod
    def execute(
        cls,
        width: int,
        height: int,
        move: dict[str, Any],
        start: Cameras | None = None,
        subject_distance: float = DEFAULT_DISTANCE,
        **options: Any,
    ) -> io.NodeOutput:
        """Create the move. `move` holds the preset's name under "move", and its parameters."""
        parameters = dict(move)
        name = parameters.pop("move")
        if name == "static":
            refuse_unused_inputs(
                "on a static move",
                ease=(options.get("ease", "linear"), "linear"),
                hold_start=(options.get("hold_start", 0), 0),
                hold_end=(options.get("hold_end", 0), 0),
            )
        generate = partial(presets.move, name, subject_distance=subject_distance, **parameters)
        cameras = create_move(generate, width, height, subject_distance, start, **options)
        if start is None:
            cameras = record_placement(cameras, subject_distance=subject_distance)
        return io.NodeOutput(cameras)


def _make_focal_length_input() -> io.Input:
    return make_float_input(
        "focal_length",
        default=0,
        min=0,
        max=2000,
        step=1,
        tooltip="In millimetres, on a full-frame sensor unless you change sensor_width. 0 follows "
        "the lens of your photo or video.",
    )


def _make_elevation_input(tooltip: str) -> io.Input:
    return make_float_input("elevation", default=0, min=-90, max=90, step=1, tooltip=tooltip)


def _make_pivot_input(axis: str) -> io.Input:
    return make_float_input(
        f"pivot_{axis}",
        default=0,
        min=-1e6,
        max=1e6,
        advanced=True,
        tooltip=f"The pivot's {axis} position. The z axis points up.",
    )


def _make_optional_inputs() -> list[io.Input]:
    return [
        CamerasSocket.Input(
            "start",
            optional=True,
            tooltip="Starts at the first of these cameras, with its lens, and moves around its "
            "subject. Use it for a photo that has a camera.",
        ),
        *make_easing_inputs(),
        make_float_input(
            "sensor_width",
            default=SENSOR_WIDTH_MM,
            min=0.1,
            max=1000,
            optional=True,
            advanced=True,
            tooltip="In millimetres, along the longer side of the image. Super 35 is 24.9.",
        ),
        make_float_input(
            "field_of_view",
            default=0,
            min=0,
            max=179,
            optional=True,
            advanced=True,
            tooltip="Degrees across the longer side of the image. 0 uses focal_length and "
            "sensor_width instead.",
        ),
    ]


def _make_parameter_input(parameter: presets.MoveParameter) -> io.Input:
    name, default, min_value, max_value, tooltip = parameter
    options = {"default": default, "min": min_value, "max": max_value, "tooltip": tooltip}
    if name == "seed":  # by default, ComfyUI randomizes a widget of this name after every run
        return io.Int.Input(name, control_after_generate=False, **options)
    return make_float_input(name, step=1 if default >= 10 else 0.05, **options)
