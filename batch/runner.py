"""Submitting jobs to the server until every job is done or has failed."""

import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal

from ..comfy_client.client import ComfyClient
from ..comfy_client.errors import JobFailedError, NotFoundError, ServerError, ServerUnreachableError
from .errors import BatchError
from .jobs import BatchJob
from .output_store import OutputStore
from .records import JobRecord, PendingSubmission
from .server_files import ServerDigests, fetch_server_digests, has_changed_files
from .submission import JobSubmission

MAX_QUEUED_JOBS = 4  # enough that the server is never idle, and few enough to admit other users
MAX_LOST_SUBMISSIONS = 3  # of one job, before it fails
MAX_REQUEST_FAILURES = 3  # of one job while the server is up, each after the transport's retries
UNCONFIRMED_TIMEOUT_SECONDS = 10.0  # for a job to reach the queue after POST /prompt failed

# The poll interval is a fraction of the time since a job last finished, within these bounds.
_POLL_BACKOFF_FRACTION = 0.05
_MIN_POLL_SECONDS = 0.02
_MAX_POLL_SECONDS = 1.0
_RECONNECT_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class JobStatus:
    """The state of a job, with its output files and its error or warning message."""

    state: Literal["done", "failed", "waiting"]
    files: Sequence[str] = ()
    message: str = ""
    text: str = ""  # shown by the job's nodes
    scores: Mapping[str, float] = field(default_factory=dict)


