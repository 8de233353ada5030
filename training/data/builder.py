"""Builds a dataset scene by scene, so that an invalid source or a crash loses only one scene."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from ...utils.console import log_message
from ...utils.filesystem import hash_file
from .dataset import is_scene_directory, write_scene
from .manifest import MANIFEST_FILE, read_manifest
from .scene import DataError, Scene

# Errors that fail only the current scene. Any other, such as a full disk, aborts the run.
SOURCE_ERRORS = (ValueError, FileNotFoundError, PermissionError, IsADirectoryError)


@dataclass(frozen=True)
class SceneBuildJob:
    """The deferred construction of one scene."""

    name: str  # of the scene
    sources: Sequence[Path]  # mesh or camera files
    settings: str  # serializes everything else that determines the result
    build_scene: Callable[[], Scene]
    find_assets: Callable[[], Iterable[Path]] = list  # images, videos and textures of `sources`

    def compute_origin(self) -> str:
        """Return the digest that distinguishes a rerun of this job from another job of its name."""
        return _hash_files(self.sources, self.settings)

    def compute_asset_digest(self) -> str:
        """Return a digest of the contents of the assets, or an empty string if none exists."""
        paths = list(self.find_assets())
        return _hash_files(paths) if paths else ""


def run_jobs(
    jobs: Iterable[SceneBuildJob], root: Path, *, jpeg: bool = False, total: int | None = None
) -> Counter[str]:
    """Write the scene of each job to the dataset at `root`, and log each failure.

    Returns the number of scenes "written", "kept" from an earlier run, and "failed".
    """
    root.mkdir(parents=True, exist_ok=True)
    outcomes: Counter[str] = Counter()
    for job in tqdm(jobs, total=total, unit="scene", disable=None):
        try:
            outcomes[_run_job(job, root, jpeg)] += 1
        except SOURCE_ERRORS as error:
            log_scene_problem(job.name, error)
            outcomes["failed"] += 1
    return outcomes


def log_scene_problem(name: str, problem: object) -> None:
    """Log a warning or error for the scene or file called `name`."""
    log_message(f"{name}: {problem}")


def _run_job(job: SceneBuildJob, root: Path, jpeg: bool) -> str:
    """Write the scene unless an earlier run of `job` did, and return "written" or "kept"."""
    directory = root / job.name
    origin = job.compute_origin()
    if not is_scene_directory(directory):
        scene = job.build_scene()
        stored_origin = "-".join(filter(None, (origin, job.compute_asset_digest())))
        write_scene(root, scene, jpeg=jpeg, origin=stored_origin)
        return "written"
    stored_origin = read_manifest(directory / MANIFEST_FILE).origin or ""
    source_digest, _, asset_digest = stored_origin.partition("-")
    if source_digest != origin:
        raise DataError(
            f"{directory} was built from another source or with other settings, and was not "
            "modified. Delete it, rename the source, or choose another --out."
        )
    if asset_digest and job.compute_asset_digest() not in (asset_digest, ""):
        raise DataError(
            f"The images, videos or other files of the source changed after {directory} was built, "
            "and it was not modified. Delete it to rebuild it, or choose another --out."
        )
    return "kept"


def _hash_files(paths: Iterable[Path], prefix: str = "") -> str:
    """Hash `prefix` and the contents of `paths`. The result is stored in scene.json."""
    digest = hashlib.sha256(prefix.encode())
    for path in paths:
        digest.update(bytes.fromhex(hash_file(path)))
    return digest.hexdigest()[:32]
