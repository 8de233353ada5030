"""Compare OmniView's default forward pass with the same forward pass with caches and fusion off.

    python benchmarks/omniview.py [--quick] [--device cuda]

Both sides are WanView's code: this is an ablation, not a comparison with another implementation.

The workload is 30 CFG steps of Wan 1.3B with random weights and full attention, from one 9-frame
clip to another. A GPU runs all 30 blocks at 832x480. A CPU runs 4 blocks at 256x256, and its times
are extrapolated to 30 blocks. --quick times the first step and one warm step of each side (two on
a GPU), and extrapolates to 30 steps. On a CPU it also reduces the size to 192x192.
"""

from harness import workloads
from harness.reporting import Report, print_report
from harness.timing import BenchmarkConfig

from wanview.models.families.omni_view import OmniView


def run_benchmark(config: BenchmarkConfig) -> Report:
    family = OmniView()
    model = workloads.make_1_3b_model(family, config)
    size = workloads.select_image_size(family, config)
    shot = workloads.make_shot(family, frame_count=9, size=size)
    return workloads.compare_with_uncached(model, shot, config)


if __name__ == "__main__":
    print_report(run_benchmark(BenchmarkConfig.from_command_line(__doc__)))
