"""`check_cameras` on an analytic scene and on a real capture."""

import os
from dataclasses import replace
from functools import cache

import pytest
import torch

from support.textured_scene import render_scene
from wanview.camera import CameraError, load_photos, move, orbit
from wanview.camera.images.camera_check import CheckVerdict, check_cameras
from wanview.camera.images.feature_matching import select_keyframes
from wanview.camera.previews.path_comparison import draw_path_comparison

FORMAT = {"frames": 4, "size": (256, 160), "focal_length": 28}


def make_cameras(name):
    return orbit(sweep=30, **FORMAT) if name == "orbit" else move(name, **FORMAT)


@cache
def render_frames(name):
    return render_scene(make_cameras(name))[0]


def reorder_poses(cameras, indices):
    return replace(cameras, c2w=cameras.c2w[indices])


@pytest.mark.parametrize("name", ["orbit", "pan", "static"])
def test_true_cameras_pass_and_measured_path_matches(name):
    cameras = make_cameras(name)
    check = check_cameras(cameras, render_frames(name))
    assert check.verdict is CheckVerdict.PASSED
    assert check.scores["epipolar_error_px"] < 0.6
    assert (check.measured.c2w - cameras.c2w).abs().max() < 0.15
    assert draw_path_comparison(cameras, check).shape == (1, 544, 960, 3)


@pytest.mark.parametrize(
    ("name", "indices", "expected_reason"),
    [
        ("orbit", [2, 0, 3, 1], "disagree"),
        ("orbit", [0, 0, 0, 0], "differently"),
        ("orbit", [3, 2, 1, 0], "opposite direction"),
        ("truck", [3, 2, 1, 0], "opposite direction"),  # has the same epipolar lines
    ],
)
def test_shuffled_frozen_and_reversed_poses_fail(name, indices, expected_reason):
    check = check_cameras(reorder_poses(make_cameras(name), indices), render_frames(name))
    assert check.verdict is CheckVerdict.FAILED
    assert expected_reason in check.reason


@pytest.mark.skipif(not os.environ.get("WANVIEW_TEST_EVERYTHING"), reason="slow")
def test_real_capture_passes_only_with_its_own_poses(real_data):
    frames, cameras, _ = load_photos(real_data / "posed" / "banana")
    assert check_cameras(cameras, frames).verdict is CheckVerdict.PASSED
    for indices in ([4, 0, 7, 3, 2, 5, 1, 6], [0] * 8, [7, 6, 5, 4, 3, 2, 1, 0]):
        assert check_cameras(reorder_poses(cameras, indices), frames).verdict is CheckVerdict.FAILED


def test_frozen_frames_fail_although_they_have_no_epipolar_error():
    check = check_cameras(make_cameras("dolly"), render_frames("static"))
    assert check.scores["epipolar_error_px"] < 0.01
    assert check.verdict is CheckVerdict.FAILED
    assert "moves much less" in check.reason


def test_zoom_in_place_of_dolly_has_too_little_parallax():
    check = check_cameras(make_cameras("dolly"), render_frames("zoom"))
    assert check.verdict is CheckVerdict.INCONCLUSIVE
    assert "too little parallax" in check.reason


@pytest.mark.parametrize("noise", [0, 0.3])
def test_blank_or_unrelated_frames_have_too_little_texture(noise):
    frames = noise * torch.rand(4, 160, 256, 3, generator=torch.Generator().manual_seed(0))
    cameras = make_cameras("orbit")
    check = check_cameras(cameras, frames)
    assert "Inconclusive: the frames have too little texture" in check.format_report()
    assert check.scores == {"passed": 0, "conclusive": 0, "matched_fraction": 0}
    assert draw_path_comparison(cameras, check).isfinite().all()


def test_estimated_poses_pass_in_any_world_and_unit():
    cameras = make_cameras("orbit")
    estimated = cameras.transform(orbit(1, azimuth=50, elevation=20).c2w[0]).scale(9)
    check = check_cameras(cameras, estimated_cameras=estimated)
    assert check.verdict is CheckVerdict.PASSED
    assert check.scores["scale_error"] == pytest.approx(0, abs=1e-9)
    torch.testing.assert_close(check.measured.c2w, cameras.c2w)


@pytest.mark.parametrize("name", ["orbit", "dolly", "pan"])
@pytest.mark.parametrize("indices", [[2, 0, 3, 1], [0, 0, 0, 0], [3, 2, 1, 0]])
def test_shuffled_frozen_and_reversed_estimates_fail(name, indices):
    cameras = make_cameras(name)
    reordered = reorder_poses(cameras, indices)
    assert check_cameras(cameras, None, reordered).verdict is CheckVerdict.FAILED
    assert check_cameras(reordered, None, cameras).verdict is CheckVerdict.FAILED


def test_short_dolly_fails_on_scale_alone():
    cameras = make_cameras("dolly")
    check = check_cameras(
        cameras, None, replace(cameras, c2w=cameras.c2w[0].lerp(cameras.c2w, 0.1))
    )
    assert check.scores["translation_error"] == pytest.approx(0, abs=1e-9)
    assert check.scores["scale_error"] == pytest.approx(0.9)
    assert check.verdict is CheckVerdict.FAILED


def test_keyframes_are_bounded_and_follow_the_turn():
    assert len(select_keyframes(move("dolly", 81))) == 12
    assert len(select_keyframes(orbit(81))) == 25
    assert len(select_keyframes(orbit(4000))) == 48


@pytest.mark.parametrize(
    ("inputs", "expected_message"),
    [
        ({}, "nothing to check"),
        ({"frames": torch.zeros(3, 160, 256, 3)}, "3 frames for 4 cameras"),
        ({"frames": torch.zeros(4, 64, 64, 3)}, "aspect ratios differ"),
        ({"estimated_cameras": orbit(3)}, "estimated_cameras has 3 cameras"),
    ],
)
def test_mismatched_inputs_are_rejected(inputs, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        check_cameras(make_cameras("orbit"), **inputs)
