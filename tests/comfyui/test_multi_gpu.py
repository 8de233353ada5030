"""The Multi-GPU node on gloo workers, against the same graph in one process."""

import gc
import os

import comfy.hooks
import comfy.memory_management
import comfy.model_management
import comfy.model_patcher
import comfy.utils
import nodes
import psutil
import pytest
import torch
from comfy.cli_args import LatentPreviewMethod
from comfy.cli_args import args as comfy_args
from comfy.ldm.modules import attention
from comfy_extras.nodes_easycache import EasyCacheNode
from comfy_extras.nodes_slg import SkipLayerGuidanceDiTSimple
from torch.torch_version import TorchVersion

from support import comfyui
from support.graphs import (
    load_as_patcher,
    make_node_inputs,
    record_batch_sizes,
    run_ksampler,
    run_shot_node,
    save_model_files,
)
from support.node_helpers import apply_lora, for_each_family, quantize_to_scaled_fp8, sample_latents
from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_lora,
    make_random_tensor,
    make_shot,
    make_tiny_model,
)
from wanview.model_loaders.state_dict_io import load_state_dict_lazy
from wanview.models import ModelError, ShotError
from wanview.nodes.integration.attachments import find_multi_gpu_config, get_cfg_replicas
from wanview.nodes.integration.multi_gpu import model_patching
from wanview.nodes.integration.multi_gpu.loaded_workers import find_loaded_workers
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
from wanview.nodes.model.multi_gpu import MAX_GPUS, MultiGPU
from wanview.nodes.shot.render import Render
from wanview.sampling.parallel.host.worker_pool import WorkerPool

pytestmark = pytest.mark.skipif(comfyui.DEVICE != "cpu", reason="needs as many GPUs as ranks")
FP8_NAME = "torch.float8_e4m3fn"
FROZEN_CONTEXT_MODEL = make_tiny_model(FAMILIES["frozen"])


@pytest.fixture(scope="module", autouse=True)
def _worker_cleanup():
    yield
    comfy.model_management.unload_all_models()


@pytest.fixture
def sent_requests(monkeypatch):
    """Every request to the workers, each as a list of one message per rank."""
    requests = []
    send_requests = WorkerPool.send_requests

    def record_and_send(pool, messages):
        requests.append(messages if isinstance(messages, list) else [messages] * len(pool))
        send_requests(pool, messages)

    monkeypatch.setattr(WorkerPool, "send_requests", record_and_send)
    return requests


def count_requests(requests, kind):
    return sum(messages[0].kind == kind for messages in requests)


def get_weight_fields(requests, name):
    return next(first.fields for first, *_ in requests if first.fields.get("name") == name)


def add_multi_gpu(patcher, world_size=2, **options):
    return MultiGPU.execute(patcher, max_gpus=world_size, **options)[0]


def sample_shot(model, patcher, **options):
    return sample_latents(*run_shot_node(model, patcher), **options)


def measure_error_on_workers(model, patcher, **multi_gpu_options):
    """Return the relative error of sampling on two workers against sampling in this process."""
    actual = sample_shot(model, add_multi_gpu(patcher, **multi_gpu_options))
    return compute_relative_error(actual, sample_shot(model, patcher))


@for_each_family
@pytest.mark.parametrize("world_size", [4, 3, 2])
def test_workers_match_single_process(world_size, family):
    """The model has two heads and six tokens per frame, so some of 3 or 4 ranks have no head."""
    model = make_tiny_model(family)
    patcher = load_as_patcher(model)
    lora_patcher = apply_lora(patcher, make_lora())
    cfg_scales = (2.5, 1)
    base_latents = {cfg: sample_shot(model, patcher, cfg=cfg) for cfg in cfg_scales}
    # Sampled last, so that the host's weights hold the LoRA when the workers need them without it.
    lora_latents = {cfg: sample_shot(model, lora_patcher, cfg=cfg) for cfg in cfg_scales}
    assert compute_relative_error(lora_latents[2.5], base_latents[2.5]) > 1e-2
    sharded_patcher = add_multi_gpu(patcher, world_size, weights="sharded")
    for parallel_patcher, expected_latents in [
        (add_multi_gpu(patcher, world_size), base_latents),
        (apply_lora(sharded_patcher, make_lora()), lora_latents),
    ]:
        for cfg, expected in expected_latents.items():
            actual = sample_shot(model, parallel_patcher, cfg=cfg)
            assert compute_relative_error(actual, expected) < 1e-4


