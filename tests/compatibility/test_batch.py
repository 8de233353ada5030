"""A batch output directory that WanView 0.1.0 wrote is resumed without rendering again.

samples/batch_v1.zip contains a workflow, its input files and the output directory `renders`. The
two jobs of jobs.csv are finished. The job of interrupted.csv has a pending submission, after two
that the server lost.
"""

import json
import zipfile
from pathlib import Path

import pytest

from wanview.cli import main
from wanview.comfy_client.client import ComfyClient

SAMPLE_PATH = Path(__file__).with_name("samples") / "batch_v1.zip"


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    """The sample's output directory, with its parent as the working directory."""
    with zipfile.ZipFile(SAMPLE_PATH) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "renders"


def run_batch(server, manifest_name):
    return main(["batch", "workflow.json", manifest_name, "--server", server.url])


def reject_submissions(monkeypatch):
    monkeypatch.setattr(ComfyClient, "queue_workflow", lambda *_: pytest.fail("A job was queued."))


def read_job_files(output_directory):
    return {path: path.read_bytes() for path in output_directory.glob("[!.]*/*")}


def test_finished_jobs_are_not_rendered_again(server, output_directory, monkeypatch, capsys):
    reject_submissions(monkeypatch)
    expected_files = read_job_files(output_directory)
    (report_path,) = output_directory.glob("report-*.csv")
    expected_report = report_path.read_bytes()
    report_path.unlink()  # its name depends on the working directory
    assert run_batch(server, "jobs.csv") == 0
    assert capsys.readouterr().out.startswith("2 done (2 earlier), 0 failed")
    assert read_job_files(output_directory) == expected_files
    (report_path,) = output_directory.glob("report-*.csv")
    assert report_path.read_bytes() == expected_report


def test_pending_submission_retains_prompt_id_and_loss_count(
    server, output_directory, monkeypatch, capsys
):
    reject_submissions(monkeypatch)
    (pending_path,) = output_directory.glob(".wanview/*.json")
    expected_id = json.loads(pending_path.read_bytes())["attempt"]
    requested_ids = []
    monkeypatch.setattr(ComfyClient, "get_outputs", lambda _, key: requested_ids.append(key))
    assert run_batch(server, "interrupted.csv") == 3
    assert requested_ids == [expected_id]
    assert "dropped this job 3 times" in capsys.readouterr().err


def test_job_with_deleted_output_is_rendered_with_same_record_format(server, output_directory):
    (record_path,) = output_directory.glob("light-*/job.json")
    expected = json.loads(record_path.read_bytes())
    record_path.with_name("blurred_00001_.png").unlink()
    assert run_batch(server, "jobs.csv") == 0
    actual = json.loads(record_path.read_bytes())
    assert actual["prompt_id"] != expected["prompt_id"]
    assert list(actual) == list(expected)
    for key in ("version", "name", "inputs", "warning", "workflow"):
        assert actual[key] == expected[key]
    assert sorted(actual["files"]) == sorted(expected["files"])
    assert sorted(actual["sha256"].values()) == sorted(expected["sha256"].values())
