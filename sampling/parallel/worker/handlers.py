"""One rank's handlers for the host's requests."""

from __future__ import annotations  # some torch builds have no dist.ProcessGroup

import gc
import os
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import psutil
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.fsdp import FSDPModule

from ....distributed.mesh import create_sequence_group, create_world_mesh, get_backend_name
from ....distributed.sequence_parallel import SequenceParallelExecutor
from ....models import InferenceCache, Prompt, ShotInputs
from ....models.transformer.executor import AttentionCall, BlockFn, BlockInputs
from ..attention_kernels import AttentionKernel, run_attention_kernel
from ..model_spec import DTYPES_BY_NAME, ModelSpec, ScaledWeight
from ..protocol import WorkerMessage
from .replica import ModelReplica


@dataclass
class _SessionState:
    """A worker's state for one `ParallelSession`."""

    replica: ModelReplica
    inputs: ShotInputs
    image: Tensor | None  # CLIP vision features
    attention_kernel: AttentionKernel
    texts: list[Tensor] = field(default_factory=list)  # text embeddings, each [1, S, 4096]
    executor: SequenceParallelExecutor = field(
        default_factory=lambda: SequenceParallelExecutor(None)
    )
    cache: InferenceCache = field(default_factory=InferenceCache)
    context_refresh_interval: int = 1


class _WorkerExecutor(SequenceParallelExecutor):
    """Reports progress for the heartbeat, and runs each block as a module call for FSDP."""

    def __init__(
        self,
        group: dist.ProcessGroup | None,
        blocks: nn.ModuleList,
        on_progress: Callable[[], None],
        attention_kernel: AttentionKernel,
    ) -> None:
        super().__init__(group)
        self._blocks = blocks
        self._on_progress = on_progress
        self._attention_kernel = attention_kernel

    def compute_attention(self, q: Tensor, k: Tensor, v: Tensor, call: AttentionCall) -> Tensor:
        return run_attention_kernel(self._attention_kernel, q, k, v, call)

    def report_progress(self) -> None:
        self._on_progress()

    def run_block(self, index: int, block: BlockFn, x: Tensor, inputs: BlockInputs) -> Tensor:
        self.report_progress()
        return self._blocks[index](block, x, inputs)


