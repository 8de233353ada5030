"""Rendering a shot on plain torch, without ComfyUI."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from ..models import (
    CameraControlModel,
    LatentCodec,
    Prompt,
    RenderOutput,
    ResolvedShot,
    SamplingConfig,
    ShotInputs,
    decode_shot,
)
from ..models.families.validation import validate_experts
from .solvers import run_solver


def predict_with_guidance(predict: Callable[[bool], Tensor], cfg: float) -> Tensor:
    """Apply classifier-free guidance, in float32, to `predict(is_conditional)`."""
    conditional = predict(True).float()
    return conditional if cfg == 1 else predict(False).float().lerp(conditional, cfg)


@torch.no_grad()
def render(
    model: CameraControlModel,
    stage: ResolvedShot,
    codec: LatentCodec,
    prompt: Prompt,
    negative: Tensor | None = None,
    seed: int = 0,
    sampling: SamplingConfig | None = None,
    low_noise: CameraControlModel | None = None,
) -> RenderOutput:
    """Sample and decode `stage`, one window from `Plan.render` or `prepare_shot`.

    `negative` [1, S, 4096] is the negative prompt's embedding, zeros by default. `sampling`
    defaults to the family's. `low_noise` is the second expert of a family that has two. Sampling
    runs on the device and in the dtype of the model's weights.
    """
    family = model.family
    validate_experts(family, has_low_noise=low_noise is not None)
    sampling = sampling or family.sampling
    weight = model.wan.head.modulation
    negative = torch.zeros_like(prompt.text) if negative is None else negative
    prompts = {
        True: Prompt(prompt.text.to(weight), prompt.image),
        False: Prompt(negative.to(weight), prompt.image),
    }
    generator = torch.Generator().manual_seed(seed)

    def sample_inputs(inputs: ShotInputs) -> Tensor:
        noise = torch.randn(1, *inputs.latent_shape, generator=generator)
        return sample_latents(model, inputs, prompts, noise, sampling, low_noise)

    # The inputs are freed before decoding, when memory peaks.
    strategy = family.window_strategy
    latents = strategy.sample_latents(family.encode_inputs(stage, codec), sample_inputs)
    return decode_shot(stage, codec, latents[0])


def sample_latents(
    model: CameraControlModel,
    inputs: ShotInputs,
    prompts: Mapping[bool, Prompt],
    noise: Tensor,
    sampling: SamplingConfig,
    low_noise: CameraControlModel | None = None,
) -> Tensor:
    """Denoise `noise` [1, C, F, h, w]. `prompts` holds the conditional one under True."""
    weight = model.wan.head.modulation
    inputs = inputs.to(weight.device)
    checkpoint = model.family.checkpoint
    prompt_count = 1 if sampling.cfg == 1 else 2
    cache = model.plan_caches(inputs, weight.dtype, prompt_count=prompt_count).create_cache()
    expert = model

    def predict_velocity(x: Tensor, timestep: float) -> Tensor:
        nonlocal expert
        if low_noise and expert is not low_noise and checkpoint.is_low_noise(timestep):
            expert = low_noise
            cache.clear()
        timesteps = x.new_full((1,), timestep)

        def predict_branch(is_conditional: bool) -> Tensor:
            branch_prompt = prompts[is_conditional]
            return expert.predict_velocity(x.to(weight), timesteps, branch_prompt, inputs, cache)

        return predict_with_guidance(predict_branch, sampling.cfg)

    return run_solver(predict_velocity, noise.to(weight.device), sampling)
