"""Run the product on this GPU: its tests through a real ComfyUI, then the benchmarks.

    make gpu-check [COMFYUI_DIR=...] [WHEELS=...] [SECTIONS="tests vae_decode"]

`tests` runs every template on a server with its default flags, which include dynamic VRAM, the
nodes in this process, one NCCL worker, and the trainer. The other sections are the benchmarks of
the same names. All weights are random. It needs an 80 GB GPU and 25 GB of temporary disk space.
WANVIEW_EXPERIMENTAL_GPU is 1 unless it is already set.

Each section runs in its own process, and the rest still run after one fails. The last line is
JSON, with every benchmark's report and the `ratio` of `server.py`.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).resolve().parents[1]
ROOT = BENCHMARK_DIRECTORY.parent

GPU_TESTS = (
    "tests/server/test_templates.py",
    "tests/comfyui/test_optimizations.py",
    "tests/comfyui/test_vae.py",
    "tests/models/test_kernels.py",
    "tests/models/test_precision.py",
    "tests/models/test_vae_kernels.py",
    "tests/parallel/test_nccl.py",
    "tests/training/test_memory.py",
    "tests/training/test_encoders.py::test_orbit_lora_trains_in_bf16_with_offloading_and_real_encoders",
)
SECTIONS = {
    # -P keeps the root off sys.path, where nodes/ would shadow ComfyUI's nodes.py.
    "tests": ["-P", "-m", "pytest", "-q", "--tb=short", "-n", "8", "--dist=loadfile", *GPU_TESTS],
    "vae_encode": ["benchmarks/vae_encode.py", "--device", "cuda"],
    "vae_decode": ["benchmarks/vae_decode.py", "--device", "cuda"],
    "guide": ["benchmarks/guide.py", "--device", "cuda"],
    "server": ["benchmarks/server.py", "--device", "cuda"],
    "transformer": ["benchmarks/gpu/transformer.py"],
}


def run_section(name: str) -> dict[str, object] | None:
    """Run one section and echo its output. Return its report, or None if it failed."""
    python_path = os.pathsep.join([str(BENCHMARK_DIRECTORY), os.environ.get("PYTHONPATH", "")])
    variables = {"WANVIEW_TEST_DEVICE": "cuda"} if name == "tests" else {"PYTHONPATH": python_path}
    start_time = time.perf_counter()
    result = subprocess.run(
        [sys.executable, *SECTIONS[name]],
        cwd=ROOT,
        env={"WANVIEW_EXPERIMENTAL_GPU": "1"} | os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
    )
    seconds = round(time.perf_counter() - start_time)
    print(f"== {name}, {seconds} s\n{result.stdout}", flush=True)
    if result.returncode:
        return None
    last_line = result.stdout.splitlines()[-1]
    return {"summary": last_line} if name == "tests" else json.loads(last_line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(names) - SECTIONS.keys():
        parser.error(f"unknown sections {sorted(unknown)}; choose from {list(SECTIONS)}")
    reports = {name: run_section(name) for name in names}
    failed = [name for name, report in reports.items() if report is None]
    ratio = (reports.get("server") or {}).get("ratio")
    print(json.dumps(reports | {"failed": failed, "ratio": ratio}))
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
