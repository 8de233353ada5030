"""Measure the time that WanView adds to the startup of a real ComfyUI on the CPU.

    python benchmarks/startup.py [--quick]

Each startup is a new process, and times are the median of seven. WanView's time is that of
ComfyUI's custom node loading. The baseline is the rest of the same startup, from importing main.py
until the server is ready to listen. Separate startups with and without WanView would differ by more
than its time from noise alone.
"""

import argparse
import compileall
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.reporting import make_parser, print_comparison, print_report

from wanview.comfy_client.in_process import enable_comfyui_imports


def time_startup(comfyui_directory: str, base_directory: str) -> dict[str, float]:
    """Start ComfyUI in this process, which must not have imported its modules or dependencies."""
    sys.argv[1:] = ["--cpu", "--disable-api-nodes", "--base-directory", base_directory]
    sys.argv += ["--database-url", "sqlite:///:memory:"]
    start_time = time.perf_counter()
    enable_comfyui_imports(Path(comfyui_directory), parse_argv=True)
    comfyui_main = importlib.import_module("main")
    load_custom_nodes = comfyui_main.nodes.init_external_custom_nodes
    seconds = {}

    async def time_custom_nodes() -> None:
        wall_start = time.perf_counter()
        cpu_start = time.process_time()
        await load_custom_nodes()
        seconds["wanview"] = time.perf_counter() - wall_start
        seconds["wanview_cpu"] = time.process_time() - cpu_start

    comfyui_main.nodes.init_external_custom_nodes = time_custom_nodes
    comfyui_main.start_comfyui()
    if "WanViewRender" not in comfyui_main.nodes.NODE_CLASS_MAPPINGS:
        sys.exit(f"ComfyUI did not load WanView from {base_directory}/custom_nodes.")
    return seconds | {"baseline": time.perf_counter() - start_time - seconds["wanview"]}


def run_startups(count: int) -> list[dict[str, float]]:
    """Run `time_startup` in `count` new processes."""
    # Imported here so that the timed processes do not load these modules' dependencies early.
    from wanview.comfy_client.local_server import find_comfyui_directory
    from wanview.utils.filesystem import PACKAGE_ROOT

    # Every startup but the first after an update has cached bytecode.
    for init_path in PACKAGE_ROOT.glob("*/__init__.py"):
        compileall.compile_dir(init_path.parent, quiet=1)
    results = []
    with tempfile.TemporaryDirectory() as base_directory:
        link_path = Path(base_directory, "custom_nodes", "wanview")
        link_path.parent.mkdir()
        link_path.symlink_to(PACKAGE_ROOT, target_is_directory=True)
        command = [sys.executable, str(Path(__file__).resolve())]
        command += ["--one", str(find_comfyui_directory()), base_directory]
        for _ in range(count):
            process = subprocess.run(command, cwd=base_directory, capture_output=True, text=True)
            if process.returncode:
                sys.exit(process.stderr[-4000:])
            result = json.loads(process.stdout.splitlines()[-1])
            line = f"WanView {result['wanview']:.3f} s, rest of ComfyUI {result['baseline']:.1f} s"
            print(line, flush=True)
            results.append(result)
    return results


def main() -> None:
    parser = make_parser(__doc__, quick_help="run two startups instead of seven")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        print(json.dumps(time_startup(*arguments.one)))
        return
    startup_count = 2 if arguments.quick else 7
    print_comparison(
        baseline="ComfyUI's startup, excluding custom node loading",
        candidate="the same startup, including WanView's loading",
        workload=f"{startup_count} new processes on the CPU",
    )
    results = run_startups(startup_count)
    medians = {key: statistics.median(result[key] for result in results) for key in results[0]}
    print_report(
        {
            "ratio": medians["baseline"] / (medians["baseline"] + medians["wanview"]),
            "added_seconds": medians["wanview"],
            "added_cpu_seconds": medians["wanview_cpu"],
            "baseline_seconds": medians["baseline"],
        }
    )


if __name__ == "__main__":
    main()
