"""The real ComfyUI in the benchmark's process, with random weights in place of downloads."""

import importlib
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from wanview.comfy_client.in_process import enable_comfyui_imports
from wanview.comfy_client.local_server import find_comfyui_directory
from wanview.models import CameraControlModel
from wanview.models.latents.spec import WAN_LATENTS
from wanview.models.transformer.config import CLIP_DIM, CLIP_TOKENS, TEXT_TOKENS

from .timing import BenchmarkConfig, Clock
from .workloads import WAN_1_3B, randomize_weights

WAN_VAE_WIDTH = 96


class RandomClipVision:
    """A CLIP_VISION stub that returns fixed random features."""

    def encode_image(self, image: Tensor, crop: bool = True) -> Any:
        features = torch.randn(1, CLIP_TOKENS, CLIP_DIM, generator=torch.Generator().manual_seed(2))
        return SimpleNamespace(penultimate_hidden_states=features)


def configure_comfyui(config: BenchmarkConfig, **options: object) -> None:
    """Make ComfyUI importable. `highvram` keeps models on a GPU, so that no load is timed."""
    enable_comfyui_imports(
        find_comfyui_directory(), cpu=not config.is_gpu, highvram=config.is_gpu, **options
    )
    importlib.import_module("comfy.utils").PROGRESS_BAR_ENABLED = False


def run_ksampler(
    model: Any, positive: Any, negative: Any, latent: Any, *, steps: int, clock: Clock
) -> tuple[Any, list[float]]:
    """Run KSampler with CFG. Return its latent and the duration of each step after the first."""
    import nodes

    end_times: list[float] = []

    def record_step_end(step: dict[str, Any]) -> Tensor:
        end_times.append(clock())
        return step["denoised"]

    model = model.clone()
    model.set_model_sampler_post_cfg_function(record_step_end)
    (output,) = nodes.KSampler().sample(
        model=model,
        seed=0,
        steps=steps,
        cfg=6,
        sampler_name="euler",
        scheduler="simple",
        positive=positive,
        negative=negative,
        latent_image=latent,
    )
    return output, [end - start for start, end in pairwise(end_times)]


def model_to_patcher(model: CameraControlModel, **model_options: Any) -> Any:
    """Convert `model` to a ComfyUI MODEL. `model_options` go to ComfyUI's loader."""
    from comfy.sd import load_diffusion_model_state_dict

    from wanview.model_loaders import Adapter, compute_fingerprint
    from wanview.nodes.integration.model_patching import apply_adapter

    base_weights = model.wan.state_dict()
    camera_weights = model.layers.state_dict()
    if all(key.startswith("control_adapter.") for key in camera_weights):  # Built into ComfyUI.
        return load_diffusion_model_state_dict(base_weights | camera_weights, model_options)
    patcher = load_diffusion_model_state_dict(base_weights, model_options)
    fingerprint = compute_fingerprint(model.wan.get_parameter, model.config.blocks)
    return apply_adapter(patcher, Adapter(model.family, model.config, fingerprint, camera_weights))


def make_random_vae(width: int) -> Any:
    """Return Wan's VAE with random weights and `width` base channels."""
    import comfy.sd
    from comfy.ldm.wan.vae import WanVAE

    with torch.device("meta"):
        vae = WanVAE(width, WAN_LATENTS.channels, [1, 2, 4, 4], 2, [], [False, True, True])
    return comfy.sd.VAE(randomize_weights(vae, torch.device("cpu"), torch.float32).state_dict())


def make_random_conditioning(seed: int) -> list[Any]:
    generator = torch.Generator().manual_seed(seed)
    return [[torch.randn(1, TEXT_TOKENS, WAN_1_3B.text_dim, generator=generator), {}]]
