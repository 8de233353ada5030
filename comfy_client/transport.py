"""HTTP requests to ComfyUI's /api routes, with retries and error translation."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from .errors import NotFoundError, ServerError, ServerUnreachableError

_CONNECT_TIMEOUT_SECONDS = 10
_READ_TIMEOUT_SECONDS = 300  # loading a model can block the server
_TRANSIENT_STATUS_CODES = (408, 429, 500, 502, 503, 504, *range(520, 525))  # 52x: Cloudflare
_NOT_FOUND_STATUS_CODES = (404, 405)  # ComfyUI's static route answers an unknown POST with 405

# Every request except POST /prompt is idempotent. Callers wait for a server that is down.
IDEMPOTENT_RETRY = Retry(
    total=4,
    connect=0,
    read=1,
    allowed_methods=None,
    status_forcelist=_TRANSIENT_STATUS_CODES,
    backoff_factor=0.2,
    raise_on_status=False,
)


class HttpTransport:
    """A session with the server at `url`."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._session = requests.Session()
        self._session.trust_env = False  # a proxy for the internet cannot reach loopback
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=IDEMPOTENT_RETRY))
        # Only a 429 proves that a job was not queued. ComfyUI accepts a prompt ID twice.
        prompt_retry = IDEMPOTENT_RETRY.new(
            read=0,
            other=0,
            status_forcelist=[HTTPStatus.TOO_MANY_REQUESTS],
            respect_retry_after_header=False,  # would also retry a 503
        )
        prompt_url = requests.Request("POST", f"{url}/api/prompt").prepare().url
        self._session.mount(str(prompt_url), HTTPAdapter(max_retries=prompt_retry))

    def close(self) -> None:
        """Close the session's connections."""
        self._session.close()

    @contextmanager
    def send_request(self, method: str, route: str, **options: Any) -> Iterator[requests.Response]:
        """Yield the response. Connection failures are translated while its body is read, too."""
        url = f"{self._url}/api{route}"
        timeout = (_CONNECT_TIMEOUT_SECONDS, _READ_TIMEOUT_SECONDS)
        try:
            with self._session.request(method, url, timeout=timeout, **options) as response:
                _validate_status(response)
                yield response
        except (
            requests.ConnectionError,
            requests.Timeout,
            requests.exceptions.ChunkedEncodingError,
            requests.exceptions.ContentDecodingError,
        ) as error:
            raise ServerUnreachableError(f"ComfyUI is unreachable at {self._url}.") from error


def _validate_status(response: requests.Response) -> None:
    """Raise for an error status, unless the body describes why a workflow is invalid."""
    if response.ok or b'"node_errors"' in response.content:
        return
    message = f"{response.url} returned {response.status_code} {response.reason}."
    if response.status_code in _TRANSIENT_STATUS_CODES:
        raise ServerUnreachableError(f"ComfyUI is unreachable: {message}")
    if response.status_code in _NOT_FOUND_STATUS_CODES:
        raise NotFoundError(message)
    raise ServerError(message)
