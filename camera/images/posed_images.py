"""Loading of images with their cameras, from COLMAP, transforms.json or any other camera file."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import ExifTags
from torch import Tensor

from ...media.image_io import decode_image, open_image
from ...media.image_ops import composite_over_white, crop_and_resize
from ...utils.types import Size
from ..cameras import CameraError, Cameras, validate_size
from ..formats.image_lookup import find_images_by_name, find_images_by_order
from ..formats.read_context import ReadContext, ReadResult, is_similar_size, select_posed_frames
from ..formats.read_options import Options
from ..formats.reader import open_camera_file, read_all_sizes
from ..geometry.distortion import ImageUndistorter, rotate_clockwise
from ..geometry.intrinsics import has_same_aspect_ratio, is_resized_copy, resize_to_image
from ..geometry.scene_estimation import estimate_up_vector
from ..scene import Fact, Origin

DEFAULT_MAX_SIDE = 1280  # Wan's largest side; applies only if no size is requested
MAX_LOADED_IMAGES = 10_000
MAX_LOADED_PIXELS = 500_000_000  # summed over all images: 6 GB of float32 RGB

_QUARTER_TURNS_BY_ORIENTATION = {6: 1, 3: 2, 8: 3}  # EXIF orientation to clockwise rotations
_MIRRORED_ORIENTATIONS = (2, 4, 5, 7)


class PosedImages(NamedTuple):
    """The result of `load_photos`."""

    frames: Tensor  # [N, H, W, 3] in [0, 1]: EXIF-rotated, undistorted and composited over white
    cameras: Cameras
    report: str


@dataclass(frozen=True, eq=False)
class PosedImageFiles:
    """Image files with cameras of one size."""

    cameras: Cameras
    distortion: Tensor  # [N, 8]
    paths: Sequence[Path]

    def __getitem__(self, indices: list[int]) -> PosedImageFiles:
        paths = [self.paths[index] for index in indices]
        return PosedImageFiles(self.cameras[indices], self.distortion[indices], paths)

    def split_by_orientation(self) -> Iterator[PosedImageFiles]:
        """Yield one group per image size and EXIF orientation, with cameras of the rotated images.

        Structure-from-motion tools usually ignore the EXIF orientation, so the cameras are rotated
        too, unless their aspect ratio shows that the tool already applied it.
        """
        keys = [_read_orientation(path) for path in self.paths]
        for key in dict.fromkeys(keys):
            stored_size, quarter_turns = key
            group = self[[index for index, other in enumerate(keys) if other == key]]
            cameras = group.cameras
            distortion = group.distortion
            if is_similar_size(cameras.size, stored_size):
                cameras = cameras.resize(stored_size)
            if is_resized_copy(cameras.size, stored_size):
                for _ in range(quarter_turns):
                    cameras, distortion = rotate_clockwise(cameras, distortion)
                    cameras = _drop_estimated_up(cameras)
            rotated_size = stored_size[::-1] if quarter_turns % 2 else stored_size
            cameras = resize_to_image(cameras, rotated_size, label=group.paths[0])
            yield PosedImageFiles(cameras, distortion, group.paths)


class MatchedImages(NamedTuple):
    """A file's cameras of one size, and the image path of each, or None if it is missing."""

    read_result: ReadResult
    paths: Sequence[Path | None]

    @property
    def names(self) -> Sequence[str]:
        return self.read_result.cameras.names or ()

    def select_files(self, indices: list[int], context: ReadContext) -> PosedImageFiles:
        """Select the images at `indices`, which must exist and be readable under `context`."""
        if missing := [self.names[index] for index in indices if not self.paths[index]]:
            raise CameraError(f"The image {missing[0]} is missing. Add the file, or deselect it.")
        paths = [context.validate_path(path) for index in indices if (path := self.paths[index])]
        if self.read_result.distortion is None:
            distortion = torch.zeros(len(paths), 8, dtype=torch.float64)
        else:
            distortion = self.read_result.distortion[indices]
        return PosedImageFiles(self.read_result.cameras[indices], distortion, paths)


def match_images(context: ReadContext) -> list[MatchedImages]:
    """Read the cameras and find their images, by name or, if the file has no names, by order."""
    results = read_all_sizes(context)
    first = results[0]
    if first.cameras.names:
        return [
            MatchedImages(result, find_images_by_name(context, result.cameras.names or ()))
            for result in results
        ]
    camera_indices = first.camera_indices
    all_paths = find_images_by_order(context, len(camera_indices), first.is_lexicographic)
    paths = [path for index, path in enumerate(all_paths) if index not in first.lost_indices]
    named_cameras = replace(first.cameras, names=tuple(path.name for path in paths))
    result = replace(first, cameras=named_cameras, assumptions=tuple(context.assumptions))
    return [MatchedImages(result, paths)]


def load_photos(
    path: str | os.PathLike[str],
    select: str = "",
    options: Options | None = None,
    on_photo: Callable[[int, int], object] = lambda done, total: None,
) -> PosedImages:
    """Load the images of the camera file or directory `path`, with their cameras.

    `select` has the syntax of `parse_selection`; if blank, it selects every image that exists.
    The images are cropped and resized to `options.fit`, or else to the first one's aspect ratio.
    `on_photo` is called after each image, with the loaded and total counts.
    """
    return read_posed_images(open_camera_file(Path(path), options or Options()), select, on_photo)


