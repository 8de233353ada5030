"""Selection of cameras by index or by image name."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from .cameras import CameraError, Cameras, validate_camera_count

_RANGE_PATTERN = re.compile(r"(-?\d{1,9})(?:\s*[-\u2013]\s*(\d{1,9}))?")


def select_cameras(cameras: Cameras, text: str) -> Cameras:
    """Return the cameras that `text` lists (see `parse_selection`), or all if it is blank."""
    indices = parse_selection(text, len(cameras), cameras.names or ())
    return cameras[indices] if indices else cameras


def parse_selection(text: str, count: int, names: Sequence[str]) -> list[int]:
    """Parse `text`, such as "0, 4-7, -1" or "DSC_0423.jpg, DSC_0427", to indices in that order.

    Indices start at 0, and negative ones count back from `count`. Ranges are inclusive.
    """
    terms = [term.strip() for term in re.split(r"[,;\n]", text) if term.strip()]
    has_names = any(not _RANGE_PATTERN.fullmatch(term) for term in terms)
    indices_by_name = _build_name_index(names) if has_names else {}
    indices: list[int] = []
    for term in terms:
        indices += _parse_range(term, count) or [_find_name(term, indices_by_name)]
        validate_camera_count(len(indices))
    return indices


def _parse_range(term: str, count: int) -> range | None:
    """Parse an index or a range of indices. Return None if `term` is neither."""
    match = _RANGE_PATTERN.fullmatch(term)
    if not match:
        return None
    first = int(match[1])
    last = int(match[2] or match[1])
    if not (-count <= first < count and last < count):
        raise CameraError(f"There is no camera {term}: valid indices are 0 to {count - 1}.")
    first %= count
    last %= count
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _build_name_index(names: Sequence[str]) -> dict[str, set[int]]:
    """Map the case-folded path, file name and stem of each of `names` to its indices."""
    indices_by_name: dict[str, set[int]] = {}
    for index, name in enumerate(names):
        path = PureWindowsPath(name)  # accepts both path separators
        for key in (path.as_posix(), path.name, path.stem):
            indices_by_name.setdefault(key.casefold(), set()).add(index)
    return indices_by_name


def _find_name(term: str, indices_by_name: dict[str, set[int]]) -> int:
    matches = sorted(indices_by_name.get(PureWindowsPath(term).as_posix().casefold(), ()))
    if not matches:
        raise CameraError(f"No camera is named {term!r}. Specify indices or image file names.")
    if len(matches) > 1:
        raise CameraError(
            f"{term!r} matches cameras {matches[0]} and {matches[1]}. Specify its full path."
        )
    return matches[0]
