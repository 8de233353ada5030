"""Training output: a progress bar or log lines, TensorBoard summaries, and skipped scenes."""

import math
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from ..utils.console import log_message
from .errors import TrainingError
from .process_group import DistributedContext

_METRIC_TAGS = ("loss/latent", "loss/pixel", "gradient_norm")
_SYNC_INTERVAL_SECONDS = 1.0  # reading metrics blocks until the device has computed them
_SUMMARY_INTERVAL_SECONDS = 10.0


def log_skipped_scenes(messages: Iterable[str], logged_messages: set[str]) -> None:
    """Log each of `messages` once, although an unreadable scene recurs in every epoch."""
    for message in messages:
        if message not in logged_messages:
            logged_messages.add(message)
            log_message(f"Skipped {message}")


def make_progress_bar(
    items: Iterable[Any] | None, description: str, context: DistributedContext, **options: Any
) -> tqdm:
    """Make a tqdm bar that is shown only on rank 0, and only if stderr is a terminal."""
    disable = None if context.is_main_process else True
    return tqdm(items, description, disable=disable, dynamic_ncols=True, **options)


class _PendingStep(NamedTuple):
    step: int
    lr_multiplier: float
    metrics: Tensor  # [3] on the device, in the order of `_METRIC_TAGS`


class MetricsLogger:
    """Logs metrics, and rejects non-finite ones: this is where they leave the device."""

    def __init__(
        self, run_directory: Path, context: DistributedContext, first_step: int, total_steps: int
    ) -> None:
        self._context = context
        self._total_steps = total_steps
        self._progress_bar = make_progress_bar(
            None, "training", context, initial=first_step, total=total_steps, unit="step"
        )
        self._writer = None
        if context.is_main_process:
            # Purging hides the steps that a killed run logged after its last checkpoint.
            purge_step = first_step + 1 if first_step else 0  # step 0 has validation scores
            self._writer = SummaryWriter(run_directory / "logs", purge_step=purge_step)
        self._pending_steps: list[_PendingStep] = []
        self._latent_losses: list[float] = []  # since the last summary
        self._data_wait_seconds = 0.0  # since the last summary
        self._last_sync_time = time.perf_counter()
        self._last_summary_time = self._last_sync_time

    def record_step(
        self, step: int, lr_multiplier: float, metrics: Tensor, data_wait_seconds: float
    ) -> None:
        """Queue the `metrics` [3] of `Trainer.train_step` for `step`, counted from 1."""
        self._pending_steps.append(_PendingStep(step, lr_multiplier, metrics))
        self._data_wait_seconds += data_wait_seconds
        self._progress_bar.update()
        is_due = time.perf_counter() - self._last_sync_time > _SYNC_INTERVAL_SECONDS
        # All ranks must raise at the same step, so they cannot synchronize on a timer.
        if is_due or self._context.world_size > 1:
            self.sync_metrics()

    def sync_metrics(self) -> None:
        """Read the queued metrics from the device and log them. Raise if any is not finite."""
        if not self._pending_steps:
            return
        pending_steps = self._pending_steps
        self._pending_steps = []
        rows = torch.stack([pending.metrics for pending in pending_steps]).tolist()
        for (step, lr_multiplier, _), values in zip(pending_steps, rows, strict=True):
            scalars = dict(zip(_METRIC_TAGS, values, strict=True))
            _require_finite(step, scalars)
            self.log_scalars(step, scalars | {"rate_factor": lr_multiplier})
            self._latent_losses.append(scalars["loss/latent"])
        self._last_sync_time = time.perf_counter()
        self._progress_bar.set_postfix(loss=f"{fmean(self._latent_losses):.4f}", refresh=False)
        last_step = pending_steps[-1].step
        is_due = self._last_sync_time - self._last_summary_time > _SUMMARY_INTERVAL_SECONDS
        if is_due or last_step == self._total_steps:
            self._log_summary(last_step)

    def log_scalars(self, step: int, scalars: dict[str, float]) -> None:
        """Write `scalars` to TensorBoard, by tag."""
        if self._writer:
            for tag, value in scalars.items():
                self._writer.add_scalar(tag, value, step)

    def log_image(self, step: int, tag: str, image: Tensor) -> None:
        """Write a uint8 `image` [3, H, W] to TensorBoard."""
        if self._writer:
            self._writer.add_image(tag, image, step)

    def suspend_progress_bar(self) -> AbstractContextManager[None]:
        """Return a context in which console lines do not overwrite the progress bar."""
        return self._progress_bar.external_write_mode()

    def flush_metrics(self) -> None:
        """Write all metrics to disk before a checkpoint: a resumed run does not log them again."""
        self.sync_metrics()
        if self._writer:
            self._writer.flush()

    def close(self) -> None:
        self._progress_bar.close()
        if self._writer:
            self._writer.close()

    def _log_summary(self, step: int) -> None:
        """Log the throughput since the last summary, also as a line if there is no progress bar."""
        elapsed_seconds = self._last_sync_time - self._last_summary_time
        steps_per_second = len(self._latent_losses) / elapsed_seconds
        wait_fraction = self._data_wait_seconds / elapsed_seconds
        self.log_scalars(
            step, {"speed/steps_a_second": steps_per_second, "speed/data_wait": wait_fraction}
        )
        if self._context.is_main_process and self._progress_bar.disable:
            log_message(
                f"step {step}/{self._total_steps}  loss {fmean(self._latent_losses):.4f}  "
                f"{steps_per_second:.3g} steps/s  data wait {wait_fraction:.1%}"
            )
        self._latent_losses.clear()
        self._data_wait_seconds = 0.0
        self._last_summary_time = self._last_sync_time


def _require_finite(step: int, scalars: dict[str, float]) -> None:
    for tag, value in scalars.items():
        if not math.isfinite(value):
            raise TrainingError(
                f"{tag} is not finite at step {step} (got {value}). The run stops, and its "
                "checkpoints are unchanged. Lower the learning rates, and continue from a "
                "checkpoint with --from and a new --output."
            )
