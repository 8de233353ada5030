"""Batches through a reverse proxy on loopback that injects faults before a real ComfyUI."""

import json
import threading
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wanview.batch import runner
from wanview.comfy_client import transport

HTML_PAGE = b"<!DOCTYPE html><html><body>Sign in</body></html>"


@dataclass
class ProxyFault:
    """The response that replaces the server's, for requests whose line contains `pattern`."""

    pattern: str
    status: int | None = 200  # None closes the connection without a response
    body: bytes = b""
    content_type: str = "text/html"
    remaining_count: float = float("inf")
    is_forwarded: bool = False  # the server receives the request, but its response is lost
    missing_byte_count: int = 0  # of the declared Content-Length


class FaultyProxyHandler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.request_lines.append(self.requestline)
        faults = (fault for fault in self.server.faults if fault.pattern in self.requestline)
        fault = next((fault for fault in faults if fault.remaining_count), None)
        if fault is None:
            self.write_response(*self.forward_request(body))
            return
        fault.remaining_count -= 1
        if fault.is_forwarded:
            self.forward_request(body)
        if fault.status:
            length = len(fault.body) + fault.missing_byte_count
            self.write_response(fault.status, fault.content_type, length, fault.body)

    do_GET = do_HEAD = do_POST = handle_request

    def forward_request(self, body):
        with closing(HTTPConnection("127.0.0.1", self.server.upstream_port)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            headers = (response.getheader(name, "0") for name in ("Content-Type", "Content-Length"))
            return response.status, *headers, response.read()

    def write_response(self, status, content_type, length, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", length)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(harness, server, monkeypatch):
    """The proxy that `harness` connects to. Its manifest has the jobs "first" and "second"."""
    monkeypatch.setattr(transport.IDEMPOTENT_RETRY, "backoff_factor", 0)
    monkeypatch.setattr(runner, "_RECONNECT_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(runner, "UNCONFIRMED_TIMEOUT_SECONDS", 0.1)
    for name, gray_level in (("first.png", 10), ("second.png", 20)):
        harness.write_image(name, gray_level)
        data = (harness.directory / name).read_bytes()
        harness.write_file(name, data + str(harness.directory).encode())  # forces an upload
    harness.write_manifest("image,filename_prefix\nfirst.png,first\nsecond.png,second\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), FaultyProxyHandler) as proxy:
        proxy.upstream_port = server.port
        proxy.faults = []
        proxy.request_lines = []
        harness.server_url = f"127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.mark.parametrize("status", [429, 500, 502, None])
def test_transient_error_on_every_route_is_retried(harness, proxy, count_submissions, status):
    patterns = [
        *(f"GET /api/{route}" for route in ("features", "object_info", "queue", "history", "view")),
        *(f"POST /api/{route}" for route in ("wanview/file_digests", "upload", "prompt")),
        "HEAD /api/view",
    ]
    proxy.faults = [ProxyFault(pattern, status, remaining_count=1) for pattern in patterns]
    harness.add_node("name", "PrimitiveString", value="may name a file.png")
    assert harness.run_batch("--wait", "0").exit_status == 0
    assert [fault.remaining_count for fault in proxy.faults] == [0] * len(patterns)
    assert harness.read_gray_levels() == [10, 20]
    assert count_submissions() == 2
    assert all(" /api/" in line for line in proxy.request_lines)


@pytest.mark.parametrize("status", [200, 500, 503, 504, None])
def test_job_is_queued_once_if_its_response_is_lost(harness, proxy, count_submissions, status):
    proxy.faults = [ProxyFault("POST /api/prompt", status, HTML_PAGE, is_forwarded=True)]
    assert harness.run_batch().exit_status == 0
    assert Counter(proxy.request_lines)["POST /api/prompt HTTP/1.1"] == count_submissions() == 2
    assert harness.read_gray_levels() == [10, 20]


@pytest.mark.parametrize(
    "response",
    [
        {"status": 502},
        {"status": 403},
        {"status": None},
        {"body": HTML_PAGE},
        {"body": HTML_PAGE, "content_type": "image/png"},
        {"body": b'{"error": "quota"}', "content_type": "application/json"},
        {"body": b"", "content_type": "image/png"},
        {"body": b"\x89PNG", "content_type": "image/png", "missing_byte_count": 9},
    ],
)
def test_failing_download_neither_blocks_other_jobs_nor_discards_render(
    harness, proxy, count_submissions, response
):
    proxy.faults = [ProxyFault("GET /api/view?filename=first_", **response)]
    assert harness.run_batch().exit_status == 3
    assert [row["status"] for row in harness.read_report()] == ["failed", "done"]
    assert not list(harness.output_directory.glob("first-*"))
    proxy.faults = []
    assert harness.run_batch().exit_status == 0
    assert harness.read_gray_levels() == [10, 20]
    assert count_submissions() == 2


def test_failing_receipt_request_does_not_discard_render(harness, proxy, count_submissions):
    empty_history = ProxyFault("GET /api/history", body=b"{}")
    proxy.faults = [empty_history, ProxyFault("filename=receipt", 500)]
    assert harness.run_batch().exit_status == 3
    proxy.faults = [empty_history]
    assert harness.run_batch().exit_status == 0
    assert count_submissions() == 2


def test_file_missing_on_server_is_rendered_again(harness, proxy, count_submissions):
    proxy.faults = [ProxyFault("GET /api/view?filename=first_", 404)]
    assert harness.run_batch().exit_status == 3
    proxy.faults = []
    assert harness.run_batch().exit_status == 0
    assert count_submissions() == 3


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("queue", b"{}"),
        ("queue", json.dumps({"queue_running": [[]], "queue_pending": []}).encode()),
        ("features", b"[]"),
        ("features", HTML_PAGE),
        ("object_info", b'{"LoadImage": {}}'),
        ("history", b"null"),
        ("upload", b"{}"),
    ],
)
def test_malformed_response_gives_message(harness, proxy, route, body):
    proxy.faults = [ProxyFault(f" /api/{route}", body=body)]
    result = harness.run_batch()
    assert result.exit_status in (1, 3)
    assert f"/api/{route}" in result.stderr
    assert "did not return the JSON" in result.stderr


def test_server_without_digest_route_renders_with_one_warning(harness, proxy):
    proxy.faults = [ProxyFault("file_digests", 405)]
    harness.add_node("name", "PrimitiveString", value="may name a file.png")
    result = harness.run_batch()
    assert result.exit_status == 0
    assert result.stderr.count("will not be detected") == 1
