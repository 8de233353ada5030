import json
from typing import NamedTuple

import pytest

from wanview.cli import main


class DataCommandResult(NamedTuple):
    status: int
    counts: dict | None
    stderr: str


@pytest.fixture
def data_command(capsys, tmp_path, monkeypatch):
    """A function that runs `wanview data`, with `tmp_path` as the working directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        capsys.readouterr()
        status = main(["data", *map(str, arguments)])
        stdout, stderr = capsys.readouterr()
        counts = json.loads(stdout.splitlines()[-1]) if stdout else None
        return DataCommandResult(status, counts, stderr)

    return run_command
