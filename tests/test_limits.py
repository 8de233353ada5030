"""Exceeding each limit in docs/limits.md raises an error that quotes the limit.

A limit is exceeded through a node if one enforces it, and otherwise through the library.
"""

import json
import re
import struct
import zlib

import numpy as np
import pytest
import torch
import trimesh
from PIL import Image

from wanview.batch import manifest as batch_manifest
from wanview.batch.uploads import UploadCache
from wanview.camera import CameraError, frame_subject, load
from wanview.camera.formats.npy.array_file import LazyArray
from wanview.camera.formats.usd import layers as usd_layers
from wanview.comfy_client.client import ServerError
from wanview.training.data import manifest as scene_manifest
from wanview.training.data.synthetic import mesh_loader
from wanview.training.data.synthetic.mesh_renderer import MeshRenderer
from wanview.utils.filesystem import PACKAGE_ROOT

LIMITS_PAGE = (PACKAGE_ROOT / "docs" / "limits.md").read_text("utf-8")
DOCUMENTED_LIMITS = dict(re.findall(r"^\| (.+?) \| ([\d,]*\d)", LIMITS_PAGE, re.MULTILINE))


def get_limit(label):
    return int(DOCUMENTED_LIMITS[label].replace(",", ""))


def make_limit_pattern(label):
    """Return a regex for the limit, with optional commas, and not inside a longer number."""
    return rf"(?<![\d,.]){DOCUMENTED_LIMITS[label].replace(',', ',?')}(?![\d,]\d|\d)"


def make_node(class_type, /, **inputs):
    """Describe a node. An input may be a node, or a list of a node and an output index."""
    return {"class_type": class_type, "inputs": inputs}


def get_default_inputs(server, class_type):
    """Return the default value, or else the first option, of each required widget."""
    node_info = server.request_json(f"/object_info/{class_type}")[class_type]
    defaults = {}
    for name, spec in node_info["input"]["required"].items():
        options = spec[1] if len(spec) > 1 else {}
        if "default" in options:
            defaults[name] = options["default"]
        elif "options" in options:
            defaults[name] = options["options"][0]
    return defaults


def run_graph(server, output_node):
    """Run the graph that ends in `output_node`, with defaults for unspecified widgets."""
    graph = {}

    def add_node(node):
        inputs = get_default_inputs(server, node["class_type"])
        for name, value in node["inputs"].items():
            if isinstance(value, dict):
                inputs[name] = [add_node(value), 0]
            elif isinstance(value, list):
                inputs[name] = [add_node(value[0]), value[1]]
            else:
                inputs[name] = value
        entry = {"class_type": node["class_type"], "inputs": inputs}
        node_id = str(zlib.crc32(json.dumps(entry).encode()))  # merges identical nodes
        graph[node_id] = entry
        return node_id

    add_node(make_node("PreviewAny", source=output_node))
    server.run_workflow(graph)


def make_orbit_node(frame_count=5, side=64):
    return make_node("WanViewOrbit", frames=frame_count, width=side, height=side)


def make_render_node(cameras, *views, **inputs):
    model = make_node("WanViewDemoModel", name="omni")
    links = {"model": model, "positive": [model, 1], "negative": [model, 1], "vae": [model, 2]}
    links |= {f"views.view{index}": view for index, view in enumerate(views)}
    return make_node("WanViewRender", cameras=cameras, **links, **inputs)


def make_clip_node(frame_count):
    images = make_node("EmptyImage", width=1, height=1, batch_size=frame_count)
    return make_node("WanViewView", images=images, kind="clip")


def make_preview_node(cameras, **inputs):
    return make_node("WanViewPreviewCameras", cameras=cameras, **inputs)


def make_load_cameras_node(file_name):
    return make_node("WanViewLoadCameras", path=f"limits/{file_name}")


def make_load_photos_node(file_name, **inputs):
    return make_node("WanViewLoadPhotos", path=f"limits/{file_name}", **inputs)


def make_keyframes_json(keyframe_count):
    keyframes = [{"at": index / keyframe_count} for index in range(keyframe_count)]
    return json.dumps({"version": 1, "keys": keyframes})


def write_sparse_file(path, byte_count):
    with path.open("wb") as file:
        file.truncate(byte_count)
    return path


