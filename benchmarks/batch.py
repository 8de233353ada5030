"""Compare `wanview batch` with a script that queues, polls and downloads one job at a time.

    python benchmarks/batch.py [--quick]

The baseline, `usual` in the JSON, is SEQUENTIAL_SCRIPT in this file. Both clients run as new
processes against one warm server, and render two-step demo orbits with distinct seeds. Times are
the median of three rounds of 50 jobs.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.reporting import make_parser, print_comparison, print_report

from wanview.batch.workflow import API_TEMPLATE_DIRECTORY
from wanview.comfy_client.local_server import LocalComfyServer, run_local_server

CLIENT_LABELS = {"usual": "sequential script", "wanview": "wanview batch"}

# Polls every 100 ms, records no state, and imports only the standard library.
SEQUENTIAL_SCRIPT = """
import json, sys, time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

url, output_directory, *seeds = sys.argv[1:]

def fetch_route(route, body=None):
    return build_opener(ProxyHandler({})).open(url + route, body).read()

graph = json.loads(Path("workflow.json").read_bytes())
render_node = next(node for node in graph.values() if node["class_type"] == "WanViewRender")
Path(output_directory).mkdir()
for seed in seeds:
    render_node["inputs"]["seed"] = int(seed)
    response = fetch_route("/prompt", json.dumps({"prompt": graph}).encode())
    prompt_id = json.loads(response)["prompt_id"]
    while not (history := json.loads(fetch_route(f"/history/{prompt_id}"))):
        time.sleep(0.1)
    for output in history[prompt_id]["outputs"].values():
        for file in output.get("images", ()):
            content = fetch_route(f"/view?{urlencode(file)}")
            Path(output_directory, file["filename"]).write_bytes(content)
"""


def write_workflow(directory: Path) -> None:
    """Write the demo orbit with two steps, so that rendering does not hide the client's time."""
    graph = json.loads((API_TEMPLATE_DIRECTORY / "demo_orbit.json").read_bytes())
    for node in graph.values():
        if node["class_type"] == "WanViewRender":
            node["inputs"]["steps"] = 2
    (directory / "workflow.json").write_text(json.dumps(graph))


def get_execution_seconds(server: LocalComfyServer) -> float:
    """Return the total execution time of the jobs in the server's history."""
    total_ms = 0
    for job in server.request_json("/history").values():
        events = dict(job["status"]["messages"])
        total_ms += events["execution_success"]["timestamp"]
        total_ms -= events["execution_start"]["timestamp"]
    return total_ms / 1000


def time_client(client: str, server: LocalComfyServer, seeds: range) -> tuple[float, float]:
    """Render one job per seed. Return the client's wall time and the server's execution time."""
    output_name = f"renders{seeds.start}"
    if client == "wanview":
        (server.base_directory / "jobs.csv").write_text("\n".join(["seed", *map(str, seeds)]))
        arguments = ["-m", "wanview.cli", "batch", "workflow.json", "jobs.csv"]
        arguments += ["-o", output_name, "--server", server.url]
    else:
        arguments = ["-c", SEQUENTIAL_SCRIPT, server.url, output_name, *map(str, seeds)]
    server.request_json("/history", {"clear": True})
    command = [sys.executable, "-I", *arguments]
    start_time = time.perf_counter()
    subprocess.run(command, cwd=server.base_directory, check=True, capture_output=True)
    wall_seconds = time.perf_counter() - start_time
    assert len(list((server.base_directory / output_name).rglob("*.mp4"))) == 2 * len(seeds)
    return wall_seconds, get_execution_seconds(server)


def compute_medians(samples: dict[str, list[float]]) -> dict[str, float]:
    return {client: statistics.median(values) for client, values in samples.items()}


def main() -> None:
    arguments = make_parser(__doc__, quick_help="run one round of 12 jobs").parse_args()
    job_count = 12 if arguments.quick else 50
    round_count = 1 if arguments.quick else 3
    print_comparison(
        baseline="a script that queues, polls and downloads one job at a time",
        candidate="wanview batch",
        workload=f"{job_count} two-step demo orbits on a warm server",
    )
    wall_times: dict[str, list[float]] = {client: [] for client in CLIENT_LABELS}
    idle_times: dict[str, list[float]] = {client: [] for client in CLIENT_LABELS}
    with tempfile.TemporaryDirectory() as directory, run_local_server(Path(directory)) as server:
        write_workflow(server.base_directory)
        time_client("usual", server, range(2))  # Warm up the server.
        for run_index, client in enumerate([*CLIENT_LABELS] * round_count, start=1):
            seeds = range(run_index * job_count, (run_index + 1) * job_count)
            wall_seconds, execution_seconds = time_client(client, server, seeds)
            wall_times[client].append(wall_seconds)
            idle_times[client].append(wall_seconds - execution_seconds)
            times = f"{wall_seconds:6.2f} s, of which {execution_seconds:.2f} s is server execution"
            print(f"{CLIENT_LABELS[client]:17} {times}", flush=True)
    seconds = compute_medians(wall_times)
    print_report(
        {
            "jobs": job_count,
            "seconds": seconds,
            "server_idle": compute_medians(idle_times),
            "ratio": seconds["usual"] / seconds["wanview"],
        }
    )


if __name__ == "__main__":
    main()
