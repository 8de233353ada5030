"""A shot follows its input, keeps the scene facts, and refuses what a family would ignore."""

from dataclasses import replace
from fractions import Fraction

import pytest
import torch
from torch.testing import assert_close

from support.memory import measure_peak_bytes
from support.worlds import make_rigid_transform
from wanview.camera import Fact, Origin, move, orbit
from wanview.models import ModelError, Shot, ShotError, View, get_family_registry, prepare_shot
from wanview.sampling import Plan
from wanview.sampling.report import format_plan_report
from wanview.sampling.solvers import Schedule

FAMILIES = {name: cls() for name, cls in get_family_registry().items()}
SMALL_REDIRECTOR = replace(FAMILIES["re_director"], size=(96, 48))
SIZE = (48, 32)


def make_images(count, size=SIZE):
    return torch.zeros(1, 1, 1, 3).expand(count, size[1], size[0], 3)


def set_origins(cameras, origin):
    origins = dict.fromkeys(("size_origin", "lens_origin", "length_origin"), origin)
    return cameras.with_fps(cameras.fps, origin).with_scene(**origins)


def make_default_orbit(sweep=360):
    cameras = set_origins(orbit(81, size=(832, 480), sweep=sweep), Origin.DEFAULT)
    return cameras.with_scene(distance_origin=Origin.DEFAULT)


@pytest.mark.parametrize(
    ("image_size", "expected"),
    [((1200, 1600), (544, 720)), ((1920, 1080), (848, 480)), ((416, 240), (832, 480))],
)
def test_default_size_is_the_trained_area_at_the_photos_aspect_ratio(image_size, expected):
    shot = Shot(make_default_orbit(), (View(make_images(1, image_size)),))
    cameras = Plan.of(FAMILIES["fun_camera"], shot).cameras
    assert cameras.size == expected
    assert cameras.intrinsics[0, :2].tolist() == pytest.approx([max(expected) * 50 / 36] * 2, 0.01)
    assert cameras.intrinsics[0, 2:].tolist() == pytest.approx(
        [side / 2 for side in expected], abs=1
    )


def test_default_length_is_the_familys_and_a_full_orbit_still_loops():
    cameras = Plan.of(replace(FAMILIES["omni_view"], frames=20), Shot(make_default_orbit())).cameras
    assert_close(cameras.c2w, orbit(20).c2w, atol=1e-4, rtol=0)


def test_default_move_follows_a_tracked_variable_rate_clip():
    times = torch.cat([torch.arange(60) / 30, 2 + torch.arange(40) / 15]).double()
    track = set_origins(move("static", 100, size=(192, 108), focal_length=28), Origin.READ)
    track = replace(track, times=times).transform(make_rigid_transform((0, 0, 1), (5, 6, 7)))
    view = View(make_images(100, (192, 108)), track, clip=True)
    cameras = Plan.of(SMALL_REDIRECTOR, Shot(make_default_orbit(sweep=30), (view,))).cameras
    assert_close(cameras.times, times)
    assert_close(cameras.c2w[0], track.c2w[0])
    assert_close(cameras.resize(track.size).intrinsics, track.intrinsics)


def test_hd_camera_file_keeps_its_scene_facts_and_field_of_view():
    rate = Fraction(24000, 1001)
    target = set_origins(orbit(100, size=(1920, 1080), sweep=30), Origin.READ).with_fps(rate)
    facts = {"first_frame": Fact(1001, Origin.READ), "meters_per_unit": Fact(0.01, Origin.READ)}
    target = target.with_scene(up=Fact((0, 1, 0), Origin.READ), **facts)[10:]
    view = View(make_images(90, (192, 108)), clip=True)
    plan = Plan.of(SMALL_REDIRECTOR, Shot(target, (view,)))
    scene = plan.cameras.scene
    assert (scene.first_frame.value, plan.cameras.frame_rate) == (1011, rate)
    assert (scene.up, scene.meters_per_unit) == (target.scene.up, target.scene.meters_per_unit)
    assert_close(plan.cameras.c2w, target.c2w)
    assert_close(plan.cameras.resize(target.size).intrinsics, target.intrinsics)
    report = format_plan_report(plan, Schedule.from_config(SMALL_REDIRECTOR.sampling), 5)
    for text in ("Size: 80x48", "23.976 fps", "50.0 mm", "First frame: 1011", "Windows: 2"):
        assert text in report


