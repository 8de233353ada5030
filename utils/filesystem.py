"""Atomic writes, file hashes and path helpers."""

import codecs
import hashlib
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]

_DIGITS = re.compile(r"\d+")
_ENCODINGS_BY_BOM = {  # UTF-32 is first, because its little-endian mark starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


@contextmanager
def replace_atomically(path: Path, *, temporary_directory: Path | None = None) -> Iterator[Path]:
    """Yield an empty temporary file, and rename it to `path` if the block does not raise.

    An interruption or a full disk therefore never corrupts an existing `path`, and concurrent
    writers do not collide. The result has the permissions that the umask gives, even if the
    writer changes them, as safetensors does. Missing parent directories are created.

    `temporary_directory` defaults to the parent of `path`, and must be on the same file system.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = (temporary_directory or path.parent) / f".{uuid.uuid4().hex}.partial"
    try:
        temporary_path.touch()
        default_mode = temporary_path.stat().st_mode
        yield temporary_path
        if temporary_path.stat().st_mode != default_mode:  # some network mounts reject chmod
            temporary_path.chmod(default_mode)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomic(path: Path, data: bytes, *, temporary_directory: Path | None = None) -> None:
    """Write `data` to `path` through `replace_atomically`, with an fsync before the rename."""
    with (
        replace_atomically(path, temporary_directory=temporary_directory) as temporary_path,
        temporary_path.open("wb") as file,
    ):
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def detect_text_encoding(path: Path) -> str:
    """Return the encoding that the file's byte-order mark identifies, or "utf-8" without one."""
    with path.open("rb") as file:
        prefix = file.read(len(codecs.BOM_UTF32))
    encodings = (name for bom, name in _ENCODINGS_BY_BOM.items() if prefix.startswith(bom))
    return next(encodings, "utf-8")


def read_text_file(path: Path) -> str:
    """Read UTF-8 text, or UTF-16 or UTF-32 with a byte-order mark, as Windows programs write."""
    return path.read_text(encoding=detect_text_encoding(path))


def hash_file(path: Path) -> str:
    """Return the SHA-256 digest of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_within_roots(path: Path, roots: Sequence[Path] | None) -> bool:
    """Return whether `path` is under one of `roots`, both lexically and with symlinks resolved.

    `roots=None` allows every path. The lexical check comes first, because resolving a network
    path contacts its host.
    """
    if roots is None:
        return True
    resolved_roots = [root.resolve() for root in roots]
    lexical_roots = [*map(Path.absolute, roots), *resolved_roots]
    lexical_path = Path(os.path.normpath(path.absolute()))
    return (
        "\0" not in str(path)
        and any(lexical_path.is_relative_to(root) for root in lexical_roots)
        and any(Path(os.path.realpath(path)).is_relative_to(root) for root in resolved_roots)
    )


def list_directory(directory: Path) -> dict[str, Path]:
    """Return the entries of `directory` by lowercase name, or {} if it is not a directory."""
    if not directory.is_dir():
        return {}
    return {entry.name.lower(): entry for entry in directory.iterdir()}


def get_natural_sort_key(name: str) -> tuple[str, str]:
    """Return a case-insensitive sort key that orders 8.jpg before 14.jpg."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.lower()), name
