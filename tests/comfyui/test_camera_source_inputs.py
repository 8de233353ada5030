"""Each input of the nodes that read or edit cameras changes the output, or is refused.

The values in the camera nodes of the version 1 templates are not refused.
"""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from comfy_api.latest import InputImpl, Types, io
from PIL import Image

from support import comfyui
from support.node_inputs import flatten_cameras, get_widget_default, list_widget_alternatives
from wanview.camera import CameraError, Cameras, move, orbit
from wanview.camera.keyframes import KeyedPath
from wanview.models import ShotError, View
from wanview.nodes.camera.conversions import CamerasFrom3D, CamerasFromDepth
from wanview.nodes.camera.edit_path import EditPath
from wanview.nodes.camera.load import LoadCameras, LoadPhotos
from wanview.nodes.camera.moves import Move, Orbit
from wanview.nodes.camera.operators import Chain, Layer, Retime
from wanview.nodes.shot.clip import ClipNode
from wanview.nodes.shot.photo import PhotoNode

INPUT_DIRECTORY = comfyui.import_comfyui() / "input"
IMAGES = torch.rand(5, 24, 32, 3, generator=torch.Generator().manual_seed(0))
PATH = orbit(5, 7.0, size=(32, 24), sweep=60)
MASK = F.pad(torch.ones(1, 8, 8), (4, 20, 4, 12))
DEPTH = {"depth": 3 + IMAGES[:1, ..., 0]}
VIEW = View(IMAGES[:1], PATH[2])
FILE_INPUTS = {"path": "source_a"}
FILE_ALTERNATIVES = {"path": "source_b", "select": "1-3", "camera": "other"}
# Load Cameras' report names these if the file does not need them; they are not refused.
FALLBACK_INPUTS = ("focal_length", "rotation_order", "animation")
SAMPLE_DIRECTORY = Path(__file__).parents[1] / "compatibility" / "samples"
RELEASED_TEMPLATES = json.loads((SAMPLE_DIRECTORY / "template_camera_nodes_v1.json").read_bytes())


def make_video(images):
    return InputImpl.VideoFromComponents(Types.VideoComponents(images, Fraction(16)))


def make_camera_info(x):
    position, target = ({"x": x, "y": 1, "z": z} for z in (5, 0))
    return {"position": position, "target": target, "zoom": 1, "cameraType": "perspective"}


def make_geometry(cameras):
    intrinsics = torch.tensor([[40.0, 0, 16], [0, 40, 12], [0, 0, 1]]).expand(1, 5, 3, 3)
    poses = {"intrinsics": intrinsics, "extrinsics": cameras.c2w.inverse()[None]}
    return {"image": IMAGES, "depth": 3 + IMAGES[..., 0]} | poses


# The node, its connected inputs, and a second value for each of its sockets and text widgets.
CASES = {
    "Edit Path": (
        EditPath,
        {"image": IMAGES[:1]},
        {
            "path": KeyedPath.fitted(move("dolly", 5))[0].model_dump_json(),
            "cameras": PATH,
            "image": IMAGES[1:2],
            "view": VIEW,
            "depth": DEPTH,
        },
    ),
    "Load Cameras": (
        LoadCameras,
        FILE_INPUTS,
        FILE_ALTERNATIVES | {"animation": "other", "sensor_size": "24x18"},
    ),
    "Load Photos": (LoadPhotos, FILE_INPUTS, FILE_ALTERNATIVES | {"photos": "source_b"}),
    "Cameras From 3D": (
        CamerasFrom3D,
        {"camera_info": make_camera_info(0)},
        {"camera_info": make_camera_info(1)},
    ),
    "Cameras From Depth": (
        CamerasFromDepth,
        {"da3_geometry": make_geometry(PATH)},
        {"da3_geometry": make_geometry(orbit(5, sweep=20))},
    ),
    "Photo": (
        PhotoNode,
        {"image": IMAGES[:1]},
        {
            "file": "source_a/0.png",
            "subject_x": 0.2,
            "subject_y": 0.2,
            "megapixels": 1e-4,
            "image": IMAGES[1:2],
            "mask": MASK,
            "depth": DEPTH,
        },
    ),
    "Clip": (
        ClipNode,
        {"video": make_video(IMAGES)},
        {"video": make_video(1 - IMAGES), "megapixels": 1e-4, "cameras": PATH, "target": PATH},
    ),
}
NODES_BY_ID = {
    node.define_schema().node_id: node
    for node in (Move, Orbit, Chain, Layer, Retime, *(case[0] for case in CASES.values()))
}