def read_posed_images(
    context: ReadContext, select: str, on_photo: Callable[[int, int], object]
) -> PosedImages:
    """Do what `load_photos` does. `context.input_files` then lists every file that was read."""
    requested_size = context.options.fit
    context.options = replace(context.options, fit=None)  # fit after rotation and undistortion
    groups = match_images(context)
    files, selection_notes = _select_images(groups, select, context)
    size = _resolve_output_size(files, requested_size)
    frames, cameras, loading_notes = _load_images(files, size, on_photo)

    source = groups[0].read_result
    if source.stills or (cameras.times.diff() < 0).any():
        rate = source.cameras.scene.frame_rate or Fact(source.cameras.frame_rate, Origin.ESTIMATED)
        cameras = cameras.with_fps(rate.value, rate.origin)
    cameras = cameras.with_scene(size_origin=Origin.SPECIFIED if requested_size else Origin.READ)
    if not all(file.cameras.scene.up for file in files):
        up = estimate_up_vector(cameras)
        cameras = cameras.with_scene(up=None if up is None else Fact(up.tolist(), Origin.ESTIMATED))
    assumptions = (*source.assumptions, *selection_notes, *loading_notes)
    result = replace(source, cameras=cameras, distortion=None, assumptions=assumptions)
    return PosedImages(frames, cameras, result.report())


def _drop_estimated_up(cameras: Cameras) -> Cameras:
    """Remove an up vector that was estimated from the cameras of images stored sideways."""
    up = cameras.scene.up
    return cameras.with_scene(up=None) if up and up.origin is Origin.ESTIMATED else cameras


def _parse_image_selection(groups: list[MatchedImages], selection: str) -> list[int]:
    """Return indices into the concatenated `groups`. Frames without a pose keep their index."""
    entry_indices = itertools.count()
    camera_indices = [
        None if index is None else next(entry_indices)
        for group in groups
        for index in group.read_result.camera_indices
    ]
    names = [name for group in groups for name in group.names]
    return select_posed_frames(selection, camera_indices, names)


def _select_images(
    groups: list[MatchedImages], selection: str, context: ReadContext
) -> tuple[list[PosedImageFiles], list[str]]:
    """Return one EXIF-rotated entry of length 1 for each selected image, and report notes."""
    entries = [(group, index) for group in groups for index in range(len(group.paths))]
    paths = [path for group in groups for path in group.paths]
    existing_indices = [index for index, path in enumerate(paths) if path]
    if not existing_indices:
        raise CameraError(
            f"None of the images, such as {groups[0].names[0]}, is next to {context.path.name} or "
            "in an images directory there. Copy them there, or specify their directory."
        )
    notes = []
    indices = _parse_image_selection(groups, selection)
    if not indices:
        indices = existing_indices
        if missing_count := len(entries) - len(indices):
            notes.append(f"{missing_count} cameras have no image, and were skipped.")
    if len(indices) > MAX_LOADED_IMAGES:
        raise CameraError(
            f"{len(indices):,} images are selected, and the limit is {MAX_LOADED_IMAGES:,}. "
            "Select fewer."
        )
    files: list[PosedImageFiles] = []
    for group, index_in_group in (entries[index] for index in indices):
        files.extend(group.select_files([index_in_group], context).split_by_orientation())
    return files, notes


def _resolve_output_size(files: list[PosedImageFiles], requested_size: Size | None) -> Size:
    """Return `requested_size`, or else the first image's capped size. Enforce the pixel limit."""
    first_size = files[0].cameras.size
    scale = min(1, DEFAULT_MAX_SIDE / max(first_size))
    default_size = [max(1, round(side * scale)) for side in first_size]
    width, height = validate_size(requested_size or default_size)
    pixel_count = len(files) * width * height
    if pixel_count > MAX_LOADED_PIXELS:
        raise CameraError(
            f"{len(files):,} images total {pixel_count / 1e6:,.0f} megapixels, and the limit is "
            f"{MAX_LOADED_PIXELS // 10**6}. Select fewer, or set a smaller size."
        )
    return width, height


def _load_images(
    files: list[PosedImageFiles], size: Size, on_image: Callable[[int, int], object]
) -> tuple[Tensor, Cameras, list[str]]:
    """Decode, undistort and fit `files`. Return frames [N, H, W, 3], cameras and report notes."""
    frames = torch.empty(len(files), size[1], size[0], 3)
    cameras = []
    undistorted_count = 0
    for index, file in enumerate(files):
        scale = max(new / old for new, old in zip(size, file.cameras.size, strict=True))
        undistorter = ImageUndistorter.from_cameras(file.cameras, file.distortion, scale)
        frames[index] = crop_and_resize(undistorter(_read_rgb(file.paths[0])[None], [0]), size)[0]
        cameras.append(undistorter.pinhole_cameras.fit(size))
        undistorted_count += undistorter.distortion is not None
        on_image(index + 1, len(files))
    notes = []
    if undistorted_count:
        notes.append(f"Lens distortion was removed from {undistorted_count} images.")
    if cropped_count := sum(not has_same_aspect_ratio(file.cameras.size, size) for file in files):
        notes.append(f"{cropped_count} images had another aspect ratio, and were center-cropped.")
    names = tuple(name for camera in cameras for name in camera.names or ())
    return frames, replace(Cameras.concatenate(cameras), names=names), notes


def _read_orientation(path: Path) -> tuple[Size, int]:
    """Return the stored size of an image, and the clockwise quarter turns in its EXIF tag."""
    with open_image(path, CameraError) as image:
        size = image.size
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation in _MIRRORED_ORIENTATIONS:
        raise CameraError(
            f"{path} has the mirrored EXIF orientation {orientation}. Remove its orientation tag."
        )
    return size, _QUARTER_TURNS_BY_ORIENTATION.get(orientation, 0)


def _read_rgb(path: Path) -> Tensor:
    """Decode an image to [H, W, 3] in [0, 1], composited over white."""
    with open_image(path, CameraError) as image:
        return composite_over_white(decode_image(image).float().div_(255))
