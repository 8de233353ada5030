"""The output directory, which contains all the state of a batch.

A job directory appears atomically, with its job.json. The prompt ID of a submission is written
before the job is queued, so that a client that is killed at any point can find it again. A result
is never deleted: an outdated one moves to superseded/<job directory>/<number>.
"""

import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout
from pydantic import RootModel

from ..comfy_client.client import ComfyClient
from ..comfy_client.errors import JobFailedError
from ..utils.filesystem import write_atomic
from ..utils.text import sanitize_filename
from .errors import BatchError
from .jobs import BatchJob
from .node_reports import collect_scores, format_node_texts
from .records import (
    RECORD_FILENAME,
    TEXT_FILENAME,
    JobRecord,
    PendingSubmission,
    read_model,
    write_model,
)
from .server_files import ServerDigests, has_changed_files
from .submission import JobOutputs, JobSubmission

SUPERSEDED_DIRECTORY = "superseded"

_StoredDigests = RootModel[ServerDigests]


class OutputStore:
    """Reads and writes job directories, pending submissions and reports under `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.state_directory = directory / ".wanview"

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Lock the directory. The operating system releases the lock if the process dies."""
        self.state_directory.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.state_directory / "lock").acquire(blocking=False)
        except Timeout as error:
            raise BatchError(
                f"Another batch is writing to {self.directory}. Wait, or choose another --output."
            ) from error
        with lock:
            yield

    def read_record(self, directory_name: str) -> JobRecord | None:
        """Return the record in a job directory, if it has one."""
        return read_model(self.directory / directory_name / RECORD_FILENAME, JobRecord)

    def restore_result(self, job: BatchJob, digests: ServerDigests) -> JobRecord | None:
        """Return the record of a complete result for `digests`, moving it back if superseded."""
        job_directory = self.directory / job.directory_name
        if record := self._read_valid_record(job_directory, digests):
            return record
        for directory in sorted(self._get_archive_directory(job.directory_name).glob("[0-9]*/")):
            if record := self._read_valid_record(directory, digests):
                self.archive_result(job.directory_name)
                directory.rename(job_directory)
                if not any(directory.parent.iterdir()):
                    directory.parent.rmdir()
                return record
        return None

    def is_result_outdated(self, job: BatchJob, digests: ServerDigests) -> bool:
        """Return whether the job's directory holds a result of other files than `digests`."""
        record = self.read_record(job.directory_name)
        return record is not None and not self._matches_digests(record, digests)

    def archive_result(self, directory_name: str) -> None:
        """Move a job directory, if it exists, to an unused path under superseded/."""
        job_directory = self.directory / directory_name
        if job_directory.exists():
            archive_directory = self._get_archive_directory(directory_name)
            archive_directory.mkdir(parents=True, exist_ok=True)
            candidates = (archive_directory / str(number) for number in itertools.count(1))
            job_directory.rename(next(path for path in candidates if not path.exists()))

    def read_text(self, job: BatchJob) -> str:
        """Return the text that the job's nodes showed, or "" if there is none."""
        path = self.directory / job.directory_name / TEXT_FILENAME
        return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""

    def read_pending(self, job: BatchJob) -> PendingSubmission | None:
        """Return the job's pending submission, if it has one."""
        return read_model(self._get_pending_path(job), PendingSubmission)

    def write_pending(self, job: BatchJob, pending: PendingSubmission) -> None:
        """Store `pending` as the job's pending submission."""
        write_model(self._get_pending_path(job), pending)

    def delete_pending(self, job: BatchJob) -> None:
        """Delete the job's pending submission, if it has one."""
        self._get_pending_path(job).unlink(missing_ok=True)

    def write_report(self, filename: str, data: bytes) -> Path:
        """Write a report into the output directory, and return its path."""
        path = self.directory / filename
        write_atomic(path, data, temporary_directory=self.state_directory)
        return path

    def download_outputs(
        self, submission: JobSubmission, outputs: JobOutputs, client: ComfyClient
    ) -> JobRecord:
        """Download `outputs` into the job directory, and return the job's new record."""
        _validate_local_paths(outputs)
        job = submission.job
        staging_directory = self.state_directory / "download"
        if staging_directory.exists():
            shutil.rmtree(staging_directory)
        for remote_path, local_path in outputs.files.items():
            _download_durably(client, remote_path, staging_directory / local_path)
        record = _build_record(submission, outputs)
        filenames = list(record.files)
        if text := format_node_texts(outputs.ui_outputs, job.workflow):
            write_atomic(staging_directory / TEXT_FILENAME, text.encode(errors="backslashreplace"))
            filenames.append(TEXT_FILENAME)
        write_model(staging_directory / RECORD_FILENAME, record)
        if self.is_result_outdated(job, record.server_files):
            self.archive_result(job.directory_name)
        _commit_directory(staging_directory, self.directory / job.directory_name, filenames)
        return record

    def _read_valid_record(self, directory: Path, digests: ServerDigests) -> JobRecord | None:
        record = read_model(directory / RECORD_FILENAME, JobRecord)
        if record is None or not all((directory / name).is_file() for name in record.files):
            return None
        return record if self._matches_digests(record, digests) else None

    def _matches_digests(self, record: JobRecord, digests: ServerDigests) -> bool:
        """Compare `digests` with the record's. A record without any adopts them."""
        if record.server_files or not digests:
            return not has_changed_files(record.server_files, digests)
        path = self.state_directory / "digests" / sanitize_filename(f"{record.prompt_id}.json")
        if adopted := read_model(path, _StoredDigests):
            return not has_changed_files(adopted.root, digests)
        write_model(path, _StoredDigests(digests))
        return True

    def _get_archive_directory(self, directory_name: str) -> Path:
        return self.directory / SUPERSEDED_DIRECTORY / directory_name

    def _get_pending_path(self, job: BatchJob) -> Path:
        return self.state_directory / f"{job.directory_name}.json"


