"""Which files a batch uploads, and the text and scores that it records."""

import base64
import json
import math
from types import SimpleNamespace

import pytest
from PIL import ExifTags, Image

from support.videos import get_beep_time, get_flash_time, read_video, write_video
from wanview.batch.errors import BatchError
from wanview.batch.uploads import UploadCache
from wanview.batch.workflow import BatchWorkflow
from wanview.camera import orbit, save
from wanview.comfy_client.client import ComfyClient


def write_gltf_with_external_buffer(path, uri):
    path.parent.mkdir(parents=True, exist_ok=True)
    save(orbit(3), path)
    document = json.loads(path.read_bytes())
    (buffer,) = document["buffers"]
    buffer_path = path.parent / uri
    buffer_path.parent.mkdir(exist_ok=True)
    buffer_path.write_bytes(base64.b64decode(buffer["uri"].partition(",")[2]))
    buffer["uri"] = uri
    path.write_text(json.dumps(document))


def add_node_with_defaults(harness, server, node_id, class_type, **inputs):
    specs = server.request_json(f"/object_info/{class_type}")[class_type]["input"]["required"]
    defaults = {name: spec[1]["default"] for name, spec in specs.items() if "default" in spec[1]}
    choices = {name: spec[1]["options"][0] for name, spec in specs.items() if spec[0] == "COMBO"}
    harness.add_node(node_id, class_type, **choices | defaults | inputs)


@pytest.mark.parametrize("uri", ["../../outside/note.txt", "link/note.txt"])
def test_file_outside_camera_directory_is_uploaded_only_if_allowed(harness, server, uri):
    path = harness.directory / "received" / "shot" / "camera.gltf"
    (harness.directory / "outside").mkdir()
    path.parent.mkdir(parents=True)
    (path.parent / "link").symlink_to(harness.directory / "outside")
    write_gltf_with_external_buffer(path, uri)
    harness.add_camera_nodes()
    del harness.graph["save"]
    harness.write_manifest("camera\nreceived/shot/camera.gltf\n")
    existing_paths = set((server.base_directory / "input").rglob("*"))
    result = harness.run_batch()
    assert result.exit_status == 1
    assert "note.txt is, or links to, a file outside" in result.stderr
    assert "--allow-directory" in result.stderr
    assert set((server.base_directory / "input").rglob("*")) == existing_paths
    assert harness.run_batch("--allow-directory", "outside").exit_status == 0


@pytest.mark.parametrize("link_target", ["outside", "outside/note.txt"])
def test_link_out_of_capture_directory_is_uploaded_only_if_allowed(tmp_path, link_target):
    for name in ("outside", "capture"):
        (tmp_path / name).mkdir()
    (tmp_path / "outside" / "note.txt").touch()
    (tmp_path / "capture" / "images").symlink_to(tmp_path / link_target)
    with pytest.raises(BatchError, match="--allow-directory"):
        UploadCache(100).prepare_upload(tmp_path / "capture", "photos", {})
    cache = UploadCache(100, allowed_directories=[tmp_path / "outside"])
    assert len(cache.prepare_upload(tmp_path / "capture", "photos", {}).files) == 1


@pytest.mark.parametrize("is_linked", [False, True])
def test_photo_node_reads_exif_of_uploaded_file(harness, server, is_linked):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # rotated by 90 degrees
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 77
    (harness.directory / "photos").mkdir()
    Image.new("RGB", (96, 64)).save(harness.directory / "photos" / "IMG 1.JPG", exif=exif)
    links = {"image": ["load", 0]} if is_linked else {}
    add_node_with_defaults(harness, server, "photo", "WanViewPhoto", file="", **links)
    harness.update_inputs("SaveImage", images=["photo", 2])
    assert harness.run_batch(jobs="photos").exit_status == 0
    (row,) = harness.read_report()
    assert Image.open(harness.list_outputs(row)[0]).size == (64, 96)
    assert "77.0 mm" in row["report"]


