"""Every node has a description, a help page and input tooltips."""

import pytest

from wanview.utils.filesystem import PACKAGE_ROOT


@pytest.fixture(scope="module")
def node_schemas(server):
    all_schemas = server.request_json("/object_info")
    schemas = {name: schema for name, schema in all_schemas.items() if name.startswith("WanView")}
    assert "WanViewRender" in schemas
    return schemas


def iterate_inputs(input_groups):
    """Yield each input's name and options, recursing into autogrow and dynamic combo inputs."""
    inputs = input_groups.get("required", {}) | input_groups.get("optional", {})
    for name, (_, options) in inputs.items():
        yield name, options
        if "input" in (template := options.get("template", {})):
            yield from iterate_inputs(template["input"])
        for choice in options.get("options", []):
            if isinstance(choice, dict):
                yield from iterate_inputs(choice["inputs"])


def test_every_node_has_description_and_help_page(node_schemas):
    help_pages = (PACKAGE_ROOT / "web" / "docs").glob("*.md")
    assert {page.stem for page in help_pages if page.stat().st_size} == node_schemas.keys()
    assert [node_id for node_id, schema in node_schemas.items() if not schema["description"]] == []


def test_every_input_has_tooltip(node_schemas):
    tooltips = {
        (node_id, input_name): options.get("tooltip")
        for node_id, schema in node_schemas.items()
        for input_name, options in iterate_inputs(schema["input"])
    }
    assert {("WanViewMove", "travel"), ("WanViewRender", "view")} <= tooltips.keys()
    assert [key for key, tooltip in tooltips.items() if not tooltip] == []
