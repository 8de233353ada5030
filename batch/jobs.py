"""Validating a manifest against its workflow, and converting its rows to jobs."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..comfy_client.client import WorkflowGraph
from ..utils.text import sanitize_stem
from .cell_parser import parse_cell, parse_choice
from .columns import NAME_COLUMN, ColumnResolver, normalize_column
from .errors import BatchError, raise_if_problems
from .manifest import BatchManifest, ManifestRow
from .uploads import InputUpload, UploadCache, find_input_path
from .workflow import BatchWorkflow, NodeInput

_MODEL_SUFFIXES = (".safetensors", ".sft", ".gguf", ".ckpt", ".pt", ".pth", ".bin")
_MAX_PROMPT_NAME_LENGTH = 40


@dataclass(frozen=True, eq=False)
class BatchJob:
    """One run of `workflow`, with the values of one manifest row."""

    workflow: BatchWorkflow
    location: str  # of the row in the manifest
    name: str
    has_name_cell: bool  # otherwise `name` is derived from another cell
    cells: dict[str, str]  # unparsed, by column
    input_values: dict[NodeInput, Any]
    uploads: list[InputUpload]
    adopted_directory_name: str = ""  # of a result from an earlier version of the template

    def build_graph(self) -> WorkflowGraph:
        """Return a copy of the workflow's graph with `input_values` applied."""
        graph = {
            node_id: node | {"inputs": dict(node["inputs"])}
            for node_id, node in self.workflow.graph.items()
        }
        for target, value in self.input_values.items():
            graph[target.node_id]["inputs"][target.name] = value
        return graph

    @cached_property
    def directory_name(self) -> str:
        """The job's name and a digest of its graph, which identify the job when a batch resumes.

        The digest covers the contents of input files, since their remote paths are hashes.
        """
        if self.adopted_directory_name:
            return self.adopted_directory_name
        nodes = {
            node_id: [node["class_type"], node["inputs"]]
            for node_id, node in self.build_graph().items()
        }
        digest = hashlib.sha256(json.dumps(nodes, sort_keys=True).encode()).hexdigest()
        return f"{sanitize_stem(self.name, fallback='job')}-{digest[:12]}"


@dataclass(frozen=True)
class _ManifestCell:
    """A value from a manifest row or from --set, with the context that is needed to parse it."""

    column: str
    text: str
    location: str
    base_directory: Path
    decimal_separator: str = "."


def plan_jobs(
    workflow: BatchWorkflow,
    manifest: BatchManifest,
    upload_cache: UploadCache,
    defaults: Mapping[str, str] = {},
    ignored_columns: Collection[str] = (),
) -> list[BatchJob]:
    """Return one job for each row, or raise a `BatchError` that lists every problem.

    `defaults` maps columns to the text for rows that have no value for them.
    """
    planner = _JobPlanner(workflow, upload_cache, list(manifest.problems))
    ignored = set(map(normalize_column, ignored_columns))
    columns = [column for column in manifest.columns if normalize_column(column) not in ignored]
    planner.bind_columns([*columns, *defaults])
    default_cells = [
        _ManifestCell(column, text, location="--set", base_directory=Path())
        for column, text in defaults.items()
    ]
    jobs = []
    for row in manifest.rows:
        if job := planner.plan_job(row, default_cells, _get_row_cells(manifest, row, columns)):
            jobs.append(job)
    raise_if_problems(planner.problems)
    return jobs


