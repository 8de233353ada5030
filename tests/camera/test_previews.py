"""Camera previews, reference images and the `wanview preview` command."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from hypothesis import given
from PIL import Image
from torch.testing import assert_close

from support.worlds import ORBITS, RIGID_TRANSFORMS
from wanview.camera import CameraError, orbit
from wanview.camera.operators import retime
from wanview.camera.plates import image_to_depth, normalize_depth, plates
from wanview.camera.presets import move
from wanview.camera.previews import preview
from wanview.cli import camera_preview
from wanview.demo import models

SIZE = (128, 96)
FOCAL_LENGTH_PIXELS = 50 / 36 * 128
PHOTOS_DIRECTORY = Path(models.__file__).with_name("photos")
RED_IMAGE = torch.tensor([1.0, 0, 0]).expand(1, 96, 128, 3)
GRAY_IMAGES = torch.tensor([0.2, 0.4, 0.6])[:, None, None, None].expand(3, 96, 128, 3)


def make_marker_image():
    """Return a black image [1, 96, 128, 3] with a red square centered at pixel (84, 38)."""
    image = torch.zeros(1, 96, 128, 3)
    image[:, 34:42, 80:88, 0] = 1
    return image


def locate_markers(frames):
    """Return the centroid [N, 2] of the red pixels in each frame."""
    red = (frames[..., 0].double() - frames[..., 2]).clamp(min=0)
    pixels = torch.cartesian_prod(torch.arange(96), torch.arange(128)).flip(1).double() + 0.5
    return red.flatten(1) @ pixels / red.sum((1, 2))[:, None]


def project_marker(cameras, depth):
    """Return the pixels [N, 2] of a marker at `depth` from the default orbit's first camera."""
    point = [20 / FOCAL_LENGTH_PIXELS * depth, depth - 4, 10 / FOCAL_LENGTH_PIXELS * depth]
    return cameras.project(torch.tensor([point]))[:, 0, :2]


def render_frames(cameras, references=()):
    return preview(cameras, references, resolution=0).frames


def run_preview_command(*arguments):
    parser = argparse.ArgumentParser()
    camera_preview.configure_parser(parser)
    camera_preview.run_command(parser.parse_args([str(argument) for argument in arguments]))


@pytest.mark.parametrize("depth", [None, torch.full((1, 96, 128), 1.7)])
def test_first_frame_equals_reference_image(depth):
    images = torch.randint(256, (1, 96, 128, 3), dtype=torch.uint8)
    frames = render_frames(move("arc", 2, SIZE), plates(images / 255, depth=depth))
    assert (frames[0].int() - images[0]).abs().max() <= 1


@given(RIGID_TRANSFORMS)
def test_reference_without_depth_is_plane_at_subject_distance(transform):
    cameras = move("spiral", 4, SIZE, degrees=40)
    frames = render_frames(cameras.transform(transform), plates(make_marker_image()))
    assert_close(locate_markers(frames), project_marker(cameras, depth=4), atol=0.3, rtol=0)


def test_reference_with_depth_has_parallax_and_occlusion():
    cameras = move("truck", 4, SIZE, travel=0.1)
    depth = torch.ones(1, 96, 128)
    depth[:, 34:42, 80:88] = 0.5
    frames = render_frames(cameras, plates(make_marker_image(), depth=depth))
    assert_close(locate_markers(frames), project_marker(cameras, depth=2), atol=0.6, rtol=0)
    assert (frames[..., 0] == 255).sum((1, 2)).tolist() == [64] * 4


def test_posed_reference_is_positioned_by_its_camera():
    cameras = orbit(3, size=SIZE, azimuth=25, sweep=15, elevation=10, focal_length=35)
    frames = render_frames(cameras, plates(make_marker_image(), orbit(1, size=(256, 192))))
    assert_close(locate_markers(frames), project_marker(cameras, depth=4), atol=0.3, rtol=0)


@pytest.mark.parametrize("depth", [None, torch.ones(1, 96, 128)])
def test_reference_behind_camera_is_culled(depth):
    frame = render_frames(move("pan", 2, SIZE, degrees=180), plates(RED_IMAGE, depth=depth))[1]
    assert (frame[..., 0] <= frame[..., 2]).all()


