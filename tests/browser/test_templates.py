"""Each template loads without errors in the real frontend and matches its copy in workflows/api.

With WANVIEW_WRITE_TWINS=1, these tests first regenerate the API-format copies.
"""

import itertools
import json
import os

import numpy as np
import pytest

from support.templates import (
    TEMPLATE_DIRECTORY,
    TEMPLATE_NAMES,
    TEMPLATE_PATHS,
    load_api_workflow,
    load_template,
)

# Model directories for files with no download link: user-trained adapters and sharded models.
DEFAULT_MODEL_DIRECTORIES = {
    "WanViewApplyAdapter": "wanview",
    "WanViewLoadModel": "diffusion_models",
}
FIND_NODE_ERRORS_SCRIPT = """(savedNodes) => savedNodes.flatMap((savedNode) => {
    const { id, type, widgets_values: savedValues = [] } = savedNode;
    const node = app.graph.getNodeById(id);
    if (!LiteGraph.registered_node_types[type] || node.has_errors) return [`${type} has errors`];
    const loadedValues = node.serialize().widgets_values ?? [];
    const changedValues = savedValues.filter((value, index) => value !== loadedValues[index]);
    const invalidWidgets = (node.widgets ?? []).filter(({ type, value, options }) => {
        if (type === "number") return !(options.min <= value && value <= options.max);
        const choices = options?.values?.call ? options.values() : options?.values;
        return type === "combo" && !choices.includes(value);
    });
    const invalidNames = invalidWidgets.map(({ name }) => name);
    return [...changedValues, ...invalidNames].map((detail) => `${type}: ${detail}`);
})"""
# The largest graph whose text ComfyUI still draws when it is fitted to a 1600x900 window.
MAX_LEGIBLE_SIZE = (2050, 1100)
# Required by ComfyUI 0.50, and ignored by 0.30.
NEWER_INPUTS = {"MoGeInference": {"refine_steps": 3}}
# Nodes 2.0 renders slowly without a GPU, so by default it gets the templates with the most nodes.
VUE_TEMPLATE_NAMES = (
    TEMPLATE_NAMES if "WANVIEW_TEST_EVERYTHING" in os.environ else ["multi_gpu", "reshoot_plate"]
)
LOAD_WORKFLOW_SCRIPT = """async (workflow) => {
    await app.loadGraphData(workflow);
    for (let index = 0; index < 2; index++) await new Promise(requestAnimationFrame);
}"""
MEASURE_NODES_SCRIPT = """() => app.graph.nodes.map((node) => {
    const element = document.querySelector(`.lg-node[data-node-id="${node.id}"]`);
    if (!element) node.updateArea(app.canvas.ctx);
    const [left, top] = [node.pos[0], node.pos[1] - LiteGraph.NODE_TITLE_HEIGHT];
    const [width, height] = LiteGraph.vueNodesMode
        ? [element.offsetWidth, element.offsetHeight]
        : [...node.boundingRect].slice(2);
    return [node.title, [left, top], [left + width, top + height]];
})"""
SET_VUE_NODES_SCRIPT = "value => app.extensionManager.setting.set('Comfy.VueNodes.Enabled', value)"


def assert_legible_without_overlap(frontend):
    """Check the nodes' bounds as the frontend has laid them out, in graph units."""
    nodes = frontend.page.evaluate(MEASURE_NODES_SCRIPT)
    corners = np.array([corner for _, *bounds in nodes for corner in bounds])
    assert (np.ptp(corners, axis=0) <= MAX_LEGIBLE_SIZE).all()
    overlapping_titles = [
        (first[0], second[0])
        for first, second in itertools.combinations(nodes, 2)
        if (np.maximum(first[1], second[1]) < np.minimum(first[2], second[2])).all()
    ]
    assert overlapping_titles == []


def iterate_referenced_files(name):
    """Yield the path of each model and input file of a template, relative to ComfyUI's base."""
    for node in load_template(name)["nodes"]:
        filename = (node.get("widgets_values") or [None])[0]
        downloads = node["properties"].get("models", [])
        directories = {download["name"]: download["directory"] for download in downloads}
        if directory := directories.get(filename, DEFAULT_MODEL_DIRECTORIES.get(node["type"])):
            yield f"models/{directory}/{filename}"
        elif node["type"] in ("LoadImage", "LoadVideo"):
            yield f"input/{filename}"


@pytest.fixture(scope="module", autouse=True)
def _placeholder_files(server):
    """Empty files, created before the page loads so that it queries no model hub for them."""
    paths = {
        server.base_directory / relative_path
        for name in TEMPLATE_NAMES
        for relative_path in iterate_referenced_files(name)
    }
    missing_paths = [path for path in paths if not path.exists()]
    for path in missing_paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    yield
    for path in missing_paths:
        path.unlink()


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_template_loads_without_errors_and_matches_api_workflow(frontend, name):
    template = load_template(name)
    frontend.page.evaluate(LOAD_WORKFLOW_SCRIPT, template)
    assert_legible_without_overlap(frontend)
    assert frontend.page.evaluate(FIND_NODE_ERRORS_SCRIPT, template["nodes"]) == []
    actual = frontend.get_api_workflow()
    if "WANVIEW_WRITE_TWINS" in os.environ:
        text = json.dumps(actual, indent=2, ensure_ascii=False)
        api_path = TEMPLATE_DIRECTORY / "api" / f"{name}.json"
        api_path.write_text(f"{text}\n", encoding="utf-8", newline="\n")
    expected = load_api_workflow(name)
    assert actual.keys() == expected.keys()
    for node_id, expected_node in expected.items():
        assert actual[node_id]["class_type"] == expected_node["class_type"]
        # A subset, because a node may have gained inputs since the file was written.
        actual_inputs = (
            NEWER_INPUTS.get(expected_node["class_type"], {}) | actual[node_id]["inputs"]
        )
        assert expected_node["inputs"].items() <= actual_inputs.items()
    listed_titles = frontend.server.request_json("/workflow_templates")["wanview"]
    assert TEMPLATE_PATHS[name].stem in listed_titles


@pytest.mark.parametrize("name", VUE_TEMPLATE_NAMES)
def test_template_is_legible_with_vue_nodes(frontend, name):
    frontend.page.evaluate(SET_VUE_NODES_SCRIPT, True)
    try:
        frontend.page.evaluate(LOAD_WORKFLOW_SCRIPT, load_template(name))
        assert_legible_without_overlap(frontend)
    finally:
        frontend.page.evaluate(SET_VUE_NODES_SCRIPT, False)
