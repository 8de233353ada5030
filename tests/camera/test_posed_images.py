"""`load_photos`, tested by comparing the loaded pixels with a render from the loaded cameras."""

from types import SimpleNamespace

import numpy as np
import pycolmap
import pytest
import torch
from PIL import ExifTags, Image

from support.dataset_fixtures import (
    SIZE,
    make_pixel_centers,
    make_poses,
    measure_color_error,
    render_images,
    save_colmap,
    save_images,
    save_transforms,
    to_uint8,
    trace_wall,
)
from wanview.camera import CameraError, Options, load, load_photos, orbit, save
from wanview.camera.images import posed_images

POSES = make_poses(4)
IMAGES = render_images(POSES)
NAMES = ["8.png", "9.png", "10.png", "11.png"]
PINHOLE_CAMERA = "PINHOLE 96 64 80 80 48 32"


def measure_loaded_error(loaded):
    def read_frames(indices):
        return SimpleNamespace(rgb=loaded.frames[indices])

    return measure_color_error(SimpleNamespace(cameras=loaded.cameras, read=read_frames))


@pytest.fixture
def scene_directory(tmp_path):
    save_colmap(tmp_path / "scene/sparse/0", POSES, NAMES, [PINHOLE_CAMERA])
    save_images(tmp_path / "scene/images", NAMES, IMAGES)
    return tmp_path / "scene"


@pytest.mark.parametrize("subpath", ["", "sparse", "sparse/0/cameras.txt"])
def test_pinhole_images_load_unchanged(scene_directory, subpath):
    frames, cameras, _ = load_photos(scene_directory / subpath, select="10.png, 0")
    assert (frames * 255).round().tolist() == IMAGES[[2, 0]].tolist()
    assert cameras.names == ("10.png", "8.png")
    assert cameras.c2w.numpy() == pytest.approx(POSES[[2, 0]], abs=1e-8)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
@pytest.mark.parametrize("size", [None, (48, 48)])
def test_images_are_undistorted_and_exif_rotated(scene_directory, orientation, size):
    parameters = [80, 84, 45, 35, 0.1, -0.03, 0.03, -0.02]
    camera = pycolmap.Camera(model="OPENCV", width=96, height=64, params=parameters)
    ray_grid = camera.cam_from_img(make_pixel_centers(SIZE).reshape(-1, 2)).reshape(64, 96, 2)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    distorted_images = [to_uint8(trace_wall(c2w, ray_grid)) for c2w in POSES]
    save_images(scene_directory / "images", NAMES, distorted_images, exif=exif)
    camera_line = f"1 OPENCV 96 64 {' '.join(map(str, parameters))}\n"
    (scene_directory / "sparse/0/cameras.txt").write_text(camera_line)

    loaded = load_photos(scene_directory, options=Options(fit=size))
    assert loaded.cameras.size == (size or (SIZE[::-1] if orientation > 4 else SIZE))
    assert measure_loaded_error(loaded) < 0.008
    assert "distortion was removed from 4 images" in loaded.report


def test_images_of_mixed_sizes_are_fitted_to_first(scene_directory):
    cameras = [PINHOLE_CAMERA, "SIMPLE_PINHOLE 120 120 100 60 60"]
    save_colmap(scene_directory / "sparse/0", POSES, NAMES, cameras, [1, 1, 2, 2])
    save_images(scene_directory / "images", NAMES[2:], render_images(POSES[2:], (120, 120), 100))
    loaded = load_photos(scene_directory)
    assert loaded.frames.shape == (4, 64, 96, 3)
    assert measure_loaded_error(loaded) < 0.008


def test_blender_transforms_read_size_from_images_and_composite_alpha(tmp_path):
    transparent_images = np.concatenate([IMAGES, np.zeros((4, 64, 96, 1), np.uint8)], axis=-1)
    save_images(tmp_path / "val", NAMES, transparent_images)
    path = tmp_path / "val.json"
    names = [f"./val/{name.removesuffix('.png')}" for name in NAMES]
    save_transforms(path, POSES, names, camera_angle_x=1.0)
    assert load(path).size == SIZE
    assert torch.equal(load_photos(path).frames, torch.ones(4, 64, 96, 3))


def test_file_without_names_matches_images_in_natural_sort_order(scene_directory):
    path = scene_directory / "poses.txt"
    save(load(scene_directory), path)
    assert measure_loaded_error(load_photos(path)) < 0.002
    save(orbit(3), path)
    with pytest.raises(CameraError, match="4 images for 3 cameras"):
        load_photos(path)


def test_missing_image_is_skipped_unless_selected(scene_directory):
    (scene_directory / "images" / "9.png").unlink()
    loaded = load_photos(scene_directory)
    assert len(loaded.frames) == 3
    assert measure_loaded_error(loaded) < 0.002
    assert "1 cameras have no image" in loaded.report
    with pytest.raises(CameraError, match=r"9\.png is missing"):
        load_photos(scene_directory, select="1")


def test_images_outside_roots_are_not_read(scene_directory, tmp_path):
    save_images(tmp_path / "private", NAMES, IMAGES)
    root = scene_directory / "inner"
    root.mkdir()
    options = Options(roots=[root])
    for prefix in ("../../private/", f"{tmp_path}/private/"):
        names = [prefix + name for name in NAMES]
        save_transforms(root / "transforms.json", POSES, names, w=96, h=64, fl_x=80)
        with pytest.raises(CameraError, match="None of the images"):
            load_photos(root, options=options)
    (root / "8.png").symlink_to(tmp_path / "private" / "8.png")
    with pytest.raises(CameraError, match="outside the allowed directories"):
        load_photos(root, options=options)


@pytest.mark.parametrize(
    ("limit_name", "value"), [("MAX_LOADED_PIXELS", 20_000), ("MAX_LOADED_IMAGES", 3)]
)
def test_limits_are_enforced_before_decoding(scene_directory, monkeypatch, limit_name, value):
    monkeypatch.setattr(posed_images, limit_name, value)
    with pytest.raises(CameraError, match="Select fewer"):
        load_photos(scene_directory, on_photo=lambda *_: pytest.fail("an image was decoded"))


def test_real_image_colors_match_at_colmap_keypoints(real_data):
    directory = real_data / "posed/banana"
    loaded = load_photos(directory, select="0")
    model = pycolmap.Reconstruction(directory / "sparse/0")
    image = model.find_image_with_name(loaded.cameras.names[0])
    keypoints = [point for point in image.points2D if point.has_point3D()]
    world_points = np.array([model.points3D[point.point3D_id].xyz for point in keypoints])
    x, y, _ = loaded.cameras.project(torch.tensor(world_points))[0].T
    is_visible = (x >= 0) & (x < 1152) & (y >= 0) & (y < 766)
    columns, rows = np.array([point.xy for point in keypoints], int)[is_visible].T
    expected = np.array(Image.open(directory / "images" / image.name))[rows, columns] / 255
    actual = loaded.frames[0, y[is_visible].long(), x[is_visible].long()].numpy()
    assert np.abs(actual - expected).mean() < 0.03
