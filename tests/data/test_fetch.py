"""`wanview data fetch`, with the real huggingface_hub client and a mock hub on loopback."""

import errno
import gzip
import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import trimesh
from huggingface_hub import constants, file_download

URL_PREFIX = "/datasets/allenai/objaverse/resolve/main/"
ANNOTATIONS = {
    "000-000": {
        "b2": {"license": "cc0"},
        "a1": {"license": "by", "name": "Box", "user": {"displayName": "Zoë"}, "viewerUrl": "u"},
        "c3": {"license": "by-nc"},
        "d4": {"license": "by", "isAgeRestricted": True},
    },
    "000-001": {"e5": {"license": "by"}, "f6": {"license": "by"}},
}
ARGUMENTS = ("fetch", 3, "--out", "objects")


class MockHubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.removeprefix(URL_PREFIX)
        self.body = self.server.files.get(name, b"")
        self.send_response(self.server.statuses.get(name, 200 if self.body else 404))
        if not self.body:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(self.body).hexdigest()}"')
        self.send_header("Content-Length", str(len(self.body)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads.append(self.path.removeprefix(URL_PREFIX))
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), MockHubHandler) as server:
        server.files = {}
        server.statuses = {}
        server.downloads = []
        glb = trimesh.creation.box().export(file_type="glb")
        for partition, annotations in ANNOTATIONS.items():
            metadata = gzip.compress(json.dumps(annotations).encode())
            server.files[f"metadata/{partition}.json.gz"] = metadata
            server.files |= {f"glbs/{partition}/{uid}.glb": glb for uid in annotations}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 30)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def list_downloaded_uids():
    return sorted(path.stem for path in Path("objects/glbs").rglob("*.glb"))


def test_fetch_downloads_permissive_objects_that_render(data_command, hub):
    assert data_command(*ARGUMENTS).counts == {"written": 3, "kept": 0, "failed": 0}
    assert list_downloaded_uids() == ["a1", "b2", "e5"]
    attribution = json.loads(Path("objects/glbs/000-000/a1.license.json").read_text())
    assert attribution == {"license": "by", "title": "Box", "author": "Zoë", "url": "u"}
    result = data_command("render", "objects", "--out", "dataset", "--size", 16, "--frames", 2)
    assert result.counts == {"written": 3, "kept": 0, "failed": 0}


def test_fetch_selects_by_license(data_command, hub):
    assert data_command("fetch", 1, "--out", "objects", "--licenses", "by-nc").status == 0
    assert list_downloaded_uids() == ["c3"]


def test_fetch_continues_past_missing_object(data_command, hub):
    del hub.files["glbs/000-000/a1.glb"]
    result = data_command(*ARGUMENTS)
    assert result.counts == {"written": 2, "kept": 0, "failed": 1}
    assert "a1.glb is not in allenai/objaverse" in result.stderr


def test_fetch_resumes_after_failed_download(data_command, hub):
    hub.statuses["glbs/000-000/b2.glb"] = 403
    result = data_command(*ARGUMENTS)
    assert result.status == 1
    assert "Could not download glbs/000-000/b2.glb" in result.stderr
    hub.statuses.clear()
    hub.downloads.clear()
    assert data_command(*ARGUMENTS).counts == {"written": 2, "kept": 1, "failed": 0}
    assert hub.downloads == ["glbs/000-000/b2.glb", "glbs/000-001/e5.glb"]


def test_fetch_resumes_after_full_disk(data_command, hub, monkeypatch):
    def write_until_full(url, file, **options):
        file.write(b"glTF")
        raise OSError(errno.ENOSPC, "No space left on device")

    assert data_command("fetch", 1, "--out", "objects").status == 0
    with monkeypatch.context() as patch:
        patch.setattr(file_download, "http_get", write_until_full)
        assert "No space left" in data_command("fetch", 2, "--out", "objects").stderr
    assert list_downloaded_uids() == ["a1"]
    assert data_command(*ARGUMENTS).counts == {"written": 2, "kept": 1, "failed": 0}
    assert Path("objects/glbs/000-000/b2.glb").read_bytes() == hub.files["glbs/000-000/b2.glb"]
