"""The training loop: from a validated recipe to an adapter file."""

import gc
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

from ..models import LatentCodec
from ..utils.console import log_message
from ..utils.filesystem import replace_atomically
from .checkpointing.manager import (
    CheckpointManager,
    CheckpointManifest,
    list_checkpoints,
)
from .checkpointing.resume import (
    ResumePoint,
    compute_content_digests,
    find_resume_point,
    flatten_recipe,
)
from .dataloading.loader import BatchSource, MicroBatch, iterate_step_batches
from .encoders import EncoderLoader
from .errors import TrainingError
from .losses import compute_losses
from .metrics_logger import MetricsLogger, log_skipped_scenes
from .model import ADAPTER_FILE, BASE_FILE, TrainingModel, open_base_checkpoint
from .optim.lr_schedule import create_lr_schedulers, get_lr_multiplier
from .optim.optimizer import MixedPrecisionOptimizer
from .preflight import StageProbe, explain_out_of_memory, list_stage_probes, require_cache_space
from .process_group import DistributedContext, get_full_tensor, init_distributed
from .recipe import TrainingRecipe
from .run_setup import RunSetup
from .validation import ValidationSampler

EXPORT_DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}


def run_training(
    recipe: TrainingRecipe, output_directory: Path, resume: bool = False, origin: Path | None = None
) -> Path:
    """Train in `output_directory`, and return the adapter's path.

    With `resume`, training continues from the directory's latest checkpoint. If it has none, the
    run forks from the checkpoint or run `origin`, whose recipe may differ, or starts from the base.
    """
    with init_distributed(recipe.machine) as context:
        setup = RunSetup.from_recipe(recipe, context)
        recipe = setup.recipe
        manager = CheckpointManager(output_directory, context)
        with manager.lock_directory(resume), explain_out_of_memory(recipe, "The run"):
            resume_point = find_resume_point(recipe, output_directory, origin)
            setup = setup.continue_from(resume_point)
            _run_preflight(setup)
            source = setup.create_batch_source()
            trainer = Trainer.from_recipe(recipe, context, setup.encoders)
            manifest = _create_manifest(setup, trainer.model, source)
            if resume_point:
                manifest = trainer.restore_checkpoint(manager, resume_point, manifest)
            validator = setup.create_validator(source, output_directory)
            step_batches = iterate_step_batches(
                recipe, setup.buckets, source, context, manifest.steps
            )
            with closing(step_batches):
                trainer.run_steps(manager, step_batches, manifest, validator)
            context.run_on_main_process(lambda: _copy_final_weights(output_directory))
    return output_directory / ADAPTER_FILE


class StepResult(NamedTuple):
    """What one optimizer step logs."""

    lr_multiplier: float
    metrics: Tensor  # [3] on the device: latent loss, pixel loss, gradient norm


