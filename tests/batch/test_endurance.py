"""200 jobs on a dedicated server, while the client and the server are killed and restarted."""

import json
import os
import time
from collections import Counter

import psutil
import pytest
from PIL import Image

from wanview.comfy_client.local_server import run_local_server

RUN_SLOW_TESTS = "WANVIEW_TEST_EVERYTHING" in os.environ


def write_shot_jobs(harness, job_count):
    """Write distinct demo shots. Each starts at the input image's camera, as OrbitNVS requires."""
    harness.use_demo_workflow()
    sizes = ("32,32", "48,48", "64,64")
    rows = (f"{i},{20 + i},{(5, 9)[i % 2]},{sizes[i % 3]}\n" for i in range(job_count))
    harness.write_manifest("seed,sweep,frames,width,height\n" + "".join(rows))


def write_blur_jobs(harness, job_count):
    harness.write_image("a.png", 10)
    rows = (f"a.png,{1 + index / 100}\n" for index in range(job_count))
    harness.write_manifest("image,sigma\n" + "".join(rows))


def render_demo_frames(harness, seed, output_name):
    """Render one demo shot into a new output directory, so that nothing is resumed."""
    original_graph = harness.graph
    harness.use_demo_workflow()
    harness.write_file("seed.csv", f"seed\n{seed}\n")
    assert harness.run_batch("--output", output_name, jobs="seed.csv").exit_status == 0
    harness.graph = original_graph
    paths = sorted(harness.directory.glob(f"{output_name}/*/*.png"))
    return [Image.open(path).tobytes() for path in paths]


def read_stderr_until(process, text):
    assert any(text in line for line in process.stderr)


def kill_server_with_undownloaded_jobs(server, client_process):
    """Suspend the client while its jobs finish, so that their history is lost with the server."""
    client = psutil.Process(client_process.pid)
    client.suspend()
    try:
        while len(server.get_queued_ids()) > 1:
            time.sleep(0.01)
        server.process.kill()
    finally:
        client.resume()


def iterate_executed_workflows(server):
    """Yield the inputs of the workflow of each receipt, from the metadata of its images."""
    for receipt_path in (server.base_directory / "output").glob("wanview-batch/*/0/done/*.txt"):
        image = Image.open(min(receipt_path.parents[1].glob("*.png")))
        graph = json.loads(image.info["prompt"])
        yield str([node["inputs"] for node_id, node in graph.items() if "save" not in node_id])


def test_200_jobs_run_exactly_once_across_kills_and_seed_is_reproducible(harness_factory, tmp_path):
    with run_local_server(tmp_path / "server") as server:
        harness = harness_factory(server)
        expected_frames = render_demo_frames(harness, seed=1000, output_name="before")
        write_jobs = write_shot_jobs if RUN_SLOW_TESTS else write_blur_jobs
        write_jobs(harness, job_count=200)
        for finished_count in (20, 40, 60):
            with harness.spawn_batch() as client:
                read_stderr_until(client, f"[{finished_count}/200]")
                client.kill()
        client = harness.spawn_batch()
        read_stderr_until(client, "[100/200]")
        kill_server_with_undownloaded_jobs(server, client)

    with client, run_local_server(server.base_directory, port=server.port) as server:
        read_stderr_until(client, "ComfyUI is unreachable")
        client.communicate()
        assert client.returncode == 0
        execution_counts = Counter(iterate_executed_workflows(server))
        assert Counter(execution_counts.values()) == {1: 201}
        report = harness.read_report()
        assert [row["status"] for row in report] == ["done"] * 200
        expected_file_counts = [int(row.get("frames", 1)) for row in report]
        assert [len(harness.list_outputs(row)) for row in report] == expected_file_counts
        paths = sorted(path for row in report for path in harness.list_outputs(row))
        assert sorted(harness.output_directory.rglob("*.png")) == paths
        assert all(Image.open(path).tobytes() for path in paths)

        assert len(expected_frames) == 5
        assert render_demo_frames(harness, seed=1000, output_name="after") == expected_frames
        assert render_demo_frames(harness, seed=1, output_name="other") != expected_frames


@pytest.mark.skipif(not RUN_SLOW_TESTS, reason="slow; set WANVIEW_TEST_EVERYTHING=1")
def test_server_memory_grows_under_10_percent_from_10_to_200_shots(harness_factory, tmp_path):
    resident_mib = {}
    with run_local_server(tmp_path / "server") as server:
        harness = harness_factory(server)
        for job_count in (10, 200):
            write_shot_jobs(harness, job_count)
            assert harness.run_batch().exit_status == 0
            resident_mib[job_count] = psutil.Process(server.process.pid).memory_info().rss / 2**20
    print(f"RSS after 10 shots: {resident_mib[10]:.0f} MiB; after 200: {resident_mib[200]:.0f} MiB")
    assert resident_mib[200] < 1.1 * resident_mib[10]
