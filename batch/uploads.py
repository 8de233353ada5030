"""Validating and uploading input files. Remote paths are content-addressed, so none collide."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from ..comfy_client.client import ComfyClient
from ..utils.filesystem import hash_file, is_within_roots
from .errors import BatchError

REMOTE_ROOT = PurePosixPath("wanview-batch")  # in the server's input and output directories
MAX_FILES_PER_CELL = 10_000

_REMOTE_DIGEST_LENGTH = 32
_OUTSIDE_REMEDY = "To upload it to the server, specify its directory with --allow-directory."
_CAMERA_OPTION_NAMES = ("camera", "animation", "focal_length", "subject_distance", "sensor_size")
_CAMERA_CHOICE_NAMES = ("rotation_order", "axes", "direction")  # unset if "auto"
_PLACEHOLDER_SIZE = (1024, 1024)  # makes a camera file without an image size readable


@dataclass(frozen=True)
class HashedFile:
    """A local file, with its size in bytes and its SHA-256 digest when the batch was planned."""

    path: Path
    size: int
    digest: str


@dataclass(frozen=True)
class InputUpload:
    """The files for one cell: a single file, a camera file and its dependencies, or a directory."""

    source_path: Path
    remote_path: PurePosixPath  # the value of the node input
    files: dict[PurePosixPath, HashedFile]  # by remote path

    def upload_missing_files(self, client: ComfyClient) -> None:
        """Upload the files that are missing on the server, or that a crash left truncated."""
        for remote_path, file in self.files.items():
            if client.get_file_size(remote_path, "input") != file.size:
                data = file.path.read_bytes() if file.path.is_file() else b""
                if hashlib.sha256(data).hexdigest() != file.digest:
                    raise BatchError(f"{file.path} changed during the batch. Repeat the command.")
                client.upload_file(remote_path, data)


class UploadCache:
    """Validates and hashes each input once, however many rows refer to it.

    A camera file or a directory may be untrusted, so the files that it refers or links to must be
    inside its own directory or one of `allowed_directories`.
    """

    def __init__(self, max_file_bytes: int, allowed_directories: Sequence[Path] = ()) -> None:
        self._allowed_directories = allowed_directories
        self._max_file_bytes = max_file_bytes
        self._uploads: dict[tuple[Any, ...], InputUpload] = {}

    def prepare_upload(
        self, path: Path, file_type: str, node_inputs: dict[str, Any]
    ) -> InputUpload:
        """Return the upload for `path`. The loader's `node_inputs` affect camera files only."""
        options = _get_camera_options(node_inputs) if file_type == "camera" else {}
        key = (path, file_type, *options.items())
        if key not in self._uploads:
            if file_type == "camera":
                self._uploads[key] = self._prepare_camera_file(path, options)
            elif file_type in ("photos", "directory"):
                self._uploads[key] = self._prepare_directory(path)
            else:
                self._uploads[key] = self._prepare_single_file(path, file_type)
        return self._uploads[key]

    def _prepare_single_file(self, path: Path, file_type: str) -> InputUpload:
        if not path.is_file():
            raise BatchError(f"{path} is not a file. Specify one {file_type}.")
        file = self._inspect_file(path)
        suffix = path.suffix.lower()
        if file_type == "image" and suffix != ".exr":  # ComfyUI decodes EXR without Pillow
            _validate_image(path)
        remote_path = REMOTE_ROOT / f"{file.digest[:_REMOTE_DIGEST_LENGTH]}{suffix}"
        return InputUpload(path, remote_path, {remote_path: file})

    def _prepare_directory(self, directory: Path) -> InputUpload:
        if not directory.is_dir():
            raise BatchError(
                f"{directory} is not a directory. Specify the one with the images and cameras."
            )
        paths = _list_visible_files(directory, self._get_roots(directory))
        return self._prepare_tree(directory, entry_path=directory, paths=paths, root=directory)

    def _prepare_camera_file(self, path: Path, options: dict[str, Any]) -> InputUpload:
        """Read the camera file, to validate it and to find its dependencies. This imports torch."""
        from ..camera.formats.read_options import Options, parse_sensor_size
        from ..camera.formats.reader import open_camera_file, read_camera_file
        from ..camera.formats.recammaster import parse_focal_length

        options = options | {"sensor_size": parse_sensor_size(options.get("sensor_size", ""))}
        roots = self._get_roots(path if path.is_dir() else path.parent)
        try:
            context = open_camera_file(path, Options(fit=_PLACEHOLDER_SIZE, roots=roots, **options))
            read_camera_file(context)
        except ValueError as error:
            problem, is_outside, _ = str(error).partition(" outside the allowed directories")
            if is_outside:
                raise BatchError(f"{problem} outside {roots[0]}. {_OUTSIDE_REMEDY}") from error
            raise
        entry_path = Path(os.path.normpath(context.path))
        paths = [Path(os.path.normpath(file)) for file in context.input_files]
        root = Path(os.path.commonpath([file.parent for file in (entry_path, *paths)]))
        # ReCamMaster's dataset stores the focal length only in the name of a parent directory.
        focal_length = parse_focal_length(root / entry_path.name)
        subdirectory = f"f{focal_length:g}_aperture" if focal_length else ""
        return self._prepare_tree(
            path, entry_path=entry_path, paths=paths, root=root, subdirectory=subdirectory
        )

    def _get_roots(self, directory: Path) -> list[Path]:
        directories = (directory, *self._allowed_directories)
        return [Path(os.path.normpath(path.absolute())) for path in directories]

    def _prepare_tree(
        self,
        source_path: Path,
        *,
        entry_path: Path,
        paths: Iterable[Path],
        root: Path,
        subdirectory: str = "",
    ) -> InputUpload:
        """Map `paths` into a remote directory that is named by a digest of all of them.

        Their paths relative to `root` are preserved, because they refer to each other by name.
        The node input is set to the remote path of `entry_path`.
        """

        def make_relative(path: Path) -> PurePosixPath:
            return PurePosixPath(subdirectory, path.relative_to(root).as_posix())

        files = {make_relative(path): self._inspect_file(path) for path in paths}
        listing = json.dumps(sorted((str(name), file.digest) for name, file in files.items()))
        digest = hashlib.sha256(listing.encode()).hexdigest()
        remote_directory = REMOTE_ROOT / digest[:_REMOTE_DIGEST_LENGTH]
        return InputUpload(
            source_path=source_path,
            remote_path=remote_directory / make_relative(entry_path),
            files={remote_directory / name: file for name, file in files.items()},
        )

    def _inspect_file(self, path: Path) -> HashedFile:
        """Check `path` against the server's upload limit, and hash it."""
        size = path.stat().st_size
        if size >= self._max_file_bytes:
            raise BatchError(
                f"{path} is {size / 2**20:.0f} MiB, and the server's limit is "
                f"{self._max_file_bytes / 2**20:.0f} MiB. Start it with a larger --max-upload-size."
            )
        return HashedFile(path, size, hash_file(path))


