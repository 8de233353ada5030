"""Tiny models with random weights, a weightless codec, and shots to run on them."""

import torch
import torch.nn.functional as F
from einops import rearrange

from wanview.camera import orbit
from wanview.model_loaders import Adapter, compute_fingerprint
from wanview.models import (
    CameraControlModel,
    Prompt,
    Shot,
    View,
    WanConfig,
    WanTransformer,
    prepare_shot,
)
from wanview.models.families.frame_crafter import FrameCrafter
from wanview.models.families.fun_camera import FunCamera
from wanview.models.families.fun_camera_22 import FunCamera22
from wanview.models.families.lingbot_world import LingBotWorld
from wanview.models.families.omni_view import OmniView
from wanview.models.families.orbit_nvs import OrbitNVS
from wanview.models.families.orbit_nvs_fun import OrbitNVSFun
from wanview.models.families.re_director import ReDirector
from wanview.models.families.recam_master import ReCamMaster
from wanview.models.windowing.strategies import ChainedWindows, SlicedWindows

IMAGE_SIZE = (48, 32)
FAMILIES = {
    "fun": FunCamera(),
    "orbit": OrbitNVS(width=16, frames=13),
    "orbit_fun": OrbitNVSFun(width=16, frames=13),
    "omni": OmniView(width=16),
    "frozen": OmniView(width=16, frozen_context=True),
    "fun22": FunCamera22(),
    "recam": ReCamMaster(),
    "redirector": ReDirector(),
    "crafter": FrameCrafter(frames=9),
    "lingbot": LingBotWorld(),
}


class PoolingCodec:
    """A codec with Wan's latent shapes, whose channels are 8x8 means of a latent's four frames."""

    def encode(self, frames):
        assert len(frames) % 4 == 1
        padded = torch.cat([frames[:1]] * 3 + [frames]).movedim(-1, 1) * 2 - 1
        means = rearrange(F.avg_pool2d(padded, 8), "(f k) c h w -> (c k) f h w", k=4)
        return torch.cat([means, means[:4] * means[4:8]])  # 12 channels, padded to 16

    def decode(self, latents):
        frames = rearrange(latents[:12], "(c k) f h w -> (f k) c h w", k=4)[3:]
        return F.interpolate(frames, scale_factor=8).movedim(1, -1) / 2 + 0.5


def make_random_tensor(*shape, seed=0):
    """Return standard normal values that depend only on `shape` and `seed`."""
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def make_random_images(count, size=IMAGE_SIZE, seed=0):
    """Return images [count, H, W, 3] with values between 0 and 1."""
    width, height = size
    return make_random_tensor(count, height, width, 3, seed=seed).sigmoid()


def randomize_weights(module, seed=0):
    """Randomize and freeze all parameters. A weight left at 0 or 1 could hide a bug."""
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in module.named_parameters():
        values = torch.randn(parameter.shape, generator=generator)
        if parameter.ndim > 1:
            parameter.data = values / parameter[0].numel() ** 0.5
        else:
            parameter.data = 0.1 * values + name.endswith("weight")
    return module.requires_grad_(False)


def make_tiny_config(in_channels=16, **overrides):
    """Return a two-block `WanConfig`. `overrides` replace its fields."""
    defaults = {
        "dim": 64,
        "ffn_dim": 96,
        "heads": 2,
        "blocks": 2,
        "text_dim": 32,
        "uses_clip": in_channels > 16,
    }
    return WanConfig(in_channels=in_channels, **defaults | overrides)


def make_tiny_model(family, seed=0, **config_overrides):
    """Return a model of `family` with random weights."""
    if family.checkpoint.expert_boundary:  # Wan 2.2 has no CLIP vision input
        config_overrides.setdefault("uses_clip", False)
    config = make_tiny_config(family.checkpoint.in_channels, **config_overrides)
    wan = randomize_weights(WanTransformer(config), seed)
    layers = randomize_weights(family.build_layers(config), seed + 1)
    return CameraControlModel(family, config, wan, layers)


def make_adapter(model, **adapter_fields):
    """Return an adapter that has the family layers of `model`, for its transformer."""
    fingerprint = compute_fingerprint(model.wan.get_parameter, model.config.blocks)
    layers = model.layers.state_dict()
    return Adapter(model.family, model.config, fingerprint, layers, **adapter_fields)


def make_lora(seed=0, dim=64):
    """Return a rank-4 LoRA for a tiny model, as a state dict in ComfyUI's format."""
    layer_name = "diffusion_model.blocks.1.self_attn.v"
    return {
        f"{layer_name}.lora_down.weight": make_random_tensor(4, dim, seed=seed + 3) / 8,
        f"{layer_name}.lora_up.weight": make_random_tensor(dim, 4, seed=seed + 4),
    }


def make_prompt(config, batch=1, seed=0):
    """Return a random prompt, with CLIP vision features if `config` has the layers for them."""
    image = make_random_tensor(1, 257, 1280, seed=7) if config.uses_clip else None
    return Prompt(make_random_tensor(batch, 12, config.text_dim, seed=seed + 100), image)


def make_model_prompt(model, seed=0):
    """Return a random prompt, with CLIP vision features only if the model's family uses them."""
    prompt = make_prompt(model.config, seed=seed)
    return prompt if model.family.checkpoint.uses_clip_vision(model.config) else Prompt(prompt.text)


def make_shot(family, frame_count=9, size=IMAGE_SIZE):
    """Return a shot along an arc, with the kind of views that `family` requires."""
    if isinstance(family, LingBotWorld):  # it supports only its trained camera speed
        path = orbit(frame_count, 3.0, 1.0, size, sweep=0.7 * frame_count, elevation_cycles=0.5)
    else:
        path = orbit(frame_count, 3.0, 20.0, size, sweep=100, elevation_cycles=0.5)
    strategy = family.window_strategy
    if isinstance(strategy, SlicedWindows):
        sweep = 0 if family.has_fixed_length else -30  # ReCamMaster reads no source motion
        source_cameras = orbit(frame_count, 3.0, 0.0, size, sweep=sweep)
        return Shot(path, (View(make_random_images(frame_count, size), source_cameras, clip=True),))
    if isinstance(strategy, ChainedWindows):
        view_indices = [0, frame_count - 1] if strategy.accepts_end_frame else [0]
    else:
        view_indices = [0, 3, frame_count - 2]
    return Shot(path, (View(make_random_images(len(view_indices), size), path[view_indices]),))


def make_shot_inputs(model, shot):
    """Prepare `shot` for the model's family, and encode it with `PoolingCodec`."""
    return model.family.encode_inputs(prepare_shot(model.family, shot), PoolingCodec())


def predict_fixed_step(model, shot, cache=None):
    """Predict the velocity [16, F, h, w] of fixed noise at timestep 700, for a fixed prompt."""
    inputs = make_shot_inputs(model, shot)
    noisy = make_random_tensor(1, *inputs.latent_shape)
    timestep = torch.tensor([700.0])
    return model.predict_velocity(noisy, timestep, make_model_prompt(model), inputs, cache)[0]


def compute_relative_error(actual, expected):
    """Return the L2 norm of the difference over that of `expected`. The shapes must be equal."""
    assert actual.shape == expected.shape
    return float((actual.double() - expected.double()).norm() / expected.double().norm())