@pytest.mark.parametrize("weights", ["whole", "sharded"])
@pytest.mark.parametrize("name", ["fun", "lingbot", "frozen"])
def test_fp8_weights_are_sent_in_fp8(name, weights, sent_requests):
    model = make_tiny_model(FAMILIES[name])
    patcher = apply_lora(load_as_patcher(model, "fp8_e4m3fn"), make_lora())
    patcher.set_model_compute_dtype(torch.float32)
    assert measure_error_on_workers(model, patcher, weights=weights) < 1e-4
    assert get_weight_fields(sent_requests, "wan.blocks.1.ffn.0.weight")["dtype"] == FP8_NAME


def test_fp8_weight_dtype_reaches_workers_under_dynamic_vram(monkeypatch, sent_requests):
    model = make_tiny_model(FAMILIES["fun"])
    with monkeypatch.context() as patch:
        patch.setattr(comfy.memory_management, "aimdo_enabled", True)
        patch.setattr(comfy.utils, "load_safetensors", load_state_dict_lazy)  # it needs a GPU
        patch.setattr(comfy.model_patcher.CoreModelPatcher, "is_dynamic", lambda _: True)
        dynamic_patcher = load_as_patcher(model, "fp8_e4m3fn")
    assert dynamic_patcher.model.diffusion_model.blocks[1].ffn[0].weight.dtype == torch.float32
    patcher = load_as_patcher(model, "fp8_e4m3fn")
    for item in (dynamic_patcher, patcher):
        item.set_model_compute_dtype(torch.float32)
    actual = sample_shot(model, add_multi_gpu(dynamic_patcher))
    assert compute_relative_error(actual, sample_shot(model, patcher)) < 1e-4
    assert get_weight_fields(sent_requests, "wan.blocks.1.ffn.0.weight")["dtype"] == FP8_NAME


@pytest.mark.parametrize("is_scaled", [False, True])
def test_workers_multiply_in_fp8_where_comfyui_does(is_scaled, monkeypatch, sent_requests):
    model = make_tiny_model(FAMILIES["fun"])
    filename = save_model_files(model)
    if is_scaled:
        quantize_to_scaled_fp8(filename, model.config, ["blocks.1.ffn.0"], input_scale=0.03)
    weight_dtype = "default" if is_scaled else "fp8_e4m3fn_fast"
    upcast = sample_shot(model, LoadModel.execute(filename, weight_dtype)[0], steps=1, cfg=1)
    monkeypatch.setattr(comfy.model_management, "supports_fp8_compute", lambda *_: True)
    patcher = LoadModel.execute(filename, weight_dtype)[0]
    expected = sample_shot(model, patcher, steps=1, cfg=1)
    actual = sample_shot(model, add_multi_gpu(patcher, weights="sharded"), steps=1, cfg=1)
    assert compute_relative_error(actual, expected) < compute_relative_error(upcast, expected) / 3
    fields = get_weight_fields(sent_requests, "wan.blocks.1.ffn.0.weight")
    assert fields["input_scale"] == pytest.approx(0.03 if is_scaled else 1)


# A stand-in for SageAttention, whose kernels need a GPU. Halving the output shows where it ran.
SAGE_ATTENTION_SOURCE = """
from torch.nn.functional import scaled_dot_product_attention

def sageattn(q, k, v, **options):
    return scaled_dot_product_attention(q, k, v) / 2
"""


