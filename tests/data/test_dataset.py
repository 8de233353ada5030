"""Writing, reading and checking datasets."""

import json
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from support.dataset_fixtures import measure_color_error, save_video
from wanview.camera import orbit
from wanview.training.data.clip_readers import ImageSequenceReader, VideoSegmentReader, open_video
from wanview.training.data.dataset import Dataset, SceneExistsError, write_scene
from wanview.training.data.scene import Clip, DataError, FrameBatch, Scene
from wanview.training.data.synthetic.procedural import ProceduralDataset

LAYOUT_1_SAMPLE = Path(__file__).parent / "samples" / "layout-1"


def make_random_scene(seed=0, frame_count=3, size=(7, 5), name="noise"):
    generator = torch.Generator().manual_seed(seed)
    values = torch.rand(frame_count, *size[::-1], 7, generator=generator)
    alpha = (values[..., 0] * 2 - 0.5).clamp(0, 1)
    rgb = 1 - values[..., 1:4] * alpha[..., None]
    normals = F.normalize(values[..., 4:] - 0.5, dim=-1) * (alpha > 0)[..., None]

    def read_frames(indices):
        return FrameBatch(*(tensor[list(indices)] for tensor in (rgb, alpha, normals)))

    clip = Clip("orbit", orbit(frame_count, 4.0, 30.0, size), read_frames)
    return Scene(
        name,
        (clip,),
        static=True,
        subject_distance=4.0,
        version=str(seed),
        caption="Noise, état pur",
    )


def edit_manifest(scene_directory, mutate):
    path = scene_directory / "scene.json"
    manifest = json.loads(path.read_text())
    mutate(manifest)
    path.write_text(json.dumps(manifest))


def get_first_frame(manifest):
    return manifest["clips"][0]["frames"][0]


@pytest.fixture
def sample_dataset(tmp_path):
    """The root of a writable copy of `LAYOUT_1_SAMPLE`."""
    return Path(shutil.copytree(LAYOUT_1_SAMPLE, tmp_path / "sample"))


@pytest.fixture(scope="module")
def indexed_video(tmp_path_factory):
    """A video whose frame n has the brightness 10 * n."""
    path = tmp_path_factory.mktemp("video") / "indexed.mp4"
    save_video(path, [np.full((16, 16, 3), 10 * index, np.uint8) for index in range(23)])
    return open_video(path)


@given(st.integers(0, 999), st.integers(1, 4), st.tuples(st.integers(1, 9), st.integers(1, 9)))
def test_scene_round_trips_within_8_bit_precision(tmp_path_factory, seed, frame_count, size):
    root = tmp_path_factory.mktemp("dataset")
    scene = make_random_scene(seed, frame_count, size)
    write_scene(root, scene)
    (stored,) = Dataset(root)
    indices = [frame_count - 1, 0, 0]
    expected = scene.clips[0].read(indices)
    actual = stored.clips[0].read(indices)
    assert (actual.rgb - expected.rgb).abs().max() <= 1.01 / 255
    assert (actual.alpha - expected.alpha).abs().max() <= 0.51 / 255
    assert (actual.normals - expected.normals).norm(dim=-1).max() < 0.007  # 0.4 degrees
    for field in ("c2w", "intrinsics", "times"):
        assert torch.equal(
            getattr(stored.clips[0].cameras, field), getattr(scene.clips[0].cameras, field)
        )
    assert (stored.caption, stored.static, stored.subject_distance) == (scene.caption, True, 4.0)


def test_layout_1_dataset_loads_and_passes_check(data_command):
    ball, wall = Dataset(LAYOUT_1_SAMPLE)
    frames = ball.clips[0].read([0])
    assert frames.alpha[0, 8, 8] == 1
    assert frames.alpha[0, 0, 0] == 0
    assert frames.normals[0, 7:9, 7:9].mean((0, 1)).tolist() == pytest.approx([0, -1, 0], abs=0.03)
    assert (ball.caption, ball.static, wall.static, wall.metric) == ("A ball.", True, False, True)
    assert measure_color_error(wall.clips[0]) < 0.02
    result = data_command("check", LAYOUT_1_SAMPLE)
    assert result.status == 0
    assert result.counts == {
        "scenes": 2,
        "clips": 2,
        "frames": 5,
        "moving": 1,
        "metric": 1,
        "captioned": 1,
        "with_normals": 1,
        "failed": 0,
    }


