"""Resolving manifest columns to workflow inputs. A column that would have no effect is an error."""

import difflib
import unicodedata
from collections import Counter

from .errors import BatchError
from .workflow import FILENAME_PREFIX_INPUT, BatchWorkflow, NodeInput

NAME_COLUMN = "name"  # names the job, and sets no input

_LOADER_TITLES = {  # by column, which is also the input's file type
    "image": "Load Image",
    "video": "Load Video",
    "camera": "WanView Load Cameras",
    "photos": "WanView Load Photos",
}
_PROMPT_SOCKETS = {"prompt": "positive", "negative": "negative"}  # by column
# Once Edit Path has keyframes, only these settings of its input cameras affect its output.
_KEYFRAME_INDEPENDENT_INPUTS = ("width", "height", "frames", "fps")


def normalize_column(column: str) -> str:
    """Return `column` in NFC, case-folded and with whitespace collapsed."""
    return " ".join(unicodedata.normalize("NFC", column).casefold().split())


class ColumnResolver:
    """Maps column names to inputs. `active_inputs` are those of the nodes upstream of a saver."""

    def __init__(self, workflow: BatchWorkflow) -> None:
        self._workflow = workflow
        self._active_nodes = workflow.find_upstream_nodes(
            workflow.savers, lambda _, input_name: input_name != FILENAME_PREFIX_INPUT
        )
        self._nodes_not_overridden = workflow.find_upstream_nodes(
            workflow.savers, self._is_not_overridden
        )
        self._title_counts = Counter(
            normalize_column(workflow.get_title(node_id)) for node_id in workflow.graph
        )
        self.active_inputs = [
            target for target in workflow.inputs if target.node_id in self._active_nodes
        ]

    def resolve_column(self, column: str) -> list[NodeInput]:
        """Return the inputs that `column` sets: none for "name", every sampler's seed, or one."""
        column = normalize_column(column)
        if column == NAME_COLUMN:
            return []
        seeds = list(filter(self._is_sampler_seed, self.active_inputs)) if column == "seed" else []
        targets = seeds or [self._select_input(column)]
        for target in targets:
            self._validate_has_effect(target)
        return targets

    def get_qualified_name(self, target: NodeInput) -> str:
        """Return the column name that matches only `target`: "Title.input" or "ID.input"."""
        is_title_unique = self._title_counts[normalize_column(target.node_title)] == 1
        return f"{target.node_title if is_title_unique else target.node_id}.{target.name}"

    def _select_input(self, column: str) -> NodeInput:
        """Return the one input that matches `column`, preferring active and unlinked inputs."""
        candidates = self._find_candidates(column)
        active = [target for target in candidates if target in self.active_inputs]
        matches = [target for target in active if not target.is_linked] or active or candidates
        if len(matches) > 1:
            names = ", ".join(map(self.get_qualified_name, matches))
            raise BatchError(f"{len(matches)} inputs match it. Rename it to one of: {names}.")
        return matches[0]

    def _find_candidates(self, column: str) -> list[NodeInput]:
        inputs = self._workflow.inputs
        if column in _LOADER_TITLES:
            candidates = [target for target in inputs if target.file_type == column]
            remedy = f"Connect a {_LOADER_TITLES[column]} node, or remove the column."
        elif column in _PROMPT_SOCKETS:
            socket = _PROMPT_SOCKETS[column]
            candidates = self._find_text_inputs(socket)
            remedy = f"Connect a CLIP Text Encode node to {socket}, or remove the column."
        else:
            candidates = [target for target in inputs if column in _get_column_aliases(target)]
            remedy = "" if candidates else self._suggest_column(column)
        if not candidates:
            raise BatchError(f"The workflow has no input for it. {remedy}")
        return candidates

    def _suggest_column(self, column: str) -> str:
        """Return the remedy for the unknown `column`, with the closest valid name if any."""
        settable = [target for target in self.active_inputs if not target.is_linked]
        valid_names = [
            *(NAME_COLUMN, *_LOADER_TITLES, *_PROMPT_SOCKETS),
            *(target.name for target in settable),
            *map(self.get_qualified_name, settable),
        ]
        closest = difflib.get_close_matches(column, valid_names, n=1)
        suggestion = f"Did you mean {closest[0]!r}? " if closest else ""
        return f"{suggestion}Name it as 'Node title.input', or skip it with --ignore."

    def _find_text_inputs(self, socket: str) -> list[NodeInput]:
        """Return the `text` inputs of the text encoders upstream of the inputs named `socket`."""
        graph = self._workflow.graph

        def is_conditioning_link(node_id: str, input_name: str) -> bool:
            return input_name == socket or not ({socket, "text"} & graph[node_id]["inputs"].keys())

        consumers = (key for key in self._active_nodes if socket in graph[key]["inputs"])
        upstream_nodes = self._workflow.find_upstream_nodes(consumers, is_conditioning_link)
        return [
            target
            for target in self.active_inputs
            if target.node_id in upstream_nodes and target.name == "text"
        ]

    def _validate_has_effect(self, target: NodeInput) -> None:
        name = self.get_qualified_name(target)
        if target.node_id not in self._active_nodes:
            raise BatchError(f"{name} affects no saved output. Connect its node.")
        if target.is_linked:
            source_title = self._workflow.get_title(str(target.value[0]))
            raise BatchError(f"{name} is linked to {source_title}. Name an input of that node.")
        is_overridden = target.node_id not in self._nodes_not_overridden
        if is_overridden and target.name not in _KEYFRAME_INDEPENDENT_INPUTS:
            raise BatchError(f"Edit Path has keyframes, which override {name}. Reset or remove it.")

    def _is_not_overridden(self, node_id: str, input_name: str) -> bool:
        """Return False only for the `cameras` input of an Edit Path node that has keyframes."""
        is_editor = self._workflow.get_class_type(node_id) == "WanViewEditPath"
        keyframes = self._workflow.graph[node_id]["inputs"].get("path")
        return not (is_editor and input_name == "cameras" and keyframes)

    def _is_sampler_seed(self, target: NodeInput) -> bool:
        has_model_input = "model" in self._workflow.graph[target.node_id]["inputs"]
        return target.name == "noise_seed" or (target.name == "seed" and has_model_input)


def _get_column_aliases(target: NodeInput) -> set[str]:
    """Return every normalized column name that refers to `target`."""
    qualifiers = (target.node_id, target.node_title, target.node_title.removeprefix("WanView "))
    names = [target.name, *(f"{qualifier}.{target.name}" for qualifier in qualifiers)]
    return set(map(normalize_column, names))
