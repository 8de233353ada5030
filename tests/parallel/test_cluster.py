"""Sampling on two machines, simulated by two network namespaces joined by a veth pair."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from wanview.utils.filesystem import PACKAGE_ROOT

INTERFACE_NAME = "veth0"
IP_ADDRESSES = ("10.77.0.1", "10.77.0.2")


def run_ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


@pytest.fixture
def python_commands():
    """The commands that start Python in the host's namespace and in the remote worker's."""
    if not shutil.which("ip"):
        pytest.skip("needs iproute2")
    namespaces = [f"wanview-{os.getpid()}-{index}" for index in range(2)]
    with ExitStack() as exit_stack:
        try:
            for namespace in namespaces:
                run_ip("netns", "add", namespace)
                exit_stack.callback(run_ip, "netns", "delete", namespace)
            peer = ("peer", INTERFACE_NAME, "netns", namespaces[1])
            run_ip("-n", namespaces[0], "link", "add", INTERFACE_NAME, "type", "veth", *peer)
        except subprocess.CalledProcessError:
            pytest.skip("needs permission to create network namespaces")
        for namespace, address in zip(namespaces, IP_ADDRESSES, strict=True):
            run_ip("-n", namespace, "address", "add", f"{address}/24", "dev", INTERFACE_NAME)
            for interface_name in ("lo", INTERFACE_NAME):
                run_ip("-n", namespace, "link", "set", interface_name, "up")
        yield [["ip", "netns", "exec", name, sys.executable, "-P"] for name in namespaces]


def test_two_machines_match_single_process_and_recover_from_link_failure(python_commands, tmp_path):
    import_paths = [str(PACKAGE_ROOT / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(import_paths),
        "OMP_NUM_THREADS": "1",
        "WANVIEW_HOST": f"{IP_ADDRESSES[0]}:29600",
        "WANVIEW_SECRET": secrets.token_hex(16),
        "WANVIEW_REMOTE_WORKERS": "1",
        "WANVIEW_SILENCE": "6",
    }
    host_python, remote_python = python_commands
    torchrun = [*remote_python, "-m", "torch.distributed.run", "--standalone"]
    launch_script = PACKAGE_ROOT / "sampling" / "parallel" / "launch.py"
    worker_command = [*torchrun, "--max-restarts", "9", launch_script, "--device", "cpu"]
    host_command = [*host_python, "-m", "support.worker_jobs", INTERFACE_NAME]

    with subprocess.Popen(worker_command, env=environment, cwd=tmp_path) as remote_worker:
        try:
            output = subprocess.check_output(
                host_command, env=environment, cwd=tmp_path, timeout=300
            )
        finally:
            remote_worker.terminate()

    report = json.loads(output.splitlines()[-1])
    assert report["workers"] == [f"cpu:0 on {address}" for address in IP_ADDRESSES]
    assert max(report["relative_errors"]) < 1e-4
    expected_message = f"rank 1 (cpu:0 on {IP_ADDRESSES[1]}) sent no heartbeat for 6 s"
    assert expected_message in report["failure_message"]
