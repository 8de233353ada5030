"""Queries on the running prompt, for checks that ComfyUI's output cache would otherwise skip."""

from collections.abc import Iterable
from typing import NamedTuple

import nodes
from comfy_api.latest import io
from comfy_execution.graph import DynamicPrompt, get_input_info
from comfy_execution.graph_utils import ExecutionBlocker, is_link

from ...models import ShotError


class OutputLink(NamedTuple):
    """A node's output that another node reads."""

    node_id: str
    node_type: str
    output_index: int


class MissingOutput(ExecutionBlocker):
    """An output that fails any node which reads it, on every run.

    A plain blocker's message is shown once, after which ComfyUI caches the reader as a success.
    """

    def __init__(self, reason: str) -> None:
        self.reason = reason

    @property
    def message(self) -> str:
        raise ShotError(self.reason)


def collect_required_links(prompt: DynamicPrompt) -> set[OutputLink]:
    """Return every output on which an output node depends, except through a lazy input."""
    output_ids = [
        node_id
        for node_id in prompt.all_node_ids()
        if getattr(_get_node_class(prompt, node_id), "OUTPUT_NODE", False)
    ]
    return _collect_links(prompt, output_ids, follow_lazy=False)


def get_link(prompt: DynamicPrompt, node_id: str, input_name: str) -> OutputLink | None:
    """Return the output that is connected to an input of the node `node_id`, if any."""
    value = prompt.get_node(node_id).get("inputs", {}).get(input_name)
    if not is_link(value) or not prompt.has_node(value[0]):
        return None
    return OutputLink(value[0], prompt.get_node(value[0])["class_type"], value[1])


def find_latent_sources(prompt: DynamicPrompt, node_id: str) -> set[str]:
    """Return the IDs of the nodes that reach the node `node_id` through LATENT inputs only."""
    links = _collect_links(prompt, [node_id], follow_lazy=False, input_type="LATENT")
    return {link.node_id for link in links}


def find_upstream_links(hidden: io.HiddenHolder | None) -> set[OutputLink]:
    """Return every output on which the running node depends; none outside of a prompt."""
    if hidden is None:
        return set()
    return _collect_links(hidden.dynprompt, [hidden.unique_id], follow_lazy=True)


def _collect_links(
    prompt: DynamicPrompt, node_ids: Iterable[str], follow_lazy: bool, input_type: str | None = None
) -> set[OutputLink]:
    pending = list(node_ids)
    visited = set(pending)
    links = set()
    while pending:
        node_id = pending.pop()
        for name in prompt.get_node(node_id).get("inputs", {}):
            link = get_link(prompt, node_id, name)
            if link is None:
                continue
            actual_type, _, options = get_input_info(_get_node_class(prompt, node_id), name)
            is_lazy = bool(options and options.get("lazy"))
            if (follow_lazy or not is_lazy) and input_type in (None, actual_type):
                links.add(link)
                pending += {link.node_id} - visited
                visited.add(link.node_id)
    return links


def _get_node_class(prompt: DynamicPrompt, node_id: str) -> type:
    node_class: type = nodes.NODE_CLASS_MAPPINGS[prompt.get_node(node_id)["class_type"]]
    return node_class