class Trainer:
    """Runs optimizer steps, and saves and restores their state."""

    def __init__(
        self,
        recipe: TrainingRecipe,
        model: TrainingModel,
        optimizer: MixedPrecisionOptimizer,
        codec: LatentCodec | None = None,
    ) -> None:
        """Start at step 0. `codec` is needed only for the pixel loss."""
        self.recipe = recipe
        self.model = model
        self.optimizer = optimizer
        self._codec = codec
        self._context = model.context
        self._lr_schedulers = self._create_lr_schedulers(first_step=0)

    @classmethod
    def from_recipe(
        cls, recipe: TrainingRecipe, context: DistributedContext, encoders: EncoderLoader
    ) -> Self:
        """Load the base, and build the model and its optimizer."""
        torch.manual_seed(recipe.seed)  # every rank initializes the new layers identically
        base = open_base_checkpoint(recipe.model)
        model = TrainingModel(base, recipe.model, recipe.machine, context)
        del base  # a base from scratch holds a second copy of the weights
        has_pixel_loss = any(stage.pixel_loss for stage in recipe.stages)
        codec = encoders.load_codec() if has_pixel_loss else None
        return cls(recipe, model, MixedPrecisionOptimizer(model, recipe.optimiser), codec)

    def train_step(self, step: int, batches: Mapping[int, MicroBatch]) -> StepResult:
        """Run optimizer step `step`, counted from 0, on this rank's micro-batches."""
        recipe = self.recipe
        stage = recipe.get_stage(step)
        batch_losses = []
        for index, batch in batches.items():
            generator = self._create_generator(step, index)
            losses = compute_losses(self.model, batch, recipe.flow, stage, self._codec, generator)
            latent_loss, pixel_loss = losses
            ((latent_loss + stage.pixel_loss * pixel_loss) / len(batches)).backward()
            self.optimizer.accumulate_gradients()
            batch_losses.append(losses.detach())
        gradient_norm = self.optimizer.apply_gradients(step)
        for scheduler in self._lr_schedulers:
            scheduler.step()
        local_losses = torch.stack(batch_losses).mean(0)
        mean_losses = self._context.all_reduce_sum(local_losses) / self._context.world_size
        return StepResult(
            lr_multiplier=get_lr_multiplier(step, recipe.optimiser, recipe.steps),
            metrics=torch.cat([mean_losses, gradient_norm[None]]),
        )

    def probe_stage(self, probe: StageProbe, samples: BatchSource, bucket_index: int) -> None:
        """Run a step of a stage on one micro-batch. It updates the weights: discard the trainer."""
        with explain_out_of_memory(self.recipe, f"Stage {probe.number}", probe.config):
            batch = samples[bucket_index, 0].to(self._context.device)
            self.train_step(probe.first_step, {0: batch})

    def run_steps(
        self,
        manager: CheckpointManager,
        step_batches: Iterator[dict[int, MicroBatch]],
        manifest: CheckpointManifest,
        validator: ValidationSampler | None,
    ) -> None:
        """Train from `manifest.steps` to the last step, with checkpoints and validation."""
        total_steps = self.recipe.steps
        logged_messages: set[str] = set()
        logger = MetricsLogger(manager.run_directory, self._context, manifest.steps, total_steps)
        with closing(logger):
            if validator and manifest.steps == 0:
                self._run_validation(validator, 0, logger)
            for step in range(manifest.steps, total_steps):
                start_time = time.perf_counter()
                batches = next(step_batches)
                data_wait_seconds = time.perf_counter() - start_time
                for batch in batches.values():
                    log_skipped_scenes(batch.skip_messages, logged_messages)
                lr_multiplier, metrics = self.train_step(step, batches)
                completed_steps = step + 1
                logger.record_step(completed_steps, lr_multiplier, metrics, data_wait_seconds)
                if self._is_due(completed_steps, self.recipe.checkpoints.every):
                    logger.flush_metrics()
                    self.save_checkpoint(manager, manifest.with_steps(completed_steps))
                if validator and self._is_due(completed_steps, validator.config.every):
                    self._run_validation(validator, completed_steps, logger)

    def save_checkpoint(self, manager: CheckpointManager, manifest: CheckpointManifest) -> None:
        """Save the optimizer's state, with an adapter in `model.export_precision`."""
        dtype = EXPORT_DTYPES[self.recipe.model.export_precision]
        weights = {}
        for name, shard in self.optimizer.get_export_weights().items():
            weight = get_full_tensor(shard).to(dtype)
            if not weight.isfinite().all():
                raise TrainingError(
                    f"{name} is not finite in {dtype} at step {manifest.steps}. The run stops, and "
                    "its checkpoints are unchanged. Lower the learning rates."
                )
            if self._context.is_main_process:
                weights[name] = weight.cpu()
        manager.save_checkpoint(
            manifest,
            self.optimizer.get_state_dict(),
            export_model=partial(self.model.export_weights, weights),
            max_checkpoints=self.recipe.checkpoints.keep,
        )

    def restore_checkpoint(
        self, manager: CheckpointManager, resume_point: ResumePoint, manifest: CheckpointManifest
    ) -> CheckpointManifest:
        """Load `resume_point`, and return this run's `manifest` at its step."""
        completed_steps = resume_point.manifest.steps
        resume_point.validate_changes(resume_point.manifest.contents, manifest.contents)
        manager.load_checkpoint(resume_point.checkpoint, self.optimizer.get_state_dict())
        self.optimizer.finish_loading(completed_steps)
        self._lr_schedulers = self._create_lr_schedulers(first_step=completed_steps)
        manifest = manifest.with_steps(completed_steps)
        if resume_point.is_fork:  # so that resuming the fork does not depend on its origin
            self.save_checkpoint(manager, manifest)
        if self._context.is_main_process:
            log_message(f"Continuing from {resume_point.checkpoint}.")
        return manifest

    def _run_validation(
        self, validator: ValidationSampler, completed_steps: int, logger: MetricsLogger
    ) -> None:
        logger.sync_metrics()
        with self.optimizer.use_ema_weights():
            validator.run_validation(self.model, completed_steps, logger)

    def _create_lr_schedulers(self, first_step: int) -> list[LambdaLR]:
        return create_lr_schedulers(
            self.optimizer.optimizers, self.recipe.optimiser, self.recipe.steps, first_step
        )

    def _create_generator(self, step: int, micro_batch_index: int) -> torch.Generator:
        """Seed a generator that is independent of the world size and of earlier steps."""
        seed_sequence = np.random.SeedSequence([self.recipe.seed, step, micro_batch_index])
        (seed,) = seed_sequence.generate_state(1)
        return torch.Generator(self._context.device).manual_seed(int(seed))

    def _is_due(self, completed_steps: int, interval: int) -> bool:
        return completed_steps % interval == 0 or completed_steps == self.recipe.steps


def _run_preflight(setup: RunSetup) -> None:
    """Check the cache's disk, and probe the later stages on a model that is then discarded."""
    context = setup.context
    samples = setup.create_batch_source(sample_only=True)
    context.run_on_main_process(lambda: require_cache_space(setup, samples))
    probes = [probe for probe in list_stage_probes(setup) if probe.first_step > setup.first_step]
    if not probes:
        return
    trainer = Trainer.from_recipe(setup.recipe, context, setup.encoders)
    for probe in probes:
        for bucket_index in probe.bucket_indices:
            trainer.probe_stage(probe, samples, bucket_index)
        if context.is_main_process:
            log_message(f"Stage {probe.number} fits in memory.")
    del trainer
    gc.collect()  # hooks and schedulers form reference cycles


def _create_manifest(
    setup: RunSetup, model: TrainingModel, source: BatchSource
) -> CheckpointManifest:
    return CheckpointManifest(
        version=setup.format_version,
        recipe=flatten_recipe(setup.recipe),
        contents=compute_content_digests(setup.recipe, model.base_fingerprint, source.fingerprint),
        held_out=setup.split.record,
    )


def _copy_final_weights(run_directory: Path) -> None:
    """Copy the latest checkpoint's model files to the top level of `run_directory`."""
    checkpoint = list_checkpoints(run_directory)[-1]
    for name in (BASE_FILE, ADAPTER_FILE):
        if (checkpoint / name).exists():
            with replace_atomically(run_directory / name) as temporary_path:
                shutil.copyfile(checkpoint / name, temporary_path)
