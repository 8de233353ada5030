"""A client for ComfyUI's HTTP API."""

import json
import mimetypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import PurePosixPath
from typing import Any, BinaryIO, TypeVar

import requests
from pydantic import TypeAdapter

from .errors import JobFailedError, NotFoundError, ServerError, ServerUnreachableError
from .responses import HistoryEntry, PromptResponse, QueueState, UploadResponse
from .transport import HttpTransport

__all__ = ["ComfyClient", "ServerError", "ServerUnreachableError", "WorkflowGraph"]

WorkflowGraph = dict[str, Any]  # a workflow in API format: nodes by ID

_Response = TypeVar("_Response")
_POLL_INTERVAL_SECONDS = 0.05
_DOWNLOAD_CHUNK_BYTES = 2**20
_HTML_SIGNATURES = (b"<!doctype html", b"<html")


class ComfyClient:
    """An HTTP session with the ComfyUI server at `url`, whose scheme defaults to http."""

    def __init__(self, url: str) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._transport = HttpTransport(self.url)

    def close(self) -> None:
        """Close the session's connections."""
        self._transport.close()

    def request_json(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """GET `route`, which is relative to /api, or POST `body` to it. Decode the response."""
        return self.request_typed(route, object, body)

    def request_typed(
        self, route: str, response_type: type[_Response], body: dict[str, Any] | None = None
    ) -> _Response:
        """Send the request of `request_json`, and validate the response as `response_type`."""
        method = "GET" if body is None else "POST"
        with self._transport.send_request(method, route, json=body) as response:
            return _parse_response(response, response_type)

    def queue_workflow(self, graph: WorkflowGraph, prompt_id: str | None = None) -> str:
        """Queue `graph` and return its prompt ID, which is the UUID `prompt_id` if specified.

        After any error other than `JobFailedError`, the job may or may not have been queued.
        """
        body = {"prompt": graph, "prompt_id": prompt_id}
        response = self.request_typed("/prompt", PromptResponse, body)
        if response.prompt_id is None:
            raise JobFailedError(response.describe_errors())
        if response.node_errors:  # ComfyUI would run only the valid outputs, and report success
            self.cancel_jobs([response.prompt_id])
            self.request_json("/interrupt", {"prompt_id": response.prompt_id})
            raise JobFailedError(response.describe_errors())
        return response.prompt_id

    def get_queued_ids(self) -> set[str]:
        """Return the prompt IDs of the running and pending jobs."""
        queue = self.request_typed("/queue", QueueState)
        return {str(item[1]) for item in (*queue.queue_running, *queue.queue_pending)}

    def cancel_jobs(self, prompt_ids: list[str]) -> None:
        """Remove pending jobs from the queue. A running job is not interrupted."""
        self.request_json("/queue", {"delete": prompt_ids})

    def clear_cache(self) -> None:
        """Make the server drop its cached node outputs once the running job has finished."""
        self.request_json("/free", {"free_memory": True})

    def get_outputs(self, prompt_id: str) -> dict[str, Any] | None:
        """Return a job's outputs by node ID, or raise `JobFailedError` if the job failed.

        The result is None if the job has not finished or is no longer in the server's history.
        """
        entry = self.request_typed(f"/history/{prompt_id}", dict[str, HistoryEntry]).get(prompt_id)
        if entry is None:
            return None
        if failure := entry.describe_failure():
            raise JobFailedError(failure)
        return entry.outputs

    def wait_for_outputs(self, prompt_id: str) -> dict[str, Any]:
        """Poll until a queued job finishes, and return its outputs by node ID."""
        while (outputs := self.get_outputs(prompt_id)) is None:
            time.sleep(_POLL_INTERVAL_SECONDS)
        return outputs

    def run_workflow(self, graph: WorkflowGraph) -> dict[str, Any]:
        """Queue `graph`, wait for it to finish, and return its outputs by node ID."""
        return self.wait_for_outputs(self.queue_workflow(graph))

    def get_file_size(self, path: PurePosixPath, directory_type: str = "output") -> int | None:
        """Return the bytes of a file in the "input" or "output" directory, or None if missing."""
        try:
            with self._open_file("HEAD", path, directory_type) as response:
                return int(response.headers.get("Content-Length", 0))
        except NotFoundError:
            return None

    def upload_file(self, path: PurePosixPath, data: bytes) -> None:
        """Write `data`, which need not be an image, to `path` in the input directory."""
        form = {"subfolder": str(path.parent), "overwrite": "true"}
        files = {"image": (path.name, data)}
        with self._transport.send_request("POST", "/upload/image", data=form, files=files) as reply:
            stored_name = _parse_response(reply, UploadResponse).name
        if stored_name != path.name:
            raise JobFailedError(f"The server stored {path.name} as {stored_name}. Rename it.")

    def download_file(self, path: PurePosixPath, destination: BinaryIO) -> None:
        """Stream `path` from the output directory into `destination`."""
        with self._open_file("GET", path, "output") as response:
            chunks = response.iter_content(_DOWNLOAD_CHUNK_BYTES)
            first_chunk = next(chunks, b"")
            is_html = first_chunk[:256].lstrip().lower().startswith(_HTML_SIGNATURES)
            if _is_media_file(path) and (is_html or not first_chunk):
                raise _make_response_error(response, f"the file {path.name}")
            destination.write(first_chunk)
            destination.writelines(chunks)

    @contextmanager
    def _open_file(
        self, method: str, path: PurePosixPath, directory_type: str
    ) -> Iterator[requests.Response]:
        """Yield the response of /view, unless its type is that of a login or error page."""
        query = {"filename": path.name, "subfolder": str(path.parent), "type": directory_type}
        is_streamed = method == "GET"
        with self._transport.send_request(
            method, "/view", params=query, stream=is_streamed
        ) as file:
            # ComfyUI serves an HTML file as application/octet-stream.
            page_types = ("text/", "application/json") if _is_media_file(path) else ("text/html",)
            if file.headers.get("Content-Type", "").lower().startswith(page_types):
                raise _make_response_error(file, f"the file {path.name}")
            yield file


def _is_media_file(path: PurePosixPath) -> bool:
    media_type, _ = mimetypes.guess_type(path.name)
    return (media_type or "").startswith(("image/", "video/", "audio/"))


@cache
def _make_type_adapter(response_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(response_type)


def _parse_response(response: requests.Response, response_type: Any) -> Any:
    try:
        value = json.loads(response.content or "null")
        return _make_type_adapter(response_type).validate_python(value)
    except ValueError as error:
        raise _make_response_error(response, "the JSON that ComfyUI returns") from error


def _make_response_error(response: requests.Response, expected_content: str) -> ServerError:
    return ServerError(
        f"{response.url.partition('?')[0]} did not return {expected_content}. Check the address, "
        "and any proxy in front of ComfyUI."
    )
