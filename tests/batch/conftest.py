"""Fixtures that run `wanview batch` in a working directory with a workflow and input files."""

import csv
import json
import subprocess
import sys
from typing import NamedTuple

import pytest
from PIL import Image

from wanview.batch.workflow import API_TEMPLATE_DIRECTORY
from wanview.cli import main


class BatchCommandResult(NamedTuple):
    exit_status: int
    stdout: str
    stderr: str


class BatchHarness:
    """A working directory and a workflow, which initially loads, blurs and saves an image."""

    def __init__(self, directory, server_url, capsys):
        self.directory = directory
        self.output_directory = directory / "renders"
        self.server_url = server_url
        self.graph = {}
        self._capsys = capsys
        self.add_node("load", "LoadImage", image="example.png")
        self.add_node("blur", "ImageBlur", image=["load", 0], blur_radius=1, sigma=1.0)
        self.add_node("save", "SaveImage", images=["blur", 0], filename_prefix="shots/blurred")

    def add_node(self, node_id, class_type, /, **inputs):
        metadata = {"title": node_id.title()}
        self.graph[node_id] = {"class_type": class_type, "inputs": inputs, "_meta": metadata}

    def use_demo_workflow(self):
        """Replace the graph with the demo orbit, at its cheapest settings and saving images."""
        template = json.loads((API_TEMPLATE_DIRECTORY / "demo_orbit.json").read_bytes())
        self.graph = {
            node_id: node
            for node_id, node in template.items()
            if node["class_type"].startswith("WanView")
        }
        self.update_inputs("WanViewOrbit", width=32, height=32, frames=5)
        self.update_inputs("WanViewDemoPhotos", count=1)
        self.update_inputs("WanViewRender", steps=1, cfg=1)
        frames = [self.find_node_id("WanViewRender"), 0]
        self.add_node("save", "SaveImage", images=frames, filename_prefix="orbit")

    def add_camera_nodes(self):
        """Add a Load Cameras node, and a Save Cameras node that is connected to it."""
        zeros = dict.fromkeys(("width", "height", "frames", "fps", "subject_distance"), 0)
        load_inputs = {"path": "shot.glb", "select": "", "camera": "", **zeros}
        save_inputs = {"filename_prefix": "cameras", "format": "json", "upright": False}
        self.add_node("cameras", "WanViewLoadCameras", **load_inputs)
        self.add_node("export", "WanViewSaveCameras", cameras=["cameras", 0], **save_inputs)

    def find_node_id(self, class_type):
        return next(key for key, node in self.graph.items() if node["class_type"] == class_type)

    def update_inputs(self, class_type, /, **inputs):
        self.graph[self.find_node_id(class_type)]["inputs"] |= inputs

    def write_image(self, name, gray_level):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (32, 16), gray_level).save(path)

    def write_file(self, name, content):
        data = content if isinstance(content, bytes) else content.encode()
        (self.directory / name).write_bytes(data)

    def write_manifest(self, text):
        self.write_file("jobs.csv", text)

    def prepare_arguments(self, *options, jobs="jobs.csv", workflow="workflow.json"):
        """Write the graph to workflow.json, and return the arguments for `wanview`."""
        self.write_file("workflow.json", json.dumps(self.graph))
        return ["batch", workflow, jobs, "--server", self.server_url, *options]

    def run_batch(self, *options, **paths):
        """Run the command in this process."""
        exit_status = main(self.prepare_arguments(*options, **paths))
        captured = self._capsys.readouterr()
        return BatchCommandResult(exit_status, captured.out, captured.err)

    def spawn_batch(self, *options):
        """Start the command in a child process."""
        command = [sys.executable, "-I", "-m", "wanview.cli", *self.prepare_arguments(*options)]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def read_report(self):
        """Return the rows of the most recent report."""
        paths = self.output_directory.glob("report-*.csv")
        newest_path = max(paths, key=lambda path: path.stat().st_mtime_ns)
        with newest_path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def read_record(self, report_row):
        return json.loads((self.output_directory / report_row["folder"] / "job.json").read_bytes())

    def list_outputs(self, report_row):
        job_directory = self.output_directory / report_row["folder"]
        return [job_directory / name for name in self.read_record(report_row)["files"]]

    def read_gray_levels(self):
        """Return the gray level of each finished job's first image, to the nearest 10."""
        finished_rows = (row for row in self.read_report() if row["status"] == "done")
        images = (Image.open(self.list_outputs(row)[0]) for row in finished_rows)
        return [round(image.getpixel((4, 4))[0] / 10) * 10 for image in images]


@pytest.fixture
def harness_factory(tmp_path, capsys, monkeypatch):
    """A function that creates a harness for a server."""
    monkeypatch.chdir(tmp_path)
    return lambda server: BatchHarness(tmp_path, server.url, capsys)


@pytest.fixture
def harness(harness_factory, server):
    """A harness for the shared server."""
    return harness_factory(server)


@pytest.fixture
def count_submissions(server):
    """A function that returns how many jobs the server has accepted during this test."""

    def count_known_jobs():
        return len(server.get_queued_ids() | server.request_json("/history").keys())

    initial_count = count_known_jobs()
    return lambda: count_known_jobs() - initial_count
