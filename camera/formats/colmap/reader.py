"""Reading a COLMAP sparse model as cameras."""

import re
from itertools import islice
from pathlib import Path

from torch import Tensor

from ....utils.filesystem import get_natural_sort_key, list_directory
from ....utils.types import Size
from ...cameras import DEFAULT_FPS, CameraError, Cameras, make_timestamps
from ...geometry.poses import compose_poses, invert_rigid, to_float64
from ..conventions import quaternions_to_rotation, scale_intrinsics
from ..read_context import ReadContext, ReadResult
from .records import (
    PARAMETER_COUNT_BY_MODEL,
    ColmapCamera,
    ColmapImage,
    read_cameras,
    read_images,
    read_points,
)

MODEL_FILE_STEMS = ("cameras", "images", "points3d", "rigs", "frames")

_MODEL_FILE_SUFFIXES = (".bin", ".txt")  # in order of preference
_MAX_SAMPLED_POINTS = 50_000
_COLMAP_KEYWORDS = re.compile(
    "|".join([*PARAMETER_COUNT_BY_MODEL, "POINT3D_ID", "RIG_ID"]), re.IGNORECASE
)


def is_model_file_name(path: Path) -> bool:
    """Return whether `path` is named like a file of a COLMAP model, ignoring case."""
    return path.stem.lower() in MODEL_FILE_STEMS and path.suffix.lower() in _MODEL_FILE_SUFFIXES


def is_colmap_model(context: ReadContext) -> bool:
    """Return whether the file belongs to a model. A lone cameras.txt is checked by content."""
    files = find_model_files(context.path)
    if not files:
        return False
    if "images" in files or context.suffix == ".bin":
        return True
    return bool(_COLMAP_KEYWORDS.search(context.text))


def find_model_files(path: Path) -> dict[str, Path]:
    """Return a model's files by lower-case stem, or an empty dict if there is no model.

    `path` is one of the files, their directory, or a directory that has them under sparse/ or in
    numbered subdirectories, of which the largest is used.
    """
    if path.is_dir():
        sparse_directory = list_directory(path).get("sparse", path)
        directories = [path, sparse_directory, *map(_find_largest_model, (sparse_directory, path))]
        suffixes = list(_MODEL_FILE_SUFFIXES)
    elif is_model_file_name(path):
        directories = [path.parent]
        suffixes = [path.suffix.lower()]
    else:
        return {}
    for entries in map(list_directory, directories):
        for suffix in suffixes:
            stems = [stem for stem in MODEL_FILE_STEMS if stem + suffix in entries]
            if stems:
                return {stem: entries[stem + suffix] for stem in stems}
    return {}


def read_colmap(context: ReadContext) -> ReadResult:
    """Read the registered images of one size or camera, in the natural order of their names."""
    files = find_model_files(context.path)
    if missing := {"cameras", "images"} - files.keys():
        raise CameraError(
            f"The model has no {' and '.join(sorted(missing))} file. Copy the complete model."
        )
    cameras_path = context.validate_path(files["cameras"])
    cameras_by_id = {camera.id: camera for camera in read_cameras(cameras_path)}
    images = list(read_images(context.validate_path(files["images"])))
    images, size = _select_images(images, cameras_by_id, context)
    images.sort(key=lambda image: get_natural_sort_key(image.name))
    cameras, distortion = _images_to_cameras(images, cameras_by_id, size)
    context.default_frame_rate = DEFAULT_FPS
    _record_model_assumptions(images, context)
    points = _read_point_sample(files, context)
    cameras = context.settle_scene(cameras, points)
    return ReadResult(cameras, "COLMAP", stills=True, distortion=distortion)


def _list_numbered_models(directory: Path) -> list[Path]:
    """Return the subdirectories 0, 1 and so on, in which COLMAP writes disconnected models."""
    return sorted(path for name, path in list_directory(directory).items() if name.isdecimal())


def _find_largest_model(directory: Path) -> Path:
    """Return the numbered model with the largest images file, or else the subdirectory 0."""
    images_paths = [
        path
        for model_directory in _list_numbered_models(directory)
        for name, path in list_directory(model_directory).items()
        if name in ("images.bin", "images.txt") and path.is_file()
    ]
    largest_path = max(images_paths, key=lambda path: path.stat().st_size, default=None)
    return largest_path.parent if largest_path else directory / "0"


def _select_images(
    images: list[ColmapImage], cameras_by_id: dict[int, ColmapCamera], context: ReadContext
) -> tuple[list[ColmapImage], Size]:
    """Select the images of one camera ID or one size, such as 1920x1080, and return that size."""
    if not images:
        raise CameraError("The model has no registered images. Run the reconstruction again.")
    camera_ids = {image.camera_id for image in images}
    if unknown_ids := camera_ids - cameras_by_id.keys():
        raise CameraError(
            f"The images use camera {min(unknown_ids)}, which is not in the cameras file."
        )
    requested = context.options.camera or ""
    if requested in map(str, camera_ids):
        selected_id = int(context.select_camera({requested: ()}))
        images = [image for image in images if image.camera_id == selected_id]
        return images, cameras_by_id[selected_id].size
    images = sorted(images, key=lambda image: image.camera_id)
    size, indices = context.select_size([cameras_by_id[image.camera_id].size for image in images])
    return [images[index] for index in indices], size


def _images_to_cameras(
    images: list[ColmapImage], cameras_by_id: dict[int, ColmapCamera], size: Size
) -> tuple[Cameras, Tensor]:
    """Return the cameras of `images`, scaled to `size`, and their distortion [N, 8]."""
    names, camera_ids, poses = zip(*images, strict=True)
    wxyz, translations = to_float64(poses).split([4, 3], dim=1)
    rotations = quaternions_to_rotation(wxyz.roll(-1, dims=1).numpy(), names)
    parameters_by_id = {
        camera_id: cameras_by_id[camera_id].to_opencv() for camera_id in dict.fromkeys(camera_ids)
    }
    parameters = to_float64([parameters_by_id[camera_id] for camera_id in camera_ids])
    image_sizes = [cameras_by_id[camera_id].size for camera_id in camera_ids]
    cameras = Cameras(
        c2w=invert_rigid(compose_poses(to_float64(rotations.as_matrix()), translations)),
        intrinsics=scale_intrinsics(parameters[:, :4], image_sizes, size),
        size=size,
        times=make_timestamps(len(images)),
        names=names,
    )
    return cameras, parameters[:, 4:]


def _record_model_assumptions(images: list[ColmapImage], context: ReadContext) -> None:
    """Report a multi-camera rig, and a reconstruction that has more models than this one."""
    camera_count = len({image.camera_id for image in images})
    if 1 < camera_count <= len(images) / 2:
        context.record_assumption(
            f"The images of {camera_count} cameras are mixed. Set camera to an ID to select one."
        )
    model_directory = context.path.parent
    if model_directory.name.isdecimal() and len(_list_numbered_models(model_directory.parent)) > 1:
        context.record_assumption(
            "The reconstruction has several models, and this is the one in directory "
            f"{model_directory.name}."
        )


def _read_point_sample(files: dict[str, Path], context: ReadContext) -> Tensor | None:
    """Return the first points [P, 3] of the model, or None if it has none."""
    if "points3d" not in files:
        return None
    points_path = context.validate_path(files["points3d"])
    points = list(islice(read_points(points_path), _MAX_SAMPLED_POINTS))
    return to_float64(points) if points else None
