"""Shape buckets: the unbounded sequence of micro-batches of one task, shape and data source.

A micro-batch depends only on its bucket and its index. It is identical in every process and every
run, so runs can share a cache and resume with any world size.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple, Self, TypeVar

import torch
from torch import Tensor

from ...models import LatentCodec, ModelFamily
from ...utils.types import Size
from ..data.scene import Scene
from ..encoders import ImageEncoderFn
from ..errors import TrainingError
from ..recipe import TrainingRecipe
from .examples import TrainingExample, read_example
from .sources import DataSplit, split_sources
from .tasks import FrameSelection, TrainingTask, UnsuitableSceneError

ItemT = TypeVar("ItemT")

_INVERSE_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class ExampleSpec(NamedTuple):
    """An example before its images are read."""

    scene: Scene
    selection: FrameSelection


@dataclass
class SkippedScenes:
    """The reasons why scenes were skipped."""

    errors: list[str] = field(default_factory=list)  # one message for each failed read
    unmet_requirement: str = ""  # of the last unsuitable scene

    def merge_from(self, other: Self) -> None:
        self.errors += other.errors
        self.unmet_requirement = other.unmet_requirement or self.unmet_requirement


@dataclass(frozen=True, eq=False)
class ShapeBucket:
    """Examples whose tensors have the same shapes, and can therefore be batched."""

    task_name: str
    source_name: str
    task: TrainingTask  # with a single shape
    scenes: Sequence[Scene]
    family: ModelFamily
    prompt: str | None  # replaces every caption
    micro_batch_size: int
    is_training: bool  # False for the validation bucket
    is_held_out: bool = False  # no training bucket has its scenes
    max_examples: int | None = None  # that are cached; None: every example of the run is new

    def __str__(self) -> str:
        return f"task {self.task_name} ({self.task.shape_label}) on {self.source_name}"

    @property
    def size(self) -> Size:
        return self.task.size or self.family.size

    def count_cached_batches(self, required_count: int) -> int:
        """Return how many micro-batches are cached for a run that reads `required_count`."""
        if self.max_examples is None:
            return required_count
        max_count = -(-self.max_examples // self.micro_batch_size)
        return min(required_count, max_count) if self.is_training else max_count

    def get_caption(self, scene: Scene) -> str:
        """Return the source's prompt, else the scene's caption, else the family's default."""
        if self.prompt is not None:
            return self.prompt
        return scene.caption or self.family.default_prompt

    def select_examples(self, batch_index: int, skipped: SkippedScenes) -> list[ExampleSpec]:
        """Select the scenes and frames of a micro-batch, recording failures in `skipped`.

        Each epoch visits every scene once, at a stride that is coprime to the scene count.
        """
        scene_count = len(self.scenes)
        task_seed = self.task.model_dump_json(exclude={"data", "weight", "size", "examples"})
        offset = Random(task_seed).randrange(scene_count)
        stride = _find_coprime_stride(scene_count)
        first_index = batch_index * self.micro_batch_size
        specs = []
        for example_index in range(first_index, first_index + self.micro_batch_size):
            try:
                scene = self.scenes[(offset + example_index * stride) % scene_count]
                rng = Random(f"{scene.name} {example_index // scene_count} {task_seed}")
                specs.append(ExampleSpec(scene, self.task.select_frames(scene, rng)))
            except UnsuitableSceneError as error:
                skipped.unmet_requirement = str(error)
            except (ValueError, OSError) as error:
                skipped.errors.append(f"a scene of {self.source_name}: {error}")
        return specs

    def read_examples(
        self, specs: Iterable[ExampleSpec], skipped: SkippedScenes
    ) -> dict[int, TrainingExample]:
        """Return the readable examples by their index in `specs`; record the rest in `skipped`."""
        examples = {}
        for index, (scene, selection) in enumerate(specs):
            try:
                examples[index] = read_example(scene, selection, self.family, self.size)
            except (ValueError, OSError) as error:
                skipped.errors.append(f"scene {scene.name} of {self.source_name}: {error}")
        return examples

    @torch.no_grad()
    def encode_examples(
        self,
        examples: Sequence[TrainingExample],
        codec: LatentCodec,
        clip_vision: ImageEncoderFn | None = None,
    ) -> dict[str, Tensor]:
        """Encode `examples`, and collate their tensors into one micro-batch."""
        rows = self.pad_to_micro_batch(
            [example.encode_tensors(self.family, codec, clip_vision) for example in examples]
        )
        tensors = {name: torch.cat([row[name] for row in rows]) for name in rows[0]}
        return tensors if self.is_training else tensors | examples[0].build_validation_tensors()

    def pad_to_micro_batch(self, items: list[ItemT]) -> list[ItemT]:
        """Repeat `items` cyclically to `micro_batch_size`, in place of skipped scenes."""
        return [items[index % len(items)] for index in range(self.micro_batch_size)]

    def make_empty_error(self, skipped: SkippedScenes) -> TrainingError:
        """Return the error for a bucket that yields no example."""
        cause = f"it needs {skipped.unmet_requirement}"
        if skipped.errors:
            cause = f"it skipped {skipped.errors[0].rstrip('.')}"
        if self.is_held_out:
            return TrainingError(
                f"Validation has no usable held-out scene for the {self}: {cause}. Set "
                "validation.task to another task, or validation.data to a source that suits it."
            )
        return TrainingError(
            f"The {self} has no usable scene: {cause}. Change the task, or name other sources in "
            f"tasks.{self.task_name}.data."
        )


def build_buckets(
    recipe: TrainingRecipe, family: ModelFamily, split: DataSplit | None = None
) -> list[ShapeBucket]:
    """Build the buckets that the stages train on, followed by the validation bucket, if any."""
    split = split or split_sources(recipe)

    def build_bucket(task_name: str, task: TrainingTask, source_name: str) -> ShapeBucket:
        scenes = split.training[source_name]
        default_limit = split.examples_per_scene and split.examples_per_scene * len(scenes)
        return ShapeBucket(
            task_name=task_name,
            source_name=source_name,
            task=task,
            scenes=scenes,
            family=family,
            prompt=recipe.data[source_name].prompt,
            micro_batch_size=recipe.optimiser.micro_batch,
            is_training=True,
            max_examples=task.examples or default_limit,
        )

    used_tasks = {name for stage in recipe.stages for name in recipe.get_task_names(stage)}
    buckets = [
        build_bucket(task_name, single_shape_task, source_name)
        for task_name, task in recipe.tasks.items()
        if task_name in used_tasks
        for single_shape_task in task.split_by_shape()
        for source_name in recipe.get_source_names(task_name)
    ]
    if not (validation := recipe.validation):
        return buckets
    task_name = validation.task or next(iter(recipe.tasks))
    source_names = [*recipe.held_out_source_names, *recipe.get_source_names(task_name)]
    source_name = validation.data or max(source_names, key=lambda name: bool(split.held_out[name]))
    bucket = build_bucket(task_name, recipe.tasks[task_name].split_by_shape()[-1], source_name)
    validation_bucket = replace(
        bucket,
        scenes=split.held_out[source_name] or bucket.scenes,
        micro_batch_size=1,
        is_training=False,
        is_held_out=bool(split.held_out[source_name]),
        max_examples=validation.examples,
    )
    return [*buckets, validation_bucket]


def _find_coprime_stride(length: int) -> int:
    """Find a stride that permutes `range(length)`. The golden ratio spreads neighbors apart."""
    candidates = range(round(length * _INVERSE_GOLDEN_RATIO), 2 * length)
    return next(stride for stride in candidates if math.gcd(stride, length) == 1)
