"""Compare a CFG step of OrbitNVS on WanView's workers with the same step in one WanView process.

    python benchmarks/parallel.py [--quick] [--device cuda] [--ranks N]

The weights are random, and the step includes normals. A CPU runs two single-thread ranks on 10
blocks of Wan 1.3B at 320x320x5. GPUs run all 40 blocks of Wan 14B at 448x448x61. --quick runs 4
blocks of Wan 1.3B at 256x256x5. Times are for those blocks and are not extrapolated.

Each time is the best of several warm steps, from the host's request to its result, with the modes
alternating. `ratio` is the lower of the CFG-parallel and sequence-parallel speedups. Memory is
measured with sharded weights.
"""

import resource
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

import psutil
import torch
from harness.reporting import MIB, Report, make_parser, print_comparison, print_report
from harness.timing import compute_relative_error
from harness.workloads import WAN_1_3B, WAN_14B, make_orbit_inputs, make_random_model
from torch import Tensor

from wanview.models import CameraControlModel, Prompt, ShotInputs, WanConfig
from wanview.models.families.orbit_nvs import OrbitNVS
from wanview.models.transformer.config import TEXT_TOKENS
from wanview.sampling.parallel.config import ClusterConfig
from wanview.sampling.parallel.host.engine import ParallelEngine, make_weight_source
from wanview.sampling.parallel.host.worker_pool import WorkerPool
from wanview.sampling.parallel.protocol import WorkerMessage


@dataclass(frozen=True)
class ParallelWorkload:
    base: WanConfig
    # One process shares the first block's self-attention between the CFG branches, and a CFG split
    # cannot. The fewer blocks are timed, the more that split's speedup is understated.
    timed_block_count: int
    memory_block_count: int
    image_side: int
    frame_count: int
    repeat_count: int

    def make_model(self, block_count: int, dtype: torch.dtype) -> CameraControlModel:
        family = OrbitNVS()
        in_channels = family.checkpoint.in_channels
        wan_config = replace(self.base, blocks=block_count, in_channels=in_channels)
        return make_random_model(family, wan_config, torch.device("cpu"), dtype)


WORKLOADS = {
    "quick": ParallelWorkload(WAN_1_3B, 4, 1, image_side=256, frame_count=5, repeat_count=1),
    "cpu": ParallelWorkload(WAN_1_3B, 10, 30, image_side=320, frame_count=5, repeat_count=3),
    "cuda": ParallelWorkload(WAN_14B, 40, 40, image_side=448, frame_count=61, repeat_count=5),
}


def measure_sharded_memory(
    engine: ParallelEngine, model: CameraControlModel, inputs: ShotInputs
) -> Report:
    """Load `model` sharded. Return the shard imbalance and the RSS growth of each process."""
    source = make_weight_source(model, "random", "sharded")
    initial_host_rss = psutil.Process().memory_info().rss
    workers = [psutil.Process(w.process.pid) for w in engine.pool.workers if w.process]
    initial_rss = {worker: worker.memory_info().rss for worker in workers}
    engine.load_model(source, inputs)
    worker_growth = max(worker.memory_info().rss - initial_rss[worker] for worker in workers)
    host_growth = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - initial_host_rss
    replies = engine.pool.send_and_wait(WorkerMessage("status"))
    shard_bytes = [reply.fields["weight_bytes"] for reply in replies]
    return {
        "weights_mib": source.size_bytes / MIB,
        "largest_shard_over_share": max(shard_bytes) * len(shard_bytes) / source.size_bytes,
        "worker_ram_growth_mib": worker_growth / MIB,
        "host_growth_mib": host_growth / MIB,
    }


