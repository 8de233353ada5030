"""Locating a camera file, detecting its format, and dispatching to that format's reader."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ...utils.filesystem import is_within_roots, list_directory
from ...utils.types import Size
from ...utils.validation import format_validation_error
from ..cameras import CameraError, Cameras
from . import (
    gaussian_splatting,
    metashape,
    nuke_chan,
    odometry,
    realestate10k,
    recammaster,
    wanview_json,
)
from .colmap.reader import find_model_files, is_colmap_model, read_colmap
from .file_access import make_outside_roots_error
from .gltf.reader import is_gltf_file, read_gltf
from .nerfstudio import camera_path, pose_list, transforms
from .npy import llff, pose_arrays, stereo4d
from .read_context import CameraSelectionError, ReadContext, ReadResult
from .read_options import Options
from .usd.reader import USD_SUFFIXES, is_usd_file, read_usd

CAMERA_FILE_SUFFIXES = (
    ".json",
    ".glb",
    ".gltf",
    ".chan",
    ".txt",
    ".csv",
    ".npy",
    ".npz",
    ".xml",
    *USD_SUFFIXES,
)


class _FormatReader(NamedTuple):
    is_match: Callable[[ReadContext], bool]
    read: Callable[[ReadContext], ReadResult]


# The first match is used, so a specific format precedes a general one with the same suffix.
_READERS = (
    _FormatReader(wanview_json.is_wanview_json_file, wanview_json.read_wanview_json),
    _FormatReader(camera_path.is_camera_path_file, camera_path.read_camera_path),
    _FormatReader(transforms.is_transforms_file, transforms.read_transforms),
    _FormatReader(recammaster.is_recammaster_file, recammaster.read_recammaster),
    _FormatReader(gaussian_splatting.is_splat_cameras_file, gaussian_splatting.read_splat_cameras),
    _FormatReader(pose_list.is_pose_list_file, pose_list.read_pose_list),
    _FormatReader(metashape.is_metashape_file, metashape.read_metashape),
    _FormatReader(llff.is_llff_file, llff.read_llff),
    _FormatReader(stereo4d.is_stereo4d_file, stereo4d.read_stereo4d),
    _FormatReader(pose_arrays.is_numpy_file, pose_arrays.read_pose_arrays),
    _FormatReader(is_gltf_file, read_gltf),
    _FormatReader(is_usd_file, read_usd),
    _FormatReader(nuke_chan.is_chan_file, nuke_chan.read_chan),
    _FormatReader(is_colmap_model, read_colmap),
    _FormatReader(odometry.is_tum_file, odometry.read_tum),
    _FormatReader(odometry.is_kitti_file, odometry.read_kitti),
    _FormatReader(realestate10k.is_realestate10k_file, realestate10k.read_realestate10k),
)
_PREFERRED_FILE_NAMES = (llff.FILE_NAME, "poses.npy", recammaster.FILE_NAME)
_SEARCHED_SUBDIRECTORIES = ("colmap", "cameras", "pose")
_MAX_LISTED_FILES = 20
_FALLBACK_OPTIONS = ("size", "focal_length", "rotation_order", "animation")
_FORMAT_SPECIFIC_OPTIONS = {
    "sensor_size": ".chan files from other programs, when focal_length is unset",
    "axes": "NumPy, TUM and KITTI poses",
    "direction": "NumPy, TUM and KITTI poses",
}


def load(
    path: str | os.PathLike[str], size: Size | None = None, camera: str | int | None = None
) -> Cameras:
    """Load the cameras of a file in any supported format, or of a directory that contains one.

    `size` is the image size for a file that specifies none. `camera` selects one of several
    cameras. `read` takes more options, and also returns the assumptions that were made.
    """
    return read(path, Options(size=size, camera=None if camera is None else str(camera))).cameras


def read(path: str | os.PathLike[str], options: Options | None = None) -> ReadResult:
    """Read a camera file, or a directory that contains one, and record the assumptions made."""
    return read_camera_file(open_camera_file(Path(path), options or Options()))


def open_camera_file(path: Path, options: Options) -> ReadContext:
    """Create the context for the camera file at `path`, or in the directory `path`."""
    if not is_within_roots(path, options.roots):
        raise make_outside_roots_error(path)
    if not path.exists():
        raise CameraError(f"{path} does not exist.")
    with prefix_errors_with_path(path):
        return ReadContext(_find_camera_file(path), options)


def read_camera_file(context: ReadContext) -> ReadResult:
    """Detect the format of the file in `context`, and read it."""
    with prefix_errors_with_path(context.path):
        reader = next((reader for reader in _READERS if reader.is_match(context)), None)
        if reader is None:
            raise CameraError(
                "This is not a camera file in a supported format. Use glTF, USD, a Nuke .chan, a "
                "COLMAP model, Metashape XML, a NeRF or 3DGS .json, RealEstate10K, TUM or KITTI "
                "text, a ReCamMaster or WanView .json, or NumPy poses."
            )
        result = reader.read(context)
        if context.options.camera is not None and not context.has_camera_selection:
            raise CameraError(
                f"camera is {context.options.camera!r}, but the file contains only one camera. "
                "Leave camera unset."
            )
        _check_unused_options(context, result)
    return replace(
        result, assumptions=tuple(context.assumptions), lost_indices=context.lost_indices
    )


def read_all_sizes(context: ReadContext) -> list[ReadResult]:
    """Return one result per image size, since the readers treat each size as a separate camera."""
    try:
        return [read_camera_file(context)]
    except CameraSelectionError:
        if context.options.camera is not None or not context.size_choices:
            raise
    options_per_size = [replace(context.options, camera=name) for name in context.size_choices]
    return [
        read_camera_file(ReadContext(context.path, options, input_files=context.input_files))
        for options in options_per_size
    ]


@contextmanager
def prefix_errors_with_path(path: Path) -> Iterator[None]:
    """Re-raise parsing and I/O errors as a `CameraError` that starts with `path.name`."""
    try:
        yield
    except CameraError as error:
        if not str(error).startswith(path.name):
            error.args = (f"{path.name}: {error}",)
        raise
    except ValidationError as error:
        message = format_validation_error(error)
        raise CameraError(f"{path.name}: {message}. Export it again.") from error
    except UnicodeDecodeError as error:
        raise CameraError(f"{path.name}: The text is not UTF-8. Save it as UTF-8.") from error
    except OSError as error:
        raise CameraError(f"{path.name}: {error}") from error


def _check_unused_options(context: ReadContext, result: ReadResult) -> None:
    """Reject an option that is for another format, and report a fallback that was not needed."""
    unused_options = {
        name: value
        for name in (*_FALLBACK_OPTIONS, *_FORMAT_SPECIFIC_OPTIONS)
        if name not in context.used_options and (value := getattr(context.options, name))
    }
    for name, value in unused_options.items():
        if scope := _FORMAT_SPECIFIC_OPTIONS.get(name):
            raise CameraError(f"{name} is {value}, but it applies only to {scope}. Leave it unset.")
        if value != result.cameras.size:
            context.record_assumption(f"{name} is {value}, but this file does not need it.")


def _find_camera_file(path: Path) -> Path:
    """Return the file to read for `path`, which may be a directory or a companion file."""
    if path.is_dir():
        return _search_directory(path)
    if path.name.lower() == "intrinsics.npy":
        return list_directory(path.parent).get("poses.npy", path)
    return path


def _search_directory(directory: Path) -> Path:
    """Return the camera file in `directory`, or in a conventional or only subdirectory."""
    entries = {name: path for name, path in list_directory(directory).items() if name[0] != "."}
    if "transforms.json" in entries:
        return entries["transforms.json"]
    if model_files := find_model_files(directory):
        return model_files.get("images") or next(iter(model_files.values()))
    for name in _PREFERRED_FILE_NAMES:
        if name in entries:
            return entries[name]
    candidates = [
        path
        for name, path in entries.items()
        if name.endswith(CAMERA_FILE_SUFFIXES) and name != camera_path.DATAPARSER_FILE_NAME
    ]
    # Photo and video tools write XML sidecars, so XML counts only if nothing else does.
    candidates = [path for path in candidates if path.suffix.lower() != ".xml"] or candidates
    if len(candidates) > 1:
        names = ", ".join(sorted(path.name for path in candidates)[:_MAX_LISTED_FILES])
        raise CameraError(f"The directory contains several files. Specify one of: {names}.")
    if candidates:
        return candidates[0]
    subdirectories = [
        path
        for name, path in entries.items()
        if name in _SEARCHED_SUBDIRECTORIES or len(entries) == 1
        if path.is_dir() and not path.is_symlink()
    ]
    if not subdirectories:
        raise CameraError(
            "The directory contains no camera file. Specify one, or a COLMAP model's directory."
        )
    return _search_directory(min(subdirectories))
