"""Importer for images posed by COLMAP, transforms.json (DL3DV, nerfstudio, Blender) or LLFF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....camera import Options
from ....camera.cameras import DEFAULT_FPS
from ....camera.formats.colmap.reader import find_model_files
from ....camera.formats.npy import llff
from ....camera.formats.read_context import ReadContext
from ....camera.images.posed_images import MatchedImages, PosedImageFiles, match_images
from ....utils.filesystem import get_natural_sort_key, list_directory
from ..builder import log_scene_problem
from ..clip_readers import ImageSequenceReader
from ..discovery import make_scene_name, walk_tree
from ..scene import Clip, DataError
from .base import (
    ImportOptions,
    RawClip,
    RawScene,
    SceneSource,
    drop_estimated_distance,
    log_skipped_poses,
)

_SPLIT_FILES = ("transforms_train.json", "transforms_val.json", "transforms_test.json")


def find_scenes(source: Path, options: ImportOptions) -> Iterator[SceneSource]:
    """Yield the capture of the camera file `source`, or each capture at or under that directory."""
    if source.is_file():
        directory = source.absolute().parent
        yield _make_source(make_scene_name(directory, directory), directory, [source], options)
        return
    for directory in walk_tree(source, is_leaf=_find_camera_files):
        if directory.is_dir():
            name = make_scene_name(directory, source)
            yield _make_source(name, directory, _find_camera_files(directory), options)


def _make_source(
    name: str, directory: Path, camera_files: Sequence[Path], options: ImportOptions
) -> SceneSource:
    return SceneSource(
        name=name,
        files=camera_files,
        read_scene=partial(_read_scene, directory, camera_files, options),
        find_assets=partial(_find_images, camera_files, options.media or directory),
    )


def _find_images(camera_files: Sequence[Path], image_directory: Path) -> Iterator[Path]:
    """Yield the existing image of each camera."""
    for camera_file in camera_files:
        for group in match_images(ReadContext(camera_file, Options(photos=image_directory))):
            yield from filter(None, group.paths)


def _find_camera_files(directory: Path) -> list[Path]:
    """Return the preferred camera files. LLFF ranks last, because it omits lens distortion."""
    entries = list_directory(directory)
    if "transforms.json" in entries:
        return [entries["transforms.json"]]
    if split_files := [entries[name] for name in _SPLIT_FILES if name in entries]:
        return split_files
    if model_files := find_model_files(directory) or find_model_files(directory / "colmap"):
        return [model_files.get("images") or next(iter(model_files.values()))]
    return [entries[llff.FILE_NAME]] if llff.FILE_NAME in entries else []


def _read_scene(directory: Path, camera_files: Sequence[Path], options: ImportOptions) -> RawScene:
    """Create a clip for each combination of camera file, image size and EXIF orientation."""
    raw_clips: list[RawClip] = []
    for camera_file in camera_files:
        for images in _iterate_image_groups(camera_file, options.media or directory):
            cameras = images.cameras.with_fps(options.fps or DEFAULT_FPS)
            reader = ImageSequenceReader(cameras.size, images.paths)
            clip = Clip(f"photos-{len(raw_clips)}", cameras, reader)
            raw_clips.append(RawClip(clip, images.distortion))
    if options.moving and len(raw_clips) > 1:
        raise DataError(
            f"--moving requires one set of images, but the capture has {len(raw_clips)} sets with "
            "no common timestamps. Omit --moving, or import one set."
        )
    return RawScene(raw_clips, static=not options.moving)


def _iterate_image_groups(camera_file: Path, image_directory: Path) -> Iterator[PosedImageFiles]:
    """Yield the existing images, grouped by size and orientation.

    Images are in natural order of name, except for LLFF, whose file does not name them.
    """
    context = ReadContext(camera_file, Options(photos=image_directory))
    groups = match_images(context)
    _check_missing_images(groups, camera_file, image_directory)
    log_skipped_poses(groups[0].read_result, camera_file)
    for group in groups:
        indices = [index for index, path in enumerate(group.paths) if path]
        if not indices:
            continue
        if not llff.is_llff_file(context):
            indices.sort(key=lambda index: get_natural_sort_key(group.names[index]))
        cameras = drop_estimated_distance(group.read_result.cameras)
        read_result = replace(group.read_result, cameras=cameras)
        images = group._replace(read_result=read_result).select_files(indices, context)
        yield from images.split_by_orientation()


def _check_missing_images(
    groups: Sequence[MatchedImages], camera_file: Path, image_directory: Path
) -> None:
    """Warn if some cameras have no image, and raise `DataError` if none has one."""
    missing_names = [
        group.names[index] for group in groups for index, path in enumerate(group.paths) if not path
    ]
    if len(missing_names) == sum(len(group.paths) for group in groups):
        raise DataError(
            f"None of the images, such as {missing_names[0]}, is in {image_directory} or its "
            "images subdirectory. Pass the directory that contains both cameras and images, or "
            "set the image directory with --media."
        )
    if missing_names:
        log_scene_problem(
            str(camera_file),
            f"skipped {len(missing_names)} cameras with no image, such as {missing_names[0]}.",
        )