def make_steps(
    engine: ParallelEngine, model: CameraControlModel, inputs: ShotInputs, device: torch.device
) -> dict[str, Callable[[], Tensor]]:
    """Return a function for each mode that runs both CFG branches of the same step."""
    source = make_weight_source(model, "random")
    engine.load_model(source, inputs)
    cfg_session = engine.open_session(source, inputs, split_cfg=True)
    sequence_session = engine.open_session(source, inputs, split_cfg=False)
    dtype = source.spec.dtype
    with device:
        latents = torch.randn(1, *inputs.latent_shape, dtype=dtype).repeat(2, 1, 1, 1, 1)
        texts = torch.randn(2, TEXT_TOKENS, model.config.text_dim, dtype=dtype)
        timesteps = torch.full((2,), 700.0)
    model.wan.to(device)
    model.layers.to(device)
    local_inputs = inputs.to(device)
    cache = model.plan_caches(inputs, dtype).create_cache()

    def run_single_process() -> Tensor:
        branches = zip(latents.split(1), timesteps.split(1), texts.split(1), strict=True)
        velocities = [
            model.predict_velocity(latent, timestep, Prompt(text), local_inputs, cache)
            for latent, timestep, text in branches
        ]
        return torch.cat(velocities)

    return {
        "one": run_single_process,
        "cfg": lambda: cfg_session.predict_velocity(latents, timesteps, texts),
        "sequence": lambda: sequence_session.predict_velocity(latents, timesteps, texts),
    }


def compare_modes(steps: dict[str, Callable[[], Tensor]], repeat_count: int) -> Report:
    outputs = {mode: run_step().float().cpu() for mode, run_step in steps.items()}  # Also warms up.
    seconds = dict.fromkeys(steps, float("inf"))
    for _ in range(repeat_count):
        for mode, run_step in steps.items():
            start_time = time.perf_counter()
            run_step().cpu()
            seconds[mode] = min(seconds[mode], time.perf_counter() - start_time)
    errors = [compute_relative_error(output, outputs["one"]) for output in outputs.values()]
    ratios = {f"{mode}_ratio": seconds["one"] / seconds[mode] for mode in ("cfg", "sequence")}
    return {
        **{f"{mode}_seconds": value for mode, value in seconds.items()},
        "relative_error": max(errors),
        **ratios,
        "ratio": min(ratios.values()),
    }


def select_devices(device_type: str, rank_count: int | None) -> list[torch.device]:
    if device_type == "cpu":
        return [torch.device("cpu")] * (rank_count or 2)
    return [torch.device("cuda", index) for index in range(rank_count or torch.cuda.device_count())]


@torch.no_grad()
def main() -> None:
    parser = make_parser(__doc__, quick_help="time one warm step of 4 blocks")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--ranks", type=int, help="local ranks (default: 2 CPU ranks, or all GPUs)")
    arguments = parser.parse_args()
    workload = WORKLOADS["quick" if arguments.quick else arguments.device]
    devices = select_devices(arguments.device, arguments.ranks)
    dtype = torch.bfloat16 if arguments.device == "cuda" else torch.float32
    if arguments.device == "cpu":
        torch.set_num_threads(1)  # Each worker also has one thread.
    inputs = make_orbit_inputs(workload.frame_count, workload.image_side)
    block_count = workload.timed_block_count
    print_comparison(
        baseline="WanView in one process",
        candidate="WanView's workers, with CFG parallelism and with sequence parallelism",
        workload=f"one warm step of {block_count} of {workload.base.blocks} blocks with random "
        f"weights, not extrapolated; {inputs.token_count} tokens",
    )
    with closing(WorkerPool(devices, ClusterConfig.from_environment())) as pool:
        engine = ParallelEngine(pool)
        report = {"ranks": len(pool), "blocks": block_count, "tokens": inputs.token_count}
        report |= measure_sharded_memory(
            engine, workload.make_model(workload.memory_block_count, dtype), inputs
        )
        steps = make_steps(engine, workload.make_model(block_count, dtype), inputs, devices[0])
        report |= compare_modes(steps, workload.repeat_count)
    print_report(report)


if __name__ == "__main__":
    main()
