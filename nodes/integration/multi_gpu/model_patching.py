"""Configures a MODEL to sample on several devices."""

import comfy.model_management
import comfy.multigpu
import torch
import torch.distributed as dist
from comfy.patcher_extension import WrappersMP

from ....models import ModelError
from ....sampling.parallel.config import ClusterConfig
from ....sampling.parallel.host.engine import WeightPlacement
from ....sampling.parallel.parallel_dims import ParallelDims
from ..attachments import (
    MULTI_GPU_KEY,
    MultiGPUConfig,
    find_multi_gpu_config,
    get_cfg_replicas,
    set_multi_gpu_config,
)
from ..model_patching import attach_family
from ..protocols import ComfyPatcher
from .session import wrap_calc_cond_batch

# In torch 2.7, the store rejects an open socket, and FSDP a unit with mixed dtypes.
_MIN_TORCH_VERSION = "2.8"
_DEFAULT_CPU_WORKERS = 2
_MAX_CPU_WORKERS = 4


def parallelize_model(
    patcher: ComfyPatcher, *, max_devices: int, split_cfg: bool, placement: WeightPlacement
) -> tuple[ComfyPatcher, str]:
    """Return a MODEL that samples on up to `max_devices` local devices (0: all), and a report."""
    patcher = attach_family(patcher)
    if find_multi_gpu_config(patcher) or get_cfg_replicas(patcher):
        raise ModelError("model is already split among GPUs. Remove one of the two nodes.")
    devices = _select_devices(patcher.load_device, max_devices)
    world_size = len(devices) + ClusterConfig.from_environment().remote_worker_count
    if world_size == 1:
        return patcher, "There is one device to use, so ComfyUI samples on it as usual."
    if not _has_collectives(devices[0]):
        clone = comfy.multigpu.create_multigpu_deepclones(patcher, len(devices), reuse_loaded=True)
        return clone, (
            "This torch has no NCCL for these devices, as on Windows, so ComfyUI's own CFG split "
            "is used: a whole model on each GPU, no gain at CFG 1, and no other machines."
        )
    if torch.__version__ < _MIN_TORCH_VERSION:  # a `TorchVersion`, which compares by component
        raise ModelError(
            f"Multi-GPU needs torch {_MIN_TORCH_VERSION} or later, and this is "
            f"{torch.__version__}. Update torch, or remove Multi-GPU."
        )
    clone = patcher.clone()
    set_multi_gpu_config(clone, MultiGPUConfig(devices, split_cfg, placement))
    clone.add_wrapper_with_key(WrappersMP.CALC_COND_BATCH, MULTI_GPU_KEY, wrap_calc_cond_batch)
    with_cfg = ParallelDims.from_world_size(world_size, batch_size=2, split_cfg=split_cfg)
    without_cfg = ParallelDims.from_world_size(world_size, batch_size=1, split_cfg=split_cfg)
    return (
        clone,
        f"{world_size} workers: {with_cfg}; at CFG 1, {without_cfg}. Weights: {placement}.",
    )


def _select_devices(load_device: torch.device, max_devices: int) -> tuple[torch.device, ...]:
    """Return one device per local worker. A workflow cannot start more than the machine has."""
    if load_device.type == "cpu":
        return (load_device,) * min(max_devices or _DEFAULT_CPU_WORKERS, _MAX_CPU_WORKERS)
    all_devices = comfy.model_management.get_all_torch_devices()
    other_devices = [device for device in all_devices if device != load_device]
    return (load_device, *other_devices)[: max_devices or None]


def _has_collectives(device: torch.device) -> bool:
    """Return whether torch.distributed has a back end for `device`: gloo or NCCL."""
    return dist.is_available() and (
        device.type == "cpu" or (device.type == "cuda" and dist.is_nccl_available())
    )
