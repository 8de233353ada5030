"""Reruns of `wanview data` must recognize the scenes that an earlier release finished.

datasets_v1.zip holds `sources/`, and the `rendered/` and `imported/` datasets that commit fc65cea
built from them with `COMMANDS`. Together, the commands set every option that `origin` hashes.
"""

import json
import shutil
from pathlib import Path

import pytest

from wanview.cli import main

ARCHIVE = Path(__file__).with_name("samples") / "datasets_v1.zip"
COMMANDS = {
    "mesh": "render sources/tetrahedron.obj --out rendered --size 16x12 --frames 2 --clips 2"
    " --seed 3 --motion random --up z",
    "procedural": "render --procedural 1 --out rendered --size 8 --frames 2 --clips 1",
    "capture": "import capture sources/capture --out imported --max-side 16 --metres-per-unit 0.5"
    " --subject-distance 3 --fps 5 --moving",
    "multicam": "import multicam sources/multicam --out imported --focal-length 35 --static"
    " --subject-distance 3",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_rerun_keeps_scene_from_version_1_dataset(name, tmp_path, monkeypatch, capsys):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    monkeypatch.chdir(tmp_path)
    status = main(["data", *COMMANDS[name].split()])
    output, errors = capsys.readouterr()
    assert json.loads(output) == {"written": 0, "kept": 1, "failed": 0}, errors
    assert status == 0
