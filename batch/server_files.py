"""The models and other files that a job reads on the server, and their digests."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..comfy_client.client import ComfyClient, WorkflowGraph
from ..utils.file_reference import FILE_DIGESTS_ROUTE, FileDigestRequest, FileReference
from .jobs import BatchJob
from .uploads import REMOTE_ROOT
from .workflow import FILENAME_PREFIX_INPUT

ServerDigests = dict[str, str]  # by "<node ID>.<input name>"

_MAX_PATH_LENGTH = 1024
_LOADER_OPTION_NAMES = ("camera", "animation", "photos")


def fetch_server_digests(
    jobs: Sequence[BatchJob], client: ComfyClient
) -> dict[BatchJob, ServerDigests]:
    """Return the digests of each job's files. A server without the route raises `NotFoundError`."""
    references_by_job = {job: _find_references(job) for job in jobs}
    references = list({item for items in references_by_job.values() for item in items.values()})
    body = FileDigestRequest(references=references).model_dump()
    digests = client.request_typed(FILE_DIGESTS_ROUTE, list[str | None], body) if references else []
    digest_by_reference = dict(zip(references, digests, strict=True))
    return {
        job: {key: digest for key, item in items.items() if (digest := digest_by_reference[item])}
        for job, items in references_by_job.items()
    }


def has_changed_files(previous: ServerDigests, current: ServerDigests) -> bool:
    """Return whether a file was replaced. A deleted file does not invalidate a result."""
    return any(current.get(key, digest) != digest for key, digest in previous.items())


def _find_references(job: BatchJob) -> dict[str, FileReference]:
    """Return the values of the job's graph that may name a file, except for its uploads."""
    graph = job.build_graph()
    references = {
        key: FileReference(name=text)
        for node_id, node in graph.items()
        for key, text in _iterate_strings(node["inputs"], node_id)
        if "." in text and len(text) <= _MAX_PATH_LENGTH and not _is_upload(text)
    }
    for target in job.workflow.inputs:
        if target.file_type in ("camera", "photos"):
            name = _resolve_string(graph, target.node_id, target.name)
            options = {
                option: _resolve_string(graph, target.node_id, option)
                for option in _LOADER_OPTION_NAMES
            }
            if _is_upload(options["photos"]):  # absent from the server until the job is submitted
                options["photos"] = ""
            if name and not _is_upload(name):
                fields = {"name": name, "kind": target.file_type, **options}
                references[f"{target.node_id}.{target.name}"] = FileReference.model_validate(fields)
    return references


def _iterate_strings(inputs: dict[str, Any], key_prefix: str) -> Iterator[tuple[str, str]]:
    """Yield the strings in `inputs`, including the nested ones of multi-LoRA loaders."""
    for name, value in inputs.items():
        if isinstance(value, dict):
            yield from _iterate_strings(value, f"{key_prefix}.{name}")
        elif isinstance(value, str) and name != FILENAME_PREFIX_INPUT:
            yield f"{key_prefix}.{name}", value


def _resolve_string(graph: WorkflowGraph, node_id: str, input_name: str) -> str:
    """Return an input's string, or that of the String node linked to it, or else ""."""
    value = graph[node_id]["inputs"].get(input_name)
    if isinstance(value, list) and value:
        value = graph[str(value[0])]["inputs"].get("value")
    return value if isinstance(value, str) else ""


def _is_upload(name: str) -> bool:
    return name.startswith(f"{REMOTE_ROOT}/")
