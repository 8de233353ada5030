"""The Load Cameras and Load Photos nodes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from comfy_api.latest import io, ui

from ...camera import (
    CameraError,
    Cameras,
    Options,
    Origin,
    interpolate_cameras,
    operators,
)
from ...camera.formats.read_context import describe_cameras
from ...camera.formats.read_options import (
    CAMERA_AXES,
    POSE_DIRECTIONS,
    ROTATION_ORDERS,
    parse_sensor_size,
)
from ...camera.formats.reader import open_camera_file, read_camera_file
from ...camera.formats.timeline import rebase_timeline
from ...camera.images.posed_images import match_images, read_posed_images
from ...models import View
from ...utils.filesystem import hash_file
from ..file_changes import FileChangeCounter
from ..integration.progress import ProgressReporter
from ..paths import get_input_roots, resolve_input_path
from ..schema import (
    CamerasSocket,
    ViewSocket,
    make_distance_override_input,
    make_float_input,
    make_fps_override_input,
    make_frame_input,
    make_schema,
    make_select_input,
    make_size_inputs,
    parse_size,
)

_PLACEHOLDER_SIZE = (1024, 1024)  # lets a file without an image size be read for its fingerprint
_ALWAYS_CHANGED = math.nan  # equals no fingerprint, so the node runs and reports the error
_FILE_SELECTING_INPUTS = ("photos", "camera", "animation", "direction")
_NODE_OPTIONS: dict[str, Any] = {
    "is_output_node": True,  # lets a loader run alone, and keeps its report when it is cached
    "hidden": [io.Hidden.unique_id, io.Hidden.prompt],
}

_file_changes = FileChangeCounter()

_ExecuteFn = Callable[..., io.NodeOutput]


def _report_error_if_unused(execute: _ExecuteFn) -> _ExecuteFn:
    """Show an unconnected loader's error as its report, so that it cannot fail other nodes' run."""

    @wraps(execute)
    def execute_or_report(cls: type[io.ComfyNode], *args: Any, **inputs: Any) -> io.NodeOutput:
        try:
            return execute(cls, *args, **inputs)
        except CameraError as error:
            if not cls.hidden or not _is_spare_node(cls.hidden.unique_id, cls.hidden.prompt):
                raise
            outputs = [None] * len(cls.define_schema().outputs)
            return io.NodeOutput(*outputs, ui=ui.PreviewText(f"Error: {error}"))

    return execute_or_report


class LoadCameras(io.ComfyNode):
    """Loads cameras from glTF, USD, Nuke .chan, COLMAP, Metashape, nerfstudio, 3DGS, TUM, KITTI,
    RealEstate10K, LLFF, ReCamMaster, NumPy or WanView's JSON, and reports what it assumed."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            *_make_file_inputs("Crops and scales the cameras to this size. 0 uses the file's."),
            make_frame_input(
                "frames",
                "Resamples a move to this length, or joins the cameras of photos into a smooth "
                "path of this length. 0 keeps the cameras as they are.",
            ),
            make_fps_override_input("Frames per second. 0 uses the timing in the file."),
            *_make_reader_inputs(),
            make_float_input(
                "focal_length",
                default=0,
                min=0,
                max=2000,
                advanced=True,
                optional=True,
                tooltip="For a file without a lens, in millimetres on a full-frame sensor. 0 uses "
                "the default lens of the format.",
            ),
            io.Combo.Input(
                "rotation_order",
                ["auto", *ROTATION_ORDERS],
                advanced=True,
                optional=True,
                tooltip="For a .chan file. auto is Nuke's ZXY. Blender and Maya default to XYZ.",
            ),
            _make_text_input(
                "animation", "The animation to use, if a glTF camera has several.", optional=True
            ),
            _make_text_input(
                "sensor_size",
                "For a .chan file: its camera's sensor in millimetres, such as 36x24, or blender "
                "or nuke for that program's default. Blank assumes the shape of the picture.",
                optional=True,
            ),
            *_make_convention_inputs(),
        ]
        return make_schema(
            cls,
            node_id="WanViewLoadCameras",
            display_name="WanView Load Cameras",
            inputs=inputs,
            outputs=[CamerasSocket.Output("cameras"), _make_report_output()],
            search_aliases=[
                "import camera",
                "matchmove",
                "blender",
                "nuke",
                "maya",
                "houdini",
                "gltf",
                "glb",
                "usd",
                "chan",
                "colmap",
                "metashape",
                "nerfstudio",
                "tum",
                "kitti",
                "numpy",
                "realestate10k",
            ],
            **_NODE_OPTIONS,
        )

    @classmethod
    def fingerprint_inputs(cls, path: str | None = None, **inputs: Any) -> list[str] | float:
        """Hash every file that the reader opens. An input is None if another node supplies it."""
        if path is None or _has_linked_file_input(inputs):
            return _file_changes.count_changes()
        context = open_camera_file(resolve_input_path(path), _parse_options(**inputs))
        context.options = replace(context.options, fit=_PLACEHOLDER_SIZE)
        try:
            read_camera_file(context)
        except CameraError:
            return _ALWAYS_CHANGED
        return _hash_files(context.input_files)

    @classmethod
    @_report_error_if_unused
    def execute(
        cls,
        path: str,
        select: str = "",
        width: int = 0,
        height: int = 0,
        frames: int = 0,
        fps: float = 0.0,
        **reader_inputs: Any,
    ) -> io.NodeOutput:
        options = _parse_options(width=width, height=height, **reader_inputs)
        context = open_camera_file(resolve_input_path(path), options)
        result = read_camera_file(context)
        _file_changes.watch_files(context.input_files)
        cameras = operators.select(result.cameras, result.map_selection(select))
        if frames:
            cameras = _resample_to_length(cameras, frames, is_stills=result.stills)
            cameras = cameras.with_scene(length_origin=Origin.SPECIFIED)
        if fps:
            cameras = rebase_timeline(cameras).with_fps(fps)
        if options.fit:
            cameras = cameras.fit(options.fit).with_scene(size_origin=Origin.SPECIFIED)
        is_stills = result.stills and not (frames or fps)
        report = f"{result.report()}\nOutput: {describe_cameras(cameras, is_stills)}"
        return io.NodeOutput(cameras, report, ui=ui.PreviewText(report))


