"""Worker startup: spawn the local workers, then accept local and remote connections."""

import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import torch

from ..config import ClusterConfig, WorkerError, get_version_fingerprint
from ..protocol import MessageConnection

POLL_INTERVAL_SECONDS = 0.1
_HANDSHAKE_TIMEOUT_SECONDS = 10
_LAUNCH_SCRIPT = Path(__file__).parents[1] / "launch.py"
# Never inherited: ComfyUI selects cudaMallocAsync, with which NCCL ranks run out of memory.
_ALLOCATOR_VARIABLES = ("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF")
# Inherited only if there are remote workers, so that a single machine stays on loopback.
_INTERFACE_VARIABLES = ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME")

WorkerProcess = subprocess.Popen[bytes]

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerHandle:
    """The host's reference to one connected worker."""

    connection: MessageConnection
    ip_address: str
    local_rank: int  # the GPU index, or the index among its machine's CPU workers
    device_type: str
    process: WorkerProcess | None  # None for a remote worker

    def __str__(self) -> str:
        return f"{self.device_type}:{self.local_rank} on {self.ip_address}"


def start_workers(
    devices: Sequence[torch.device],
    config: ClusterConfig,
    check_interrupt: Callable[[], None],
    exit_stack: ExitStack,
) -> list[WorkerHandle]:
    """Spawn a worker per device, wait for the remote workers, and return all in rank order.

    Closing `exit_stack` closes the connections and kills the spawned processes.
    """
    with _open_listener(config.address) as listener:
        processes: dict[int, WorkerProcess] = {}  # by local rank
        for index, device in enumerate(devices):
            local_rank = index if device.index is None else device.index
            process = _spawn_worker(
                device.type, local_rank, len(devices), listener.getsockname(), config
            )
            processes[local_rank] = exit_stack.enter_context(process)
            exit_stack.callback(process.kill)

        workers: list[WorkerHandle] = []
        deadline = time.monotonic() + config.progress_timeout
        while len(workers) < len(devices) + config.remote_worker_count:
            check_interrupt()
            _raise_if_startup_failed(processes, workers, config, deadline)
            with suppress(TimeoutError):
                connection = MessageConnection(listener.accept()[0])
                exit_stack.callback(connection.close)
                worker = _run_handshake(connection, devices[0].type, processes, workers, config)
                if worker is not None:
                    workers.append(worker)
    # Ranks are numbered machine by machine, starting with the host's.
    workers.sort(key=lambda worker: (worker.process is None, worker.ip_address, worker.local_rank))
    return workers


def _open_listener(address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(address)
    except OSError as error:
        raise WorkerError(
            f"Cannot listen on {address}: {error}. Set WANVIEW_HOST to an address of this "
            "machine, with a free port."
        ) from error
    listener.settimeout(POLL_INTERVAL_SECONDS)
    return listener


def _spawn_worker(
    device_type: str,
    local_rank: int,
    local_world_size: int,
    host_address: tuple[str, int],
    config: ClusterConfig,
) -> WorkerProcess:
    """Run launch.py in a subprocess. `multiprocessing` would re-run ComfyUI's main.py."""
    excluded = _ALLOCATOR_VARIABLES + (() if config.remote_worker_count else _INTERFACE_VARIABLES)
    environment = {
        "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // local_world_size)),
        **{name: value for name, value in os.environ.items() if name not in excluded},
        "WANVIEW_HOST": f"{host_address[0]}:{host_address[1]}",
        "WANVIEW_SECRET": config.secret,
        "LOCAL_RANK": str(local_rank),
        "LOCAL_WORLD_SIZE": str(local_world_size),
    }
    command = [sys.executable, "-P", str(_LAUNCH_SCRIPT), "--spawned", "--device", device_type]
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True
    )


def _raise_if_startup_failed(
    processes: dict[int, WorkerProcess],
    workers: Sequence[WorkerHandle],
    config: ClusterConfig,
    deadline: float,
) -> None:
    """Raise `WorkerError` if a spawned process has exited or `deadline` has passed."""
    for rank, process in enumerate(processes.values()):
        if process.poll() is not None:
            raise WorkerError(
                f"Rank {rank} exited with code {process.returncode} during startup. See its error "
                "message in ComfyUI's console."
            )
    if time.monotonic() > deadline:
        raise WorkerError(
            f"{len(workers)} of {len(processes) + config.remote_worker_count} workers connected "
            f"within {config.progress_timeout} s (WANVIEW_PATIENCE): "
            f"{', '.join(map(str, workers)) or 'none'}. Check that torchrun is running on the "
            "other machines, with this WANVIEW_HOST and WANVIEW_SECRET."
        )


def _run_handshake(
    connection: MessageConnection,
    device_type: str,
    processes: dict[int, WorkerProcess],
    workers: Sequence[WorkerHandle],
    config: ClusterConfig,
) -> WorkerHandle | None:
    """Authenticate a new connection, and check the worker's version and device type.

    Return None for a peer that fails authentication, or for a surplus remote worker.
    """
    remote_count = sum(worker.process is None for worker in workers)
    try:
        connection.socket.settimeout(_HANDSHAKE_TIMEOUT_SECONDS)
        ip_address = connection.socket.getpeername()[0]
        connection.authenticate(config.secret, "host")
        hello = connection.receive().fields
        if remote_count == config.remote_worker_count and not hello["own"]:
            raise ConnectionError(f"WANVIEW_REMOTE_WORKERS={remote_count} is already reached")
    except OSError as error:
        _logger.warning("WanView rejected a connection: %s.", error)
        connection.close()
        return None
    connection.socket.settimeout(config.heartbeat_timeout)
    process = processes[hello["index"]] if hello["own"] else None
    worker = WorkerHandle(connection, ip_address, hello["index"], hello["device"], process)
    host_version = get_version_fingerprint()
    if (hello["device"], hello["software"]) != (device_type, host_version):
        raise WorkerError(
            f"The worker {worker} has {hello['software']}, but ComfyUI has {host_version} on "
            f"{device_type}. Use the same versions and device type on every machine, and restart "
            "after an update."
        )
    return worker
