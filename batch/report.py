"""The CSV report of every job's inputs and status."""

import csv
import io
import re
from collections.abc import Mapping

from .jobs import BatchJob
from .runner import JobStatus

_TEXT_COLUMN = "report"
_MAX_TEXT_LENGTH = 30_000  # a cell in Excel holds 32,767 characters
_FIXED_COLUMNS = ("source", "name", "status", "folder", "files", "message")
# A spreadsheet that expects another delimiter starts a new cell at a semicolon, even in quotes.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")
_NUMBER_PATTERN = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?")


def encode_report(statuses: Mapping[BatchJob, JobStatus]) -> bytes:
    """Return the report in UTF-8, with the byte-order mark that Excel needs to detect it."""
    input_columns = list(dict.fromkeys(column for job in statuses for column in job.cells))
    results = {job: _get_result_cells(status) for job, status in statuses.items()}
    result_columns = list(dict.fromkeys(column for cells in results.values() for column in cells))
    rows = [[*_FIXED_COLUMNS, *input_columns, *result_columns]]
    for job, status in statuses.items():
        directory_name = job.directory_name if status.state == "done" else ""
        file_count = str(len(status.files))
        summary = [job.location, job.name, status.state, directory_name, file_count, status.message]
        input_cells = [job.cells.get(column, "") for column in input_columns]
        result_cells = [results[job].get(column, "") for column in result_columns]
        rows.append([*summary, *input_cells, *result_cells])
    buffer = io.StringIO()
    csv.writer(buffer).writerows([map(_escape_formula, row) for row in rows])
    return buffer.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _get_result_cells(status: JobStatus) -> dict[str, str]:
    """Return the job's scores, and its nodes' text on one line, by column."""
    cells = {name: f"{score:.6g}" for name, score in status.scores.items()}
    if status.text:
        lines = status.text.replace(":\n", ": ").splitlines()
        cells[_TEXT_COLUMN] = " | ".join(filter(None, lines))[:_MAX_TEXT_LENGTH]
    return cells


def _escape_formula(cell: str) -> str:
    """Prevent CSV injection by inserting an apostrophe wherever a formula could start."""
    return cell if _NUMBER_PATTERN.fullmatch(cell) else _FORMULA_START.sub(r"\1'", cell)
