"""The Edit Path node. Its editor is in web/editor, but only Python computes the output cameras."""

import hashlib
from functools import partial
from typing import Any

import numpy as np
from comfy_api.latest import io
from torch import Tensor

from ...camera import CameraError, Cameras, Origin, keyframes, orbit
from ...camera.keyframes import KeyedPath
from ...camera.operators import resample
from ...camera.plates import ReferenceImage
from ...models import Shot, View
from ...models.resolution.defaults import TrainedFormat, apply_defaults
from ...models.shot import MAX_SHOT_FRAMES
from ...utils.types import Size
from ..image_inputs import (
    DepthInput,
    build_reference_images,
    collect_views,
    make_depth_input,
    make_image_input,
)
from ..paths import get_temp_path
from ..schema import (
    CamerasSocket,
    ViewSocket,
    make_fps_override_input,
    make_frame_input,
    make_schema,
    make_size_inputs,
    parse_size,
)
from .move_inputs import DEFAULT_DISTANCE, create_move

_REFERENCE_IMAGE_SIDE = 512  # the longer side, as sent to the editor

# web/editor reads the keys of this dictionary, and of those that the serializers below return.
_EDITOR_LIMITS = {
    "ranges": keyframes.FIELD_RANGES,
    "keys": keyframes.MAX_KEYFRAMES,
    "text": keyframes.MAX_JSON_LENGTH,
    "gap": keyframes.MIN_KEYFRAME_GAP,
    "frames": MAX_SHOT_FRAMES,
}


class EditPath(io.ComfyNode):
    """A 3D keyframe editor. Drag the cameras and the pivot, and set keys for aim, roll and lens on
    a timeline. Until you edit the path, it follows the incoming cameras."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        default_path = _make_default_path(0, 0, start=None)
        editor_options = {
            "widgetType": "WANVIEW_PATH",
            "limits": _EDITOR_LIMITS,
            "scene": _serialize_scene(default_path, default_path, references=[]),
        }
        inputs = [
            *make_size_inputs("Image size in pixels. 0 follows the inputs, or is 832x480."),
            make_frame_input(
                "frames",
                "Length in frames. The keys stretch to fit. 0 follows the inputs, or is 81.",
            ),
            make_fps_override_input("Frames per second. 0 follows the inputs, or is 16."),
            io.String.Input(
                "path",
                default="",
                socketless=True,
                tooltip="The keys, as JSON. Blank uses the incoming cameras, or a short arc.",
                extra_dict=editor_options,
            ),
            CamerasSocket.Input(
                "cameras",
                optional=True,
                tooltip="A move to edit, or one camera to start from. Reset goes back to these.",
            ),
            make_image_input(),
            ViewSocket.Input(
                "view", optional=True, tooltip="A photo that has a camera, in place of image."
            ),
            make_depth_input(),
        ]
        return make_schema(
            cls,
            node_id="WanViewEditPath",
            display_name="WanView Edit Path",
            inputs=inputs,
            outputs=[CamerasSocket.Output("cameras")],
            is_output_node=True,  # so that the editor can run it alone to get the reference image
        )

    @classmethod
    def execute(
        cls,
        width: int = 0,
        height: int = 0,
        frames: int = 0,
        fps: float = 0.0,
        path: str = "",
        cameras: Cameras | None = None,
        image: Tensor | None = None,
        view: View | None = None,
        depth: DepthInput | None = None,
    ) -> io.NodeOutput:
        keyed_path = KeyedPath.from_json(path) if path.strip() else None
        views = collect_views([view], image)
        source = _get_source_path(cameras, views, width, height)
        if views:
            shot = apply_defaults(Shot(source, views), TrainedFormat(source.size, len(source)))
            source, views = shot.target, shot.views
        unedited = _apply_timing(source, frame_count=frames, fps=fps)
        result = unedited if keyed_path is None else keyed_path.apply_to(unedited)
        scene = _serialize_scene(source, unedited, build_reference_images(views, depth, result))
        return io.NodeOutput(result, ui={"wanview_scene": [scene]})


def _make_default_path(width: int, height: int, start: Cameras | None) -> Cameras:
    generate_arc = partial(orbit, radius=DEFAULT_DISTANCE, sweep=45)
    return create_move(generate_arc, width, height, DEFAULT_DISTANCE, start)


def _get_source_path(
    cameras: Cameras | None, views: tuple[View, ...], width: int, height: int
) -> Cameras:
    """Return the move to edit: `cameras`, or else the default path from the first known camera."""
    if cameras is None or len(cameras) == 1:
        start = cameras or next((view.cameras for view in views if view.cameras), None)
        return _make_default_path(width, height, start)
    size = parse_size(width, height)
    return cameras.fit(size).with_scene(size_origin=Origin.SPECIFIED) if size else cameras


def _apply_timing(source: Cameras, *, frame_count: int, fps: float) -> Cameras:
    """Resample `source` to `frame_count` frames at `fps`. For either, 0 keeps the source's."""
    if not frame_count and len(source) > MAX_SHOT_FRAMES:
        raise CameraError(
            f"Edit Path accepts at most {MAX_SHOT_FRAMES:,} cameras, got {len(source):,}. "
            "Set frames to resample them."
        )
    cameras = source if frame_count in (0, len(source)) else resample(source, frame_count)
    if frame_count:
        cameras = cameras.with_scene(length_origin=Origin.SPECIFIED)
    return cameras.with_fps(fps) if fps else cameras


def _serialize_scene(
    source: Cameras, unedited: Cameras, references: list[ReferenceImage]
) -> dict[str, Any]:
    """Return the state that the editor cannot derive from the node's widgets.

    `unedited` is `source` with the node's `frames` and `fps` applied.
    """
    initial_path, fit_error = KeyedPath.fitted(unedited)
    return {
        "source": _serialize_format(source),
        "result": _serialize_format(unedited),
        "start": initial_path.model_dump(mode="json"),
        "exact": fit_error < keyframes.FIT_TOLERANCE,
        "plate": _export_reference_image(references[0], unedited) if references else None,
    }


def _serialize_format(cameras: Cameras) -> dict[str, float]:
    width, height = cameras.size
    return {"width": width, "height": height, "frames": len(cameras), "fps": cameras.fps}


def _export_reference_image(reference: ReferenceImage, path: Cameras) -> dict[str, Any]:
    """Write `reference` to the temp directory, and return its file name, size and camera."""
    width, height = (
        max(1, round(side * _REFERENCE_IMAGE_SIDE / max(path.size))) for side in path.size
    )
    size = (width, height)
    data = _encode_reference_image(reference, size)
    data_path = get_temp_path(f"wanview-plate-{hashlib.sha256(data).hexdigest()[:32]}.bin")
    data_path.write_bytes(data)
    camera = reference.get_camera(path).resize(size)
    camera_fields = {
        "c2w": camera.c2w[0].flatten().tolist(),
        "intrinsics": camera.intrinsics[0].tolist(),
        "distance": camera.subject_distance,
    }
    return {
        "file": data_path.name,
        "size": [width, height],
        "camera": None if reference.camera is None else camera_fields,
    }


def _encode_reference_image(reference: ReferenceImage, size: Size) -> bytes:
    """Return RGBA bytes per pixel, then a little-endian float32 per pixel if it has depth."""
    rgba = np.pad(reference.resize_pixels(size), ((0, 0), (0, 0), (0, 1)), constant_values=255)
    depth = reference.resize_depth(size)
    return rgba.tobytes() + (b"" if depth is None else depth.numpy().astype("<f4").tobytes())
