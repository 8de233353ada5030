"""Registers the worker pool among ComfyUI's loaded models."""

from __future__ import annotations

from typing import Any
from weakref import WeakSet

import comfy.model_patcher
import torch
from comfy import model_management

from ....sampling.parallel.config import ClusterConfig, WorkerError
from ....sampling.parallel.host.engine import ParallelEngine
from ....sampling.parallel.host.worker_pool import WorkerPool
from ..protocols import ComfyBaseModel

# "Unload models" asks to free 1e30 bytes, less the bytes that are already free.
_UNLOAD_ALL_BYTES = 1e30
_UNLOAD_ALL_THRESHOLD_BYTES = _UNLOAD_ALL_BYTES / 10


class LoadedWorkerPool(model_management.LoadedModel):
    """An entry in ComfyUI's list of loaded models, so that "unload models" stops the workers."""

    def __init__(self, devices: tuple[torch.device, ...]) -> None:
        # `LoadedModel` holds its patcher weakly, so this attribute keeps it alive.
        self._placeholder_patcher = comfy.model_patcher.ModelPatcher(
            torch.nn.Module(), devices[0], model_management.unet_offload_device()
        )
        super().__init__(self._placeholder_patcher)
        self.devices = devices
        self.served_models = WeakSet[ComfyBaseModel]()  # those that a graph still references
        pool = WorkerPool(
            devices,
            config=ClusterConfig.from_environment(),
            check_interrupt=model_management.throw_exception_if_processing_interrupted,
        )
        self.engine = ParallelEngine(pool)
        self.model_load()
        model_management.current_loaded_models.insert(0, self)

    def is_responsive(self) -> bool:
        """Return whether every worker answers a request."""
        if self.engine.pool.closed:
            return False
        try:
            self.engine.get_free_bytes()
        except WorkerError:
            return False
        return True

    def offload_host_models(self, required_bytes: float = _UNLOAD_ALL_BYTES) -> None:
        """Offload ComfyUI's models until each worker's device has `required_bytes` free."""
        # Querying the memory of an unused device would create a CUDA context on it.
        used_devices = {entry.device for entry in model_management.current_loaded_models}
        for device in used_devices.intersection(self.devices):
            model_management.free_memory(required_bytes, device, keep_loaded=[self])
        model_management.soft_empty_cache()

    def model_unload(self, memory_to_free: float | None = None, *args: Any, **kwargs: Any) -> bool:
        """Stop the workers, unless their own graph needs the memory for its VAE or text encoder."""
        is_partial = memory_to_free is not None and memory_to_free < _UNLOAD_ALL_THRESHOLD_BYTES
        if is_partial and self.served_models:
            return False
        self.engine.pool.close()
        return super().model_unload()


def find_loaded_workers() -> LoadedWorkerPool | None:
    """Return this server's worker pool, or None if none is loaded."""
    entries = model_management.current_loaded_models
    return next((entry for entry in entries if isinstance(entry, LoadedWorkerPool)), None)


def get_or_start_workers(devices: tuple[torch.device, ...]) -> LoadedWorkerPool:
    """Return the loaded pool if it is responsive and on `devices`, or else replace it."""
    if workers := find_loaded_workers():
        if workers.devices == devices and workers.is_responsive():
            return workers
        workers.model_unload()
        model_management.current_loaded_models.remove(workers)
    return LoadedWorkerPool(devices)
