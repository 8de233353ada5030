"""Guides match closed-form scenes, and the guided and retimed families validate their shots."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.tiny_models import (
    PoolingCodec,
    compute_relative_error,
    make_model_prompt,
    make_random_images,
    make_random_tensor,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.camera import Cameras, orbit
from wanview.camera.geometry.point_cloud import lift_pixels
from wanview.camera.operators import retime
from wanview.models import Prompt, Shot, ShotError, View, prepare_shot
from wanview.models.families.fun_camera import FunCamera
from wanview.models.families.inspatio_world import InSpatioWorld
from wanview.models.families.space_time_pilot import SpaceTimePilot
from wanview.models.families.uni3c import Uni3C
from wanview.models.guides import SHARP_STYLE, GuideStyle, iterate_guide
from wanview.models.shot import ResolvedView
from wanview.sampling import Plan, render

SIZE = (48, 32)
PATH = orbit(9, radius=3, size=SIZE, sweep=20)
IMAGE = make_random_images(1, SIZE)
DEPTH = torch.full((1, 32, 48), 3.0)
PHOTO = View(IMAGE, PATH[0], depth=DEPTH)
CLIP = View(make_random_images(9, SIZE), PATH[[0] * 9].with_fps(16), clip=True)
TINY_UNI3C = Uni3C(width=128, ffn_dim=32, mask_width=8, branch_blocks=1)
STYLES = [SHARP_STYLE, GuideStyle("depth_weighted"), GuideStyle("discs", disc_radius=0.05)]


def render_wall(camera):
    """Return the color [H, W, 3] and depth [H, W] of the plane y = 0, shaded by position."""
    directions = lift_pixels(torch.ones(SIZE[::-1]).double(), camera) @ camera.rotations[0].T
    depth = -camera.positions[0, 1] / directions[..., 1]
    points = camera.positions[0] + depth[..., None] * directions
    return (0.5 + points / 20).float(), depth.float()


def make_truck(offset):
    """Return two cameras with a focal length of 32 pixels, `offset` apart along x."""
    c2w = torch.eye(4).repeat(2, 1, 1)
    c2w[1, 0, 3] = offset
    return Cameras(c2w, torch.tensor([32.0, 32, 24, 16]).expand(2, 4), SIZE, torch.arange(2.0))


@pytest.mark.parametrize("style", STYLES[:2], ids=lambda style: style.splat)
@given(azimuth=st.floats(-20, 20), elevation=st.floats(-15, 15), offset=st.sampled_from([0, 1e6]))
def test_guide_of_a_wall_matches_its_closed_form_image(style, azimuth, elevation, offset):
    source = orbit(1, radius=3, size=SIZE)
    target = orbit(1, radius=3, size=SIZE, azimuth=azimuth, elevation=elevation)
    image, depth = render_wall(source)
    world = torch.eye(4, dtype=torch.float64)
    world[:3, 3] = offset
    view = ResolvedView(image[None], source.transform(world), False, depth[None])
    (frame,) = iterate_guide([view], target.transform(world), style)
    assert frame.coverage.float().mean() > 0.6
    assert (frame.image - render_wall(target)[0])[frame.coverage].abs().max() < 0.01


@pytest.mark.parametrize("style", STYLES, ids=lambda style: style.splat)
def test_near_surface_hides_the_far_one_and_leaves_a_hole(style):
    image = torch.zeros(1, 32, 48, 3)
    depth = torch.full((1, 32, 48), 8.0)
    image[:, :, 24:36] = 1
    depth[:, :, 24:36] = 2
    cameras = make_truck(0.75)  # the strip moves 12 pixels to the left, and the background 3
    (frame,) = iterate_guide([ResolvedView(image, cameras[0], False, depth)], cameras[1], style)
    assert frame.image[4:-4, 14:20].min() > 0.95
    assert frame.image[4:-4, 2:9].max() < 0.05
    assert not frame.coverage[:, 26:31].any()
    assert (frame.image[:, 26:31] == style.hole_value).all()


@pytest.mark.parametrize("family", [TINY_UNI3C, InSpatioWorld()], ids=lambda family: family.name)
@pytest.mark.parametrize(
    ("shot", "expected_message"),
    [
        (Shot(PATH, (View(IMAGE, PATH[0]),)), "view 0 has no depth"),
        (Shot(PATH, (replace(PHOTO, depth=DEPTH * 100),)), "300.*subject at 3.*different scales"),
        (Shot(PATH, (replace(PHOTO, depth=DEPTH * 0),)), "depth is 0 everywhere"),
        (Shot(make_truck(100), (View(IMAGE, depth=DEPTH),), subject_distance=1), "cover only 0.0%"),
    ],
)
def test_guided_family_rejects_unusable_depth(family, shot, expected_message):
    for prepare in (prepare_shot, Plan.of):
        with pytest.raises(ShotError, match=expected_message):
            prepare(family, shot)


@pytest.mark.parametrize("is_batched", [False, True])
def test_uni3c_branch_runs_once_for_both_cfg_branches(is_batched):
    model = make_tiny_model(TINY_UNI3C)
    inputs = make_shot_inputs(model, Shot(PATH, (PHOTO,)))
    noisy = make_random_tensor(1, *inputs.latent_shape)
    timestep = torch.tensor([700.0])
    prompts = [make_model_prompt(model, seed) for seed in (0, 1)]
    expected = torch.cat([model.predict_velocity(noisy, timestep, p, inputs) for p in prompts])
    batch_sizes = []
    block = model.layers.controlnet_blocks[0]
    block.register_forward_pre_hook(lambda _, args: batch_sizes.append(len(args[0])))
    if is_batched:
        prompts = [Prompt(torch.cat([prompt.text for prompt in prompts]), prompts[0].image)]
        noisy, timestep = (torch.cat([tensor, tensor]) for tensor in (noisy, timestep))
    cache = model.plan_caches(inputs, torch.float32).create_cache()
    actual = [model.predict_velocity(noisy, timestep, p, inputs, cache) for p in prompts]
    assert batch_sizes == [1]
    assert compute_relative_error(torch.cat(actual), expected) < 1e-5


def test_every_window_of_a_long_uni3c_shot_draws_the_original_photo():
    model = make_tiny_model(replace(TINY_UNI3C, sampling=replace(TINY_UNI3C.sampling, steps=1)))
    path = orbit(21, radius=3, size=SIZE, sweep=20)
    sources = []

    def render_window(window):
        sources.append(window.views[1].frames)
        return render(model, window, PoolingCodec(), make_model_prompt(model))

    output = Plan.of(model.family, Shot(path, (PHOTO,)), window=13).render(render_window)
    assert_close(sources, [IMAGE, IMAGE])
    assert_close(output.cameras.c2w, path.c2w)


def test_inspatio_start_does_not_depend_on_the_length():
    model = make_tiny_model(InSpatioWorld(), uses_clip=False)
    path = orbit(100, radius=3, size=SIZE, sweep=20)
    short, long = (
        render(
            model,
            prepare_shot(model.family, Shot(path[:count], (PHOTO,))),
            PoolingCodec(),
            make_model_prompt(model),
        ).frames
        for count in (21, 100)
    )
    assert len(long) == 100
    assert_close(short, long[:21])


@pytest.mark.parametrize(
    ("options", "expected_indices"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6, 7, 8]),
        ({"freeze_at": 2, "freeze_frames": 3}, [0, 1, 2, 2, 2, 2, 3, 4, 5]),
        ({"speed": 0.5}, [0, 0, 1, 1, 2, 2, 3, 3, 4]),
        ({"speed": -1}, [8, 7, 6, 5, 4, 3, 2, 1, 0]),
    ],
)
@pytest.mark.parametrize("family", [SpaceTimePilot(), InSpatioWorld()], ids=lambda f: f.name)
def test_retime_selects_source_frames_and_keeps_the_frame_rate(family, options, expected_indices):
    clip = replace(CLIP, depth=DEPTH.expand(9, -1, -1))
    shot = prepare_shot(family, Shot(retime(PATH, **options), (clip,)))
    assert list(shot.source_indices[:9]) == expected_indices
    assert shot.output_cameras.fps == pytest.approx(16)


@pytest.mark.parametrize(
    ("family", "shot", "expected_message"),
    [
        (SpaceTimePilot(), Shot(retime(PATH, speed=2), (CLIP,)), "0 to 0.5 s.*0 to 1 s"),
        (SpaceTimePilot(), Shot(PATH[4:], (CLIP,)), "starts elsewhere"),
        (SpaceTimePilot(), Shot(orbit(85, 3, size=SIZE, fps=999), (CLIP,)), "at most 81"),
        (FunCamera(), Shot(retime(PATH, speed=-1), (PHOTO,)), "not run backwards"),
    ],
)
def test_unsupported_timing_is_rejected(family, shot, expected_message):
    with pytest.raises(ShotError, match=expected_message):
        prepare_shot(family, shot)
