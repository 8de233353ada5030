"""The parts of each node's schema that saved workflows depend on, checked on a live server.

Nodes may be added, and inputs, outputs, choices and an input's accepted types may be appended.
Once these tests pass, add them to the snapshot with

    .venv/bin/python -I tests/compatibility/test_nodes.py
"""

import json
import tempfile
from pathlib import Path

import pytest

from wanview.comfy_client.local_server import run_local_server

SAMPLE_DIRECTORY = Path(__file__).with_name("samples")
SNAPSHOT_PATH = SAMPLE_DIRECTORY / "nodes.json"
SNAPSHOTS = json.loads(SNAPSHOT_PATH.read_bytes())
FILE_MENU_INPUTS = ("model_name", "adapter_name")  # their choices are the installed files


def describe_inputs(sections):
    """Return each input's name and type, in the order in which the front end stores the values."""
    return [
        f"{name}: {input_type}"
        + (" with a control" if options.get("control_after_generate") else "")
        for section in ("required", "optional")
        for name, (input_type, options) in sections.get(section, {}).items()
    ]


def describe_choices(sections):
    """Return every menu's choices, each with the inputs that it adds if the menu is dynamic."""
    specs = sections["required"] | sections.get("optional", {})
    return [
        f"{name}: {choice['key']} {describe_inputs(choice['inputs'])}"
        if isinstance(choice, dict)
        else f"{name}: {choice}"
        for name, (_, options) in specs.items()
        if name not in FILE_MENU_INPUTS
        for choice in options.get("options", [])
    ]


def make_snapshot(node_info):
    """Reduce a node's entry in /object_info to what saved workflows depend on."""
    return {
        "inputs": describe_inputs(node_info["input"]),
        "required": list(node_info["input"]["required"]),
        "choices": describe_choices(node_info["input"]),
        "outputs": node_info["output"],
    }


def write_snapshots():
    """Write the current schemas to `SNAPSHOT_PATH`, one node per line."""
    with tempfile.TemporaryDirectory() as directory, run_local_server(Path(directory)) as server:
        object_info = server.request_json("/object_info")
    lines = [
        f"{json.dumps(node_id)}: {json.dumps(make_snapshot(node_info))}"
        for node_id, node_info in sorted(object_info.items())
        if node_id.startswith("WanView")
    ]
    SNAPSHOT_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


@pytest.mark.parametrize("node_id", SNAPSHOTS)
def test_node_schema_is_backward_compatible(server, node_id):
    saved = SNAPSHOTS[node_id]
    current = make_snapshot(server.request_json(f"/object_info/{node_id}")[node_id])
    assert current["outputs"][: len(saved["outputs"])] == saved["outputs"]
    assert len(current["inputs"]) >= len(saved["inputs"])
    for actual, expected in zip(current["inputs"], saved["inputs"], strict=False):
        assert actual == expected or actual.startswith(f"{expected},")  # more accepted types
    assert set(current["required"]) <= set(saved["required"]), "a new input must be optional"
    assert set(current["choices"]) >= set(saved["choices"])


@pytest.mark.parametrize(("name", "video_count"), [("demo_orbit", 2), ("keyed_path", 1)])
def test_saved_api_workflow_renders_videos(server, name, video_count):
    workflow = json.loads((SAMPLE_DIRECTORY / "workflows" / "api" / f"{name}.json").read_bytes())
    paths = [
        server.base_directory / file["type"] / file["subfolder"] / file["filename"]
        for output in server.run_workflow(workflow).values()
        for file in output.get("images", ())
    ]
    assert [path.suffix for path in paths if path.stat().st_size] == [".mp4"] * video_count


if __name__ == "__main__":
    write_snapshots()
