"""Compare ReCamMaster under the approximate Reuse Context option with WanView's exact path.

    python benchmarks/reuse_context.py [--quick] [--device cuda]

The context's keys and values are refreshed every three steps, which changes the output. Each side's
first step measures peak memory and is not timed. The times for 30 CFG steps are extrapolated from
one warm exact step and one warm three-step cycle.

The model is Wan 1.3B with random weights. A GPU runs all 30 blocks at 832x480x81. A CPU runs 4
blocks at 256x256x9 (256x256x5 with --quick), and its times are extrapolated to 30 blocks.
"""

from dataclasses import replace

from harness import workloads
from harness.reporting import Report, print_comparison, print_report
from harness.timing import SAMPLING_STEPS, BenchmarkConfig, ExtrapolatingClock, StepTimer

from wanview.models.families.recam_master import ReCamMaster

REFRESH_INTERVAL = 3


def run_benchmark(config: BenchmarkConfig) -> Report:
    family = ReCamMaster() if config.is_gpu else ReCamMaster(frames=5 if config.quick else 9)
    model = workloads.make_1_3b_model(family, config)
    size = family.size if config.is_gpu else workloads.CPU_IMAGE_SIZE
    shot = workloads.make_shot(family, family.frames, size)
    steps_label = f"{SAMPLING_STEPS} steps extrapolated from one refresh cycle"
    print_comparison(
        baseline=workloads.OPTIMIZED_LABEL,
        candidate=f"the same with the approximate Reuse Context at {REFRESH_INTERVAL} steps",
        workload=workloads.describe_workload(model, shot, steps_label),
    )
    inputs = workloads.encode_shot(family, shot, config.device)
    clock = ExtrapolatingClock(config, workloads.WAN_1_3B.blocks, model.wan)

    def measure_cycle(refresh_interval: int) -> tuple[float, float]:
        """Return the mean seconds of a warm step over one refresh cycle, and the peak MiB."""
        variant = replace(model, context_refresh_interval=refresh_interval)
        timer = StepTimer(workloads.make_optimized_step(variant, inputs), clock)
        peak_mib = config.measure_peak_mib(timer.run_steps)
        timer.run_steps(refresh_interval)
        return timer.warm_step_seconds, peak_mib

    exact_step_seconds, exact_peak_mib = measure_cycle(1)
    step_seconds, peak_mib = measure_cycle(REFRESH_INTERVAL)
    return {
        "ratio": exact_step_seconds / step_seconds,
        "seconds": SAMPLING_STEPS * step_seconds,
        "exact_seconds": SAMPLING_STEPS * exact_step_seconds,
        "peak_mib": peak_mib,
        "exact_peak_mib": exact_peak_mib,
    }


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
