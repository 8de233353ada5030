"""The `Cameras` container, orbits, rays, scene estimation and selection."""

import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from torch.testing import assert_close

from support.worlds import (
    IMAGE_SIZES,
    ORBITS,
    RIGID_TRANSFORMS,
    make_float_strategy,
    make_vector_strategy,
)
from wanview.camera import CameraError, Cameras, Fact, Origin, orbit, plucker
from wanview.camera.geometry.scene_estimation import estimate_subject_distance
from wanview.camera.selection import select_cameras
from wanview.camera.trajectory.interpolation import interpolate_cameras
from wanview.media.image_ops import crop_and_resize

NAMED_CAMERAS = replace(
    orbit(5), names=("a/one.jpg", "b/one.jpg", "b/Two words.JPG", "0007.png", "x")
)


def make_pixel_centers(width, height):
    return torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(1) + 0.5


@given(
    pivot=make_vector_strategy(50),
    radius=make_float_strategy(0.1, 50),
    amplitude=make_float_strategy(-120, 120),
    sweep=make_float_strategy(-800, 800),
    size=IMAGE_SIZES,
)
def test_orbit_projects_pivot_to_image_center(pivot, radius, amplitude, sweep, size):
    cameras = orbit(13, radius, amplitude, size, sweep=sweep, pivot=pivot)
    projected = cameras.project(torch.tensor([pivot], dtype=torch.float64))[:, 0]
    assert_close(projected, projected.new_tensor([size[0] / 2, size[1] / 2, radius]).expand(13, 3))


def test_orbit_elevation_is_sinusoidal_in_azimuth():
    x, y, z = orbit(60, radius=2.0, elevation_amplitude=30.0).positions.T
    azimuth = 2 * math.pi * torch.arange(60, dtype=torch.float64) / 60
    assert_close(torch.asin(z / 2), math.radians(30) * torch.sin(3 * azimuth))
    assert_close(torch.complex(-y, x).sgn(), torch.polar(torch.ones_like(azimuth), azimuth))


def test_orbit_with_positive_sweep_moves_right_with_z_up_and_reaches_sweep():
    cameras = orbit(5, radius=1.0, sweep=90)
    assert cameras.relative_to(cameras).positions[-1].tolist() == pytest.approx([1, 0, 1])
    above_pivot = cameras.project(torch.tensor([[0, 0, 0.1]]))[:, 0]
    assert (above_pivot[:, 1] < 224).all()


def test_focal_length_of_36_mm_gives_view_width_equal_to_depth():
    cameras = orbit(1, radius=2.0, size=(640, 360), focal_length=36)
    assert cameras.project(torch.tensor([[1.0, 0, 0]]))[0, 0].tolist() == [640, 180, 2]


@given(ORBITS)
def test_plucker_rays_pass_through_camera_and_pixel_centers(cameras):
    rays = plucker(cameras)
    assert rays.dtype == torch.float32
    moment, direction = rays.double().flatten(2).mT.split(3, dim=-1)
    origin = cameras.positions[:, None]
    tolerances = {"atol": 1e-4, "rtol": 1e-4}
    assert (direction.norm(dim=-1) - 1).abs().max() < 1e-6  # float32 precision
    assert_close(moment, torch.linalg.cross(origin.expand_as(direction), direction), **tolerances)
    projected = cameras[-1].project((origin + direction)[-1])[0]
    assert_close(projected[:, :2], make_pixel_centers(*cameras.size).double(), **tolerances)
    assert (projected[:, 2] > 0).all()


@pytest.mark.parametrize("size", [(64, 64), (48, 96), (320, 96), (160, 120)])
def test_cameras_fit_matches_crop_and_resize(size):
    cameras = orbit(1, size=(160, 120))
    point = torch.tensor([[0.13, 0.0, 0.09]])
    offsets = make_pixel_centers(160, 120) - cameras.project(point)[0, :, :2]
    gaussian = (-offsets.square().sum(1) / 18).exp()
    resized = crop_and_resize(gaussian.float().reshape(1, 120, 160, 1), size).flatten()
    centroid = resized @ make_pixel_centers(*size) / resized.sum()
    assert_close(centroid, cameras.fit(size).project(point)[0, 0, :2].float(), atol=0.02, rtol=0)


