"""Cache invalidation for loaders whose path is linked, and so unknown until they execute."""

from collections.abc import Iterable
from pathlib import Path

_MAX_WATCHED_FILES = 100_000


class FileChangeCounter:
    """Counts changes to the files that loaders have read. The count serves as a fingerprint."""

    def __init__(self) -> None:
        self._versions: dict[Path, tuple[int, ...] | None] = {}
        self._change_count = 0

    def watch_files(self, paths: Iterable[Path]) -> None:
        """Record the current version of each of `paths` that is not yet watched."""
        if len(self._versions) > _MAX_WATCHED_FILES:
            self._versions.clear()
            self._change_count += 1  # the forgotten files may change unnoticed
        for path in paths:
            self._versions.setdefault(path, _get_file_version(path))

    def count_changes(self) -> int:
        """Check every watched file, and return a number that increases whenever one changes."""
        versions = {path: _get_file_version(path) for path in self._versions}
        self._change_count += versions != self._versions
        self._versions = versions
        return self._change_count


def _get_file_version(path: Path) -> tuple[int, ...] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