def test_write_scene_does_not_overwrite(tmp_path):
    write_scene(tmp_path, make_random_scene(0))
    version = Dataset(tmp_path)[0].version
    with pytest.raises(SceneExistsError, match="already exists"):
        write_scene(tmp_path, make_random_scene(1))
    assert Dataset(tmp_path)[0].version == version


def test_write_scene_fails_if_concurrent_writer_finishes_first(tmp_path):
    scene = make_random_scene(0)

    def read_after_competing_write(indices):
        write_scene(tmp_path, replace(make_random_scene(1), caption="first"))
        return scene.clips[0].read(indices)

    slow_clip = replace(scene.clips[0], read=read_after_competing_write)
    with pytest.raises(SceneExistsError):
        write_scene(tmp_path, replace(scene, clips=(slow_clip,)))
    assert [path.name for path in tmp_path.iterdir()] == ["noise"]
    assert Dataset(tmp_path)[0].caption == "first"


@pytest.mark.parametrize(
    ("frames", "expected_message"),
    [
        (FrameBatch(torch.full((3, 5, 7, 3), torch.nan)), "NaN"),
        (FrameBatch(torch.zeros(3, 7, 5, 3)), "shape"),
        (FrameBatch(torch.zeros(3, 5, 7, 3), torch.zeros(3, 5, 7)), "over white"),
    ],
)
def test_write_scene_leaves_no_files_for_invalid_frames(tmp_path, frames, expected_message):
    scene = make_random_scene()
    invalid_clip = Clip("invalid", scene.clips[0].cameras, lambda _: frames)
    with pytest.raises(DataError, match=expected_message):
        write_scene(tmp_path, replace(scene, clips=(*scene.clips, invalid_clip)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["", "../out", ".hidden", "a:b"])
def test_write_scene_rejects_non_portable_name(tmp_path, name):
    with pytest.raises(DataError, match="not a portable directory name"):
        write_scene(tmp_path, make_random_scene(name=name))


def test_procedural_render_needs_no_extras_and_resumes_after_crash(data_command):
    script = """
import os, sys
sys.modules.update(av=None, trimesh=None, moderngl=None, kornia=None, transformers=None)
from wanview.cli import main
from wanview.training.data import dataset
assert main(["data", "render", *sys.argv[1:], "--procedural", "1"]) == 0
dataset.Dataset("dataset")[0].clips[0].read([0])
write_clip = dataset.write_clip
dataset.write_clip = lambda *args, **kwargs: (write_clip(*args, **kwargs), os._exit(9))
main(["data", "render", *sys.argv[1:], "--procedural", "2"])
"""
    options = ["--out", "dataset", "--frames", "3", "--size", "16"]
    assert subprocess.run([sys.executable, "-I", "-c", script, *options]).returncode == 9
    check = data_command("check", "dataset")
    assert (check.status, check.counts["scenes"]) == (0, 1)
    assert "unfinished" in check.stderr
    rerun = data_command("render", *options, "--procedural", 2)
    assert rerun.counts == {"written": 1, "kept": 1, "failed": 0}
    expected = ProceduralDataset(count=2, size=(16, 16), frames=3)[1].clips[3].read([2])
    actual = Dataset("dataset")[1].clips[3].read([2])
    assert (actual.rgb - expected.rgb).abs().max() <= 1.01 / 255


def test_render_rerun_with_other_settings_fails_and_keeps_scene(data_command):
    arguments = ["render", "--procedural", 1, "--out", "dataset", "--frames", 2]
    assert data_command(*arguments, "--size", 8).status == 0
    rerun = data_command(*arguments, "--size", 16)
    assert rerun.status == 1
    assert "other settings" in rerun.stderr
    assert Dataset("dataset")[0].clips[0].cameras.size == (8, 8)


def test_render_shards_partition_scenes(data_command):
    arguments = ["render", "--procedural", 5, "--out", "dataset", "--frames", 1, "--size", 8]
    results = [data_command(*arguments, "--shard", shard) for shard in ("0/2", "1/2")]
    assert [result.counts["written"] for result in results] == [3, 2]
    expected_names = [scene.name for scene in ProceduralDataset(count=5)]
    assert [scene.name for scene in Dataset("dataset")] == expected_names


def test_scene_version_tracks_images_and_cameras_but_not_caption(sample_dataset):
    scene_directory = sample_dataset / "ball"
    versions = [Dataset(sample_dataset)[0].version]
    (scene_directory / "caption.txt").write_bytes(b"\xef\xbb\xbfA round\r\nball.\r\n")
    assert Dataset(sample_dataset)[0].version == versions[0]
    assert Dataset(sample_dataset)[0].caption == "A round ball."
    Image.new("RGB", (16, 16)).save(next(scene_directory.rglob("*.png")))
    versions.append(Dataset(sample_dataset)[0].version)
    edit_manifest(
        scene_directory, lambda manifest: manifest["clips"][0]["frames"][1].update(time=9)
    )
    versions.append(Dataset(sample_dataset)[0].version)
    assert len(set(versions)) == 3


def test_dataset_retains_only_scene_names_in_memory(tmp_path):
    scene_directory = write_scene(tmp_path, make_random_scene(frame_count=2))
    for index in range(200):
        (tmp_path / f"copy-{index}").symlink_to(scene_directory)
    Dataset(tmp_path)[0]  # warms up any lazy initialization
    tracemalloc.start()
    dataset = Dataset(tmp_path)
    assert sum(len(scene.clips) for scene in dataset) == 201
    package_filter = tracemalloc.Filter(inclusive=True, filename_pattern="*/training/data/*")
    snapshot = tracemalloc.take_snapshot().filter_traces([package_filter])
    tracemalloc.stop()
    assert sum(trace.size for trace in snapshot.traces) < 201 * 100
    assert pickle.loads(pickle.dumps(dataset))[-1].name == "noise"


@pytest.mark.parametrize(
    ("mutate", "expected_message"),
    [
        (lambda manifest: manifest.update(layout=2, novelty=1), "Update WanView"),
        (lambda manifest: manifest.update(statik=manifest.pop("static")), "statik"),
        (lambda manifest: manifest.update(subject_distance=0), "subject_distance"),
        (lambda manifest: get_first_frame(manifest).pop("normals"), "all or none"),
        (
            lambda manifest: get_first_frame(manifest).update(rgb="../wall/x.png"),
            "inside the scene",
        ),
        (lambda manifest: get_first_frame(manifest).update(rgb="gone.png"), "gone.png is missing"),
        (lambda manifest: get_first_frame(manifest).update(time=99), "`time` decreases"),
        (lambda manifest: get_first_frame(manifest)["c2w"][0].__setitem__(0, 2), "not rigid"),
        (
            lambda manifest: get_first_frame(manifest).update(normals="orbit/normals/000001.png"),
            "face away",
        ),
        (lambda manifest: manifest["clips"][0].update(size=[16, 18]), "camera is 16x18"),
    ],
)
def test_check_reports_invalid_scene_and_continues(
    data_command, sample_dataset, mutate, expected_message
):
    edit_manifest(sample_dataset / "ball", mutate)
    status, counts, stderr = data_command("check", sample_dataset)
    assert (status, counts["scenes"], counts["failed"]) == (1, 1, 1)
    assert stderr.startswith("ball: ")
    assert expected_message in stderr


@pytest.mark.parametrize("pattern", ["*.png", "*.mp4", "scene.json"])
def test_check_reports_truncated_file(data_command, sample_dataset, pattern):
    path = max(sample_dataset.rglob(pattern))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = data_command("check", sample_dataset)
    assert result.status == 1
    assert str(path) in result.stderr


def test_check_explains_invalid_dataset_root(data_command):
    assert "is not a directory" in data_command("check", "missing").stderr
    assert "contains no scene" in data_command("check", ".").stderr
    assert "parent directory" in data_command("check", LAYOUT_1_SAMPLE / "ball").stderr


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA", "CMYK", "I;16"])
def test_image_reader_converts_every_mode_to_rgb(tmp_path, mode):
    image = Image.new("L", (4, 3), 102).convert(mode)
    if mode == "I;16":
        image = Image.fromarray(np.full((3, 4), 102 * 257, np.uint16))
    path = tmp_path / ("gray.tif" if mode == "CMYK" else "gray.png")
    image.save(path)
    frames = ImageSequenceReader((4, 3), [path])([0])
    assert frames.rgb.flatten().tolist() == pytest.approx([0.4] * 36)


@given(st.lists(st.integers(0, 22), min_size=1, max_size=8))
def test_video_readers_return_requested_frames_in_any_order(indexed_video, indices):
    assert [round(image.mean() / 10) for image in indexed_video.read_frames(indices)] == indices
    segment_indices = [index // 2 for index in indices]
    frames = VideoSegmentReader(indexed_video, range(0, 23, 2))(segment_indices)
    brightness = frames.rgb.mean((1, 2, 3)) * 255
    assert (brightness / 20).round().tolist() == segment_indices
