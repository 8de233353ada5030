"""Recording what determines a run's weights, and checking it when the run resumes or forks."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from ...utils.filesystem import hash_file
from ..dataloading.sources import HeldOutRecord
from ..errors import TrainingError
from ..recipe import TrainingRecipe
from .manager import (
    CheckpointManifest,
    find_checkpoint,
    list_checkpoints,
    read_checkpoint_manifest,
)

# Keys of `contents` in checkpoint.json, fixed by format version 1, and their names in messages.
_BASE_KEY = "the base"
_DATA_KEY = "the data or an encoder"
_ADAPTER_KEY = "model.adapter"  # present only if the recipe sets it
_KEY_DESCRIPTIONS = {_BASE_KEY: "the base checkpoint", _DATA_KEY: "the data or an encoder"}

# Recipe fields that may change on resume. Files may move, because their contents are hashed.
_UNRECORDED_FIELDS: Any = {
    "machine": True,
    "checkpoints": True,
    "validation": True,
    "model": {"base": True, "adapter": True, "export_precision": True, "settings": {"sampling"}},
    "encoders": {"vae", "small_codec", "text", "clip_vision"},
    "data": {"__all__": {"path", "held_out"}},
}
# Keys that even a fork must not change, because the stored tensors depend on them.
_IMMUTABLE_KEY_PREFIXES = ("model.", _BASE_KEY, "optimiser.algorithm", "optimiser.ema")
# The exceptions under those prefixes, on which no stored tensor depends.
_FORKABLE_KEYS = ("model.settings.size", "model.settings.frames")


@dataclass(frozen=True)
class ResumePoint:
    """The checkpoint that a run continues from."""

    checkpoint: Path
    manifest: CheckpointManifest
    is_fork: bool  # the checkpoint belongs to another run

    def get_held_out_record(self) -> HeldOutRecord:
        """Return the data that the checkpoint has never trained on."""
        if self.manifest.held_out:
            return self.manifest.held_out
        return HeldOutRecord(sources=[], scenes={}, has_seen_all_scenes=True)

    def validate_changes(self, saved: Mapping[str, Any], current: Mapping[str, Any]) -> None:
        """Reject any change on resume, and in a fork the changes that give a different model."""
        changed_keys = sorted(
            key for key in {*saved, *current} if saved.get(key) != current.get(key)
        )
        incompatible_keys = [
            key
            for key in changed_keys
            if key.startswith(_IMMUTABLE_KEY_PREFIXES) and key not in _FORKABLE_KEYS
        ]
        if incompatible_keys:
            raise TrainingError(
                f"{self.checkpoint} is for another model: {_describe_keys(incompatible_keys)} "
                "changed. Revert the change, or start a new run."
            )
        if changed_keys and not self.is_fork:
            raise TrainingError(
                f"Since {self.checkpoint} was saved, {_describe_keys(changed_keys)} changed. "
                f"Revert the change to resume, or fork the run: --from {self.checkpoint} with "
                "another --output."
            )


def find_resume_point(
    recipe: TrainingRecipe, run_directory: Path, origin: Path | None
) -> ResumePoint | None:
    """Find the run's latest checkpoint, else that of `origin`, and validate `recipe` against it."""
    if checkpoints := list_checkpoints(run_directory):
        checkpoint = checkpoints[-1]
    elif origin is not None:
        checkpoint = find_checkpoint(origin)
    else:
        return None
    manifest = read_checkpoint_manifest(checkpoint)
    resume_point = ResumePoint(checkpoint, manifest, is_fork=not checkpoints)
    resume_point.validate_changes(manifest.recipe, flatten_recipe(recipe))
    if resume_point.is_fork and manifest.steps >= recipe.steps:
        raise TrainingError(
            f"{checkpoint} has taken {manifest.steps} steps, and the recipe has only "
            f"{recipe.steps}. Lengthen a stage, or add one."
        )
    return resume_point


def flatten_recipe(recipe: TrainingRecipe) -> dict[str, Any]:
    """Return the recorded values by dotted key, without defaults, so new keys break no old run."""
    tables = recipe.model_dump(mode="json", exclude=_UNRECORDED_FIELDS, exclude_defaults=True)
    return dict(_flatten_table(tables))


def compute_content_digests(
    recipe: TrainingRecipe, base_fingerprint: Tensor, data_fingerprint: str
) -> dict[str, str]:
    """Return digests of the files that the recipe's paths refer to."""
    base = "scratch" if recipe.model.scratch else str(base_fingerprint.tolist())
    fingerprints = {_BASE_KEY: base, _DATA_KEY: data_fingerprint}
    if recipe.model.adapter:
        fingerprints[_ADAPTER_KEY] = hash_file(recipe.model.adapter)
    return {key: hashlib.sha256(text.encode()).hexdigest() for key, text in fingerprints.items()}


def _describe_keys(keys: Iterable[str]) -> str:
    return ", ".join(_KEY_DESCRIPTIONS.get(key, key) for key in keys)


def _flatten_table(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_table(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
