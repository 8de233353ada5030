"""The worker's main loop: connect to the host, handle its requests, and exit on disconnection."""

import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import NoReturn

import torch

from ..config import ClusterConfig, WorkerError, get_version_fingerprint
from ..protocol import MessageConnection, WorkerMessage
from .handlers import WorkerRequestHandler

_HEARTBEAT_INTERVAL_SECONDS = 0.25
_RECONNECT_INTERVAL_SECONDS = 1.0


def run_worker(device_type: str, is_spawned: bool) -> NoReturn:
    """Serve the host until it disconnects.

    A worker that the host spawned then exits. A remote worker restarts and waits for a new host.
    """
    config = ClusterConfig.from_environment()
    local_rank = int(os.environ["LOCAL_RANK"])
    _, host_port = config.address
    if not host_port:
        raise WorkerError(
            "WANVIEW_HOST is not set. Set it and WANVIEW_SECRET to the values that ComfyUI has."
        )
    device = torch.device(f"cuda:{local_rank}" if device_type == "cuda" else device_type)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    connection = _connect_to_host(config, is_spawned)
    # These keys are the same in every release, so that a host can report a version mismatch.
    hello = {
        "own": is_spawned,
        "index": local_rank,
        "device": device.type,
        "software": get_version_fingerprint(),
    }
    connection.send(WorkerMessage("hello", hello))
    handler = WorkerRequestHandler(device, ip_address=connection.socket.getsockname()[0])
    _serve_requests(connection, handler, is_spawned)


def _connect_to_host(config: ClusterConfig, is_spawned: bool) -> MessageConnection:
    """Connect and authenticate. A remote worker retries until the host is listening."""
    while True:
        try:
            tcp_socket = socket.create_connection(config.address, config.heartbeat_timeout)
            connection = MessageConnection(tcp_socket)
            connection.authenticate(config.secret, "worker")
            break
        except OSError as error:
            if is_spawned or isinstance(error, PermissionError):
                host, port = config.address
                raise WorkerError(f"Cannot connect to {host}:{port}: {error}.") from error
            time.sleep(_RECONNECT_INTERVAL_SECONDS)  # the host listens only during rendezvous
    tcp_socket.settimeout(None)
    if sys.platform == "linux":
        # A dead link does not close the socket, but it leaves the heartbeats unacknowledged.
        timeout_milliseconds = 1000 * config.heartbeat_timeout
        tcp_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, timeout_milliseconds)
    return connection


def _serve_requests(
    connection: MessageConnection, handler: WorkerRequestHandler, is_spawned: bool
) -> NoReturn:
    """Handle requests on this thread, while other threads receive them and send heartbeats."""
    requests = SimpleQueue[WorkerMessage]()

    def send_heartbeat() -> None:
        connection.send(WorkerMessage("heartbeat", {"progress_count": handler.progress_count}))
        time.sleep(_HEARTBEAT_INTERVAL_SECONDS)

    def receive_request() -> None:
        requests.put(connection.receive())

    for task in (send_heartbeat, receive_request):
        threading.Thread(
            target=_repeat_until_disconnected, args=(task, is_spawned), daemon=True
        ).start()
    try:
        while True:
            connection.send(handler.dispatch_request(requests.get()))
    except Exception as error:
        traceback.print_exc()
        with suppress(OSError):
            connection.send(WorkerMessage("failed", {"cause": _describe_error(error)}))
    while True:  # exiting now would make the other ranks fail too, and hide the root cause
        time.sleep(60)


def _repeat_until_disconnected(task: Callable[[], None], is_spawned: bool) -> NoReturn:
    """Repeat `task`, then exit or restart: nothing else reliably aborts a blocked collective."""
    try:
        while True:
            task()
    except OSError:
        if not is_spawned:
            _restart_process()
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _restart_process() -> NoReturn:
    """Re-execute under the same PID, so torchrun counts no failure. Only stdio stays open."""
    for descriptor in [int(path.name) for path in Path("/dev/fd").iterdir()]:
        with suppress(OSError):
            os.set_inheritable(descriptor, descriptor <= 2)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _describe_error(error: Exception) -> str:
    """Describe `error` as the predicate of a sentence whose subject is this rank."""
    first_line = str(error).strip().partition("\n")[0]
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in first_line:
        return (
            "ran out of memory. Set Multi-GPU's weights to sharded, use fp8 weights, or make the "
            f"shot smaller ({first_line})"
        )
    return f"failed with {type(error).__name__}: {first_line}"
