"""A sampling session on the workers. The host runs the sampler, and never loads the transformer."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from ....sampling.parallel.host.engine import ParallelSession
from ....sampling.parallel.parallel_dims import ParallelDims
from .. import compatibility
from ..attachments import MultiGPUConfig, build_camera_model, get_context_refresh_interval
from ..protocols import ComfyBaseModel, ComfyPatcher, ComfyWrapperExecutor, TransformerOptions
from ..session import SamplingSession
from .attention_selection import select_worker_kernel
from .loaded_workers import get_or_start_workers
from .weight_export import export_weights


class RemoteSamplingSession(SamplingSession):
    """Forwards each model call to the workers."""

    _parallel_session: ParallelSession | None = None

    def prepare_workers(self, patcher: ComfyPatcher, config: MultiGPUConfig) -> None:
        """Start the workers and send them the weights, where needed, and then send the shot."""
        attention_kernel = select_worker_kernel(patcher.model.diffusion_model)
        source = export_weights(patcher, config.placement)
        workers = get_or_start_workers(config.devices)
        workers.served_models.add(patcher.model)
        engine = workers.engine
        if source.model_id in engine.loaded_models:
            batch_size = self._branch_count * self._batch_size
            dims = ParallelDims.from_world_size(len(engine.pool), batch_size, config.split_cfg)
            workers.offload_host_models(self._estimate_rank_bytes(patcher, dims))
        else:
            workers.offload_host_models()
        patcher.patch_model(load_weights=False)  # offloading a clone reverts the object patches
        engine.load_model(source, self.shot.inputs, expert_count=len(self.shot.attachments))
        self._parallel_session = engine.open_session(
            source,
            self.shot.inputs,
            self.shot.image,
            prompt_count=self._prompt_count,
            split_cfg=config.split_cfg,
            context_refresh_interval=get_context_refresh_interval(patcher),
            attention_kernel=attention_kernel,
        )

    def predict_velocity(
        self, noisy: Tensor, timestep: Tensor, text: Tensor, options: TransformerOptions
    ) -> Tensor:
        """Run the forward pass on the workers."""
        compatibility.validate_options_for_workers(options)
        assert self._parallel_session is not None, "call prepare_workers first"
        self.was_used = True
        return self._parallel_session.predict_velocity(noisy, timestep, text)

    def close(self) -> None:
        """Free the shot and its caches on the workers."""
        if self._parallel_session:
            self._parallel_session.close()
        self._parallel_session = None

    def _estimate_rank_bytes(self, patcher: ComfyPatcher, dims: ParallelDims) -> int:
        """Estimate the activations and all caches of one rank."""
        model = build_camera_model(patcher)
        inputs = self.shot.inputs
        dtype = patcher.model.get_dtype_inference()
        cache_sizes = dims.select_caches(model, inputs, dtype, self._prompt_count, math.inf)
        return dims.estimate_activation_bytes(model, inputs, dtype) + sum(cache_sizes.values())


@contextmanager
def apply_object_patches(patcher: ComfyPatcher) -> Iterator[None]:
    """Apply the object patches, which set the sigma schedule and dtype, without loading weights."""
    patcher.unpatch_model(unpatch_weights=False)
    patcher.patch_model(load_weights=False)
    try:
        yield
    finally:
        patcher.unpatch_model(unpatch_weights=False)


def wrap_calc_cond_batch(
    executor: ComfyWrapperExecutor[Sequence[Tensor]],
    model: ComfyBaseModel,
    *args: Any,
    **kwargs: Any,
) -> Sequence[Tensor]:
    """Make ComfyUI batch all CFG branches into one model call.

    It runs them one at a time when its own device is full, and a worker does fill that device.
    """
    patcher = model.current_patcher
    model.current_patcher = _UnlimitedMemoryPatcher(patcher)
    try:
        return executor(model, *args, **kwargs)
    finally:
        model.current_patcher = patcher


class _UnlimitedMemoryPatcher:
    """A proxy for a patcher that reports unlimited free memory."""

    def __init__(self, patcher: ComfyPatcher) -> None:
        self._patcher = patcher

    def get_free_memory(self, device: torch.device) -> float:
        return math.inf

    def __getattr__(self, name: str) -> Any:
        return getattr(self._patcher, name)
