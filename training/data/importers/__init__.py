"""Importers that convert third-party layouts of posed images and video to scenes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..builder import SceneBuildJob
from ..discovery import VIDEO_SUFFIXES
from ..scene import DataError
from . import captures, monocular, multicam, realestate
from .base import ImportOptions, SceneSource
from .scene_scale import build_scaled_scene, read_scales

__all__ = ["IMPORTERS", "ImportOptions", "create_import_jobs"]


class DatasetImporter(NamedTuple):
    """One choice of `kind` in `wanview data import`."""

    find_scenes: Callable[[Path, ImportOptions], Iterator[SceneSource]]
    expected_files: str  # named in the error when no scene is found
    unused_options: tuple[str, ...]  # fields of `ImportOptions` that the command rejects


IMPORTERS = {
    "capture": DatasetImporter(
        captures.find_scenes,
        expected_files="transforms.json, COLMAP model or poses_bounds.npy",
        unused_options=("focal_length", "static"),
    ),
    "realestate10k": DatasetImporter(
        realestate.find_scenes,
        expected_files=".txt camera file",
        unused_options=("fps", "focal_length", "static", "moving"),
    ),
    "stereo4d": DatasetImporter(
        monocular.find_stereo4d_scenes,
        expected_files=".npz file",
        unused_options=("fps", "focal_length", "moving"),
    ),
    "video": DatasetImporter(
        monocular.find_video_scenes,
        expected_files=f"video ({', '.join(VIDEO_SUFFIXES)})",
        unused_options=("media", "fps", "focal_length", "moving"),
    ),
    "multicam": DatasetImporter(
        multicam.find_scenes,
        expected_files="cameras/camera_extrinsics.json",
        unused_options=("media", "fps", "moving"),
    ),
}


def create_import_jobs(kind: str, source: Path, options: ImportOptions) -> list[SceneBuildJob]:
    """Create a job for each scene at or under `source`. A scene is read only when its job runs."""
    if options.scales and options.metres_per_unit:
        raise DataError("--scales and --metres-per-unit are mutually exclusive. Remove one.")
    importer = IMPORTERS[kind]
    scales = read_scales(options.scales) if options.scales else None
    jobs = []
    for scene_source in importer.find_scenes(source, options):
        scale = options.metres_per_unit if scales is None else scales.get(scene_source.name)
        scene_options = replace(options, metres_per_unit=scale)
        jobs.append(
            SceneBuildJob(
                name=scene_source.name,
                sources=scene_source.files,
                settings=scene_options.to_origin_settings(),
                build_scene=partial(build_scaled_scene, scene_source, scene_options),
                find_assets=scene_source.find_assets,
            )
        )
    if not jobs:
        raise DataError(
            f"{source} contains no {importer.expected_files}. Check the path and the kind ({kind})."
        )
    return jobs
