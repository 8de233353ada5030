"""The cluster's environment variables, and the version check between host and workers."""

import subprocess
import sys

import pytest

from wanview.sampling.parallel import config
from wanview.sampling.parallel.config import (
    WORKER_PACKAGES,
    ClusterConfig,
    WorkerError,
    get_version_fingerprint,
)
from wanview.utils.filesystem import PACKAGE_ROOT

# Imports a worker as launch.py does, and every family, as the "build" request does.
LIST_WORKER_MODULES = """
import runpy, sys
runpy.run_path(sys.argv[1])["import_worker_main"]()
sys.modules["wanview.models"].get_family_registry()
print(*(name for name in sys.modules if name.startswith("wanview.")))
"""


def test_from_environment_reads_every_documented_variable():
    environment = {
        "WANVIEW_HOST": "10.0.0.1:29600",
        "WANVIEW_SECRET": "0123456789abcdef",
        "WANVIEW_REMOTE_WORKERS": "8",
        "WANVIEW_SILENCE": "7",
        "WANVIEW_PATIENCE": " 900 ",
    }
    assert ClusterConfig.from_environment(environment) == ClusterConfig(
        address=("10.0.0.1", 29600),
        secret="0123456789abcdef",
        remote_worker_count=8,
        heartbeat_timeout=7,
        progress_timeout=900,
    )


def test_from_environment_reads_timeouts_without_host():
    cluster = ClusterConfig.from_environment({"WANVIEW_SILENCE": "7", "WANVIEW_PATIENCE": "900"})
    assert (cluster.heartbeat_timeout, cluster.progress_timeout) == (7, 900)


def test_from_environment_defaults_to_loopback_and_random_secret():
    first = ClusterConfig.from_environment({})
    second = ClusterConfig.from_environment({})
    assert (first.address, first.remote_worker_count) == (("127.0.0.1", 0), 0)
    assert (first.heartbeat_timeout, first.progress_timeout) == (30, 300)
    assert first.secret != second.secret
    assert first.secret not in repr(first)


@pytest.mark.parametrize(
    ("environment", "expected_message"),
    [
        ({"WANVIEW_REMOTE_WORKERS": "8"}, "requires WANVIEW_HOST"),
        ({"WANVIEW_HOST": "10.0.0.1:29600"}, "requires a WANVIEW_SECRET"),
        ({"WANVIEW_HOST": "10.0.0.1:29600", "WANVIEW_SECRET": "short"}, "at least 16"),
        ({"WANVIEW_HOST": "10.0.0.1"}, "a free port"),
        ({"WANVIEW_HOST": "0.0.0.0:29600"}, "at which the other machines reach"),
        ({"WANVIEW_PATIENCE": "-1"}, "WANVIEW_PATIENCE must be an integer .* got '-1'"),
        ({"WANVIEW_SILENCE": "0"}, "WANVIEW_SILENCE must be an integer .* got '0'"),
    ],
)
def test_from_environment_rejects_invalid_variable_by_name(environment, expected_message):
    with pytest.raises(WorkerError, match=expected_message):
        ClusterConfig.from_environment(environment)


def test_worker_packages_match_the_packages_that_a_worker_imports():
    launch_script = PACKAGE_ROOT / "sampling" / "parallel" / "launch.py"
    command = [sys.executable, "-P", "-c", LIST_WORKER_MODULES, launch_script]
    module_names = subprocess.check_output(command, text=True).split()
    assert {name.split(".")[1] for name in module_names} == set(WORKER_PACKAGES)


@pytest.mark.parametrize("package", WORKER_PACKAGES)
def test_version_fingerprint_changes_with_source_of_each_package(tmp_path, monkeypatch, package):
    monkeypatch.setattr(config, "PACKAGE_ROOT", tmp_path)
    module_path = tmp_path / package / "subpackage" / "module.py"
    module_path.parent.mkdir(parents=True)
    module_path.write_text("VALUE = 1\n")
    original_fingerprint = get_version_fingerprint()
    module_path.write_text("VALUE = 2\n")
    assert get_version_fingerprint() != original_fingerprint
