"""Atomic file replacement."""

import pytest

from wanview.utils.filesystem import replace_atomically, write_atomic


def test_failed_write_preserves_existing_file_and_leaves_no_temporary_file(tmp_path):
    path = tmp_path / "new_directory" / "file"
    write_atomic(path, b"old")
    with pytest.raises(OSError, match="disk full"), replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(b"ne")
        raise OSError("disk full")
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_replaced_file_has_default_permissions(tmp_path):
    reference_path = tmp_path / "reference"
    reference_path.touch()
    with replace_atomically(tmp_path / "file") as temporary_path:
        temporary_path.chmod(0o600)
    assert (tmp_path / "file").stat().st_mode == reference_path.stat().st_mode
