"""The real ComfyUI in this process, and tiny model files that its built-in loaders accept."""

import atexit
import functools
import importlib
import os
import shutil
import tempfile
from pathlib import Path

import torch
from safetensors.torch import save_file

from support.tiny_models import make_adapter, randomize_weights
from wanview.comfy_client.in_process import enable_comfyui_imports
from wanview.comfy_client.local_server import find_comfyui_directory
from wanview.model_loaders import save_adapter, save_wan_checkpoint
from wanview.models.ops import channels_last, elementwise

DEVICE = os.environ.get("WANVIEW_TEST_DEVICE", "cpu")


@functools.cache
def import_comfyui():
    """Make ComfyUI importable, and return its base directory, which is deleted at exit."""
    base_directory = Path(tempfile.mkdtemp(prefix="wanview-tests-"))
    atexit.register(shutil.rmtree, base_directory)
    (base_directory / "input").mkdir()
    enable_comfyui_imports(
        find_comfyui_directory(),
        cpu=DEVICE == "cpu",
        base_directory=str(base_directory),
        fp32_unet=True,
        fp32_vae=True,
    )
    elementwise.MIN_FUSED_NUMEL = 0  # so that tiny models use the Triton kernels on a GPU
    channels_last.MIN_FUSED_PIXELS = 0
    torch.backends.cudnn.allow_tf32 = False
    importlib.import_module("wanview.nodes.paths").register_adapter_directory()
    return base_directory


def make_model_path(base_directory, category, name):
    """Create `models/<category>`, and return the path of `<name>.safetensors` in it."""
    directory = base_directory / "models" / category
    directory.mkdir(parents=True, exist_ok=True)
    return directory / f"{name}.safetensors"


def save_model(base_directory, name, model, **adapter_fields):
    """Save `model` as its family is released: one checkpoint, or a base and an adapter.

    Return the filename, which the base and the adapter share.
    """
    spec = model.family.checkpoint
    weights = model.wan.state_dict()
    if spec.release == "checkpoint":
        weights |= model.layers.state_dict()
    else:
        if spec.extends:
            weights |= randomize_weights(spec.extends().build_layers(model.config)).state_dict()
            adapter_fields["base_family"] = spec.extends.name
        adapter = make_adapter(model, **adapter_fields)
        save_adapter(adapter, make_model_path(base_directory, "wanview", name))
    path = make_model_path(base_directory, "diffusion_models", name)
    save_wan_checkpoint(model.config, weights, path)
    return path.name


def save_vae(base_directory, name="small_vae"):
    """Save ComfyUI's Wan VAE at width 4 with random weights, and return the filename."""
    from comfy.ldm.wan.vae import WanVAE

    vae = WanVAE(4, 16, [1, 2, 4, 4], 2, [], [False, True, True])
    weights = randomize_weights(vae).state_dict()
    weights |= {key: 1 + weight / 4 for key, weight in weights.items() if key.endswith("gamma")}
    path = make_model_path(base_directory, "vae", name)
    save_file(weights, path)
    return path.name


def load_vae(base_directory):
    """Save the tiny VAE, and load it with ComfyUI's VAE loader."""
    import nodes

    return nodes.VAELoader().load_vae(save_vae(base_directory))[0]


def make_conditioning(text):
    """Wrap a text embedding [1, S, D] as a CONDITIONING value."""
    return [[text, {}]]


def predict_velocity(model, positive, noisy, timestep, call_count=1):
    """Predict the velocity of normalized latents through ComfyUI's full sampling path.

    The model is called `call_count` times, and the last result is returned.
    """
    import comfy.sample
    import comfy.samplers

    sigma = timestep / 1000
    velocities = []

    def record_velocities(denoise, x, sigmas, extra_args, **_):
        x = noisy.to(x)
        for _ in range(call_count):
            denoised = denoise(x, x.new_full([len(x)], sigma), **extra_args)
            velocities.append((x - denoised) / sigma)
        return x

    sampler = comfy.samplers.KSAMPLER(record_velocities)
    sigmas = torch.tensor([sigma, 0])
    comfy.sample.sample_custom(model, noisy, 1.0, sampler, sigmas, positive, positive, noisy * 0)
    return velocities[-1].cpu()
