"""Restrictions on the files that readers may open."""

from pathlib import Path

from ..cameras import CameraError

MAX_FILE_BYTES = 4 * 2**30
MAX_TEXT_BYTES = 2**30  # parsed in memory; WanView's JSON for `MAX_CAMERAS` is half of this


def validate_file_size(path: Path, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Raise `CameraError` if the file at `path` is larger than `max_bytes`."""
    byte_count = path.stat().st_size
    if byte_count > max_bytes:
        raise CameraError(
            f"{path.name} is {byte_count / 2**30:.1f} GiB, and the limit for such a file is "
            f"{max_bytes // 2**30} GiB. Export a smaller file."
        )


def make_outside_roots_error(path: Path) -> CameraError:
    """Return the error for a `path` that is not under `Options.roots`."""
    return CameraError(
        f"{path.name} is, or links to, a file outside the allowed directories. In ComfyUI, copy it "
        "into the input directory."
    )
