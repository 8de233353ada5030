"""The loader nodes reload a file whose contents changed, and stay cached otherwise."""

import pytest

from support.comfyui import make_model_path, save_model
from support.tiny_models import FAMILIES, make_tiny_model

WORKFLOW = {
    "base": {
        "class_type": "WanViewLoadModel",
        "inputs": {"model_name": "replaced.safetensors", "weight_dtype": "default"},
    },
    "adapter": {
        "class_type": "WanViewApplyAdapter",
        "inputs": {"model": ["base", 0], "adapter_name": "replaced.safetensors"},
    },
    "preview": {"class_type": "PreviewAny", "inputs": {"source": ["adapter", 0]}},
}


def find_cached_loaders(server):
    """Run the workflow, and return the IDs of the loader nodes that ComfyUI did not execute."""
    job_id = server.queue_workflow(WORKFLOW)
    server.wait_for_outputs(job_id)
    messages = dict(server.request_json(f"/history/{job_id}")[job_id]["status"]["messages"])
    return set(messages["execution_cached"]["nodes"]) - {"preview"}


@pytest.mark.parametrize(
    ("category", "expected_cached"), [("wanview", {"base"}), ("diffusion_models", set())]
)
def test_replaced_model_file_is_reloaded(server, tmp_path, category, expected_cached):
    for base_directory in (server.base_directory, tmp_path):
        save_model(base_directory, "replaced", make_tiny_model(FAMILIES["omni"]))
    server.run_workflow(WORKFLOW)
    assert find_cached_loaders(server) == {"base", "adapter"}
    new_file = make_model_path(tmp_path, category, "replaced")
    new_file.replace(make_model_path(server.base_directory, category, "replaced"))
    assert find_cached_loaders(server) == expected_cached
