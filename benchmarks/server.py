"""Compare whole Fun Camera graphs, ComfyUI's built-in one and WanView's, on a real server.

    python benchmarks/server.py [--quick] [--device cuda]

Each graph is timed from queue to saved video, on a new server with default flags, and with a new
camera move in every run. The first run is cold: it loads the models and compiles kernels. `ratio`
compares the mean of the warm runs of Fun Camera 1.3B at 4 steps and CFG 1. `guided` is the same at
20 steps and CFG 6. `two_experts` is Fun Camera 2.2 in fp8 with a LoRA, at 4 steps; there the
built-in graph encodes only the image and WanView follows the authors, so the frames differ.

Weights are random, and umT5 and CLIP are replaced by random outputs. A GPU runs the full models at
832x480x81. A CPU runs the same number of blocks at a third of 1.3B's width, with a VAE of a third
of the width, at 192x112x17. --quick runs only `ratio`, with one warm run.
"""

import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import torch
from harness import comfyui, workloads
from harness.reporting import Report, print_comparison, print_report
from harness.server_graphs import GraphSettings, make_builtin_graph, make_wanview_graph
from harness.timing import BenchmarkConfig, compute_relative_error
from PIL import Image
from rays import make_pan_right_cameras
from safetensors.torch import save_file

from wanview.camera import save
from wanview.comfy_client.client import WorkflowGraph
from wanview.comfy_client.local_server import LocalComfyServer, run_local_server
from wanview.model_loaders.checkpoint import save_wan_checkpoint
from wanview.models import WanConfig
from wanview.models.families.fun_camera import FunCamera
from wanview.models.families.fun_camera_22 import FunCamera22

REDUCED_WAN = WanConfig(dim=512, ffn_dim=2048, heads=4)
LORA_RANK = 64


def save_inputs(base_directory: Path, config: BenchmarkConfig, size: tuple[int, int]) -> None:
    """Write the VAE, the image, and the node pack that replaces the encoders."""
    for name in ("input", "custom_nodes", "models/vae", "models/loras"):
        (base_directory / name).mkdir(parents=True)
    nodes_directory = Path(__file__).resolve().parent / "harness" / "server_nodes"
    (base_directory / "custom_nodes" / "benchmark").symlink_to(nodes_directory)
    vae = comfyui.make_random_vae(comfyui.WAN_VAE_WIDTH if config.is_gpu else 32)
    save_file(vae.get_sd(), base_directory / "models" / "vae" / "vae.safetensors")
    pixels = np.random.default_rng(0).integers(256, size=(6, 10, 3), dtype=np.uint8)
    Image.fromarray(pixels).resize(size).save(base_directory / "input" / "image.png")


def save_model(base_directory: Path, config: BenchmarkConfig, settings: GraphSettings) -> None:
    """Write the checkpoints of `settings`, and any LoRA, unless they exist."""
    paths = [base_directory / "models" / "diffusion_models" / name for name in settings.model_names]
    if paths[0].exists():
        return
    has_experts = len(paths) == 2
    family = FunCamera22() if has_experts else FunCamera()
    base = workloads.WAN_14B if has_experts else workloads.WAN_1_3B
    wan_config = workloads.make_wan_config(family, base if config.is_gpu else REDUCED_WAN)
    model = workloads.make_random_model(family, wan_config, config.device, torch.bfloat16)
    weights = model.wan.state_dict() | model.layers.state_dict()
    if has_experts:
        matrices = [key for key, t in weights.items() if key.startswith("blocks") and t.ndim == 2]
        save_lora(base_directory / "models" / "loras" / "lora.safetensors", weights, matrices)
        weights |= {key: weights[key].to(torch.float8_e4m3fn) for key in matrices}
    save_wan_checkpoint(wan_config, weights, paths[0])
    for path in paths[1:]:  # ComfyUI loads each name separately
        path.hardlink_to(paths[0])
    del model, weights
    torch.cuda.empty_cache()


