"""Digests of the models and input files that a workflow names, which identify a batch's jobs."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import folder_paths

from ..camera import CameraError, Options
from ..camera.formats.reader import open_camera_file, read_camera_file
from ..camera.images.posed_images import match_images
from ..model_loaders.state_dict_io import list_shards
from ..utils.file_reference import FileReference
from ..utils.filesystem import hash_file, is_within_roots
from .paths import get_input_roots, resolve_input_path

_PLACEHOLDER_SIZE = (1024, 1024)  # makes a camera file without an image size readable
_MAX_CACHED_DIGESTS = 100_000
_HASH_LOCK = threading.Lock()  # a retried request waits for the first one's result


def compute_digests(references: list[FileReference]) -> list[str | None]:
    """Return a SHA-256 digest of each reference's contents, or None if it names no file."""
    with _HASH_LOCK:
        return [_compute_digest(reference) for reference in references]


def _compute_digest(reference: FileReference) -> str | None:
    try:
        is_plain_file = reference.kind == "file"
        paths = _iterate_files(reference.name) if is_plain_file else _list_camera_files(reference)
        digests = [_hash_current_file(path) for path in dict.fromkeys(paths)]
    except (ValueError, OSError):  # the node that reads the file reports the error
        return None
    if len(digests) > 1:
        return hashlib.sha256("".join(digests).encode()).hexdigest()
    return next(iter(digests), None)


def _iterate_files(name: str) -> Iterator[Path]:
    """Yield the file `name` in the input directory, and in each model directory with its shards."""
    relative_path, directory = folder_paths.annotated_filepath(name)
    root = Path(directory or folder_paths.get_input_directory())
    if is_within_roots(root / relative_path, [root]) and (root / relative_path).is_file():
        yield root / relative_path
    for directory_name in sorted(folder_paths.folder_names_and_paths.keys() - {"custom_nodes"}):
        if model_path := folder_paths.get_full_path(directory_name, name):
            yield from list_shards(model_path)


def _list_camera_files(reference: FileReference) -> list[Path]:
    """Return a camera file and its dependencies, which for Load Photos include the images."""
    options = Options(
        camera=reference.camera.strip() or None,
        animation=reference.animation.strip() or None,
        fit=_PLACEHOLDER_SIZE if reference.kind == "camera" else None,
        photos=resolve_input_path(reference.photos) if reference.photos.strip() else None,
        roots=get_input_roots(),
    )
    context = open_camera_file(resolve_input_path(reference.name), options)
    image_paths = []
    with suppress(CameraError):  # a file that became invalid has changed too
        if reference.kind == "camera":
            read_camera_file(context)
        else:
            image_paths = [path for group in match_images(context) for path in group.paths if path]
    return [*sorted(context.input_files), *image_paths]


def _hash_current_file(path: Path) -> str:
    stat = path.stat()
    return _hash_file_version(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(_MAX_CACHED_DIGESTS)
def _hash_file_version(path: Path, _version: tuple[int, int, int]) -> str:
    return hash_file(path)