@pytest.fixture(scope="module", autouse=True)
def _write_captures():
    for name, focal_length, color in (("source_a", 40, "red"), ("source_b", 50, "blue")):
        directory = INPUT_DIRECTORY / name
        directory.mkdir(parents=True, exist_ok=True)
        poses = (orbit(6, sweep=60).c2w * torch.tensor([1, -1, -1, 1])).tolist()
        frames = [{"file_path": f"{i}.png", "transform_matrix": p} for i, p in enumerate(poses)]
        document = {"w": 32, "h": 24, "fl_x": focal_length, "frames": frames}
        (directory / "transforms.json").write_text(json.dumps(document))
        for frame in frames:
            Image.new("RGB", (32, 24), color).save(directory / frame["file_path"])


def serialize_result(node, inputs):
    """Return the cameras and images that `node` outputs, and what Edit Path's editor displays."""
    result = node.execute(**inputs)
    values = [flatten_cameras(arg) if isinstance(arg, Cameras) else arg for arg in result.args]
    subjects = [arg.scene.subject for arg in result.args if isinstance(arg, Cameras)]
    editor_state = result.ui if node is EditPath else None
    return [value.tolist() for value in values if torch.is_tensor(value)], subjects, editor_state


@pytest.mark.parametrize("case", CASES)
def test_each_input_changes_output_or_is_refused(case):
    node, connected_inputs, alternatives = CASES[case]
    widgets = node.define_schema().inputs
    inputs = {widget.id: get_widget_default(widget) for widget in widgets} | connected_inputs
    baseline = serialize_result(node, inputs)
    ignored = []
    for widget in widgets:
        if widget.id in alternatives:
            values = [alternatives[widget.id]]
        else:
            assert isinstance(widget, io.WidgetInput), f"{widget.id} needs an alternative"
            values = list_widget_alternatives(widget, inputs[widget.id])
        for value in values:
            try:
                is_handled = serialize_result(node, inputs | {widget.id: value}) != baseline
            except (CameraError, ShotError) as error:
                is_handled = widget.id in str(error)
            if not is_handled and node is LoadCameras and widget.id in FALLBACK_INPUTS:
                is_handled = widget.id in node.execute(**inputs | {widget.id: value})[1]
            if not is_handled:
                ignored.append(f"{widget.id}={value!s:.20}")
    assert not ignored


def run_template_node(graph, node_id):
    """Execute a camera node of `graph`, with sample values for its links to other kinds of node."""
    samples = {"frames": 9, "hold_start": 2, "hold_end": 2, "fps": 24, "view": View(IMAGES[:1])}
    samples["da3_geometry"] = make_geometry(PATH)
    inputs = {}
    for name, value in graph[node_id]["inputs"].items():
        if isinstance(value, list) and value[0] in graph:
            value = run_template_node(graph, value[0])[value[1]]
        elif isinstance(value, list):
            value = (samples | {"start": PATH})[name]
        group, _, child = name.partition(".")
        if child or name == "move":
            inputs.setdefault(group, {})[child or name] = value
        else:
            inputs[name] = value
    node = NODES_BY_ID[graph[node_id]["class_type"]]
    return node.execute(**inputs | (FILE_INPUTS if node in (LoadCameras, LoadPhotos) else {})).args


@pytest.mark.parametrize("name", RELEASED_TEMPLATES)
def test_camera_nodes_of_released_template_execute(name):
    graph = RELEASED_TEMPLATES[name]
    assert graph
    for node_id in graph:
        assert any(isinstance(output, Cameras) for output in run_template_node(graph, node_id))
