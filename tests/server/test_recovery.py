"""The server runs the next job after one fails or is interrupted."""

import pytest

from support.templates import get_node_inputs, make_tiny_workflow, run_and_read_outputs
from wanview.comfy_client.client import ServerError


def test_invalid_input_raises_descriptive_error_and_next_job_runs(template_server):
    model_directory = template_server.base_directory / "models" / "diffusion_models"
    model_bytes = (model_directory / "fun21.safetensors").read_bytes()
    (model_directory / "cut.safetensors").write_bytes(model_bytes[:99_999])
    for class_type, invalid_inputs, expected_message in [
        ("WanViewLoadModel", {"model_name": "cut.safetensors"}, "cut.safetensors is truncated"),
        ("WanViewLoadModel", {"model_name": "omni.safetensors"}, "no camera layers"),
        ("WanViewRender", {"clip_vision": None}, "needs CLIP vision"),
        ("WanViewRender", {"kind": "stills"}, "Fun Camera renders clips"),
        ("WanViewOrbit", {"width": 100}, "Set them to 96x32"),
    ]:
        graph = make_tiny_workflow("fun_camera")
        get_node_inputs(graph, class_type).update(invalid_inputs)
        with pytest.raises(ServerError, match=expected_message):
            template_server.run_workflow(graph)
    assert len(run_and_read_outputs(template_server, make_tiny_workflow("fun_camera"))) == 1


def test_interrupt_stops_render_and_next_job_runs(template_server):
    graph = make_tiny_workflow("fun_camera")
    get_node_inputs(graph, "WanViewRender")["steps"] = 1000
    prompt_id = template_server.queue_workflow(graph)
    while not template_server.request_json("/queue")["queue_running"]:
        pass
    while prompt_id not in template_server.request_json("/history"):
        template_server.request_json("/interrupt", {"prompt_id": prompt_id})
    with pytest.raises(ServerError, match="interrupted"):
        template_server.wait_for_outputs(prompt_id)
    assert len(run_and_read_outputs(template_server, make_tiny_workflow("multi_camera_video"))) == 1
