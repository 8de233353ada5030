"""Validation before any job is queued, and the resolution of columns to inputs."""

import json
import socket
import subprocess
import sys

import pytest

from wanview.batch.columns import ColumnResolver
from wanview.batch.workflow import (
    API_TEMPLATE_DIRECTORY,
    BatchWorkflow,
    find_workflow,
    read_workflow,
)
from wanview.camera import orbit, save


def test_invalid_manifest_lists_every_problem_and_queues_nothing(harness, count_submissions):
    harness.add_camera_nodes()
    harness.write_image("a.png", 10)
    harness.write_file("text.png", "not an image")
    harness.write_file("empty.json", "{}")
    save(orbit(3), harness.directory / "orbit.json")
    harness.write_manifest(
        "image,camera,sigma,Blur.blur_radius\n"
        "a.png,orbit.json,1,1\n"
        "missing.png,orbit.json,soft,1\n\n"
        "text.png,empty.json,1,99\n"
        "a.png,,1,1\n"
        "a.png,orbit.json,1,1\n"
    )
    result = harness.run_batch()
    assert [line.split(":")[0] for line in result.stderr.splitlines()[1:]] == [
        *("- row 3, sigma", "- row 3, image"),
        *("- row 5, Blur.blur_radius", "- row 5, image", "- row 5, camera"),
        *("- row 6, camera", "- row 7"),
    ]
    assert result.exit_status == 1
    assert count_submissions() == 0
    assert not harness.output_directory.exists()


def add_unsaved_cameras(harness):
    harness.add_camera_nodes()
    del harness.graph["export"]


def add_keyframed_cameras(harness):
    harness.add_camera_nodes()
    harness.add_node("edit", "WanViewEditPath", cameras=["cameras", 0], path='{"keys": []}')
    harness.graph["export"]["inputs"]["cameras"] = ["edit", 0]


def add_second_image(harness):
    harness.add_node("other", "LoadImage", image="example.png")
    harness.add_node("second", "SaveImage", images=["other", 0], filename_prefix="other")


def link_sigma_input(harness):
    harness.add_node("amount", "PrimitiveFloat", value=1.0)
    harness.graph["blur"]["inputs"]["sigma"] = ["amount", 0]


def add_missing_model(harness):
    harness.add_node("vae", "VAELoader", vae_name="absent.safetensors")
    harness.add_node("encode", "VAEEncode", pixels=["load", 0], vae=["vae", 0])
    harness.add_node("latent", "SaveLatent", samples=["encode", 0], filename_prefix="latent")


@pytest.mark.parametrize(
    ("modify_workflow", "columns", "expected_message"),
    [
        (None, "camera", "Connect a WanView Load Cameras node"),
        (add_unsaved_cameras, "camera", "Cameras.path affects no saved output"),
        (add_keyframed_cameras, "camera", "Edit Path has keyframes, which override Cameras.path"),
        (None, "prompt", "Connect a CLIP Text Encode node"),
        (None, "seed", "The workflow has no input for it"),
        (None, "sgima", "Did you mean 'sigma'?"),
        (None, "sigma,Blur.sigma", "Both set Blur.sigma"),
        (link_sigma_input, "sigma", "Blur.sigma is linked to Amount"),
        (add_second_image, "image", "one of: Load.image, Other.image"),
        (add_second_image, "Load.image", "Other.image: The input reads 'example.png'"),
        (add_missing_model, "sigma", "Vae.vae_name: The server has no 'absent.safetensors'"),
        (lambda harness: harness.add_node("x", "Unknown Type"), "sigma", "no node Unknown Type"),
        (lambda harness: harness.graph.pop("save"), "sigma", "saves nothing"),
        (lambda harness: harness.graph.pop("blur"), "sigma", "a link from the missing node blur"),
    ],
)
def test_ineffective_column_or_invalid_workflow_is_rejected(
    harness, modify_workflow, columns, expected_message
):
    if modify_workflow:
        modify_workflow(harness)
    harness.write_manifest(f"{columns}\n1{',1' * columns.count(',')}\n")
    result = harness.run_batch()
    assert result.exit_status == 1
    assert expected_message in result.stderr


def test_columns_resolve_by_title_or_id_and_cells_override_defaults(harness):
    harness.use_demo_workflow()
    render_id = harness.find_node_id("WanViewRender")
    harness.graph[render_id]["_meta"]["title"] = "WanView Render"
    harness.write_manifest(
        f"Seed;render.CFG;{render_id}.normals;steps;notes\n5;2,5;no;;first\n6;;;3;second\n"
    )
    result = harness.run_batch("--check", "--set", "steps=2", "--ignore", "Notes")
    jobs = [json.loads(line.split(" ", 1)[1]) for line in result.stdout.splitlines()]
    assert [{key.split(".")[1]: value for key, value in job.items()} for job in jobs] == [
        {"seed": 5, "cfg": 2.5, "normals": False, "steps": 2},
        {"seed": 6, "steps": 3},
    ]


@pytest.mark.parametrize("template", ["fun_camera", "multi_gpu"])
def test_standard_columns_resolve_in_template(server, template):
    workflow = BatchWorkflow(read_workflow(find_workflow(template)), server)
    resolver = ColumnResolver(workflow)

    def resolve_node_ids(column):
        return [target.node_id for target in resolver.resolve_column(column)]

    def resolve_class_types(column):
        return [workflow.get_class_type(node_id) for node_id in resolve_node_ids(column)]

    shot = next(node["inputs"] for node in workflow.graph.values() if "vae" in node["inputs"])
    assert resolve_node_ids("prompt") == [shot["positive"][0]]
    assert resolve_node_ids("negative") == [shot["negative"][0]]
    assert resolve_class_types("image") == ["LoadImage"]
    assert resolve_class_types("seed") in (["KSampler"], ["WanViewRender"])


def test_ui_template_resolves_to_api_format_but_its_copy_is_rejected(harness):
    harness.write_manifest("seed\n1\n")
    ui_template = API_TEMPLATE_DIRECTORY.parent / "demo_orbit.json"
    result_by_name = harness.run_batch("--check", workflow="demo_orbit")
    assert result_by_name.exit_status == 0
    assert harness.run_batch("--check", workflow=str(ui_template)) == result_by_name
    harness.write_file("demo_orbit.json", ui_template.read_bytes())
    assert "Export (API)" in harness.run_batch(workflow="demo_orbit.json").stderr
    assert "one of the templates: " in harness.run_batch(workflow="demo").stderr


def test_file_over_upload_limit_is_rejected(harness):
    with (harness.directory / "huge.png").open("wb") as file:
        file.truncate(101 * 2**20)
    harness.write_manifest("image\nhuge.png\n")
    assert "the server's limit is 100 MiB" in harness.run_batch().stderr


def test_unreachable_server_prints_one_line(harness):
    harness.write_manifest("sigma\n1\n")
    with socket.socket() as closed_socket:  # bound but not listening, so connections are refused
        closed_socket.bind(("127.0.0.1", 0))
        harness.server_url = f"127.0.0.1:{closed_socket.getsockname()[1]}"
        result = harness.run_batch()
    assert result.exit_status == 1
    assert result.stderr.count("\n") == 1
    assert "--server" in result.stderr


def test_image_batch_does_not_import_torch(harness):
    harness.write_image("photos/a.png", 10)
    script = "import sys, wanview.cli; sys.exit(wanview.cli.main() or 'torch' in sys.modules)"
    command = [sys.executable, "-I", "-c", script, *harness.prepare_arguments(jobs="photos")]
    assert subprocess.run(command, check=False).returncode == 0