class _JobPlanner:
    """Builds jobs row by row, and collects errors in `problems` instead of raising them."""

    def __init__(
        self, workflow: BatchWorkflow, upload_cache: UploadCache, problems: list[str]
    ) -> None:
        self.problems = problems
        self._workflow = workflow
        self._upload_cache = upload_cache
        self._resolver = ColumnResolver(workflow)
        self._inputs_by_column: dict[str, list[NodeInput]] = {}
        self._column_by_input: dict[NodeInput, str] = {}  # the first column that sets each input
        self._all_columns_resolved = False
        self._location_by_directory: dict[str, str] = {}  # for detecting duplicate jobs

    def bind_columns(self, columns: list[str]) -> None:
        """Resolve `columns` to inputs, and validate the inputs that no column sets."""
        for column in columns:
            with self._collect_problems(f"column {column!r}"):
                self._inputs_by_column[column] = self._resolver.resolve_column(column)
                for target in self._inputs_by_column[column]:
                    self._column_by_input.setdefault(target, column)
        self._all_columns_resolved = self._inputs_by_column.keys() == set(columns)
        replaced_files = {
            target.value: column
            for target, column in self._column_by_input.items()
            if target.file_type and target.value
        }
        for target in self._resolver.active_inputs:
            if target not in self._column_by_input and isinstance(target.value, str):
                name = self._resolver.get_qualified_name(target)
                with self._collect_problems(f"workflow, {name}"):
                    _validate_unbound_input(target, replaced_files)

    def plan_job(
        self, row: ManifestRow, default_cells: list[_ManifestCell], row_cells: list[_ManifestCell]
    ) -> BatchJob | None:
        """Return the job for `row`, or None if one of its cells is invalid."""
        previous_problem_count = len(self.problems)
        cells = self._assign_cells(default_cells) | self._assign_cells(row_cells)
        input_values = self._parse_values(cells)
        uploads = self._prepare_uploads(row, cells, input_values)
        if len(self.problems) > previous_problem_count:
            return None
        input_values |= {target: str(upload.remote_path) for target, upload in uploads.items()}
        job = BatchJob(
            workflow=self._workflow,
            location=row.location,
            name=_choose_job_name([*default_cells, *row_cells], list(uploads.values())),
            has_name_cell=any(normalize_column(cell.column) == NAME_COLUMN for cell in row_cells),
            cells={cell.column: cell.text for cell in cells.values()},
            input_values=input_values,
            uploads=list(uploads.values()),
        )
        self._check_duplicate(job)
        return job

    def _assign_cells(self, cells: list[_ManifestCell]) -> dict[NodeInput, _ManifestCell]:
        """Return the cell that sets each input. Two cells for one input are a problem."""
        assigned: dict[NodeInput, _ManifestCell] = {}
        for cell in cells:
            for target in self._inputs_by_column.get(cell.column, ()):
                first_cell = assigned.setdefault(target, cell)
                if first_cell is not cell:
                    self.problems.append(
                        f"columns {first_cell.column!r} and {cell.column!r}: Both set "
                        f"{self._resolver.get_qualified_name(target)}. Remove one."
                    )
        return assigned

    def _parse_values(self, cells: dict[NodeInput, _ManifestCell]) -> dict[NodeInput, Any]:
        """Parse the cells of all inputs that are not files."""
        input_values = {}
        for target, cell in cells.items():
            if not target.file_type:
                with self._collect_problems(f"{cell.location}, {cell.column}"):
                    input_values[target] = parse_cell(cell.text, target, cell.decimal_separator)
        return input_values

    def _prepare_uploads(
        self,
        row: ManifestRow,
        cells: dict[NodeInput, _ManifestCell],
        input_values: dict[NodeInput, Any],
    ) -> dict[NodeInput, InputUpload]:
        """Validate and hash the file for each file input that a column sets."""
        uploads = {}
        for target, column in self._column_by_input.items():
            if not target.file_type:
                continue
            cell = cells.get(target)
            if cell is None:  # no fallback, since the workflow's value is usually a placeholder
                self.problems.append(f"{row.location}, {column}: The cell is blank. Name a file.")
                continue
            node_inputs = self._workflow.graph[target.node_id]["inputs"] | {
                sibling.name: value
                for sibling, value in input_values.items()
                if sibling.node_id == target.node_id
            }
            with self._collect_problems(f"{cell.location}, {cell.column}"):
                path = find_input_path(cell.text, cell.base_directory)
                uploads[target] = self._upload_cache.prepare_upload(
                    path, target.file_type, node_inputs
                )
        return uploads

    def _check_duplicate(self, job: BatchJob) -> None:
        key = job.directory_name.casefold()
        first_location = self._location_by_directory.setdefault(key, job.location)
        # Rows that look identical may differ in an unresolved column.
        if first_location != job.location and self._all_columns_resolved:
            self.problems.append(
                f"{job.location}: The job duplicates {first_location}. Change its seed, or remove "
                "it."
            )

    @contextmanager
    def _collect_problems(self, location: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            self.problems.append(f"{location}: {error}")


def _get_row_cells(
    manifest: BatchManifest, row: ManifestRow, columns: list[str]
) -> list[_ManifestCell]:
    return [
        _ManifestCell(
            column=column,
            text=row.cells[column],
            location=row.location,
            base_directory=manifest.base_directory,
            decimal_separator=manifest.decimal_separator,
        )
        for column in columns
        if column in row.cells
    ]


def _validate_unbound_input(target: NodeInput, replaced_files: dict[str, str]) -> None:
    """Reject a missing model, or a file that a column replaces only in another node.

    `replaced_files` maps the workflow's file names to the columns that replace them.
    """
    if target.file_type and target.value in replaced_files:
        raise BatchError(
            f"The input reads {target.value!r}, which the column {replaced_files[target.value]!r} "
            "replaces in another node. Add a column for this input too."
        )
    if target.widget_type == "COMBO" and target.value.endswith(_MODEL_SUFFIXES):
        parse_choice(target.value, target)


def _choose_job_name(cells: list[_ManifestCell], uploads: list[InputUpload]) -> str:
    """Return the "name" cell, the stem of the first file, or the start of the prompt.

    The row number is never used, so that inserting or sorting rows renders nothing again.
    """
    texts = {normalize_column(cell.column): cell.text for cell in cells}
    prompt_start = texts.get("prompt", "")[:_MAX_PROMPT_NAME_LENGTH]
    fallback = uploads[0].source_path.stem if uploads else prompt_start
    return texts.get(NAME_COLUMN) or fallback or "job"
