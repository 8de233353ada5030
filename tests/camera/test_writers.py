"""Every writer, checked with WanView's readers and with third-party readers."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pycolmap
import pytest
import torch
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from torch.testing import assert_close

from support.camera_files import OPENCV_TO_OPENGL, make_random_cameras, save_in_format
from wanview.camera import CameraError, load, orbit, save
from wanview.camera.formats.conventions import convert_to_y_up
from wanview.camera.formats.writer import WRITERS
from wanview.camera.geometry.poses import make_orbit_poses

FOV_ONLY_FORMATS = ("glb", "gltf", "chan")


@pytest.mark.parametrize("format", WRITERS)
@given(seed=st.integers(0, 9999), count=st.integers(1, 6))
def test_round_trip_preserves_random_cameras(tmp_path_factory, format, seed, count):
    cameras = make_random_cameras(seed, count, centered=format in (*FOV_ONLY_FORMATS, "usda"))
    loaded = load(save_in_format(tmp_path_factory.mktemp("output"), cameras, format))
    tolerance = 1e-5 if format in ("glb", "gltf", "usda") else 1e-11  # these use float32
    assert loaded.size == cameras.size
    assert_close(loaded.c2w, cameras.c2w, atol=tolerance, rtol=0)
    assert_close(loaded.intrinsics, cameras.intrinsics, atol=0, rtol=tolerance)
    if not format.startswith("colmap"):
        assert_close(loaded.times, cameras.times, atol=1e-6, rtol=0)
    if format in ("json", "transforms", "glb", "gltf"):
        assert loaded.subject_distance == 3.5


@pytest.mark.parametrize("format", FOV_ONLY_FORMATS)
def test_round_trip_preserves_poses_at_poles_and_over_full_revolutions(tmp_path, format):
    angles = torch.arange(0, 730, 10.0)
    c2w = make_orbit_poses(angles, angles, 4.0)
    cameras = replace(orbit(len(angles)), c2w=c2w)
    assert_close(load(save_in_format(tmp_path, cameras, format)).c2w, c2w, atol=1e-6, rtol=0)


@pytest.mark.parametrize("format", ["json", "transforms", "colmap"])
def test_round_trip_preserves_numeric_and_special_character_names(tmp_path, format):
    names = ("0007", "1e5", 'a "b", #c.jpg', "été/影 1.png", "z//\\n")
    cameras = replace(make_random_cameras(0), names=names)
    loaded = load(save_in_format(tmp_path, cameras, format))
    assert_close(loaded.c2w[[loaded.names.index(name) for name in names]], cameras.c2w)


@pytest.mark.parametrize("format", ["json", "transforms", "realestate10k"])
def test_round_trip_preserves_repeated_timestamps(tmp_path, format):
    cameras = replace(make_random_cameras(0), times=torch.tensor([0, 0.5, 0.5, 0.5, 1]))
    assert_close(load(save_in_format(tmp_path, cameras, format)).times, cameras.times)


def test_json_version_1_loads_and_newer_version_is_rejected(tmp_path):
    sample_path = Path(__file__).parent / "samples" / "cameras_v1.json"
    cameras = load(sample_path)
    assert cameras.size == (64, 48)
    assert cameras.subject_distance == 4
    assert cameras.names == ("a", "b")
    assert cameras.times.tolist() == [1, 1.5]
    projections = cameras.project(torch.tensor([[0.0, 0, 1]]))[:, 0]
    assert projections.tolist() == [[32, 24 - 20, 4], [30, 25 - 15, 4]]
    newer_path = tmp_path / "newer.json"
    newer_path.write_text(sample_path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(CameraError, match=r"version is 2.*Update"):
        load(newer_path)


@pytest.mark.parametrize("format", ["colmap", "colmap-text"])
def test_colmap_output_projects_identically_in_pycolmap(tmp_path, format):
    cameras = make_random_cameras(1)
    point = np.array([0.3, -2, 1])
    reconstruction = pycolmap.Reconstruction(save_in_format(tmp_path, cameras, format))
    for index, expected in enumerate(cameras.project(torch.tensor(point[None]))[:, 0].numpy()):
        image = reconstruction.find_image_with_name(f"{index:06d}.png")
        x, y, depth = image.camera.calibration_matrix() @ (image.cam_from_world() * point)
        assert [x / depth, y / depth, depth] == pytest.approx(expected)


def test_glb_output_has_same_camera_in_trimesh(tmp_path):
    cameras = make_random_cameras(2, centered=True)
    scene = trimesh.load_scene(save_in_format(tmp_path, cameras, "glb"))
    c2w = scene.camera_transform @ OPENCV_TO_OPENGL
    assert c2w == pytest.approx(cameras.c2w[0].numpy(), abs=1e-6)
    expected_fov = 2 * np.arctan(cameras.size[1] / 2 / float(cameras.intrinsics[0, 1]))
    assert scene.camera.fov[1] == pytest.approx(np.degrees(expected_fov))


def test_realestate10k_output_parses_as_in_cameractrl(tmp_path):
    """Parse as CameraCtrl does: skip one line, and split the others at single spaces."""
    cameras = make_random_cameras(3)
    lines = save_in_format(tmp_path, cameras, "realestate10k").read_text().splitlines()[1:]
    rows = np.array([line.split(" ") for line in lines], float)
    assert rows[:, 7:].reshape(-1, 3, 4) == pytest.approx(np.linalg.inv(cameras.c2w)[:, :3])
    assert rows[:, 1:5] * (cameras.size * 2) == pytest.approx(cameras.intrinsics.numpy())


def test_chan_output_has_zxy_order_and_unwrapped_angles(tmp_path):
    cameras = convert_to_y_up(orbit(40, elevation_amplitude=30, sweep=700))
    path = save_in_format(tmp_path, cameras, "chan")
    header = path.read_text().splitlines()[0]
    assert len(header.split()) < 4  # Nuke skips only lines of fewer than four words
    rows = np.loadtxt(path)
    x, y, z = (
        Rotation.from_rotvec(np.outer(rows[:, 4 + axis], np.eye(3)[axis]), degrees=True)
        for axis in range(3)
    )
    opengl_c2w = cameras.c2w.numpy() @ OPENCV_TO_OPENGL
    assert (y * x * z).as_matrix() == pytest.approx(opengl_c2w[:, :3, :3])
    assert rows[-1, 5] - rows[0, 5] == pytest.approx(700)
    assert rows[:, 0].tolist() == list(range(1, 41))


def test_transforms_output_omits_top_level_intrinsics_for_zoom(tmp_path):
    # In nerfstudio, top-level intrinsics would override those of the frames.
    path = save_in_format(tmp_path, make_random_cameras(0), "transforms")
    assert "fl_x" not in json.loads(path.read_text())


@pytest.mark.parametrize("format", FOV_ONLY_FORMATS)
def test_save_rejects_large_principal_point_offset_and_notes_small_one(tmp_path, format):
    path = tmp_path / f"shot.{format}"
    with pytest.raises(CameraError, match=r"frame 0 by 50\.0 pixels"):
        save(orbit(3).crop(50, 0, (448, 448)), path)
    assert not path.exists()
    notes = save(orbit(3).crop(2, 0, (448, 448)), path)
    assert "2.00 pixels" in " ".join(notes)


@given(seed=st.integers(0, 999), elevation=st.floats(-70, 70))
def test_convert_to_y_up_finds_up_axis_in_any_axis_aligned_world(seed, elevation):
    cube_rotations = Rotation.create_group("O")
    world_transform = torch.eye(4)
    world_transform[:3, :3] = torch.from_numpy(cube_rotations[seed % 24].as_matrix())
    z_up_cameras = orbit(8, elevation=elevation)
    y_up_cameras = convert_to_y_up(z_up_cameras.transform(world_transform))
    assert_close(y_up_cameras.positions[:, 1], z_up_cameras.positions[:, 2])


@pytest.mark.parametrize(
    ("file_name", "expected_prefix"),
    [
        ("cameras.JSON", b'{\n  "format"'),
        ("transforms_train.json", b'{\n  "camera_model"'),
        ("cameras.txt", b"WanView\n"),
        ("a.GLB", b"glTF"),
        ("a.chan", b"#WanView"),
    ],
)
def test_save_infers_format_from_file_name(tmp_path, file_name, expected_prefix):
    path = tmp_path / "new" / file_name
    save(orbit(3), path)
    assert path.read_bytes().startswith(expected_prefix)
    assert len(load(path)) == 3
    with pytest.raises(CameraError, match="exists"):
        save(orbit(3), path, overwrite=False)


def test_save_rejects_unknown_suffix_and_format(tmp_path):
    with pytest.raises(CameraError, match=r"does not write \.fbx"):
        save(orbit(3), tmp_path / "a.fbx")
    with pytest.raises(CameraError, match="format must be one of json"):
        save(orbit(3), tmp_path / "a.json", "yaml")


@pytest.mark.parametrize("write_method", ["write_text", "write_binary"])
def test_save_never_overwrites_colmap_reconstruction(tmp_path, write_method):
    reconstruction = pycolmap.synthesize_dataset(pycolmap.SyntheticDatasetOptions())
    getattr(reconstruction, write_method)(tmp_path)
    original_files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(CameraError, match="another model"):
        save(orbit(3), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == original_files
