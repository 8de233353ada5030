"""The text and the scores that a job's nodes show, from their UI outputs."""

import math
from collections import Counter
from typing import Any

from .workflow import BatchWorkflow

UiOutputs = dict[str, dict[str, Any]]  # by node ID


def format_node_texts(ui_outputs: UiOutputs, workflow: BatchWorkflow) -> str:
    """Return the text of each node under its title, or "" if no node shows any."""
    sections = []
    for node_id, label in _label_nodes(ui_outputs, "text", workflow).items():
        if text := "\n".join(map(str, _to_list(ui_outputs[node_id]["text"]))).strip():
            sections.append(f"{label}:\n{text}\n")
    return "\n".join(sections)


def collect_scores(ui_outputs: UiOutputs, workflow: BatchWorkflow) -> dict[str, float]:
    """Return the finite scores by "<node title>.<score name>"."""
    return {
        f"{label}.{name}": value
        for node_id, label in _label_nodes(ui_outputs, "scores", workflow).items()
        for scores in _to_list(ui_outputs[node_id]["scores"])[:1]
        if isinstance(scores, dict)
        for name, value in scores.items()
        if isinstance(value, int | float) and math.isfinite(value)
    }


def _label_nodes(ui_outputs: UiOutputs, ui_key: str, workflow: BatchWorkflow) -> dict[str, str]:
    """Label the nodes that have `ui_key`, in graph order. An ambiguous title gets the node's ID."""
    title_counts = Counter(map(workflow.get_title, workflow.graph))
    labels = {}
    for node_id in workflow.graph:
        if ui_key in ui_outputs.get(node_id, ()):
            title = workflow.get_title(node_id)
            labels[node_id] = title if title_counts[title] == 1 else f"{title} #{node_id}"
    return labels


def _to_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