class LoadPhotos(io.ComfyNode):
    """Loads photos with their cameras from a COLMAP model, a transforms.json or another camera
    file. The photos are turned upright, and their lens distortion is removed."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            *_make_file_inputs(
                "Crops and scales the photos to this size. 0 uses the first photo's, up to 1280."
            ),
            *_make_reader_inputs(),
            _make_text_input("photos", "The photos' folder, if it is not beside the camera file."),
            *_make_convention_inputs(),
        ]
        outputs = [
            ViewSocket.Output("view", tooltip="The photos as stills, for Shot or Render."),
            io.Image.Output("images"),
            CamerasSocket.Output("cameras", tooltip="One camera per image."),
            _make_report_output(),
        ]
        return make_schema(
            cls,
            node_id="WanViewLoadPhotos",
            display_name="WanView Load Photos",
            inputs=inputs,
            outputs=outputs,
            search_aliases=["colmap", "metashape", "nerf", "3dgs", "photogrammetry", "vggt"],
            **_NODE_OPTIONS,
        )

    @classmethod
    def fingerprint_inputs(cls, path: str | None = None, **inputs: Any) -> list[str] | float:
        """Hash the camera files. The images are too large to hash, so use their size and mtime."""
        if path is None or _has_linked_file_input(inputs):
            return _file_changes.count_changes()
        options = replace(_parse_options(**inputs), fit=None)
        context = open_camera_file(resolve_input_path(path), options)
        try:
            image_paths = [file for group in match_images(context) for file in group.paths if file]
        except CameraError:
            return _ALWAYS_CHANGED
        return [*_hash_files(context.input_files), *map(_format_file_stat, image_paths)]

    @classmethod
    @_report_error_if_unused
    def execute(cls, path: str, select: str = "", **reader_inputs: Any) -> io.NodeOutput:
        context = open_camera_file(resolve_input_path(path), _parse_options(**reader_inputs))
        frames, cameras, report = read_posed_images(
            context, select, ProgressReporter().set_progress
        )
        _file_changes.watch_files(context.input_files)
        view = View(frames, cameras)
        return io.NodeOutput(view, frames, cameras, report, ui=ui.PreviewText(report))


def _make_file_inputs(size_tooltip: str) -> list[io.Input]:
    return [
        io.String.Input(
            "path",
            default="",
            tooltip="A file or folder inside ComfyUI's input, models or output folder.",
        ),
        make_select_input(),
        *make_size_inputs(size_tooltip, step=None),
    ]


def _make_reader_inputs() -> list[io.Input]:
    return [
        make_distance_override_input(
            "Distance from the cameras to the subject, in the file's units (metres for "
            "ReCamMaster). 0 estimates it.",
            advanced=True,
        ),
        _make_text_input(
            "camera", "The camera to use, if the file has several. The error message lists them."
        ),
    ]


def _make_convention_inputs() -> list[io.Input]:
    tooltips = {
        "axes": "opencv has y down and z forward; opengl, as in Blender, has y up and z backward.",
        "direction": "c2w is camera-to-world; w2c is world-to-camera. auto follows the file.",
    }
    return [
        io.Combo.Input(
            name,
            ["auto", *choices],
            advanced=True,
            optional=True,
            tooltip=f"For NumPy, TUM and KITTI poses. {tooltips[name]}",
        )
        for name, choices in (("axes", CAMERA_AXES), ("direction", POSE_DIRECTIONS))
    ]


def _has_linked_file_input(inputs: dict[str, Any]) -> bool:
    return any(inputs.get(name, "") is None for name in _FILE_SELECTING_INPUTS)


def _is_spare_node(node_id: str, prompt: dict[str, Any]) -> bool:
    """Return whether `prompt` has other nodes, none of which is linked to the node `node_id`."""
    values = (value for node in prompt.values() for value in node["inputs"].values())
    is_linked = any(isinstance(value, list) and value[:1] == [node_id] for value in values)
    return len(prompt) > 1 and not is_linked


def _make_text_input(name: str, tooltip: str, *, optional: bool = False) -> io.Input:
    return io.String.Input(name, default="", advanced=True, optional=optional, tooltip=tooltip)


def _make_report_output() -> io.Output:
    return io.String.Output("report", tooltip="What was read, and what had to be assumed.")


def _parse_options(
    width: int | None = 0,
    height: int | None = 0,
    subject_distance: float | None = 0.0,
    camera: str | None = "",
    focal_length: float | None = 0.0,
    rotation_order: str | None = "auto",
    animation: str | None = "",
    photos: str | None = "",
    sensor_size: str | None = "",
    axes: str | None = "auto",
    direction: str | None = "auto",
    **_other_inputs: Any,
) -> Options:
    """Convert node inputs to reader options. In `fingerprint_inputs`, linked inputs are None."""
    return Options(
        camera=(camera or "").strip() or None,
        animation=(animation or "").strip() or None,
        focal_length=focal_length or None,
        rotation_order=None if rotation_order == "auto" else rotation_order,
        subject_distance=subject_distance or None,
        fit=None if width is None or height is None else parse_size(width, height),
        photos=resolve_input_path(photos) if photos and photos.strip() else None,
        roots=get_input_roots(),
        sensor_size=parse_sensor_size(sensor_size or ""),
        axes=None if axes == "auto" else axes,
        direction=None if direction == "auto" else direction,
    )


def _resample_to_length(cameras: Cameras, frame_count: int, *, is_stills: bool) -> Cameras:
    """Return `frame_count` cameras: a spline through stills, or a move resampled in time."""
    if is_stills and frame_count >= len(cameras):
        return interpolate_cameras(cameras, frame_count)
    if frame_count == len(cameras):
        return cameras
    keep_duration = len(cameras) > 1 and not is_stills
    return operators.resample(cameras, frame_count, keep_duration=keep_duration)


def _hash_files(paths: list[Path]) -> list[str]:
    return [hash_file(path) for path in dict.fromkeys(paths)]


def _format_file_stat(path: Path) -> str:
    stat = path.stat()
    return f"{path} {stat.st_size} {stat.st_mtime_ns}"