def find_input_path(text: str, base_directory: Path) -> Path:
    """Resolve a path from any operating system: quoted, with backslashes, or in macOS's NFD."""
    cleaned = text.strip().strip('"').replace("\\", "/")
    for candidate in (text, *(unicodedata.normalize(form, cleaned) for form in ("NFC", "NFD"))):
        path = (base_directory / candidate).absolute()
        if candidate and os.path.lexists(path):
            return path
    raise BatchError(f"{text!r} does not exist in {base_directory.absolute()}. Correct the path.")


def _get_camera_options(node_inputs: dict[str, Any]) -> dict[str, Any]:
    """Return the reader options that are set in `node_inputs` and are not links."""
    return {
        name: value
        for name in (*_CAMERA_OPTION_NAMES, *_CAMERA_CHOICE_NAMES)
        if (value := node_inputs.get(name)) and not isinstance(value, list)
        if not (name in _CAMERA_CHOICE_NAMES and value == "auto")
    }


def _validate_image(path: Path) -> None:
    try:
        with Image.open(path) as image:
            image.verify()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise BatchError(f"{path} is not a readable image. Save it as PNG.") from error


def _list_visible_files(root: Path, allowed_roots: list[Path]) -> list[Path]:
    """List the files under `root` recursively, except for hidden files and directories."""
    paths: list[Path] = []
    for directory, subdirectories, filenames in os.walk(root, followlinks=True):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        files = [Path(directory, name) for name in filenames if not name.startswith(".")]
        for path in (*files, *(Path(directory, name) for name in subdirectories)):
            if not is_within_roots(path, allowed_roots):
                raise BatchError(f"{path} links to a path outside {root}. {_OUTSIDE_REMEDY}")
        paths += files
        if len(paths) > MAX_FILES_PER_CELL:
            raise BatchError(
                f"{root} contains over {MAX_FILES_PER_CELL:,} files. Specify a smaller directory."
            )
    if not paths:
        raise BatchError(f"{root} is empty. Specify the directory with the images and cameras.")
    return paths
