"""The nodes that take cameras and return modified cameras."""

from typing import Any

from comfy_api.latest import io

from ...camera import Cameras, Origin, operators
from ..schema import (
    CamerasSocket,
    make_distance_override_input,
    make_easing_inputs,
    make_float_input,
    make_fps_override_input,
    make_frame_input,
    make_schema,
    make_select_input,
    make_size_inputs,
    parse_size,
    refuse_unused_inputs,
)
from .chain_inputs import validate_chained_moves, validate_inherited_inputs

MAX_CHAINED_MOVES = 16

_BOUNCE_MODE = "there and back"


class Chain(io.ComfyNode):
    """Plays moves one after another. Each starts where the previous one ended, with its lens."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        move_input = CamerasSocket.Input(
            "move", tooltip="A move. Its first frame is the last frame of the previous move."
        )
        moves_input = io.Autogrow.Input(
            "moves",
            io.Autogrow.TemplatePrefix(move_input, "move", min=0, max=MAX_CHAINED_MOVES),
            tooltip="The moves, in order. The first sets the image size and the scale.",
        )
        return make_schema(
            cls,
            node_id="WanViewChain",
            display_name="WanView Chain",
            inputs=[moves_input],
            search_aliases=["join moves", "concatenate cameras", "sequence"],
            outputs=[CamerasSocket.Output("cameras")],
        )

    @classmethod
    def execute(cls, moves: dict[str, Cameras | None] | None = None) -> io.NodeOutput:
        connected_moves = [move for move in (moves or {}).values() if move is not None]
        path = operators.chain(connected_moves)
        validate_chained_moves(connected_moves, path)
        return io.NodeOutput(path)


class Layer(io.ComfyNode):
    """Combines two moves at once, such as handheld shake over a dolly."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        over_input = CamerasSocket.Input(
            "over", tooltip="The move to add. It is stretched to the same length."
        )
        return _make_operator_schema(
            cls,
            node_id="WanViewLayer",
            display_name="WanView Layer",
            search_aliases=["combine moves", "add camera shake"],
            inputs=[over_input],
        )

    @classmethod
    def execute(cls, cameras: Cameras, over: Cameras) -> io.NodeOutput:
        reason = "on the move in over, which starts at the first of cameras"
        validate_inherited_inputs(over, cameras, 0, reason)
        return io.NodeOutput(operators.layer(cameras, over))


class Reverse(io.ComfyNode):
    """Plays a move from its end to its start. Time in the scene still runs forwards."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        return _make_operator_schema(
            cls,
            node_id="WanViewReverse",
            display_name="WanView Reverse",
            search_aliases=["backwards", "invert camera move"],
            inputs=[],
        )

    @classmethod
    def execute(cls, cameras: Cameras) -> io.NodeOutput:
        return io.NodeOutput(operators.reverse(cameras))


class Loop(io.ComfyNode):
    """Plays a move there and back, or repeats it from its start."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Combo.Input(
                "mode",
                [_BOUNCE_MODE, "repeat"],
                tooltip="Use repeat for a move that ends where it started. Other moves would jump.",
            ),
            io.Int.Input("count", default=1, min=1, max=100, tooltip="How many times to play it."),
        ]
        return _make_operator_schema(
            cls,
            node_id="WanViewLoop",
            display_name="WanView Loop",
            search_aliases=["ping-pong", "boomerang", "repeat"],
            inputs=inputs,
        )

    @classmethod
    def execute(cls, cameras: Cameras, mode: str = _BOUNCE_MODE, count: int = 1) -> io.NodeOutput:
        return io.NodeOutput(operators.loop(cameras, count, bounce=mode == _BOUNCE_MODE))


class Retime(io.ComfyNode):
    """Sets how time runs in the scene. For bullet time, freeze it while the camera keeps moving."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            make_fps_override_input("Frames per second of scene time. 0 keeps the current timing."),
            make_frame_input("freeze_at", "The frame at which time stops, counting from 0."),
            make_frame_input("freeze_frames", "How many frames time stays stopped for."),
            make_float_input(
                "speed",
                default=1,
                min=-100,
                max=100,
                optional=True,
                tooltip="How fast the scene plays: 0.5 is slow motion, and -1 runs it backwards.",
            ),
        ]
        return _make_operator_schema(
            cls,
            node_id="WanViewRetime",
            display_name="WanView Retime",
            search_aliases=["bullet time", "freeze time", "slow motion", "frame rate"],
            inputs=inputs,
        )

    @classmethod
    def execute(
        cls,
        cameras: Cameras,
        fps: float = 0.0,
        freeze_at: int = 0,
        freeze_frames: int = 0,
        speed: float = 1.0,
    ) -> io.NodeOutput:
        if not freeze_frames:
            refuse_unused_inputs("while freeze_frames is 0", freeze_at=(freeze_at, 0))
        return io.NodeOutput(
            operators.retime(cameras, fps or None, freeze_at, freeze_frames, speed=speed)
        )


class Resample(io.ComfyNode):
    """Changes the length, pacing or image size of a path."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            make_frame_input("frames", "The new length in frames.", default=81),
            io.Combo.Input(
                "keep",
                ["frame rate", "duration"],
                tooltip="What stays the same. Keep the duration to stay in sync with a video.",
            ),
            io.Boolean.Input(
                "even_speed", default=False, tooltip="Moves along the path at a constant speed."
            ),
            *make_size_inputs("Centre-crops and resizes the image to this. 0 keeps the size."),
            *make_easing_inputs(),
        ]
        return _make_operator_schema(
            cls,
            node_id="WanViewResample",
            display_name="WanView Resample",
            search_aliases=["ease", "constant speed", "resize cameras"],
            inputs=inputs,
        )

    @classmethod
    def execute(
        cls,
        cameras: Cameras,
        keep: str = "frame rate",
        width: int = 0,
        height: int = 0,
        **resample_options: Any,
    ) -> io.NodeOutput:
        if size := parse_size(width, height):
            cameras = cameras.fit(size).with_scene(size_origin=Origin.SPECIFIED)
        return io.NodeOutput(
            operators.resample(cameras, keep_duration=keep == "duration", **resample_options)
        )


