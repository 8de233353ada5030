"""`frame_subject`, with and without cameras."""

import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from support.worlds import RIGID_TRANSFORMS, make_float_strategy, make_vector_strategy
from wanview.camera import CameraError, orbit, plucker
from wanview.camera.images.subject_framing import DEFAULT_FILL, frame_subject
from wanview.media.image_ops import composite_over_white

SIZE = (96, 64)


def make_rectangle(left, top, width, height, size=(200, 120)):
    """Return an RGBA image [1, H, W, 4] of a black rectangle on transparent red."""
    image = torch.tensor([1.0, 0, 0, 0]).repeat(1, size[1], size[0], 1)
    image[:, top : top + height, left : left + width] = torch.tensor([0, 0, 0, 1.0])
    return image


def render_sphere(cameras, center, radius):
    """Ray-trace RGBA images [N, H, W, 4] of a sphere, uniquely colored by its normals."""
    rays = plucker(cameras)[:, 3:].movedim(1, -1).double()
    to_center = (torch.as_tensor(center) - cameras.positions)[:, None, None]
    t_closest = (rays * to_center).sum(-1, keepdim=True)
    discriminant = radius**2 - to_center.square().sum(-1, keepdim=True) + t_closest**2
    normals = (rays * (t_closest - discriminant.clamp(min=0).sqrt()) - to_center) / radius
    return torch.cat([(normals / 2 + 0.5).clamp(0, 1), (discriminant > 0).double()], dim=-1).float()


def overlay_images(foreground, background):
    return torch.where(foreground[..., 3:] > 0, foreground, background)


def test_rectangle_is_centered_and_inscribed_in_fill_circle():
    framed, cameras = frame_subject(make_rectangle(10, 70, 30, 40), (120, 100), fill=0.5)
    assert cameras is None
    expected = composite_over_white(make_rectangle(45, 30, 30, 40, size=(120, 100)))
    assert_close(framed, expected, atol=1e-4, rtol=0)


@given(st.integers(1, 90), st.integers(1, 40), st.integers(8, 100), st.integers(8, 70))
def test_rectangle_has_expected_area_and_no_color_fringe(left, top, width, height):
    (framed,), _ = frame_subject(make_rectangle(left, top, width, height), SIZE)
    coverage = 1 - framed[..., 0]
    zoom = DEFAULT_FILL * min(SIZE) / math.hypot(width, height)
    assert coverage.sum() == pytest.approx(width * height * zoom**2, rel=0.05)
    for profile, side in zip((coverage.sum(0), coverage.sum(1)), SIZE, strict=True):
        centroid = profile @ (torch.arange(side) + 0.5) / coverage.sum()
        assert centroid == pytest.approx(side / 2, abs=0.1)
    assert_close(framed[..., 0], framed[..., 1])


def test_small_mask_component_is_ignored_and_large_one_is_framed():
    subject = make_rectangle(20, 20, 40, 40)
    baseline, _ = frame_subject(subject, SIZE)
    with_small, _ = frame_subject(overlay_images(make_rectangle(190, 110, 3, 3), subject), SIZE)
    with_large, _ = frame_subject(overlay_images(make_rectangle(180, 100, 12, 12), subject), SIZE)
    assert_close(with_small, baseline)
    assert (with_large < 0.5).sum() < (baseline < 0.5).sum() / 4


def test_downscaling_is_antialiased():
    stripes = make_rectangle(50, 50, 700, 700, size=(800, 800))
    stripes[:, ::2, :, :3] = 1
    (framed,), _ = frame_subject(stripes, (64, 64))
    assert (framed[20:44, 20:44] - 0.5).abs().max() < 0.02


def test_off_axis_sphere_gives_closed_form_camera():
    camera = orbit(1, radius=4, size=(960, 480), focal_length=15)
    images = render_sphere(camera, center=[3.0, 0, 0], radius=0.5)  # distance 5, depth 4
    _, framed = frame_subject(images, SIZE, fill=0.5, cameras=camera.resize((320, 160)))
    focal = 16 / math.tan(math.asin(0.5 / 5))
    assert framed.intrinsics[0].tolist() == pytest.approx([focal, focal, 48, 32], rel=0.02)
    assert framed.rotations[0, :, 2].tolist() == pytest.approx([0.6, 0.8, 0], abs=2e-3)
    assert framed.subject_distance == pytest.approx(5, rel=2e-3)


