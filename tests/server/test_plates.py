"""A clip and a photo through a real server, from the stock loaders to the saved file."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from support.videos import get_beep_time, get_flash_time, read_video, write_video
from wanview.comfy_client.local_server import run_local_server


def make_node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs}


def make_plate_graph(filename, megapixels):
    """Build a graph that conforms the frames of a clip to itself, in place of a render."""
    save_options = {"filename_prefix": "plate", "format": "auto", "codec": "auto"}
    return {
        "load": make_node("LoadVideo", file=filename),
        "clip": make_node("WanViewClip", video=["load", 0], megapixels=megapixels),
        "conform": make_node("WanViewConformVideo", images=["clip", 2], source=["load", 0], crf=16),
        "save": make_node("SaveVideo", video=["conform", 0], **save_options),
    }


def get_peak_gibibytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 2**20


def assert_round_trip(server, size, megapixels):
    times = [index / 24 for index in range(120)]
    write_video(server.base_directory / "input" / "plate.mp4", size=size, times=times)
    (saved,) = server.run_workflow(make_plate_graph("plate.mp4", megapixels))["save"]["images"]
    result = read_video(server.base_directory / "output" / saved["filename"])
    assert result.frames.shape == (120, *size[::-1], 3)
    assert result.times == pytest.approx(np.array(times))
    sync_error = get_beep_time(result) - get_flash_time(result)
    print(f"The beep is {1000 * sync_error:.2f} ms after the flash.")
    assert abs(sync_error) < 3e-3


def test_clip_returns_with_its_size_length_rate_and_audio(server):
    assert_round_trip(server, (320, 180), megapixels=0.01)


@pytest.mark.skipif(not os.environ.get("WANVIEW_TEST_EVERYTHING"), reason="starts its own server")
def test_hd_clip_is_never_held_at_full_size(tmp_path):
    with run_local_server(tmp_path) as server:
        idle = get_peak_gibibytes(server)
        assert_round_trip(server, (1920, 1080), megapixels=0.45)
        peak = get_peak_gibibytes(server)
    print(f"The server's peak memory grew from {idle:.2f} to {peak:.2f} GiB.")
    assert peak - idle < 1.4  # half of the frames at full size in float32


@pytest.mark.parametrize(
    "inputs", [{"file": "phone/a.jpg"}, {"file": "", "image": ["load", 0], "mask": ["load", 1]}]
)
def test_photo_reads_exif_from_its_file_or_through_load_image(server, inputs):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.FocalLengthIn35mmFilm: 77}
    directory = server.base_directory / "input" / "phone"
    directory.mkdir(exist_ok=True)
    Image.new("RGB", (60, 80)).save(directory / "a.jpg", exif=exif)
    widgets = {"focal_length": 0, "subject_x": -1, "subject_y": -1, "subject_distance": 0}
    graph = {
        "load": make_node("LoadImage", image="phone/a.jpg"),
        "photo": make_node("WanViewPhoto", mask_marks="auto", megapixels=2, **widgets, **inputs),
        "show": make_node("PreviewAny", source=["photo", 3]),
    }
    assert "77.0 mm (read)" in server.run_workflow(graph)["show"]["text"][0]