def _validate_local_paths(outputs: JobOutputs) -> None:
    """Require at least one file, and no collision on a case-insensitive file system."""
    paths = outputs.files.values()
    if not paths:
        raise JobFailedError(f"The job finished without an output file. {outputs.warning}")
    directories = {str(parent) for path in paths for parent in path.parents}
    seen: set[str] = set()
    for name in (RECORD_FILENAME, TEXT_FILENAME, *directories, *map(str, paths)):
        if name.casefold() in seen:
            raise JobFailedError(
                f"Two outputs of the job are named {name!r}. Give each saver its own prefix."
            )
        seen.add(name.casefold())


def _download_durably(client: ComfyClient, remote_path: PurePosixPath, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        client.download_file(remote_path, file)
        file.flush()
        os.fsync(file.fileno())


def _commit_directory(staging_directory: Path, job_directory: Path, filenames: list[str]) -> None:
    """Move the staged files to `job_directory`, which is complete once it has its record."""
    if not job_directory.exists():
        staging_directory.rename(job_directory)
        return
    # Some outputs were deleted. Replace the files one by one, to preserve any that the user added.
    for name in (RECORD_FILENAME, TEXT_FILENAME):
        (job_directory / name).unlink(missing_ok=True)
    for name in (*filenames, RECORD_FILENAME):
        (job_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (staging_directory / name).replace(job_directory / name)


def _build_record(submission: JobSubmission, outputs: JobOutputs) -> JobRecord:
    job = submission.job
    input_files = [file for upload in job.uploads for file in upload.files.values()]
    return JobRecord(
        version=1,
        name=job.name,
        inputs=job.cells,
        sha256={str(file.path): file.digest for file in input_files},
        files=[str(path) for path in outputs.files.values()],
        warning=outputs.warning,
        texts={node_id: ui["text"] for node_id, ui in outputs.ui_outputs.items() if "text" in ui},
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        prompt_id=submission.prompt_id,
        workflow=job.build_graph(),
        server_files=submission.pending.server_files,
        scores=collect_scores(outputs.ui_outputs, job.workflow),
    )