class WorkerRequestHandler:
    """Dispatches a request of kind "x" to `handle_x`, with its fields and tensors as keywords."""

    def __init__(self, device: torch.device, ip_address: str) -> None:
        """Create a handler that listens only on `ip_address`, the interface facing the host."""
        self.device = device
        self.progress_count = 0  # blocks and all-to-alls started so far
        self._ip_address = ip_address
        self._replicas: dict[str, ModelReplica] = {}  # by model ID
        self._sessions: dict[int, _SessionState] = {}  # by session ID
        self._sequence_groups: dict[int, dist.ProcessGroup | None] = {}  # by group size

    @torch.no_grad()
    def dispatch_request(self, request: WorkerMessage) -> WorkerMessage:
        """Run the handler for `request`, and return its reply or an empty acknowledgment."""
        tensors = {name: tensor.to(self.device) for name, tensor in request.tensors.items()}
        reply = getattr(self, f"handle_{request.kind}")(**request.fields, **tensors)
        return reply or WorkerMessage("done")

    def handle_listen(self) -> WorkerMessage:
        """Bind a socket for the `TCPStore`, which by default would listen on all interfaces."""
        self._store_listener = socket.create_server((self._ip_address, 0))
        return WorkerMessage("done", {"address": self._store_listener.getsockname()})

    def handle_join(
        self, rank: int, world_size: int, store_address: tuple[str, int], timeout_seconds: int
    ) -> None:
        """Join the process group. Rank 0 serves the store on the socket from `handle_listen`."""
        _select_network_interface(self._ip_address)
        timeout = timedelta(seconds=timeout_seconds)
        listener_descriptor = self._store_listener.detach()
        is_master = rank == 0
        store = dist.TCPStore(
            *store_address,
            world_size=world_size,
            is_master=is_master,
            timeout=timeout,
            master_listen_fd=listener_descriptor if is_master else None,
        )
        if not is_master:
            socket.close(listener_descriptor)
        backend = get_backend_name(self.device)
        dist.init_process_group(
            backend, store=store, rank=rank, world_size=world_size, timeout=timeout
        )
        self._mesh = create_world_mesh(self.device)
        dist.all_reduce(torch.zeros(1, device=self.device))  # NCCL connects lazily

    def handle_status(self) -> WorkerMessage:
        """Report this rank's free memory and the size of its weights."""
        if self.device.type == "cuda":
            torch.cuda.empty_cache()
            free_bytes, _ = torch.cuda.mem_get_info(self.device)
        else:
            free_bytes = psutil.virtual_memory().available // int(os.environ["LOCAL_WORLD_SIZE"])
        weight_bytes = sum(replica.count_weight_bytes() for replica in self._replicas.values())
        return WorkerMessage("done", {"free_bytes": free_bytes, "weight_bytes": weight_bytes})

    def handle_retain(self, model_ids: list[str]) -> None:
        """Free all sessions, and all models except `model_ids`."""
        self._sessions = {}
        self._replicas = {model_id: self._replicas[model_id] for model_id in model_ids}
        gc.collect()  # FSDP modules have reference cycles

    def handle_build(self, model_id: str, spec: dict[str, Any], is_sharded: bool) -> None:
        """Create a model without weights."""
        mesh = self._mesh if is_sharded else None
        self._replicas[model_id] = ModelReplica(ModelSpec.from_dict(spec), mesh)

    def handle_weight(
        self,
        model_id: str,
        name: str,
        shape: list[int],
        dtype: str,
        scale: float | None,
        input_scale: float | None,
        values: Tensor | None = None,
    ) -> None:
        """Load one weight. Rank 0 gets `values` and broadcasts it, so the host sends it once."""
        weight = torch.empty(shape, dtype=DTYPES_BY_NAME[dtype], device=self.device)
        if values is not None:
            weight.copy_(values)
        dist.broadcast(weight.view(torch.uint8), src=0)  # not all backends support fp8
        scale_tensor = None if scale is None else torch.tensor(scale, device=self.device)
        self._replicas[model_id].set_weight(name, ScaledWeight(weight, scale_tensor, input_scale))

    def handle_open(
        self,
        session_id: int,
        model_id: str,
        modality_count: int,
        attention_kernel: str,
        image: Tensor | None = None,
        **input_tensors: Tensor,
    ) -> None:
        """Create a session from the tensors of its `ShotInputs`."""
        inputs = ShotInputs.from_tensors(input_tensors, modality_count)
        self._sessions[session_id] = _SessionState(
            self._replicas[model_id], inputs, image, AttentionKernel(attention_kernel)
        )

    def handle_text(self, session_id: int, text: Tensor) -> None:
        """Store a text embedding [1, S, 4096], to which later steps refer by index."""
        self._sessions[session_id].texts.append(text)

    def handle_configure(
        self,
        session_id: int,
        sequence_size: int,
        cache_names: list[str],
        prompt_count: int,
        context_refresh_interval: int,
    ) -> None:
        """Set a session's parallelism, and reset its cache, which depends on this rank's shard."""
        if sequence_size not in self._sequence_groups:
            self._sequence_groups[sequence_size] = create_sequence_group(self.device, sequence_size)
        session = self._sessions[session_id]
        session.executor = _WorkerExecutor(
            self._sequence_groups[sequence_size],
            session.replica.wan.blocks,
            self._count_progress,
            session.attention_kernel,
        )
        session.cache = InferenceCache(cache_names, prompt_count)
        session.context_refresh_interval = context_refresh_interval

    def handle_step(
        self, session_id: int, text_indices: list[int], noisy: Tensor, timestep: Tensor
    ) -> WorkerMessage:
        """Predict the velocity of `noisy` [B, C, F, h, w], one batch item at a time.

        Only the first rank of each sequence group includes the result in its reply.
        """
        session = self._sessions[session_id]
        model = replace(
            session.replica.model, context_refresh_interval=session.context_refresh_interval
        )
        velocities = []
        items = zip(noisy.split(1), timestep.split(1), text_indices, strict=True)
        for item_latents, item_timestep, text_index in items:
            velocity = session.replica(
                model.predict_velocity,
                item_latents,
                item_timestep,
                Prompt(session.texts[text_index], session.image),
                session.inputs,
                session.cache,
                session.executor,
            )
            velocities.append(velocity)
        group = session.executor.group
        if group is not None and group.rank() != 0:
            return WorkerMessage("done")
        return WorkerMessage("done", tensors={"velocity": torch.cat(velocities)})

    def handle_close(self, session_id: int) -> None:
        """Free a session and its caches."""
        session = self._sessions.pop(session_id, None)
        if session and isinstance(session.replica, FSDPModule):
            session.replica.reshard()  # the root unit stays unsharded between forward passes
        del session
        torch.cuda.empty_cache()  # the host may run the VAE on this device next

    def _count_progress(self) -> None:
        self.progress_count += 1


def _select_network_interface(ip_address: str) -> None:
    """Make gloo and NCCL use the interface of `ip_address`, unless the environment selects one."""
    for interface_name, addresses in psutil.net_if_addrs().items():
        if any(entry.address == ip_address for entry in addresses):
            os.environ.setdefault("GLOO_SOCKET_IFNAME", interface_name)
            os.environ.setdefault("NCCL_SOCKET_IFNAME", f"={interface_name}")  # "=": exact match