class BatchRunner:
    """Runs `jobs`, resuming from the state in `store`. Jobs that failed earlier are retried."""

    def __init__(
        self,
        jobs: list[BatchJob],
        client: ComfyClient,
        store: OutputStore,
        log_message: Callable[[str], None],
    ) -> None:
        self.statuses = dict.fromkeys(jobs, JobStatus("waiting"))
        self._client = client
        self._store = store
        self._log_message = log_message
        self._unsubmitted: deque[BatchJob] = deque()
        self._submissions: dict[BatchJob, JobSubmission] = {}
        self._loss_counts: Counter[BatchJob] = Counter()
        self._request_failure_counts: Counter[BatchJob] = Counter()
        self._is_server_cache_stale = False
        self._has_digest_route = True
        self._digests = self._fetch_digests(jobs)
        for job in jobs:
            self._resume_job(job)

    def run_jobs(self, reconnect_timeout: float) -> Iterator[BatchJob]:
        """Yield each job as it finishes or fails.

        Each server outage may last up to `reconnect_timeout` seconds.
        """
        last_progress_time = time.monotonic()
        outage_start_time = None
        while self._unsubmitted or self._submissions:
            try:
                for job in self._advance_queue():
                    last_progress_time = time.monotonic()
                    yield job
            except ServerUnreachableError as error:
                if outage_start_time is None:
                    outage_start_time = time.monotonic()
                    self._log_message(f"{error} Waiting up to {reconnect_timeout:g} seconds.")
                if time.monotonic() - outage_start_time >= reconnect_timeout:
                    message = f"{error} Start it, and repeat the command."
                    raise ServerUnreachableError(message) from error
                time.sleep(_RECONNECT_INTERVAL_SECONDS)
                continue
            outage_start_time = None
            if self._submissions:
                interval = (time.monotonic() - last_progress_time) * _POLL_BACKOFF_FRACTION
                time.sleep(min(max(interval, _MIN_POLL_SECONDS), _MAX_POLL_SECONDS))

    def cancel_pending_jobs(self) -> None:
        """Remove the pending jobs from the queue. The next run downloads the one now running."""
        for job, submission in self._submissions.items():
            submission.pending.cancelled = True
            self._store.write_pending(job, submission.pending)
        with suppress(ServerError, ServerUnreachableError):
            self._client.cancel_jobs([item.prompt_id for item in self._submissions.values()])

    def _fetch_digests(self, jobs: list[BatchJob]) -> dict[BatchJob, ServerDigests]:
        if self._has_digest_route:
            try:
                return fetch_server_digests(jobs, self._client)
            except NotFoundError:
                self._has_digest_route = False
                self._log_message(
                    "A model or file that is replaced on the server will not be detected. Install "
                    "this version of WanView there."
                )
        return {job: {} for job in jobs}

    def _resume_job(self, job: BatchJob) -> None:
        if record := self._store.restore_result(job, self._digests[job]):
            self._complete_job(job, record)
            return
        self._is_server_cache_stale |= self._store.is_result_outdated(job, self._digests[job])
        if pending := self._store.read_pending(job):
            self._submissions[job] = JobSubmission(job, pending)
            self._loss_counts[job] = pending.losses
        else:
            self._unsubmitted.append(job)

    def _advance_queue(self) -> Iterator[BatchJob]:
        """Download finished jobs and refill the server's queue. Yield the jobs that ended."""
        yield from self._collect_finished_jobs()
        while self._unsubmitted and len(self._submissions) < MAX_QUEUED_JOBS:
            job = self._unsubmitted[0]
            with self._handle_job_errors(job):
                self._submit_job(job)
            if self.statuses[job].state != "waiting":
                yield job

    def _get_queued_ids(self) -> set[str]:
        """Read the queue, tolerating an invalid response unless it is repeated."""
        for _ in range(MAX_REQUEST_FAILURES - 1):
            with suppress(ServerError):
                return self._client.get_queued_ids()
            time.sleep(_RECONNECT_INTERVAL_SECONDS)
        return self._client.get_queued_ids()

    def _collect_finished_jobs(self) -> Iterator[BatchJob]:
        # Read the queue before the history, because jobs move from the former to the latter.
        poll_time = time.monotonic()
        queued_ids = self._get_queued_ids()
        dequeued = [item for item in self._submissions.values() if item.prompt_id not in queued_ids]
        lost = []
        for submission in dequeued:
            with self._handle_job_errors(submission.job):
                if not self._download_job(submission) and poll_time >= submission.arrival_deadline:
                    lost.append(submission)
            if self.statuses[submission.job].state != "waiting":
                yield submission.job
        yield from self._requeue_lost_jobs(lost)

    def _download_job(self, submission: JobSubmission) -> bool:
        """Download a submission that is not in the queue. Return False if it has no outputs."""
        job = submission.job
        outputs = submission.fetch_outputs(self._client)
        if outputs is None:
            return False
        record = self._store.download_outputs(submission, outputs, self._client)
        if has_changed_files(record.server_files, self._digests[job]):  # since an earlier run
            self._is_server_cache_stale = True
            self._store.delete_pending(job)
            del self._submissions[job]
            self._unsubmitted.append(job)
        else:
            self._complete_job(job, record)
        return True

    def _requeue_lost_jobs(self, lost: list[JobSubmission]) -> Iterator[BatchJob]:
        """Requeue `lost`, and count a loss for the oldest, which may have crashed the server."""
        for submission in reversed(lost):
            del self._submissions[submission.job]
            self._unsubmitted.appendleft(submission.job)
        if not lost or lost[0].pending.cancelled:
            return
        oldest_job = lost[0].job
        self._loss_counts[oldest_job] += 1
        if self._loss_counts[oldest_job] >= MAX_LOST_SUBMISSIONS:
            self._store.delete_pending(oldest_job)
            message = (
                f"The server crashed or dropped this job {MAX_LOST_SUBMISSIONS} times. See its "
                "log; if it ran out of memory, reduce the size or the frame count."
            )
            self._end_job(oldest_job, JobStatus("failed", message=message))
            yield oldest_job

    def _submit_job(self, job: BatchJob) -> None:
        for upload in job.uploads:
            upload.upload_missing_files(self._client)
        self._refresh_digests(job)
        pending = PendingSubmission(
            attempt=str(uuid.uuid4()),
            losses=self._loss_counts[job],
            server_files=self._digests[job],
        )
        # Record the submission first: the server may accept the request and the response be lost.
        self._store.write_pending(job, pending)
        self._unsubmitted.popleft()
        submission = self._submissions[job] = JobSubmission(job, pending)
        try:
            self._client.queue_workflow(submission.build_graph(), submission.prompt_id)
        except (ServerError, ServerUnreachableError):
            submission.arrival_deadline = time.monotonic() + UNCONFIRMED_TIMEOUT_SECONDS
            raise

    def _refresh_digests(self, job: BatchJob) -> None:
        """Update the job's digests. ComfyUI's own loaders would reuse a replaced model."""
        digests = self._fetch_digests([job])[job]
        if self._is_server_cache_stale or has_changed_files(self._digests[job], digests):
            self._client.clear_cache()
            self._is_server_cache_stale = False
            self._digests |= self._fetch_digests(list(self._unsubmitted))

    @contextmanager
    def _handle_job_errors(self, job: BatchJob) -> Iterator[None]:
        """Suppress an error that affects only `job`, which is then retried or marked as failed."""
        try:
            yield
        except (JobFailedError, BatchError) as error:
            self._store.delete_pending(job)
            self._end_job(job, JobStatus("failed", message=str(error)))
        except (ServerError, ServerUnreachableError) as error:
            self._get_queued_ids()  # raises during an outage, which does not count against the job
            self._request_failure_counts[job] += 1
            if self._request_failure_counts[job] >= MAX_REQUEST_FAILURES:
                self._fail_after_request_errors(job, error)
            else:
                time.sleep(_RECONNECT_INTERVAL_SECONDS)

    def _fail_after_request_errors(self, job: BatchJob, error: Exception) -> None:
        """Mark `job` as failed, but retain its submission unless the server has lost a file."""
        if isinstance(error, NotFoundError):
            self._store.delete_pending(job)
            remedy = "Repeat the command to render the job again."
        else:
            remedy = "Repeat the command: a finished render is downloaded, not rendered again."
        self._end_job(job, JobStatus("failed", message=f"{error} {remedy}"))

    def _complete_job(self, job: BatchJob, record: JobRecord) -> None:
        self._store.delete_pending(job)
        text = self._store.read_text(job)
        self._end_job(job, JobStatus("done", record.files, record.warning, text, record.scores))

    def _end_job(self, job: BatchJob, status: JobStatus) -> None:
        self.statuses[job] = status
        self._submissions.pop(job, None)
        if self._unsubmitted and self._unsubmitted[0] is job:
            self._unsubmitted.popleft()
