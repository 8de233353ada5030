"""The COLMAP reader, against pycolmap."""

import numpy as np
import pycolmap
import pytest
import torch
from torch.testing import assert_close

from wanview.camera import CameraError, load, read


def make_reconstruction(model="PINHOLE", parameters=(900, 880, 500, 390), rig_count=1):
    pycolmap.set_random_seed(0)
    options = pycolmap.SyntheticDatasetOptions(
        num_rigs=rig_count,
        num_cameras_per_rig=1,
        num_frames_per_rig=4,
        num_points3D=20,
        camera_model_id=getattr(pycolmap.CameraModelId, model),
        camera_params=list(parameters),
    )
    return pycolmap.synthesize_dataset(options)


def assert_matches_pycolmap(cameras, reconstruction):
    """Assert that points project to the same pixels and depths, ignoring lens distortion."""
    images = {image.name: image for image in reconstruction.images.values()}
    assert sorted(cameras.names) == sorted(images)
    points = np.random.default_rng(0).normal(size=(5, 3))
    projections = cameras.project(torch.from_numpy(points))
    for name, actual in zip(cameras.names, projections, strict=True):
        camera = images[name].camera
        camera_points = images[name].cam_from_world() * points
        pixels = (camera_points @ camera.calibration_matrix().T) / camera_points[:, 2:]
        expected = torch.from_numpy(np.c_[pixels[:, :2], camera_points[:, 2]])
        assert_close(actual, expected, rtol=1e-5, atol=1e-5)
        assert cameras.size == (camera.width, camera.height)


@pytest.mark.parametrize("write_method", ["write_text", "write_binary"])
@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("SIMPLE_PINHOLE", (900, 500, 390)),
        ("PINHOLE", (900, 880, 500, 390)),
        ("SIMPLE_RADIAL", (900, 500, 390, 0.01)),
        ("OPENCV", (900, 880, 500, 390, 0.01, 0, 0, 0)),
    ],
)
def test_load_synthetic_model_matches_pycolmap(tmp_path, write_method, model, parameters):
    reconstruction = make_reconstruction(model, parameters)
    getattr(reconstruction, write_method)(tmp_path)
    cameras = load(tmp_path)
    assert_matches_pycolmap(cameras, reconstruction)
    assert cameras.subject_distance == pytest.approx(5, rel=0.2)  # pycolmap's camera radius is 5


@pytest.mark.parametrize(
    "relative_path",
    [
        "posed/banana/sparse/0",
        "cameras/colmap_text/maupertuis",
        "cameras/colmap_binary/astrovision",
    ],
)
def test_load_real_model_matches_pycolmap(real_data, relative_path):
    directory = real_data / relative_path
    assert_matches_pycolmap(load(directory), pycolmap.Reconstruction(directory))


def test_load_accepts_bom_crlf_tabs_and_uppercase_names(tmp_path):
    reconstruction = make_reconstruction()
    reconstruction.write_text(tmp_path)
    for path in list(tmp_path.iterdir()):
        path.write_text(path.read_text().replace(" ", "\t"), "utf-8-sig", newline="\r\n")
        path.rename(path.with_name(path.name.upper()))
    assert_matches_pycolmap(load(tmp_path), reconstruction)


@pytest.mark.parametrize("file_name", ["cameras.bin", "images.bin"])
@pytest.mark.parametrize("length_fraction", [0.0, 0.3, 0.99])
def test_load_rejects_truncated_binary_model(tmp_path, file_name, length_fraction):
    make_reconstruction().write_binary(tmp_path)
    path = tmp_path / file_name
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * length_fraction)])
    with pytest.raises(CameraError, match=file_name):
        load(tmp_path)


def test_load_rejects_fisheye_model(tmp_path):
    make_reconstruction("OPENCV_FISHEYE", (900, 880, 500, 390, 0, 0, 0, 0)).write_binary(tmp_path)
    with pytest.raises(CameraError, match="FISHEYE"):
        load(tmp_path)


def test_load_requires_camera_when_sizes_differ(tmp_path):
    reconstruction = make_reconstruction(rig_count=2)
    reconstruction.cameras[2].width = 640
    reconstruction.write_text(tmp_path)
    with pytest.raises(CameraError, match="640x768"):
        load(tmp_path)
    assert load(tmp_path, camera=2).size == (640, 768)


def test_load_accepts_nonstandard_text_model(tmp_path):
    """Use commas, IDs from 0, missing observations, float point IDs, and no points file."""
    (tmp_path / "cameras.txt").write_text("0, PINHOLE, 64, 48, 50, 50, 32, 24\n")
    (tmp_path / "images.txt").write_text(
        "7, 1, 0, 0, 0, 14, 0, 0, 0, 14.jpg\n"
        "0, 1, 0, 0, 0, 8, 0, 0, 0, 8.jpg\n" + "1.5, 2.5, -1.0, " * 4 + "1.5, 2.5, 99.0\n"
    )
    cameras = load(tmp_path)
    assert cameras.names == ("8.jpg", "14.jpg")
    assert cameras.positions[:, 0].tolist() == [-8, -14]


def test_load_selects_rig_camera_by_id(tmp_path):
    make_reconstruction(rig_count=2).write_binary(tmp_path)
    assert len(load(tmp_path)) == 8
    assert len(load(tmp_path, camera=2)) == 4
    assert "2 cameras are mixed" in read(tmp_path).report()
