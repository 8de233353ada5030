"""Importers for videos with a camera per frame: Stereo4D, or any video with a sidecar file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....camera import Options, load, read
from ....camera.formats import ReadResult
from ....camera.formats.colmap.reader import find_model_files
from ....media.video_io import VideoFile
from ....utils.filesystem import get_natural_sort_key
from ..builder import log_scene_problem
from ..clip_readers import open_video, read_display_size
from ..discovery import VIDEO_SUFFIXES, find_files, make_scene_name
from ..scene import DataError
from .base import (
    ImportOptions,
    RawClip,
    RawScene,
    SceneSource,
    drop_estimated_distance,
    make_video_clip,
)

_FRAME_NUMBER = re.compile(r"(\d+)\D*$")
_LEFT_EYE_SUFFIX = "-left_rectified"
_SIDECAR_SUFFIXES = (".json", ".txt", ".npz", ".npy", "")  # the last is a COLMAP model directory


def find_video_scenes(source: Path, options: ImportOptions) -> Iterator[SceneSource]:
    """Yield a scene for each video at or under `source`."""
    for video_path in find_files(source, VIDEO_SUFFIXES):
        sidecars = (video_path.with_name(video_path.stem + suffix) for suffix in _SIDECAR_SUFFIXES)
        camera_path = next((path for path in sidecars if path.exists()), None)
        files = [path for path in (video_path, camera_path) if path and path.is_file()]
        read_scene = partial(_read_video_scene, camera_path, video_path, options)
        find_assets = partial(_list_model_files, camera_path)
        yield SceneSource(make_scene_name(video_path, source), files, read_scene, find_assets)


def find_stereo4d_scenes(source: Path, options: ImportOptions) -> Iterator[SceneSource]:
    """Yield a scene for each Stereo4D .npz file at or under `source`."""
    media_directory = options.media or (source if source.is_dir() else source.parent)
    video_paths = {path.stem: path for path in find_files(media_directory, VIDEO_SUFFIXES)}
    for camera_file in find_files(source, (".npz",)):
        video_path = video_paths.get(camera_file.stem + _LEFT_EYE_SUFFIX)
        read_scene = partial(_read_stereo4d_scene, camera_file, video_path, options)
        find_assets = partial(find_files, video_path, VIDEO_SUFFIXES) if video_path else list
        name = make_scene_name(camera_file, camera_file)
        yield SceneSource(name, [camera_file], read_scene, find_assets)


def _list_model_files(camera_path: Path | None) -> list[Path]:
    """Return the files of the COLMAP model at `camera_path`, if it is one."""
    return list(find_model_files(camera_path).values()) if camera_path else []


def _read_video_scene(
    camera_path: Path | None, video_path: Path, options: ImportOptions
) -> RawScene:
    """Pair frames with cameras in natural order of name, and take the times from the video."""
    if camera_path is None:
        raise DataError(
            f"{video_path} has no cameras. Put a camera file of the same name beside it, such as "
            f"{video_path.stem}.json, or a COLMAP model in a directory named {video_path.stem}."
        )
    video = open_video(video_path)
    read_result = read(camera_path, Options(size=read_display_size(video)))
    cameras = drop_estimated_distance(read_result.cameras)
    distortion = read_result.distortion
    order = list(range(len(cameras)))
    if names := cameras.names:
        order.sort(key=lambda index: get_natural_sort_key(names[index]))
    distortion = None if distortion is None else distortion[order]
    frame_indices = _find_posed_frames(read_result, order, video)
    times = video.times if frame_indices is None else video.times[frame_indices]
    clip = make_video_clip("video", cameras[order], video, frame_indices)
    clip = replace(clip, cameras=replace(clip.cameras, times=times))
    return RawScene([RawClip(clip, distortion)], static=options.static)


def _find_posed_frames(
    read_result: ReadResult, order: list[int], video: VideoFile
) -> list[int] | None:
    """Return the frame index of each camera in `order`, or None if every frame has a camera."""
    camera_indices = read_result.camera_indices
    if len(order) == len(video):
        return None
    if len(camera_indices) == len(video) and order == sorted(order):
        indices = [frame for frame, camera in enumerate(camera_indices) if camera is not None]
    else:
        indices = _parse_frame_offsets(read_result.cameras.names or ())
        if len(indices) != len(order) or indices[-1] != len(video) - 1:
            raise DataError(
                f"{video.path} has {len(video)} frames for {len(order)} cameras. Use the video of "
                "these cameras at its original frame rate. If the solver omitted the first or "
                "last frames, trim them from the video."
            )
    missing = sorted(set(range(len(video))) - set(indices))
    message = f"skipped {len(missing)} frames with no camera, such as index {missing[0]}."
    log_scene_problem(str(video.path), message)
    return indices


def _parse_frame_offsets(names: Sequence[str]) -> list[int]:
    """Return the distinct frame numbers in image `names`, ascending and relative to the first."""
    matches = (_FRAME_NUMBER.search(Path(name).stem) for name in names)
    numbers = sorted({int(match[1]) for match in matches if match})
    return [number - numbers[0] for number in numbers]


def _read_stereo4d_scene(
    camera_file: Path, video_path: Path | None, options: ImportOptions
) -> RawScene:
    """Take the times from the cameras, because rectify.py writes every video at 30 fps."""
    if video_path is None:
        raise DataError(
            f"{camera_file.stem}{_LEFT_EYE_SUFFIX}.mp4 was not found. Create it with Stereo4D's "
            "rectify.py, or set its directory with --media."
        )
    video = open_video(video_path)
    clip = make_video_clip("left", load(camera_file, size=read_display_size(video)), video)
    return RawScene([RawClip(clip)], static=options.static, metric=True)
