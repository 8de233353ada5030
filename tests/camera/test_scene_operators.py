"""Moves and operators keep the scene: its subject, up axis, unit and timeline."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from support.worlds import RIGID_TRANSFORMS
from wanview.camera import CameraError, Fact, Origin, SceneFacts, load, move, orbit
from wanview.camera import operators as op
from wanview.camera.formats.colmap.records import read_points
from wanview.camera.geometry.aiming import rotate_cameras
from wanview.camera.geometry.poses import invert_rigid
from wanview.camera.geometry.scene_estimation import (
    estimate_subject_distance,
    estimate_up_vector,
    has_translation,
)
from wanview.camera.scene import Z_UP

SUBJECT = torch.tensor([0.9, -0.5, 0.4], dtype=torch.float64)
START = (
    orbit(1, size=(640, 480), elevation=25, focal_length=28)
    .with_subject(SUBJECT, Origin.SPECIFIED)
    .with_scene(
        up=Fact(Z_UP, Origin.READ),
        meters_per_unit=Fact(0.01, Origin.READ),
        first_frame=Fact(1001, Origin.READ),
    )
)
OPERATORS = {
    "chain": lambda cameras: op.chain([cameras, move("crane", 5, degrees=5)]),
    "layer": lambda cameras: op.layer(cameras, move("handheld", 5)),
    "reverse": op.reverse,
    "loop": op.loop,
    "retime": lambda cameras: op.retime(cameras, freeze_at=1, freeze_frames=1),
    "resample": lambda cameras: op.resample(cameras, 21),
    "select": lambda cameras: op.select(cameras, "1-4, -1, 0, 2"),
    "look_at": op.look_at,
    "smooth": op.smooth,
    "rescale": lambda cameras: op.rescale(cameras, amount=0.5),
}


def strip_scene(cameras):
    return replace(cameras, subject_distance=None, scene=SceneFacts())


def assert_point_keeps_pixel(cameras, point, tolerance=1e-6):
    pixels = cameras.project(point[None])[:, 0, :2]
    assert_close(pixels, pixels[:1].expand_as(pixels), atol=tolerance, rtol=0)


@settings(max_examples=25)
@given(RIGID_TRANSFORMS, st.lists(st.sampled_from(list(OPERATORS)), min_size=1, max_size=3))
def test_operators_preserve_scene_facts(transform, names):
    start = START.transform(transform)
    cameras = op.begin_at(move("arc", 13), start).with_fps(23.976, Origin.READ)
    for name in [*names, *OPERATORS]:
        cameras = OPERATORS[name](cameras)
        for field in ("up", "subject", "meters_per_unit", "first_frame"):
            assert getattr(cameras.scene, field) == getattr(start.scene, field), name
        assert cameras.scene.frame_rate == Fact(Fraction(24000, 1001), Origin.READ), name
        assert cameras.frame_rate == Fraction(24000, 1001), name
        offset = cameras.positions[0] - torch.tensor(start.scene.subject.value, dtype=torch.float64)
        assert cameras.subject_distance == pytest.approx(float(offset.norm())), name


@pytest.mark.parametrize("name", ["arc", "spiral", "figure-eight", "crane", "dolly", "dolly zoom"])
def test_move_keeps_off_center_subject_on_its_pixel(name):
    cameras = op.begin_at(move(name, 9, START.size), START)
    assert_close(cameras.c2w[0], START.c2w[0])
    assert has_translation(cameras)
    assert_point_keeps_pixel(cameras, SUBJECT)


@pytest.mark.parametrize("name", ["pan", "tilt", "roll", "truck", "pedestal", "zoom"])
def test_move_in_camera_axes_is_independent_of_subject_direction(name):
    centered = replace(START, scene=replace(START.scene, subject=None))
    assert_close(op.begin_at(move(name, 5), START).c2w, op.begin_at(move(name, 5), centered).c2w)


@given(RIGID_TRANSFORMS)
def test_off_center_orbit_is_level_and_survives_operators(transform):
    ring = op.begin_at(orbit(12), START.transform(transform))
    edited = op.chain([op.smooth(op.rescale(op.resample(ring, 31), 0.5)), move("arc", 5)])
    layered = op.layer(ring, move("dolly", 5))
    assert_point_keeps_pixel(layered.transform(transform.inverse()), SUBJECT)
    for cameras in (ring, edited):
        restored = cameras.transform(transform.inverse())
        assert_point_keeps_pixel(restored, SUBJECT, tolerance=1e-4)
        assert (restored.positions[:, 2] - START.positions[0, 2]).abs().max() < 1e-6


def test_convergence_point_replaces_estimated_median_depth():
    photos = replace(strip_scene(orbit(3, radius=2, sweep=60)), subject_distance=7.4)
    assert_close(op.begin_at(orbit(8), photos).c2w, orbit(8, radius=2).c2w)


@given(RIGID_TRANSFORMS, st.sampled_from([19, 90, 180]), st.integers(0, 7))
def test_estimate_up_vector_ignores_rolled_photo(transform, degrees, index):
    roll = move("roll", 2, degrees=degrees).rotations
    rolls = torch.eye(3, dtype=torch.float64).repeat(8, 1, 1)
    rolls[index] = roll[0].T @ roll[1]
    photos = rotate_cameras(orbit(8, sweep=100, elevation=35), rolls).transform(transform)
    assert_close(estimate_up_vector(photos), transform[:3, 2], atol=1e-4, rtol=0)


def fit_dominant_plane(points):
    """Return the unit normal [3] and the centroid [3] of the largest plane in `points` [P, 3]."""
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 300))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    distances = np.abs(normals @ points.T - (normals * a).sum(1, keepdims=True))
    distances[~normals.any(1)] = np.inf
    best = distances[np.median(distances, axis=1).argmin()]
    inliers = points[best < 2.5 * np.median(best)]
    centroid = inliers.mean(0)
    return np.linalg.svd(inliers - centroid, full_matrices=False)[2][2], centroid


def test_orbit_from_banana_capture_is_level_with_carpet(real_data):
    directory = real_data / "posed" / "banana"
    points = np.array(list(read_points(directory / "sparse" / "0" / "points3D.bin")))
    normal, centroid = fit_dominant_plane(points)
    positions = op.begin_at(orbit(24), load(directory)).positions.numpy()
    ring_normal = np.linalg.svd(positions - positions.mean(0))[2][2]
    tilt = np.degrees(np.arccos(abs(ring_normal @ normal)))
    print(f"tilt: {tilt:.1f} degrees")
    assert tilt < 5
    assert len(set(np.sign((positions - centroid) @ normal))) == 1


def test_chain_keeps_up_axis_after_roll():
    rolling_arc = op.layer(move("arc", 9, degrees=60), move("roll", 9, degrees=20))
    path = op.chain([rolling_arc, move("arc", 9, degrees=180)])
    assert path.positions[:, 2].abs().max() < 1e-9


def test_float32_tripod_pans_have_no_translation():
    generator = torch.Generator().manual_seed(0)
    for _ in range(200):
        transform = orbit(1, azimuth=33, elevation=51).c2w[0]
        transform[:3, 3] = 100 * torch.randn(3, generator=generator)
        pan = strip_scene(move("pan", 9, degrees=40).transform(transform))
        loaded = replace(pan, c2w=invert_rigid(invert_rigid(pan.c2w).float().double()))
        assert not has_translation(loaded)
        assert estimate_subject_distance(loaded) is None


@pytest.mark.parametrize("offset", [(0, 0, -0.05), (0, 0, 0.05), (0.05, 0, 0)])
def test_pan_with_lens_off_its_axis_is_not_an_orbit(offset):
    pan = strip_scene(move("pan", 9, degrees=40))
    mount = torch.eye(4, dtype=torch.float64)
    mount[:3, 3] = torch.tensor(offset)
    pan = replace(pan, c2w=pan.c2w @ mount)
    assert estimate_subject_distance(pan) == 4
    in_centimeters = pan.with_scene(meters_per_unit=Fact(1, Origin.READ)).scale(100)
    assert estimate_subject_distance(in_centimeters) == pytest.approx(400)


def test_rotations_rounded_to_three_decimals_stay_rigid():
    exact = orbit(40, elevation=23, elevation_amplitude=31, azimuth=7)
    rounded = replace(exact, c2w=exact.c2w.round(decimals=3))
    for camera in (rounded[index] for index in range(40)):
        actual = rounded.relative_to(camera).transform(camera.c2w[0])
        assert_close(actual.c2w, exact.c2w, atol=1e-3, rtol=0)


def test_chain_has_one_frame_rate():
    fast, default = move("dolly", 9).with_fps(24), orbit(9)
    for moves in ([fast, default], [default, fast], [default.with_fps(16), fast]):
        assert_close(op.chain(moves).times, torch.arange(17).double() / 24)
    with pytest.raises(CameraError, match="fps differently: 24 and 30"):
        op.chain([fast, default.with_fps(30)])


def test_select_of_two_ranges_keeps_frame_rate():
    assert_close(op.select(orbit(81), "0-10,70-80").times, torch.arange(22).double() / 16)


@pytest.mark.parametrize("options", [{}, {"ease": "in", "hold_start": 3}, {"hold_end": 4}])
def test_resampled_orbit_still_loops(options):
    actual, expected = op.resample(orbit(32), 161, **options), orbit(161, **options)
    assert_close(actual.c2w, expected.c2w)
    assert_close(actual.times, expected.times)
    assert op.resample(orbit(32), 64, keep_duration=True).frame_rate == 32


def test_arc_after_deep_dolly_circles_subject():
    path = op.chain([move("dolly", 5, travel=0.99), move("arc", 5)])
    assert_close(path.c2w[4:], orbit(5, radius=0.04, sweep=45).c2w)


def test_loop_far_from_origin_keeps_every_frame():
    transform = torch.eye(4, dtype=torch.float64)
    transform[:3, 3] = 1e6
    assert len(op.loop(move("dolly", 21).transform(transform), 3, bounce=False)) == 63