def test_workers_run_sage_attention_in_same_calls_as_host(monkeypatch, tmp_path):
    model = make_tiny_model(FAMILIES["fun"])
    patcher = load_as_patcher(model)
    exact = sample_shot(model, patcher)
    (tmp_path / "sageattention.py").write_text(SAGE_ATTENTION_SOURCE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    comfy.model_management.unload_all_models()  # the next workers inherit that path

    def attention_sage(*args, **kwargs):
        return attention.attention_pytorch(*args, **kwargs) / 2

    monkeypatch.setattr(attention, "optimized_attention", attention_sage)
    assert compute_relative_error(sample_shot(model, patcher), exact) > 1e-2
    assert measure_error_on_workers(model, patcher, split="sequence") < 1e-4


def test_unknown_attention_function_and_old_torch_are_rejected_by_name(monkeypatch):
    def radial_attention(*args, **kwargs):
        raise AssertionError("a rejected function was called")

    patcher = load_as_patcher(FROZEN_CONTEXT_MODEL)
    monkeypatch.setattr(attention, "optimized_attention", radial_attention)
    with pytest.raises(ShotError, match="cannot run the attention function radial_attention"):
        sample_shot(FROZEN_CONTEXT_MODEL, add_multi_gpu(patcher))
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.7.1+cu126"))
    with pytest.raises(ModelError, match=r"needs torch 2\.8 or later, and this is 2\.7\.1"):
        add_multi_gpu(patcher)


def test_scaled_fp8_and_replaced_weights_reach_workers():
    model = FROZEN_CONTEXT_MODEL
    replaced = {
        "blocks.0.modulation": make_random_tensor(1, 6, 64),
        "head.head.bias": make_random_tensor(64),
    }
    filename = save_model_files(model, replaced=replaced)
    quantize_to_scaled_fp8(filename, model.config, ["blocks.0.ffn.0", "blocks.1.self_attn.v"])
    patcher = ApplyAdapter.execute(LoadModel.execute(filename, "default")[0], filename)[0]
    patcher = apply_lora(patcher, make_lora())
    assert measure_error_on_workers(model, patcher, weights="sharded") < 1e-4


def test_workers_match_host_in_bfloat16():
    patcher = load_as_patcher(FROZEN_CONTEXT_MODEL)
    patcher.set_model_compute_dtype(torch.bfloat16)
    assert measure_error_on_workers(FROZEN_CONTEXT_MODEL, patcher, split="sequence") < 2e-2


def test_host_without_free_memory_loads_no_weights_and_batches_cfg_branches(
    monkeypatch, sent_requests
):
    def get_free_memory(device=None, torch_free_too=False):
        return (0, 0) if torch_free_too else 0

    patcher = apply_lora(load_as_patcher(FROZEN_CONTEXT_MODEL), make_lora())
    sampler_inputs = run_shot_node(FROZEN_CONTEXT_MODEL, add_multi_gpu(patcher))
    host_batch_sizes = record_batch_sizes(patcher)
    monkeypatch.setattr(comfy.model_management, "get_free_memory", get_free_memory)
    monkeypatch.setattr(comfy.model_management, "load_models_gpu", None)
    run_ksampler(*sampler_inputs)
    steps = [messages for messages in sent_requests if messages[0].kind == "step"]
    text_indices = [[message.fields["text_indices"] for message in step] for step in steps]
    assert text_indices == [[[0], [1]]] * 3
    assert {name for step in steps for name in step[0].tensors} == {"noisy", "timestep"}
    assert count_requests(sent_requests, "text") == 2
    assert host_batch_sizes == []
    assert patcher.loaded_size() == 0
    assert patcher.backup == {}


def test_new_seed_prompt_cameras_or_window_resends_no_weights(sent_requests):
    model = make_tiny_model(FAMILIES["fun22"])
    inputs = make_node_inputs(model, shot=make_shot(model.family, 21), steps=4, window=13)
    parallel_inputs = inputs | {
        name: add_multi_gpu(inputs[name]) for name in ("model", "low_noise_model")
    }
    actual = Render.execute(**parallel_inputs)[0]
    assert compute_relative_error(actual, Render.execute(**inputs)[0]) < 1e-4
    assert count_requests(sent_requests, "build") == 2
    assert count_requests(sent_requests, "open") == 4

    sent_requests.clear()
    other_shot = make_shot(model.family, 13, (32, 32))
    changed_inputs = {
        "seed": 5,
        "positive": comfyui.make_conditioning(make_random_tensor(1, 12, 32)),
        "cameras": other_shot.target,
        "views": {"view0": other_shot.views[0]},
    }
    Render.execute(**parallel_inputs | changed_inputs)
    assert count_requests(sent_requests, "step") > 0
    assert count_requests(sent_requests, "build") == 0
    with pytest.raises(ModelError, match="same max_gpus"):
        Render.execute(**parallel_inputs | {"model": add_multi_gpu(inputs["model"], world_size=3)})


def test_changed_lora_replaces_model_on_workers():
    patcher = add_multi_gpu(load_as_patcher(FROZEN_CONTEXT_MODEL))
    results = []
    for seed in (0, 1):
        results.append(sample_shot(FROZEN_CONTEXT_MODEL, apply_lora(patcher, make_lora(seed))))
        assert len(find_loaded_workers().engine.loaded_models) == 1
    assert compute_relative_error(*results) > 1e-2


def test_batch_with_guidance_interval_and_easycache_matches_single_process():
    patcher, positive, negative, latent = run_shot_node(FROZEN_CONTEXT_MODEL)
    latent = nodes.RepeatLatentBatch().repeat(latent, 3)[0]
    negative = nodes.ConditioningSetTimestepRange().set_range(negative, 0.3, 0.7)[0]
    patcher = EasyCacheNode.execute(patcher, 0.5, 0.7, 1.0, False)[0]
    options = {"steps": 8, "sampler": "dpmpp_2m"}
    actual = sample_latents(add_multi_gpu(patcher), positive, negative, latent, **options)
    expected = sample_latents(patcher, positive, negative, latent, **options)
    assert compute_relative_error(actual, expected) < 1e-4


def add_attention_override(patcher):
    patcher.model_options["transformer_options"]["optimized_attention_override"] = print


def add_tensor_subclass_weight(patcher):
    layer = patcher.model.diffusion_model.head.head
    layer.weight = torch.nn.Parameter(layer.weight.as_subclass(type("GGML", (torch.Tensor,), {})))


# Each function either modifies the patcher in place or returns a patched clone.
UNSUPPORTED_PATCHES = {
    "optimized_attention_override": add_attention_override,
    "patches_replace": lambda patcher: SkipLayerGuidanceDiTSimple.execute(patcher, 0, 1, "0", "")[
        0
    ],
    "head.head": lambda patcher: patcher.add_object_patch(
        "diffusion_model.head.head", torch.nn.ReLU()
    ),
    "bypass_lora": lambda patcher: patcher.set_injections("bypass_lora", []),
    "torch.compile": lambda patcher: patcher.add_wrapper_with_key(
        "apply_model", "torch.compile", print
    ),
    "GGML": add_tensor_subclass_weight,
}


@pytest.mark.parametrize("name", UNSUPPORTED_PATCHES)
def test_patch_that_workers_cannot_receive_is_rejected_by_name(name):
    patcher = add_multi_gpu(load_as_patcher(FROZEN_CONTEXT_MODEL))
    patcher, *shot_outputs = run_shot_node(FROZEN_CONTEXT_MODEL, patcher)
    patcher = UNSUPPORTED_PATCHES[name](patcher) or patcher
    with pytest.raises(ShotError, match=f"cannot send .*{name}"):
        run_ksampler(patcher, *shot_outputs)


def test_conditioning_with_hooks_is_rejected():
    hooks = comfy.hooks.create_hook_lora(make_lora(), 1.0, 0.0)
    positive = [[make_random_tensor(1, 12, 32), {"hooks": hooks}]]
    patcher = add_multi_gpu(load_as_patcher(FROZEN_CONTEXT_MODEL))
    with pytest.raises(ShotError, match="cannot send the patch hooks"):
        run_ksampler(*run_shot_node(FROZEN_CONTEXT_MODEL, patcher, positive=positive))


def test_render_sends_previews_and_reuses_workers_after_cancel(monkeypatch, sent_requests):
    inputs = make_node_inputs(FROZEN_CONTEXT_MODEL, steps=4)
    parallel_inputs = inputs | {"model": add_multi_gpu(inputs["model"])}
    send_requests = WorkerPool.send_requests
    preview_sizes = []

    def cancel_during_third_step(pool, messages):
        send_requests(pool, messages)
        if sent_requests[-1][0].kind == "step" and count_requests(sent_requests, "step") == 3:
            comfy.model_management.interrupt_current_processing()

    def record_preview(completed, total, preview, **_):
        preview_sizes.append(preview[1].size)

    monkeypatch.setattr(WorkerPool, "send_requests", cancel_during_third_step)
    monkeypatch.setattr(comfy_args, "preview_method", LatentPreviewMethod.Latent2RGB)
    monkeypatch.setattr(comfy.utils, "PROGRESS_BAR_HOOK", record_preview)
    with pytest.raises(comfy.model_management.InterruptProcessingException):
        Render.execute(**parallel_inputs)
    assert preview_sizes == [(6, 4)] * 2
    assert sent_requests[-1][0].kind == "close"

    workers = find_loaded_workers()
    actual = Render.execute(**parallel_inputs)[0]
    assert find_loaded_workers() is workers
    assert count_requests(sent_requests, "build") == 1
    assert compute_relative_error(actual, Render.execute(**inputs)[0]) < 1e-4


def test_workers_restart_after_crash_and_unload_once_model_is_released():
    def request_memory():  # as ComfyUI does for a VAE that does not fit
        comfy.model_management.free_memory(1e15, torch.device("cpu"))

    patcher = add_multi_gpu(load_as_patcher(FROZEN_CONTEXT_MODEL))
    expected = sample_shot(FROZEN_CONTEXT_MODEL, patcher)
    crashed_workers = find_loaded_workers()
    crashed_workers.engine.pool.workers[0].process.kill()
    assert torch.equal(sample_shot(FROZEN_CONTEXT_MODEL, patcher), expected)
    restarted_workers = find_loaded_workers()
    request_memory()
    assert restarted_workers is not crashed_workers
    assert find_loaded_workers() is restarted_workers

    del patcher
    gc.collect()
    request_memory()
    assert find_loaded_workers() is None
    process_ids = [worker.process.pid for worker in restarted_workers.engine.pool.workers]
    assert not any(map(psutil.pid_exists, process_ids))


def test_node_reports_plan_and_limits_worker_count():
    patcher = load_as_patcher(FROZEN_CONTEXT_MODEL)
    output = MultiGPU.execute(patcher, max_gpus=MAX_GPUS)
    assert output.ui.value.startswith("4 workers: CFG split 2 x sequence split 2")
    assert len(find_multi_gpu_config(output[0]).devices) == 4
    assert find_multi_gpu_config(patcher) is None
    assert add_multi_gpu(patcher, world_size=1) is patcher
    with pytest.raises(ModelError, match="already split"):
        add_multi_gpu(output[0])


def test_node_without_nccl_falls_back_to_builtin_cfg_split(monkeypatch):
    devices = [torch.device("cpu"), torch.device("cpu", 1)]  # two names for the same CPU
    monkeypatch.setattr(model_patching, "_has_collectives", lambda device: False)
    monkeypatch.setattr(comfy.model_management, "get_all_torch_devices", lambda **_: devices)
    model = make_tiny_model(FAMILIES["omni"])
    patcher = load_as_patcher(model)
    output = MultiGPU.execute(patcher, max_gpus=2)
    assert "no NCCL" in output.ui.value
    (replica,) = get_cfg_replicas(output[0])
    expected = sample_shot(model, patcher)
    primary_batch_sizes = record_batch_sizes(patcher)
    replica_batch_sizes = record_batch_sizes(replica)
    assert compute_relative_error(sample_shot(model, output[0]), expected) < 1e-4
    # A single device would batch the two CFG branches.
    assert primary_batch_sizes + replica_batch_sizes == [1] * 6
