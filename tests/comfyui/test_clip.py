"""The Clip and Conform Video nodes, on ComfyUI's own VIDEO types."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from comfy_api.latest import InputImpl, Types
from torch.testing import assert_close

from support.videos import get_beep_time, get_flash_time, read_video, write_video
from wanview.camera import CameraError, Cameras, Fact, Origin, move
from wanview.camera.geometry.poses import compose_poses
from wanview.models import Shot, ShotError, prepare_shot
from wanview.models.families.omni_view import OmniView
from wanview.models.families.re_director import ReDirector
from wanview.models.resolution.resolver import resolve_shot
from wanview.nodes.shot.clip import ClipNode, ConformVideo

NTSC_RATE = Fraction(24000, 1001)
VARIABLE_TIMES = [index / 30 for index in range(15)] + [0.5 + index / 15 for index in range(15)]


def load_video(path, **options):
    write_video(path, **options)
    return InputImpl.VideoFromFile(str(path))


def make_track(frame_count, fps):
    """Return cameras on frames from 1001, whose x coordinate is their time in seconds."""
    times = torch.arange(frame_count, dtype=torch.float64) / fps
    c2w = compose_poses(
        torch.eye(3).double().expand(frame_count, 3, 3), times[:, None] * torch.eye(3)[0]
    )
    track = Cameras(c2w, [[64, 64, 32, 18]] * frame_count, (64, 36), times)
    return track.with_scene(first_frame=Fact(1001, Origin.READ))


def run_round_trip(video, output_path):
    images = ClipNode.execute(video, megapixels=0.001)[2]
    ConformVideo.execute(images, video)[0].save_to(str(output_path))
    return read_video(output_path)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".mp4", {"rate": NTSC_RATE}),
        (".mkv", {"rate": NTSC_RATE}),
        (".mp4", {"rate": 30, "times": VARIABLE_TIMES}),
        (".mov", {"audio_start": 0.25}),
        (".ts", {"times": [10 + index / 24 for index in range(30)], "audio_start": 9.5}),
    ],
)
def test_round_trip_preserves_size_timestamps_and_audio_sync(tmp_path, suffix, options):
    path = tmp_path / f"source{suffix}"
    result = run_round_trip(load_video(path, **options), tmp_path / "result.mp4")
    source = read_video(path)
    assert result.frames.shape == source.frames.shape
    assert result.times == pytest.approx(source.times - source.times[0], abs=1e-3)
    source_offset = get_beep_time(source) - get_flash_time(source)
    assert get_beep_time(result) - get_flash_time(result) == pytest.approx(source_offset, abs=3e-3)
    assert np.abs(result.frames.mean((1, 2)) - source.frames.mean((1, 2))).max() < 3


def test_trim_selects_stock_frames_with_their_audio_and_cameras(tmp_path):
    video = load_video(tmp_path / "source.mp4").as_trimmed(0.5, 0.5)
    view, cameras, images, _ = ClipNode.execute(video, cameras=make_track(30, 24)).args
    assert_close(
        images.mean((1, 2)), video.get_components().images.mean((1, 2)), atol=0.015, rtol=0
    )
    assert cameras.positions[:, 0].tolist() == pytest.approx([0.5 + i / 24 for i in range(12)])
    assert view.cameras.scene.first_frame.value == 1013
    result = run_round_trip(video, tmp_path / "result.mp4")
    assert get_flash_time(result) == pytest.approx(8 / 24)
    assert get_beep_time(result) == pytest.approx(8 / 24, abs=3e-3)


def test_empty_trim_is_rejected(tmp_path):
    write_video(tmp_path / "source.mp4")
    with pytest.raises(ShotError, match="no frame in its trim"):
        ClipNode.execute(InputImpl.VideoFromFile(str(tmp_path / "source.mp4"), start_time=9))


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_display_matrix_is_applied(tmp_path, quarter_turns, is_mirrored):
    stored = ClipNode.execute(load_video(tmp_path / "plain.mp4"))[2]
    video = load_video(tmp_path / "turned.mp4", rotation=90 * quarter_turns, hflip=is_mirrored)
    expected = stored.rot90(quarter_turns, (1, 2))
    expected = expected.flip(2) if is_mirrored else expected
    assert (ClipNode.execute(video)[2] - expected).abs().mean() < 0.01


def test_anamorphic_clip_is_read_in_square_pixels_and_written_in_its_own(tmp_path):
    video = load_video(tmp_path / "source.mp4", size=(48, 36), pixel_aspect=Fraction(4, 3))
    for track in (make_track(30, 24), make_track(30, 24).resize((48, 36))):
        _, cameras, images, _ = ClipNode.execute(video, cameras=track).args
        assert images.shape[1:3] == (36, 64)
        assert cameras.intrinsics[0].tolist() == pytest.approx([64, 64, 32, 18])
    run_round_trip(video, tmp_path / "result.mp4")
    with av.open(tmp_path / "result.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.width, stream.sample_aspect_ratio) == (48, Fraction(4, 3))


@pytest.mark.parametrize(
    ("track", "first_frame", "start_time"),
    [(make_track(89, 60), 0, 0), (make_track(80, 24), 1013, 0.5)],
)
def test_track_is_sampled_at_variable_timestamps(tmp_path, track, first_frame, start_time):
    video = load_video(tmp_path / "source.mp4", rate=30, times=VARIABLE_TIMES)
    view, _, _, target = ClipNode.execute(video, 1, track, track, first_frame).args
    for cameras in (view.cameras, target):
        assert cameras.times.tolist() == pytest.approx(VARIABLE_TIMES, abs=1e-4)
        assert (cameras.positions[:, 0] - start_time).tolist() == pytest.approx(
            VARIABLE_TIMES, abs=1e-4
        )


def test_clip_without_cameras_keeps_variable_timestamps(tmp_path):
    view = ClipNode.execute(load_video(tmp_path / "source.mp4", rate=30, times=VARIABLE_TIMES))[0]
    shot = resolve_shot(Shot(move("arc", 30, size=(64, 32)), (view,)))
    assert shot.views[0].cameras.times.tolist() == pytest.approx(VARIABLE_TIMES, abs=1e-4)


def test_track_with_one_camera_per_frame_takes_the_video_rate(tmp_path):
    video = load_video(tmp_path / "source.mkv", rate=NTSC_RATE)
    cameras = ClipNode.execute(video, cameras=make_track(30, 16))[1]
    assert cameras.frame_rate == NTSC_RATE
    assert_close(cameras.c2w, make_track(30, 16).c2w)


@pytest.mark.parametrize(
    ("inputs", "expected_message"),
    [
        ({"cameras": make_track(80, 24)}, "cameras has 80 frames.*first_frame"),
        ({"target": make_track(40, 24), "first_frame": 1030}, "target covers frames 1001 to 1040"),
        ({"cameras": replace(make_track(30, 24), size=(36, 64))}, "aspect ratios differ"),
    ],
)
def test_track_of_another_clip_is_rejected(tmp_path, inputs, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        ClipNode.execute(load_video(tmp_path / "source.mp4"), **inputs)


def test_video_from_create_video_is_read_losslessly_and_keeps_its_audio(tmp_path):
    images = torch.rand(12, 17, 33, 3, generator=torch.Generator().manual_seed(0))
    waveform = torch.zeros(1, 2, 44_100)
    waveform[..., 11_025:13_000] = torch.arange(1975.0).mul(0.2).sin()
    audio = {"waveform": waveform, "sample_rate": 44_100}
    video = InputImpl.VideoFromComponents(Types.VideoComponents(images, Fraction(12), audio))
    assert_close(ClipNode.execute(video)[2], images)
    result = run_round_trip(video, tmp_path / "result.mp4")
    assert result.frames.shape == images.shape
    assert get_beep_time(result) == pytest.approx(0.25, abs=3e-3)


@pytest.mark.parametrize(("size", "expected_width"), [((80, 48), 128), ((48, 48), 72)])
def test_render_fills_the_region_of_the_source_that_it_shows(tmp_path, size, expected_width):
    video = load_video(tmp_path / "source.mp4", size=(128, 72), has_audio=False)
    ConformVideo.execute(torch.ones(30, *size[::-1], 3), video)[0].save_to(
        str(tmp_path / "out.mp4")
    )
    assert (read_video(tmp_path / "out.mp4").frames[0, 36, :, 0] > 128).sum() == expected_width


@pytest.mark.parametrize("size", [(80, 48), (96, 48), (48, 48)])
def test_specified_size_is_conformed_to_the_pixels_that_it_came_from(tmp_path, size):
    images = torch.zeros(5, 72, 128, 3)
    images[:, 8:24, 32:48] = 1
    video = InputImpl.VideoFromComponents(Types.VideoComponents(images, Fraction(24)))
    view = ClipNode.execute(video)[0]
    shot = prepare_shot(OmniView(), Shot(move("static", 5, size), (view,)))
    ConformVideo.execute(shot.views[0].frames, video)[0].save_to(str(tmp_path / "out.mp4"))
    assert np.array_equal(read_video(tmp_path / "out.mp4").frames[..., 0] > 128, images[..., 0] > 0)


def test_camera_file_of_another_length_is_refused_with_the_remedy(tmp_path):
    video = load_video(tmp_path / "source.mp4")
    track = make_track(74, 60).with_subject_distance(4, Origin.SPECIFIED).resize((64, 32))
    view, _, _, target = ClipNode.execute(video, target=track).args
    with pytest.raises(ShotError, match="connect it to target on Clip"):
        prepare_shot(ReDirector(), Shot(track, (view,)))
    cameras = prepare_shot(ReDirector(), Shot(target, (view,))).output_cameras
    assert cameras.positions[:, 0].tolist() == pytest.approx([i / 24 for i in range(30)])


def test_conformed_video_can_be_the_next_source(tmp_path):
    video = load_video(tmp_path / "source.mp4")
    images = ClipNode.execute(video)[2]
    assert (
        ClipNode.execute(ConformVideo.execute(images, video)[0])[2] - images
    ).abs().mean() < 0.01


@pytest.mark.skipif(not hasattr(InputImpl.VideoFromFile, "as_cropped"), reason="ComfyUI is too old")
def test_crop_selects_stock_pixels_of_a_rotated_video(tmp_path):
    video = load_video(tmp_path / "source.mp4", rotation=90).as_cropped(4, 20, 24, 40)
    assert (ClipNode.execute(video)[2] - video.get_components().images).abs().mean() < 0.02


@pytest.mark.parametrize(("name", "frame_count"), [("trimmed", 10), ("hlg", 5), ("pq", 5)])
def test_stream_copied_trim_and_hdr_decode_with_white_as_white(name, frame_count):
    path = Path(__file__).with_name("samples") / f"{name}.mp4"
    images = ClipNode.execute(InputImpl.VideoFromFile(str(path)))[2]
    assert len(images) == frame_count
    assert images[0, 1, -5].min() > 0.97
    assert images[0, 20, 5].tolist() == pytest.approx([0.86, 0.16, 0.16], abs=0.14)


def test_render_of_another_length_is_rejected(tmp_path):
    with pytest.raises(ShotError, match="images has 9 frames, but source has 30"):
        ConformVideo.execute(torch.ones(9, 32, 64, 3), load_video(tmp_path / "source.mp4"))
