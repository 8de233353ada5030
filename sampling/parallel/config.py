"""Cluster configuration. It comes only from environment variables, never from a workflow."""

import hashlib
import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

import torch

from ...utils.filesystem import PACKAGE_ROOT

# Every package that a worker imports. A test compares this list with a worker's `sys.modules`.
WORKER_PACKAGES = ("camera", "distributed", "media", "models", "sampling", "utils")
_MIN_SECRET_LENGTH = 16


class WorkerError(RuntimeError):
    """The workers cannot start or continue. The message names the rank and the cause."""


@dataclass(frozen=True)
class ClusterConfig:
    """The host's address, the shared secret and the timeouts."""

    address: tuple[str, int] = ("127.0.0.1", 0)  # where the host listens; port 0 is any free port
    secret: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)
    remote_worker_count: int = 0
    heartbeat_timeout: int = 30  # seconds without a heartbeat before a worker counts as lost
    progress_timeout: int = 300  # seconds for the workers to start, or for any to make progress

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "ClusterConfig":
        """Read the `WANVIEW_*` variables that docs/multi-gpu.md lists."""
        remote_worker_count = _read_positive_int(environment, "WANVIEW_REMOTE_WORKERS")
        heartbeat_timeout = _read_positive_int(environment, "WANVIEW_SILENCE")
        progress_timeout = _read_positive_int(environment, "WANVIEW_PATIENCE")
        host = environment.get("WANVIEW_HOST", "").strip()
        if remote_worker_count and not host:
            raise WorkerError(
                f"WANVIEW_REMOTE_WORKERS={remote_worker_count} requires WANVIEW_HOST. Set both or "
                "neither."
            )
        defaults = cls()
        return cls(
            address=_parse_address(host) if host else defaults.address,
            secret=_read_secret(environment) if host else defaults.secret,
            remote_worker_count=remote_worker_count or defaults.remote_worker_count,
            heartbeat_timeout=heartbeat_timeout or defaults.heartbeat_timeout,
            progress_timeout=progress_timeout or defaults.progress_timeout,
        )


def get_version_fingerprint() -> str:
    """Return the torch version and a hash of the worker source. All machines must agree on it."""
    digest = hashlib.sha256()
    for package in WORKER_PACKAGES:
        for path in sorted((PACKAGE_ROOT / package).rglob("*.py")):
            digest.update(path.read_text("utf-8").encode())  # text mode normalizes line endings
    return f"torch {torch.__version__} and WanView {digest.hexdigest()[:8]}"


def _read_positive_int(environment: Mapping[str, str], variable: str) -> int | None:
    """Parse `variable`, or return None if it is unset or empty."""
    if not environment.get(variable):
        return None
    text = environment[variable].strip()
    if not re.fullmatch("[1-9][0-9]{0,5}", text):
        raise WorkerError(
            f"{variable} must be an integer from 1 to 999999, got {text!r}. Correct it or unset it."
        )
    return int(text)


def _parse_address(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?P<host>[\w.-]+):(?P<port>[0-9]{1,5})", text)
    if not match or match["host"] == "0.0.0.0" or not 0 < int(match["port"]) < 2**16:
        raise WorkerError(
            f"WANVIEW_HOST is {text!r}. Set it to the IPv4 address or hostname at which the other "
            "machines reach ComfyUI's machine, and a free port, as in 10.0.0.1:29600."
        )
    return match["host"], int(match["port"])


def _read_secret(environment: Mapping[str, str]) -> str:
    secret = environment.get("WANVIEW_SECRET", "").strip()
    if len(secret) < _MIN_SECRET_LENGTH:
        raise WorkerError(
            f"WANVIEW_HOST requires a WANVIEW_SECRET of at least {_MIN_SECRET_LENGTH} characters, "
            f"got {len(secret)}. Generate one with `openssl rand -hex 32`, and set it on every "
            "machine."
        )
    return secret