def test_clip_returns_with_its_audio(harness, server):
    (harness.directory / "clips").mkdir()
    write_video(harness.directory / "clips" / "take 1.mp4")
    harness.graph = {}
    harness.add_node("load", "LoadVideo", file="")
    add_node_with_defaults(harness, server, "clip", "WanViewClip", video=["load", 0])
    links = {"images": ["clip", 2], "source": ["load", 0]}
    add_node_with_defaults(harness, server, "conform", "WanViewConformVideo", **links)
    options = {"filename_prefix": "plate", "format": "auto", "codec": "auto"}
    harness.add_node("save", "SaveVideo", video=["conform", 0], **options)
    assert harness.run_batch(jobs="clips").exit_status == 0
    expected = read_video(harness.directory / "clips" / "take 1.mp4")
    actual = read_video(harness.list_outputs(harness.read_report()[0])[0])
    assert actual.frames.shape == expected.frames.shape
    assert get_flash_time(actual) == pytest.approx(get_flash_time(expected), abs=0.002)
    assert get_beep_time(actual) == pytest.approx(get_beep_time(expected), abs=0.01)


def test_camera_file_is_validated_with_options_of_its_loader(tmp_path):
    (tmp_path / "shot.chan").write_text("1 0 0 4 0 0 0 30\n2 1 0 4 0 10 0 30\n")
    cache = UploadCache(2**20)
    node_inputs = {"sensor_size": "36x24", "rotation_order": "XYZ", "axes": "auto"}
    assert len(cache.prepare_upload(tmp_path / "shot.chan", "camera", node_inputs).files) == 1
    with pytest.raises(ValueError, match="sensor_size must be"):
        cache.prepare_upload(tmp_path / "shot.chan", "camera", {"sensor_size": "wide"})


def test_video_helper_suite_loader_is_a_video_input():
    inputs = {"required": {"video": [["a.mp4"]]}}
    definition = SimpleNamespace(input=inputs, output=[], output_node=True)
    client = SimpleNamespace(request_typed=lambda *_: {"VHS_LoadVideo": definition})
    node = {"class_type": "VHS_LoadVideo", "inputs": {"video": "a.mp4", "filename_prefix": ""}}
    assert [target.file_type for target in BatchWorkflow({"1": node}, client).inputs] == ["video"]


def test_text_of_cached_loader_reaches_every_result(harness):
    harness.add_camera_nodes()
    del harness.graph["save"]
    save(orbit(7), harness.directory / "orbit.json")
    harness.write_manifest("camera,format\norbit.json,json\norbit.json,glb\n")
    harness.run_batch()
    assert harness.run_batch().stdout.startswith("2 done (2 earlier)")
    for row in harness.read_report():
        text = (harness.output_directory / row["folder"] / "report.txt").read_text()
        assert text.startswith("Cameras:\n")
        assert "7 cameras" in text
        assert "7 cameras" in row["report"]


def test_scores_stay_numbers_and_text_stays_text(harness, monkeypatch):
    original_get_outputs = ComfyClient.get_outputs
    scores = {"rotation": 1.5, "drift": -2e-7, "unknown": math.nan, "label": "=1+1"}

    def get_outputs(self, prompt_id):
        ui_output = {"text": ["first\n- second;=1+1"], "scores": [scores]}
        return original_get_outputs(self, prompt_id) | {"blur": ui_output}

    monkeypatch.setattr(ComfyClient, "get_outputs", get_outputs)
    harness.graph["blur"]["_meta"]["title"] = "=Check"
    harness.write_image("a.png", 10)
    harness.write_manifest("image\na.png\n")
    assert harness.run_batch().exit_status == 0
    (row,) = harness.read_report()
    assert list(row.items())[-3:] == [
        ("'=Check.rotation", "1.5"),
        ("'=Check.drift", "-2e-07"),
        ("report", "'=Check: first | - second;'=1+1"),
    ]
    assert harness.read_record(row)["scores"] == {"=Check.rotation": 1.5, "=Check.drift": -2e-7}
