"""What the two VAE benchmarks share."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from . import comfyui
from .reporting import Report, print_comparison
from .timing import BenchmarkConfig, compute_relative_error

FRAME_COUNT = 81


def load_vae(config: BenchmarkConfig, workload: str) -> tuple[Any, tuple[int, int]]:
    """Return ComfyUI's Wan VAE with random weights, and the (width, height) to run it at."""
    comfyui.configure_comfyui(config)
    is_reduced = config.quick and not config.is_gpu
    vae_width = 32 if is_reduced else comfyui.WAN_VAE_WIDTH
    width, height = (832, 480) if config.is_gpu else (96, 64) if is_reduced else (160, 96)
    print_comparison(
        baseline="ComfyUI's VAE, from and to host memory",
        candidate="WanView's frame-by-frame VAE on the same loaded weights",
        workload=f"{workload} at {width}x{height}; random weights; "
        f"VAE width {vae_width} of {comfyui.WAN_VAE_WIDTH}",
    )
    return comfyui.make_random_vae(vae_width), (width, height)


def compare_calls(
    config: BenchmarkConfig, *, baseline: Callable[[], Tensor], candidate: Callable[[], Tensor]
) -> Report:
    """Time both calls. A GPU reports the first call, and the fastest of three more."""
    report: Report = {}
    outputs = []
    for prefix, call in (("", candidate), ("baseline_", baseline)):
        durations = []
        for _ in range(4 if config.is_gpu else 1):
            start_time = config.get_time()
            output = call()
            durations.append(config.get_time() - start_time)
        outputs.append(output)
        report[f"{prefix}seconds"] = min(durations)
        report[f"{prefix}first_seconds"] = durations[0]
        report[f"{prefix}peak_mib"] = config.measure_peak_mib(call)
    ratio = report["baseline_seconds"] / report["seconds"]
    return {"ratio": ratio, **report, "difference": compute_relative_error(*outputs)}
