"""Compare OrbitNVS's default forward pass with the same forward pass with caches and fusion off.

    python benchmarks/orbit.py [--quick] [--device cuda]

Both sides are WanView's code: this is an ablation, not a comparison with another implementation.

The workload is 30 CFG steps of RGB and normals, with random weights. A GPU runs all 40 blocks of
Wan 14B in bf16 at 448x448x61. A CPU runs 4 blocks of Wan 1.3B at 256x256x5, and its times are
extrapolated to 30 blocks. --quick times the first step and one warm step of each side (two on a
GPU), and extrapolates to 30 steps. On a CPU it also reduces the size to 192x192.

`adapters_add` is the camera adapters' time over the rest of a warm step, on the blocks that run. A
GPU also reports the step's FLOP/s as a fraction of its measured matmul throughput, and the peak
memory with fp8 weights under a 24 GB limit.
"""

from typing import Any
from unittest.mock import patch

import torch
from harness import workloads
from harness.reporting import MIB, Report, print_report
from harness.timing import BenchmarkConfig, StepTimer
from torch import Tensor

from wanview.models import CameraControlModel, ShotInputs, WanConfig
from wanview.models.families.orbit_nvs import OrbitNVS, OrbitNVSHooks
from wanview.models.transformer.config import CLIP_TOKENS, TEXT_TOKENS

MEMORY_LIMIT_BYTES = 24e9 - 0.6e9  # The CUDA context takes about 0.6 GB.
MATMUL_SIZE = 8192
MATMUL_REPEAT_COUNT = 10


def measure_adapter_overhead(
    model: CameraControlModel, inputs: ShotInputs, config: BenchmarkConfig
) -> float:
    """Time the adapters directly, because the difference of two full steps is below the noise."""
    durations: list[float] = []
    apply_adapter = OrbitNVSHooks._apply_adapter

    def time_adapter(*args: Any) -> Tensor:
        start_time = config.get_time()
        output = apply_adapter(*args)
        durations.append(config.get_time() - start_time)
        return output

    timer = StepTimer(workloads.make_optimized_step(model, inputs), config.get_time)
    timer.run_steps()  # Fill the caches.
    with patch.object(OrbitNVSHooks, "_apply_adapter", time_adapter):
        timer.run_steps()
    return sum(durations) / (timer.warm_step_seconds - sum(durations))


def measure_matmul_flops(config: BenchmarkConfig) -> float:
    """Return the FLOP/s of a short burst of products of large random bf16 matrices."""
    a, b = torch.randn(2, MATMUL_SIZE, MATMUL_SIZE, device=config.device, dtype=torch.bfloat16)
    torch.matmul(a, b)  # Warm up.
    start_time = config.get_time()
    for _ in range(MATMUL_REPEAT_COUNT):
        torch.matmul(a, b)
    return MATMUL_REPEAT_COUNT * 2 * MATMUL_SIZE**3 / (config.get_time() - start_time)


def count_forward_flops(wan_config: WanConfig, token_count: int) -> int:
    """Count the FLOPs of the blocks' linear layers and attention, with the prompt KV cached."""
    key_count = token_count + TEXT_TOKENS + CLIP_TOKENS
    per_token = wan_config.dim * (12 * wan_config.dim + 4 * wan_config.ffn_dim + 4 * key_count)
    return wan_config.blocks * token_count * per_token


def measure_fp8_under_limit(
    model: CameraControlModel, inputs: ShotInputs, config: BenchmarkConfig
) -> Report:
    """Quantize `model` in place, and run two steps under `MEMORY_LIMIT_BYTES`."""
    workloads.quantize_blocks_to_fp8(model)
    torch.cuda.empty_cache()
    total_bytes = torch.cuda.get_device_properties(config.device).total_memory
    torch.cuda.set_per_process_memory_fraction(min(1.0, MEMORY_LIMIT_BYTES / total_bytes))
    try:
        timer = StepTimer(workloads.make_optimized_step(model, inputs), config.get_time)
        resident_mib = torch.cuda.memory_allocated() / MIB
        peak_mib = resident_mib + config.measure_peak_mib(lambda: timer.run_steps(2))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    return {"peak_mib": peak_mib, "step_seconds": timer.warm_step_seconds}


def run_benchmark(config: BenchmarkConfig) -> Report:
    family = OrbitNVS()
    if config.is_gpu:
        wan_config = workloads.make_wan_config(family, workloads.WAN_14B)
        model = workloads.make_random_model(family, wan_config, config.device, torch.bfloat16)
        shot = workloads.make_shot(family, family.frames, family.size)
    else:
        model = workloads.make_1_3b_model(family, config)
        shot = workloads.make_shot(
            family, frame_count=5, size=workloads.select_image_size(family, config)
        )
    report = workloads.compare_with_uncached(model, shot, config)
    inputs = workloads.encode_shot(family, shot, config.device)
    report["adapters_add"] = measure_adapter_overhead(model, inputs, config)
    if config.is_gpu:
        matmul_flops = measure_matmul_flops(config)
        step_flops = 2 * count_forward_flops(model.config, inputs.token_count)  # Two CFG branches.
        report["matrix_tflops"] = matmul_flops / 1e12
        report["share_of_matrix_rate"] = step_flops / report["step_seconds"] / matmul_flops
        report["fp8_under_24_gb"] = measure_fp8_under_limit(model, inputs, config)
    return report


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
