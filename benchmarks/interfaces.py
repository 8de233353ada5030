"""Time the same jobs through WanView's Python API, its nodes, ComfyUI's HTTP API and its CLI.

    python benchmarks/interfaces.py [--quick]

The jobs are an orbit on the demo model, a camera preview and reading a camera file, each at a small
and a large size. Times are the best of two runs after a warm-up run. --quick times one run of the
small size. The HTTP API's times include ComfyUI's validation and, for the orbit, writing two
videos. The CLI's times include starting Python.

There is no external baseline. `ratio` is the Python API's time over the node's, at its minimum over
the jobs whose node takes at least 0.1 s.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from harness import comfyui
from harness.reporting import Report, print_comparison, print_report
from harness.timing import BenchmarkConfig

from wanview import camera
from wanview.batch.workflow import API_TEMPLATE_DIRECTORY
from wanview.camera.previews import preview
from wanview.comfy_client.local_server import LocalComfyServer, run_local_server
from wanview.demo import models as demo_models
from wanview.model_loaders import load_model
from wanview.models import Prompt, Shot, View
from wanview.sampling import Plan, render
from wanview.utils.filesystem import PACKAGE_ROOT

JobRunners = dict[str, Callable[[], object]]  # Interface name -> a function that runs the job.

_output_counter = itertools.count()


def run_cli(server: LocalComfyServer, *arguments: object) -> None:
    command = [sys.executable, "-I", "-m", "wanview.cli", *map(str, arguments)]
    subprocess.run(command, cwd=server.base_directory, check=True, capture_output=True)


def make_node(class_type: str, /, **inputs: Any) -> dict[str, Any]:
    return {"class_type": class_type, "inputs": inputs}


def make_loader_node(path: Path) -> dict[str, Any]:
    defaults = dict.fromkeys(("width", "height", "frames", "fps", "subject_distance"), 0)
    return make_node("WanViewLoadCameras", path=path.name, select="", camera="", **defaults)


def make_orbit_workflow(frame_count: int) -> dict[str, Any]:
    graph = json.loads((API_TEMPLATE_DIRECTORY / "demo_orbit.json").read_bytes())
    overrides = {"frames": frame_count, "count": 1}
    for node in graph.values():
        node["inputs"] |= {key: value for key, value in overrides.items() if key in node["inputs"]}
    return graph


def make_orbit_runners(server: LocalComfyServer, frame_count: int) -> JobRunners:
    from wanview.nodes.model.demo import DemoModel
    from wanview.nodes.shot.render import Render

    cameras = camera.orbit(frame_count, size=(64, 64))
    view = View(camera.load_photos(PACKAGE_ROOT / "demo" / "photos").frames[:1])
    graph = make_orbit_workflow(frame_count)
    (server.base_directory / "orbit.json").write_text(json.dumps(graph))
    (server.base_directory / "jobs.csv").write_text("seed\n0\n")

    def run_python() -> object:
        model = load_model(*demo_models.files("orbit"))
        codec = demo_models.codec()
        prompt = Prompt(demo_models.text(model.config))
        plan = Plan.of(model.family, Shot(cameras, (view,)))
        return plan.render(lambda window: render(model, window, codec, prompt))

    def run_nodes() -> object:
        model, conditioning, vae = DemoModel.execute("orbit").args
        inputs = {"positive": conditioning, "negative": conditioning, "views": {"view0": view}}
        return Render.execute(model=model, vae=vae, cameras=cameras, **inputs)

    def run_batch_command() -> None:
        options = ["--server", server.url, "--output", f"renders{next(_output_counter)}"]
        run_cli(server, "batch", "orbit.json", "jobs.csv", *options)

    return {
        "python": run_python,
        "node": run_nodes,
        "api": lambda: server.run_workflow(graph),
        "command": run_batch_command,
    }


def make_preview_runners(server: LocalComfyServer, frame_count: int) -> JobRunners:
    from wanview.nodes.camera.load import LoadCameras
    from wanview.nodes.camera.preview import PreviewCameras

    path = server.base_directory / "input" / "path.json"
    camera.save(camera.move("spiral", frame_count), path)
    preview_inputs = {"cameras": ["1", 0], "resolution": 512, "kind": "clip", "subject_distance": 0}
    graph = {"1": make_loader_node(path), "2": make_node("WanViewPreviewCameras", **preview_inputs)}
    return {
        "python": lambda: preview(camera.load(path)).save_video(server.base_directory / "path.mp4"),
        "node": lambda: PreviewCameras.execute(LoadCameras.execute(path.name)[0]),
        "api": lambda: server.run_workflow(graph),
        "command": lambda: run_cli(server, "camera", "preview", path, "path.mp4", "--force"),
    }


def make_read_runners(server: LocalComfyServer, pose_count: int) -> JobRunners:
    from wanview.nodes.camera.load import LoadCameras

    path = server.base_directory / "input" / "transforms.json"
    camera.save(camera.orbit(pose_count), path)
    graph = {"1": make_loader_node(path), "2": make_node("PreviewAny", source=["1", 1])}
    return {
        "python": lambda: camera.load(path),
        "node": lambda: LoadCameras.execute(path.name),
        "api": lambda: server.run_workflow(graph),
        "command": lambda: run_cli(server, "camera", "info", path),
    }


JOBS = {  # Job name -> (runner factory, frame or pose counts)
    "orbit": (make_orbit_runners, (33, 481)),
    "preview": (make_preview_runners, (81, 961)),
    "read": (make_read_runners, (81, 100_000)),
}


def measure_best_seconds(config: BenchmarkConfig, run_job: Callable[[], object]) -> float:
    run_job()  # Warm up.
    durations = []
    for _ in range(1 if config.quick else 2):
        start_time = config.get_time()
        run_job()
        durations.append(config.get_time() - start_time)
    return min(durations)


@torch.inference_mode()
def run_benchmark(config: BenchmarkConfig) -> Report:
    print_comparison(
        baseline="WanView's Python API",
        candidate="WanView's nodes; the HTTP API and the CLI are also timed",
        workload="a demo orbit, a camera preview and reading transforms.json",
    )
    report: Report = {}
    with (
        tempfile.TemporaryDirectory() as base_directory,
        run_local_server(Path(base_directory), ["--cache-none"]) as server,
    ):
        comfyui.configure_comfyui(config, base_directory=base_directory)
        for job_name, (make_runners, sizes) in JOBS.items():
            for size in sizes[:1] if config.quick else sizes:
                runners = make_runners(server, size)
                row = {name: measure_best_seconds(config, run) for name, run in runners.items()}
                row["node_peak_mib"] = config.measure_peak_mib(runners["node"])
                report[f"{job_name} {size}"] = row
                print_report({f"{job_name} {size}": row})
    ratios = [row["python"] / row["node"] for row in report.values() if row["node"] >= 0.1]
    return report | {"ratio": min(ratios)}


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
