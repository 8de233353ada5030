"""`KeyedPath`: its stored format, its interpolation and keyframe fitting."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.worlds import RIGID_TRANSFORMS, make_float_strategy, make_vector_strategy
from wanview.camera import CameraError, Fact, Origin, orbit
from wanview.camera.keyframes import FIT_TOLERANCE, MAX_KEYFRAMES, KeyedPath, Keyframe
from wanview.camera.operators import begin_at, chain, layer
from wanview.camera.presets import MOVE_PRESETS, move

SAMPLES_DIRECTORY = Path(__file__).with_name("samples")
VERSION_1_JSON = (SAMPLES_DIRECTORY / "path_v1.json").read_text()


def make_path(*keys, **fields):
    return KeyedPath(version=1, keys=keys, **fields)


def make_json(**overrides):
    return json.dumps(json.loads(VERSION_1_JSON) | overrides)


def test_version_1_path_matches_recorded_cameras():
    cameras = KeyedPath.from_json(VERSION_1_JSON).cameras(9, (640, 360))
    expected = torch.from_numpy(np.loadtxt(SAMPLES_DIRECTORY / "path_v1_cameras.txt"))
    actual = torch.cat([cameras.c2w[:, :3].flatten(1), cameras.intrinsics], dim=1)
    assert_close(actual, expected, atol=1e-6, rtol=0)
    assert cameras.subject_distance == 4


def test_json_with_bom_and_crlf_round_trips():
    path = KeyedPath.from_json("\ufeff" + VERSION_1_JSON.replace("\n", "\r\n"))
    assert KeyedPath.from_json(path.model_dump_json()) == path


@given(make_float_strategy(-800, 800), make_float_strategy(-200, 200), make_vector_strategy(20))
def test_two_keyframes_aimed_at_pivot_equal_orbit(sweep, elevation, pivot):
    keys = (Keyframe(at=at, azimuth=at * sweep, elevation=elevation, distance=3) for at in (0, 1))
    expected = orbit(10, radius=3.0, sweep=sweep, elevation=elevation, pivot=pivot, hold_end=1)[:9]
    assert_close(make_path(*keys, pivot=pivot).cameras(9).c2w, expected.c2w, atol=1e-6, rtol=0)


def test_two_keyframes_at_same_position_equal_pan():
    path = make_path(Keyframe(at=0), Keyframe(at=1, azimuth=-180, aim=(0, -8, 0)))
    assert_close(path.cameras(9).c2w, move("pan", 9, degrees=180).c2w)


def test_focal_length_proportional_to_distance_preserves_subject_size():
    keys = (
        Keyframe(at=at, distance=distance, focal_length=10 * distance)
        for at, distance in ((0, 8), (0.2, 3), (1, 2))
    )
    projected = make_path(*keys).cameras(30, (360, 200)).project(torch.tensor([[1.0, 0, 0]]))
    assert projected[:, 0, 0].tolist() == pytest.approx([280] * 30)


def test_pose_is_constant_between_equal_keyframes_and_beyond_ends():
    azimuths = {0.2: 0, 0.4: 90, 0.6: 90, 0.8: 0}
    path = make_path(*(Keyframe(at=at, azimuth=azimuth) for at, azimuth in azimuths.items()))
    expected = orbit(2, sweep=90).c2w[[0, 0, 0, 1, 1, 1, 0, 0, 0]]
    assert_close(path.cameras(11).c2w[[0, 1, 2, 4, 5, 6, 8, 9, 10]], expected)


def test_eased_keyframes_equal_ease_in_and_out():
    path = make_path(Keyframe(at=0, ease=True), Keyframe(at=1, azimuth=45, ease=True))
    assert_close(path.cameras(9).c2w, move("arc", 9, ease="in and out").c2w)


@given(st.sampled_from(list(MOVE_PRESETS)), RIGID_TRANSFORMS)
def test_fitted_path_reproduces_move_for_any_world_and_intrinsics(name, transform):
    expected = move(name, 25, elevation=20).transform(transform)
    expected = expected.crop(7, 3, (800, 450)).resize((64, 48))
    path, max_error = KeyedPath.fitted(expected)
    actual = KeyedPath.from_json(path.model_dump_json()).cameras(25, (64, 48))
    assert max_error < FIT_TOLERANCE
    assert_close(actual.c2w, expected.c2w, atol=4 * FIT_TOLERANCE, rtol=0)
    assert_close(actual.c2w[0], expected.c2w[0], atol=1e-6, rtol=0)
    assert_close(actual.intrinsics, expected.intrinsics, atol=0, rtol=2 * FIT_TOLERANCE)
    assert actual.subject_distance == 4


def test_fitted_uses_two_keyframes_for_simple_moves():
    for cameras in (orbit(61), move("crane", degrees=400), move("pan"), move("dolly zoom")):
        path, _ = KeyedPath.fitted(cameras)
        assert len(path.keys) == 2


def test_rolled_last_keyframe_keeps_up_axis():
    cameras = make_path(Keyframe(at=0), Keyframe(at=1, azimuth=45, roll=20)).cameras(21)
    assert cameras.scene.up.value == (0, 0, 1)
    assert chain([cameras, move("arc", 9)]).positions[:, 2].abs().max() < 1e-9


def test_edited_keyframe_keeps_off_center_subject_on_its_pixel_and_scene_facts():
    subject = (0.8, 0.3, -0.4)
    start = orbit(1, elevation=15).with_subject(subject, Origin.SPECIFIED)
    start = start.with_scene(
        up=Fact((0, 0, 1), Origin.READ), meters_per_unit=Fact(0.01, Origin.READ)
    )
    source = begin_at(orbit(17, sweep=45), start).with_fps(23.976)
    source = source.with_scene(first_frame=Fact(1001, Origin.READ), lens_origin=Origin.DEFAULT)
    document = KeyedPath.fitted(source)[0].model_dump(mode="json")
    assert len(document["keys"]) == 2
    document["keys"][1] |= {"azimuth": 200, "elevation": 40, "distance": 2}
    cameras = KeyedPath.from_json(json.dumps(document)).apply_to(source)
    pixels = cameras.project(torch.tensor([subject], dtype=torch.float64))[:, 0, :2]
    assert_close(pixels, pixels[:1].expand(17, 2))
    assert_close(cameras.c2w[0], start.c2w[0])
    assert cameras.scene == source.scene


def test_fitted_bakes_all_but_five_keyframes():
    path, max_error = KeyedPath.fitted(orbit(81, sweep=90, ease="in and out"))
    assert [key.at for key in path.keys if not key.baked] == [0, 0.25, 0.5, 0.75, 1]
    assert max_error < FIT_TOLERANCE


def test_fitted_omits_aim_when_cameras_look_at_pivot():
    path, _ = KeyedPath.fitted(chain([move("dolly"), orbit()]))
    assert all(key.aim is None for key in path.keys)


def test_fitted_reports_error_above_tolerance_for_shaky_path():
    _, max_error = KeyedPath.fitted(
        layer(orbit(400), move("handheld", 400, degrees=3, frequency=5))
    )
    assert max_error > FIT_TOLERANCE


def test_fitted_rejects_cameras_outside_field_ranges():
    with pytest.raises(CameraError, match=r"to keyframes \(distance: "):
        KeyedPath.fitted(replace(orbit(1), subject_distance=1e-8))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (VERSION_1_JSON[:-20], "top level: Invalid JSON"),
        ("[" * 100_000, "top level: Invalid JSON"),
        (" " * 200_001, "at most 200,000 characters"),
        (make_json(version=3, more=1), "Update WanView"),
        (make_json(keys=[]), "at keys: .* at least 1"),
        (make_json(keys=[{"at": i / 999} for i in range(MAX_KEYFRAMES + 1)]), "at most 256"),
        (make_json(keys=[{"at": 0.5}, {"at": 0.5}]), "`at` must increase"),
        (make_json(keys=[{"at": 0, "distance": 0}]), "at keys.0.distance"),
        (make_json(keys=[{"at": 0, "roll": float("nan")}]), "at keys.0.roll"),
        (make_json(keys=[{"at": "0"}]), "at keys.0.at"),
        (make_json(keys=[{"at": 0, "focal": 20}]), "at keys.0.focal: Extra"),
        (make_json(pivot=[1e300, 0, 0]), "at pivot.0"),
        (make_json(world=[0, 0, 0, 0]), "unit quaternion"),
        (make_json(version=2, scene={"up": 1}), "scene.up is invalid"),
    ],
    ids=lambda value: value[:24],
)
def test_from_json_error_names_invalid_field(text, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        KeyedPath.from_json(text)
