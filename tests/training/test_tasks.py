"""The frames that each task selects, checked by re-rendering the scene from the shot's cameras."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
import torch
from pydantic import TypeAdapter

from support.tiny_models import FAMILIES
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.dataloading.examples import read_example
from wanview.training.dataloading.tasks import AnyTask, UnsuitableSceneError

SIZE = (32, 32)
STATIC = ProceduralDataset(size=(48, 32), frames=24, clips=4)
MOVING = replace(STATIC, moving=1.0)


def parse_task(**table):
    return TypeAdapter(AnyTask).validate_python(table)


def sample_selections(scene, count=200, **table):
    task = parse_task(**table)
    return [task.select_frames(scene, Random(seed)) for seed in range(count)]


@pytest.mark.parametrize(
    ("family_key", "dataset", "table"),
    [
        ("orbit", STATIC, {"kind": "orbit", "frames": 9}),
        ("fun", MOVING, {"kind": "follow", "frames": 9, "stride": [1, 2]}),
        ("omni", STATIC, {"kind": "stills", "targets": 2}),
        ("omni", MOVING, {"kind": "stills"}),
        ("omni", STATIC, {"kind": "tour", "frames": 5}),
        ("omni", MOVING, {"kind": "reshoot", "views": [1, 2], "frames": 5, "stride": 2}),
        ("omni", MOVING, {"kind": "follow", "context": [1, 9], "frames": 5, "offset": 0.5}),
    ],
)
def test_example_images_match_scene_rendered_at_their_cameras_and_times(family_key, dataset, table):
    scene = dataset[0]
    for selection in sample_selections(scene, count=4, **table):
        example = read_example(scene, selection, FAMILIES[family_key], SIZE)
        clip_index, frame_index = selection.target[0]
        start_time = scene.clips[clip_index].cameras.times[frame_index]
        views = [(view.frames, view.cameras) for view in example.shot.views]
        for frames, cameras in [(example.frames, example.shot.target), *views]:
            expected = dataset.render_scene(0, replace(cameras, times=cameras.times + start_time))
            torch.testing.assert_close(frames, expected.rgb, atol=2e-3, rtol=0)
        if family_key == "orbit":
            expected = dataset.render_scene(0, example.shot.target)
            torch.testing.assert_close(example.normals, expected.normals, atol=2e-3, rtol=0)


def test_orbit_selects_ordered_subset_with_first_frame_as_reference():
    selections = sample_selections(STATIC[0], kind="orbit", frames=13)
    for selection in selections:
        references = selection.views[0].frame_indices
        assert list(selection.target) == sorted(set(selection.target))
        assert len(selection.target) == 13
        assert references[0] == selection.target[0]
        assert set(references) <= set(selection.target)
    assert {len(selection.views[0].frame_indices) for selection in selections} == {1, 2, 3}
    assert len({selection.target for selection in selections}) > 190


def test_stills_views_exclude_targets_and_stay_within_window():
    for selection in sample_selections(STATIC[0], kind="stills", window=5):
        images = [*selection.target, *selection.views[0].frame_indices]
        clip_indices, frame_indices = zip(*images, strict=True)
        assert len(set(images)) == len(images)
        assert len(set(clip_indices)) == 1
        assert max(frame_indices) - min(frame_indices) < 5


def test_tour_starts_at_first_reference_with_anchored_probability():
    selections = sample_selections(STATIC[0], kind="tour", views=3, frames=9, anchored=0.25)
    assert all(len(set(selection.views[0].frame_indices)) == 3 for selection in selections)
    anchored_count = sum(
        selection.views[0].frame_indices[0] == selection.target[0] for selection in selections
    )
    assert 35 < anchored_count < 70


def test_follow_context_starts_within_offset_of_target():
    selections = sample_selections(MOVING[0], kind="follow", context=5, frames=9, offset=0.25)
    assert {selection.views[0].start * 16 for selection in selections} == set(range(-4, 5))


def test_follow_without_context_has_no_views():
    (selection,) = sample_selections(MOVING[0], count=1, kind="follow", context=0, frames=9)
    assert not selection.views


def test_reshoot_pairs_frames_by_timestamp_not_index():
    first_clip, second_clip = MOVING[0].clips[:2]
    delayed_clip = replace(second_clip, cameras=second_clip.cameras[6:])
    scene = replace(MOVING[0], clips=(first_clip, delayed_clip))
    task = parse_task(kind="reshoot", frames=5)
    index_offsets = []
    for seed in range(40):
        with suppress(UnsuitableSceneError):  # a segment from before the second clip starts
            selection = task.select_frames(scene, Random(seed))
            start_by_clip = dict([selection.target[0], selection.views[0].frame_indices[0]])
            index_offsets.append(start_by_clip[0] - start_by_clip[1])
    assert set(index_offsets) == {6}
    assert 25 < len(index_offsets) < 40


@pytest.mark.parametrize(
    ("scene", "table", "expected_message"),
    [
        (MOVING[0], {"kind": "orbit", "frames": 9}, "a static scene"),
        (MOVING[0], {"kind": "tour", "frames": 9}, "a static scene"),
        (MOVING[0], {"kind": "stills", "views": 4}, "5 images of one instant"),
        (MOVING[0], {"kind": "reshoot", "views": 4}, "5 synchronized cameras"),
        (STATIC[0], {"kind": "follow", "frames": 13, "stride": 2}, "a clip of 25 frames"),
    ],
)
def test_unsuitable_scene_error_names_the_requirement(scene, table, expected_message):
    with pytest.raises(UnsuitableSceneError, match=expected_message):
        sample_selections(scene, count=1, **table)
