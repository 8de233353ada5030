"""Reducing GPU memory in training: activation checkpointing, CPU offloading and fp8 weights."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd.graph import save_on_cpu
from torch.utils.checkpoint import (
    CheckpointPolicy,
    checkpoint,
    create_selective_checkpoint_contexts,
)

from ..distributed.sequence_parallel import SequenceParallelExecutor
from ..models.ops.fp8 import Fp8Linear
from ..models.transformer.executor import BlockFn, BlockInputs
from .process_group import DistributedContext
from .recipe import MachineConfig

_FP8_DTYPE = torch.float8_e4m3fn
_ATTENTION_OPS = [
    torch.ops.aten._scaled_dot_product_cudnn_attention.default,
    torch.ops.aten._scaled_dot_product_efficient_attention.default,
    torch.ops.aten._scaled_dot_product_flash_attention.default,
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default,
]


class TrainingExecutor(SequenceParallelExecutor):
    """Runs each block as a module call, which FSDP2 hooks, with optional checkpointing."""

    def __init__(
        self, blocks: nn.ModuleList, machine: MachineConfig, context: DistributedContext
    ) -> None:
        super().__init__(context.sequence_group)
        self._blocks = blocks
        self._machine = machine
        self._offloader = BlockOffloader(context.device)

    def offload_block(self, index: int) -> None:
        """Move a loaded block's frozen weights to the CPU if `machine.swap_blocks` covers it."""
        if index < self._machine.swap_blocks:
            self._offloader.add_block(self._blocks[index])

    def offload_activations(self) -> AbstractContextManager[Any]:
        """Return a context that saves activations on the CPU if `machine.offload_activations`."""
        if not self._machine.offload_activations:
            return nullcontext()
        return save_on_cpu(pin_memory=self._offloader.device.type == "cuda")

    def run_block(self, index: int, block_fn: BlockFn, x: Tensor, inputs: BlockInputs) -> Tensor:
        return self._blocks[index](partial(self._run_checkpointed, index, block_fn), x, inputs)

    def _run_checkpointed(
        self, index: int, block_fn: BlockFn, x: Tensor, inputs: BlockInputs
    ) -> Tensor:
        if self._machine.checkpointing == "off" or not torch.is_grad_enabled():
            with self._offloader.load_block(index, prefetch_index=index + 1):
                return block_fn(x, inputs)
        with self.offload_activations(), warnings.catch_warnings():
            # torch warns that saved attention outputs are not offloaded; docs/training.md says so.
            warnings.filterwarnings("ignore", "A saved_tensors_hooks context")
            return checkpoint(
                block_fn,
                x,
                inputs,
                use_reentrant=False,
                preserve_rng_state=False,
                context_fn=partial(self._create_checkpoint_contexts, index),
            )

    def _create_checkpoint_contexts(self, index: int) -> tuple[Any, Any]:
        """Create the contexts of a block's forward pass and of its recomputation."""
        forward_context = nullcontext()
        recompute_context = nullcontext()
        if self._machine.checkpointing == "keep_attention":
            forward_context, recompute_context = create_selective_checkpoint_contexts(
                _select_checkpoint_policy
            )

        @contextmanager
        def enter_block(inner_context: Any, prefetch_index: int) -> Iterator[None]:
            with self._offloader.load_block(index, prefetch_index), inner_context:
                yield

        return enter_block(forward_context, index + 1), enter_block(recompute_context, index - 1)


def _select_checkpoint_policy(
    context: Any, operator: Any, *args: Any, **kwargs: Any
) -> CheckpointPolicy:
    """Save self-attention's output. Cross-attention has few keys, and is cheap to recompute."""
    if operator in _ATTENTION_OPS:
        query, key = args[:2]
        if key.shape[2] >= query.shape[2]:
            return CheckpointPolicy.MUST_SAVE
    return CheckpointPolicy.PREFER_RECOMPUTE