def save_lora(path: Path, weights: dict[str, torch.Tensor], keys: list[str]) -> None:
    tensors = {}
    for key in keys:
        out_dim, in_dim = weights[key].shape
        prefix = f"diffusion_model.{key.removesuffix('.weight')}"
        for name, shape in (("up", (out_dim, LORA_RANK)), ("down", (LORA_RANK, in_dim))):
            tensors[f"{prefix}.lora_{name}.weight"] = (
                weights[key].new_empty(shape).normal_(std=0.01)
            )
    save_file(tensors, path)


def save_cameras(base_directory: Path, settings: GraphSettings) -> None:
    """Write the built-in "Pan Right" move at `settings.speed` as a camera file."""
    cameras = make_pan_right_cameras(*settings.size, settings.frame_count)
    cameras = replace(cameras.scale(settings.speed), subject_distance=cameras.subject_distance)
    save(cameras, base_directory / "input" / settings.camera_filename)


def time_graph(server: LocalComfyServer, graph: WorkflowGraph) -> tuple[Report, Path]:
    """Run `graph`. Return its measurements and the path of its video."""
    start_time = time.perf_counter()
    (video,) = server.run_workflow(graph)["save"]["images"]
    report = {"seconds": time.perf_counter() - start_time}
    path = server.base_directory / "output" / video["filename"]
    return report | server.request_json("/benchmark/measurements"), path


def read_video(path: Path) -> torch.Tensor:
    with av.open(path) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return torch.from_numpy(np.stack(frames))


def run_cases(
    base_directory: Path, config: BenchmarkConfig, cases: dict[str, GraphSettings], is_builtin: bool
) -> dict[str, tuple[Report, Path]]:
    """Run every case on one new server. Only the first case that uses a model has a cold run."""
    make_graph = make_builtin_graph if is_builtin else make_wanview_graph
    results = {}
    loaded_models = set()
    with run_local_server(base_directory, cpu=not config.is_gpu) as server:
        for name, settings in cases.items():
            is_cold = settings.model_names not in loaded_models
            loaded_models.add(settings.model_names)
            warm_count = 2 if name == "draft" and not config.quick else 1
            runs = []
            for index in range(is_cold + warm_count):
                run = replace(settings, speed=settings.speed + index / 10)
                save_cameras(base_directory, run)
                report, path = time_graph(server, make_graph(run))
                runs.append(report)
            report["seconds"] = statistics.mean(run["seconds"] for run in runs[-warm_count:])
            results[name] = (
                report | ({"cold_seconds": runs[0]["seconds"]} if is_cold else {}),
                path,
            )
    return results


def make_cases(config: BenchmarkConfig) -> dict[str, GraphSettings]:
    size, frame_count = ((832, 480), 81) if config.is_gpu else ((192, 112), 17)
    draft = GraphSettings(("1.3b.safetensors",), size, frame_count, steps=4, cfg=1.0, speed=1.0)
    experts = ("high.safetensors", "low.safetensors")
    others = {
        "guided": replace(draft, steps=20, cfg=6.0, speed=0.5),
        "two_experts": replace(draft, model_names=experts, speed=1.5),
    }
    return {"draft": draft} | ({} if config.quick else others)


def run_benchmark(config: BenchmarkConfig) -> Report:
    comfyui.configure_comfyui(config)
    cases = make_cases(config)
    width, height = cases["draft"].size
    print_comparison(
        baseline="ComfyUI's built-in Fun Camera graph, from queue to saved video",
        candidate="WanView's graph with Render, on the same schedule",
        workload=f"random weights at {'full' if config.is_gpu else 'reduced'} size; "
        f"{width}x{height}x{cases['draft'].frame_count}",
    )
    reports = {}
    with tempfile.TemporaryDirectory() as directory:
        base_directory = Path(directory)
        save_inputs(base_directory, config, (width, height))
        for settings in cases.values():
            save_model(base_directory, config, settings)
        candidates = run_cases(base_directory, config, cases, is_builtin=False)
        baselines = run_cases(base_directory, config, cases, is_builtin=True)
        for name, (report, path) in candidates.items():
            baseline, baseline_path = baselines[name]
            reports[name] = {
                "ratio": baseline["seconds"] / report["seconds"],
                **report,
                **{f"baseline_{key}": value for key, value in baseline.items()},
                "difference": compute_relative_error(read_video(path), read_video(baseline_path)),
            }
    return reports.pop("draft") | reports


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
