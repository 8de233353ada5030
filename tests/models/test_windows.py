"""Long shots, rendered by an oracle whose images encode the position of their own camera."""

from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.memory import measure_peak_bytes
from support.tiny_models import FAMILIES
from support.worlds import make_rigid_transform
from wanview.camera import orbit
from wanview.models import RenderOutput, Shot, ShotError, View
from wanview.models.resolution.resolver import resolve_shot
from wanview.models.windowing.slicing import make_subshot
from wanview.models.windowing.spans import MIN_OVERLAP_FRAMES, split_into_windows
from wanview.models.windowing.stitching import WindowStitcher
from wanview.models.windowing.strategies import (
    AnchoredWindows,
    ChainedWindows,
    PathAnchoredWindows,
    SlicedWindows,
    WindowStrategy,
)
from wanview.sampling import Plan

SIZE = (16, 16)
WORLD_NORMAL = torch.tensor([0.0, 0.6, 0.8], dtype=torch.float64)  # of every surface in the scene


def render_positions(cameras):
    """Return one uniform image per camera, whose color is that camera's position."""
    return (cameras.positions / 10 + 0.5).float()[:, None, None].expand(-1, *SIZE, 3)


def make_view(cameras, clip=False):
    return View(render_positions(cameras), cameras, clip)


class OracleRenderer:
    """Renders a window exactly, records it, and asserts that its views match their cameras."""

    def __init__(self):
        self.windows = []

    def __call__(self, window):
        self.windows.append(window)
        for view in window.views:
            assert_close(view.frames, render_positions(view.cameras))
        cameras = window.target[list(window.output_indices)]
        rotation = window.reference_camera.rotations[0]
        normals = None
        if window.normals:
            normals = (WORLD_NORMAL @ rotation).float().expand(len(cameras), *SIZE, 3)
        return RenderOutput(render_positions(cameras).clone(), cameras, normals, rotation)


def render_with_oracle(family_name, shot, window_size):
    """Return the stitched output, and the windows in the order in which they were rendered."""
    plan = Plan.of(FAMILIES[family_name], shot, window_size)
    oracle = OracleRenderer()
    output = plan.render(oracle)
    assert len(oracle.windows) == plan.window_count
    assert torch.equal(plan.cameras.c2w, output.cameras.c2w)
    return output, oracle.windows


