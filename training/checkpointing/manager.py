"""Locking a run directory, and saving and loading its checkpoints. See docs/training.md.

A checkpoint is written to a staging directory and renamed when complete, so that a run killed at
any moment leaves only complete checkpoints.
"""

import os
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch.distributed.checkpoint as dcp
from filelock import FileLock, Timeout
from pydantic import ValidationError
from torch import Tensor

from ...utils.validation import VersionField, format_validation_error
from ..dataloading.sources import HeldOutRecord
from ..errors import TrainingError
from ..process_group import DistributedContext

FORMAT_VERSION = 2  # a resumed run keeps its version, which determines its examples
MANIFEST_FILE = "checkpoint.json"

_LOCK_DIRECTORY = ".wanview-run"  # also marks its parent as a run directory
_STAGING_DIRECTORY = ".unfinished"
_UNREADABLE_REMEDY = "Delete it to resume from the previous checkpoint"


class CheckpointManifest(VersionField):
    """The contents of checkpoint.json."""

    steps: int = 0  # completed
    recipe: dict[str, Any]  # from `resume.flatten_recipe`
    contents: dict[str, str]  # from `resume.compute_content_digests`
    held_out: HeldOutRecord | None = None  # None in version 1

    def with_steps(self, steps: int) -> Self:
        return self.model_copy(update={"steps": steps})


@dataclass(frozen=True)
class CheckpointManager:
    """Writes to a run directory. Every rank must call each method."""

    run_directory: Path
    context: DistributedContext

    @contextmanager
    def lock_directory(self, resume: bool) -> Iterator[None]:
        """Lock the directory against other runs. Unless `resume` is set, it must be empty."""
        with ExitStack() as stack:
            self.context.run_on_main_process(lambda: self._acquire_lock(resume, stack))
            yield

    def save_checkpoint(
        self,
        manifest: CheckpointManifest,
        state_dict: dict[str, Tensor],
        export_model: Callable[[Path], None],
        max_checkpoints: int,
    ) -> None:
        """Save a checkpoint, then delete all but the latest `max_checkpoints`.

        Rank 0 calls `export_model` with the checkpoint's directory, to add the model files.
        """
        staging_directory = self.run_directory / _STAGING_DIRECTORY
        self.context.run_on_main_process(
            lambda: shutil.rmtree(staging_directory, ignore_errors=True)
        )

        def commit_checkpoint() -> None:
            export_model(staging_directory)
            manifest_json = manifest.model_dump_json(indent=1)
            (staging_directory / MANIFEST_FILE).write_text(manifest_json, "utf-8")
            _fsync_files(staging_directory)
            (self.run_directory / "checkpoints").mkdir(exist_ok=True)
            staging_directory.rename(self.run_directory / "checkpoints" / f"{manifest.steps:08d}")
            for expired in list_checkpoints(self.run_directory)[:-max_checkpoints]:
                # Renamed first, so that a partly deleted checkpoint is never listed.
                shutil.rmtree(expired.rename(staging_directory))

        description = f"Cannot write a checkpoint in {self.run_directory}"
        try:
            with _translate_storage_errors(description, "Free disk space and resume"):
                group = self.context.cpu_group
                dcp.save(state_dict, checkpoint_id=staging_directory, process_group=group)
            self.context.run_on_main_process(commit_checkpoint)
        except (TrainingError, OSError):  # a partial checkpoint must not keep the disk full
            shutil.rmtree(staging_directory, ignore_errors=True)
            raise

    def load_checkpoint(self, checkpoint: Path, state_dict: dict[str, Tensor]) -> None:
        """Load `state_dict` in place from a checkpoint that was saved with any world size."""
        with _translate_storage_errors(f"Cannot read {checkpoint}", _UNREADABLE_REMEDY):
            dcp.load(state_dict, checkpoint_id=checkpoint, process_group=self.context.cpu_group)

    def _acquire_lock(self, resume: bool, stack: ExitStack) -> None:
        directory = self.run_directory
        entries = {entry.name for entry in directory.iterdir()} if directory.exists() else set()
        if entries and _LOCK_DIRECTORY not in entries:
            raise TrainingError(
                f"{directory} is not empty and is not a training run. Use another --output."
            )
        if entries - {_LOCK_DIRECTORY} and not resume:
            raise TrainingError(
                f"{directory} already holds a run. Continue it with --resume, or use another "
                "--output."
            )
        (directory / _LOCK_DIRECTORY).mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(FileLock(directory / _LOCK_DIRECTORY / "lock", timeout=0))
        except Timeout as error:
            raise TrainingError(f"Another process is training in {directory}.") from error


def list_checkpoints(run_directory: Path) -> list[Path]:
    """List the complete checkpoints of a run, oldest first."""
    return sorted(run_directory.glob("checkpoints/" + "[0-9]" * 8))


def find_checkpoint(path: Path) -> Path:
    """Return `path` if it is a checkpoint, or its latest checkpoint if it is a run directory."""
    if (path / MANIFEST_FILE).exists():
        return path
    if not (checkpoints := list_checkpoints(path)):
        raise TrainingError(f"{path} is neither a checkpoint nor a run that has saved one.")
    return checkpoints[-1]


def read_checkpoint_manifest(checkpoint: Path) -> CheckpointManifest:
    """Read the manifest of `checkpoint`, and raise if it is corrupt or of a newer format."""
    try:
        text = (checkpoint / MANIFEST_FILE).read_bytes()
        if (version := VersionField.model_validate_json(text).version) > FORMAT_VERSION:
            raise TrainingError(
                f"{checkpoint} has format version {version}, from a newer WanView. Update WanView."
            )
        return CheckpointManifest.model_validate_json(text)
    except (ValidationError, FileNotFoundError) as error:
        cause = format_validation_error(error) if isinstance(error, ValidationError) else "missing"
        raise TrainingError(
            f"{checkpoint} is corrupt: its {MANIFEST_FILE} cannot be read ({cause}). "
            f"{_UNREADABLE_REMEDY}."
        ) from error


def _fsync_files(directory: Path) -> None:
    for path in directory.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


@contextmanager
def _translate_storage_errors(description: str, remedy: str) -> Iterator[None]:
    """Raise a `TrainingError` with the first rank's cause in place of a `CheckpointException`."""
    try:
        with warnings.catch_warnings():
            # torch warns when there is no process group, which is normal in a single process.
            warnings.filterwarnings("ignore", "torch.distributed is")
            yield
    except dcp.CheckpointException as error:
        cause, _ = next(iter(error.failures.values()))
        if isinstance(cause.__context__, OSError):  # torch.save wraps a failed write
            cause = cause.__context__
        raise TrainingError(f"{description} ({cause}). {remedy}.") from error
