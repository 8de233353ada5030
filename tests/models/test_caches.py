"""Cached inference matches uncached inference, and stays within its declared memory."""

from dataclasses import replace
from itertools import combinations

import pytest
import torch
from torch.utils._pytree import tree_leaves

from support.memory import measure_peak_bytes
from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.models import InferenceCache, Prompt
from wanview.models.latents.inputs import RAY_PATCH_DIM
from wanview.models.ops.attention import compute_attention

for_each_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


def make_model_and_inputs(family, **config_overrides):
    model = make_tiny_model(family, **config_overrides)
    return model, make_shot_inputs(model, make_shot(family))


def run_step(model, inputs, cache, prompt_seeds, step_index=0, latent_count=None):
    """Run one forward pass, with one batch item per prompt seed.

    `step_index` selects the noise and the timestep. The batch repeats `latent_count` distinct
    latents, as CFG does. By default all latents are distinct.
    """
    batch_size = len(prompt_seeds)
    text_shape = (1, 512, model.config.text_dim)
    text = torch.cat([make_random_tensor(*text_shape, seed=100 + seed) for seed in prompt_seeds])
    noisy = make_random_tensor(latent_count or batch_size, *inputs.latent_shape, seed=step_index)
    noisy = noisy.repeat(batch_size // len(noisy), 1, 1, 1, 1)
    timestep = torch.full([batch_size], 900.0 - 100 * step_index)
    prompt = Prompt(text, make_model_prompt(model).image)
    return model.predict_velocity(noisy, timestep, prompt, inputs, cache)


def record_input_shapes(layer):
    """Return a list that collects the (batch size, token count) of each call to `layer`."""
    shapes = []
    layer.register_forward_pre_hook(lambda _, args: shapes.append(tuple(args[0].shape[:2])))
    return shapes


@for_each_family
def test_cache_subsets_match_uncached_result(family):
    model, inputs = make_model_and_inputs(family)
    names = list(model.plan_caches(inputs, torch.float32).sizes)
    # CFG branches run sequentially, batched, swapped and repeated. Prompt 2 exceeds the capacity.
    batches = [[0], [1], [0], [0, 1], [1, 0], [1, 1, 0], [2], [2, 0], [1]]
    expected = [run_step(model, inputs, None, seeds, index) for index, seeds in enumerate(batches)]
    for enabled_names in [*combinations(names, 1), *combinations(names, len(names) - 1), names]:
        cache = InferenceCache(enabled_names, prompt_count=2)
        for index, seeds in enumerate(batches):
            actual = run_step(model, inputs, cache, seeds, index)
            assert compute_relative_error(actual, expected[index]) < 1e-5


@for_each_family
@pytest.mark.parametrize("batches", [[[0], [1]], [[0, 1]], [[0, 0, 1, 1]]], ids=str)
def test_cfg_branches_share_first_self_attention_and_prompt_kv(family, batches):
    model, inputs = make_model_and_inputs(family)
    cache = model.plan_caches(inputs, torch.float32).create_cache()
    latent_count = max(1, len(batches[0]) // 2)

    def run_cfg_step(cache, step_index):
        return torch.cat(
            [run_step(model, inputs, cache, seeds, step_index, latent_count) for seeds in batches]
        )

    expected = run_cfg_step(None, step_index=1)
    run_cfg_step(cache, step_index=0)
    first_query_calls = record_input_shapes(model.wan.blocks[0].self_attn.q)
    prompt_key_calls = record_input_shapes(model.wan.blocks[0].cross_attn.k)
    text_embedding_calls = record_input_shapes(model.wan.text_embedding)
    last_ffn_calls = record_input_shapes(model.wan.blocks[-1].ffn[0])
    assert compute_relative_error(run_cfg_step(cache, step_index=1), expected) < 1e-5
    assert [batch_size for batch_size, _ in first_query_calls] == [latent_count]
    assert prompt_key_calls == []
    assert text_embedding_calls == []
    target_token_count = inputs.modality_count * inputs.target.token_count
    assert {token_count for _, token_count in last_ffn_calls} == {target_token_count}


@pytest.mark.parametrize("family_name", ["omni", "recam", "redirector"])
def test_reused_context_kv_is_exact_at_same_timestep_and_refreshed_at_interval(family_name):
    exact_model, inputs = make_model_and_inputs(FAMILIES[family_name], blocks=3)
    model = replace(exact_model, context_refresh_interval=3)
    cache = model.plan_caches(inputs, torch.float32).create_cache()
    step_indices = [0, 0, 1, 2, 2, 3, 4]
    expected = [run_step(exact_model, inputs, None, [0, 1], index) for index in step_indices]
    ffn_calls = record_input_shapes(model.wan.blocks[1].ffn[0])
    actual = [run_step(model, inputs, cache, [0, 1], index) for index in step_indices]
    errors = list(map(compute_relative_error, actual, expected))
    assert [error < 1e-5 for error in errors] == [True, True, False] * 2 + [True]
    assert max(errors) < 0.3
    includes_context = [token_count == inputs.token_count for _, token_count in ffn_calls]
    assert includes_context == [True, False, False] * 2 + [True]


@for_each_family
def test_batch_items_are_independent(family):
    model, inputs = make_model_and_inputs(family)
    first = run_step(model, inputs, None, [0, 1])
    second = run_step(model, inputs, None, [0, 2])
    assert compute_relative_error(second[0], first[0]) < 1e-6
    assert compute_relative_error(second[1], first[1]) > 1e-2


@for_each_family
def test_cached_step_computes_no_rays_and_skips_frozen_context(family, monkeypatch):
    model, inputs = make_model_and_inputs(family)
    cache = model.plan_caches(inputs, torch.float32).create_cache()
    run_step(model, inputs, cache, [0, 1])
    monkeypatch.delattr("wanview.models.latents.inputs.compute_plucker_rays")
    ffn_calls = record_input_shapes(model.wan.blocks[0].ffn[0])
    run_step(model, inputs, cache, [1], step_index=1)
    expected = inputs.target.token_count if family.has_frozen_context else inputs.token_count
    assert [token_count for _, token_count in ffn_calls] == [expected]


@for_each_family
def test_cache_storage_equals_declared_size(family):
    model, inputs = make_model_and_inputs(family)
    plan = model.plan_caches(inputs, torch.float32)
    cache = plan.create_cache()
    for prompt_seed in (0, 1, 0):
        run_step(model, inputs, cache, [prompt_seed])
    prompt_entries = [entry for _, store in cache._prompt_stores for entry in store.values()]
    prompt_tensors = [getattr(entry, "blocks", entry) for entry in prompt_entries]
    entries = [*cache._results.values(), *prompt_tensors]
    stored_bytes = sum(tensor.untyped_storage().nbytes() for tensor in tree_leaves(entries))
    unused_bytes = 0
    if family.has_frozen_context:
        unused_bytes = 4 * inputs.context.token_count * model.config.dim
    assert stored_bytes == plan.total_bytes - unused_bytes - 4


@for_each_family
@pytest.mark.parametrize("use_caches", [False, True])
def test_peak_memory_is_within_estimate(family, use_caches):
    """The model has Wan 1.3B's proportions, at a sixth of its width."""
    model = make_tiny_model(replace(family, frames=17), dim=256, ffn_dim=1492)
    inputs = make_shot_inputs(model, make_shot(family, frame_count=17, size=(256, 192)))
    cache_sizes = model.plan_caches(inputs, torch.float32).sizes if use_caches else {}
    estimated_bytes = model.estimate_activation_bytes(inputs, torch.float32, batch_size=2)
    estimated_bytes += sum(cache_sizes.values())
    cache = InferenceCache(cache_sizes)
    peak_bytes = measure_peak_bytes(
        lambda: [run_step(model, inputs, cache, [0, 1]) for _ in range(2)]
    )
    ray_bytes = 12 * inputs.token_count * RAY_PATCH_DIM  # reserved for every family
    assert peak_bytes <= estimated_bytes < 2 * peak_bytes + ray_bytes


@for_each_family
def test_peak_memory_grows_at_most_linearly_with_tokens(family):
    """The model is so narrow that one head's score matrix would dominate its memory."""
    model = make_tiny_model(replace(family, frames=17))

    def measure_cached_step(size):
        inputs = make_shot_inputs(model, make_shot(family, frame_count=17, size=size))
        cache = model.plan_caches(inputs, torch.float32, prompt_count=1).create_cache()
        run_step(model, inputs, cache, [0])  # rays are computed in chunks, which would hide growth
        return measure_peak_bytes(lambda: run_step(model, inputs, cache, [0], step_index=1))

    assert measure_cached_step((320, 192)) <= 10 * measure_cached_step((96, 64))


@pytest.mark.parametrize("grad_mode", [torch.no_grad, torch.enable_grad])
def test_attention_with_qk_wider_than_v_is_exact_and_does_not_store_scores(grad_mode):
    with grad_mode():
        long_qk = make_random_tensor(1, 4096, 2, 64)
        long_v = make_random_tensor(1, 4096, 2, 32)
        score_bytes = 2 * 4096**2 * 4
        peak_bytes = measure_peak_bytes(lambda: compute_attention(long_qk, long_qk, long_v))
        assert peak_bytes < score_bytes / 10

        q = make_random_tensor(2, 300, 3, 16)
        k = make_random_tensor(2, 70, 3, 16, seed=1)
        v = make_random_tensor(2, 70, 3, 8, seed=2)
        probabilities = (torch.einsum("blne,bmne->bnlm", q, k) / 8**0.5).softmax(-1)
        expected = torch.einsum("bnlm,bmnd->blnd", probabilities, v)
        assert compute_relative_error(compute_attention(q, k, v), expected) < 1e-6
