"""Random cameras, and helpers that write small camera files."""

import base64
import json

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from wanview.camera import Cameras, save
from wanview.camera.formats.writer import WRITERS

OPENCV_TO_OPENGL = np.diag([1.0, -1, -1, 1])


def make_random_cameras(seed, count=5, centered=False):
    """Return cameras with random poses and focal lengths, and evenly spaced times.

    Unless `centered`, the principal points are off-center and the pixels are not square.
    """
    rng = np.random.default_rng(seed)
    c2w = np.tile(np.eye(4), (count, 1, 1))
    c2w[:, :3, :3] = Rotation.random(count, rng).as_matrix()
    c2w[:, :3, 3] = rng.normal(size=(count, 3)) * 5
    size = tuple(rng.integers(16, 4000, 2).tolist())
    focal = rng.uniform(0.3, 5, (count, 1)) * size[0]
    intrinsics = np.hstack([focal, focal, np.tile(np.divide(size, 2), (count, 1))])
    if not centered:
        intrinsics *= rng.uniform(0.8, 1.2, (count, 4))
    fps = rng.choice([2, 16, 24, 30_000 / 1001, 120])
    times = np.arange(count) / fps
    return Cameras(torch.from_numpy(c2w), intrinsics, size, times, subject_distance=3.5)


def save_in_format(directory, cameras, format):
    """Save `cameras` under `directory` with WanView's writer, and return the path to load."""
    path = directory / f"shot{WRITERS[format].suffix}"
    save(cameras, path, format)
    return path


class GltfBuilder:
    """Builds a glTF document with one perspective camera and the given nodes."""

    def __init__(self, *nodes):
        perspective = {"yfov": np.pi / 2, "aspectRatio": 2, "znear": 0.1}
        self.data = b""
        self.document = {
            "asset": {"version": "2.0"},
            "nodes": list(nodes) or [{"camera": 0}],
            "cameras": [{"type": "perspective", "perspective": perspective}],
            "accessors": [],
            "bufferViews": [],
            "animations": [],
        }

    def add_buffer_view(self, array, **overrides):
        """Append `array` to the buffer, and return the index of its view."""
        encoded = np.ascontiguousarray(array).tobytes()
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(encoded)}
        self.document["bufferViews"].append(view | overrides)
        self.data += encoded + b"\0" * (-len(encoded) % 4)
        return len(self.document["bufferViews"]) - 1

    def add_accessor(self, values, dtype="<f4", **overrides):
        """Append `values` to the buffer, and return the index of their accessor."""
        array = np.array(values, dtype).reshape(len(values), -1)
        accessor = {
            "componentType": 5126,
            "count": len(array),
            "type": "SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}",
            "bufferView": self.add_buffer_view(array),
        }
        self.document["accessors"].append(accessor | overrides)
        return len(self.document["accessors"]) - 1

    def add_animation(self, path, key_times, values, interpolation="LINEAR", node=0, name=""):
        """Add an animation with one channel, and return `self`.

        `path` is a node property or a JSON pointer. `values` may be an accessor index.
        """
        output_accessor = values if isinstance(values, int) else self.add_accessor(values)
        sampler = {
            "input": self.add_accessor(key_times),
            "output": output_accessor,
            "interpolation": interpolation,
        }
        if path.startswith("/"):
            target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
        else:
            target = {"node": node, "path": path}
        channels = [{"sampler": 0, "target": target}]
        self.document["animations"].append(
            {"name": name, "samplers": [sampler], "channels": channels}
        )
        return self

    def save(self, path, uri=None):
        """Write the document and return `path`. Without `uri`, the buffer is embedded."""
        data_uri = f"data:application/gltf-buffer;base64,{base64.b64encode(self.data).decode()}"
        buffers = [{"uri": uri or data_uri, "byteLength": len(self.data)}]
        path.write_text(json.dumps(self.document | {"buffers": buffers}))
        return path


def make_usda(body, header=""):
    """Return the text of a USD layer with the prims `body` and the layer metadata `header`."""
    return f"#usda 1.0\n(\n{header}\n)\n{body}\n"
