"""The encoding cache, the approximate options, and shots that exceed the device's memory."""

import comfy.model_management
import comfy.ops
import pytest
import torch
from comfy.cli_args import args as comfy_args
from comfy.ldm.modules import attention
from comfy_extras.nodes_easycache import EasyCacheNode

from support import comfyui
from support.graphs import load_as_patcher, make_node_inputs, run_ksampler, run_shot_node
from support.node_helpers import for_each_family, record_results, sample_latents
from support.stubs import StubClipVision
from support.tiny_models import (
    FAMILIES,
    PoolingCodec,
    compute_relative_error,
    make_random_images,
    make_shot,
    make_tiny_model,
)
from wanview.camera import orbit
from wanview.models import ShotError, View
from wanview.nodes.integration import encoding_cache
from wanview.nodes.integration.vae import CodecVAEWrapper
from wanview.nodes.model.demo import DemoModel, DemoPhotos
from wanview.nodes.model.reuse_context import ReuseContext
from wanview.nodes.shot.render import Render, ShotNode

requires_gpu = pytest.mark.skipif(comfyui.DEVICE == "cpu", reason="needs WANVIEW_TEST_DEVICE=cuda")


def test_views_are_reencoded_only_when_pixels_change(monkeypatch):
    model = make_tiny_model(FAMILIES["fun"])
    inputs = make_node_inputs(model)
    vae_calls = record_results(monkeypatch, inputs["vae"], "encode")
    clip_calls = record_results(monkeypatch, inputs["clip_vision"], "encode_image")
    ShotNode.execute(**inputs)
    inputs["cameras"] = make_shot(model.family, frame_count=13).target
    cached = sample_latents(*ShotNode.execute(**inputs).args[:4])
    assert len(vae_calls) == len(clip_calls) == 1

    new_encoders = {"vae": CodecVAEWrapper(PoolingCodec()), "clip_vision": StubClipVision()}
    uncached = sample_latents(*ShotNode.execute(**inputs | new_encoders).args[:4])
    assert torch.equal(cached, uncached)

    inputs["views"]["view0"].frames[0, 9, 9] = 1
    ShotNode.execute(**inputs)
    assert len(vae_calls) == len(clip_calls) == 2


def test_encoding_cache_evicts_least_recently_used_entry(monkeypatch):
    encoding = torch.zeros(100)
    monkeypatch.setattr(encoding_cache, "MAX_CACHE_BYTES", 2 * encoding.nbytes)
    encoder = PoolingCodec()
    encoded_seeds = []

    def encode_images(images):
        encoded_seeds.append(seed)
        return encoding

    for seed in (0, 1, 0, 2, 0, 1):
        encoding_cache.encode_with_cache(encoder, make_random_images(1, seed=seed), encode_images)
    assert encoded_seeds == [0, 1, 2, 1]


@for_each_family
def test_reuse_context_approximates_only_families_with_full_attention_context(family):
    patcher, *shot_outputs = run_shot_node(make_tiny_model(family))
    exact = sample_latents(patcher, *shot_outputs, steps=6)

    def sample_with_reuse(interval):
        return sample_latents(ReuseContext.execute(patcher, interval)[0], *shot_outputs, steps=6)

    assert torch.equal(sample_with_reuse(1), exact)
    error = compute_relative_error(sample_with_reuse(3), exact)
    if family in (FAMILIES["omni"], FAMILIES["recam"], FAMILIES["redirector"]):
        assert 1e-5 < error < 0.1
    else:
        assert error == 0


@pytest.mark.parametrize("name", ["orbit", "omni"])
def test_easycache_defaults_keep_demo_model_above_30_db(name):
    patcher, conditioning, vae = DemoModel.execute(name).args
    inputs = {
        "positive": conditioning,
        "negative": conditioning,
        "vae": vae,
        "views": {"view0": View(*DemoPhotos.execute(3).args)},
        "cameras": orbit(33, size=(64, 64)),
        "steps": 30,
    }
    easycache_patcher = EasyCacheNode.execute(patcher, 0.2, 0.15, 0.95, False)[0]
    exact = Render.execute(model=patcher, **inputs)[0]
    approximate = Render.execute(model=easycache_patcher, **inputs)[0]
    assert 0 < (approximate - exact).square().mean() < 1e-3


def test_patched_feed_forward_is_called_every_step():
    patcher, *shot_outputs = run_shot_node(make_tiny_model(FAMILIES["fun"]))
    expected = sample_latents(patcher, *shot_outputs)
    feed_forward = patcher.model.diffusion_model.blocks[0].ffn
    calls = []

    def run_feed_forward(x):
        calls.append(x.shape)
        return torch.nn.Sequential.forward(feed_forward, x)

    patcher.add_object_patch("diffusion_model.blocks.0.ffn.forward", run_feed_forward)
    assert compute_relative_error(sample_latents(patcher, *shot_outputs), expected) < 1e-5
    assert len(calls) == 3


@requires_gpu
@for_each_family
def test_fp8_fast_uses_fp8_matmuls_with_bounded_error(family, monkeypatch):
    monkeypatch.setattr(comfy_args, "fp32_unet", False)
    model = make_tiny_model(family, dim=256)
    expected = sample_latents(*run_shot_node(model, load_as_patcher(model, "fp8_e4m3fn")))
    products = record_results(monkeypatch, comfy.ops, "fp8_linear")
    actual = sample_latents(*run_shot_node(model, load_as_patcher(model, "fp8_e4m3fn_fast")))
    assert sum(product is not None for product in products) > 30
    assert 0 < compute_relative_error(actual, expected) < 0.15


@requires_gpu
@for_each_family
def test_sage_attention_is_used_only_for_supported_head_dim(family, monkeypatch):
    pytest.importorskip("sageattention")
    monkeypatch.setattr(comfy_args, "fp32_unet", False)
    sampler_inputs = run_shot_node(make_tiny_model(family, dim=256))
    expected = sample_latents(*sampler_inputs)
    outputs = record_results(monkeypatch, attention, "sageattn")
    monkeypatch.setattr(comfy_args, "use_sage_attention", True)
    monkeypatch.setattr(attention, "optimized_attention", attention.attention_sage)
    assert 0 < compute_relative_error(sample_latents(*sampler_inputs), expected) < 0.05
    assert {output.shape[-1] for output in outputs} == {128}


def test_out_of_memory_errors_list_remedies_and_leave_model_usable(monkeypatch):
    sampler_inputs = run_shot_node(make_tiny_model(FAMILIES["orbit"]))

    def raise_out_of_memory(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    patch_embedding = sampler_inputs[0].model.diffusion_model.patch_embedding
    hook = patch_embedding.register_forward_pre_hook(raise_out_of_memory)
    with pytest.raises(torch.OutOfMemoryError, match=r"36 tokens at 48x32 ran out .* normals off"):
        run_ksampler(*sampler_inputs)
    with monkeypatch.context() as patch:
        patch.setattr(comfy.model_management, "get_total_memory", lambda _: 1000)
        with pytest.raises(ShotError, match=r"needs about .* lower the cameras' width"):
            run_ksampler(*sampler_inputs)
    hook.remove()
    assert sample_latents(*sampler_inputs).isfinite().all()