def test_specified_distance_beats_an_estimate_and_conflicts_with_another():
    path = orbit(5, size=SIZE, sweep=30)
    target = path.with_subject_distance(150, Origin.SPECIFIED)

    def resolve_distance(origin):
        view = View(make_images(1), path[0].with_subject_distance(7, origin))
        return prepare_shot(FAMILIES["omni_view"], Shot(target, (view,))).subject_distance

    assert resolve_distance(Origin.ESTIMATED) == pytest.approx(150)
    with pytest.raises(ShotError, match="specify subject_distance differently"):
        resolve_distance(Origin.SPECIFIED)


def test_view_in_meters_is_converted_to_a_target_in_centimeters():
    path = orbit(5, size=SIZE, sweep=30).with_scene(meters_per_unit=Fact(1.0, Origin.READ))
    view = View(make_images(1), path[0], depth=torch.ones(1, 32, 48))
    (resolved,) = prepare_shot(FAMILIES["fun_camera"], Shot(path.scale(100), (view,))).views
    assert_close(resolved.cameras.positions, path.positions[:1] * 100)
    assert resolved.depth.unique().tolist() == [100]


@pytest.mark.parametrize("lens_offset", [1e-7, 0.05])
def test_lingbot_renders_a_pan_without_travel(lens_offset):
    pan = move("pan", 17, size=SIZE)
    pan = replace(pan, c2w=pan.c2w @ make_rigid_transform((0, 0, 0), (0, 0, lens_offset)))
    shot = Shot(pan, (View(make_images(1)),), subject_distance=4.0)
    cameras = Plan.of(FAMILIES["lingbot_world"], shot).cameras
    assert_close(cameras.positions, pan.positions[:1].expand(17, 3))


@pytest.mark.parametrize(
    ("family_name", "frame_count", "source", "message"),
    [
        ("re_director", 9, orbit(9, size=SIZE, focal_length=35), "video's lens, 35.0 mm"),
        ("re_director", 120, move("zoom", 120, size=SIZE), "the video zooms"),
        ("recam_master", 9, orbit(9, size=SIZE, sweep=-20), "would ignore their motion"),
        ("recam_master", 83, None, "Trim the video to 81 frames"),
    ],
)
def test_reshoot_refuses_what_it_cannot_follow(family_name, frame_count, source, message):
    view = View(make_images(frame_count), source, clip=True)
    with pytest.raises(ShotError, match=message):
        Plan.of(FAMILIES[family_name], Shot(orbit(frame_count, size=SIZE, sweep=20), (view,)))


def test_last_photo_of_another_shape_takes_the_camera_of_a_default_move():
    path = make_default_orbit(sweep=40)
    views = (View(make_images(1, (300, 400))), View(make_images(1, (320, 180)), path[-1]))
    family = replace(FAMILIES["fun_camera_22"], size=SIZE)
    assert len(prepare_shot(family, Shot(path, views)).views[0].frames) == 2


@pytest.mark.parametrize("resolve", [prepare_shot, lambda *args: Plan.of(*args, window=61)])
def test_oversized_shot_is_refused_before_its_views_are_enlarged(resolve):
    shot = Shot(orbit(61, size=(4096, 4096), sweep=30), (View(make_images(12), clip=True),))

    def expect_refusal():
        with pytest.raises(ShotError, match="tokens in one pass"):
            resolve(FAMILIES["omni_view"], shot)

    assert measure_peak_bytes(expect_refusal) < 10**7


@pytest.mark.parametrize(
    ("shift", "expected"), [(5, [1000, 938, 833, 625]), (8, [1000, 960, 889, 727])]
)
def test_four_steps_have_the_distillation_timesteps_and_switch_experts_halfway(shift, expected):
    family = FAMILIES["fun_camera_22"]
    defaults = replace(family.sampling, shift=shift)
    for config in (defaults.with_steps(4), defaults.with_preset("distilled")):
        timesteps = Schedule.from_config(config).timesteps
        assert timesteps == pytest.approx(expected, abs=0.51)
        assert sum(map(family.checkpoint.is_low_noise, timesteps)) == 2


@pytest.mark.parametrize("sigmas", [[], [0], [14.6, 1, 0], [1, 0.5], [1, 1, 0], [1, torch.nan, 0]])
def test_invalid_sigmas_are_refused(sigmas):
    with pytest.raises(ModelError, match="sigmas must decrease"):
        Schedule.from_sigmas(torch.tensor(sigmas), "euler")
