"""This process's device, precision and rank: a single process, or one that torchrun started."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor

from ..distributed.mesh import create_sequence_group, create_world_mesh, get_backend_name
from .errors import TrainingError
from .recipe import MachineConfig

ResultT = TypeVar("ResultT")

# Ranks can finish their shards of a large cache hours apart.
_CPU_COLLECTIVE_TIMEOUT = timedelta(days=1)


@dataclass(frozen=True)
class DistributedContext:
    """The process groups of a run. In a single process, every collective is a no-op."""

    device: torch.device
    dtype: torch.dtype  # of the forward and backward passes
    rank: int = 0
    world_size: int = 1
    mesh: DeviceMesh | None = None
    cpu_group: Any = None  # a gloo group, for everything except weights and gradients
    sequence_group: dist.ProcessGroup | None = None  # the ranks that shard the same examples

    @property
    def is_main_process(self) -> bool:
        return self.rank == 0

    @property
    def sequence_parallel_size(self) -> int:
        return self.sequence_group.size() if self.sequence_group else 1

    @property
    def data_parallel_size(self) -> int:
        return self.world_size // self.sequence_parallel_size

    def get_micro_batch_indices(self, micro_batch_count: int) -> range:
        """Return the indices of the micro-batches of a step that this rank computes."""
        data_parallel_rank = self.rank // self.sequence_parallel_size
        return range(data_parallel_rank, micro_batch_count, self.data_parallel_size)

    def gather_objects(self, value: ResultT) -> list[ResultT]:
        """Return every rank's `value`, on every rank."""
        values = [value] * self.world_size
        if self.mesh:
            dist.all_gather_object(values, value, self.cpu_group)
        return values

    def run_on_all_ranks(self, function: Callable[[], ResultT]) -> list[ResultT]:
        """Return every rank's result of `function`. An input error on one is raised on all."""
        if not self.mesh:
            return [function()]
        local_result: Any
        try:
            local_result = function()
        except (ValueError, OSError) as error:
            local_result = TrainingError(str(error))
        results = self.gather_objects(local_result)
        for result in results:
            if isinstance(result, TrainingError):
                raise result
        return results

    def run_on_main_process(self, function: Callable[[], ResultT]) -> ResultT:
        """Call `function` on rank 0 while the others wait, and return its result on every rank."""
        results: list[Any] = self.run_on_all_ranks(
            function if self.is_main_process else lambda: None
        )
        return results[0]

    def all_reduce_sum(self, tensor: Tensor) -> Tensor:
        """Sum `tensor` over all ranks in place, and return it."""
        if self.mesh:
            dist.all_reduce(tensor)
        return tensor


def get_full_tensor(tensor: Tensor) -> Tensor:
    """All-gather `tensor` if it is sharded. Every rank must call this."""
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def get_local_shard(tensor: Tensor) -> Tensor:
    """Return a detached view of this rank's shard of `tensor`, or of all of an unsharded one."""
    tensor = tensor.detach()
    return tensor.to_local() if isinstance(tensor, DTensor) else tensor


@contextmanager
def init_distributed(machine: MachineConfig) -> Iterator[DistributedContext]:
    """Select the device and precision, and under torchrun initialize the process groups."""
    device = _select_device(machine)
    use_bf16 = machine.precision == "bf16" or (
        machine.precision == "auto" and device.type == "cuda"
    )
    dtype = torch.bfloat16 if use_bf16 else torch.float32
    world_size = int(os.environ.get("WORLD_SIZE", 1))
    if world_size % machine.sequence_split:
        raise TrainingError(
            f"machine.sequence_split is {machine.sequence_split}, and the run has {world_size} "
            f"ranks. Start a multiple of {machine.sequence_split} ranks with torchrun."
        )
    if world_size == 1:
        yield DistributedContext(device, dtype)
        return
    dist.init_process_group(get_backend_name(device))
    try:
        yield DistributedContext(
            device,
            dtype,
            rank=dist.get_rank(),
            world_size=world_size,
            mesh=create_world_mesh(device),
            sequence_group=create_sequence_group(device, machine.sequence_split),
            cpu_group=dist.new_group(backend="gloo", timeout=_CPU_COLLECTIVE_TIMEOUT),
        )
    finally:
        dist.destroy_process_group()


def _select_device(machine: MachineConfig) -> torch.device:
    """Return the device of this rank, and make it the current one."""
    if machine.device == "cuda" and not torch.cuda.is_available():
        raise TrainingError(
            "machine.device is cuda, but torch finds no GPU. Check that torch is a CUDA build."
        )
    if machine.device == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    torch.cuda.set_device(device)
    return device
