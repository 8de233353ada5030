"""`wanview train --dry-run`: measure every stage on one micro-batch, and project the whole run."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil
import torch

from .checkpointing.resume import find_resume_point
from .dataloading.buckets import SkippedScenes
from .dataloading.loader import BatchSource
from .errors import TrainingError
from .losses import decode_latents
from .preflight import (
    StageProbe,
    explain_out_of_memory,
    format_bytes,
    get_free_bytes,
    list_cache_sizes,
    list_stage_probes,
    require_cache_space,
)
from .process_group import init_distributed
from .recipe import TrainingRecipe
from .run_setup import RunSetup
from .trainer import EXPORT_DTYPES, Trainer

_RAM_SAMPLE_INTERVAL_SECONDS = 0.01


class PhaseEstimate(NamedTuple):
    """The projected time of one part of a run."""

    name: str
    seconds: float


def iterate_dry_run_report(
    recipe: TrainingRecipe, output_directory: Path, resume: bool = False, origin: Path | None = None
) -> Iterator[str]:
    """Yield each line of the report as it is measured, and raise if the run cannot fit.

    The arguments are those of `run_training`. Only the cache is written: one entry per bucket.
    """
    with init_distributed(recipe.machine) as context:
        setup = RunSetup.from_recipe(recipe, context)
        if resume or origin:
            setup = setup.continue_from(find_resume_point(setup.recipe, output_directory, origin))
        yield from _describe_sources(setup)
        with explain_out_of_memory(recipe, "Caching"):
            samples = setup.create_batch_source(sample_only=True)
        durations = []

        def report_phase(estimate_phase: Callable[[], PhaseEstimate]) -> str:
            phase, memory = _measure_peak_memory(estimate_phase, context.device)
            durations.append(phase.seconds)
            return f"{phase.name}: {_format_duration(phase.seconds)} projected; peak {memory}"

        if not recipe.feed.stream:
            with explain_out_of_memory(recipe, "Caching"):
                yield report_phase(partial(_estimate_caching, setup, samples))
        with explain_out_of_memory(recipe, "The model"):
            trainer = Trainer.from_recipe(setup.recipe, context, setup.encoders)
        for probe in list_stage_probes(setup):
            yield report_phase(partial(_estimate_stage, setup, trainer, samples, probe))
        if recipe.validation:
            yield report_phase(
                partial(_estimate_validation, setup, trainer, samples, output_directory)
            )
        yield f"Total: {_format_duration(sum(durations))} projected"
        yield from _report_disk_use(setup, trainer, samples, output_directory)


def _describe_sources(setup: RunSetup) -> Iterator[str]:
    split = setup.split
    for name, source in setup.recipe.data.items():
        counts = f"{len(split.training[name]):,} training scenes"
        if name in split.record.sources:
            yield f"data.{name}: held out"
        elif source.procedural:
            yield f"data.{name}: {counts}"
        else:
            yield f"data.{name}: {counts}, {len(split.held_out[name]):,} held out"


def _estimate_caching(setup: RunSetup, samples: BatchSource) -> PhaseEstimate:
    """Time one micro-batch of each bucket. The projection is for an empty cache."""
    codec = setup.encoders.load_codec()
    clip_vision = setup.encoders.load_clip_vision()
    device = setup.context.device
    seconds = 0.0
    for bucket, entry_count, _ in list_cache_sizes(setup, samples):
        start_time = time.perf_counter()
        skipped = SkippedScenes()
        batches = (
            bucket.read_examples(bucket.select_examples(index, skipped), skipped)
            for index in range(len(bucket.scenes))
        )
        examples = list(next(filter(None, batches)).values())
        read_seconds = (time.perf_counter() - start_time) / max(setup.recipe.machine.workers, 1)
        encode = partial(bucket.encode_examples, examples, codec, clip_vision)
        seconds += entry_count * max(read_seconds, _measure_seconds(encode, device))
    return PhaseEstimate("Caching", seconds / setup.context.world_size)


def _estimate_stage(
    setup: RunSetup, trainer: Trainer, samples: BatchSource, probe: StageProbe
) -> PhaseEstimate:
    """Time a step on one micro-batch of each shape, and weight the shapes as training does."""
    context = setup.context
    buckets = [setup.buckets[index] for index in probe.bucket_indices]
    shape_counts = Counter(bucket.task_name for bucket in buckets)
    weights = [bucket.task.weight / shape_counts[bucket.task_name] for bucket in buckets]
    durations = [
        _measure_seconds(partial(trainer.probe_stage, probe, samples, index), context.device)
        for index in probe.bucket_indices
    ]
    micro_batch_count = setup.recipe.optimiser.micro_batch_count / context.data_parallel_size
    step_seconds = fmean(durations, weights) * micro_batch_count
    end_step = probe.first_step + probe.config.steps
    step_count = len(range(max(probe.first_step, setup.first_step), end_step))
    losses = ", with the pixel loss" if probe.config.pixel_loss else ""
    name = f"Stage {probe.number} ({step_count:,} x {step_seconds:.3g} s{losses})"
    return PhaseEstimate(name, step_count * step_seconds)


def _estimate_validation(
    setup: RunSetup, trainer: Trainer, samples: BatchSource, output_directory: Path
) -> PhaseEstimate:
    """Time one solver step and the decoding of one example."""
    validator = setup.create_validator(samples, output_directory)
    assert validator is not None
    config = validator.config
    batch = validator.batches[0]
    device = setup.context.device
    # The only solver step is at the highest timestep, which a low-noise expert would skip.
    sampler = replace(validator, config=config.model_copy(update={"steps": 1}), expert=None)
    with explain_out_of_memory(setup.recipe, "Validation"), torch.no_grad():
        sample = partial(sampler.sample_latents, trainer.model, batch, seed=0)
        latents = batch.latents.to(device).repeat(3, 1, 1, 1, 1)  # the target and two samples
        decode = partial(decode_latents, setup.encoders.load_codec(), batch, latents)
        seconds = config.steps * _measure_seconds(sample, device) + _measure_seconds(decode, device)
    run_count = 1 + -(-(setup.recipe.steps - setup.first_step) // config.every)
    total_seconds = run_count * config.examples * seconds
    return PhaseEstimate(f"Validation ({run_count} times)", total_seconds)


def _report_disk_use(
    setup: RunSetup, trainer: Trainer, samples: BatchSource, output_directory: Path
) -> Iterator[str]:
    recipe = setup.recipe
    cache_sizes = list_cache_sizes(setup, samples)
    cache_bytes = sum(size.entry_count * size.entry_bytes for size in cache_sizes)
    state_bytes = sum(4 * tensor.numel() for tensor in trainer.optimizer.get_state_dict().values())
    weight_count = sum(weight.numel() for weight in trainer.optimizer.parameters.values())
    adapter_bytes = weight_count * EXPORT_DTYPES[recipe.model.export_precision].itemsize
    # A checkpoint is deleted only after its successor is complete.
    run_bytes = (recipe.checkpoints.keep + 1) * (state_bytes + adapter_bytes)
    for name, path, byte_count in (
        ("Cache", recipe.machine.cache, cache_bytes),
        ("Checkpoints", output_directory, run_bytes),
    ):
        free = format_bytes(get_free_bytes(path))
        yield f"{name}: up to {format_bytes(byte_count)} in {path}, whose disk has {free} free"
    require_cache_space(setup, samples)
    if not setup.first_step and run_bytes > get_free_bytes(output_directory):
        raise TrainingError(
            f"The checkpoints need {format_bytes(run_bytes)}, which {output_directory} lacks. Use "
            f"another --output, or lower checkpoints.keep from {recipe.checkpoints.keep}."
        )


def _measure_seconds(function: Callable[[], object], device: torch.device) -> float:
    """Return the duration of the second of two calls. The first compiles kernels and allocates."""
    backend = torch.get_device_module(device)
    function()
    backend.synchronize()
    start_time = time.perf_counter()
    function()
    backend.synchronize()
    return time.perf_counter() - start_time


def _measure_peak_memory(
    function: Callable[[], PhaseEstimate], device: torch.device
) -> tuple[PhaseEstimate, str]:
    """Call `function`, and describe this process's peak RAM and reserved GPU memory meanwhile."""
    process = psutil.Process()
    peak_ram_bytes = process.memory_info().rss
    is_finished = threading.Event()

    def sample_ram() -> None:
        nonlocal peak_ram_bytes
        while not is_finished.wait(_RAM_SAMPLE_INTERVAL_SECONDS):
            peak_ram_bytes = max(peak_ram_bytes, process.memory_info().rss)

    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    sampler = threading.Thread(target=sample_ram)
    sampler.start()
    try:
        result = function()
    finally:
        is_finished.set()
        sampler.join()
    description = f"RAM {format_bytes(peak_ram_bytes)}"
    if device.type == "cuda":
        description += f", GPU {format_bytes(torch.cuda.max_memory_reserved(device))}"
    return result, description


def _format_duration(seconds: float) -> str:
    for unit, unit_seconds in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:.1f} {unit}"
    return f"{seconds:.1f} seconds"