def make_long_shot(family_name, frame_count, sweep=250, stills=False):
    path = orbit(frame_count, 3.0, 20.0, SIZE, sweep=sweep, elevation_cycles=1)
    if family_name == "redirector":
        return Shot(path, (make_view(orbit(frame_count, 3.0, size=SIZE, sweep=-40), clip=True),))
    view_indices = sorted({0, frame_count // 3, frame_count // 2})
    if family_name.startswith("fun"):
        view_indices = [0]
    return Shot(path, (make_view(path[view_indices]),), stills)


def compute_azimuths(cameras):
    return torch.atan2(cameras.positions[:, 0], -cameras.positions[:, 1])


@pytest.mark.parametrize("family_name", ["fun", "fun22", "redirector", "orbit", "omni", "crafter"])
@given(st.integers(2, 150), st.integers(13, 40), st.sampled_from([250, 360, -720]))
def test_stitched_frames_match_requested_cameras(family_name, frame_count, window_size, sweep):
    shot = make_long_shot(family_name, frame_count, sweep)
    if family_name == "orbit" and sweep == -720:  # a second revolution would duplicate a view
        shot = replace(shot, views=(make_view(shot.target[0]),))
    output, windows = render_with_oracle(family_name, shot, window_size)
    assert_close(output.frames, render_positions(shot.target))
    assert_close(output.cameras.c2w, shot.target.c2w)
    assert_close(output.cameras.times, shot.target.times)
    assert {window.subject_distance for window in windows} == {3.0}
    assert max(len(window.output_indices) for window in windows) <= window_size
    if family_name == "orbit":
        expected_normal = (WORLD_NORMAL @ shot.target.rotations[0]).float()
        assert_close(output.normals, expected_normal.expand_as(output.normals))


@pytest.mark.parametrize("family_name", ["orbit", "omni", "crafter"])
@given(st.integers(1, 40), st.integers(1, 6))
def test_stills_are_partitioned_into_windows(family_name, still_count, window_size):
    shot = make_long_shot(family_name, still_count, stills=True)
    output, windows = render_with_oracle(family_name, shot, window_size)
    assert_close(output.frames, render_positions(shot.target))
    output_counts = [len(window.output_indices) for window in windows]
    assert max(output_counts) <= max(window_size, 2)
    assert sum(output_counts) == still_count


@pytest.mark.parametrize("family_name", ["orbit", "omni"])
def test_anchors_are_rendered_first_and_condition_both_ends_of_each_window(family_name):
    shot = make_long_shot(family_name, 117)
    _, (anchor_window, *windows) = render_with_oracle(family_name, shot, window_size=33)
    assert len(windows) == 4
    assert_close(anchor_window.target.c2w[[0, -1]], shot.target.c2w[[0, -1]])
    for window in windows:
        assert None not in anchor_window.find_frame_indices(window.target[[0, -1]])
        conditioned_indices = window.find_frame_indices(window.concatenate_views().cameras)
        assert {0, len(window.target) - 1} <= set(conditioned_indices)


@pytest.mark.parametrize(
    ("family_name", "frame_count"), [("fun22", 20), ("fun22", 90), ("omni", 90), ("orbit", 90)]
)
def test_closed_orbit_ends_on_its_first_frame_but_open_arc_does_not(family_name, frame_count):
    shot = make_long_shot(family_name, frame_count, sweep=360)
    _, windows = render_with_oracle(family_name, shot, window_size=33)
    assert_close(windows[-1].target.c2w[-1], shot.target.c2w[0])
    view_frames = windows[-1].concatenate_views().frames
    assert (view_frames == render_positions(shot.target[0])).flatten(1).all(1).any()

    _, arc_windows = render_with_oracle(family_name, make_long_shot(family_name, 20), 33)
    assert len(arc_windows[-1].target) == 20


def test_source_clip_is_sliced_to_time_range_of_each_window():
    path = orbit(65, 3.0, size=SIZE, sweep=100)
    source = orbit(121, 3.0, size=SIZE, sweep=100, elevation=20, fps=30)  # also 4 s long
    shot = Shot(path, (make_view(source, clip=True),))
    _, windows = render_with_oracle("omni", shot, window_size=21)
    for window in windows:
        source_slice = window.views[-1].cameras
        time_gaps = (source_slice.times[:, None] - window.target.times).abs()
        target_azimuths = compute_azimuths(window.target)
        azimuth_errors = compute_azimuths(source_slice) - target_azimuths[time_gaps.argmin(1)]
        assert azimuth_errors.abs().max() <= target_azimuths.diff().max()
        assert time_gaps.amin(0).max() < 1 / 16


def test_frozen_time_between_two_source_frames_keeps_source_clip():
    path = orbit(60, 3.0, size=SIZE, sweep=100)
    frozen_path = replace(path, times=path.times.clamp(max=0.27))
    source = make_view(orbit(30, 3.0, size=SIZE, sweep=-20, fps=24), clip=True)
    _, windows = render_with_oracle("omni", Shot(frozen_path, (source,)), window_size=13)
    assert [window.views[-1].clip for window in windows] == [True] * len(windows)


def test_overlapping_windows_are_crossfaded():
    window_values = iter([0.0, 0.6])

    def render_constant(window):
        frames = torch.full((len(window.target), *SIZE, 3), next(window_values))
        return RenderOutput(frames, window.target, None, torch.eye(3))

    output = Plan.of(FAMILIES["fun"], make_long_shot("fun", 21), 13).render(render_constant)
    expected = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    assert output.frames[7:14, 0, 0, 0].tolist() == pytest.approx(expected)


def test_chained_window_starts_at_rendered_pose_of_previous_window():
    accelerating_poses = torch.stack(
        [make_rigid_transform((0, 0, 0), (0, 0, index**2 / 500)) for index in range(37)]
    )
    path = replace(orbit(37, size=SIZE), c2w=accelerating_poses)
    plan = Plan.of(FAMILIES["lingbot"], Shot(path, (make_view(path[0]),)), 13)
    step_lengths = plan.cameras.positions.diff(dim=0)[:, 2]
    trained_step_length = 4 / 20 / 4  # 1/20 of the subject distance, 4, per latent frame
    assert 0 < step_lengths.min() < step_lengths.max() < 1.2 * trained_step_length


def test_plan_rejects_unsupported_window_before_sampling():
    path = orbit(60, size=SIZE, sweep=40)
    shot = Shot(path, (View(render_positions(path), clip=True),))
    expected_message = r"frames \d+ to \d+: ReCamMaster can only start.*ReDirector"
    with pytest.raises(ShotError, match=expected_message):
        Plan.of(FAMILIES["recam"], shot, 33)


@pytest.mark.parametrize("family_name", ["fun", "omni"])
def test_memory_beyond_output_does_not_grow_with_window_count(family_name):
    image_shape = (128, 128, 3)

    def render_black(window):
        frames = torch.zeros(len(window.output_indices), *image_shape)
        return RenderOutput(frames, window.target, None, torch.eye(3))

    def measure_overhead_bytes(frame_count):
        path = orbit(frame_count, size=(128, 128), sweep=300)
        image = torch.ones(1, *image_shape)
        plan = Plan.of(FAMILIES[family_name], Shot(path, (View(image),)), 33)
        return measure_peak_bytes(lambda: plan.render(render_black)) - frame_count * image.nbytes

    assert measure_overhead_bytes(453) < 1.1 * measure_overhead_bytes(117)


@given(st.integers(1, 400), st.sampled_from([13, 17, 33, 81]))
def test_split_into_windows_covers_clip_with_equal_overlapping_spans(frame_count, window_size):
    spans = split_into_windows(frame_count, window_size)
    assert (spans[0].start, spans[-1].stop) == (0, frame_count)
    (length,) = set(map(len, spans))
    assert length <= window_size
    assert len(spans) == 1 or length % 4 == 1
    assert all(left.stop - right.start >= MIN_OVERLAP_FRAMES for left, right in pairwise(spans))


def test_each_family_declares_the_strategy_for_its_references():
    assert {name: family.window_strategy for name, family in FAMILIES.items()} == {
        "fun": ChainedWindows(),
        "fun22": ChainedWindows(accepts_end_frame=True),
        "lingbot": ChainedWindows(),
        "recam": SlicedWindows(),
        "redirector": SlicedWindows(),
        "omni": AnchoredWindows(),
        "frozen": AnchoredWindows(),
        "crafter": AnchoredWindows(),
        "orbit": PathAnchoredWindows(),
        "orbit_fun": PathAnchoredWindows(),
    }


@pytest.mark.parametrize(
    ("accepts_end_frame", "sweep", "frame_count", "expected"),
    [
        (False, 360, 33, True),
        (True, 250, 33, True),
        (True, 360, 33, False),
        (False, 250, 34, False),
    ],
)
def test_chained_windows_use_single_pass_unless_clip_is_long_or_closes_loop(
    accepts_end_frame, sweep, frame_count, expected
):
    shot = resolve_shot(make_long_shot("fun", frame_count, sweep))
    assert ChainedWindows(accepts_end_frame).is_single_pass(shot, window_size=33) == expected


def test_plan_delegates_long_clip_to_custom_strategy(monkeypatch):
    class DisjointWindows(WindowStrategy):
        def render_clip(self, renderer, shot, adapted, window_size):
            stitcher = WindowStitcher(shot)
            for start in range(0, len(shot.target), window_size):
                span = range(start, start + window_size)
                subshot = make_subshot(shot, shot.target[list(span)], views=[])
                stitcher.write_frames(list(span), renderer.render_window(subshot, span))
            return stitcher.get_output()

    monkeypatch.setattr(type(FAMILIES["omni"]), "window_strategy", DisjointWindows())
    shot = Shot(orbit(39, 3.0, size=SIZE, sweep=100))
    output, windows = render_with_oracle("omni", shot, window_size=13)
    assert [len(window.target) for window in windows] == [13] * 3
    assert_close(output.frames, render_positions(shot.target))
