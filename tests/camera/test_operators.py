"""The camera operators, and the angle and up-vector functions that they depend on."""

import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.worlds import ORBITS, RIGID_TRANSFORMS, make_float_strategy
from wanview.camera import CameraError, Cameras, orbit
from wanview.camera import operators as op
from wanview.camera.geometry.angles import euler_to_rotations, rotations_to_euler
from wanview.camera.geometry.scene_estimation import estimate_up_vector
from wanview.camera.presets import MOVE_PRESETS, move

DOLLY = move("dolly", 9, travel=0.5)
DOLLY_WITHOUT_SCALE = replace(DOLLY, subject_distance=None)
OPERATORS = {
    "begin_at": op.begin_at,
    "chain": lambda first, second: op.chain([first, second, first]),
    "layer": op.layer,
    "reverse": lambda cameras, _: op.reverse(cameras),
    "loop": lambda cameras, _: op.loop(cameras, count=2),
    "retime": lambda cameras, _: op.retime(cameras, fps=24, freeze_at=0, freeze_frames=3),
    "resample": lambda cameras, _: op.resample(cameras, 23, even_speed=True, ease="in"),
    "select": lambda cameras, _: op.select(cameras, "-1, 0"),
    "look_at": lambda cameras, _: op.look_at(cameras),
    "smooth": lambda cameras, _: op.smooth(cameras, frames=2),
    "rescale": lambda cameras, _: op.rescale(cameras, amount=1.3, units=10),
}
ROTATING_MOVES = st.builds(
    move,
    name=st.sampled_from(["crane", "tilt", "roll", "pan", "spiral"]),
    frames=st.just(13),
    degrees=st.sampled_from([360, -1080]) | make_float_strategy(-800, 800),
    elevation=st.sampled_from([0, 90]) | make_float_strategy(-90, 90),
)
PATHS = ORBITS | ROTATING_MOVES | st.builds(Cameras.transform, ROTATING_MOVES, RIGID_TRANSFORMS)


def assert_cameras_close(actual, expected, tolerance=1e-7):
    assert_close(actual.c2w, expected.c2w, atol=tolerance, rtol=0)
    assert_close(actual.intrinsics, expected.intrinsics, atol=1e-6, rtol=tolerance)
    assert_close(actual.times, expected.times, atol=tolerance, rtol=0)
    assert actual.subject_distance == pytest.approx(expected.subject_distance)


@pytest.mark.parametrize("name", OPERATORS)
@given(PATHS, PATHS)
def test_operator_returns_proper_rotations_and_monotonic_times(name, first, second):
    cameras = OPERATORS[name](first, second)
    identity = torch.eye(3, dtype=torch.float64).expand_as(cameras.rotations)
    assert_close(cameras.rotations.mT @ cameras.rotations, identity, atol=1e-9, rtol=0)
    assert (cameras.rotations.det() > 0).all()
    assert (cameras.times.diff() >= 0).all()
    assert cameras.subject_distance > 0


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("units", [1e-3, 700])
def test_operator_commutes_with_scene_scale(name, units):
    first = move("spiral", 9, degrees=80)
    second = move("truck", 5, subject_distance=0.1)
    scaled = OPERATORS[name](first.scale(units), second.scale(units))
    assert_cameras_close(scaled.scale(1 / units), OPERATORS[name](first, second))


@given(PATHS)
def test_euler_angles_round_trip(cameras):
    actual = euler_to_rotations(rotations_to_euler(cameras.rotations))
    assert_close(actual, cameras.rotations, atol=1e-6, rtol=0)


@given(RIGID_TRANSFORMS)
def test_estimate_up_vector_recovers_yaw_axis_in_any_world(transform):
    cameras = orbit(9, radius=2.0, elevation_amplitude=20.0, sweep=90).transform(transform)
    # The tolerance allows for snapping to z, when the axis is almost z.
    assert_close(estimate_up_vector(cameras), transform[:3, 2], atol=1e-4, rtol=0)


