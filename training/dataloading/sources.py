"""Opening a recipe's data sources, and splitting each into training and held-out scenes.

The split of a dataset depends only on its scene names, so no recipe option changes it. Checkpoints
record it, so that a fork keeps it when the dataset has grown.
"""

import hashlib
import heapq
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import overload

import numpy as np
from pydantic import BaseModel

from ...utils.filesystem import hash_file, write_atomic
from ..data.dataset import Dataset
from ..data.manifest import MANIFEST_FILE, read_manifest
from ..data.scene import Scene
from ..errors import TrainingError
from ..recipe import TrainingRecipe

MIN_SPLIT_SCENE_COUNT = 5  # a smaller dataset holds out no scene

_HELD_OUT_INTERVAL = 10  # one scene in this many is held out
_MAX_HELD_OUT_SCENES = 32  # per dataset
_VERSION_1_EXAMPLES_PER_SCENE = 4


class HeldOutRecord(BaseModel):
    """The data that a run never trains on, as stored in checkpoint.json."""

    sources: list[str]  # held out entirely
    scenes: dict[str, list[str]]  # scene names, by the name of a source that is trained on
    has_seen_all_scenes: bool = False  # true after a version 1 checkpoint, which held out none


@dataclass(frozen=True, eq=False)
class DatasetSubset(Sequence[Scene]):
    """The scenes of `dataset` at `indices`."""

    dataset: Dataset
    indices: np.ndarray
    # Stores content digests, which then replace `Scene.version`. Unlike it, they survive `cp -r`.
    digest_directory: Path | None

    def __len__(self) -> int:
        return len(self.indices)

    @overload
    def __getitem__(self, index: int) -> Scene: ...
    @overload
    def __getitem__(self, index: slice) -> list[Scene]: ...
    def __getitem__(self, index: int | slice) -> Scene | list[Scene]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        dataset_index = int(self.indices[index])
        scene = self.dataset[dataset_index]
        if self.digest_directory is None:
            return scene
        digest_path = self.digest_directory / scene.version
        if not digest_path.exists():
            digest = _hash_scene_files(self.dataset.get_scene_directory(dataset_index))
            write_atomic(digest_path, digest.encode())
        return replace(scene, version=digest_path.read_text("ascii"))


@dataclass(frozen=True)
class DataSplit:
    """The scenes of each source, by its name. Either part may be empty."""

    training: Mapping[str, Sequence[Scene]]
    held_out: Mapping[str, Sequence[Scene]]
    record: HeldOutRecord
    examples_per_scene: int | None  # the default of `tasks.NAME.examples`; None: unlimited


def split_sources(
    recipe: TrainingRecipe, inherited: HeldOutRecord | None = None, *, is_version_1: bool = False
) -> DataSplit:
    """Open and split the recipe's sources, keeping the split `inherited` from a checkpoint.

    `is_version_1` resumes a run of checkpoint format 1, whose cache has four examples per scene
    and identifies files by their modification times.
    """
    inherited = inherited or HeldOutRecord(sources=[], scenes={})
    _require_still_held_out(recipe, inherited)
    has_digests = not (is_version_1 or recipe.feed.stream)
    digest_directory = recipe.machine.cache / "scenes" if has_digests else None
    record = inherited.model_copy(update={"sources": recipe.held_out_source_names, "scenes": {}})
    training: dict[str, Sequence[Scene]] = {}
    held_out: dict[str, Sequence[Scene]] = {}
    for name, source in recipe.data.items():
        if procedural := source.procedural:
            unseen = replace(procedural, held_out=True, seed=procedural.seed + procedural.held_out)
            training[name] = procedural
            held_out[name] = procedural if name in record.sources else unseen
            continue
        dataset = Dataset(source.path or "")
        scene_names = [dataset.get_scene_directory(index).name for index in range(len(dataset))]
        held_out_names = set(scene_names)
        if name not in record.sources:
            inherited_names = [] if inherited.has_seen_all_scenes else inherited.scenes.get(name)
            held_out_names = _select_held_out_names(scene_names, inherited_names)
            record.scenes[name] = sorted(held_out_names)
        is_held_out = np.array([scene_name in held_out_names for scene_name in scene_names])
        training[name] = DatasetSubset(dataset, np.flatnonzero(~is_held_out), digest_directory)
        held_out[name] = DatasetSubset(dataset, np.flatnonzero(is_held_out), digest_directory)
        if name not in record.sources and not training[name]:
            raise TrainingError(
                f"data.{name}.path ({source.path}) has only scenes that the checkpoint holds out. "
                "Restore the training scenes."
            )
    examples_per_scene = _VERSION_1_EXAMPLES_PER_SCENE if is_version_1 else None
    return DataSplit(training, held_out, record, examples_per_scene)


def _select_held_out_names(scene_names: list[str], inherited_names: list[str] | None) -> set[str]:
    """Select the inherited scenes if the dataset has any, else those whose names hash lowest."""
    if inherited_names == []:  # the checkpoint has trained on every scene
        return set()
    if present_names := set(inherited_names or ()).intersection(scene_names):
        return present_names
    if len(scene_names) < MIN_SPLIT_SCENE_COUNT:
        return set()
    count = min(-(-len(scene_names) // _HELD_OUT_INTERVAL), _MAX_HELD_OUT_SCENES)
    return set(heapq.nsmallest(count, scene_names, key=_hash_scene_name))


def _hash_scene_name(name: str) -> bytes:
    return hashlib.sha256(os.fsencode(name)).digest()


def _require_still_held_out(recipe: TrainingRecipe, inherited: HeldOutRecord) -> None:
    trained_names = {name for task in recipe.tasks for name in recipe.get_source_names(task)}
    if names := trained_names.intersection(inherited.sources):
        raise TrainingError(
            f"The checkpoint holds out data.{min(names)}, but this recipe trains on it. Set "
            f"data.{min(names)}.held_out = true, or remove that source."
        )


def _hash_scene_files(directory: Path) -> str:
    """Hash the contents of a scene's manifest, images and videos."""
    manifest = read_manifest(directory / MANIFEST_FILE)
    names = [MANIFEST_FILE, *(name for clip in manifest.clips for name in clip.list_files())]
    digests = " ".join(hash_file(directory / name) for name in names)
    return hashlib.sha256(digests.encode()).hexdigest()
