"""The on-disk dataset: a directory of self-contained scenes, specified in docs/datasets.md."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import overload

import numpy as np

from ...camera import CameraError
from .clip_readers import ImageSequenceReader, VideoClipReader, open_video
from .clip_writer import write_clip
from .manifest import (
    LAYOUT_VERSION,
    MANIFEST_FILE,
    ClipRecord,
    SceneManifest,
    read_manifest,
    read_text,
)
from .scene import Clip, DataError, Scene

CAPTION_FILE = "caption.txt"
STAGING_PREFIX = ".unfinished-"  # of the directory in which a scene is written before its rename

_NON_PORTABLE_CHARACTERS = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
_WINDOWS_RESERVED_NAME = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")


class SceneExistsError(DataError):
    """The dataset already has a scene of this name."""


class Dataset(Sequence[Scene]):
    """The scenes under `root`, sorted by name. Only their names are held in memory."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root)
        if not self.root.is_dir():
            raise DataError(f"The dataset {self.root} is not a directory. Check the path.")
        with os.scandir(self.root) as entries:
            names = sorted(entry.name for entry in entries if is_scene_directory(Path(entry)))
        if not names:
            remedy = "Create some with `wanview data render` or `wanview data import`."
            if (self.root / MANIFEST_FILE).exists():
                remedy = "It is a single scene; pass its parent directory."
            raise DataError(f"{self.root} contains no scene directories. {remedy}")
        # Reference counting would copy a list of strings into every forked DataLoader worker.
        self._names = np.array([os.fsencode(name) for name in names])

    def __len__(self) -> int:
        return len(self._names)

    @overload
    def __getitem__(self, index: int) -> Scene: ...
    @overload
    def __getitem__(self, index: slice) -> list[Scene]: ...
    def __getitem__(self, index: int | slice) -> Scene | list[Scene]:
        if isinstance(index, slice):
            return [self[scene_index] for scene_index in range(len(self))[index]]
        return read_scene(self.get_scene_directory(index))

    def get_scene_directory(self, index: int) -> Path:
        """Return the directory of scene `index` without reading it."""
        return self.root / os.fsdecode(self._names[index])


def is_scene_directory(directory: Path) -> bool:
    """Return whether `directory` is not hidden and has a manifest."""
    return not directory.name.startswith(".") and (directory / MANIFEST_FILE).is_file()


def read_scene(directory: Path) -> Scene:
    """Load the scene in `directory`. Images and videos are opened only by `Clip.read`."""
    manifest = read_manifest(directory / MANIFEST_FILE)
    caption_path = directory / CAPTION_FILE
    words = read_text(caption_path).split() if caption_path.exists() else []
    clips = (_load_clip(directory, record, manifest.subject_distance) for record in manifest.clips)
    return Scene(
        name=directory.name,
        clips=tuple(clips),
        static=manifest.static,
        subject_distance=manifest.subject_distance,
        version=_compute_version(directory, manifest),
        caption=unicodedata.normalize("NFC", " ".join(words)),
        metric=manifest.metric,
    )


def write_scene(
    root: str | os.PathLike[str], scene: Scene, *, jpeg: bool = False, origin: str | None = None
) -> Path:
    """Atomically add `scene` to the dataset at `root`, and return the scene's directory.

    A clip that reads unmodified files has them copied. Other clips are stored as PNG, or as JPEG
    if `jpeg` is set and they have no alpha. An existing scene raises `SceneExistsError`.
    """
    _validate_names(scene)
    directory = Path(root) / scene.name
    exists_error = SceneExistsError(f"{directory} already exists. Delete it, or use another name.")
    if directory.exists():
        raise exists_error
    directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=STAGING_PREFIX, dir=root) as temporary_directory:
        # A subdirectory gets the default permissions, while the temporary one is private.
        staging_directory = Path(temporary_directory) / "scene"
        staging_directory.mkdir()
        _write_scene_files(staging_directory, scene, jpeg, origin)
        try:
            return staging_directory.rename(directory)  # fails if another process finished first
        except OSError as error:
            raise (exists_error if directory.exists() else error) from None


def sanitize_scene_name(text: str) -> str:
    """Convert `text` to a directory name that is valid on Linux, macOS and Windows."""
    return _WINDOWS_RESERVED_NAME.sub(r"\1_", _NON_PORTABLE_CHARACTERS.sub("_", text))


def _write_scene_files(directory: Path, scene: Scene, jpeg: bool, origin: str | None) -> None:
    manifest = SceneManifest(
        layout=LAYOUT_VERSION,
        static=scene.static,
        subject_distance=scene.subject_distance,
        metric=scene.metric,
        origin=origin,
        clips=[write_clip(directory, clip, jpeg=jpeg) for clip in scene.clips],
    )
    (directory / MANIFEST_FILE).write_text(manifest.model_dump_json(exclude_none=True), "utf-8")
    if scene.caption:
        (directory / CAPTION_FILE).write_text(scene.caption + "\n", "utf-8")


def _validate_names(scene: Scene) -> None:
    clip_names = [clip.name for clip in scene.clips]
    for name in (scene.name, *clip_names):
        if not name or name != sanitize_scene_name(name):
            suggestion = sanitize_scene_name(name or "_")
            raise DataError(f"{name!r} is not a portable directory name. Use {suggestion!r}.")
    if not clip_names:
        raise DataError(f"Scene {scene.name} has no clips. Add at least one.")
    if len({name.casefold() for name in clip_names}) < len(clip_names):
        raise DataError(
            f"The clip names of scene {scene.name} must be distinct, ignoring case, "
            f"got {clip_names}."
        )


def _load_clip(directory: Path, record: ClipRecord, subject_distance: float) -> Clip:
    try:
        cameras = record.to_cameras(subject_distance)
    except CameraError as error:
        raise DataError(f"{directory / MANIFEST_FILE}, clip {record.name}: {error}") from error
    if record.video:
        video = open_video(directory / record.video)
        return Clip(record.name, cameras, VideoClipReader(cameras.size, len(cameras), video))
    rgb_paths = [directory / frame.rgb for frame in record.frames if frame.rgb]
    normal_paths = [directory / frame.normals for frame in record.frames if frame.normals]
    return Clip(record.name, cameras, ImageSequenceReader(cameras.size, rgb_paths, normal_paths))


def _compute_version(directory: Path, manifest: SceneManifest) -> str:
    """Hash the manifest and each file's size and mtime, so that manual edits invalidate caches."""
    digest = hashlib.sha256(manifest.model_dump_json().encode())
    for path in (directory / name for clip in manifest.clips for name in clip.list_files()):
        try:
            status = path.stat()
        except FileNotFoundError as error:
            raise DataError(f"{path} is missing. Restore the file or the scene.") from error
        digest.update(f"{status.st_size} {status.st_mtime_ns} ".encode())
    return digest.hexdigest()[:32]
