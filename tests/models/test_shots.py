"""Properties of every family: invariances, image sizes, clip lengths and unsupported shots."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from torch.testing import assert_close

from support.tiny_models import (
    FAMILIES,
    IMAGE_SIZE,
    PoolingCodec,
    compute_relative_error,
    make_random_images,
    make_random_tensor,
    make_shot,
    make_tiny_model,
    predict_fixed_step,
)
from support.worlds import RIGID_TRANSFORMS, make_float_strategy, make_rigid_transform
from wanview.camera import orbit
from wanview.models import Shot, ShotError, View, decode_shot, encode_target, prepare_shot

SINGLE_IMAGE_FAMILIES = {name: FAMILIES[name] for name in ("fun", "fun22", "orbit", "omni")}
for_each_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
for_each_single_image_family = pytest.mark.parametrize(
    "family", SINGLE_IMAGE_FAMILIES.values(), ids=SINGLE_IMAGE_FAMILIES
)

CODEC = PoolingCodec()
IMAGE = View(make_random_images(1))
VIDEO = View(make_random_images(9), clip=True)
ARC = orbit(9, size=IMAGE_SIZE, sweep=90)
ZOOM = replace(
    ARC, intrinsics=ARC.intrinsics + torch.arange(9)[:, None] * torch.tensor([1, 1, 0, 0])
)
DOLLY = replace(
    ARC,
    c2w=torch.stack([make_rigid_transform((0, 0, 0), (0, 0, z)) for z in range(9)]),
    subject_distance=None,
)


def make_posed_view(cameras, clip=False):
    return View(make_random_images(len(cameras)), cameras, clip=clip)


def map_cameras(shot, function):
    """Apply `function` to the target cameras and to the cameras of every view."""
    views = tuple(replace(view, cameras=function(view.cameras)) for view in shot.views)
    return replace(shot, target=function(shot.target), views=views)


def decode_output_cameras(family, shot):
    """Return the cameras that a render of `shot` reports."""
    prepared = prepare_shot(family, shot)
    latents = make_random_tensor(*family.encode_inputs(prepared, CODEC).latent_shape)
    return decode_shot(prepared, CODEC, latents).cameras


@for_each_family
@settings(max_examples=5)
@given(RIGID_TRANSFORMS, make_float_strategy(1e-3, 1e3))
def test_velocity_is_invariant_to_world_transform_and_scale(family, transform, scale):
    model = make_tiny_model(family)
    shot = make_shot(family)
    transformed_shot = map_cameras(shot, lambda cameras: cameras.transform(transform).scale(scale))
    expected = predict_fixed_step(model, shot)
    assert compute_relative_error(predict_fixed_step(model, transformed_shot), expected) < 1e-5


@for_each_single_image_family
def test_velocity_depends_on_subject_distance_intrinsics_and_images(family):
    model = make_tiny_model(family)
    shot = make_shot(family)
    baseline = predict_fixed_step(model, shot)
    variants = [
        replace(shot, subject_distance=1.0),
        map_cameras(shot, lambda cameras: cameras.crop(9, 0, IMAGE_SIZE)),
        replace(shot, views=(replace(shot.views[0], frames=shot.views[0].frames * 0),)),
    ]
    for variant in variants:
        assert compute_relative_error(predict_fixed_step(model, variant), baseline) > 1e-3


@for_each_single_image_family
@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 501), (333, 20), (97, 65)])
def test_image_of_any_size_is_resized_and_composited_over_white(family, width, height):
    translucent_black = torch.tensor([0, 0, 0, 0.25]).expand(1, height, width, 4)
    prepared = prepare_shot(family, Shot(ARC, (View(translucent_black),)))
    assert_close(prepared.views[0].frames, torch.full((1, 32, 48, 3), 0.75))


@for_each_single_image_family
@pytest.mark.parametrize("frame_count", [2, 5, 6, 8])
def test_clip_of_any_length_is_padded_to_encode_and_trimmed_after_decode(family, frame_count):
    path = orbit(frame_count, size=IMAGE_SIZE)
    prepared = prepare_shot(family, Shot(path, (IMAGE,), normals=False))
    video = torch.linspace(0, 1, frame_count)[:, None, None, None].expand(-1, 32, 48, 3)
    latents = encode_target(prepared, CODEC, video)
    assert latents.shape == family.encode_inputs(prepared, CODEC).latent_shape
    output = decode_shot(prepared, CODEC, latents)
    assert_close(output.frames, video)
    assert torch.equal(output.cameras.c2w, path.c2w)


def test_stills_are_encoded_and_decoded_separately():
    prepared = prepare_shot(FAMILIES["omni"], Shot(ARC[:3], stills=True))
    stills = torch.eye(3)[:, None, None].expand(-1, 32, 48, -1)
    latents = encode_target(prepared, CODEC, stills)
    assert latents.shape[1] == 3
    assert_close(decode_shot(prepared, CODEC, latents).frames, stills)


def test_normals_are_encoded_in_first_camera_frame_and_convert_to_per_view_opengl():
    path = ARC.transform(make_rigid_transform((0.3, 1.0, -2.0), (5, 6, 7)))
    prepared = prepare_shot(FAMILIES["orbit"], Shot(path, (IMAGE,)))
    toward_first_camera = -path.rotations[0, :, 2].float().expand(9, 32, 48, 3).clone()
    toward_first_camera[:, :8] = 0  # background
    latents = encode_target(prepared, CODEC, make_random_images(9), toward_first_camera)
    output = decode_shot(prepared, CODEC, latents)
    assert_close(output.normals[:, -1, 0], torch.tensor([0.0, 0, -1]).expand(9, 3))
    assert not output.normals[:, :8].any()
    # After a 90 degree orbit to the right, a normal that faced the camera points to its left.
    expected = torch.tensor([[0.0, 0, 1], [-1, 0, 0]])
    assert_close(output.to_opengl_normals()[[0, 8], -1, 0], expected)


def test_orbit_nvs_interpolates_path_through_unordered_views_and_stills():
    family = FAMILIES["orbit"]
    ring = orbit(12, size=IMAGE_SIZE)
    shot = Shot(ring[[9, 2, 4]], (make_posed_view(ring[[0, 7, 4]]),), stills=True)
    assert len(prepare_shot(family, shot).target) == family.frames
    assert_close(decode_output_cameras(family, shot).c2w, shot.target.c2w)


@pytest.mark.parametrize("family_name", ["recam", "redirector"])
def test_video_to_video_output_has_source_intrinsics_and_fps(family_name):
    source = orbit(9, size=IMAGE_SIZE, sweep=0, focal_length=50.5, fps=30)
    shot = Shot(ARC, (replace(VIDEO, cameras=source),))
    cameras = decode_output_cameras(FAMILIES[family_name], shot)
    assert_close(cameras.c2w, ARC.c2w)
    assert_close(cameras.intrinsics, source.intrinsics)
    assert cameras.fps == pytest.approx(30)


def test_recam_master_puts_source_at_trained_rope_times():
    family = FAMILIES["recam"]
    inputs = family.encode_inputs(prepare_shot(family, Shot(ARC, (VIDEO,))), CODEC)
    assert inputs.context.times.tolist() == [list(range(21, 42))]


def test_lingbot_ignores_requested_speed_and_reports_trained_speed():
    model = make_tiny_model(FAMILIES["lingbot"])
    slow_shot = Shot(DOLLY.scale(0.01), (IMAGE,), subject_distance=6.0)
    fast_shot = Shot(DOLLY.scale(3), (IMAGE,), subject_distance=6.0)
    expected_velocity = predict_fixed_step(model, fast_shot)
    assert compute_relative_error(predict_fixed_step(model, slow_shot), expected_velocity) < 1e-5
    # The camera covers 1/20 of the subject distance every four frames.
    expected_depths = [6 / 80 * index for index in range(9)]
    for shot in (slow_shot, fast_shot):
        positions = decode_output_cameras(model.family, shot).positions
        assert positions[:, 2].tolist() == pytest.approx(expected_depths)


@pytest.mark.parametrize(
    ("family_name", "shot", "expected_message"),
    [
        ("fun", Shot(ARC), "exactly one photo, and this shot has 0"),
        ("fun", Shot(ARC, (View(make_random_images(5), clip=True),)), "this shot has 5"),
        (
            "fun",
            Shot(ARC, (IMAGE,), stills=True),
            "renders clips.*as it is: FrameCrafter, OmniView, OrbitNVS",
        ),
        ("fun", Shot(ARC, (make_posed_view(ARC[3]),)), "can only start at its photo"),
        ("fun", Shot(ARC, (make_posed_view(ARC[0].crop(5, 0, IMAGE_SIZE)),)), "another pose, lens"),
        ("fun", Shot(ARC, (replace(IMAGE, start=1.0),)), "or time"),
        ("orbit", Shot(ARC), "needs a photo of the scene"),
        ("orbit", Shot(ARC, (make_posed_view(ARC, clip=True),)), "must be stills"),
        ("orbit", Shot(ARC[:5], (make_posed_view(ARC[[0, 7]]),)), "lens of photo 1"),
        ("orbit", Shot(ARC, (make_posed_view(ARC[2]),)), "at the path's first frame"),
        ("orbit", Shot(ARC, (IMAGE, make_posed_view(ARC[0]))), "two have the same camera"),
        ("omni", Shot(orbit(2001, size=(4096, 4096))), "pixels and the limit"),
        ("fun22", Shot(ARC, (make_posed_view(ARC[[0, 4]]),)), "only as the last frame"),
        ("recam", Shot(ARC, (IMAGE,)), "re-shoots a video"),
        ("recam", Shot(ARC[:5], (VIDEO,)), "has 9 frames and there are 5 target cameras"),
        ("recam", Shot(ARC, (replace(VIDEO, start=0.5),)), "cannot retime or offset"),
        ("recam", Shot(ZOOM, (VIDEO,)), "cannot zoom.*as it is: OmniView"),
        (
            "recam",
            Shot(ARC, (replace(VIDEO, cameras=orbit(9, size=IMAGE_SIZE, azimuth=20)),)),
            "starts elsewhere.*as it is: OmniView, ReDirector",
        ),
        (
            "recam",
            Shot(orbit(85, size=IMAGE_SIZE), (View(make_random_images(85), clip=True),)),
            "at most 81",
        ),
        ("redirector", Shot(ARC[:5], (VIDEO,)), "set frames to 9"),
        ("redirector", Shot(ZOOM, (VIDEO,)), "cannot zoom"),
        ("crafter", Shot(ARC, (VIDEO,)), "must be stills"),
        ("lingbot", Shot(ZOOM, (IMAGE,)), "cannot zoom.*as it is: .*Fun Camera"),
        (
            "lingbot",
            Shot(orbit(9, size=IMAGE_SIZE, sweep=60), (IMAGE,)),
            "its own speed.*Fun Camera",
        ),
        ("omni", Shot(ARC, (View(make_random_images(2)),)), "have no cameras"),
        ("omni", Shot(orbit(5, size=(50, 32))), "Set them to 48x32"),
        ("omni", Shot(orbit(5000, size=IMAGE_SIZE)), "limit for each is 4096"),
        ("omni", Shot(orbit(201, size=(4096, 4096))), "limit is 1,000,000"),
        ("omni", Shot(DOLLY), "Set subject_distance"),
        ("omni", Shot(ARC[[2, 1, 0]]), "not run backwards"),
    ],
)
def test_prepare_shot_rejects_unsupported_shot(family_name, shot, expected_message):
    with pytest.raises(ShotError, match=expected_message):
        prepare_shot(FAMILIES[family_name], shot)


@pytest.mark.parametrize(
    ("frames", "expected_message"),
    [
        (make_random_images(2), "2 images but 1 cameras"),
        (make_random_images(1, size=(32, 48)), "another aspect ratio"),
        (make_random_images(1) / 0, "NaN or an infinity"),
        (make_random_images(1).byte(), "floats from 0 to 1"),
    ],
)
def test_view_rejects_invalid_frames(frames, expected_message):
    with pytest.raises(ShotError, match=expected_message):
        View(frames, ARC[0])
