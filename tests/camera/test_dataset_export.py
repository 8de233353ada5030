"""`save_dataset`, checked with pycolmap and trimesh."""

import json

import numpy as np
import pycolmap
import pytest
import torch
import trimesh
from PIL import Image
from torch.testing import assert_close

from support.textured_scene import BALL_RADIUS, compute_surface_distances, render_scene
from wanview.camera import CameraError, load, orbit, save_dataset

CAMERAS = orbit(4, size=(16, 8))


def test_save_dataset_writes_same_scene_in_transforms_and_colmap_layouts(tmp_path):
    colors = torch.rand(4, 3, generator=torch.Generator().manual_seed(0))
    frames = colors[:, None, None].expand(4, 16, 32, 3)  # twice the cameras' size
    output_directory = tmp_path / "dataset"
    save_dataset(output_directory, frames, CAMERAS, normals=1 - frames)
    for path in (output_directory / "transforms.json", output_directory / "sparse" / "0"):
        assert_close(load(path).c2w, CAMERAS.c2w)
        assert_close(load(path).intrinsics, 2 * CAMERAS.intrinsics)
    transforms = json.loads((output_directory / "transforms.json").read_text())
    for frame in transforms["frames"]:
        assert (output_directory / frame["normal_file_path"]).is_file()

    reconstruction = pycolmap.Reconstruction(output_directory / "sparse" / "0")
    for image in reconstruction.images.values():
        assert (output_directory / "images" / image.name).is_file()
    point_cloud = trimesh.load(output_directory / "points3D.ply")
    assert reconstruction.points3D[1].xyz == pytest.approx(point_cloud.vertices[0], abs=1e-6)

    # Points with the first frame's color must be in its frustum, at 0.5 to 2 subject distances.
    is_from_first_frame = (point_cloud.colors[:, :3] == (colors[0] * 255).round().numpy()).all(1)
    x, y, depth = CAMERAS.project(torch.tensor(point_cloud.vertices[is_from_first_frame]))[0].T
    assert is_from_first_frame.sum() > 1000
    assert 0 < x.min() < x.max() < 16
    assert 0 < y.min() < y.max() < 8
    assert 1.99 < depth.min() < 4 < depth.max() < 8.01


@pytest.mark.parametrize(
    ("frames_shape", "normals", "expected_message"),
    [
        ((3, 8, 16, 3), None, "3 frames for 4 cameras"),
        ((4, 16, 16, 3), None, "aspect ratios differ"),
        ((4, 8, 16, 3), torch.zeros(4, 16, 32, 3), "normals"),
    ],
)
def test_save_dataset_rejects_mismatched_shapes(tmp_path, frames_shape, normals, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        save_dataset(tmp_path / "dataset", torch.zeros(frames_shape), CAMERAS, normals)
    assert not list(tmp_path.iterdir())


def test_save_dataset_removes_partial_output_but_not_existing_directory(tmp_path):
    def raise_interrupt():
        raise KeyboardInterrupt

    frames = torch.zeros(4, 8, 16, 3)
    with pytest.raises(KeyboardInterrupt):
        save_dataset(tmp_path / "dataset", frames, CAMERAS, on_frame=raise_interrupt)
    with pytest.raises(FileExistsError):
        save_dataset(tmp_path, frames, CAMERAS)
    assert not list(tmp_path.iterdir())


def read_seed_points(output_directory):
    reconstruction = pycolmap.Reconstruction(output_directory / "sparse" / "0")
    return torch.from_numpy(np.array([point.xyz for point in reconstruction.points3D.values()]))


@pytest.mark.parametrize(("has_depth", "tolerance"), [(True, 0.01), (False, 0.05)])
def test_seed_points_lie_on_surfaces(tmp_path, has_depth, tolerance):
    cameras = orbit(4, size=(256, 160), sweep=30, focal_length=28)
    frames, depth, _ = render_scene(cameras)
    note = save_dataset(str(tmp_path / "out"), frames, cameras, depth=depth if has_depth else None)
    points = read_seed_points(tmp_path / "out")
    assert note.startswith(f"{len(points):,} seed points {'from' if has_depth else 'triangulated'}")
    assert compute_surface_distances(points).quantile(0.8) < tolerance


@pytest.mark.parametrize("is_alpha", [False, True])
def test_masks_are_saved_and_limit_seed_points(tmp_path, is_alpha):
    cameras = orbit(3, size=(64, 48))
    frames, depth, masks = render_scene(cameras)
    if is_alpha:
        frames = torch.cat([frames, masks[..., None]], dim=-1)
    save_dataset(tmp_path / "out", frames, cameras, masks=None if is_alpha else masks, depth=depth)
    records = json.loads((tmp_path / "out" / "transforms.json").read_text())["frames"]
    for record, mask in zip(records, masks, strict=True):
        assert np.array_equal(Image.open(tmp_path / "out" / record["mask_path"]), 255 * mask)
    assert (read_seed_points(tmp_path / "out").norm(dim=1) - BALL_RADIUS).abs().max() < 1e-3


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"masks": torch.zeros(4, 8, 16)}, "masks is 0 in every frame"),
        ({"depth": torch.ones(4, 4, 8)}, "depth must have shape"),
        ({"depth": torch.zeros(4, 8, 16)}, "depth is 0"),
        ({"depth": torch.full([4, 8, 16], torch.nan)}, "NaN"),
    ],
)
def test_save_dataset_rejects_unusable_masks_and_depth(tmp_path, options, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        save_dataset(tmp_path / "dataset", torch.zeros(4, 8, 16, 3), CAMERAS, **options)
    assert not list(tmp_path.iterdir())
