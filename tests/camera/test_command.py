"""The commands `wanview camera info` and `wanview camera convert`."""

import json

import pytest
from torch.testing import assert_close

from wanview.camera import load, orbit, save
from wanview.cli import main

ARC = orbit(31, sweep=90, size=(640, 360), focal_length=35, fps=30)


def run_camera_command(*arguments):
    return main(["camera", *map(str, arguments)])


def test_info_prints_trajectory_summary_and_assumptions(tmp_path, capsys):
    path = tmp_path / "arc.chan"
    save(ARC, path)
    path.write_text(path.read_text().partition("\n")[2])  # remove the header with size and rate
    assert run_camera_command("info", path, "--size", "1280x720") == 0
    assert capsys.readouterr().out.splitlines()[:5] == [
        "Nuke .chan: 31 cameras of 1280x720 at 24 frames a second",
        "Lens: 35 mm, full-frame",
        "Travel: 6.282, turning 90 degrees in all",
        "Subject distance: 4",
        "Assumed:",
    ]
    assert run_camera_command("info", path, "--json", "--rotation-order", "zxy") == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["cameras"] == 31
    assert "no image size" in summary["assumptions"][0]


def test_convert_applies_options_and_overwrites_only_with_force(tmp_path, capsys):
    input_path = tmp_path / "arc.json"
    output_path = tmp_path / "arc.glb"
    save(ARC, input_path)
    assert run_camera_command("convert", input_path, output_path, "--select", "0-9", "--y-up") == 0
    assert_close(load(output_path).positions[:, 2], -ARC.positions[:10, 1], atol=1e-6, rtol=0)

    assert run_camera_command("convert", input_path, output_path) == 1
    assert "exists" in capsys.readouterr().err
    assert len(load(output_path)) == 10

    assert run_camera_command("convert", input_path, output_path, "--force", "--fps", 24) == 0
    cameras = load(output_path)
    assert len(cameras) == 31
    assert cameras.fps == pytest.approx(24)


def test_info_reports_invalid_file_without_traceback(tmp_path, capsys):
    path = tmp_path / "truncated.json"
    path.write_text('{"frames": [')
    assert run_camera_command("info", path) == 1
    assert capsys.readouterr().err.startswith("wanview camera: truncated.json: The JSON is invalid")