class Select(io.ComfyNode):
    """Keeps some of the cameras, in the order that you list them."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        step_input = io.Int.Input(
            "step", default=1, min=1, max=10_000, tooltip="2 keeps every second camera, and so on."
        )
        return _make_operator_schema(
            cls,
            node_id="WanViewSelect",
            display_name="WanView Select",
            search_aliases=["trim cameras", "frame range"],
            inputs=[make_select_input(), step_input],
        )

    @classmethod
    def execute(cls, cameras: Cameras, select: str = "", step: int = 1) -> io.NodeOutput:
        return io.NodeOutput(operators.select(cameras, select, step))


class LookAt(io.ComfyNode):
    """Aims every camera at one point, without moving the cameras."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        target_input = io.Combo.Input(
            "target",
            ["subject", "point"],
            tooltip="subject: the one you chose, or what the first camera looks at. "
            "point: the position x, y, z.",
        )
        point_inputs = [
            make_float_input(
                axis,
                default=0,
                min=-1e9,
                max=1e9,
                tooltip=f"The point's {axis} position, in the cameras' coordinates.",
            )
            for axis in "xyz"
        ]
        return _make_operator_schema(
            cls,
            node_id="WanViewLookAt",
            display_name="WanView Look At",
            search_aliases=["aim", "track to", "target"],
            inputs=[target_input, *point_inputs],
        )

    @classmethod
    def execute(
        cls, cameras: Cameras, target: str = "subject", x: float = 0, y: float = 0, z: float = 0
    ) -> io.NodeOutput:
        if target != "point":
            refuse_unused_inputs("unless target is point", x=(x, 0), y=(y, 0), z=(z, 0))
        return io.NodeOutput(operators.look_at(cameras, (x, y, z) if target == "point" else None))


class Smooth(io.ComfyNode):
    """Removes shake and sharp corners from a path. The first and last cameras do not move."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        frames_input = make_float_input(
            "frames",
            default=4,
            min=0,
            max=operators.MAX_SMOOTHING,
            tooltip="Roughly how many frames are averaged on each side. More is smoother.",
        )
        return _make_operator_schema(
            cls,
            node_id="WanViewSmooth",
            display_name="WanView Smooth",
            search_aliases=["stabilize", "remove shake"],
            inputs=[frames_input],
        )

    @classmethod
    def execute(cls, cameras: Cameras, frames: float = 4.0) -> io.NodeOutput:
        return io.NodeOutput(operators.smooth(cameras, frames))


class Rescale(io.ComfyNode):
    """Makes a move larger or smaller, or changes its units."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            make_float_input(
                "amount",
                default=1,
                min=-100,
                max=100,
                step=0.05,
                tooltip="Multiplies how far the camera turns, travels and zooms.",
            ),
            make_float_input(
                "units",
                default=1,
                min=1e-4,
                max=1e6,
                tooltip="Scales the whole scene. Use 100 to go from metres to centimetres.",
            ),
            make_distance_override_input(
                "Sets the distance from the first camera to the subject, in the original units. "
                "0 keeps it."
            ),
        ]
        return _make_operator_schema(
            cls,
            node_id="WanViewRescale",
            display_name="WanView Rescale",
            search_aliases=["units", "scene scale", "subject distance"],
            inputs=inputs,
        )

    @classmethod
    def execute(
        cls, cameras: Cameras, amount: float = 1, units: float = 1, subject_distance: float = 0
    ) -> io.NodeOutput:
        return io.NodeOutput(operators.rescale(cameras, amount, units, subject_distance or None))


def _make_operator_schema(
    node_class: type,
    *,
    node_id: str,
    display_name: str,
    search_aliases: list[str],
    inputs: list[io.Input],
) -> io.Schema:
    """Build a schema with a `cameras` input before `inputs`, and a `cameras` output."""
    cameras_input = CamerasSocket.Input("cameras", tooltip="A move, a path or cameras from a file.")
    return make_schema(
        node_class,
        node_id=node_id,
        display_name=display_name,
        search_aliases=search_aliases,
        inputs=[cameras_input, *inputs],
        outputs=[CamerasSocket.Output("cameras")],
    )