@given(
    center=make_vector_strategy(0.6),
    radius=make_float_strategy(0.4, 0.7),
    elevation=make_float_strategy(-60, 60),
    count=st.integers(1, 4),
    transform=RIGID_TRANSFORMS,
)
def test_framed_images_match_render_by_framed_cameras(center, radius, elevation, count, transform):
    cameras = orbit(count, radius=4, size=(200, 160), elevation=elevation, focal_length=35)
    intrinsics = cameras.intrinsics * torch.tensor([1, 1.1, 0.95, 1.05])
    cameras = replace(cameras, intrinsics=intrinsics).transform(transform)
    center = transform[:3, :3] @ torch.tensor(center).double() + transform[:3, 3]
    images, framed = frame_subject(render_sphere(cameras, center, radius), SIZE, cameras=cameras)

    expected = render_sphere(framed, center, radius)
    assert (images - composite_over_white(expected)).abs().mean() < 0.01
    assert_close(framed.positions, cameras.positions)
    assert ((framed.rotations[:, :, 1] * cameras.rotations[:, :, 1]).sum(1) > 0.9).all()
    assert (framed.project(center[None])[:, 0, :2] - torch.tensor(SIZE) / 2).abs().max() < 1
    pixel_radii = (expected[..., 3].sum((1, 2)) / math.pi).sqrt()
    assert pixel_radii.tolist() == pytest.approx([DEFAULT_FILL * 32] * count, rel=0.08)


def test_converging_cameras_share_subject_center_and_radius():
    cameras = replace(orbit(3, radius=4, size=(320, 240), elevation=20), subject_distance=None)
    center = torch.tensor([0.5, 0.3, 0.1]).double()
    spheres = [render_sphere(cameras, center + torch.tensor([x, 0, 0]), 0.3) for x in (-0.3, 0.3)]
    _, framed = frame_subject(overlay_images(*spheres), SIZE, cameras=cameras)
    distances = (cameras.positions - center).norm(dim=1)
    assert framed.subject_distance == pytest.approx(float(distances[0]), rel=0.01)
    expected_focal_lengths = DEFAULT_FILL * 32 / (0.6 / distances).asin().tan()
    assert_close(framed.intrinsics[:, 0], expected_focal_lengths, rtol=0.04, atol=0)
    assert framed.rotations[:, 2, 0].abs().max() < 1e-9  # no roll


VALID_IMAGE = make_rectangle(1, 1, 9, 9)


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"pictures": make_rectangle(0, 0, 0, 0)}, "image 0 marks none"),
        ({"pictures": torch.cat([VALID_IMAGE, make_rectangle(0, 0, 200, 120)])}, "1 marks all"),
        ({"pictures": VALID_IMAGE[..., :3]}, r"\[N, H, W, 4\]"),
        ({"pictures": VALID_IMAGE[:0]}, "pictures is empty"),
        ({"fill": math.nan}, "fill must be greater than 0 and at most 1"),
        ({"size": (30_000, 30_000)}, "limit is 500,000,000"),
        ({"cameras": orbit(2, size=(200, 120))}, "2 cameras for 1 images"),
        ({"cameras": orbit(1, size=(64, 64))}, "200x120, .* 64x64 cameras"),
    ],
)
def test_invalid_arguments_are_rejected(overrides, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        frame_subject(**{"pictures": VALID_IMAGE, "size": SIZE} | overrides)


def test_camera_inside_subject_is_rejected():
    cameras = orbit(3, radius=4, size=(200, 120), focal_length=20)
    c2w = cameras.c2w.clone()
    c2w[1, :3, 3] /= 10
    images = make_rectangle(60, 20, 80, 80).repeat(3, 1, 1, 1)
    with pytest.raises(CameraError, match="image 1 is inside"):
        frame_subject(images, SIZE, fill=1, cameras=replace(cameras, c2w=c2w))
