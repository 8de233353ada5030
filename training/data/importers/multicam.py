"""Importer for the ReCamMaster and SynCamMaster datasets: synchronized Unreal Engine videos."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ....camera.formats import recammaster
from ....camera.formats.read_context import ReadContext
from ....camera.formats.reader import prefix_errors_with_path
from ..clip_readers import open_video, read_display_size
from ..dataset import sanitize_scene_name
from ..discovery import VIDEO_SUFFIXES, find_files, make_scene_name, walk_tree
from ..scene import DataError
from .base import ImportOptions, RawClip, RawScene, SceneSource, make_video_clip


def find_scenes(source: Path, options: ImportOptions) -> Iterator[SceneSource]:
    """Yield a scene for each directory at or under `source` that has a camera file."""
    for directory in walk_tree(source, is_leaf=lambda path: _get_camera_file(path).is_file()):
        if directory.is_dir():
            yield SceneSource(
                name=make_scene_name(directory, source),
                files=[_get_camera_file(directory)],
                read_scene=partial(_read_scene, directory, options),
                find_assets=partial(find_files, directory / "videos", VIDEO_SUFFIXES),
            )


def _get_camera_file(scene_directory: Path) -> Path:
    return scene_directory / "cameras" / recammaster.FILE_NAME


def _read_scene(directory: Path, options: ImportOptions) -> RawScene:
    camera_file = _get_camera_file(directory)
    focal_length = recammaster.parse_focal_length(camera_file) or options.focal_length
    if focal_length is None:
        raise DataError(
            f"No parent directory of {directory} specifies the focal length, as f24_aperture5 "
            "does. Pass --focal-length."
        )
    video_directory = directory / "videos"
    videos = {path.stem: open_video(path) for path in find_files(video_directory, VIDEO_SUFFIXES)}
    raw_clips = []
    with prefix_errors_with_path(camera_file):
        for name, track in recammaster.parse_tracks(ReadContext(camera_file)).items():
            if (video := videos.get(name)) is None:
                raise DataError(f"{video_directory / name}.mp4 is missing. Extract it again.")
            poses = track * len(video) if len(track) == 1 else track  # a fixed camera has one pose
            size = read_display_size(video)
            intrinsics = recammaster.focal_length_to_intrinsics(focal_length, size)
            cameras = recammaster.track_to_cameras(poses, size, intrinsics)
            raw_clips.append(RawClip(make_video_clip(sanitize_scene_name(name), cameras, video)))
    return RawScene(raw_clips, static=options.static, metric=True)
