"""The reader of Nuke's .chan format."""

import pytest
import torch
from torch.testing import assert_close

from wanview.camera import CameraError, Options, load, read


@pytest.fixture
def chan_path(tmp_path):
    return tmp_path / "shot.chan"


def test_rotation_order_defaults_to_zxy_and_can_be_overridden(chan_path):
    chan_path.write_text("1001 1 2 3 90 0 90 90\n1003 1 2 3 0 90 0 90\n")
    cameras = load(chan_path, size=(200, 100))
    assert_close(cameras.rotations[0].float(), torch.tensor([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]]))
    assert cameras.rotations[1, :, 2].tolist() == pytest.approx([-1, 0, 0])
    assert cameras.intrinsics[0].tolist() == pytest.approx([50, 50, 100, 50])
    assert cameras.times.tolist() == [0, 2 / 24]
    assert "rotation order" in read(chan_path).report()
    xyz_result = read(chan_path, Options(rotation_order="xyz"))
    assert xyz_result.cameras.rotations[0, :, 2].tolist() == pytest.approx([-1, 0, 0])
    assert "rotation order" not in xyz_result.report()


def test_missing_fov_uses_focal_length_option_or_reports_default(chan_path):
    chan_path.write_text("1 0 0 0 0 0 0\n")
    assert "Nuke's default 50 mm" in read(chan_path).report()
    result = read(chan_path, Options(size=(360, 200), focal_length=85))
    assert result.cameras.intrinsics[0, 0] == 850


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("0.5 1 2 3 4 5 6\n", "Row 1 .*ambiguous"),
        ("1 0 0 0 0 0 0\n1 0 0 0 0 0 0\n", "Row 2"),
        ("1 0 0 0 0 0 0\n2 0 0 0 nan 0 0\n", "Row 2 must have finite angles"),
        ("1 0 0 0 0 0 0 40\n2 0 0 0 0 0 0 240\n", "frame 1 has a field of view of 240"),
        ("1 0 0 0 0 0 0\n2 0 0 x 0 0 0\n", "Line 2 contains 'x'"),
        ("1 #REF! 0 0 0 0 0\n2 0 0 0 0 0 0\n", "Line 1 contains the spreadsheet error #REF!"),
        ("1 0 0 0 0 0\n", "Line 1 has 6 fields"),
    ],
)
def test_load_rejects_invalid_rows(chan_path, text, expected_message):
    chan_path.write_text(text)
    with pytest.raises(CameraError, match=expected_message):
        load(chan_path)
