"""Cache declarations: selection under a memory budget, and invalidation by executor patches."""

from dataclasses import replace

import pytest
import torch

from support.tiny_models import (
    FAMILIES,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.models import BlockExecutor
from wanview.models.caching.activation_reuse import FIRST_SELF_ATTENTION, PROMPT_KV
from wanview.models.caching.context_kv import CONTEXT_KV
from wanview.models.caching.planner import CachePriority, CacheSpec, plan_caches
from wanview.models.transformer.executor import ExecutorPatch


def test_plan_caches_skips_cache_that_exceeds_remaining_budget():
    specs = [CacheSpec("a", 5), CacheSpec("b", 4), CacheSpec("c", 2)]
    assert plan_caches(specs, torch.uint8, budget_bytes=7).sizes == {"a": 5, "c": 2}
    assert plan_caches(specs[:1], torch.uint8, budget_bytes=-1).sizes == {}


def test_plan_caches_allocates_by_priority_and_does_not_reserve_opportunistic_caches():
    specs = [
        CacheSpec("opportunistic", 1, CachePriority.OPPORTUNISTIC),
        CacheSpec("camera", 2, CachePriority.CAMERA),
        CacheSpec("context", 4, CachePriority.CONTEXT),
    ]
    plan = plan_caches(specs, torch.float16)
    assert list(plan.sizes.items()) == [("context", 8), ("camera", 4), ("opportunistic", 2)]
    assert (plan.total_bytes, plan.reserved_bytes) == (14, 12)
    assert plan_caches(specs, torch.float16, budget_bytes=8).sizes == {"context": 8}


def test_shard_fraction_scales_only_sharded_caches_and_rounds_up():
    specs = [CacheSpec("sharded", 10), CacheSpec("replicated", 10, is_sharded=False)]
    plan = plan_caches(specs, torch.uint8, shard_fraction=0.25)
    assert plan.sizes == {"sharded": 3, "replicated": 10}


def test_plan_warns_only_about_dropped_caches_that_declare_a_warning():
    specs = [
        CacheSpec("selected", 1, warning="selected is missing"),
        CacheSpec("dropped", 9, warning="dropped is missing"),
        CacheSpec("dropped without warning", 9),
    ]
    assert plan_caches(specs, torch.uint8, budget_bytes=5).warnings == ("dropped is missing",)


def test_create_cache_enables_selected_caches_for_prompt_count_prompts():
    specs = [CacheSpec("selected", 1), CacheSpec("dropped", 9)]
    cache = plan_caches(specs, torch.uint8, budget_bytes=5, prompt_count=1).create_cache()
    assert cache.enabled_names == {"selected"}
    assert len(cache.get_prompt_stores("selected", torch.zeros(1, 2, 3))) == 1
    assert cache.get_prompt_stores("selected", torch.ones(1, 2, 3)) == []


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_declared_caches_have_unique_names_and_match_prompt_count_and_context(family):
    model = make_tiny_model(family)
    inputs = make_shot_inputs(model, make_shot(family))
    names = [spec.name for spec in model.declare_caches(inputs)]
    assert len(set(names)) == len(names)
    assert (CONTEXT_KV in names) == family.has_frozen_context
    single_prompt_names = {spec.name for spec in model.declare_caches(inputs, prompt_count=1)}
    assert set(names) - single_prompt_names == {FIRST_SELF_ATTENTION}


def test_context_reuse_warns_when_its_cache_does_not_fit():
    model = replace(make_tiny_model(FAMILIES["recam"]), context_refresh_interval=3)
    inputs = make_shot_inputs(model, make_shot(model.family))
    assert model.plan_caches(inputs, torch.float32).warnings == ()
    (warning,) = model.plan_caches(inputs, torch.float32, budget_bytes=0).warnings
    assert "KV cache does not fit in memory" in warning


@pytest.mark.parametrize(
    ("patches", "expected_recomputed"),
    [
        (ExecutorPatch.NONE, set()),
        (ExecutorPatch.ATTENTION, {FIRST_SELF_ATTENTION}),
        (ExecutorPatch.BLOCKS, {FIRST_SELF_ATTENTION, PROMPT_KV, CONTEXT_KV}),
    ],
)
def test_executor_patches_bypass_the_caches_that_they_invalidate(patches, expected_recomputed):
    model = make_tiny_model(FAMILIES["frozen"])
    inputs = make_shot_inputs(model, make_shot(model.family))
    cache = model.plan_caches(inputs, torch.float32).create_cache()
    executor = BlockExecutor()
    executor.patches = patches
    noisy = make_random_tensor(1, *inputs.latent_shape)

    def run_step(timestep, prompt_seed):
        prompt = make_model_prompt(model, prompt_seed)
        model.predict_velocity(noisy, torch.tensor([timestep]), prompt, inputs, cache, executor)

    # After one full step, the second CFG branch of the next step can use all three caches.
    for timestep, prompt_seed in [(900.0, 0), (900.0, 1), (800.0, 0)]:
        run_step(timestep, prompt_seed)
    recomputed = set()

    def record_context_tokens(_, args):
        if args[0].shape[1] > inputs.target.token_count:
            recomputed.add(CONTEXT_KV)

    block = model.wan.blocks[0]
    block.self_attn.q.register_forward_pre_hook(lambda *_: recomputed.add(FIRST_SELF_ATTENTION))
    block.cross_attn.k.register_forward_pre_hook(lambda *_: recomputed.add(PROMPT_KV))
    block.ffn[0].register_forward_pre_hook(record_context_tokens)
    run_step(800.0, prompt_seed=1)
    assert recomputed == expected_recomputed