@given(st.sampled_from(list(MOVE_PRESETS)), RIGID_TRANSFORMS)
def test_begin_at_adopts_start_pose_intrinsics_and_scale(name, transform):
    start = orbit(3, radius=10.0, elevation=25, size=(416, 240), focal_length=24)
    actual = op.begin_at(move(name, 7), start.transform(transform))
    expected = move(name, 7, subject_distance=10, elevation=25, focal_length=24)
    assert_cameras_close(actual, expected.transform(transform), tolerance=1e-3)


def test_chain_orbits_subject_from_end_of_previous_move():
    moves = [DOLLY, move("crane", 5, degrees=30), move("arc", 7, (64, 64), subject_distance=9)]
    path = op.chain(moves)
    assert (len(path), path.size, path.subject_distance) == (19, (832, 480), 4)
    assert_close(path.times, torch.arange(19).double() / 16)
    assert_close(path.c2w[12:], orbit(7, radius=2.0, sweep=45, elevation=30).c2w)


def test_chain_continues_from_previous_focal_length():
    path = op.chain([move("zoom", 3, (360, 200), factor=2), move("dolly zoom", 2, travel=0.75)])
    assert path.intrinsics[[0, 2, 3], 0].tolist() == pytest.approx([500, 1000, 250])


def test_layer_of_arc_and_dolly_equals_spiral_in_either_order():
    arc = move("arc", 9, degrees=400)
    longer_arc = move("arc", 31, degrees=400, subject_distance=70)
    spiral = move("spiral", 9, degrees=400, rise=0, travel=0.5)
    assert_cameras_close(op.layer(DOLLY, longer_arc), spiral)
    assert_cameras_close(op.layer(arc, DOLLY), spiral)


@pytest.mark.parametrize("name", MOVE_PRESETS)
def test_reverse_twice_is_identity(name):
    cameras = op.retime(move(name, 9), freeze_at=1, freeze_frames=3)
    assert_cameras_close(op.reverse(op.reverse(cameras)), cameras)


def test_subject_distance_follows_new_first_camera():
    assert op.reverse(DOLLY).subject_distance == pytest.approx(2)
    assert op.select(DOLLY, "4-8").subject_distance == pytest.approx(3)
    assert op.reverse(move("spiral", 9, travel=0.25)).subject_distance == pytest.approx(3)
    for cameras in (move("truck"), move("pan", degrees=170), move("dolly", travel=3)):
        assert op.reverse(cameras).subject_distance == pytest.approx(4)


def test_only_pose_preserving_operators_keep_image_names():
    cameras = replace(orbit(5, sweep=40), names=tuple("abcde"))
    actual = [name for name, operator in OPERATORS.items() if operator(cameras, DOLLY).names]
    assert actual == ["reverse", "loop", "retime", "select"]


def test_loop_does_not_duplicate_boundary_frames():
    assert torch.equal(op.loop(DOLLY[:3], count=2).c2w, DOLLY.c2w[[0, 1, 2, 1, 0, 1, 2, 1, 0]])
    assert_cameras_close(op.loop(orbit(8), count=3, bounce=False), orbit(24, sweep=1080))
    assert len(op.loop(move("figure-eight", 9), count=2, bounce=False)) == 17


def test_retime_freezes_time_without_changing_poses():
    frozen = op.retime(DOLLY, fps=10, freeze_at=2, freeze_frames=4)
    assert (frozen.times * 10).tolist() == pytest.approx([0, 1, 2, 2, 2, 2, 2, 3, 4])
    assert torch.equal(frozen.c2w, DOLLY.c2w)
    assert frozen.fps == pytest.approx(10)


def test_resample_preserves_frozen_interval():
    frozen = op.retime(DOLLY, fps=10, freeze_at=2, freeze_frames=4)
    is_frozen = op.resample(frozen, 17).times.diff() == 0
    assert is_frozen.tolist() == [False] * 4 + [True] * 8 + [False] * 4
    assert op.resample(frozen, 17, keep_duration=True).times[-1] == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [(name, {"degrees": 720}) for name in ("arc", "crane", "pan", "tilt", "roll", "spiral")]
    + [("truck", {}), ("dolly zoom", {}), ("static", {})],
)
def test_resample_is_exact_across_poles_and_past_360_degrees(name, parameters):
    actual = op.resample(move(name, 17, **parameters), 50)
    assert_cameras_close(actual, move(name, 50, **parameters))


