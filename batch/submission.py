"""One submission of a job: where the server saves its files, and how they are found again.

ComfyUI loses its history when it restarts, and has no route that lists an output directory. Each
submission therefore saves into new directories, in which file names are predictable, and built-in
nodes write a receipt file after each saver. Receipts distinguish finished from interrupted jobs.
"""

import io
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ValidationError

from ..comfy_client.client import ComfyClient, WorkflowGraph
from ..comfy_client.errors import ServerError
from ..utils.text import sanitize_filename, sanitize_stem
from .jobs import BatchJob
from .node_reports import UiOutputs
from .records import PendingSubmission
from .uploads import REMOTE_ROOT
from .workflow import FILENAME_PREFIX_INPUT

_RECEIPT_NODE_PREFIX = "wanview-receipt"
_RECOVERY_WARNING = "The server lost its history, so any text and scores of the nodes are missing."
_COLMAP_FILENAMES = [
    f"{stem}.{suffix}" for suffix in ("bin", "txt") for stem in ("cameras", "images", "points3D")
]
# The text that can follow "<prefix>_00001_" in an output path, by the saver's class_type.
_BUILTIN_SAVER_SUFFIXES = {
    "SaveImage": [".png"],
    "SaveVideo": [".mp4", ".mkv", ".webm", ".mov"],
    "SaveWEBM": [".webm"],
    "SaveAnimatedPNG": [".png"],
    "SaveAnimatedWEBP": [".webp"],
}
_WANVIEW_SAVER_SUFFIXES = {
    "WanViewSaveCameras": [
        *(".json", "transforms.json", ".txt", ".glb", ".gltf", ".chan", ".usda"),
        *(f"/{name}" for name in _COLMAP_FILENAMES),
    ],
    "WanViewSaveDataset": [
        "/transforms.json",
        "/points3D.ply",
        *(f"/sparse/0/{name}" for name in _COLMAP_FILENAMES),
    ],
}
_SAVER_SUFFIXES = _BUILTIN_SAVER_SUFFIXES | _WANVIEW_SAVER_SUFFIXES


class _DatasetTransforms(BaseModel):
    frames: list[dict[str, Any]]


@dataclass(frozen=True)
class JobOutputs:
    """The outputs of a finished submission, which are still on the server."""

    files: dict[PurePosixPath, PurePosixPath]  # remote path -> path in the job directory
    ui_outputs: UiOutputs
    warning: str = ""


