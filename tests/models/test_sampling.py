"""The solvers match diffusers' schedulers, configured as in each family's official code."""

import numpy as np
import pytest
import torch
from diffusers import FlowMatchEulerDiscreteScheduler, UniPCMultistepScheduler

from support.tiny_models import (
    FAMILIES,
    PoolingCodec,
    compute_relative_error,
    make_model_prompt,
    make_prompt,
    make_random_tensor,
    make_shot,
    make_tiny_model,
)
from wanview.models import Prompt, SamplingConfig, decode_shot, prepare_shot
from wanview.sampling import render
from wanview.sampling.solvers import run_solver


def run_diffusers_scheduler(predict_velocity, x, sampling):
    if sampling.solver == "euler":
        scheduler = FlowMatchEulerDiscreteScheduler(shift=sampling.shift)
        scheduler.set_timesteps(sampling.steps)
    elif sampling.solver == "even_euler":
        scheduler = FlowMatchEulerDiscreteScheduler(shift=sampling.shift)
        scheduler.set_timesteps(sigmas=np.linspace(1, 0, sampling.steps + 1)[:-1])
    else:
        scheduler = UniPCMultistepScheduler(
            prediction_type="flow_prediction", use_flow_sigmas=True, flow_shift=sampling.shift
        )
        scheduler.set_timesteps(sigmas=np.linspace(0.999, 0, sampling.steps + 1)[:-1])
    for timestep in scheduler.timesteps:
        x = scheduler.step(predict_velocity(x, float(timestep)), timestep, x).prev_sample
    return x


@pytest.mark.parametrize("solver", ["euler", "even_euler", "unipc"])
@pytest.mark.parametrize(("steps", "shift"), [(1, 5.0), (2, 1.0), (7, 3.0), (50, 5.0)])
def test_solver_matches_diffusers(solver, steps, shift):
    def predict_velocity(x, timestep):
        return torch.sin(2 * x + timestep / 200) + x.flip(-1) / 2

    sampling = SamplingConfig(steps=steps, cfg=1.0, shift=shift, solver=solver)
    noise = make_random_tensor(1, 16, 2, 4, 4)
    expected = run_diffusers_scheduler(predict_velocity, noise, sampling)
    assert compute_relative_error(run_solver(predict_velocity, noise, sampling), expected) < 1e-5


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_render_matches_cfg_sampling_with_diffusers(family):
    model = make_tiny_model(family)
    expert_boundary = family.checkpoint.expert_boundary
    low_noise_model = make_tiny_model(family, seed=20) if expert_boundary else None
    codec = PoolingCodec()
    shot = prepare_shot(family, make_shot(family))
    inputs = family.encode_inputs(shot, codec)
    positive = make_model_prompt(model)
    negative = Prompt(make_prompt(model.config, seed=1).text, positive.image)
    sampling = SamplingConfig(steps=3, cfg=2.5, shift=3.0, solver=family.sampling.solver)
    seed = 5

    def predict_with_cfg(x, timestep):
        expert = low_noise_model if timestep < (expert_boundary or 0) else model
        conditional = expert.predict_velocity(x, torch.tensor([timestep]), positive, inputs)
        unconditional = expert.predict_velocity(x, torch.tensor([timestep]), negative, inputs)
        return unconditional + sampling.cfg * (conditional - unconditional)

    noise = make_random_tensor(1, *inputs.latent_shape, seed=seed)
    expected_latents = run_diffusers_scheduler(predict_with_cfg, noise, sampling)
    expected = decode_shot(shot, codec, expected_latents[0])
    actual = render(model, shot, codec, positive, negative.text, seed, sampling, low_noise_model)
    assert compute_relative_error(actual.frames, expected.frames) < 1e-4
