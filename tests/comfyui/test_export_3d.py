"""Fuse Views and Cameras To 3D, checked with ComfyUI's own splat renderer."""

from dataclasses import replace

import pytest
import torch
import trimesh
from comfy_extras.nodes_gaussian_splat import RenderSplat
from torch.testing import assert_close

from support.textured_scene import compute_surface_distances, render_scene
from support.worlds import make_rigid_transform
from wanview.camera import CameraError, orbit
from wanview.models import View
from wanview.nodes.camera.conversions import CamerasFrom3D
from wanview.nodes.camera.export_3d import CamerasTo3D, FuseViews

WORLD_TRANSFORM = make_rigid_transform([0.4, -1.1, 0.7], [3.0, -2.0, 5.0])


def make_view(cameras):
    frames, depth, masks = render_scene(cameras)
    return View(frames, cameras, depth=depth, mask=masks)


def render_splat(splat, cameras):
    """Return the images [N, H, W, 3] and the coverage [N, H, W] from Render Splat."""
    _, splat_cameras, width, height = CamerasTo3D.execute(cameras).result
    renders = [
        RenderSplat.execute(splat, width, height, 1, 1, 2, 0, 0, "#000000", "color", camera).result
        for camera in splat_cameras
    ]
    return [torch.cat(parts) for parts in zip(*renders, strict=True)]


@pytest.mark.parametrize("size", [(160, 96), (96, 160)])
def test_render_splat_reproduces_unseen_view_in_any_world(size):
    view = make_view(orbit(3, size=size, sweep=40, focal_length=70))
    target = orbit(1, size=size, azimuth=10, elevation=4, focal_length=80)
    target = replace(target, c2w=target.c2w @ make_rigid_transform([0, 0, 0.3], [0, 0, 0]))
    # Render Splat samples each pixel at its corner.
    expected = render_scene(target.crop(-0.5, -0.5, size))[0]
    view = replace(view, cameras=view.cameras.transform(WORLD_TRANSFORM))
    splat, _ = FuseViews.execute(views={"view0": view}).result
    images, coverage = render_splat(splat, target.transform(WORLD_TRANSFORM))
    is_covered = coverage > 0.9
    assert is_covered.float().mean() > 0.85
    assert (images - expected)[is_covered].abs().mean() < 0.04


def test_view_without_cameras_is_placed_at_first_camera():
    cameras = orbit(2, size=(96, 96), sweep=20, elevation=30, focal_length=80)
    frames, depth, _ = render_scene(cameras[0])
    posed, unposed = (
        FuseViews.execute(cameras=cameras, views={"view0": view})[0]
        for view in (View(frames, cameras[0], depth=depth), View(frames, depth=depth / 4))
    )
    assert_close(unposed.positions, posed.positions)


def test_point_cloud_is_y_up_on_surfaces_and_within_max_points():
    view = make_view(orbit(4, size=(96, 64), elevation=60))
    splat, file = FuseViews.execute(2000, True, views={"view0": view}).result
    points = torch.from_numpy(trimesh.load(file.get_data(), file_type="ply").vertices)
    assert 1000 < len(points) == splat.positions.shape[1] <= 2000
    assert compute_surface_distances(points).max() < 0.05
    assert points.norm(dim=1).max() < 1.05  # only the ball
    assert points[:, 1].mean() > 0.4  # its top


def test_repeated_view_adds_almost_no_points():
    view = make_view(orbit(1, size=(96, 64)))
    once, twice = (
        FuseViews.execute(subject_only=True, views=views)[0].positions.shape[1]
        for views in ({"view0": view}, {"view0": view, "view1": view})
    )
    assert twice < 1.05 * once


def test_camera_list_round_trips_through_cameras_from_3d():
    cameras = orbit(5, size=(48, 80), elevation_amplitude=30)
    camera_info, _, width, height = CamerasTo3D.execute(cameras).result
    restored = CamerasFrom3D.execute(camera_info, width, height)[0]
    assert_close(restored.relative_to(restored).c2w, cameras.relative_to(cameras).c2w)
    assert_close(restored.intrinsics, cameras.intrinsics)
    assert_close(restored.positions[:, 1], cameras.positions[:, 2])
    assert list(camera_info[3]["target"].values()) == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("view", "subject_only", "expected_message"),
    [
        (None, False, "views is empty"),
        (View(torch.ones(1, 8, 8, 3)), False, "view0 has no depth"),
        (View(torch.ones(1, 8, 8, 3), depth=torch.ones(1, 8, 8)), True, "view0 has no mask"),
        (View(torch.ones(2, 8, 8, 3), depth=torch.ones(2, 8, 8)), False, "2 images but no cameras"),
        (View(torch.zeros(1, 8, 8, 4), depth=torch.ones(1, 8, 8)), False, "No visible pixel"),
    ],
)
def test_fuse_views_rejects_unusable_views(view, subject_only, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        FuseViews.execute(subject_only=subject_only, views={"view0": view})
