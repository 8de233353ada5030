"""Synchronization of a camera track with the frames of a video."""

from dataclasses import replace

from ...media.video_clip import ClipFormat
from ..cameras import CameraError, Cameras
from ..scene import Fact, Origin
from ..trajectory.channels import TrajectoryChannels
from .photo_camera import make_photo_camera

_DURATION_TOLERANCE = 1.5  # in frames, at the lower of the two rates


def synchronize_track(
    track: Cameras, clip: ClipFormat, first_frame: int | None = None, name: str = "cameras"
) -> Cameras:
    """Return one camera of `track` for each selected frame of `clip`, with the clip's timestamps.

    A track with one camera per frame, of the trimmed or the whole video, is matched by index
    whatever its rate. Any other is interpolated in time. `first_frame` is the track's frame number
    at the start of the untrimmed video. `name` identifies the track in error messages.
    """
    start, stop = clip.indices.start, clip.indices.stop
    track_start = _get_first_frame(track)
    if first_frame is not None:
        offset = (first_frame - track_start) / float(track.frame_rate)
        return _sample_track(track, clip, offset + float(clip.all_times[start]), name)
    if len(track) == 1:
        return _apply_clip_timing(track[[0] * len(clip.indices)], clip, track_start)
    if len(track) == len(clip.indices):
        return _apply_clip_timing(track, clip, track_start)
    if len(track) == len(clip.all_times) - 1:
        return _apply_clip_timing(track[start:stop], clip, track_start + start)
    return _sample_track(track, clip, _infer_start_time(track, clip, name), name)


def make_static_track(clip: ClipFormat) -> Cameras:
    """Return a stationary camera with the default lens for each selected frame of `clip`."""
    return synchronize_track(make_photo_camera(clip.display_size), clip)


def _get_first_frame(track: Cameras) -> int:
    """Return the frame number of the first camera of `track`."""
    number = track.scene.first_frame
    return (number.value if number else 0) + round(float(track.times[0]) * track.frame_rate)


def _get_tolerance(track: Cameras, clip: ClipFormat) -> float:
    return _DURATION_TOLERANCE / min(track.fps, float(clip.frame_rate))


def _infer_start_time(track: Cameras, clip: ClipFormat, name: str) -> float:
    """Return the track time of the first selected frame, from which duration the track has."""
    duration = float(track.times[-1] - track.times[0])
    errors_by_start = {
        float(clip.all_times[clip.indices.start]): abs(duration - float(clip.all_times[-2])),
        0.0: abs(duration - float(clip.times[-1])),
    }
    start_time = min(errors_by_start, key=errors_by_start.__getitem__)
    if errors_by_start[start_time] > _get_tolerance(track, clip):
        raise CameraError(
            f"{name} has {len(track)} frames over {duration:.2f} s, but video has "
            f"{len(clip.indices)} over {clip.times[-1]:.2f} s. Set fps on Load Cameras to the "
            "track's rate, trim video, or set first_frame to the track's frame number at which "
            "video begins."
        )
    return start_time


def _sample_track(track: Cameras, clip: ClipFormat, start_time: float, name: str) -> Cameras:
    """Interpolate `track` at the clip's timestamps, from `start_time` after its first camera."""
    knots = track.times - track.times[0]
    if len(track) < 2 or not (knots.diff() > 0).all():
        raise CameraError(f"{name} must have increasing timestamps. Set fps on Load Cameras.")
    times = start_time + clip.times
    if start_time < -1e-6 or times[-1] > knots[-1] + _get_tolerance(track, clip):
        first, rate = _get_first_frame(track), track.fps
        raise CameraError(
            f"{name} covers frames {first} to {first + round(float(knots[-1]) * rate)}, but video "
            f"needs {first + round(start_time * rate)} to {first + round(float(times[-1]) * rate)}"
            ". Correct first_frame, or trim video."
        )
    channels = TrajectoryChannels.from_cameras(track).interpolate(knots, times)
    sampled = channels.apply_to(track[[0] * len(times)])
    return _apply_clip_timing(
        sampled, clip, _get_first_frame(track) + round(start_time * track.fps)
    )


def _apply_clip_timing(cameras: Cameras, clip: ClipFormat, first_frame: int) -> Cameras:
    """Give `cameras` the timestamps and rate of `clip`, and number them from `first_frame`."""
    is_numbered = cameras.scene.first_frame is not None
    return replace(cameras, times=clip.times).with_scene(
        frame_rate=Fact(clip.frame_rate, Origin.READ),
        first_frame=Fact(first_frame, Origin.READ) if is_numbered else None,
        length_origin=Origin.READ,
    )
