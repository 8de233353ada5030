"""Half precision compared with float32, on the CPU and on a GPU if there is one."""

from dataclasses import replace

import pytest
import torch

from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)

for_each_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
requires_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def prepare_cached_step(model, shot, device, dtype):
    """Move `model` to `device` and `dtype`, and return the shot's inputs and a step function.

    The function runs a cold step and then a cached one, and returns the latter's velocity.
    """
    model.wan.to(device, dtype)
    model.layers.to(device, dtype)
    inputs = make_shot_inputs(model, shot).to(device)
    noisy = make_random_tensor(1, *inputs.latent_shape).to(device, dtype)
    timestep = torch.tensor([700.0], device=device)
    prompt = make_model_prompt(model)
    cache = model.plan_caches(inputs, dtype, prompt_count=1).create_cache()

    def run_steps():
        model.predict_velocity(noisy, timestep, prompt, inputs, cache)
        return model.predict_velocity(noisy, timestep, prompt, inputs, cache)

    return inputs, run_steps


@for_each_family
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=requires_gpu)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float16, 5e-3), (torch.bfloat16, 4e-2)])
def test_half_precision_is_close_to_float32(family, device, dtype, tolerance):
    model = make_tiny_model(family, dim=256)
    shot = make_shot(family)
    _, run_float32 = prepare_cached_step(model, shot, "cpu", torch.float32)
    expected = run_float32()
    _, run_half = prepare_cached_step(model, shot, device, dtype)
    assert compute_relative_error(run_half().cpu(), expected) < tolerance


@requires_gpu
@for_each_family
def test_full_size_peak_gpu_memory_is_within_estimate(family):
    """Two blocks of Wan 1.3B at 832x480, where one block's attention scores would take 12 GiB."""
    model = make_tiny_model(replace(family, frames=41), dim=1536, heads=12, ffn_dim=8960)
    frame_count = 9 if family.name == "frame_crafter" else 41
    shot = make_shot(family, frame_count, size=(832, 480))
    inputs, run_steps = prepare_cached_step(model, shot, "cuda", torch.float16)
    estimated_bytes = model.estimate_activation_bytes(inputs, torch.float16)
    estimated_bytes += model.plan_caches(inputs, torch.float16, prompt_count=1).total_bytes
    torch.cuda.reset_peak_memory_stats()
    baseline_bytes = torch.cuda.memory_allocated()
    assert run_steps().isfinite().all()
    peak_bytes = torch.cuda.max_memory_allocated() - baseline_bytes
    print(family.name, peak_bytes, estimated_bytes)
    assert peak_bytes <= estimated_bytes
