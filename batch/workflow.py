"""A workflow in API format, combined with the server's definitions of its nodes."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from ..comfy_client.client import ComfyClient, WorkflowGraph
from ..utils.filesystem import PACKAGE_ROOT
from .errors import BatchError, raise_if_problems

API_TEMPLATE_DIRECTORY = PACKAGE_ROOT / "workflows" / "api"
FILENAME_PREFIX_INPUT = "filename_prefix"

_WIDGET_TYPES = ("INT", "FLOAT", "STRING", "BOOLEAN", "COMBO")
_BUILTIN_FILE_TYPES = ("image", "video", "audio", "file")  # flagged by an "<type>_upload" option
_UNFLAGGED_FILE_TYPES = {  # by (class_type, input name); VHS is VideoHelperSuite
    ("WanViewLoadCameras", "path"): "camera",
    ("WanViewLoadPhotos", "path"): "photos",
    ("WanViewLoadPhotos", "photos"): "directory",
    ("VHS_LoadVideo", "video"): "video",
    ("VHS_LoadVideoFFmpeg", "video"): "video",
    ("VHS_LoadAudioUpload", "audio"): "audio",
}


class _NodeDefinition(BaseModel):
    input: dict[str, Any]
    output: list[Any]
    output_node: Any


@dataclass(frozen=True)
class NodeInput:
    """A widget input of one node, which a manifest column can set."""

    node_id: str
    name: str
    node_title: str
    widget_type: str  # one of _WIDGET_TYPES
    file_type: str | None  # set if the value is the path of an input file
    value: Any = field(compare=False)  # in the workflow; a list is a link to another node
    options: dict[str, Any] = field(compare=False)  # from the node definition, such as min and max

    @property
    def is_linked(self) -> bool:
        """Whether the value comes from another node."""
        return isinstance(self.value, list)


class BatchWorkflow:
    """A graph with its widget `inputs` and its `savers`, the output nodes that write files."""

    def __init__(self, graph: WorkflowGraph, client: ComfyClient) -> None:
        self.graph = graph
        definitions = _fetch_node_definitions(graph, client)
        self.inputs = [
            node_input
            for node_id, definition in definitions.items()
            for node_input in self._iterate_inputs(node_id, definition.input)
        ]
        # Maps the ID of each saver to the type of its first output, if it has one.
        self.savers: dict[str, str | None] = {
            node_id: next(iter(definition.output), None)
            for node_id, definition in definitions.items()
            if definition.output_node and FILENAME_PREFIX_INPUT in graph[node_id]["inputs"]
        }
        if not self.savers:
            raise BatchError("The workflow saves nothing. Add a Save Video or Save Image node.")

    def get_class_type(self, node_id: str) -> str:
        """Return the node's `class_type`."""
        return self.graph[node_id]["class_type"]

    def get_title(self, node_id: str) -> str:
        """Return the node's title, or its `class_type` if it has none."""
        return self.graph[node_id].get("_meta", {}).get("title") or self.get_class_type(node_id)

    def find_upstream_nodes(
        self, node_ids: Iterable[str], should_follow: Callable[[str, str], bool]
    ) -> set[str]:
        """Return `node_ids` and their ancestors, by links where `should_follow(node_id, input)`."""
        visited: set[str] = set()
        stack = list(node_ids)
        while stack:
            node_id = stack.pop()
            if node_id not in visited:
                visited.add(node_id)
                links = _get_links(self.graph[node_id])
                stack += [source for name, source in links.items() if should_follow(node_id, name)]
        return visited

    def _iterate_inputs(
        self, node_id: str, input_groups: dict[str, Any], name_prefix: str = ""
    ) -> Iterator[NodeInput]:
        """Yield the widget inputs in the "required" and "optional" groups of a node definition."""
        values = self.graph[node_id]["inputs"]
        specs = input_groups.get("required", {}) | input_groups.get("optional", {})
        for local_name, (input_type, *extras) in specs.items():
            name = name_prefix + local_name
            options = extras[0] if extras else {}
            if isinstance(input_type, list):  # V1 nodes list a combo's choices as its type
                options = options | {"options": input_type}
                input_type = "COMBO"
            if input_type == "COMFY_DYNAMICCOMBO_V3":  # the selected option has inputs of its own
                for option in options["options"]:
                    if option["key"] == values.get(name):
                        yield from self._iterate_inputs(node_id, option["inputs"], f"{name}.")
            elif input_type in _WIDGET_TYPES:
                yield NodeInput(
                    node_id=node_id,
                    name=name,
                    node_title=self.get_title(node_id),
                    widget_type=input_type,
                    file_type=_get_file_type(self.graph[node_id], name, options),
                    value=values.get(name),
                    options=options,
                )


