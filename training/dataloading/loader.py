"""Scheduling the micro-batches of each step, and prefetching them to the device."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Protocol, Self

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from ...models import Prompt, ShotInputs
from ..process_group import DistributedContext
from ..recipe import TrainingRecipe
from .buckets import ShapeBucket

_ECHO_INTERVAL = 8  # new batches between two uses of the same batch

BatchKey = tuple[int, int]  # (bucket index, micro-batch index within the bucket)


@dataclass(frozen=True, eq=False)
class MicroBatch:
    """The tensors of `ShapeBucket.encode_examples`, with `text` and `no_text` [B or 1, S, 4096]."""

    tensors: dict[str, Tensor]
    stills: bool
    skip_messages: tuple[str, ...] = ()  # for the scenes that failed while it was built

    @property
    def latents(self) -> Tensor:
        """The target latents [B, 16, F, h, w]."""
        return self.tensors["latents"]

    @property
    def inputs(self) -> ShotInputs:
        modality_count = self.latents.shape[2] // self.tensors["target.times"].shape[1]
        return ShotInputs.from_tensors(self.tensors, modality_count)

    def build_prompt(self, drop_text: Tensor) -> Prompt:
        """Build the prompt, with the empty text for the examples where `drop_text` [B] is true."""
        text = torch.where(drop_text[:, None, None], self.tensors["no_text"], self.tensors["text"])
        return Prompt(text, self.tensors.get("image"))

    def pin_memory(self) -> Self:
        """Pin every tensor. `DataLoader` calls this method."""
        tensors = {name: tensor.pin_memory() for name, tensor in self.tensors.items()}
        return replace(self, tensors=tensors)

    def to(self, device: torch.device) -> Self:
        tensors = {
            name: tensor.to(device, non_blocking=True) for name, tensor in self.tensors.items()
        }
        return replace(self, tensors=tensors)


class BatchSource(Protocol):
    """Micro-batches, cached or built on demand. Each `DataLoader` worker has a copy."""

    @property
    def fingerprint(self) -> str:
        """Text that changes when the training examples change."""

    def __getitem__(self, key: BatchKey) -> MicroBatch: ...


def iterate_step_batches(
    recipe: TrainingRecipe,
    buckets: Sequence[ShapeBucket],
    source: BatchSource,
    context: DistributedContext,
    first_step: int,
) -> Generator[dict[int, MicroBatch], None, None]:
    """Yield this rank's micro-batches for each step, by their index in the global batch."""
    schedule = [
        _get_echoed_batch_index(step, recipe.feed.reuse) for step in range(first_step, recipe.steps)
    ]
    # The keys are in order of first use, which is the order of loading.
    last_use = {batch_index: position for position, batch_index in enumerate(schedule)}
    local_indices = context.get_micro_batch_indices(recipe.optimiser.micro_batch_count)
    first_keys = list(_iterate_first_keys(recipe, buckets))
    keys = (
        (bucket_index, start + index)
        for bucket_index, start in (first_keys[batch_index] for batch_index in last_use)
        for index in local_indices
    )
    prefetched = prefetch_items(
        source, keys, recipe.machine.workers, pin_memory=context.device.type == "cuda"
    )
    resident: dict[int, dict[int, MicroBatch]] = {}
    for position, batch_index in enumerate(schedule):
        if batch_index not in resident:
            resident[batch_index] = {
                index: next(prefetched).to(context.device) for index in local_indices
            }
        is_last_use = last_use[batch_index] == position
        yield resident.pop(batch_index) if is_last_use else resident[batch_index]


def count_required_batches(
    recipe: TrainingRecipe, buckets: Sequence[ShapeBucket]
) -> dict[int, int]:
    """Count the micro-batches that the run reads from each bucket that it uses, by bucket index."""
    return {
        bucket_index: start + recipe.optimiser.micro_batch_count
        for bucket_index, start in _iterate_first_keys(recipe, buckets)
    }


def prefetch_items(
    source: Any, keys: Iterable[Any], worker_count: int, *, pin_memory: bool = False
) -> Iterator[Any]:
    """Yield `source[key]` for each key in order, computed ahead in `DataLoader` workers."""
    loader = DataLoader(
        _ErrorCapturingDataset(source),
        batch_size=None,
        sampler=keys,
        num_workers=worker_count,
        collate_fn=_skip_collation,
        pin_memory=pin_memory,
    )
    for result in loader:
        if isinstance(result, Exception):
            raise result
        yield result


@dataclass(frozen=True)
class _ErrorCapturingDataset(torch.utils.data.Dataset):
    """Returns input errors as values, because `DataLoader` would wrap them in a traceback."""

    source: Any

    def __getitem__(self, key: Any) -> Any:
        try:
            return self.source[key]
        except (ValueError, OSError) as error:
            return error


def _skip_collation(item: Any) -> Any:
    return item


def _get_echoed_batch_index(step: int, echo_factor: int) -> int:
    """Return the batch index for `step` under data echoing.

    A new batch is loaded every `echo_factor` steps. The other steps replay earlier batches.
    """
    newest_index, echo = divmod(step, echo_factor)
    return (newest_index - echo * _ECHO_INTERVAL) % (newest_index + 1)


def _iterate_first_keys(
    recipe: TrainingRecipe, buckets: Sequence[ShapeBucket]
) -> Iterator[BatchKey]:
    """Yield the key of the first micro-batch of each new global batch.

    A global batch comes from one bucket, so that all ranks do equal work.
    """
    rng = Random(recipe.seed)
    # Training buckets come first, so filtering does not change their indices.
    buckets = [bucket for bucket in buckets if bucket.is_training]
    buckets_per_task = Counter(bucket.task_name for bucket in buckets)
    next_indices = [0] * len(buckets)
    for step in range(0, recipe.steps, recipe.feed.reuse):
        task_names = recipe.get_task_names(recipe.get_stage(step))
        weights = [
            bucket.task.weight / buckets_per_task[bucket.task_name]
            if bucket.task_name in task_names
            else 0.0
            for bucket in buckets
        ]
        (bucket_index,) = rng.choices(range(len(buckets)), weights)
        yield bucket_index, next_indices[bucket_index]
        next_indices[bucket_index] += recipe.optimiser.micro_batch_count