@given(ORBITS, RIGID_TRANSFORMS)
def test_relative_poses_are_invariant_to_world_transform(cameras, transform):
    transformed = cameras.transform(transform)
    assert_close(transformed.relative_to(transformed).c2w, cameras.relative_to(cameras).c2w)


@given(RIGID_TRANSFORMS, make_float_strategy(0.01, 1000))
def test_estimate_subject_distance_finds_convergence_point(transform, radius):
    cameras = orbit(7, radius, elevation_amplitude=20.0, sweep=40).transform(transform)
    cameras = cameras.with_scene(meters_per_unit=Fact(2 / radius, Origin.READ))
    assert estimate_subject_distance(cameras) == pytest.approx(radius)


def test_estimate_subject_distance_of_dolly_requires_points():
    c2w = torch.eye(4).repeat(3, 1, 1)
    c2w[:, 2, 3] = torch.tensor([0.0, 1, 2])
    dolly = replace(orbit(3), c2w=c2w)
    assert estimate_subject_distance(dolly) is None
    assert estimate_subject_distance(dolly, torch.tensor([[0.0, 0, 9], [0, 0, -50]])) == 8


@given(RIGID_TRANSFORMS)
def test_interpolate_cameras_includes_keys_and_curves_around_subject(transform):
    keys = orbit(3, radius=2.0, elevation_amplitude=25.0, sweep=300, elevation_cycles=0.7)
    keys = keys.transform(transform)
    path = interpolate_cameras(keys, 21)
    assert torch.cdist(keys.c2w.flatten(1), path.c2w.flatten(1)).amin(1).max() < 1e-5
    assert (path.positions - transform[:3, 3]).norm(dim=1).tolist() == pytest.approx([2] * 21)


@given(RIGID_TRANSFORMS)
def test_align_to_adopts_start_pose_intrinsics_and_scale(transform):
    start = orbit(1, radius=10.0, size=(300, 200), focal_length=24).transform(transform)
    cameras = orbit(8, size=(96, 64)).align_to(start)
    assert_close(cameras.c2w[0], start.c2w[0])
    assert_close(cameras.intrinsics[-1], start.resize((96, 64)).intrinsics[0])
    projected = cameras.project(transform[None, :3, 3])[:, 0]
    assert_close(projected, projected.new_tensor([48, 32, 10]).expand(8, 3))


@pytest.mark.parametrize(
    ("index", "factor", "expected_message"),
    [
        ((2, 0, 3), math.nan, "frame 2 contains a NaN"),
        ((1, 2, 1), math.inf, "frame 1 contains a NaN or an infinity"),
        ((3, slice(3), slice(3)), 1.1, "frame 3 is not rigid: its rotation is scaled"),
        ((1, slice(3), 0), -1, "frame 1 is not rigid: it is mirrored"),
        ((0, 3, 3), 2, "frame 0 is not rigid: its last row"),
    ],
)
def test_invalid_pose_error_names_frame(index, factor, expected_message):
    cameras = orbit(4)
    c2w = cameras.c2w.clone()
    c2w[index] *= factor
    with pytest.raises(CameraError, match=expected_message):
        Cameras(c2w, cameras.intrinsics, cameras.size, cameras.times)


@pytest.mark.parametrize(
    "arguments",
    [{"frames": 0}, {"frames": 10**12}, {"radius": 0}, {"size": (0, 9)}, {"sweep": math.nan}],
)
def test_orbit_rejects_invalid_arguments(arguments):
    with pytest.raises(CameraError):
        orbit(**arguments)


@pytest.mark.parametrize(
    ("text", "expected_indices"),
    [
        (" ", [0, 1, 2, 3, 4]),
        ("4, 0-2;\r\n-1,", [4, 0, 1, 2, 4]),
        ("3 - 1", [3, 2, 1]),
        ("two words, b\\one.jpg, 0007.png", [2, 1, 3]),
    ],
)
def test_select_cameras_accepts_indices_and_names(text, expected_indices):
    assert torch.equal(select_cameras(NAMED_CAMERAS, text).c2w, NAMED_CAMERAS.c2w[expected_indices])


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("5", "indices are 0 to 4"), ("one.jpg", "cameras 0 and 1"), ("three", "No camera is named")],
)
def test_select_cameras_rejects_unknown_or_ambiguous_terms(text, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        select_cameras(NAMED_CAMERAS, text)
