"""Finds source files, and derives scene names from their paths."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ...utils.filesystem import get_natural_sort_key
from .dataset import sanitize_scene_name
from .scene import DataError

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi")


def walk_tree(root: Path, is_leaf: Callable[[Path], object] = lambda _: False) -> Iterator[Path]:
    """Yield the files under `root` in natural order.

    A directory that satisfies `is_leaf` is yielded instead of its contents. Hidden entries are
    skipped, which includes the "._" files that macOS creates on other file systems.
    """
    if not root.exists():
        raise DataError(f"{root} does not exist. Check the path.")
    if not root.is_dir() or is_leaf(root):
        yield root
        return
    with os.scandir(root) as listing:
        entries = sorted(listing, key=lambda entry: get_natural_sort_key(entry.name))
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        path = root / entry.name
        if not entry.is_dir():
            yield path
            continue
        is_cycle = entry.is_symlink() and root.resolve().is_relative_to(path.resolve())
        if not is_cycle:
            yield from walk_tree(path, is_leaf)


def find_files(root: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Yield the files at or under `root` that have one of the lowercase `suffixes`."""
    return (path for path in walk_tree(root) if path.suffix.lower() in suffixes)


def make_scene_name(path: Path, source: Path) -> str:
    """Join the components of `path` relative to `source` with hyphens, without a file suffix.

    Directory names are included because some datasets name every file model.obj.
    """
    relative_path = path.relative_to(source)
    if path == source:
        relative_path = Path(path.name if path.name not in ("", "..") else path.resolve().name)
    if not path.is_dir():
        relative_path = relative_path.with_suffix("")
    return sanitize_scene_name("-".join(relative_path.parts))
