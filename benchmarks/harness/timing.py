"""Time and peak-memory measurement for the sampling benchmarks."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.profiler import ProfilerActivity, profile

from .reporting import MIB, Report, make_parser

SAMPLING_STEPS = 30

StepFn = Callable[[int], Tensor]  # Runs one denoising step, given its index.
Clock = Callable[[], float]  # Returns a time in seconds.


@dataclass(frozen=True)
class BenchmarkConfig:
    """The device to run on, and whether to time a few steps and extrapolate to all of them."""

    device: torch.device
    quick: bool

    @classmethod
    def from_command_line(cls, description: str | None) -> "BenchmarkConfig":
        parser = make_parser(description, quick_help="run the reduced workload described above")
        parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
        arguments = parser.parse_args()
        return cls(torch.device(arguments.device), arguments.quick)

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def dtype(self) -> torch.dtype:
        """ComfyUI's default dtype for Wan on this device."""
        return torch.float16 if self.is_gpu else torch.float32

    @property
    def timed_step_count(self) -> int:
        if not self.quick:
            return SAMPLING_STEPS
        return 3 if self.is_gpu else 2

    def describe_steps(self) -> str:
        if self.quick:
            return f"{SAMPLING_STEPS} steps extrapolated from {self.timed_step_count}"
        return f"{SAMPLING_STEPS} steps"

    def get_time(self) -> float:
        """Wait for the device's queued kernels, and return the time in seconds."""
        if self.is_gpu:
            torch.cuda.synchronize()
        return time.perf_counter()

    def measure_peak_mib(self, function: Callable[[], object]) -> float:
        """Return the peak size of the device tensors that `function` allocates.

        On a CPU this runs `function` under the profiler, which slows it down.
        """
        if self.is_gpu:
            torch.cuda.reset_peak_memory_stats()
            initial_bytes = torch.cuda.memory_allocated()
            function()
            return (torch.cuda.max_memory_allocated() - initial_bytes) / MIB
        with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as recording:
            function()
        events = sorted(recording.profiler.kineto_results.events(), key=lambda e: e.start_ns())
        byte_deltas = (event.nbytes() for event in events if event.name() == "[memory]")
        return max(accumulate(byte_deltas, initial=0)) / MIB


class ExtrapolatingClock:
    """A clock that extrapolates truncated transformers to `full_block_count` blocks.

    It times the middle blocks, and adds their mean time once for each missing block. A saving in
    the first block, in the last or outside the blocks is therefore counted only once.
    """

    def __init__(self, config: BenchmarkConfig, full_block_count: int, *transformers: Any) -> None:
        self._config = config
        self._extrapolated_seconds = 0.0
        self._start_time = 0.0
        for transformer in transformers:
            blocks = transformer.blocks
            if missing_count := full_block_count - len(blocks):
                self._scale = missing_count / (len(blocks) - 2)
                _get_last_linear(blocks[0]).register_forward_hook(self._start_interval)
                _get_last_linear(blocks[-2]).register_forward_hook(self._end_interval)

    def __call__(self) -> float:
        return self._config.get_time() + self._extrapolated_seconds

    def _start_interval(self, *_: object) -> None:
        self._start_time = self._config.get_time()

    def _end_interval(self, *_: object) -> None:
        self._extrapolated_seconds += self._scale * (self._config.get_time() - self._start_time)


def _get_last_linear(block: Any) -> nn.Linear:
    return [layer for layer in block.ffn.modules() if isinstance(layer, nn.Linear)][-1]


class StepTimer:
    """Runs consecutive steps, and records the duration and output of each."""

    def __init__(self, run_step: StepFn, clock: Clock) -> None:
        self._run_step = run_step
        self._clock = clock
        self.durations: list[float] = []
        self.outputs: list[Tensor] = []

    def run_steps(self, count: int = 1) -> None:
        for _ in range(count):
            start_time = self._clock()
            output = self._run_step(len(self.durations))
            self.durations.append(self._clock() - start_time)
            self.outputs.append(output.float().cpu())

    @property
    def warm_step_seconds(self) -> float:
        """The mean of the steps after the first, which fills caches and compiles kernels."""
        return statistics.mean(self.durations[1:])

    @property
    def total_seconds(self) -> float:
        """The time of `SAMPLING_STEPS` steps: the first, then warm steps."""
        return self.durations[0] + (SAMPLING_STEPS - 1) * self.warm_step_seconds


def compare_timings(
    config: BenchmarkConfig, clock: Clock, *, baseline: StepFn, candidate: StepFn
) -> Report:
    """Time the same number of steps of `baseline` and `candidate`, alternating between them.

    Each side's first step is cold and also measures its peak memory. The remaining steps are warm
    and not profiled. `candidate` runs first, so it pays for any warm-up that the two share.
    """
    candidate_timer = StepTimer(candidate, clock)
    baseline_timer = StepTimer(baseline, clock)
    candidate_peak_mib = config.measure_peak_mib(candidate_timer.run_steps)
    baseline_peak_mib = config.measure_peak_mib(baseline_timer.run_steps)
    for _ in range(config.timed_step_count - 1):
        candidate_timer.run_steps()
        baseline_timer.run_steps()
    errors = map(compute_relative_error, candidate_timer.outputs, baseline_timer.outputs)
    return {
        "ratio": baseline_timer.total_seconds / candidate_timer.total_seconds,
        "seconds": candidate_timer.total_seconds,
        "baseline_seconds": baseline_timer.total_seconds,
        "first_step_seconds": candidate_timer.durations[0],
        "step_seconds": candidate_timer.warm_step_seconds,
        "baseline_step_seconds": baseline_timer.warm_step_seconds,
        "peak_mib": candidate_peak_mib,
        "baseline_peak_mib": baseline_peak_mib,
        "difference": max(errors),
    }


def compute_relative_error(actual: Tensor, expected: Tensor) -> float:
    return float((actual.double() - expected.double()).norm() / expected.double().norm())
