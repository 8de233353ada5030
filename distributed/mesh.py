"""Device meshes. Ranks form a (batch, sequence) grid, and FSDP shards over all of them."""

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard


def get_backend_name(device: torch.device) -> str:
    """Return the `torch.distributed` backend for `device`."""
    return "nccl" if device.type == "cuda" else "gloo"


def create_world_mesh(device: torch.device) -> DeviceMesh:
    """Create a one-dimensional mesh of all ranks."""
    return init_device_mesh(device.type, (dist.get_world_size(),))


def create_sequence_group(device: torch.device, size: int) -> dist.ProcessGroup | None:
    """Create this rank's sequence-parallel group of `size` ranks, or return None if `size` is 1.

    A group has consecutive ranks, so it stays on one machine where possible. This is a collective:
    every rank must call it.
    """
    if size == 1:
        return None
    mesh_shape = (dist.get_world_size() // size, size)
    mesh = init_device_mesh(device.type, mesh_shape, mesh_dim_names=("batch", "sequence"))
    return mesh.get_group("sequence")


def shard_weights(module: nn.Module, mesh: DeviceMesh) -> None:
    """Shard the weights of `module` over `mesh` with FSDP2, which all-gathers them on each call."""
    # Inputs are not cast, because poses and timesteps must keep their precision.
    policy = MixedPrecisionPolicy(reduce_dtype=torch.float32, cast_forward_inputs=False)
    fully_shard(module, mesh=mesh, mp_policy=policy)