class _OffloadedWeight(NamedTuple):
    """A frozen weight's attribute, and its values on the CPU."""

    module: nn.Module
    name: str
    cpu_tensor: Tensor

    def assign_tensor(self, tensor: Tensor) -> None:
        """Replace the attribute, not its `.data`, which autograd may still reference."""
        if isinstance(getattr(self.module, self.name), nn.Parameter):
            tensor = nn.Parameter(tensor, requires_grad=False)
        setattr(self.module, self.name, tensor)


class BlockOffloader:
    """Stores the first blocks' frozen weights on the CPU, and prefetches them on a side stream."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._backend = torch.get_device_module(device)
        self._copy_stream = self._backend.Stream()
        self._block_weights: list[list[_OffloadedWeight]] = []
        self._prefetched: dict[int, list[Tensor]] = {}  # by block index

    def add_block(self, block: nn.Module) -> None:
        """Move the frozen weights of the next block to the CPU."""
        weights = []
        for key, tensor in block.state_dict(keep_vars=True).items():
            if not tensor.requires_grad:
                module_name, _, name = key.rpartition(".")
                cpu_tensor = torch.empty_like(tensor, device="cpu", pin_memory=tensor.is_cuda)
                cpu_tensor.copy_(tensor)
                weight = _OffloadedWeight(block.get_submodule(module_name), name, cpu_tensor)
                weight.assign_tensor(cpu_tensor)
                weights.append(weight)
        self._block_weights.append(weights)

    @contextmanager
    def load_block(self, index: int, prefetch_index: int) -> Iterator[None]:
        """Keep block `index` on the device in this context, and start copying `prefetch_index`."""
        weights = self._block_weights[index] if index < len(self._block_weights) else []
        if weights:
            device_tensors = self._prefetched.get(index) or self._start_copy(index)
            self._backend.current_stream().wait_stream(self._copy_stream)
            for weight, device_tensor in zip(weights, device_tensors, strict=True):
                weight.assign_tensor(device_tensor)
        if 0 <= prefetch_index < len(self._block_weights):
            # The previous prefetch must finish before its tensors are freed.
            self._backend.current_stream().wait_stream(self._copy_stream)
            self._prefetched = {prefetch_index: self._start_copy(prefetch_index)}
        try:
            yield
        finally:  # checkpointing stops a recomputation early by raising an exception
            for weight in weights:
                weight.assign_tensor(weight.cpu_tensor)

    def _start_copy(self, index: int) -> list[Tensor]:
        """Start copying block `index` to the device, and return the destination tensors."""
        cpu_tensors = [weight.cpu_tensor for weight in self._block_weights[index]]
        device_tensors = [torch.empty_like(tensor, device=self.device) for tensor in cpu_tensors]
        # The memory was allocated on the compute stream, whose queued work may still use it.
        self._copy_stream.wait_stream(self._backend.current_stream())
        with self._backend.stream(self._copy_stream):
            for device_tensor, cpu_tensor in zip(device_tensors, cpu_tensors, strict=True):
                device_tensor.copy_(cpu_tensor, non_blocking=True)
        return device_tensors


def quantize_linear(layer: nn.Linear) -> Fp8Linear:
    """Quantize the weight of `layer` to fp8, with one scale per output channel."""
    weight = layer.weight.detach()
    fp8_max = torch.finfo(_FP8_DTYPE).max
    scale = (weight.abs().amax(1, keepdim=True) / fp8_max).clamp(min=1e-12)
    scaled_weight = (weight.float() / scale).clamp(-fp8_max, fp8_max)
    return Fp8Linear(nn.Buffer(scaled_weight.to(_FP8_DTYPE)), scale, layer.bias)


def quantize_frozen_layers(block: nn.Module) -> None:
    """Replace every frozen linear layer of `block` with its fp8 form."""
    for name, layer in list(block.named_modules()):
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            block.set_submodule(name, quantize_linear(layer))