def test_image_plane_partly_behind_camera_is_not_mirrored():
    camera = orbit(1, radius=0.2, size=SIZE, azimuth=90, pivot=(0, -0.1, 0), focal_length=12)
    references = plates(RED_IMAGE, orbit(1, size=SIZE))
    (frame,) = render_frames(replace(camera, subject_distance=4), references)
    assert frame[48, 70:, 0].min() == 255  # the image plane is on the right
    assert frame[:, :64, 0].max() < 255


def test_frame_shows_reference_nearest_in_pose():
    frames = render_frames(orbit(9, size=SIZE), plates(GRAY_IMAGES, orbit(3, size=SIZE)))
    assert (frames[::3, 48, 64, 0] / 51).tolist() == pytest.approx([1, 2, 3], abs=0.03)


def test_frame_shows_video_reference_nearest_in_time():
    cameras = retime(move("static", 5, SIZE), fps=1, freeze_at=1, freeze_frames=2)
    frames = render_frames(cameras, plates(GRAY_IMAGES, times=torch.arange(3)))
    assert (frames[:, 48, 64, 0] / 51).tolist() == pytest.approx([1, 2, 2, 2, 3], abs=0.03)


def test_placeholder_cube_has_expected_projected_width():
    (frame,) = render_frames(move("static", 1, (400, 300), focal_length=36))
    assert int((frame[150, :, 0] == 226).sum()) == pytest.approx(400 * 0.2 / 0.9, abs=2)


@given(ORBITS, RIGID_TRANSFORMS)
def test_overview_shows_first_camera_of_any_path(cameras, transform):
    result = preview(replace(cameras.transform(transform), subject_distance=None), resolution=96)
    assert len(result.frames) == len(cameras)
    assert max(result.frames.shape[1:3]) == 96
    assert (result.overview == torch.tensor([96, 200, 255])).all(-1).any()


def test_depth_is_normalized_by_center_of_map():
    depth = torch.full((1, 10, 10), 30.0)
    depth[:, 3:8, 3:8] = 6
    depth[0, 0, :2] = torch.tensor([math.nan, 0])
    (reference,) = plates(torch.zeros(1, 10, 10, 3), depth=normalize_depth(depth))
    assert reference.resize_depth((10, 10))[[5, 9, 0, 0], [5, 9, 0, 1]].tolist() == [1, 5, 50, 50]
    assert image_to_depth((depth == 6)[..., None].float())[0, 9, 9] == pytest.approx(5)


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: preview(orbit(5000)), "at most 4,096 frames"),
        (lambda: preview(orbit(2000), resolution=4000), "lower the resolution"),
        (lambda: preview(orbit(1), resolution=-1), "1 to 4096"),
        (lambda: plates(RED_IMAGE.byte()), "must be floats"),
        (lambda: plates(RED_IMAGE, orbit(2)), "2 cameras for 1 images"),
        (lambda: plates(RED_IMAGE, depth=torch.ones(1, 50, 50)), "not match the aspect ratio"),
        (lambda: image_to_depth(RED_IMAGE * 9), r"from 0 \(far\) to 1 \(near\), got 3 to 3"),
        (lambda: normalize_depth(torch.zeros(1, 9, 9)), "no finite positive value at the center"),
    ],
)
def test_preview_rejects_invalid_arguments(call, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        call()


def test_command_writes_video_and_overview_and_does_not_overwrite(tmp_path):
    video_path = tmp_path / "new directory" / "é.mp4"
    image_path = PHOTOS_DIRECTORY / "view-1.png"
    depth_path = tmp_path / "depth.png"
    Image.fromarray(np.full((32, 32), 40_000, np.uint16)).save(depth_path)
    options = ["--frames", 7, "--resolution", 127, "--photo", image_path, "--depth", depth_path]
    run_preview_command(PHOTOS_DIRECTORY, video_path, *options)

    with av.open(str(video_path)) as video:
        assert video.streams.video[0].average_rate == 16
        frames = np.stack([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
    assert frames.shape == (7, 128, 254, 3)
    expected = np.array(Image.open(image_path).convert("RGB").resize((127, 127)), np.float32)
    assert np.abs(frames[0, :127, :127] - expected).mean() < 4
    assert Image.open(video_path.with_suffix(".png")).size == (254, 254)
    with pytest.raises(CameraError, match="pass --force"):
        run_preview_command(PHOTOS_DIRECTORY, video_path)
