"""The transformer section of `make gpu-check` needs torch, but not the other dependencies."""

import json
import subprocess
import sys

from wanview.utils.filesystem import PACKAGE_ROOT

SCRIPT = """
import sys

sys.modules.update(dict.fromkeys(["av", "kornia", "PIL", "psutil", "pydantic", "scipy"]))
sys.path[:0] = [".", "gpu"]

import transformer as check
import torch

config = check.BenchmarkConfig(torch.device("cpu"), quick=True)
check.print_report(check.check_precision(config))
"""


def test_precision_check_runs_without_other_dependencies():
    command = [sys.executable, "-I", "-c", SCRIPT]
    report = json.loads(subprocess.check_output(command, cwd=PACKAGE_ROOT / "benchmarks"))
    assert report["orbit_nvs"].keys() == {"fp16", "bf16", "fp8"}
    assert all(error > 0 for errors in report.values() for error in errors.values())
