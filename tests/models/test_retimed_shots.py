"""Retime on a move with a default length and rate applies at the source clip's length and rate."""

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from wanview.camera import Origin, SceneFacts, move
from wanview.camera.operators import chain, retime
from wanview.models import Shot, ShotError, View, get_family_registry, prepare_shot
from wanview.sampling import Plan

FAMILIES = {name: cls() for name, cls in get_family_registry().items()}
SIZE = (32, 16)
DEFAULT_MOVE = (
    move("arc", size=SIZE).with_fps(16, Origin.DEFAULT).with_scene(length_origin=Origin.DEFAULT)
)
FRAMES = torch.zeros(49, SIZE[1], SIZE[0], 3)
VARIABLE_TIMES = torch.cat([torch.arange(24) / 24, 1 + torch.arange(25) / 12]).double()
CLIPS = {
    "constant rate": (View(FRAMES, clip=True, fps=24), torch.arange(49) / 24),
    "variable rate": (View(FRAMES, clip=True, times=VARIABLE_TIMES), VARIABLE_TIMES),
    "tracked": (View(FRAMES, move("static", 49, SIZE, fps=30), clip=True), torch.arange(49) / 30),
    "no rate": (View(FRAMES, clip=True), torch.arange(49) / 16),
}
RETIMINGS = [  # Retime's inputs, and the source frame that each target frame shows
    ({"freeze_at": 10, "freeze_frames": 20}, [*range(10), *[10] * 20, *range(10, 29)]),
    ({"speed": 2}, list(range(0, 49, 2))),
    ({"speed": 0}, [0] * 49),
]


@pytest.mark.parametrize("clip", CLIPS)
@pytest.mark.parametrize(("inputs", "expected_indices"), RETIMINGS)
def test_freeze_and_speed_select_source_frames(clip, inputs, expected_indices):
    view, source_times = CLIPS[clip]
    shot = Shot(retime(DEFAULT_MOVE, **inputs), (view,))
    indices = prepare_shot(FAMILIES["space_time_pilot"], shot).source_indices
    assert list(indices[: len(expected_indices)]) == expected_indices
    cameras = Plan.of(FAMILIES["omni_view"], shot).cameras
    assert_close(cameras.times, source_times[expected_indices].double())
    assert_close(cameras.c2w[[0, -1]], DEFAULT_MOVE.c2w[[0, -1]])


@pytest.mark.parametrize("family", ["space_time_pilot", "omni_view"])
def test_slow_motion_plays_at_the_clips_rate(family):
    shot = Shot(retime(DEFAULT_MOVE, speed=0.5), (CLIPS["constant rate"][0],))
    plan = Plan.of(FAMILIES[family], shot)
    assert_close(plan.shot.target.times, torch.arange(49).double() / 48)
    assert (len(plan.cameras), plan.cameras.frame_rate) == (49, 24)


def test_negative_speed_starts_at_the_clips_last_frame():
    shot = Shot(retime(DEFAULT_MOVE, speed=-1), (CLIPS["variable rate"][0],))
    indices = prepare_shot(FAMILIES["space_time_pilot"], shot).source_indices
    assert list(indices[:49]) == list(range(48, -1, -1))


def test_freeze_keeps_its_frame_indices_on_a_longer_clip():
    view = View(FRAMES[:1].expand(120, -1, -1, -1), clip=True, fps=24)
    shot = Shot(retime(DEFAULT_MOVE, freeze_at=70, freeze_frames=5), (view,))
    times = Plan.of(FAMILIES["omni_view"], shot).cameras.times
    assert (times * 24).tolist() == pytest.approx([*range(70), *[70] * 5, *range(70, 115)])


def test_chain_with_a_retimed_move_keeps_its_length():
    path = chain([DEFAULT_MOVE, retime(DEFAULT_MOVE, freeze_frames=5)])
    assert path.scene.length_origin is Origin.SPECIFIED


@pytest.mark.parametrize(
    ("family", "inputs", "message"),
    [
        ("omni_view", {"freeze_at": 60, "freeze_frames": 5}, "freeze_at=60.* has 49 frames"),
        ("re_director", {"speed": 0.5}, "speed=0.5"),
        ("re_director", {"freeze_at": 10, "freeze_frames": 20}, "cannot retime"),
    ],
)
def test_retiming_that_would_be_dropped_is_refused(family, inputs, message):
    shot = Shot(retime(DEFAULT_MOVE, **inputs), (CLIPS["constant rate"][0],))
    with pytest.raises(ShotError, match=message):
        Plan.of(FAMILIES[family], shot)


def test_speed_is_stored_and_placement_inputs_are_not():
    scene = SceneFacts(speed=0.5)
    document = replace(scene, placement_inputs=(("radius", 2),)).to_json()
    assert SceneFacts.from_json(document) == scene
