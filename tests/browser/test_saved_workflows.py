"""Workflows saved by earlier releases load with every value and link intact."""

import json
from pathlib import Path

import pytest

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "compatibility" / "samples" / "workflows"


@pytest.mark.parametrize(
    "path", sorted(SAMPLE_DIRECTORY.glob("*.json")), ids=lambda path: path.stem
)
def test_saved_workflow_queues_its_original_inputs(frontend, path):
    load_script = "text => app.loadGraphData(JSON.parse(text)).then(() => {})"
    frontend.page.evaluate(load_script, path.read_text("utf-8"))
    original_workflow = json.loads((SAMPLE_DIRECTORY / "api" / path.name).read_bytes())
    expected = {node_id: node["inputs"] for node_id, node in original_workflow.items()}
    actual = {
        node_id: {name: node["inputs"][name] for name in expected[node_id]}
        for node_id, node in frontend.get_api_workflow().items()
    }
    assert actual == expected
