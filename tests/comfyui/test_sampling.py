"""A shot under ComfyUI's samplers: wrong connections, other nodes' patches, memory and Cancel."""

import comfy.model_management
import comfy.model_patcher
import comfy.utils
import nodes
import pytest
import torch
from comfy.cli_args import LatentPreviewMethod
from comfy.cli_args import args as comfy_args
from comfy_extras.nodes_easycache import EasyCacheNode
from comfy_extras.nodes_slg import SkipLayerGuidanceDiTSimple

from support import comfyui
from support.graphs import (
    load_as_patcher,
    make_node_inputs,
    record_batch_sizes,
    run_ksampler,
    run_shot_node,
    save_model_files,
)
from support.node_helpers import (
    for_each_family,
    load_with_builtin_loader,
    record_results,
    sample_latents,
)
from support.tiny_models import (
    FAMILIES,
    IMAGE_SIZE,
    compute_relative_error,
    make_random_images,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.camera import orbit
from wanview.models import ModelError, Shot, ShotError, View
from wanview.models.caching.activation_reuse import FIRST_SELF_ATTENTION, PROMPT_KV
from wanview.models.caching.context_kv import CONTEXT_KV
from wanview.models.caching.planner import CachePlan
from wanview.nodes.integration.attachments import get_layer_patchers
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
from wanview.nodes.shot.render import Decode, Render

FROZEN_CONTEXT_MODEL = make_tiny_model(FAMILIES["frozen"])


@pytest.fixture
def created_caches(monkeypatch):
    """The cache of every sampling session, in order of creation."""
    return record_results(monkeypatch, CachePlan, "create_cache")


def limit_free_memory(monkeypatch, free_bytes):
    """Make every patcher report `free_bytes` beyond ComfyUI's own reserve."""
    reported_bytes = free_bytes + comfy.model_management.extra_reserved_memory()
    patcher_class = comfy.model_patcher.CoreModelPatcher
    monkeypatch.setattr(patcher_class, "get_free_memory", lambda *_: reported_bytes)


@for_each_family
def test_miswired_sampler_raises_before_any_forward_pass(family):
    model = make_tiny_model(family)
    inputs = make_node_inputs(model)
    patcher, positive, negative, latent = run_shot_node(model)
    builtin_patcher = load_with_builtin_loader(save_model_files(model))
    other_family = FAMILIES["orbit" if family.name == "omni_view" else "omni"]
    other_patcher = load_as_patcher(make_tiny_model(other_family))
    wrong_latent = {"samples": torch.zeros(1, 16, 2, 4, 6)}
    batch_sizes = list(map(record_batch_sizes, (patcher, builtin_patcher, other_patcher)))
    for sampler_inputs, expected_message in [
        ((builtin_patcher, positive, negative, latent), "model did not come from WanView Shot"),
        ((patcher, inputs["positive"], negative, latent), "positive conditioning did not come"),
        ((patcher, positive, inputs["negative"], latent), "negative conditioning did not come"),
        ((inputs["model"], inputs["positive"], inputs["negative"], latent), "has no cameras"),
        ((other_patcher, positive, negative, latent), "prepared for another model"),
        ((patcher, positive, negative, wrong_latent), "Sample the latent that Shot outputs"),
    ]:
        with pytest.raises(ShotError, match=expected_message):
            run_ksampler(*sampler_inputs)
    assert batch_sizes == [[], [], []]
    with pytest.raises(ShotError, match="did not come from WanView Shot"):
        Decode.execute(wrong_latent, inputs["vae"])


def test_decode_rejects_shot_latent_sampled_without_shot_conditioning():
    inputs = make_node_inputs(FROZEN_CONTEXT_MODEL)
    *_, latent = run_shot_node(FROZEN_CONTEXT_MODEL)
    builtin_patcher = load_with_builtin_loader(save_model_files(FROZEN_CONTEXT_MODEL))
    sampled = run_ksampler(builtin_patcher, inputs["positive"], inputs["negative"], latent)
    with pytest.raises(ShotError, match="not sampled with its shot"):
        Decode.execute(sampled, inputs["vae"])


def test_incompatible_models_are_rejected_before_sampling():
    model = make_tiny_model(FAMILIES["orbit"])
    filename = save_model_files(model)
    other_filename = save_model_files(make_tiny_model(FAMILIES["orbit"], seed=3))
    base = LoadModel.execute(filename, "default")[0]
    vae = comfyui.load_vae(comfyui.import_comfyui())
    vae.latent_channels = 48
    for overrides, expected_message in [
        ({"patcher": base}, "no camera layers"),
        ({"clip_vision": None}, "needs CLIP vision. Load clip_vision_h"),
        ({"vae": vae}, "Load wan_2.1_vae"),
        ({"positive": comfyui.make_conditioning(torch.ones(1, 77, 768))}, "dimension 768"),
    ]:
        with pytest.raises((ShotError, ModelError), match=expected_message):
            run_shot_node(model, **overrides)
    with pytest.raises(ModelError, match="for another base"):
        ApplyAdapter.execute(base, other_filename)
    with pytest.raises(ModelError, match="already has an adapter"):
        ApplyAdapter.execute(load_as_patcher(model), filename)


def test_wrapper_that_skips_forward_pass_is_detected():
    patcher, *shot_outputs = run_shot_node(FROZEN_CONTEXT_MODEL)
    patcher.set_model_unet_function_wrapper(lambda apply_model, arguments: arguments["input"])
    with pytest.raises(ShotError, match="never read the shot"):
        run_ksampler(patcher, *shot_outputs)


@for_each_family
def test_identity_attention_override_runs_in_every_block_with_same_result(family):
    patcher, *shot_outputs = run_shot_node(make_tiny_model(family))
    expected = sample_latents(patcher, *shot_outputs)
    block_indices = set()

    def run_attention(attention_function, *args, **kwargs):
        block_indices.add(kwargs["transformer_options"]["block_index"])
        return attention_function(*args, **kwargs)

    patcher.model_options["transformer_options"]["optimized_attention_override"] = run_attention
    assert compute_relative_error(sample_latents(patcher, *shot_outputs), expected) < 1e-5
    assert block_indices == {0, 1}


@for_each_family
def test_identity_block_replacement_runs_every_step_with_same_result(family):
    patcher, *shot_outputs = run_shot_node(make_tiny_model(family))
    expected = sample_latents(patcher, *shot_outputs)
    calls = []

    def run_block(arguments, extra_options):
        calls.append(arguments["img"].shape)
        return extra_options["original_block"](arguments)

    patcher.set_model_patch_replace(run_block, "dit", "double_block", 1)
    assert compute_relative_error(sample_latents(patcher, *shot_outputs), expected) < 1e-5
    assert len(calls) == 3


def test_skip_layer_guidance_gives_same_result_with_and_without_caches(monkeypatch):
    patcher, *shot_outputs = run_shot_node(FROZEN_CONTEXT_MODEL)
    guided_patcher = SkipLayerGuidanceDiTSimple.execute(patcher, 0.0, 0.6, "0", "")[0]
    unguided = sample_latents(patcher, *shot_outputs, steps=5)
    cached = sample_latents(guided_patcher, *shot_outputs, steps=5)
    limit_free_memory(monkeypatch, 0)
    uncached = sample_latents(guided_patcher, *shot_outputs, steps=5)
    assert compute_relative_error(cached, uncached) < 1e-5
    assert compute_relative_error(cached, unguided) > 1e-3


@for_each_family
def test_easycache_added_after_shot_skips_steps_with_bounded_error(family):
    patcher, *shot_outputs = run_shot_node(make_tiny_model(family))
    expected = sample_latents(patcher, *shot_outputs, steps=12)
    batch_sizes = record_batch_sizes(patcher)
    easycache_patcher = EasyCacheNode.execute(patcher, 3.0, 0.0, 1.0, False)[0]
    actual = sample_latents(easycache_patcher, *shot_outputs, steps=12)
    assert 0 < len(batch_sizes) < 12
    assert compute_relative_error(actual, expected) < 0.3


@pytest.mark.parametrize("sampler", ["uni_pc", "dpmpp_2m", "heun", "euler_ancestral"])
def test_builtin_sampler_gives_same_result_with_and_without_caches(
    sampler, monkeypatch, created_caches
):
    sampler_inputs = run_shot_node(FROZEN_CONTEXT_MODEL)
    batch_sizes = record_batch_sizes(sampler_inputs[0])
    cached = sample_latents(*sampler_inputs, sampler=sampler)
    assert CONTEXT_KV in created_caches[0].enabled_names
    assert set(batch_sizes) == {2}

    batch_sizes.clear()
    limit_free_memory(monkeypatch, 0)
    uncached = sample_latents(*sampler_inputs, sampler=sampler)
    assert compute_relative_error(uncached, cached) < 1e-5
    assert created_caches[1].enabled_names == set()
    assert set(batch_sizes) == {1}


def test_batched_prediction_matches_individual_items():
    inputs = make_node_inputs(FROZEN_CONTEXT_MODEL)
    texts = torch.cat([inputs[name][0][0] for name in ("positive", "negative")])
    noisy = torch.randn(2, 16, 3, 4, 6, generator=torch.Generator().manual_seed(0))

    def predict_items(indices):
        conditioning = comfyui.make_conditioning(texts[indices])
        patcher, positive, *_ = run_shot_node(FROZEN_CONTEXT_MODEL, positive=conditioning)
        return comfyui.predict_velocity(patcher, positive, noisy[indices], 600.0, call_count=2)

    individual = torch.cat([predict_items([0]), predict_items([1])])
    assert compute_relative_error(predict_items([0, 1]), individual) < 1e-5


def test_decode_of_batch_returns_one_camera_per_frame():
    patcher, positive, negative, latent = run_shot_node(FROZEN_CONTEXT_MODEL)
    latent = nodes.RepeatLatentBatch().repeat(latent, 2)[0]
    sampled = run_ksampler(patcher, positive, negative, latent)
    vae = make_node_inputs(FROZEN_CONTEXT_MODEL)["vae"]
    frames, _, cameras, fps = Decode.execute(sampled, vae).args
    assert len(frames) == len(cameras) == 18
    assert fps == 16


def test_sampling_leaves_no_state_for_next_shot():
    shot = Shot(orbit(9, size=IMAGE_SIZE, sweep=-40), (View(make_random_images(1, seed=9)),))
    expected = sample_latents(*run_shot_node(FROZEN_CONTEXT_MODEL, shot=shot))
    patcher = load_as_patcher(FROZEN_CONTEXT_MODEL)
    run_ksampler(*run_shot_node(FROZEN_CONTEXT_MODEL, patcher))
    actual = sample_latents(*run_shot_node(FROZEN_CONTEXT_MODEL, patcher, shot))
    assert torch.equal(actual, expected)


def test_memory_requested_from_comfyui_covers_context_tokens_and_caches(monkeypatch):
    views = tuple(
        View(make_random_images(1, seed=index), orbit(1, size=IMAGE_SIZE, azimuth=9 * index))
        for index in range(32)
    )
    shot = Shot(orbit(1, size=IMAGE_SIZE), views)
    patcher, *shot_outputs = run_shot_node(FROZEN_CONTEXT_MODEL, shot=shot)
    load_requests = []
    load_models_gpu = comfy.model_management.load_models_gpu

    def record_load(patchers, **options):
        load_requests.append((patchers, options))
        return load_models_gpu(patchers, **options)

    monkeypatch.setattr(comfy.model_management, "load_models_gpu", record_load)
    run_ksampler(patcher, *shot_outputs)
    loaded_patchers, load_options = load_requests[0]

    inputs = make_shot_inputs(FROZEN_CONTEXT_MODEL, shot)
    cache_sizes = FROZEN_CONTEXT_MODEL.plan_caches(inputs, torch.float32).sizes
    opportunistic_bytes = cache_sizes[FIRST_SELF_ATTENTION] + cache_sizes[PROMPT_KV]
    expected_bytes = FROZEN_CONTEXT_MODEL.estimate_activation_bytes(inputs, torch.float32)
    expected_bytes += sum(cache_sizes.values()) - opportunistic_bytes
    assert patcher.model.memory_required([1, *inputs.latent_shape]) < expected_bytes / 10
    assert expected_bytes <= load_options["minimum_memory_required"] < 1.1 * expected_bytes
    assert loaded_patchers[1].model is get_layer_patchers(patcher)[0].model


def test_only_caches_that_fit_in_free_memory_are_enabled(monkeypatch, created_caches):
    model = FROZEN_CONTEXT_MODEL
    inputs = make_shot_inputs(model, make_shot(model.family))
    context_bytes = model.plan_caches(inputs, torch.float32).sizes[CONTEXT_KV]
    activation_bytes = model.estimate_activation_bytes(inputs, torch.float32)
    limit_free_memory(monkeypatch, activation_bytes + context_bytes)
    run_ksampler(*run_shot_node(model))
    assert created_caches[0].enabled_names == {CONTEXT_KV}


def test_render_sends_previews_and_frees_caches_after_cancel_and_completion(
    monkeypatch, created_caches
):
    inputs = make_node_inputs(FROZEN_CONTEXT_MODEL)
    updates = []

    def cancel_at_second_update(completed, total, preview, **_):
        is_cache_filled = bool(created_caches[-1]._results)
        updates.append((completed, total, preview[1].size, is_cache_filled))
        comfy.model_management.interrupt_current_processing(len(updates) == 2)

    monkeypatch.setattr(comfy_args, "preview_method", LatentPreviewMethod.Latent2RGB)
    monkeypatch.setattr(comfy.utils, "PROGRESS_BAR_HOOK", cancel_at_second_update)
    with pytest.raises(comfy.model_management.InterruptProcessingException):
        Render.execute(steps=4, **inputs)
    assert updates == [(1, 4, (6, 4), True), (2, 4, (6, 4), True)]
    Render.execute(steps=2, **inputs)
    assert [(cache._results, cache._prompt_stores) for cache in created_caches] == [({}, [])] * 2


def test_cfg_split_replica_has_independent_adapter_layers():
    patcher, *shot_outputs = run_shot_node(FROZEN_CONTEXT_MODEL)
    replica = patcher.deepclone_multigpu(patcher.load_device)
    layers = get_layer_patchers(patcher)[0].model
    assert layers is not get_layer_patchers(replica)[0].model
    expected = sample_latents(patcher, *shot_outputs)
    for parameter in layers.parameters():
        parameter.data = parameter.data * 0
    assert torch.equal(sample_latents(replica, *shot_outputs), expected)
