"""Encoding cameras as a glTF scene with one camera and one keyframe per frame."""

import base64
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_json
from scipy.spatial.transform import Rotation

from ...cameras import Cameras, make_timestamps
from ...geometry.poses import flip_opencv_opengl
from ..conventions import compute_vertical_fov, get_clipping_range
from ..scene_metadata import EmbeddedMetadata
from ..timeline import rebase_timeline
from .schema import (
    ANIMATION_POINTER_EXTENSION,
    FLOAT_COMPONENT_TYPE,
    GLB_CHUNK_HEADER,
    GLB_HEADER,
    GLB_MAGIC,
    GLB_VERSION,
    get_accessor_type,
)

_FOV_TARGET = {
    "path": "pointer",
    "extensions": {ANIMATION_POINTER_EXTENSION: {"pointer": "/cameras/0/perspective/yfov"}},
}
# A path farther from the origin, in multiples of its extent, would be quantized by float32.
_MAX_RELATIVE_OFFSET = 100
_NTSC_DENOMINATOR = 1001
_MAX_FIRST_FRAME = 100_000  # float32 times resolve a hundredth of a frame up to here


class _OutputChannel(NamedTuple):
    target: dict[str, Any]
    values: np.ndarray  # [N, C]


def encode_text(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode a .gltf file, with its buffer embedded as a data URI."""
    document, data = _build_scene(cameras, notes)
    for buffer in document.get("buffers", ()):
        buffer["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return to_json(document, indent=1)


def encode_binary(cameras: Cameras, notes: list[str]) -> bytes:
    """Encode a .glb file."""
    document, data = _build_scene(cameras, notes)
    json_chunk = to_json(document)
    json_chunk += b" " * (-len(json_chunk) % 4)  # chunks are 4-byte aligned
    body = GLB_CHUNK_HEADER.pack(len(json_chunk), b"JSON") + json_chunk
    if data:
        body += GLB_CHUNK_HEADER.pack(len(data), b"BIN\0") + data
    return GLB_HEADER.pack(GLB_MAGIC, GLB_VERSION, GLB_HEADER.size + len(body)) + body


def _build_scene(cameras: Cameras, notes: list[str]) -> tuple[dict[str, Any], bytes]:
    """Return the glTF document and its buffer, which is empty for a single camera."""
    cameras = _convert_to_meters(rebase_timeline(cameras), notes)
    fov = compute_vertical_fov(cameras, notes).numpy()
    quaternions = _compute_quaternions(cameras)
    document = _build_static_document(cameras, quaternions[0], fov[0])
    if len(cameras) == 1:
        return document, b""
    positions = cameras.positions.numpy()
    if np.abs(positions[0]).max() > _MAX_RELATIVE_OFFSET * np.ptp(positions, axis=0).max() > 0:
        _add_offset_parent(document)
        positions = positions - positions[0]
    channels = [
        _OutputChannel({"node": 0, "path": "translation"}, positions),
        _OutputChannel({"node": 0, "path": "rotation"}, quaternions),
    ]
    if np.ptp(fov) > 1e-9:
        notes.append(f"The zoom requires a program that supports {ANIMATION_POINTER_EXTENSION}.")
        channels.append(_OutputChannel(_FOV_TARGET, fov[:, None]))
        document["extensionsUsed"] = [ANIMATION_POINTER_EXTENSION]
    animation_entries, data = _build_animation(_compute_key_times(cameras, notes), channels)
    return document | animation_entries, data


def _convert_to_meters(cameras: Cameras, notes: list[str]) -> Cameras:
    unit = cameras.scene.meters_per_unit
    if unit is None or unit.value == 1:
        return cameras
    notes.append(f"Units of {unit.value:g} m were converted to meters, as glTF requires.")
    return cameras.scale(unit.value)


def _add_offset_parent(document: dict[str, Any]) -> None:
    """Move the camera node's translation to a new parent node, where JSON keeps it as float64."""
    translation = document["nodes"][0].pop("translation")
    document["nodes"].append({"name": "Offset", "translation": translation, "children": [0]})
    document["scenes"] = [{"nodes": [1]}]


def _compute_quaternions(cameras: Cameras) -> np.ndarray:
    """Return xyzw quaternions [N, 4] with continuous signs, so that blends take the short arc."""
    xyzw = Rotation.from_matrix(flip_opencv_opengl(cameras.c2w)[:, :3, :3].numpy()).as_quat()
    relative_signs = np.where((xyzw[1:] * xyzw[:-1]).sum(1) < 0, -1, 1)
    xyzw[1:] *= relative_signs.cumprod()[:, None]
    return xyzw


def _build_static_document(cameras: Cameras, xyzw: np.ndarray, fov: float) -> dict[str, Any]:
    """Return a document with the first camera, whose rotation is `xyzw` [4]."""
    near, far = get_clipping_range(cameras)
    perspective = {
        "yfov": fov,
        "aspectRatio": cameras.size[0] / cameras.size[1],
        "znear": near,
        "zfar": far,
    }
    extras = EmbeddedMetadata.from_cameras(cameras).model_dump()
    pose = {"translation": cameras.positions[0].tolist(), "rotation": xyzw.tolist()}
    return {
        "asset": {"version": "2.0", "generator": "WanView", "extras": {"wanview": extras}},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Camera", "camera": 0, **pose}],
        "cameras": [{"name": "Camera", "type": "perspective", "perspective": perspective}],
    }


def _compute_key_times(cameras: Cameras, notes: list[str]) -> np.ndarray:
    """Return float32 times [N] in seconds, which glTF requires to be strictly increasing."""
    first_frame = cameras.scene.first_frame.value if cameras.scene.first_frame else 0
    if not 0 <= first_frame <= _MAX_FIRST_FRAME:
        notes.append(f"glTF cannot start at frame {first_frame}, so the animation starts at 0.")
        first_frame = 0
    if cameras.frame_rate.denominator == _NTSC_DENOMINATOR:
        notes.append("Blender's glTF importer misplaces frames at this rate. For Blender, use USD.")
    start_time = float(first_frame / cameras.frame_rate)
    key_times = (start_time + cameras.times - cameras.times[0]).float()
    if not (key_times.diff() > 0).all():
        notes.append(
            f"The timestamps do not increase, so they were replaced by {cameras.fps:.5g} fps."
        )
        key_times = (start_time + make_timestamps(len(cameras), cameras.fps)).float()
    return key_times.numpy()


def _build_animation(
    key_times: np.ndarray, channels: list[_OutputChannel]
) -> tuple[dict[str, Any], bytes]:
    """Return the document entries and the buffer of an animation. Accessor 0 is `key_times`."""
    data = b""
    buffer_views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    for values in (key_times[:, None], *(channel.values for channel in channels)):
        encoded = values.astype("<f4").tobytes()
        accessors.append(
            {
                "bufferView": len(buffer_views),
                "componentType": FLOAT_COMPONENT_TYPE,
                "count": len(key_times),
                "type": get_accessor_type(values.shape[1]),
            }
        )
        buffer_views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(encoded)})
        data += encoded
    accessors[0] |= {"min": key_times[:1].tolist(), "max": key_times[-1:].tolist()}
    animation = {
        "name": "Camera",
        "samplers": [{"input": 0, "output": index + 1} for index in range(len(channels))],
        "channels": [
            {"sampler": index, "target": channel.target} for index, channel in enumerate(channels)
        ],
    }
    entries = {
        "animations": [animation],
        "accessors": accessors,
        "bufferViews": buffer_views,
        "buffers": [{"byteLength": len(data)}],
    }
    return entries, data
