"""The directories that nodes may read and write. Every path in a workflow is untrusted."""

import itertools
import os
import re
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import folder_paths

from ..camera import CameraError
from ..camera.formats.colmap.reader import MODEL_FILE_STEMS
from ..camera.formats.reader import CAMERA_FILE_SUFFIXES
from ..model_loaders.state_dict_io import ADAPTER_DIRECTORY
from ..utils.filesystem import get_natural_sort_key, is_within_roots
from ..utils.types import Size

MAX_LISTED_FILES = 1000
OUTPUT_ANNOTATION = " [output]"  # ComfyUI's suffix for a path in the output directory

_DATE_PLACEHOLDER = re.compile(r"%date:([^%]*)%")
_DATE_FIELD = re.compile(r"yyyy|yy|MM?|dd?|hh?|mm?|ss?")
_MAX_SCANNED_ENTRIES = 100_000


def register_adapter_directory() -> None:
    """Add `models/wanview` to the model directories that ComfyUI searches."""
    adapter_directory = Path(folder_paths.models_dir) / ADAPTER_DIRECTORY
    folder_paths.add_model_folder_path(ADAPTER_DIRECTORY, str(adapter_directory))


def get_input_roots() -> list[Path]:
    """Return the directories that nodes may read from, in search order."""
    input_directory = Path(folder_paths.get_input_directory())
    return [input_directory, Path(folder_paths.models_dir), _get_output_directory()]


def resolve_input_path(path_text: str) -> Path:
    """Resolve a typed or pasted path in the first of `get_input_roots` that contains it.

    A path that ends in `OUTPUT_ANNOTATION` is resolved only in the output directory.
    """
    normalized_text = path_text.strip().strip('"').replace("\\", "/")
    if not normalized_text:
        raise CameraError(
            "path is empty. Choose or upload a camera file, or type its path in ComfyUI's input "
            "directory."
        )
    roots = get_input_roots()
    if normalized_text.endswith(OUTPUT_ANNOTATION):
        normalized_text = normalized_text.removesuffix(OUTPUT_ANNOTATION)
        roots = [_get_output_directory()]
    for root in roots:
        path = root / normalized_text
        if not is_within_roots(path, roots):
            raise CameraError(f"{path_text} is outside ComfyUI's input directory. Copy it there.")
        if os.path.lexists(path):
            return path
    raise CameraError(f"There is no {path_text} in ComfyUI's input directory. Copy it there.")


def get_next_output_path(filename_prefix: str, suffix: str, size: Size) -> Path:
    """Return an unused path in the output directory, numbered as Save Image numbers its files.

    `size` fills the %width% and %height% placeholders in `filename_prefix`.
    """
    output_directory = _get_output_directory()
    prefix = expand_date_placeholders(filename_prefix, datetime.now().astimezone())
    prefix = prefix.strip().replace("\\", "/")
    if not prefix or not is_within_roots((output_directory / prefix).parent, [output_directory]):
        raise CameraError(
            f"filename_prefix must be a name inside ComfyUI's output directory, got {prefix!r}."
        )
    directory, stem, first_index, *_ = folder_paths.get_save_image_path(
        prefix, str(output_directory), *size
    )
    candidates = (
        Path(directory) / f"{stem}_{index:05}_{suffix}" for index in itertools.count(first_index)
    )
    return next(path for path in candidates if not os.path.lexists(path))


def expand_date_placeholders(text: str, now: datetime) -> str:
    """Expand %date:yyyy-MM-dd hh.mm.ss%, which the front end does only for built-in nodes."""
    values = dict(zip("yMdhms", now.timetuple(), strict=False))

    def format_field(match: re.Match[str]) -> str:
        field = match[0]
        value = values[field[0]]
        return str(value % 100 if field == "yy" else value).zfill(len(field))

    return _DATE_PLACEHOLDER.sub(lambda match: _DATE_FIELD.sub(format_field, match[1]), text)


def format_output_path(path: Path) -> str:
    """Return `path` relative to the output directory, with forward slashes."""
    return path.relative_to(folder_paths.get_output_directory()).as_posix()


def get_temp_path(filename: str) -> Path:
    """Return a path in the directory that ComfyUI serves to the browser and clears on startup."""
    temp_directory = Path(folder_paths.get_temp_directory())
    temp_directory.mkdir(parents=True, exist_ok=True)
    return temp_directory / filename


def list_camera_files() -> list[str]:
    """List the possible camera files in the input directory, and then in the output directory.

    A COLMAP model is listed as its directory. Beyond `MAX_LISTED_FILES`, the deepest are omitted.
    """
    input_paths = _list_camera_files_in(Path(folder_paths.get_input_directory()))
    saved_paths = [
        path + OUTPUT_ANNOTATION for path in _list_camera_files_in(_get_output_directory())
    ]
    return [*input_paths, *saved_paths][:MAX_LISTED_FILES]


def _get_output_directory() -> Path:
    return Path(folder_paths.get_output_directory())


def _list_camera_files_in(root: Path) -> list[str]:
    scanned_paths = itertools.islice(_walk_breadth_first(root), _MAX_SCANNED_ENTRIES)
    camera_paths = dict.fromkeys(
        path.parent if _is_colmap_images_file(path) else path
        for path in scanned_paths
        if _is_camera_file(path)
    )
    relative_paths = [
        path.relative_to(root).as_posix()
        for path in itertools.islice(camera_paths, MAX_LISTED_FILES)
    ]
    return sorted(relative_paths, key=get_natural_sort_key)


def _walk_breadth_first(root: Path) -> Iterator[Path]:
    """Yield the entries under `root`, skipping hidden ones and not following symbolic links."""
    pending_directories = deque([root])
    while pending_directories:
        directory = pending_directories.popleft()
        if not os.access(directory, os.R_OK):
            continue
        with os.scandir(directory) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending_directories.append(Path(entry.path))
                yield Path(entry.path)


def _is_camera_file(path: Path) -> bool:
    if _is_colmap_images_file(path):
        return True
    return path.name.lower().endswith(CAMERA_FILE_SUFFIXES) and not _is_colmap_sibling(path)


def _is_colmap_images_file(path: Path) -> bool:
    return path.name.lower() in ("images.bin", "images.txt")


def _is_colmap_sibling(path: Path) -> bool:
    """Return whether `path` is part of a COLMAP model, which its images file already stands for."""
    return path.stem.lower() in MODEL_FILE_STEMS and path.with_name(f"images{path.suffix}").exists()
