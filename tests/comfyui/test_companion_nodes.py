"""Other nodes' patches, options and conditions are either applied or rejected by name."""

from types import SimpleNamespace
from unittest import mock

import nodes
import pytest
import torch
from comfy.ldm.modules import attention
from comfy.patcher_extension import WrappersMP
from comfy_api.torch_helpers import set_torch_compile_wrapper
from comfy_extras import nodes_easycache, nodes_model_advanced
from comfy_extras.nodes_torch_compile import TorchCompileModel
from torch._dynamo.testing import CompileCounter

from support.graphs import record_batch_sizes, run_ksampler, run_shot_node
from support.node_helpers import sample_latents
from support.tiny_models import FAMILIES, compute_relative_error, make_tiny_model
from wanview.models import ShotError
from wanview.nodes.integration.attention import ATTENTION_CALL_KEY


def make_sampler_inputs(name="frozen", **config_overrides):
    return run_shot_node(make_tiny_model(FAMILIES[name], **config_overrides))


def fail_if_called(*args, **kwargs):
    raise AssertionError("a rejected patch was called")


def set_option(patcher, name, value):
    patcher.model_options["transformer_options"][name] = value


def replace_during_call(patcher, owner, name):
    """Replace `owner.name` only while the model runs, as MagCache and TeaCache do."""

    def call_model(apply_model, arguments):
        with mock.patch.object(owner, name, fail_if_called):
            return apply_model(arguments["input"], arguments["timestep"], **arguments["c"])

    patcher.set_model_unet_function_wrapper(call_model)


def add_model_input(patcher, name):
    def call_model(executor, *args, **kwargs):
        return executor(*args, **kwargs, **{name: torch.ones(1)})

    patcher.add_wrapper_with_key(WrappersMP.DIFFUSION_MODEL, "test", call_model)


UNSUPPORTED_PATCHES = {
    "attn1_patch": lambda patcher, _: patcher.set_model_attn1_patch(fail_if_called),
    "attn2_patch": lambda patcher, _: patcher.set_model_attn2_patch(fail_if_called),
    "double_block": lambda patcher, _: patcher.set_model_double_block_patch(fail_if_called),
    "new_patch": lambda patcher, _: patcher.set_model_patch(fail_if_called, "new_patch"),
    "attn2": lambda patcher, _: patcher.set_model_attn2_replace(fail_if_called, "middle", 0),
    "rope_options": lambda patcher, _: patcher.set_model_rope_options(2, 0, 2, 0, 1, 0),
    "context_handler": lambda patcher, _: patcher.model_options.update(context_handler=object()),
    "new_option": lambda patcher, _: set_option(patcher, "new_option", 0),
    "MagCache": lambda patcher, _: set_option(patcher, "magcache_thresh", 0.1),
    "forward_orig": lambda patcher, wan: replace_during_call(patcher, wan, "forward_orig"),
    "blocks.1.forward": lambda patcher, wan: replace_during_call(patcher, wan.blocks[1], "forward"),
    "blocks.0.forward": lambda _, wan: wan.blocks[0].register_forward_hook(fail_if_called),
    "new_input": lambda patcher, _: add_model_input(patcher, "new_input"),
}


@pytest.mark.parametrize("name", UNSUPPORTED_PATCHES)
def test_unsupported_patch_is_rejected_by_name(name):
    patcher, *shot_outputs = make_sampler_inputs()
    UNSUPPORTED_PATCHES[name](patcher, patcher.model.diffusion_model)
    with pytest.raises(ShotError, match=f"does not support .*{name}"):
        run_ksampler(patcher, *shot_outputs)


def test_replacement_of_bypassed_object_is_rejected_by_name():
    patcher, *shot_outputs = make_sampler_inputs()
    for name in ("forward_orig", "rope_embedder", "blocks.0.self_attn.forward", "blocks.1.norm2"):
        patched = patcher.clone()
        patched.add_object_patch(f"diffusion_model.{name}", fail_if_called)
        with pytest.raises(ShotError, match=f"model patch diffusion_model.{name}"):
            run_ksampler(patched, *shot_outputs)


def test_reverted_object_patch_is_not_rejected():
    patcher, *shot_outputs = make_sampler_inputs()
    expected = sample_latents(patcher, *shot_outputs)
    sibling = patcher.clone()
    sibling.add_object_patch("diffusion_model.blocks.0.self_attn.forward", fail_if_called)
    sibling.patch_model(load_weights=False)
    sibling.unpatch_model(unpatch_weights=False)
    assert torch.equal(sample_latents(patcher, *shot_outputs), expected)


