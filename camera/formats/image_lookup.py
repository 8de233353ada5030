"""Finding the images of a camera file, which may have been downscaled, converted or moved."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from ...media.image_io import IMAGE_SUFFIXES, UNSUPPORTED_IMAGE_SUFFIXES, open_image
from ...utils.filesystem import get_natural_sort_key, is_within_roots, list_directory
from ...utils.types import Size
from ..cameras import CameraError
from .read_context import ReadContext

_IMAGE_DIRECTORY_NAMES = ("images", "images_2", "images_4", "images_8")  # largest images first
_MODEL_DIRECTORY_NAMES = {"sparse", "colmap"}
_MAX_SAMPLED_NAMES = 32

_ListEntriesFn = Callable[[Path], dict[str, Path]]


def infer_size_from_images(context: ReadContext, names: Sequence[str]) -> Size | None:
    """Return the stored size of the first image in `names`, unless `options.size` is set."""
    if context.options.size:
        return None
    paths = filter(None, find_images_by_name(context, names[:_MAX_SAMPLED_NAMES]))
    path = next(filter(_is_image_path, paths), None)
    if path is None:
        return None
    with open_image(context.validate_path(path), CameraError) as image:
        width, height = image.size
    context.record_assumption(
        f"The file specifies no image size. {width}x{height} is that of its images."
    )
    return width, height


def find_images_by_name(context: ReadContext, names: Sequence[str]) -> list[Path | None]:
    """Return the path of each image in `names`, or None where it is missing.

    All paths come from the one candidate location that contains the most images.
    """
    list_entries = cache(partial(_list_entries, context))
    name_variants = _make_name_variants(names)
    candidates = (
        [_find_image(directory, name, list_entries) for name in variant]
        for directory in _list_scene_directories(context)
        for variant in name_variants
    )
    return min(candidates, key=lambda paths: paths.count(None))


def find_images_by_order(
    context: ReadContext, camera_count: int, is_lexicographic: bool
) -> list[Path]:
    """Return one image per camera, for a file that contains no image names.

    The order is natural (8.jpg precedes 14.jpg), unless the file's writer `is_lexicographic`.
    """
    scene_directory = _list_scene_directories(context)[0]
    entries = _list_entries(context, scene_directory)
    image_directories = [entries[name] for name in _IMAGE_DIRECTORY_NAMES if name in entries]
    for directory in image_directories or [scene_directory]:
        paths = set(filter(_is_image_path, _list_entries(context, directory).values()))
        if len(paths) != camera_count:
            continue
        lexicographic_paths = sorted(paths, key=lambda path: path.name)
        natural_paths = sorted(paths, key=lambda path: get_natural_sort_key(path.name))
        if lexicographic_paths != natural_paths:
            order = "1, 10, 2, as the solver sorts" if is_lexicographic else "1, 2, 10"
            context.record_assumption(
                f"The file has no image names, so the images were matched in the order {order}."
            )
        return lexicographic_paths if is_lexicographic else natural_paths
    raise CameraError(
        f"The directory {directory.name} contains {len(paths)} images for {camera_count} cameras, "
        "which are matched by order. Keep exactly the images that have poses."
    )


def _normalize_name(name: str) -> str:
    """Ignore case, and the decomposed accents with which macOS may store a name."""
    return unicodedata.normalize("NFC", name).lower()


def _make_name_variants(names: Sequence[str]) -> list[list[str]]:
    """Return the lower-case relative paths to try for `names`, in order of preference."""
    normalized_names = [_normalize_name(PureWindowsPath(name).as_posix()) for name in names]
    # The part of each path below an `images` directory, or all of it if there is none.
    relative_names = [f"/{name}".rpartition("/images/")[2].lstrip("/") for name in normalized_names]
    base_names = [name.rpartition("/")[2] for name in normalized_names]
    short_variants = [relative_names]
    if len(set(base_names)) == len(base_names):
        short_variants.append(base_names)
    variants = [normalized_names]
    for short_names in short_variants:
        for directory_name in _IMAGE_DIRECTORY_NAMES:
            variants.append([f"{directory_name}/{name}" for name in short_names])
        variants.append(short_names)
    return variants


def _list_scene_directories(context: ReadContext) -> list[Path]:
    """Return `options.photos`, or the file's directory and its parents up from colmap/sparse/0."""
    if context.options.photos:
        return [context.options.photos.absolute()]
    directory = context.path.absolute().parent
    directories = [directory]
    while {directory.name.lower(), directory.parent.name.lower()} & _MODEL_DIRECTORY_NAMES:
        directory = directory.parent
        directories.append(directory)
    return directories


def _list_entries(context: ReadContext, directory: Path) -> dict[str, Path]:
    """Index `directory` by lower-case name, and its images by stem too.

    A directory outside `options.roots` has only the entry "..".
    """
    entries = list_directory(directory) if is_within_roots(directory, context.options.roots) else {}
    paths = sorted(entries.values())
    unsupported_paths = [path for path in paths if _is_unsupported_image_path(path)]
    image_paths = [*unsupported_paths, *filter(_is_image_path, paths)]  # the last of a stem wins
    images_by_stem = {_normalize_name(path.stem): path for path in image_paths}
    paths_by_name = {_normalize_name(path.name): path for path in paths}
    return images_by_stem | paths_by_name | {"..": directory.parent}


def _find_image(directory: Path, relative_name: str, list_entries: _ListEntriesFn) -> Path | None:
    """Resolve the lower-case `relative_name` under `directory`, allowing a different suffix."""
    *parent_names, file_name = relative_name.split("/")
    for parent_name in parent_names:
        subdirectory = list_entries(directory).get(parent_name)
        if subdirectory is None:
            return None
        directory = subdirectory
    has_suffix = file_name.endswith(IMAGE_SUFFIXES + UNSUPPORTED_IMAGE_SUFFIXES)
    stem = file_name.rpartition(".")[0] if has_suffix else file_name
    entries = list_entries(directory)
    paths = [entries[key] for key in (file_name, stem) if key in entries]
    # An unsupported image is a last resort, so that the error names its format.
    candidates = [*filter(_is_image_path, paths), *filter(_is_unsupported_image_path, paths)]
    return candidates[0] if candidates else None


def _is_unsupported_image_path(path: Path) -> bool:
    return path.suffix.lower() in UNSUPPORTED_IMAGE_SUFFIXES


def _is_image_path(path: Path) -> bool:
    """Exclude hidden files, such as the "._" files that macOS writes on other file systems."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