class JobSubmission:
    """One attempt to run `job`, identified on the server by the prompt ID in `pending`."""

    def __init__(self, job: BatchJob, pending: PendingSubmission) -> None:
        self.job = job
        self.pending = pending
        self.prompt_id = pending.attempt
        self.arrival_deadline = -math.inf  # the monotonic time before which it is not lost
        self._workflow = job.workflow
        self._remote_directory = REMOTE_ROOT / self.prompt_id
        self._prefixes = self._assign_prefixes()

    def build_graph(self) -> WorkflowGraph:
        """Return the job's graph with this submission's file name prefixes and receipt nodes."""
        graph = self.job.build_graph()
        for saver_id, prefix in self._prefixes.items():
            graph[saver_id]["inputs"][FILENAME_PREFIX_INPUT] = str(prefix)
            if self._workflow.get_class_type(saver_id) in _SAVER_SUFFIXES:
                graph |= self._build_receipt_nodes(saver_id)
        return graph

    def fetch_outputs(self, client: ComfyClient) -> JobOutputs | None:
        """Return the outputs of a submission that has left the queue, or None if it was lost.

        A submission that failed raises `JobFailedError`.
        """
        history = client.get_outputs(self.prompt_id)
        if history is None:
            return self._recover_outputs(client)
        ui_outputs = {
            node_id: ui_output
            for node_id, ui_output in history.items()
            if not node_id.startswith(_RECEIPT_NODE_PREFIX)
        }
        files = {node_id: list(_iterate_listed_files(ui)) for node_id, ui in ui_outputs.items()}
        for saver_id in self._prefixes:
            # Save Dataset does not list its files in the history.
            if self._workflow.get_class_type(saver_id) in _WANVIEW_SAVER_SUFFIXES:
                files[saver_id] = list(self._probe_saved_files(saver_id, client))
        empty_savers = [saver_id for saver_id in self._prefixes if not files.get(saver_id)]
        empty_titles = ", ".join(map(self._workflow.get_title, empty_savers))
        return JobOutputs(
            files=self._assign_local_paths(files),
            ui_outputs=ui_outputs,
            warning=f"Nothing was saved by: {empty_titles}." if empty_savers else "",
        )

    def _assign_prefixes(self) -> dict[str, PurePosixPath]:
        """Return a remote prefix for each saver, with its own directory and a unique stem."""
        graph = self.job.build_graph()
        prefixes = {}
        used_stems: set[str] = set()
        for index, saver_id in enumerate(self._workflow.savers):
            original = graph[saver_id]["inputs"][FILENAME_PREFIX_INPUT]
            name = _parse_remote_path(original).name if isinstance(original, str) else ""
            stem = sanitize_stem(name, fallback="output")
            while stem.casefold() in used_stems:
                stem += f"-{index + 1}"
            used_stems.add(stem.casefold())
            prefixes[saver_id] = self._remote_directory / str(index) / stem
        return prefixes

    def _recover_outputs(self, client: ComfyClient) -> JobOutputs | None:
        """Find the outputs without the history. Return None unless every saver has a receipt."""
        for saver_id in self._prefixes:
            receipt_path = self._get_receipt_prefix(saver_id).with_name("receipt_00001.txt")
            if client.get_file_size(receipt_path) is None:
                return None
        files = {
            saver_id: list(self._probe_saved_files(saver_id, client)) for saver_id in self._prefixes
        }
        if not all(files.values()):
            return None
        return JobOutputs(self._assign_local_paths(files), ui_outputs={}, warning=_RECOVERY_WARNING)

    def _get_receipt_prefix(self, saver_id: str) -> PurePosixPath:
        return self._prefixes[saver_id].parent / "done" / "receipt"

    def _build_receipt_nodes(self, saver_id: str) -> WorkflowGraph:
        """Build nodes that write a receipt. They depend on the saver's output, so run after it."""
        receipt_prefix = str(self._get_receipt_prefix(saver_id))
        chain: list[tuple[str, str, dict[str, str]]] = [
            ("PreviewAny", "source", {}),
            ("SaveText", "text", {FILENAME_PREFIX_INPUT: receipt_prefix, "format": "txt"}),
        ]
        if self._workflow.savers[saver_id] == "IMAGE":  # formatting the tensor would be slow
            chain.insert(0, ("GetImageSize", "image", {}))
        nodes = {}
        source_id = saver_id
        for class_type, socket, inputs in chain:
            node_id = f"{_RECEIPT_NODE_PREFIX}-{saver_id}-{class_type}"
            nodes[node_id] = {"class_type": class_type, "inputs": inputs | {socket: [source_id, 0]}}
            source_id = node_id
        return nodes

    def _probe_saved_files(self, saver_id: str, client: ComfyClient) -> Iterator[PurePosixPath]:
        """Yield a saver's files by requesting each possible name until a counter has none."""
        class_type = self._workflow.get_class_type(saver_id)
        for counter in itertools.count(1):
            stem = f"{self._prefixes[saver_id]}_{counter:05}_"
            candidates = (PurePosixPath(stem + suffix) for suffix in _SAVER_SUFFIXES[class_type])
            paths = [path for path in candidates if client.get_file_size(path) is not None]
            if not paths:
                return
            yield from paths
            if class_type == "WanViewSaveDataset":
                yield from _iterate_dataset_images(paths[0], client)

    def _assign_local_paths(
        self, files: dict[str, list[PurePosixPath]]
    ) -> dict[PurePosixPath, PurePosixPath]:
        """Map remote paths into the job directory. The server's names are untrusted input."""
        saver_directory_depth = len(self._remote_directory.parts) + 1
        local_paths = {}
        for path in itertools.chain(*files.values()):
            is_in_submission = path.is_relative_to(self._remote_directory)
            parts = path.parts[saver_directory_depth:] if is_in_submission else ()
            local_paths[path] = PurePosixPath(*map(sanitize_filename, parts or [path.name]))
        return local_paths


def _iterate_listed_files(ui_output: dict[str, Any]) -> Iterator[PurePosixPath]:
    """Yield the output files in a node's history entry, without temporary previews."""
    for items in ui_output.values():
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict) and item.get("type") == "output" and "filename" in item:
                directory = _parse_remote_path(item.get("subfolder", ""))
                yield directory / _parse_remote_path(item["filename"])


def _iterate_dataset_images(
    transforms_path: PurePosixPath, client: ComfyClient
) -> Iterator[PurePosixPath]:
    """Yield the remote image paths that a dataset's transforms.json refers to."""
    buffer = io.BytesIO()
    client.download_file(transforms_path, buffer)
    try:
        frames = _DatasetTransforms.model_validate_json(buffer.getvalue()).frames
    except ValidationError as error:
        raise ServerError(f"The download of {transforms_path} lists no frames.") from error
    for frame in frames:
        yield from (transforms_path.parent / frame[key] for key in frame if key.endswith("_path"))


def _parse_remote_path(text: str) -> PurePosixPath:
    return PurePosixPath(text.replace("\\", "/"))  # the server may run on Windows