def test_unknown_condition_is_rejected_by_name():
    patcher, positive, negative, latent = make_sampler_inputs()
    ((text, options),) = positive
    for name in ("concat_latent_image", "camera_conditions", "pose_video_latent", "new_condition"):
        with pytest.raises(ShotError, match=f"does not support the conditioning {name}"):
            run_ksampler(patcher, [[text, options | {name: torch.ones(1)}]], negative, latent)


def test_prompt_weighting_and_timestep_ranges_are_accepted():
    patcher, positive, negative, latent = make_sampler_inputs()
    expected = sample_latents(patcher, positive, negative, latent)
    (positive,) = nodes.ConditioningSetTimestepRange().set_range(positive, 0.0, 1.0)
    (positive,) = nodes.ConditioningSetMask().append(positive, torch.ones(1, 4, 6), "default", 1.0)
    actual = sample_latents(patcher, positive, negative, latent)
    assert compute_relative_error(actual, expected) < 1e-5


@pytest.mark.parametrize("node_name", ["LazyCacheNode", "ForecastCacheNode"])
def test_step_cache_skips_steps_with_bounded_error(node_name):
    node = getattr(nodes_easycache, node_name, None) or pytest.skip("not in this ComfyUI")
    patcher, *shot_outputs = make_sampler_inputs()
    expected = sample_latents(patcher, *shot_outputs, steps=12)
    batch_sizes = record_batch_sizes(patcher)
    settings = {item.id: item.default for item in node.define_schema().inputs[1:]}
    cached_patcher = node.execute(patcher, **settings | {"reuse_threshold": 3.0})[0]
    actual = sample_latents(cached_patcher, *shot_outputs, steps=12)
    assert 0 < len(batch_sizes) < 12
    assert compute_relative_error(actual, expected) < 0.3


@pytest.mark.parametrize("name", ["fun", "frozen", "crafter"])
def test_patched_cross_attention_receives_comfyui_arguments(name):
    """Like NAG, the patch attends to another prompt. It must then equal sampling that prompt."""
    patcher, positive, negative, latent = make_sampler_inputs(name)
    contexts = []
    recorder = patcher.clone()
    replacer = patcher.clone()
    for index, block in enumerate(patcher.model.diffusion_model.blocks):

        def record_context(x, context, forward=block.cross_attn.forward, **keywords):
            contexts.append(context)
            return forward(x, context, **keywords)

        def replace_context(x, context, forward=block.cross_attn.forward, **keywords):
            return forward(x, contexts[0], **keywords)

        key = f"diffusion_model.blocks.{index}.cross_attn.forward"
        recorder.add_object_patch(key, record_context)
        replacer.add_object_patch(key, replace_context)
    run_ksampler(recorder, negative, negative, latent, cfg=1)
    actual = sample_latents(replacer, positive, negative, latent, cfg=1)
    expected = sample_latents(patcher, negative, negative, latent, cfg=1)
    unpatched = sample_latents(patcher, positive, negative, latent, cfg=1)
    assert compute_relative_error(actual, expected) < 1e-5
    assert compute_relative_error(unpatched, expected) > 1e-3


@pytest.mark.parametrize("keys", [None, ["diffusion_model.blocks.0", "diffusion_model.blocks.1"]])
def test_compile_wrapper_compiles_stages_once_for_all_blocks_and_runs(keys):
    """ComfyUI's node compiles the whole transformer, and KJNodes' compiles each block."""
    torch.compiler.reset()
    patcher, *shot_outputs = make_sampler_inputs("fun", blocks=5)
    expected = sample_latents(patcher, *shot_outputs, cfg=1)
    counter = CompileCounter()
    set_torch_compile_wrapper(patcher, backend=counter, fullgraph=True, keys=keys)
    for _ in range(2):
        actual = sample_latents(patcher, *shot_outputs, cfg=1)
        assert compute_relative_error(actual, expected) < 1e-5
    assert counter.frame_count == 4  # AdaLN, a projection, the text query and the feed-forward


