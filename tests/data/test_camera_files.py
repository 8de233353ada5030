"""`camera.load` on the camera formats of public datasets."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from support.dataset_fixtures import make_poses, save_llff, save_realestate, save_unreal
from wanview.camera import CameraError, load

POSES = make_poses(3)
TIMESTAMPS = [100_000, 150_000, 250_000]
WRITERS = {
    "clip.txt": lambda path, poses: save_realestate(path, poses, TIMESTAMPS),
    "poses_bounds.npy": save_llff,
    "renamed.json": lambda path, poses: save_unreal(path, {"cam01": poses}),
    "clip.npz": lambda path, poses: np.savez(
        path, camera2world=poses[:, :3], timestamps=TIMESTAMPS
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@given(seed=st.integers(0, 999))
def test_load_round_trips_random_poses(tmp_path_factory, name, seed):
    rng = np.random.default_rng(seed)
    poses = POSES.copy()
    poses[:, :3, :3] = Rotation.random(3, rng).as_matrix()
    poses[:, :3, 3] = rng.normal(size=(3, 3))
    path = tmp_path_factory.mktemp("poses") / name
    WRITERS[name](path, poses)
    assert load(path).c2w.numpy() == pytest.approx(poses, abs=1e-5)


@pytest.mark.parametrize("name", WRITERS)
@given(fraction=st.floats(0, 0.999), byte=st.none() | st.integers(0, 255))
def test_load_raises_only_camera_error_for_corrupt_file(tmp_path_factory, name, fraction, byte):
    path = tmp_path_factory.mktemp("poses") / name
    WRITERS[name](path, POSES)
    content = path.read_bytes()
    offset = int(fraction * len(content))
    tail = b"" if byte is None else bytes([byte]) + content[offset + 1 :]
    path.write_bytes(content[:offset] + tail)
    try:
        assert len(load(path)) <= 3
    except CameraError as error:
        assert str(error).startswith(name)


@pytest.mark.parametrize(
    "rewrite_text",
    [
        lambda text: text,
        lambda text: text.partition("\n")[2],
        lambda text: "\n" + text.partition("\n")[2],
        lambda text: "\ufeff" + text.partition("\n")[2].replace("\n", "\r\n\r\n"),
        lambda text: "2024 shot 3, take 1\n" + text.replace(" ", "\t"),
        lambda text: text.replace(" ", ", "),
    ],
    ids=["original", "no header", "blank header", "windows", "title and tabs", "commas"],
)
def test_realestate10k_accepts_header_and_separator_variants(tmp_path, rewrite_text):
    path = tmp_path / "clip.txt"
    save_realestate(path, POSES, TIMESTAMPS)
    path.write_bytes(rewrite_text(path.read_text()).encode())
    cameras = load(path, (96, 64))
    assert cameras.c2w.numpy() == pytest.approx(POSES, abs=1e-8)
    assert cameras.intrinsics[0].tolist() == pytest.approx([80, 80, 48, 32])
    assert cameras.times.tolist() == pytest.approx([0, 0.05, 0.15])


def test_realestate10k_defaults_missing_size_and_timestamps(tmp_path):
    path = tmp_path / "clip.txt"
    save_realestate(path, POSES, [0, 0, 0])
    assert load(path).size == (1280, 853)
    assert load(path).fps == 16
    path.write_text(path.read_text().replace("0.000000000 0.000000000", "960 640", 1))
    assert load(path).size == (960, 640)


@pytest.mark.parametrize(("old", "new"), [(" 0.5000", ""), (".", ",")])
def test_realestate10k_does_not_parse_corrupt_first_row_as_header(tmp_path, old, new):
    path = tmp_path / "clip.txt"
    save_realestate(path, POSES, TIMESTAMPS, header="")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(CameraError, match="Line 2"):
        load(path)


def test_recammaster_selects_camera_by_name_or_number(tmp_path):
    path = tmp_path / "f50_aperture2.4" / "camera_extrinsics.json"
    save_unreal(path, {"cam01": POSES, "cam10": POSES[::-1]})
    with pytest.raises(CameraError, match="cam01, cam10"):
        load(path)
    first_x = [load(path, camera=camera).positions[0, 0] for camera in (1, "01", "cam10", 10)]
    assert first_x == [0, 0, 0.2, 0.2]
    assert load(path, camera=1).intrinsics[0, 0] == pytest.approx(1280 * 50 / 23.76)
    frames = json.loads(path.read_text())
    del frames["frame1"]
    path.write_text(json.dumps(frames))
    with pytest.raises(CameraError, match="frame1 is missing"):
        load(path, camera=1)


def test_recammaster_presets_move_in_documented_directions(real_data):
    def load_last_pose(camera):
        cameras = load(real_data / "cameras/recammaster/camera_extrinsics.json", camera=camera)
        return cameras.relative_to(cameras).c2w[-1]

    assert load_last_pose(1)[0, 2].asin().rad2deg() == pytest.approx(20, abs=0.5)  # pan right
    assert load_last_pose(3)[1, 2].asin().rad2deg() == pytest.approx(-10, abs=0.5)  # tilt up
    assert load_last_pose(5)[:3, 3].tolist() == pytest.approx([0, 0, 2], abs=0.05)  # dolly in
    assert load_last_pose(7)[1, 3] == pytest.approx(-1, abs=0.05)  # translate up
    assert load_last_pose(9)[0, 3] < 0 < load_last_pose(9)[0, 2]  # arc left, panning right


def test_load_reads_real_realestate10k_and_llff_files(real_data):
    house = load(real_data / "cameras/re10k/0bf152ef84195293.txt")
    assert len(house) == 16
    assert house.size == (1280, 720)
    assert house.times[1] == pytest.approx(8 * 1001 / 30_000, abs=1e-5)
    llff_path = real_data / "cameras/llff/poses_bounds.npy"
    rows = np.load(llff_path)
    cameras = load(llff_path)
    assert len(cameras) == len(rows)
    assert rows[:, 15].min() < cameras.subject_distance < rows[:, 16].max()
    assert torch.equal(cameras.intrinsics[:, 0], torch.tensor(rows[:, 14]))
