"""Compare OmniView's optional frozen context with full attention, which is a different function.

    python benchmarks/frozen_context.py [--quick] [--device cuda]

The two sides do not give the same output: `frozen_context` is off by default, and requires a model
trained with it. The baseline is WanView's own full-attention forward pass with caches and kernel
fusion off. The ratio therefore combines the change of architecture with the exact optimizations,
which `omniview.py` measures alone.

The workload is 30 CFG steps of Wan 1.3B with random weights. `ratio` is for three 9-frame clips to
one such clip, and `nine_photos` is for nine images to one view. A GPU runs all 30 blocks at
832x480. A CPU runs 4 blocks at 256x256, and its times are extrapolated to 30 blocks. --quick times
the first step and one warm step of each side (two on a GPU), and extrapolates to 30 steps. On a
CPU it also reduces the size to 192x192 and runs one CFG branch, so no branches share work.
"""

from dataclasses import replace

from harness import workloads
from harness.reporting import Report, print_comparison, print_report
from harness.timing import BenchmarkConfig, ExtrapolatingClock, compare_timings

from wanview.models.families.omni_view import OmniView


def run_benchmark(config: BenchmarkConfig) -> Report:
    family = OmniView(frozen_context=True)
    model = workloads.make_1_3b_model(family, config)
    full_attention_model = replace(model, family=OmniView())
    clock = ExtrapolatingClock(config, workloads.WAN_1_3B.blocks, model.wan)
    size = workloads.select_image_size(family, config)
    prompt_count = 1 if config.quick and not config.is_gpu else 2

    def measure_shot(frame_count: int, view_count: int) -> Report:
        shot = workloads.make_shot(family, frame_count, size, view_count)
        steps_label = f"{view_count} views; {config.describe_steps()}"
        print_comparison(
            baseline=f"full attention, in {workloads.UNCACHED_LABEL}",
            candidate="a frozen context: a different function, which is off by default",
            workload=workloads.describe_workload(model, shot, steps_label),
        )
        inputs = workloads.encode_shot(family, shot, config.device)
        report = compare_timings(
            config,
            clock,
            baseline=workloads.make_uncached_step(full_attention_model, inputs, prompt_count),
            candidate=workloads.make_optimized_step(model, inputs, prompt_count),
        )
        del report["difference"]  # The outputs of two different functions are not comparable.
        return {"tokens": inputs.token_count, "branches": prompt_count} | report

    report = measure_shot(frame_count=9, view_count=3)
    return report | {"nine_photos": measure_shot(frame_count=1, view_count=9)}


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
