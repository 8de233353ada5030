"""Retaining the results that WanView 0.1.0 rendered from a template that has changed since."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import RootModel

from ..utils.text import sanitize_filename
from .jobs import BatchJob
from .output_store import OutputStore
from .records import read_model, write_model
from .result_index import get_index_path, read_index

_StoredAliases = RootModel[dict[str, str]]  # the existing directory, by the job's own directory


def adopt_template_results(
    jobs: list[BatchJob], store: OutputStore, report_filename: str
) -> list[BatchJob]:
    """Return `jobs`, with each pointing to the result of its row from before the upgrade, if any.

    Results are matched once, when the batch has no index yet, so later changes are rendered.
    """
    index_path = get_index_path(store, report_filename)
    aliases_path = store.state_directory / "aliases" / index_path.name
    aliases = read_model(aliases_path, _StoredAliases) or _StoredAliases({})
    if not aliases.root and not index_path.exists():
        directory_names = read_index(index_path, store.directory / report_filename)
        aliases = _StoredAliases(_match_results(jobs, directory_names, store))
        if aliases.root:
            write_model(aliases_path, aliases)
    return [_apply_alias(job, aliases.root.get(job.directory_name), store) for job in jobs]


def _match_results(
    jobs: list[BatchJob], directory_names: Iterable[str], store: OutputStore
) -> dict[str, str]:
    """Pair jobs with the results that have the same name, cells and uploaded contents."""
    directory_by_key = {
        (record.name, frozenset(record.inputs.items()), frozenset(record.sha256.values())): name
        for name in directory_names
        if (record := store.read_record(name))
    }
    aliases = {}
    for job in jobs:
        digests = frozenset(file.digest for item in job.uploads for file in item.files.values())
        name = directory_by_key.get((job.name, frozenset(job.cells.items()), digests))
        if name and name != job.directory_name:
            aliases[job.directory_name] = name
    return aliases


def _apply_alias(job: BatchJob, directory_name: str | None, store: OutputStore) -> BatchJob:
    """Use `directory_name` even if its result was deleted, so that the row retains one result."""
    if directory_name is None or store.read_record(job.directory_name):
        return job
    return replace(job, adopted_directory_name=sanitize_filename(directory_name))
