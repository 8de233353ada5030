"""The templates' API-format workflows, reduced to run on tiny weights."""

import json

import av
import numpy as np

from wanview.utils.filesystem import PACKAGE_ROOT

TEMPLATE_DIRECTORY = PACKAGE_ROOT / "workflows"
# ComfyUI shows a template's filename as its title, so that may have a suffix which its name lacks.
NEEDS_TRAINING_SUFFIX = " (needs training)"
TEMPLATE_PATHS = {
    path.stem.removesuffix(NEEDS_TRAINING_SUFFIX): path
    for path in sorted(TEMPLATE_DIRECTORY.glob("*.json"))
}
TEMPLATE_NAMES = list(TEMPLATE_PATHS)
WIDTH = 48
HEIGHT = 32
FRAME_COUNT = 10

# Each template's tiny model: a set of golden vectors, which has its release's state dict keys, or
# "orbit" or "omni" from `tiny_models.FAMILIES`.
TEMPLATE_MODELS = {
    "another_angle": "framecrafter",
    "blender_or_nuke_camera": "fun21",
    "bullet_time": "spacetimepilot",
    "fast_photo_move": "inspatio_photo",
    "fast_reshoot": "inspatio_photo",
    "four_views_for_mesh": "framecrafter",
    "fun_camera": "fun21",
    "keyframed_camera": "fun21",
    "long_shot": "fun21",
    "multi_camera_video": "omni",
    "multi_gpu": "fun22",
    "new_views_from_capture": "framecrafter",
    "orbit_from_caption": "fun22",
    "orbit_from_photos": "framecrafter",
    "photos_to_splat_dataset": "framecrafter",
    "product_turntable": "orbit",
    "reshoot_long_video": "redirector",
    "reshoot_plate": "redirector",
    "reshoot_video": "recammaster",
    "text_with_camera_move": "fun21",
    "uni3c_photo_move": "uni3c",
    "walk_into_photo": "lingbot",
}

_STUBBED_LOADERS = (
    "CLIPLoader",
    "CLIPVisionLoader",
    "LoadBackgroundRemovalModel",
    "LoadDA3Model",
    "LoadMoGeModel",
)
_FILES_BY_INPUT_NAME = {
    "vae_name": "small_vae.safetensors",
    "unet_name": "omni.safetensors",
    "image": "photo.png",
    "file": "video.mp4",
    "path": "capture",
}
_REDUCTIONS_BY_INPUT_NAME = {
    "width": WIDTH,
    "height": HEIGHT,
    "frames": FRAME_COUNT,
    "steps": 2,
    "resolution": 140,
    "max_gpus": 1,
    "preset": "final",
}
_BLANK_INPUTS = (("WanViewPhoto", "file"), ("WanViewEditPath", "path"))
_FILE_SIZE_INPUTS = {"width": 0, "height": 0}
_OVERRIDES_BY_NODE_TITLE = {
    "another_angle": {"WanView Orbit": {"frames": 2}},
    "blender_or_nuke_camera": {"WanView Load Cameras": {"path": "shot.glb"}},
    "bullet_time": {
        "Freeze at": {"value": 2},
        "Freeze for": {"value": 5},
        "Frames after": {"expression": f"{FRAME_COUNT - 1} - a - b"},
    },
    "four_views_for_mesh": {"WanView Orbit": {"frames": 4}},
    "long_shot": {"WanView Render": {"window": 13}},
    "multi_camera_video": {
        "Video 1": {"file": "square.mp4"},
        "Video 2": {"file": "square.mp4"},
        "Pose 1": _FILE_SIZE_INPUTS,
        "Pose 2": _FILE_SIZE_INPUTS,
        "New camera": {"width": HEIGHT},
    },
    "new_views_from_capture": {
        "WanView Load Photos": {"select": "0-2"} | _FILE_SIZE_INPUTS,
        "WanView Load Cameras": {"select": "0-2"},
    },
    "reshoot_plate": {
        "Tracked camera": {"path": "track.glb"} | _FILE_SIZE_INPUTS,
        "New camera": {"path": "shot.glb"},
    },
}


def load_template(name):
    return json.loads(TEMPLATE_PATHS[name].read_bytes())


def load_api_workflow(name):
    return json.loads((TEMPLATE_DIRECTORY / "api" / f"{name}.json").read_bytes())


def make_tiny_workflow(name, is_reduced=True):
    """Return a template's graph with the files of `template_server`. Links are kept.

    Unless `is_reduced`, the template's own sizes, lengths and sampling settings are kept too.
    """
    graph = load_api_workflow(name)
    model_filename = f"{TEMPLATE_MODELS[name]}.safetensors"
    overrides = dict.fromkeys(("model_name", "adapter_name", "lora_name"), model_filename)
    overrides |= _FILES_BY_INPUT_NAME | (_REDUCTIONS_BY_INPUT_NAME if is_reduced else {})
    for node in graph.values():
        inputs = node["inputs"]
        title = node["_meta"]["title"]
        for input_name in inputs.keys() & overrides:
            is_link = isinstance(inputs[input_name], list)
            is_blank = (node["class_type"], input_name) in _BLANK_INPUTS
            if not is_link and not is_blank:
                inputs[input_name] = overrides[input_name]
        if is_reduced:
            inputs |= _OVERRIDES_BY_NODE_TITLE.get(name, {}).get(title, {})
        if title == "Low-noise model":
            inputs["model_name"] = f"low_{model_filename}"
        if node["class_type"] in _STUBBED_LOADERS:
            node.update(class_type=f"Stub{node['class_type']}", inputs={})
    return graph


def get_titled_inputs(graph, title):
    """Return the mutable inputs of the first node that has `title`."""
    return next(node["inputs"] for node in graph.values() if node["_meta"]["title"] == title)


def get_node_inputs(graph, *class_types):
    """Return the mutable inputs of the first node that has one of `class_types`."""
    return next(node["inputs"] for node in graph.values() if node["class_type"] in class_types)


def add_node(graph, class_type, /, **inputs):
    """Add a node to `graph`, and return a link to its first output."""
    node_id = f"{class_type}{len(graph)}"
    graph[node_id] = {"class_type": class_type, "inputs": inputs}
    return [node_id, 0]


def run_and_read_outputs(server, graph):
    """Run `graph`, and return each saved video, image batch or dataset as uint8 [T, H, W, 3]."""
    outputs = server.run_workflow(graph)
    output_directory = server.base_directory / "output"
    clips = []
    for node_id, node in graph.items():
        if node["class_type"] in ("SaveVideo", "SaveImage"):
            files = outputs[node_id]["images"]
            paths = [output_directory / file["subfolder"] / file["filename"] for file in files]
        elif node["class_type"] == "WanViewSaveDataset":
            dataset_name = outputs[node_id]["text"][0].splitlines()[0].removeprefix("Saved ")
            paths = sorted((output_directory / dataset_name).glob("images/*.png"))
        else:
            continue
        clips.append(np.concatenate([_decode_frames(path) for path in paths]))
    return clips


def _decode_frames(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
