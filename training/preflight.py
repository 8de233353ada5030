"""Checks that make a run fail before its slow work: disk space, and the memory of each stage."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import torch

from .dataloading.buckets import ShapeBucket, SkippedScenes
from .dataloading.latent_cache import CachedBatchSource
from .dataloading.loader import BatchSource, count_required_batches
from .errors import TrainingError
from .recipe import StageConfig, TrainingRecipe
from .run_setup import RunSetup


class StageProbe(NamedTuple):
    """A stage, with one bucket for each shape that it trains on."""

    number: int  # counted from 1
    first_step: int
    config: StageConfig
    bucket_indices: list[int]


def list_stage_probes(setup: RunSetup) -> list[StageProbe]:
    """List every stage. Buckets that differ only in their source need one probe."""
    recipe = setup.recipe
    first_steps = accumulate((stage.steps for stage in recipe.stages), initial=0)
    probes = []
    for index, (stage, first_step) in enumerate(zip(recipe.stages, first_steps, strict=False)):
        indices_by_shape = {
            (bucket.task_name, bucket.task.shape_label): bucket_index
            for bucket_index, bucket in enumerate(setup.buckets)
            if bucket.is_training and bucket.task_name in recipe.get_task_names(stage)
        }
        probes.append(StageProbe(index + 1, first_step, stage, list(indices_by_shape.values())))
    return probes


@contextmanager
def explain_out_of_memory(
    recipe: TrainingRecipe, activity: str, stage: StageConfig | None = None
) -> Iterator[None]:
    """Convert a GPU out-of-memory error to a `TrainingError` with `activity` and remedies."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        remedies = "".join(f"\n  {remedy}" for remedy in list_memory_remedies(recipe, stage))
        raise TrainingError(
            f"{activity} does not fit in GPU memory: {error}\nCheckpoints and the cache are "
            f"unchanged. Try these in order, and repeat the command with --resume:{remedies}"
        ) from error


def list_memory_remedies(recipe: TrainingRecipe, stage: StageConfig | None) -> list[str]:
    """List the changes that lower the GPU memory of `recipe`, the least costly first."""
    machine = recipe.machine
    is_frozen = recipe.model.mode != "full"
    remedies = {
        "--set machine.checkpointing=full": machine.checkpointing != "full",
        "--set machine.offload_activations=true": not machine.offload_activations,
        "--set machine.fp8=true": is_frozen and not machine.fp8,
        "raise machine.swap_blocks, up to the base's number of blocks": is_frozen,
        "in a new run, --set optimiser.micro_batch=1": recipe.optimiser.micro_batch > 1,
        "in a new run, --set model.mode=lora": not is_frozen and not recipe.model.scratch,
        "in a new run, remove the stage's pixel_loss": bool(stage and stage.pixel_loss),
        "in a new run, lower model.settings.size or the tasks' frames": True,
    }
    return [remedy for remedy, is_applicable in remedies.items() if is_applicable]


class BucketCacheSize(NamedTuple):
    """The cache entries of one bucket."""

    bucket: ShapeBucket
    entry_count: int  # an upper bound, since equal examples share an entry
    entry_bytes: int


def list_cache_sizes(setup: RunSetup, samples: BatchSource) -> list[BucketCacheSize]:
    """Size each bucket's cache from its entry in `samples`. A streamed run has none."""
    if not isinstance(samples, CachedBatchSource):
        return []
    required_counts = count_required_batches(setup.recipe, setup.buckets)
    return [
        BucketCacheSize(
            bucket,
            entry_count=bucket.count_cached_batches(required_counts.get(index, 1)),
            entry_bytes=samples.cache.get_entry_bytes(samples.key_tables[index][0, 0].decode()),
        )
        for index, bucket in enumerate(setup.buckets)
    ]


def require_cache_space(setup: RunSetup, samples: BatchSource) -> None:
    """Raise if the entries that the cache lacks exceed the free space of its disk."""
    if not isinstance(samples, CachedBatchSource):
        return
    cache = samples.cache
    sizes = list_cache_sizes(setup, samples)
    total_bytes = sum(size.entry_count * size.entry_bytes for size in sizes)
    free_bytes = get_free_bytes(cache.directory)
    if total_bytes <= free_bytes:
        return
    missing_keys = set()
    missing_bytes = 0
    for bucket, entry_count, entry_bytes in sizes:
        for batch_index in range(entry_count):
            specs = bucket.select_examples(batch_index, SkippedScenes())
            key = cache.compute_example_key(bucket, specs)
            if specs and key not in missing_keys and not cache.has_entry(key):
                missing_keys.add(key)
                missing_bytes += entry_bytes
            if missing_bytes > free_bytes:
                raise TrainingError(
                    f"The latent cache needs up to {format_bytes(total_bytes)}, and the disk of "
                    f"{cache.directory} has {format_bytes(free_bytes)} free. Set machine.cache to "
                    "a larger disk, or limit tasks.NAME.examples, which repeats examples."
                )


def get_free_bytes(path: Path) -> int:
    """Return the free space of the disk that holds `path`, which need not exist."""
    path = path.absolute()
    return shutil.disk_usage(next(part for part in (path, *path.parents) if part.exists())).free


def format_bytes(byte_count: float) -> str:
    """Format a size in decimal megabytes or gigabytes."""
    return f"{byte_count / 1e9:,.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:.1f} MB"
