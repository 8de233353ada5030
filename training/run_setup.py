"""What a run and a dry run prepare before they load the model: validated settings, and the data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import torch

from ..models import WanConfig
from .checkpointing.manager import FORMAT_VERSION
from .checkpointing.resume import ResumePoint
from .dataloading.buckets import ShapeBucket, build_buckets
from .dataloading.latent_cache import fill_cache
from .dataloading.loader import BatchSource
from .dataloading.sources import DataSplit, split_sources
from .dataloading.streaming import StreamingBatchSource
from .encoders import EncoderLoader
from .errors import TrainingError
from .model import inherit_adapter_settings, read_base_config
from .process_group import DistributedContext
from .recipe import TrainingRecipe
from .validation import ValidationSampler


@dataclass(frozen=True, eq=False)
class RunSetup:
    """A recipe that has been validated against its files and the world size."""

    recipe: TrainingRecipe
    context: DistributedContext
    wan_config: WanConfig
    encoders: EncoderLoader
    split: DataSplit
    format_version: int = FORMAT_VERSION  # of the run's checkpoints
    first_step: int = 0
    logged_messages: set[str] = field(default_factory=set)  # about skipped scenes

    @classmethod
    def from_recipe(cls, recipe: TrainingRecipe, context: DistributedContext) -> Self:
        """Validate `recipe` and open its datasets. Nothing is written."""
        wan_config = read_base_config(recipe.model, recipe.model.build_family())
        recipe = recipe.model_copy(update={"model": inherit_adapter_settings(recipe.model)})
        encoders = EncoderLoader(recipe.encoders, context.device, context.dtype)
        encoders.validate_files(wan_config, recipe.model.build_family())
        _validate_machine(recipe, wan_config, context)
        return cls(recipe, context, wan_config, encoders, split_sources(recipe))

    def continue_from(self, resume_point: ResumePoint | None) -> Self:
        """Return the setup that continues at `resume_point`, with the data that it holds out."""
        if resume_point is None:
            return self
        manifest = resume_point.manifest
        version = FORMAT_VERSION if resume_point.is_fork else manifest.version
        record = resume_point.get_held_out_record()
        split = split_sources(self.recipe, record, is_version_1=version == 1)
        return replace(self, split=split, format_version=version, first_step=manifest.steps)

    @cached_property
    def buckets(self) -> list[ShapeBucket]:
        return build_buckets(self.recipe, self.recipe.model.build_family(), self.split)

    def create_batch_source(self, *, sample_only: bool = False) -> BatchSource:
        """Fill the cache, or with `sample_only` one micro-batch of each training bucket."""
        recipe = self.recipe
        encoders = self.encoders
        blank_text = torch.zeros(1, recipe.encoders.blank_text or 0, self.wan_config.text_dim)
        if recipe.feed.stream:
            codec = replace(encoders, device=torch.device("cpu")).load_codec()
            return StreamingBatchSource(self.buckets, codec, blank_text, encoders.image_fingerprint)
        return fill_cache(
            recipe,
            self.buckets,
            encoders,
            self.context,
            blank_text=None if recipe.encoders.text else blank_text,
            sample_only=sample_only,
            logged_messages=self.logged_messages,
        )

    def create_validator(
        self, source: BatchSource, run_directory: Path
    ) -> ValidationSampler | None:
        """Load the validation examples, or return None if the recipe has no validation."""
        if not (config := self.recipe.validation):
            return None
        bucket_index = len(self.buckets) - 1
        return ValidationSampler(
            batches=[source[bucket_index, index] for index in range(config.examples)],
            config=config,
            encoders=self.encoders,
            output_directory=run_directory / "validation",
            is_held_out=self.buckets[bucket_index].is_held_out,
            expert=self.recipe.flow.expert,
        )


def _validate_machine(
    recipe: TrainingRecipe, wan_config: WanConfig, context: DistributedContext
) -> None:
    """Validate the settings that depend on the base or the world size, before any slow work."""
    optimizer = recipe.optimiser
    swap_blocks = recipe.machine.swap_blocks
    if optimizer.micro_batch_count % context.data_parallel_size:
        unit = "ranks" if context.sequence_parallel_size == 1 else "groups of ranks"
        raise TrainingError(
            f"A batch of {optimizer.batch} cannot be split among {context.data_parallel_size} "
            f"{unit} in micro-batches of {optimizer.micro_batch}. Change optimiser.batch."
        )
    if swap_blocks > wan_config.blocks:
        raise TrainingError(
            f"machine.swap_blocks can be at most the base's {wan_config.blocks} blocks, got "
            f"{swap_blocks}."
        )
    if context.world_size > 1 and swap_blocks:
        raise TrainingError(
            f"machine.swap_blocks = {swap_blocks} requires unsharded weights, but the run has "
            f"{context.world_size} ranks. Set it to 0, or use one process."
        )
    if context.world_size > 1 and optimizer.algorithm == "muon":
        raise TrainingError(
            'optimiser.algorithm = "muon" requires unsharded weights, but the run has '
            f'{context.world_size} ranks. Set it to "adamw", or use one process.'
        )
