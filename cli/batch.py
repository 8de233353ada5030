"""`wanview batch`: render a workflow for each file in a directory, or each row of a manifest."""

import argparse
import hashlib
import json
import os
from collections import Counter
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from ..batch.jobs import BatchJob, plan_jobs
from ..batch.manifest import read_manifest
from ..batch.output_store import SUPERSEDED_DIRECTORY, OutputStore
from ..batch.report import encode_report
from ..batch.result_index import archive_superseded_results
from ..batch.runner import BatchRunner
from ..batch.template_upgrade import adopt_template_results
from ..batch.uploads import UploadCache
from ..batch.workflow import API_TEMPLATE_DIRECTORY, BatchWorkflow, find_workflow, read_workflow
from ..comfy_client.client import ComfyClient, ServerUnreachableError
from ..comfy_client.responses import ServerFeatures
from ..utils.console import log_message
from ..utils.text import sanitize_stem

_EXIT_JOBS_FAILED = 3
_EXIT_INTERRUPTED = 130


def configure_parser(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `wanview batch`."""
    parser.description = "Repeat the command to resume: finished jobs are not rendered again."
    add_argument = parser.add_argument
    add_argument("workflow", help="a workflow file in API format, or the name of a template")
    add_argument("jobs", type=Path, help="a directory of images or videos, or a .csv or .jsonl")
    add_argument("-o", "--output", type=Path, default=Path("renders"), help="default: %(default)s")
    add_argument("--server", default="127.0.0.1:8188", help="ComfyUI's address (%(default)s)")
    add_argument(
        "--set",
        action="append",
        type=_parse_assignment,
        default=[],
        metavar="COLUMN=VALUE",
        help="a default for every job that has no value in that column",
    )
    add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="skip a column")
    add_argument("--encoding", help="the manifest's, if it is not UTF-8 and has no byte-order mark")
    add_argument(
        "--allow-directory",
        action="append",
        type=Path,
        default=[],
        metavar="DIRECTORY",
        help="upload the files here that a camera file or a capture in another directory refers to",
    )
    add_argument(
        "--wait",
        type=float,
        default=600,
        metavar="SECONDS",
        help="the timeout for reconnecting to the server (default: %(default)s)",
    )
    add_argument("--check", action="store_true", help="validate and list the jobs, but queue none")


def run_command(args: argparse.Namespace) -> int:
    """Run the batch. The exit status is 3 if a job failed, and 130 after Ctrl+C."""
    try:
        with closing(ComfyClient(args.server)) as client:
            workflow_path = find_workflow(args.workflow)
            jobs = _load_jobs(workflow_path, args, client)
            if args.check:
                _print_jobs(jobs)
                return 0
            store = OutputStore(args.output)
            report_filename = _make_report_filename(workflow_path, args.jobs)
            with store.acquire_lock():
                if workflow_path.parent == API_TEMPLATE_DIRECTORY:
                    jobs = adopt_template_results(jobs, store, report_filename)
                runner = BatchRunner(jobs, client, store, log_message)
                return _run_batch(runner, store, report_filename, reconnect_timeout=args.wait)
    except KeyboardInterrupt:
        log_message("Interrupted. Repeat the command to resume.")
        return _EXIT_INTERRUPTED


def _load_jobs(
    workflow_path: Path, args: argparse.Namespace, client: ComfyClient
) -> list[BatchJob]:
    """Read the workflow and the manifest, and validate them against the server."""
    graph = read_workflow(workflow_path)
    try:
        max_upload_bytes = client.request_typed("/features", ServerFeatures).max_upload_size
    except ServerUnreachableError as error:
        message = f"{error} Start it, or specify its address with --server."
        raise ServerUnreachableError(message) from error
    workflow = BatchWorkflow(graph, client)
    has_video_input = any(target.file_type == "video" for target in workflow.inputs)
    media_type = "video" if has_video_input else "image"
    manifest = read_manifest(args.jobs, encoding=args.encoding, media_type=media_type)
    if skipped := manifest.skipped_files:
        examples = ", ".join(skipped[:5])
        log_message(f"Skipped {len(skipped)} of the files in {args.jobs}, such as {examples}.")
    upload_cache = UploadCache(max_upload_bytes, args.allow_directory)
    return plan_jobs(
        workflow, manifest, upload_cache, defaults=dict(args.set), ignored_columns=args.ignore
    )


def _print_jobs(jobs: list[BatchJob]) -> None:
    for job in jobs:
        values = {
            f"{target.node_title}.{target.name}": value
            for target, value in job.input_values.items()
        }
        print(job.directory_name, json.dumps(values, ensure_ascii=False, sort_keys=True))


def _run_batch(
    runner: BatchRunner, store: OutputStore, report_filename: str, reconnect_timeout: float
) -> int:
    """Run the jobs with a progress bar, and write the report even if the run is interrupted."""
    job_count = len(runner.statuses)
    resumed_count = sum(status.state == "done" for status in runner.statuses.values())
    try:
        with tqdm(
            total=job_count, initial=resumed_count, unit="job", disable=None, leave=False
        ) as progress_bar:
            finished_jobs = runner.run_jobs(reconnect_timeout)
            for count, job in enumerate(finished_jobs, start=resumed_count + 1):
                status = runner.statuses[job]
                line = f"[{count}/{job_count}] {status.state} {job.directory_name} ({job.location})"
                progress_bar.update()
                log_message(f"{line} {status.message}".rstrip())
    except KeyboardInterrupt:
        runner.cancel_pending_jobs()
        raise
    finally:
        if archived_count := archive_superseded_results(runner.statuses, store, report_filename):
            archive_directory = store.directory / SUPERSEDED_DIRECTORY
            log_message(f"Results of changed rows moved to {archive_directory}: {archived_count}.")
        state_counts = Counter(status.state for status in runner.statuses.values())
        report_path = store.write_report(report_filename, encode_report(runner.statuses))
        print(
            f"{state_counts['done']} done ({resumed_count} earlier), {state_counts['failed']} "
            f"failed, {state_counts['waiting']} waiting. Report: {report_path}"
        )
    return _EXIT_JOBS_FAILED if state_counts["failed"] else 0


def _make_report_filename(workflow_path: Path, manifest_path: Path) -> str:
    """Return a name that is unique to the two paths, since batches may share a directory."""
    manifest_path = manifest_path.resolve()
    digest = hashlib.sha256(os.fsencode(f"{workflow_path.resolve()}\0{manifest_path}")).hexdigest()
    return f"report-{sanitize_stem(manifest_path.stem, fallback='jobs')}-{digest[:6]}.csv"


def _parse_assignment(text: str) -> tuple[str, str]:
    column, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, such as steps=20, got {text!r}")
    return column.strip(), value
