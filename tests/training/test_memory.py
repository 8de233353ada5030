"""Activation checkpointing, offloading and fp8, each compared with the plain computation."""

import os

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from support.memory import measure_peak_bytes
from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
    randomize_weights,
)
from support.training_runs import make_recipe
from wanview.training.executor import quantize_linear
from wanview.training.model import BaseCheckpoint, TrainingModel
from wanview.training.process_group import DistributedContext

DEVICE = torch.device(os.environ.get("WANVIEW_TEST_DEVICE", "cpu"))


class LoraHarness:
    """A LoRA model with random weights and fixed inputs. `machine` overrides `[machine]`."""

    def __init__(
        self, directory, family_key, block_count=4, size=(48, 32), dtype=torch.float32, **machine
    ):
        family = FAMILIES[family_key]
        base_model = make_tiny_model(family, blocks=block_count)
        settings = {
            key: getattr(family, key) for key in ("width", "frozen_context") if hasattr(family, key)
        }
        model_table = {"mode": "lora", "lora_rank": 4, "settings": settings}
        recipe = make_recipe(directory, family.name, model=model_table, machine=machine)
        base = BaseCheckpoint(base_model.config, base_model.wan.state_dict().__getitem__)
        context = DistributedContext(DEVICE, dtype)
        self.model = TrainingModel(base, recipe.model, recipe.machine, context)
        self.weights = list(self.model.get_trainable_parameters().values())
        with torch.no_grad():
            for seed, weight in enumerate(self.weights):
                fan_in = weight[0].numel()
                weight.copy_(make_random_tensor(*weight.shape, seed=seed) / fan_in**0.5 / 4)
        self.inputs = make_shot_inputs(base_model, make_shot(family, size=size)).to(DEVICE)
        self.prompt = make_model_prompt(base_model)
        self.noisy = make_random_tensor(1, *self.inputs.latent_shape).to(DEVICE)

    def compute_gradients(self):
        """Return the gradients of all trainable weights as one vector."""
        velocity = self.model(self.noisy, self.noisy.new_full([1], 600), self.prompt, self.inputs)
        gradients = torch.autograd.grad(velocity.square().mean(), self.weights)
        return torch.cat([gradient.flatten() for gradient in gradients]).cpu()


class AttentionCounter(TorchDispatchMode):
    """Counts the calls of the CPU's forward attention kernel."""

    call_count = 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator is torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default:
            self.call_count += 1
        return operator(*args, **kwargs or {})


@pytest.mark.parametrize("family_key", FAMILIES)
@pytest.mark.parametrize(
    "machine",
    [
        {"checkpointing": "keep_attention"},
        {"checkpointing": "full", "swap_blocks": 4, "offload_activations": True},
        {"checkpointing": "keep_attention", "swap_blocks": 2, "offload_activations": True},
    ],
    ids=["checkpointing", "offload_all_blocks", "offload_some_blocks"],
)
def test_checkpointing_and_offloading_preserve_gradients(tmp_path, family_key, machine):
    expected = LoraHarness(tmp_path, family_key, checkpointing="off").compute_gradients()
    harness = LoraHarness(tmp_path, family_key, **machine)
    tolerance = 1e-5 if DEVICE.type == "cpu" else 1e-3
    for _ in range(2):  # the second pass starts with a block already prefetched
        assert compute_relative_error(harness.compute_gradients(), expected) < tolerance


def test_offloaded_blocks_compute_on_copies_and_return_to_cpu(tmp_path):
    harness = LoraHarness(tmp_path, "orbit", swap_blocks=3, fp8=True, checkpointing="full")
    expected = harness.compute_gradients()
    blocks = harness.model.wan.blocks
    stored_weights = [block.norm3.weight.detach() for block in blocks]
    loaded_history = []

    def record_loaded_blocks(*_):
        loaded_indices = [
            index
            for index, block in enumerate(blocks)
            if block.norm3.weight.data_ptr() != stored_weights[index].data_ptr()
        ]
        loaded_history.append(loaded_indices)
        # On a GPU the backward pass cannot read the CPU copy. Poisoning it checks that on a CPU.
        if len(loaded_history) > len(blocks):
            for index in loaded_indices:
                stored_weights[index].fill_(torch.nan)

    for block in blocks:
        block.norm3.register_forward_pre_hook(record_loaded_blocks)
    assert compute_relative_error(harness.compute_gradients(), expected) < 1e-3
    record_loaded_blocks()
    assert loaded_history == [[0], [1], [2], [], [], [2], [1], [0], []]
    device_types = [block.ffn[0].base_layer.weight.device.type for block in blocks]
    assert device_types == ["cpu"] * 3 + [DEVICE.type]


@pytest.mark.skipif(DEVICE.type != "cpu", reason="measures the CPU allocator")
def test_checkpointing_saves_memory_and_keep_attention_skips_recomputing_it(tmp_path):
    peak_bytes = {}
    attention_calls = {}
    for mode in ("off", "keep_attention", "full"):
        harness = LoraHarness(tmp_path, "orbit", block_count=8, size=(128, 112), checkpointing=mode)
        with AttentionCounter() as counter:
            harness.compute_gradients()
        attention_calls[mode] = counter.call_count
        peak_bytes[mode] = measure_peak_bytes(harness.compute_gradients)
    assert attention_calls == {"off": 8 * 3, "keep_attention": 8 * 5, "full": 8 * 6}
    assert peak_bytes["full"] <= peak_bytes["keep_attention"] < 0.6 * peak_bytes["off"]


def test_quantize_linear_is_accurate_at_any_row_magnitude():
    layer = randomize_weights(nn.Linear(256, 4, bias=False))
    layer.weight *= torch.tensor([1e-5, 1.0, 1e4, 0.0])[:, None]
    quantized = quantize_linear(layer)
    x = make_random_tensor(50, 256)
    assert quantized.weight.element_size() == 1
    for row in range(3):
        assert compute_relative_error(quantized(x)[:, row], layer(x)[:, row]) < 0.04
    assert not quantized(x)[:, 3].any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_fp8_base_approximates_gradients_at_one_byte_per_weight(tmp_path, dtype):
    expected = LoraHarness(tmp_path, "orbit").compute_gradients()
    harness = LoraHarness(tmp_path, "orbit", dtype=dtype, fp8=True, swap_blocks=4)
    assert 1e-4 < compute_relative_error(harness.compute_gradients(), expected) < 0.15
    tensors = harness.model.wan.blocks.state_dict(keep_vars=True).values()
    frozen = [tensor for tensor in tensors if not tensor.requires_grad]
    frozen_bytes = sum(tensor.nbytes for tensor in frozen)
    assert frozen_bytes < 1.25 * sum(tensor.numel() for tensor in frozen)
