"""A pool of persistent workers, with a watchdog that turns any failure into one `WorkerError`."""

import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import NoReturn

import torch

from ..config import ClusterConfig, WorkerError
from ..protocol import WorkerMessage
from .rendezvous import POLL_INTERVAL_SECONDS, start_workers

# A crash makes the other ranks report errors too. This delay lets the root cause show up first.
_FAILURE_GRACE_SECONDS = 1.0
_PROCESS_EXIT_TIMEOUT_SECONDS = 5.0


class WorkerPool:
    """One worker per local device, plus the remote workers, joined in a process group.

    A `WorkerError` closes the pool, because its ranks may be blocked in different collectives.
    """

    def __init__(
        self,
        devices: Sequence[torch.device],
        config: ClusterConfig,
        check_interrupt: Callable[[], None] = lambda: None,
    ) -> None:
        """Start the workers. `check_interrupt` is polled in every wait, and raises to cancel it."""
        self.config = config
        self.closed = False
        self._check_interrupt = check_interrupt
        self._exit_stack = ExitStack()
        self._replies = SimpleQueue[tuple[int, WorkerMessage]]()
        self._connection_errors: dict[int, OSError] = {}  # by rank, in order of occurrence
        try:
            self.workers = start_workers(devices, config, check_interrupt, self._exit_stack)
            self._pending_counts = [0] * len(self)  # each rank's unanswered requests
            self._progress_counts = [0] * len(self)  # from each rank's last heartbeat
            for rank in range(len(self)):
                threading.Thread(target=self._receive_messages, args=(rank,), daemon=True).start()
            self._init_process_group()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self.workers)

    def send_and_wait(
        self, requests: WorkerMessage | Sequence[WorkerMessage]
    ) -> list[WorkerMessage]:
        """Send `requests` as `send_requests` does, and return the replies in rank order.

        If `check_interrupt` cancels the wait, the ranks finish the request and their replies are
        discarded.
        """
        self._check_interrupt()
        self.send_requests(requests)
        return self._wait_for_replies()

    def send_requests(self, requests: WorkerMessage | Sequence[WorkerMessage]) -> None:
        """Send one request to all ranks, or one to each. Ranks handle their requests in order."""
        if isinstance(requests, WorkerMessage):
            requests = [requests] * len(self)
        try:
            for rank, (worker, request) in enumerate(zip(self.workers, requests, strict=True)):
                worker.connection.send(request)
                self._pending_counts[rank] += 1
        except OSError as error:
            self._connection_errors.setdefault(rank, error)
            self._raise_if_disconnected()
        except BaseException:  # the ranks that got the request would wait forever for the others
            self.close()
            raise

    def close(self) -> None:
        """Disconnect all workers, and kill those that the host spawned."""
        self.closed = True
        self._exit_stack.close()

    def _init_process_group(self) -> None:
        shared_fields = {
            "world_size": len(self),
            "store_address": self.send_and_wait(WorkerMessage("listen"))[0].fields["address"],
            # Longer than the host's timeout, because only the host can identify the hung rank.
            "timeout_seconds": 2 * self.config.progress_timeout,
        }
        self.send_and_wait(
            [WorkerMessage("join", {"rank": rank, **shared_fields}) for rank in range(len(self))]
        )

    def _receive_messages(self, rank: int) -> None:
        """Record one rank's heartbeats and queue its replies, until its connection fails."""
        try:
            while True:
                message = self.workers[rank].connection.receive()
                if message.kind == "heartbeat":
                    self._progress_counts[rank] = message.fields["progress_count"]
                else:
                    self._replies.put((rank, message))
        except OSError as error:
            self._connection_errors.setdefault(rank, error)

    def _wait_for_replies(self) -> list[WorkerMessage]:
        """Wait until no request is pending, and return each rank's last reply."""
        last_replies: dict[int, WorkerMessage] = {}
        last_state = None
        last_progress_time = time.monotonic()
        while any(self._pending_counts):
            with suppress(Empty):
                rank, reply = self._replies.get(timeout=POLL_INTERVAL_SECONDS)
                if reply.kind == "failed":
                    time.sleep(_FAILURE_GRACE_SECONDS)
                    self._raise_if_disconnected()
                    self._close_and_raise([rank], reply.fields["cause"])
                last_replies[rank] = reply
                self._pending_counts[rank] -= 1
            self._raise_if_disconnected()
            self._check_interrupt()
            state = (*self._progress_counts, *self._pending_counts)
            if state != last_state:
                last_state = state
                last_progress_time = time.monotonic()
            elif time.monotonic() - last_progress_time > self.config.progress_timeout:
                self._close_and_raise(
                    self._find_slowest_ranks(),
                    f"hung, with no progress in {self.config.progress_timeout} s "
                    "(WANVIEW_PATIENCE)",
                )
        return [last_replies[rank] for rank in range(len(self))]

    def _find_slowest_ranks(self) -> list[int]:
        """Return the busy ranks with the least progress, for which the others are waiting.

        Progress is comparable because all ranks count the same blocks and all-to-alls.
        """
        busy_ranks = [rank for rank, count in enumerate(self._pending_counts) if count]
        progress = {rank: self._progress_counts[rank] for rank in busy_ranks}
        return [rank for rank in busy_ranks if progress[rank] == min(progress.values())]

    def _raise_if_disconnected(self) -> None:
        """Raise `WorkerError` for the first rank whose connection failed, if there is one."""
        if not self._connection_errors:
            return
        # Copy first, because the receiver threads may add entries.
        rank, error = next(iter(self._connection_errors.copy().items()))
        cause = f"lost its connection ({error}). Its console may show the cause"
        if isinstance(error, TimeoutError):
            cause = (
                f"sent no heartbeat for {self.config.heartbeat_timeout} s (WANVIEW_SILENCE): it "
                "hangs, or its network link is down"
            )
        elif process := self.workers[rank].process:
            with suppress(subprocess.TimeoutExpired):
                cause = _describe_exit_code(process.wait(_PROCESS_EXIT_TIMEOUT_SECONDS))
        self._close_and_raise([rank], cause)

    def _close_and_raise(self, ranks: Sequence[int], cause: str) -> NoReturn:
        self.close()
        suspects = " or ".join(f"rank {rank} ({self.workers[rank]})" for rank in ranks)
        raise WorkerError(f"Multi-GPU {suspects} {cause}. The workers restart with the next job.")


def _describe_exit_code(exit_code: int) -> str:
    if exit_code >= 0:
        return f"exited with code {exit_code}"
    signal_name = signal.Signals(-exit_code).name
    hint = ", which can mean that RAM ran out" if signal_name == "SIGKILL" else ""
    return f"was killed by {signal_name}{hint}"
