"""The host's API for parallel sampling: load models on the workers, and run sessions on them."""

import itertools
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor

from ....distributed.sequence_parallel import validate_sequence_split
from ....models import CameraControlModel, ShotInputs
from ..attention_kernels import AttentionKernel
from ..config import WorkerError
from ..model_spec import ModelSpec, ScaledWeight
from ..parallel_dims import ParallelDims, is_sharding_required
from ..protocol import WorkerMessage
from .worker_pool import WorkerPool

WeightPlacement = Literal["auto", "whole", "sharded"]  # the Multi-GPU node's `weights` choices

# FSDP's unsharded weights, in multiples of one block's size: two blocks at a time, each with an
# all-gather buffer and a copy, plus the layers outside the blocks.
_FSDP_OVERHEAD_BLOCKS = 8

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class WeightSource:
    """A model's weights, which are read one at a time, and only if the workers lack them."""

    key: str  # must change whenever any weight changes
    spec: ModelSpec
    read_weight: Callable[[str], ScaledWeight]  # takes a name from `ModelSpec.group_weight_names`
    size_bytes: int
    placement: WeightPlacement = "auto"

    @property
    def model_id(self) -> str:
        """The ID under which the workers store this model."""
        return f"{self.key} {self.spec.dtype} {self.placement}"


def make_weight_source(
    model: CameraControlModel, key: str, placement: WeightPlacement = "auto"
) -> WeightSource:
    """Wrap a plain PyTorch model. The compute dtype is that of its head's modulation table."""
    weights = model.wan.state_dict(prefix="wan.") | model.layers.state_dict(prefix="layers.")
    return WeightSource(
        key=key,
        spec=ModelSpec(model.family, model.config, model.wan.head.modulation.dtype),
        read_weight=lambda name: ScaledWeight(weights[name]),
        size_bytes=sum(weight.nbytes for weight in weights.values()),
        placement=placement,
    )


class ParallelEngine:
    """Keeps an LRU set of models on a worker pool, and opens sampling sessions on them."""

    def __init__(self, pool: WorkerPool) -> None:
        self.pool = pool
        # Maps each model ID to whether the model is sharded, least recently used first.
        self.loaded_models: dict[str, bool] = {}
        self._session_ids = itertools.count()

    def get_free_bytes(self) -> int:
        """Return the minimum free memory over all workers."""
        replies = self.pool.send_and_wait(WorkerMessage("status"))
        return min(reply.fields["free_bytes"] for reply in replies)

    def load_model(self, source: WeightSource, inputs: ShotInputs, expert_count: int = 1) -> None:
        """Send a model to the workers unless they have it, and keep at most `expert_count` models.

        With placement "auto", the size of `inputs` helps to decide whether to shard the weights.
        """
        model_id = source.model_id
        if model_id in self.loaded_models:
            self.loaded_models[model_id] = self.loaded_models.pop(model_id)  # most recently used
            return
        for evicted_id in list(reversed(self.loaded_models))[expert_count - 1 :]:
            del self.loaded_models[evicted_id]
        self.pool.send_and_wait(WorkerMessage("retain", {"model_ids": list(self.loaded_models)}))

        is_sharded = self._choose_sharding(source, inputs, expert_count)
        fields = {"model_id": model_id, "spec": source.spec.to_dict(), "is_sharded": is_sharded}
        self.pool.send_and_wait(WorkerMessage("build", fields))
        for name in itertools.chain.from_iterable(source.spec.group_weight_names()):
            self._send_weight(source, name)
        self.loaded_models[model_id] = is_sharded

    def open_session(
        self,
        source: WeightSource,
        inputs: ShotInputs,
        image: Tensor | None = None,
        prompt_count: int = 2,
        split_cfg: bool = True,
        context_refresh_interval: int = 1,
        attention_kernel: AttentionKernel = AttentionKernel.EXACT,
    ) -> "ParallelSession":
        """Send one shot's `inputs` and CLIP features `image` to a loaded model.

        The workers cache results for up to `prompt_count` prompts. If `split_cfg` is false, they
        use only sequence parallelism.
        """
        session_id = next(self._session_ids)
        fields = {
            "session_id": session_id,
            "model_id": source.model_id,
            "modality_count": inputs.modality_count,
            "attention_kernel": attention_kernel,
        }
        tensors = inputs.to_tensors() | ({} if image is None else {"image": image})
        self.pool.send_requests(WorkerMessage("open", fields, tensors))
        return ParallelSession(
            self, session_id, source, inputs, prompt_count, split_cfg, context_refresh_interval
        )

    def _choose_sharding(self, source: WeightSource, inputs: ShotInputs, expert_count: int) -> bool:
        """Return whether to shard `source`, reserving memory for the experts still to be loaded."""
        if source.placement != "auto":
            return source.placement == "sharded"
        dims = ParallelDims.from_world_size(len(self.pool), batch_size=2)
        model = source.spec.build_meta_model()
        return is_sharding_required(
            weight_bytes=source.size_bytes * (expert_count - len(self.loaded_models)),
            activation_bytes=dims.estimate_activation_bytes(model, inputs, source.spec.dtype),
            free_bytes=self.get_free_bytes(),
        )

    def _send_weight(self, source: WeightSource, name: str) -> None:
        """Send one weight to rank 0, in its storage dtype, and its metadata to all ranks."""
        values, scale, input_scale = source.read_weight(name)
        dtype = source.spec.get_storage_dtype(name, values)
        scale_factor = 1.0 if scale is None else float(scale)
        is_fp8 = dtype.itemsize == 1
        if not is_fp8:
            values = values.to(dtype) if scale is None else values.to(dtype) * scale_factor
        fields = {
            "model_id": source.model_id,
            "name": name,
            "shape": values.shape,
            "dtype": str(dtype),
            "scale": scale_factor if is_fp8 else None,
            "input_scale": input_scale,
        }
        requests = [WorkerMessage("weight", fields)] * len(self.pool)
        requests[0] = WorkerMessage("weight", fields, {"values": values})
        self.pool.send_and_wait(requests)


