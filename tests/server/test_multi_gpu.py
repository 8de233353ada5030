"""The templates on worker processes that a real ComfyUI server starts and supervises."""

import os
import time

import psutil
import pytest
import torch

from support.templates import TEMPLATE_MODELS, add_node, make_tiny_workflow
from support.tiny_models import compute_relative_error
from wanview.comfy_client.client import ServerError
from wanview.comfy_client.local_server import run_local_server

RUN_ALL_CASES = "WANVIEW_TEST_EVERYTHING" in os.environ
KSAMPLER_TEMPLATE = "multi_camera_video"
KSAMPLER_SOCKETS = ("model", "positive", "negative", "latent_image")


@pytest.fixture(scope="module")
def uninstalled_server(template_server, tmp_path_factory):
    """A second server with the same files, in whose processes `import wanview` fails."""
    base_directory = tmp_path_factory.mktemp("uninstalled")
    (base_directory / "custom_nodes").mkdir()
    for directory in ("models", "input", "custom_nodes/stubs"):
        (base_directory / directory).symlink_to(template_server.base_directory / directory)
    (base_directory / "wanview.py").write_text("raise ImportError('wanview is not installed')")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PYTHONPATH", str(base_directory), prepend=os.pathsep)
        with run_local_server(base_directory) as server:
            monkeypatch.undo()
            yield server


def make_multi_gpu_workflow(name, world_size, use_lora=False, **sampler_inputs):
    """Add Multi-GPU and an optional LoRA after each model of a template, and probe its frames."""
    graph = make_tiny_workflow(name)
    render_id = next(key for key, node in graph.items() if node["class_type"] == "WanViewRender")
    shot_inputs = graph[render_id]["inputs"]
    shot_inputs.update(sampler_inputs)
    for socket in shot_inputs.keys() & {"model", "low_noise_model"}:
        link = shot_inputs[socket]
        if graph[link[0]]["class_type"] != "WanViewMultiGPU":
            link = add_node(
                graph, "WanViewMultiGPU", model=link, split="CFG, then sequence", weights="auto"
            )
        graph[link[0]]["inputs"]["max_gpus"] = world_size
        if use_lora:
            lora_name = f"{TEMPLATE_MODELS[name]}.safetensors"
            link = add_node(
                graph, "LoraLoaderModelOnly", model=link, lora_name=lora_name, strength_model=1
            )
        shot_inputs[socket] = link
    if name == KSAMPLER_TEMPLATE:
        graph[render_id] = make_ksampler_decode_node(graph, shot_inputs)
    graph = {
        key: node
        for key, node in graph.items()
        if "Save" not in node["class_type"] and "Preview" not in node["class_type"]
    }
    return graph | {"probe": {"class_type": "StubImageProbe", "inputs": {"images": [render_id, 0]}}}


def make_ksampler_decode_node(graph, render_inputs):
    """Add Shot and KSampler with the inputs of Render, and return a Decode node to replace it."""
    shot_id, _ = add_node(graph, "WanViewShot", **render_inputs)
    samples = add_node(
        graph,
        "KSampler",
        **{socket: [shot_id, index] for index, socket in enumerate(KSAMPLER_SOCKETS)},
        seed=render_inputs["seed"],
        steps=render_inputs["steps"],
        cfg=5,
        sampler_name="euler",
        scheduler="simple",
        denoise=1,
    )
    decode_inputs = {key: render_inputs[key] for key in ("vae", "normal_space")}
    return {"class_type": "WanViewDecode", "inputs": decode_inputs | {"samples": samples}}


def render_pixels(server, name, world_size, use_lora=False):
    graph = make_multi_gpu_workflow(name, world_size, use_lora)
    return torch.tensor(server.run_workflow(graph)["probe"]["values"])


def queue_two_rank_job(server, **sampler_inputs):
    graph = make_multi_gpu_workflow(KSAMPLER_TEMPLATE, world_size=2, **sampler_inputs)
    return server.queue_workflow(graph)


def find_workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "--spawned" in child.cmdline()]


def wait_until(condition, timeout_seconds=60):
    """Poll `condition`, and return whether it became true before the timeout."""
    deadline = time.monotonic() + timeout_seconds
    while not (is_met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_met


def is_alive(process):
    """Treat a zombie as dead, because a container's init process may never reap an orphan."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("name", TEMPLATE_MODELS if RUN_ALL_CASES else ["multi_gpu"])
@pytest.mark.parametrize("world_size", [4, 3, 2] if RUN_ALL_CASES else [2])
def test_workers_match_single_process_without_installed_package(
    uninstalled_server, world_size, name
):
    expected = render_pixels(uninstalled_server, name, world_size=1)
    expected_with_lora = render_pixels(uninstalled_server, name, world_size=1, use_lora=True)
    assert compute_relative_error(expected_with_lora, expected) > 1e-3
    actual = render_pixels(uninstalled_server, name, world_size)
    assert compute_relative_error(actual, expected) < 1e-4
    actual_with_lora = render_pixels(uninstalled_server, name, world_size, use_lora=True)
    assert compute_relative_error(actual_with_lora, expected_with_lora) < 1e-4
    assert len(find_workers(uninstalled_server)) == world_size


def test_two_servers_recover_from_killed_worker_and_leak_no_processes(
    template_server, uninstalled_server
):
    other_job = queue_two_rank_job(template_server, seed=1)
    first_job = queue_two_rank_job(uninstalled_server, seed=1)
    other_output = template_server.wait_for_outputs(other_job)["probe"]
    first_output = uninstalled_server.wait_for_outputs(first_job)["probe"]
    assert first_output == other_output
    unloaded_workers = find_workers(template_server)
    template_server.request_json("/free", {"unload_models": True})
    assert len(unloaded_workers) == 2
    assert wait_until(lambda: not any(worker.is_running() for worker in unloaded_workers))

    killed_worker = find_workers(uninstalled_server)[1]
    failing_job = queue_two_rank_job(uninstalled_server, steps=10_000)
    next_job = queue_two_rank_job(uninstalled_server, seed=2)
    idle_cpu_seconds = killed_worker.cpu_times().user
    assert wait_until(lambda: killed_worker.cpu_times().user > idle_cpu_seconds + 1)
    killed_worker.kill()
    with pytest.raises(ServerError, match=r"rank \d .* was killed by SIGKILL"):
        uninstalled_server.wait_for_outputs(failing_job)
    assert uninstalled_server.wait_for_outputs(next_job)["probe"] != first_output

    orphaned_workers = find_workers(uninstalled_server)
    assert len(orphaned_workers) == 2
    open_paths = [
        file.path
        for worker in orphaned_workers
        for file in (*worker.memory_maps(), *worker.open_files())
    ]
    queue_two_rank_job(uninstalled_server, steps=10_000)
    uninstalled_server.process.kill()
    assert wait_until(lambda: not any(map(is_alive, orphaned_workers)))
    assert not [path for path in open_paths if path.startswith("/dev/shm")]