def test_compile_node_with_cuda_graph_backend_gives_same_result():
    torch.compiler.reset()
    patcher, *shot_outputs = make_sampler_inputs("fun")
    compiled_patcher = TorchCompileModel.execute(patcher, "cudagraphs")[0]
    actual = sample_latents(compiled_patcher, *shot_outputs, cfg=1)
    assert compute_relative_error(actual, sample_latents(patcher, *shot_outputs, cfg=1)) < 1e-5


def record_override_calls(patcher):
    """Add an attention override, and return a list of its query and key counts and keywords."""
    calls = []

    def run_attention(function, q, k, v, **keywords):
        calls.append((q.shape[1], k.shape[1], keywords))
        return function(q, k, v, **keywords)

    set_option(patcher, "optimized_attention_override", run_attention)
    return calls


def test_attention_override_receives_metadata_and_exact_flag_for_image_keys():
    patcher, *shot_outputs = make_sampler_inputs("fun")
    calls = record_override_calls(patcher)
    run_ksampler(patcher, *shot_outputs, steps=1)
    actual = []
    for _, key_count, keywords in calls:
        options = keywords["transformer_options"]
        call = options[ATTENTION_CALL_KEY]
        assert call.block_index == options["block_index"]
        assert (call.layout, options["grid_sizes"]) == ((3, 2, 3, 3), (3, 2, 3))
        is_exact = keywords.get("low_precision_attention") is False
        actual.append((call.block_index, call.kind, key_count, is_exact))
    block_calls = [("self", 18, False), ("text", 12, False), ("image", 257, True)]
    assert actual == [(index, *call) for index in (0, 1) for call in block_calls]


def make_recording_backend(key_counts):
    def run_attention(q, k, v, *args, **keywords):
        key_counts.add(k.shape[1])
        return attention.attention_pytorch(q, k, v, *args, **keywords)

    return run_attention


def test_global_backend_runs_on_all_but_image_keys(monkeypatch):
    """`--use-ck-attention` and `--use-sage-attention` select this function."""
    sampler_inputs = make_sampler_inputs("fun")
    expected = sample_latents(*sampler_inputs)
    key_counts = set()
    monkeypatch.setattr(attention, "optimized_attention", make_recording_backend(key_counts))
    assert compute_relative_error(sample_latents(*sampler_inputs), expected) < 1e-5
    assert key_counts == {18, 12}


@pytest.mark.skipif(not hasattr(attention, "ComfyAttention"), reason="not in this ComfyUI")
def test_checkpoint_backend_runs_in_its_layer_unless_a_node_selects_another():
    patcher, *shot_outputs = make_sampler_inputs("fun")
    key_counts = set()
    layer = patcher.model.diffusion_model.blocks[1].self_attn
    layer.comfy_attention.function = make_recording_backend(key_counts)
    node = nodes_model_advanced.ModelAttentionBackend
    expected = sample_latents(node.execute(patcher, "pytorch attention")[0], *shot_outputs)
    assert key_counts == set()
    assert compute_relative_error(sample_latents(patcher, *shot_outputs), expected) < 1e-5
    assert key_counts == {18}


def test_sparse_attention_gets_as_many_queries_as_keys_in_last_block(monkeypatch):
    sparse = pytest.importorskip("comfy_extras.nodes_sparse_attention")
    patcher, *shot_outputs = make_sampler_inputs("recam")
    expected = sample_latents(patcher, *shot_outputs, steps=1)
    sparse_shapes = []

    def run_kernel(q, k, v, **_):
        sparse_shapes.append(q.shape)
        qkv = (tensor.transpose(1, 2) for tensor in (q, k, v))
        return torch.nn.functional.scaled_dot_product_attention(*qkv).transpose(1, 2)

    # The kernel needs a GPU, and so do its conditions besides the shapes.
    monkeypatch.setattr(sparse, "ck", SimpleNamespace(sol_attn=run_kernel))
    monkeypatch.setattr(sparse, "_ineligible", lambda q, k, *_: q.shape != k.shape or None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (7, 0))
    selection = {"selection": "sol-attn"}
    patcher = sparse.BlockSparseAttention.execute(patcher, selection, 0.0, 1.0, min_tokens=0)[0]
    assert compute_relative_error(sample_latents(patcher, *shot_outputs, steps=1), expected) < 1e-5
    assert sparse_shapes == [(2, 2 * 21 * 6, 2, 32)] * 2  # 21 target and 21 context frames
