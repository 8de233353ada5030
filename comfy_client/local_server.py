"""Finding a local ComfyUI, and running it on loopback with this node pack installed."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ..utils.filesystem import PACKAGE_ROOT
from .client import ComfyClient, ServerError, ServerUnreachableError

_LOG_FILENAME = "comfyui.log"
_LOG_TAIL_LENGTH = 4000
_STARTUP_TIMEOUT_SECONDS = 300
_STARTUP_POLL_SECONDS = 0.2


class ComfyNotFoundError(ServerError):
    """No ComfyUI directory was specified, and none of the default locations has one."""


class LocalComfyServer(ComfyClient):
    """A client for the ComfyUI in the child process `process`."""

    def __init__(self, port: int, process: subprocess.Popen[bytes], base_directory: Path) -> None:
        super().__init__(f"127.0.0.1:{port}")
        self.port = port
        self.process = process
        self.base_directory = base_directory  # contains input/, output/ and models/


def find_comfyui_directory(requested_directory: Path | None = None) -> Path:
    """Return the resolved directory that contains ComfyUI's main.py.

    `requested_directory` takes precedence, followed by `COMFYUI_DIR`; a wrong value raises
    `ServerError`. Without either, search the current directory, the ComfyUI whose custom_nodes
    contains this package, and the link that `make setup` creates in the virtual environment.
    """
    if specified := requested_directory or os.environ.get("COMFYUI_DIR"):
        directory = Path(specified).resolve()
        if not _is_comfyui_directory(directory):
            raise ServerError(
                f"There is no ComfyUI in {directory}. Specify the directory with its main.py."
            )
        return directory
    package_directory = Path(__file__).absolute().parents[1]  # may be a symlink in custom_nodes
    candidates = (Path.cwd(), package_directory.parent.parent, Path(sys.prefix) / "ComfyUI")
    for directory in candidates:
        if _is_comfyui_directory(directory):
            return directory.resolve()
    raise ComfyNotFoundError(
        f"There is no ComfyUI in any of {', '.join(map(str, candidates))}. Run `make setup`, or "
        "set COMFYUI_DIR."
    )


@contextmanager
def run_local_server(
    base_directory: Path, arguments: Sequence[str] = (), port: int = 0, cpu: bool = True
) -> Iterator[LocalComfyServer]:
    """Run ComfyUI with its models, inputs and outputs under `base_directory`.

    `arguments` are appended to its command line, and `port=0` selects a free port. Without
    `cpu`, it selects its own device. To restart a server, pass its `base_directory` and `port`.
    """
    link = base_directory / "custom_nodes" / "wanview"
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.exists():
        link.symlink_to(PACKAGE_ROOT, target_is_directory=True)
    with socket.create_server(("127.0.0.1", port)) as listener:
        port = listener.getsockname()[1]
    command = [
        *(sys.executable, str(find_comfyui_directory() / "main.py")),
        *(["--cpu"] if cpu else []),
        *("--disable-api-nodes", "--listen", "127.0.0.1", "--port", str(port)),
        *("--base-directory", str(base_directory), "--database-url", "sqlite:///:memory:"),
        *arguments,
    ]
    with (
        (base_directory / _LOG_FILENAME).open("wb") as log_file,
        subprocess.Popen(command, stdout=log_file, stderr=log_file, cwd=base_directory) as process,
        closing(LocalComfyServer(port, process, base_directory)) as server,
    ):
        try:
            _wait_until_ready(server)
            yield server
        finally:
            process.kill()


def _is_comfyui_directory(directory: Path) -> bool:
    return (directory / "folder_paths.py").is_file()  # main.py is too common a name


def _wait_until_ready(server: LocalComfyServer) -> None:
    """Poll until `server` responds. Raise with the end of its log if it exits or times out."""
    deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            server.request_json("/queue")
        except ServerUnreachableError:
            time.sleep(_STARTUP_POLL_SECONDS)
        else:
            return
    log = (server.base_directory / _LOG_FILENAME).read_text(encoding="utf-8", errors="replace")
    raise ServerError(f"ComfyUI did not start:\n{log[-_LOG_TAIL_LENGTH:]}")
