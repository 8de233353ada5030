"""`wanview data import` on incomplete solves, unusual video encodings and modified sources."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from PIL import Image

from support.dataset_fixtures import (
    make_poses,
    measure_color_error,
    render_images,
    save_colmap,
    save_transforms,
    save_video,
)
from wanview.training.data.dataset import Dataset

SOURCES = Path(__file__).with_name("samples") / "sources"
OPTIONS = ("--out", "dataset", "--subject-distance", 4)
POSES = make_poses()


@pytest.fixture
def import_clip(data_command):
    """A function that imports one scene, and returns its first clip and the command's stderr."""

    def run_import(kind, source):
        result = data_command("import", kind, source, *OPTIONS)
        assert result.counts == {"written": 1, "kept": 0, "failed": 0}, result.stderr
        assert data_command("check", "dataset").status == 0
        return Dataset("dataset")[0].clips[0], result.stderr

    return run_import


def save_solved_video(indices):
    """Save a video of every pose, and a COLMAP model of only the frames at `indices`."""
    save_video(Path("source/clip.mp4"), render_images(POSES))
    names = [f"{index + 1:04}.png" for index in indices]
    save_colmap(Path("source/clip"), POSES[indices], names, ["PINHOLE 96 64 80 80 48 32"])


@pytest.mark.parametrize(
    ("kind", "name", "frame_count", "expected_message"),
    [
        ("capture", "two_models", 8, ""),
        ("capture", "lost_pose", 4, "no finite pose, such as 2"),
        ("video", "gap", 4, "no camera, such as index 2"),
        ("video", "trimmed", 10, ""),
        ("video", "vggt_video", 5, ""),
    ],
)
def test_import_keeps_every_posed_frame(import_clip, kind, name, frame_count, expected_message):
    clip, stderr = import_clip(kind, SOURCES / name)
    assert len(clip.cameras) == frame_count
    assert expected_message in stderr


def test_video_pairs_frames_with_cameras_across_gaps(import_clip):
    save_solved_video([0, 1, 4, 5])
    clip, _ = import_clip("video", "source")
    assert measure_color_error(clip) < 0.013
    assert (clip.cameras.times * 30).round().tolist() == [0, 1, 4, 5]


def test_video_skips_frames_without_finite_pose(import_clip):
    save_video(Path("source/clip.mp4"), render_images(POSES))
    poses = POSES.copy()
    poses[[0, 3], :3] = np.nan
    names = [f"{letter}.png" for letter in "abcdef"]
    save_transforms(Path("source/clip.json"), poses, names, w=96, h=64, fl_x=80)
    clip, _ = import_clip("video", "source")
    assert len(clip.cameras) == 4
    assert measure_color_error(clip) < 0.013


def test_video_imports_avi_without_b_frames(import_clip):
    save_colmap(Path("source/clip"), POSES, list("abcdef"), ["PINHOLE 96 64 80 80 48 32"])
    with av.open("source/clip.avi", "w") as container:
        stream = container.add_stream("ffv1", 30, width=96, height=64, pix_fmt="bgr0")
        for image in render_images(POSES):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())
    assert measure_color_error(import_clip("video", "source")[0]) < 0.002


def test_video_rejects_avi_with_b_frames_by_name(data_command):
    assert "AVI file with B" in data_command("import", "video", SOURCES / "avi", *OPTIONS).stderr


def test_video_rejects_solve_with_ambiguous_first_frame(data_command):
    save_solved_video([1, 2, 3, 4, 5])
    assert "omitted the first or last" in data_command("import", "video", "source", *OPTIONS).stderr


@pytest.mark.parametrize("name", ["anamorphic", "anamorphic_sized"])
def test_anamorphic_video_is_stored_with_square_pixels(import_clip, name):
    clip, _ = import_clip("video", SOURCES / name)
    assert clip.cameras.size == (64, 36)
    assert clip.cameras.intrinsics[0].tolist() == pytest.approx([64, 64, 32, 18], abs=1e-3)


@pytest.mark.parametrize("name", ["pq", "hlg"])
def test_hdr_video_is_converted_to_sdr(import_clip, name):
    pixels = import_clip("video", SOURCES / name)[0].read([0]).rgb[0] * 255
    assert pixels[24, 56].min() > 235
    assert pixels[24, 8].tolist() == pytest.approx([220, 40, 40], abs=35)


def test_mirrored_video_stays_upright(import_clip):
    pixels = import_clip("video", SOURCES / "mirrored")[0].read([0]).rgb[0]
    assert pixels[1].min() > 0.85
    assert pixels[24, -8].argmax() == 0


def test_capture_applies_color_profile(import_clip):
    pixel = import_clip("capture", SOURCES / "p3")[0].read([0]).rgb[0, 4, 4] * 255
    torch.testing.assert_close(pixel, torch.tensor([218.0, 69, 51]), atol=2, rtol=0)


def test_rerun_detects_modified_image_but_accepts_copied_source(data_command):
    assert data_command("import", "capture", SOURCES / "two_models", *OPTIONS).status == 0
    shutil.copytree(SOURCES / "two_models", "two_models", copy_function=shutil.copyfile)
    assert data_command("import", "capture", "two_models", *OPTIONS).counts["kept"] == 1
    with Image.open("two_models/images/3.png") as image:
        Image.new("RGB", image.size, "teal").save("two_models/images/3.png")
    result = data_command("import", "capture", "two_models", *OPTIONS)
    assert result.counts == {"written": 0, "kept": 0, "failed": 1}
    assert "changed after" in result.stderr
