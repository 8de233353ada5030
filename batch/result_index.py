"""The results that belong to one batch, so that a changed row supersedes its previous result.

Batches may share an output directory, so each has its own index, named after its report.
"""

import csv
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pydantic import RootModel

from ..utils.text import sanitize_filename
from .jobs import BatchJob
from .output_store import OutputStore
from .records import JobRecord, read_model, write_model
from .runner import JobStatus

_Locations = dict[str, str]  # the row of each result, by the name of its directory
_StoredIndex = RootModel[_Locations]


def archive_superseded_results(
    statuses: Mapping[BatchJob, JobStatus], store: OutputStore, report_filename: str
) -> int:
    """Archive the results that newly finished jobs replace, and return their count.

    The result of a removed row stays, and so does one that another batch still uses.
    """
    index_path = get_index_path(store, report_filename)
    previous = read_index(index_path, store.directory / report_filename)
    current_names = {job.directory_name for job in statuses}
    orphans = {
        name: record
        for name in previous
        if name not in current_names and (record := store.read_record(name))
    }
    new_jobs = [job for job in statuses if job.directory_name not in previous]
    replacements = _match_replacements(new_jobs, orphans, previous)
    superseded = {name for name, job in replacements.items() if statuses[job].state == "done"}
    archived = superseded - _list_other_results(store, index_path) if superseded else set()
    for name in archived:
        store.archive_result(name)
    locations = {  # the row of an unmatched orphan is stale
        name: previous[name] if name in replacements else ""
        for name in orphans
        if name not in superseded
    }
    for job, status in statuses.items():
        if status.state == "done" or job.directory_name in previous:
            locations[job.directory_name] = job.location
    write_model(index_path, _StoredIndex(locations))
    return len(archived)


def get_index_path(store: OutputStore, report_filename: str) -> Path:
    """Return the path of the index of the batch that writes `report_filename`."""
    return (store.state_directory / "batches" / report_filename).with_suffix(".json")


def read_index(index_path: Path, report_path: Path) -> _Locations:
    """Read a batch's index. Without one, its last report lists the same results."""
    if index := read_model(index_path, _StoredIndex):
        locations = index.root
    elif report_path.is_file():
        with report_path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = csv.DictReader(file, restval="")
            locations = {row.get("folder", ""): row.get("source", "") for row in rows}
    else:
        locations = {}
    return {name: row for name, row in locations.items() if name and _is_plain_name(name)}


def _is_plain_name(name: str) -> bool:
    return sanitize_filename(name) == name


def _list_other_results(store: OutputStore, index_path: Path) -> set[str]:
    """Return the names of the job directories that belong to other batches."""
    stems = {path.stem for path in store.directory.glob("report-*.csv")}
    stems |= {path.stem for path in index_path.parent.glob("*.json")}
    return {
        name
        for stem in stems - {index_path.stem}
        for name in read_index(index_path.with_stem(stem), store.directory / f"{stem}.csv")
    }


def _match_replacements(
    new_jobs: list[BatchJob], orphans: dict[str, JobRecord], locations: _Locations
) -> dict[str, BatchJob]:
    """Pair orphaned results with new jobs one to one: by row if it was edited, or else by name."""
    jobs_by_location = {job.location: job for job in new_jobs}
    replacements = {}
    for name, record in orphans.items():
        job = jobs_by_location.get(locations[name])
        if job and _is_edited_row(record, job):
            replacements[name] = jobs_by_location.pop(job.location)
    jobs_by_name = defaultdict(list)
    for job in reversed(jobs_by_location.values()):
        jobs_by_name[job.name].append(job)
    for name, record in orphans.items():
        if name not in replacements and jobs_by_name[record.name]:
            replacements[name] = jobs_by_name[record.name].pop()
    return replacements


def _is_edited_row(record: JobRecord, job: BatchJob) -> bool:
    """Return whether `job` has the name of `record`, or differs from it in only one cell."""
    columns = record.inputs.keys() | job.cells.keys()
    changed_count = sum(record.inputs.get(column) != job.cells.get(column) for column in columns)
    return record.name == job.name or changed_count + job.has_name_cell <= 1