def test_resample_applies_easing_holds_and_even_speed():
    timing = {"ease": "out", "hold_start": 2, "hold_end": 3}
    assert_cameras_close(op.resample(move("arc", 5), 20, **timing), move("arc", 20, **timing))
    eased = move("arc", 200, ease="in and out", hold_start=20)
    assert_cameras_close(op.resample(eased, 9, even_speed=True), move("arc", 9), tolerance=1e-3)


def test_resample_respects_nonuniform_timestamps():
    assert_cameras_close(op.resample(DOLLY[[0, 1, 5, 8]], 9, keep_duration=True), DOLLY)


def test_select_keeps_timestamps_unless_they_decrease():
    assert (op.select(DOLLY, "2-8", step=3).times * 16).tolist() == [2, 5, 8]
    assert (op.select(DOLLY, "8, 1").times * 16).tolist() == [0, 1]


def test_look_at_centers_point_with_level_horizon():
    cameras = op.look_at(move("truck", 9, travel=3), (3, 0, 12))
    pixels = cameras.project(torch.tensor([[3.0, 0, 12]]))[:, 0, :2]
    assert pixels.tolist() == [pytest.approx([416, 240])] * 9
    assert cameras.rotations[:, 2, 0].abs().max() < 1e-12
    assert cameras.subject_distance == pytest.approx(13)


@pytest.mark.parametrize("frame_count", [24, 25])
def test_look_at_does_not_flip_when_passing_over_point(frame_count):
    crane = move("crane", frame_count, degrees=720)
    assert_cameras_close(op.look_at(crane), crane)
    flyover = op.look_at(move("dolly", frame_count, travel=2), (0, 0, -1))
    assert flyover.rotations[:, :, 0].tolist() == [pytest.approx([1, 0, 0])] * frame_count


@pytest.mark.parametrize("name", ["arc", "pan", "truck", "dolly"])
def test_smooth_removes_shake_and_preserves_move(name):
    steady = move(name)
    assert_cameras_close(op.smooth(steady, frames=6), steady)
    shaky = op.layer(steady, move("handheld", frequency=4))
    smoothed = op.smooth(shaky, frames=6)
    assert_close(smoothed.c2w[[0, -1]], shaky.c2w[[0, -1]])
    error_before = (shaky.c2w - steady.c2w)[15:-15].norm()
    error_after = (smoothed.c2w - steady.c2w)[15:-15].norm()
    assert error_after < error_before / 10


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [("arc", "degrees", 720), ("pan", "degrees", 400), ("dolly zoom", "travel", 0.5)],
)
def test_rescale_by_half_equals_move_with_half_parameter(name, parameter, value):
    actual = op.rescale(move(name, 17, **{parameter: value}), amount=0.5, units=100)
    assert_cameras_close(actual, move(name, 17, subject_distance=400, **{parameter: value / 2}))


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: op.chain([]), "nothing to chain"),
        (lambda: op.chain([DOLLY_WITHOUT_SCALE, DOLLY]), "Set their subject_distance"),
        (lambda: op.layer(DOLLY, DOLLY_WITHOUT_SCALE), "Set their subject_distance"),
        (lambda: op.loop(DOLLY, count=10**12), "1 to 1,000,000 cameras"),
        (lambda: op.retime(DOLLY, freeze_at=9), "freeze_at must be from 0 to 8"),
        (lambda: op.retime(DOLLY, freeze_frames=-1), "freeze_frames must be at least 0"),
        (lambda: op.resample(DOLLY, frames=0), "1 to 1,000,000 cameras"),
        (lambda: op.select(DOLLY, step=0), "step must be at least 1"),
        (lambda: op.look_at(DOLLY, (0, -3, 0)), "frame 4 cannot look at"),
        (lambda: op.look_at(DOLLY, (0, math.nan, 0)), "finite point"),
        (lambda: op.smooth(DOLLY, frames=math.inf), "frames must be from 0 to 1000"),
        (lambda: op.rescale(move("dolly zoom"), amount=2), "focal length zero or negative"),
        (lambda: op.rescale(DOLLY, amount=math.nan), "amount must be finite"),
    ],
)
def test_operator_rejects_invalid_arguments(call, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        call()
