"""Importer for RealEstate10K, whose camera files each describe a segment of a YouTube video.

The frames may be extracted images, a trimmed clip or the full video.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ....camera import Cameras, Options
from ....camera.formats import realestate10k
from ....camera.formats.read_context import ReadContext
from ....camera.formats.reader import prefix_errors_with_path
from ....media.image_io import IMAGE_SUFFIXES, open_image
from ....media.video_io import VideoFile
from ....utils.types import Size
from ..clip_readers import ImageSequenceReader, open_video, read_display_size
from ..discovery import VIDEO_SUFFIXES, find_files, make_scene_name, walk_tree
from ..scene import Clip, DataError
from .base import ImportOptions, RawClip, RawScene, SceneSource, make_video_clip

_VIDEO_ID = re.compile(r"(?:v=|youtu\.be/)([\w-]+)")
_MAX_PIXEL_ASPECT_ERROR = 0.02


def find_scenes(source: Path, options: ImportOptions) -> Iterator[SceneSource]:
    """Yield a scene for each .txt camera file at or under `source`."""
    # Frame directories are not traversed, because the dataset has ten million frames.
    candidates = (
        path / f"{path.name}.txt" if path.is_dir() else path
        for path in walk_tree(source, is_leaf=_is_frame_directory)
    )
    camera_files = [path for path in candidates if path.suffix.lower() == ".txt" and path.is_file()]
    media_directory = options.media or (source if source.is_dir() else source.parent)
    media_paths = {
        path.stem: path
        for path in walk_tree(media_directory, is_leaf=_is_frame_directory)
        if path.suffix.lower() in VIDEO_SUFFIXES or path.is_dir()
    }
    for camera_file in camera_files:
        read_scene = partial(_read_scene, camera_file, media_paths)
        find_assets = partial(_find_media_files, camera_file, media_paths)
        name = make_scene_name(camera_file, camera_file)
        yield SceneSource(name, [camera_file], read_scene, find_assets)


def _is_frame_directory(directory: Path) -> bool:
    return any(
        path.suffix.lower() in IMAGE_SUFFIXES and path.stem.isdecimal()
        for path in directory.iterdir()
    )


def _read_camera_file(camera_file: Path) -> tuple[str, Tensor]:
    """Return the YouTube ID in the header, or an empty string, and the rows [N, 19]."""
    with prefix_errors_with_path(camera_file):
        header, rows = realestate10k.parse_table(ReadContext(camera_file))
    match = _VIDEO_ID.search(header)
    return (match[1] if match else ""), rows


def _find_media_files(camera_file: Path, media_paths: dict[str, Path]) -> Iterator[Path]:
    """Yield the extracted frames or the video of `camera_file`."""
    video_id, _ = _read_camera_file(camera_file)
    if path := media_paths.get(camera_file.stem) or media_paths.get(video_id):
        yield from find_files(path, (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES))


def _read_scene(camera_file: Path, media_paths: dict[str, Path]) -> RawScene:
    """Pair `camera_file` with its frames. `media_paths` maps stems to videos and directories."""
    video_id, rows = _read_camera_file(camera_file)
    clip_path = media_paths.get(camera_file.stem)
    if clip_path and clip_path.is_dir():
        clip = _load_extracted_frames(rows, clip_path)
    elif clip_path:
        video = open_video(clip_path)
        clip = make_video_clip(
            "video", _build_cameras(rows, read_display_size(video), clip_path), video
        )
    elif video_id in media_paths:
        clip = _load_video_segment(rows, open_video(media_paths[video_id]))
    else:
        full_video = f", or the full video {video_id}.mp4" if video_id else ""
        raise DataError(
            f"Could not find the frame directory {camera_file.stem} or the clip "
            f"{camera_file.stem}.mp4{full_video}. Download one, or set its directory with --media."
        )
    return RawScene([RawClip(clip)], static=True)


def _load_extracted_frames(rows: Tensor, directory: Path) -> Clip:
    """Create a clip from images that are named by the timestamps in `rows[:, 0]`."""
    paths_by_timestamp = {
        int(path.stem): path
        for path in find_files(directory, IMAGE_SUFFIXES)
        if path.stem.isdecimal()
    }
    timestamps = rows[:, 0].long().tolist()
    if len(set(timestamps)) < len(timestamps):
        raise DataError(
            "The camera file has duplicate timestamps, so they cannot identify the frames in "
            f"{directory}. Provide the clip as a video."
        )
    if missing := [timestamp for timestamp in timestamps if timestamp not in paths_by_timestamp]:
        raise DataError(
            f"{directory} lacks {len(missing)} of {len(timestamps)} frames, such as "
            f"{missing[0]}.png. Extract them again, each named by its timestamp."
        )
    paths = [paths_by_timestamp[timestamp] for timestamp in timestamps]
    with open_image(paths[0], DataError) as image:
        size = image.size
    return Clip("video", _build_cameras(rows, size, directory), ImageSequenceReader(size, paths))


def _load_video_segment(rows: Tensor, video: VideoFile) -> Clip:
    """Create a clip from the frames of the full `video` at the timestamps in `rows[:, 0]`."""
    requested_times = rows[:, 0] / 1e6
    frame_times = video.times
    indices = torch.bucketize(requested_times, (frame_times[1:] + frame_times[:-1]) / 2)
    frame_duration = frame_times[-1] / max(len(frame_times) - 1, 1)
    unmatched = (frame_times[indices] - requested_times).abs() > frame_duration / 4
    unmatched[1:] |= indices.diff() <= 0
    if unmatched.any():
        raise DataError(
            f"{video.path} has no distinct frame at {float(requested_times[unmatched][0]):.3f} s. "
            "Download the full video at its original frame rate."
        )
    cameras = _build_cameras(rows, read_display_size(video), video.path)
    return make_video_clip("video", cameras, video, indices.tolist())


def _build_cameras(rows: Tensor, size: Size, media_path: Path) -> Cameras:
    """Convert `rows` to cameras of `size`, and require square pixels."""
    context = ReadContext(media_path, Options(size=size))
    cameras = realestate10k.rows_to_cameras(rows, context).resize(size)
    fx, fy, *_ = cameras.intrinsics[0].tolist()
    if abs(fx / fy - 1) > _MAX_PIXEL_ASPECT_ERROR:
        width, height = size
        raise DataError(
            f"{media_path} is {width}x{height}, but its cameras expect an aspect ratio of "
            f"{width / height * fy / fx:.2f}. Use uncropped frames."
        )
    return cameras
