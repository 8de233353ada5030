"""Check every family's precision on this GPU, then time kernels and full-size steps.

This is one section of `check.py`. It needs only torch, NumPy, Triton, einops and safetensors, and
40 GB for the 14B step. All weights are random, and all blocks run. Times for 30 steps are
extrapolated from the first step and two warm steps. The step baselines are WanView's own forward
pass, not another implementation; each section prints its baseline to stderr.

Each section prints a line of JSON when it ends. The last line has all of them, and Fun Camera's
`ratio` over the same forward pass with caches and fusion off.
"""

import gc
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace

import frozen_context
import omniview
import orbit
import primitives
import reuse_context
import torch
from harness import workloads
from harness.reporting import Report, print_report
from harness.timing import BenchmarkConfig, compute_relative_error

from wanview.models import ModelFamily, get_family_registry
from wanview.models.families.fun_camera import FunCamera
from wanview.models.families.omni_view import OmniView

TOLERANCES = {"fp16": 5e-3, "bf16": 4e-2, "fp8": 1e-1}  # Relative error against float32.


def measure_precision_errors(family: ModelFamily, config: BenchmarkConfig) -> dict[str, float]:
    """Compare a warm optimized step in each precision with the uncached step in float32."""
    base = workloads.WAN_1_3B
    size = (832, 480)
    if not config.is_gpu:  # Only the test of this script runs on a CPU.
        base = replace(base, dim=256, ffn_dim=256, heads=2)
        size = (32, 32)
    family = replace(family, frames=9)
    wan_config = workloads.make_wan_config(family, base, block_count=3)
    shot = workloads.make_shot(family, family.frames, size)
    inputs = workloads.encode_shot(family, shot, config.device)
    reference_model = workloads.make_random_model(family, wan_config, config.device, torch.float32)
    expected = workloads.make_uncached_step(reference_model, inputs)(1)
    errors = {}
    for precision in TOLERANCES:
        model = workloads.make_random_model(family, wan_config, config.device, torch.float32)
        for module in (model.wan, model.layers):
            module.to(torch.bfloat16 if precision == "bf16" else torch.float16)
        if precision == "fp8":
            workloads.quantize_blocks_to_fp8(model)
        run_step = workloads.make_optimized_step(model, inputs)
        run_step(0)  # Fill the caches.
        errors[precision] = compute_relative_error(run_step(1), expected)
    return errors


def check_precision(config: BenchmarkConfig) -> Report:
    """Return every family's errors, or raise ArithmeticError if one exceeds its tolerance."""
    families = {
        name: family_class()
        for name, family_class in get_family_registry().items()
        if family_class.is_trainable
    }  # the others need depth or retiming
    families["omni_view, frozen"] = OmniView(frozen_context=True)
    report = {name: measure_precision_errors(family, config) for name, family in families.items()}
    for precision, tolerance in TOLERANCES.items():
        if not all(errors[precision] < tolerance for errors in report.values()):
            raise ArithmeticError(f"{precision} errors must be below {tolerance}, got {report}.")
    return report


def measure_fun_camera(config: BenchmarkConfig) -> Report:
    """Time 832x480x81 against the uncached step. `fun_camera.py` compares with ComfyUI's nodes."""
    family = FunCamera()
    model = workloads.make_1_3b_model(family, config)
    shot = workloads.make_shot(family, frame_count=81, size=family.size)
    return workloads.compare_with_uncached(model, shot, config)


SECTIONS: dict[str, Callable[[BenchmarkConfig], Report]] = {
    "precision": check_precision,
    "fun_camera": measure_fun_camera,
    "omniview": omniview.run_benchmark,
    "frozen_context": frozen_context.run_benchmark,
    "reuse_context": reuse_context.run_benchmark,
    "orbit": orbit.run_benchmark,
    "kernels": primitives.run_benchmark,
}


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This check needs an NVIDIA GPU, and torch finds none. `make bench` uses the CPU.")
    torch.backends.cudnn.allow_tf32 = False
    config = BenchmarkConfig(torch.device("cuda"), quick=True)
    report: Report = {"gpu": torch.cuda.get_device_name(), "torch": torch.__version__}
    failed_sections = []
    for name, run_section in SECTIONS.items():
        start_time = config.get_time()
        try:
            report[name] = run_section(config)
            print_report({name: report[name], "took_seconds": config.get_time() - start_time})
        except Exception:  # GPU time is scarce, so the remaining sections still run.
            traceback.print_exc()
            failed_sections.append(name)
        gc.collect()
        torch.cuda.empty_cache()
    ratio = report.get("fun_camera", {}).get("ratio")
    print_report(report | {"failed": failed_sections, "ratio": ratio})
    sys.exit(1 if failed_sections else 0)


if __name__ == "__main__":
    main()
