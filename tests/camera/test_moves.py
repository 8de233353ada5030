"""The move presets and easing."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.worlds import IMAGE_SIZES, make_float_strategy
from wanview.camera import CameraError, orbit
from wanview.camera.presets import MOVE_PRESETS, move
from wanview.camera.trajectory.easing import EASING_FUNCTIONS, compute_eased_progress

SIZE = (640, 360)
COS = math.cos(math.radians(30))
SIN = math.sin(math.radians(30))


def project_point(cameras, point):
    """Return pixel x, pixel y and depth [N, 3]."""
    return cameras.project(torch.tensor([point], dtype=torch.float64))[:, 0]


@pytest.mark.parametrize(
    ("name", "parameters", "position", "forward", "right"),
    [
        ("arc", {"degrees": 90}, [4, 0, 0], [-1, 0, 0], [0, 1, 0]),
        ("spiral", {"degrees": 450, "travel": 0.5}, [2 * COS, 0, 1], [-COS, 0, -SIN], [0, 1, 0]),
        ("figure-eight", {}, [0, -4, 0], [0, 1, 0], [1, 0, 0]),
        ("pan", {"degrees": 30}, [0, -4, 0], [SIN, COS, 0], [COS, -SIN, 0]),
        ("tilt", {"degrees": 30}, [0, -4, 0], [0, COS, SIN], [1, 0, 0]),
        ("roll", {"degrees": 30}, [0, -4, 0], [0, 1, 0], [COS, 0, -SIN]),
        ("truck", {"travel": 0.5}, [2, -4, 0], [0, 1, 0], [1, 0, 0]),
        ("pedestal", {"travel": -0.25}, [0, -4, -1], [0, 1, 0], [1, 0, 0]),
        ("dolly", {"travel": 0.75}, [0, -1, 0], [0, 1, 0], [1, 0, 0]),
        ("crane", {"degrees": 180}, [0, 4, 0], [0, -1, 0], [1, 0, 0]),
        ("zoom", {}, [0, -4, 0], [0, 1, 0], [1, 0, 0]),
        ("static", {}, [0, -4, 0], [0, 1, 0], [1, 0, 0]),
    ],
)
def test_move_ends_at_expected_pose(name, parameters, position, forward, right):
    last_pose = move(name, 9, **parameters).c2w[-1, :3]
    assert last_pose[:, [3, 2, 0]].T.flatten().tolist() == pytest.approx(position + forward + right)


@pytest.mark.parametrize("name", MOVE_PRESETS)
@pytest.mark.parametrize("elevation", [0, 35, 90])
def test_move_starts_at_first_orbit_camera(name, elevation):
    cameras = move(name, 7, SIZE, subject_distance=2.5, elevation=elevation, fps=24)
    expected = orbit(1, radius=2.5, size=SIZE, elevation=elevation)
    assert_close(cameras.c2w[:1], expected.c2w)
    assert_close(cameras.intrinsics[:1], expected.intrinsics)
    assert (cameras.subject_distance, cameras.fps) == pytest.approx((2.5, 24))


@pytest.mark.parametrize("name", ["arc", "spiral", "figure-eight", "crane", "dolly", "dolly zoom"])
@given(make_float_strategy(-90, 90))
def test_move_keeps_subject_centered(name, elevation):
    pixels = project_point(move(name, 11, SIZE, elevation=elevation), (0, 0, 0))[:, :2]
    assert_close(pixels, pixels.new_tensor([320, 180]).expand(11, 2))


def test_elevated_pan_keeps_position_and_horizon():
    pan = move("pan", 9, degrees=200, elevation=30)
    assert_close(pan.positions, pan.positions[:1].expand(9, 3))
    assert pan.rotations[:, 2].tolist() == [pytest.approx([0, -COS, -SIN])] * 9


def test_elevated_dolly_follows_optical_axis():
    dolly = move("dolly", 4, travel=2, elevation=30)
    assert_close(dolly.positions[-1], -dolly.positions[0])


@given(
    travel=make_float_strategy(-5, 0.95),
    distance=make_float_strategy(0.1, 50),
    focal_length=make_float_strategy(12, 200),
    size=IMAGE_SIZES,
    ease=st.sampled_from(list(EASING_FUNCTIONS)),
)
def test_dolly_zoom_preserves_subject_size(travel, distance, focal_length, size, ease):
    start_settings = {"subject_distance": distance, "focal_length": focal_length}
    cameras = move("dolly zoom", 9, size, travel=travel, ease=ease, **start_settings)
    corner = project_point(cameras, (0.1, 0, 0.2))
    assert_close(corner[:, :2], corner[:1, :2].expand(9, 2))
    assert corner[-1, 2] == pytest.approx(distance * (1 - travel))


def test_zoom_scales_focal_length_geometrically():
    assert move("zoom", 3, (360, 200), factor=4).intrinsics[:, 0].tolist() == [500, 1000, 2000]


def test_figure_eight_has_two_lobes():
    x, _, z = move("figure-eight", 9).positions[1::2].T
    assert x.sign().tolist() == [1, 1, -1, -1]
    assert z.sign().tolist() == [1, -1, 1, -1]


def test_handheld_is_determined_by_seed_amplitude_and_time():
    shake = move("handheld", 2001, degrees=2, seed=7)
    assert torch.equal(shake.c2w, move("handheld", 2001, degrees=2, seed=7).c2w)
    assert not torch.allclose(shake.c2w, move("handheld", 2001, degrees=2, seed=8).c2w)
    tilt = shake.rotations[:, 2, 2].asin().rad2deg()
    assert float(tilt.square().mean().sqrt()) == pytest.approx(2, rel=0.15)
    assert_close(move("handheld", 41, degrees=2, seed=7, fps=32).c2w[::2], shake.c2w[:21])


def test_intrinsics_follow_sensor_width_or_field_of_view():
    assert move("static", 1, SIZE, focal_length=25, sensor_width=12.5).intrinsics[0, 0] == 1280
    top_edge = project_point(orbit(1, radius=3.0, size=(360, 640), field_of_view=90), (0, 0, 3))
    assert top_edge.flatten().tolist() == pytest.approx([180, 0, 3])


def test_progress_is_constant_during_holds():
    progress = compute_eased_progress(8, hold_start=1, hold_end=2)
    assert progress.tolist() == [0, 0, 0.25, 0.5, 0.75, 1, 1, 1]
    cameras = orbit(9, hold_end=2, ease="in and out")
    assert_close(cameras.c2w[-3:], cameras.c2w[:1].expand(3, 4, 4))


def test_easing_functions_give_expected_first_step():
    first_steps = [compute_eased_progress(5, ease)[1] for ease in EASING_FUNCTIONS]
    assert first_steps == [1 / 4, 1 / 16, 7 / 16, 5 / 32]


@pytest.mark.parametrize(
    ("name", "arguments", "expected_message"),
    [
        ("whip", {}, "Choose from arc, spiral"),
        ("pan", {"travel": 1}, "has no parameter travel. It takes degrees"),
        ("dolly zoom", {"travel": 1}, "travel must be from -100 to 0.95"),
        ("pan", {"degrees": math.nan}, "degrees must be from"),
        ("pan", {"frames": 10**12}, "1 to 1,000,000 cameras"),
        ("pan", {"frames": 9, "hold_start": 4, "hold_end": 4}, "hold_end must be at most 7"),
        ("pan", {"hold_start": -1}, "hold_start must be at least 0, got -1"),
        ("pan", {"ease": "bounce"}, "Choose from linear"),
        ("pan", {"field_of_view": 180}, "between 0 and 180"),
        ("pan", {"sensor_width": 0}, "sensor_width must be positive"),
        ("pan", {"subject_distance": -1}, "must be positive"),
    ],
)
def test_move_rejects_invalid_arguments(name, arguments, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        move(name, **arguments)