def write_sparse_array(path, *shape):
    np.lib.format.open_memmap(path, "w+", np.uint8, shape)
    return path


def write_png_with_declared_side(path, side):
    """Write a 2x2 PNG whose header declares `side` x `side` pixels."""
    Image.new("RGB", (2, 2)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def write_transforms(path, image_name, frame_count, side):
    frame = {"file_path": image_name, "transform_matrix": np.eye(4).tolist()}
    document = {"w": side, "h": side, "camera_angle_x": 1, "frames": [frame] * frame_count}
    path.write_text(json.dumps(document))


def write_nested_gltf(path, ancestor_count):
    document = {
        "asset": {"version": "2.0"},
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "nodes": [{"camera": 0}, *({"children": [index]} for index in range(ancestor_count))],
    }
    path.write_text(json.dumps(document))


def write_batch_manifest(path, job_count):
    path.write_text("seed\n" + "1\n" * job_count)
    return path


def write_empty_images(directory, file_count):
    directory.mkdir()
    for index in range(file_count):
        (directory / f"{index}.png").touch()
    return directory


LONG_TRAJECTORY = make_node("WanViewLoop", cameras=make_orbit_node(2500), count=1)
GRAPHS_BY_LIMIT = {
    "A rendered frame": make_render_node(make_orbit_node(side=4112), make_clip_node(5)),
    "Target frames": make_render_node(LONG_TRAJECTORY),
    "Known frames, in all views together": make_render_node(
        make_orbit_node(), make_clip_node(4096), make_clip_node(1)
    ),
    "Pixels in the target frames, or in the known ones at that size": make_render_node(
        make_orbit_node(4000, side=1024)
    ),
    "Tokens in one pass": make_render_node(make_orbit_node(201, side=4096), window=201),
    "Steps": make_render_node(make_orbit_node(), steps=1001),
    "Frames on a node": make_orbit_node(4097),
    "Width or height on a node": make_orbit_node(side=16400),
    "Cameras in a file or a path": make_load_cameras_node("many.npy"),
    "Width or height in a file": make_load_cameras_node("wide.json"),
    "Smoothing": make_node("WanViewSmooth", cameras=make_orbit_node(), frames=1001),
    "Keys in Edit Path": make_node("WanViewEditPath", path=make_keyframes_json(257)),
    "Characters in Edit Path": make_node(
        "WanViewEditPath", path=make_keyframes_json(2).ljust(200_001)
    ),
    "Frames in Edit Path": make_node("WanViewEditPath", cameras=LONG_TRAJECTORY),
    "A preview's longer side": make_preview_node(make_orbit_node(side=8192), resolution=0),
    "Frames in a preview": make_preview_node(LONG_TRAJECTORY, resolution=16),
    "Pixels in a preview": make_preview_node(make_orbit_node(2000)),
    "Camera Embedding's result": make_node(
        "WanViewCameraEmbedding", cameras=make_orbit_node(500, side=1024)
    ),
    "One camera file or photo": make_load_cameras_node("oversized.glb"),
    "Parents of a glTF camera": make_load_cameras_node("nested.gltf"),
    "Photos in one load": make_load_photos_node("many.json"),
    "Megapixels in one load": make_load_photos_node("few.json", width=16384, height=16384),
    "Pixels in one photo": make_load_photos_node("large_image.json"),
}
AUTOGROW_INPUTS_BY_LIMIT = {
    "View inputs": ("WanViewRender", "views"),
    "Moves in one Chain": ("WanViewChain", "moves"),
}
# Each call takes an unused path.
CALLS_BY_LIMIT = {
    "Numbers in one NumPy array that is read": lambda path: LazyArray(
        write_sparse_array(path, 2**27 + 1)
    ).read_values(),
    "One camera file in a text format": lambda path: load(
        write_sparse_file(path.with_suffix(".json"), 2**30 + 1)
    ),
    "Pixels in Prepare Subject's result": lambda _: frame_subject(
        torch.ones(2, 2, 2, 4), (16384, 16384)
    ),
    "One mesh file": lambda path: mesh_loader.load_mesh(write_sparse_file(path, 2 * 2**30 + 1)),
    "A rendering of a mesh": lambda _: MeshRenderer((4097, 16)),
    "One `scene.json`": lambda path: scene_manifest.read_manifest(
        write_sparse_file(path, 256 * 2**20 + 1)
    ),
    "One manifest": lambda path: batch_manifest.read_manifest(
        write_sparse_file(path.with_suffix(".csv"), 64 * 2**20 + 1)
    ),
    "Jobs in a manifest": lambda path: batch_manifest.read_manifest(
        write_batch_manifest(path.with_suffix(".csv"), 100_001)
    ),
    "Files in one cell's folder": lambda path: UploadCache(1).prepare_upload(
        write_empty_images(path, 10_001), "photos", {}
    ),
}
# Files that exceed these limits would be slow to create, so the test patches the constants.
CONSTANTS_BY_LIMIT = {
    "Triangles in a mesh": mesh_loader.MAX_TRIANGLES,
    "Layers of a USD stage": usd_layers.MAX_LAYERS,
}


@pytest.fixture(scope="module")
def server_with_inputs(server):
    """The ComfyUI server, with the files that `GRAPHS_BY_LIMIT` loads in input/limits."""
    directory = server.base_directory / "input" / "limits"
    directory.mkdir()
    Image.new("RGB", (2, 2)).save(directory / "small.png")
    write_png_with_declared_side(directory / "large.png", side=13_400)
    write_transforms(directory / "many.json", "small.png", frame_count=10_001, side=2)
    write_transforms(directory / "few.json", "small.png", frame_count=2, side=2)
    write_transforms(directory / "wide.json", "small.png", frame_count=1, side=65_537)
    write_transforms(directory / "large_image.json", "large.png", frame_count=1, side=13_400)
    write_nested_gltf(directory / "nested.gltf", ancestor_count=257)
    write_sparse_array(directory / "many.npy", 1_000_001, 4, 4)
    oversized_path = write_sparse_file(directory / "oversized.glb", 4 * 2**30 + 1)
    yield server
    oversized_path.unlink()


@pytest.mark.parametrize("label", GRAPHS_BY_LIMIT)
def test_node_error_quotes_documented_limit(server_with_inputs, label):
    with pytest.raises(ServerError, match=make_limit_pattern(label)):
        run_graph(server_with_inputs, GRAPHS_BY_LIMIT[label])


@pytest.mark.parametrize("label", AUTOGROW_INPUTS_BY_LIMIT)
def test_autogrow_max_matches_documented_limit(server, label):
    class_type, input_name = AUTOGROW_INPUTS_BY_LIMIT[label]
    inputs = server.request_json(f"/object_info/{class_type}")[class_type]["input"]
    _, options = (inputs["required"] | inputs.get("optional", {}))[input_name]
    assert options["template"]["max"] == get_limit(label)


@pytest.mark.parametrize("label", CALLS_BY_LIMIT)
def test_library_error_quotes_documented_limit(tmp_path, label):
    with pytest.raises(ValueError) as error_info:
        CALLS_BY_LIMIT[label](tmp_path / "file")
    message = str(error_info.value).replace(str(tmp_path), "")
    assert re.search(make_limit_pattern(label), message)


def test_triangle_and_layer_limits_are_documented_and_enforced(tmp_path, monkeypatch):
    assert {label: get_limit(label) for label in CONSTANTS_BY_LIMIT} == CONSTANTS_BY_LIMIT

    monkeypatch.setattr(mesh_loader, "MAX_TRIANGLES", 11)
    trimesh.creation.box().export(tmp_path / "box.glb")
    with pytest.raises(ValueError, match=r"12 triangles.* 11\."):
        mesh_loader.load_mesh(tmp_path / "box.glb")

    monkeypatch.setattr(usd_layers, "MAX_LAYERS", 1)
    (tmp_path / "set.usda").write_text("#usda 1.0\n")
    (tmp_path / "shot.usda").write_text("#usda 1.0\n(\nsubLayers = [@set.usda@]\n)\n")
    with pytest.raises(CameraError, match="over 1 layers"):
        load(tmp_path / "shot.usda")


def test_every_documented_limit_has_a_test():
    assert DOCUMENTED_LIMITS.keys() == {
        *GRAPHS_BY_LIMIT,
        *AUTOGROW_INPUTS_BY_LIMIT,
        *CALLS_BY_LIMIT,
        *CONSTANTS_BY_LIMIT,
    }