class ParallelSession:
    """One shot on the workers. Each prompt is sent once; a step sends latents and timesteps."""

    def __init__(
        self,
        engine: ParallelEngine,
        session_id: int,
        source: WeightSource,
        inputs: ShotInputs,
        prompt_count: int,
        split_cfg: bool,
        context_refresh_interval: int,
    ) -> None:
        self.dims: ParallelDims | None = None  # chosen from the batch size of each step
        self._engine = engine
        self._pool = engine.pool
        self._session_id = session_id
        self._source = source
        self._inputs = inputs
        self._prompt_count = prompt_count
        self._split_cfg = split_cfg
        self._context_refresh_interval = context_refresh_interval
        self._sent_texts: list[Tensor] = []

    def predict_velocity(self, noisy: Tensor, timestep: Tensor, text: Tensor) -> Tensor:
        """Predict the velocity of `noisy` [B, C, F, h, w] at `timestep` [B].

        `text` [B, S, 4096] holds the embedding of each batch item's prompt.
        """
        dims = ParallelDims.from_world_size(len(self._pool), len(noisy), self._split_cfg)
        if dims != self.dims:
            self._configure_workers(dims)
        text_indices = torch.tensor([self._register_text(row) for row in text.split(1)])
        chunks = (tensor.cpu().chunk(dims.cfg_size) for tensor in (text_indices, noisy, timestep))
        requests: list[WorkerMessage] = []
        for group_indices, group_noisy, group_timestep in zip(*chunks, strict=True):
            fields = {"session_id": self._session_id, "text_indices": group_indices.tolist()}
            tensors = {"noisy": group_noisy, "timestep": group_timestep}
            requests += [WorkerMessage("step", fields, tensors)] * dims.sequence_size
        replies = self._pool.send_and_wait(requests)
        velocities = [reply.tensors["velocity"] for reply in replies[:: dims.sequence_size]]
        return torch.cat(velocities).to(noisy.device)

    def close(self) -> None:
        """Free the session on the workers, without waiting for a canceled step to finish."""
        self._sent_texts.clear()
        if not self._pool.closed:
            # The result is already computed, and the next job restarts failed workers.
            with suppress(WorkerError):
                self._pool.send_requests(WorkerMessage("close", {"session_id": self._session_id}))

    def _configure_workers(self, dims: ParallelDims) -> None:
        """Select the caches that fit in memory under `dims`, and send both to the workers."""
        validate_sequence_split(self._inputs.target.tokens_per_frame, dims.sequence_size)
        spec = self._source.spec
        prompt_count = math.ceil(self._prompt_count / dims.cfg_size)
        is_sharded = self._engine.loaded_models[self._source.model_id]
        free_bytes = self._engine.get_free_bytes()
        if is_sharded:
            free_bytes -= _FSDP_OVERHEAD_BLOCKS * self._source.size_bytes // spec.config.blocks
        model = replace(
            spec.build_meta_model(), context_refresh_interval=self._context_refresh_interval
        )
        caches = dims.select_caches(model, self._inputs, spec.dtype, prompt_count, free_bytes)
        fields = {
            "session_id": self._session_id,
            "sequence_size": dims.sequence_size,
            "cache_names": list(caches),
            "prompt_count": prompt_count,
            "context_refresh_interval": self._context_refresh_interval,
        }
        self._pool.send_and_wait(WorkerMessage("configure", fields))
        self.dims = dims
        _logger.info(
            "WanView Multi-GPU: %s, with %.2f GiB of weights %s. Cached: %s.",
            dims,
            self._source.size_bytes / 2**30,
            "sharded" if is_sharded else "replicated on each worker",
            ", ".join(caches) or "nothing",
        )

    def _register_text(self, text: Tensor) -> int:
        """Return the workers' index of the embedding `text` [1, S, 4096], sending it if new."""
        for index, sent_text in enumerate(self._sent_texts):
            if torch.equal(sent_text, text):
                return index
        fields = {"session_id": self._session_id}
        self._pool.send_requests(WorkerMessage("text", fields, {"text": text}))
        self._sent_texts.append(text.clone())
        return len(self._sent_texts) - 1