def find_workflow(name: str) -> Path:
    """Resolve a path or a template name. A template resolves to its copy in API format."""
    path = Path(name)
    api_template = API_TEMPLATE_DIRECTORY / f"{path.stem}.json"
    if path.is_file():
        return api_template if path.resolve().parent == API_TEMPLATE_DIRECTORY.parent else path
    if name in (api_template.stem, api_template.name) and api_template.is_file():
        return api_template
    names = ", ".join(sorted(file.stem for file in API_TEMPLATE_DIRECTORY.glob("*.json")))
    raise BatchError(
        f"There is no workflow {name}. Specify a file, or one of the templates: {names}."
    )


def read_workflow(path: Path) -> WorkflowGraph:
    """Read a workflow, and check that it is in API format and has no dangling link."""
    remedy = "Open it in ComfyUI, choose File > Export (API), and specify that file."
    try:
        graph = json.loads(path.read_bytes())
    except ValueError as error:
        raise BatchError(f"{path} is not JSON ({error}). {remedy}") from error
    if not (isinstance(graph, dict) and graph and all(map(_is_api_node, graph.values()))):
        raise BatchError(f"{path} is not a workflow in API format. {remedy}")
    source_ids = {source for node in graph.values() for source in _get_links(node).values()}
    if missing_ids := source_ids - set(graph):
        raise BatchError(f"{path} has a link from the missing node {min(missing_ids)}. {remedy}")
    return graph


def _fetch_node_definitions(
    graph: WorkflowGraph, client: ComfyClient
) -> dict[str, _NodeDefinition]:
    """Return the server's definition of each node, by node ID."""
    class_types = dict.fromkeys(node["class_type"] for node in graph.values())
    definitions: dict[str, _NodeDefinition] = {}
    for class_type in class_types:
        route = f"/object_info/{quote(class_type, safe='')}"
        definitions |= client.request_typed(route, dict[str, _NodeDefinition])
    raise_if_problems(
        [
            f"The server has no node {class_type}. Install its node pack on the server."
            for class_type in class_types
            if class_type not in definitions
        ]
    )
    return {node_id: definitions[node["class_type"]] for node_id, node in graph.items()}


def _get_file_type(node: dict[str, Any], input_name: str, options: dict[str, Any]) -> str | None:
    if node["class_type"] == "WanViewPhoto" and "image" in _get_links(node):
        return None  # the link replaces its file
    upload_types = (name for name in _BUILTIN_FILE_TYPES if options.get(f"{name}_upload"))
    return _UNFLAGGED_FILE_TYPES.get((node["class_type"], input_name), next(upload_types, None))


def _is_api_node(node: Any) -> bool:
    return (
        isinstance(node, dict)
        and isinstance(node.get("class_type"), str)
        and isinstance(node.get("inputs"), dict)
    )


def _get_links(node: dict[str, Any]) -> dict[str, str]:
    """Return the ID of the source node of each linked input, by input name."""
    inputs = node["inputs"].items()
    return {name: str(value[0]) for name, value in inputs if isinstance(value, list) and value}
