"""A real ComfyUI server with tiny weights and inputs in place of the templates' downloads."""

import shutil

import av
import numpy as np
import pytest
from PIL import Image
from safetensors.torch import load_file, save_file

from support.comfyui import make_model_path, save_model, save_vae
from support.golden_vectors import GoldenVectors
from support.templates import FRAME_COUNT, TEMPLATE_MODELS
from support.tiny_models import FAMILIES, make_lora, make_tiny_model
from wanview.camera import move, save
from wanview.utils.filesystem import PACKAGE_ROOT


@pytest.fixture(scope="session")
def template_server(server, comfy):
    """The test server, with every file that `make_tiny_workflow` references."""
    save_vae(server.base_directory)
    for model_name in set(TEMPLATE_MODELS.values()):
        _save_template_model(server.base_directory, model_name)
        _save_lora(server.base_directory, model_name)
    input_directory = server.base_directory / "input"
    frames = np.random.default_rng(0).integers(256, size=(FRAME_COUNT, 74, 132, 4), dtype=np.uint8)
    Image.fromarray(frames[0, ..., :3]).save(input_directory / "photo.png")
    _save_video(input_directory / "video.mp4", frames)
    _save_video(input_directory / "square.mp4", frames[:, :, :74].copy())
    for filename, degrees in (("track.glb", 5), ("shot.glb", 30)):
        save(move("arc", FRAME_COUNT, size=(132, 74), degrees=degrees), input_directory / filename)
    shutil.copytree(PACKAGE_ROOT / "demo" / "photos", input_directory / "capture")
    return server


def _save_template_model(base_directory, name):
    if name in ("orbit", "omni"):
        save_model(base_directory, name, make_tiny_model(FAMILIES[name], text_dim=4096))
        return
    vectors = GoldenVectors(name)
    vectors.save_weights("base", make_model_path(base_directory, "diffusion_models", name))
    vectors.save_weights("overlay", make_model_path(base_directory, "wanview", name))
    if name in ("fun22", "lingbot"):
        vectors.metadata["seed"] = "low noise"
        low_noise_path = make_model_path(base_directory, "diffusion_models", f"low_{name}")
        vectors.save_weights("base", low_noise_path)


def _save_lora(base_directory, name):
    state_dict = load_file(make_model_path(base_directory, "diffusion_models", name))
    dim = next(value for key, value in state_dict.items() if key.endswith("modulation")).shape[-1]
    save_file(make_lora(dim=dim), make_model_path(base_directory, "loras", name))


def _save_video(path, frames):
    """Encode uint8 RGBA `frames` [T, H, W, 4] as H.264."""
    _, height, width, _ = frames.shape
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", rate=30, width=width, height=height)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgba")))
        container.mux(stream.encode(None))
