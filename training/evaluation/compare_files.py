"""Scores images, videos and normal maps on disk against their ground truth."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from torch import Tensor

from ...media.image_io import IMAGE_SUFFIXES, decode_image, open_image
from ...media.image_ops import composite_over_white
from ..data.clip_readers import VideoClipReader, open_video
from ..data.discovery import find_files
from ..data.frame_encoding import decode_normals
from ..data.scene import DataError
from .metrics import Metric, Scores, compute_normal_errors, score_images

_VIDEO_BATCH_SIZE = 32


class FrameSource:
    """The frames of an image file, a video, or a directory of images in natural order."""

    def __init__(self, path: Path) -> None:
        self._image_paths = list(find_files(path, IMAGE_SUFFIXES))
        if path.is_dir() and not self._image_paths:
            raise DataError(f"{path} contains no images. Pass the directory of the frames.")
        self._video = None if self._image_paths else open_video(path)

    def __len__(self) -> int:
        return len(self._image_paths if self._video is None else self._video)

    def __iter__(self) -> Iterator[Tensor]:
        """Yield each frame [1, H, W, 3] in [0, 1], composited over white."""
        if self._video is None:
            yield from map(_read_image, self._image_paths)
            return
        reader = VideoClipReader(self._video.size, len(self), self._video)
        indices = range(len(self))
        for start in indices[::_VIDEO_BATCH_SIZE]:
            yield from reader(indices[start : start + _VIDEO_BATCH_SIZE]).rgb.split(1)


def compare_images(actual: Path, expected: Path, metrics: Mapping[str, Metric]) -> list[Scores]:
    """Return the scores of each frame of `actual` against the same frame of `expected`."""
    return [score_images(*pair, metrics) for pair in _iterate_frame_pairs(actual, expected)]


def compare_normals(actual: Path, expected: Path) -> list[Scores]:
    """Return the errors of each normal map. Both use the same axes, stored as (n + 1) / 2."""
    rows = [
        compute_normal_errors(*(decode_normals(255 * frame) for frame in pair))
        for pair in _iterate_frame_pairs(actual, expected)
    ]
    if not any(rows):
        raise DataError(f"{expected} has no valid normals. Pass normal maps stored as (n + 1) / 2.")
    return rows


def _iterate_frame_pairs(actual: Path, expected: Path) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield corresponding frames, and require equal frame counts and sizes."""
    actual_frames = FrameSource(actual)
    expected_frames = FrameSource(expected)
    if len(actual_frames) != len(expected_frames):
        raise DataError(
            f"{actual} has {len(actual_frames)} frames, but {expected} has {len(expected_frames)}. "
            "Pass the same frames in the same order."
        )
    for index, pair in enumerate(zip(actual_frames, expected_frames, strict=True)):
        actual_size, expected_size = (f"{frame.shape[2]}x{frame.shape[1]}" for frame in pair)
        if actual_size != expected_size:
            raise DataError(
                f"Frame {index} is {actual_size} in {actual}, but {expected_size} in {expected}. "
                "Resize one of them; scores depend on the resolution."
            )
        yield pair


def _read_image(path: Path) -> Tensor:
    with open_image(path, DataError) as image:
        pixels = decode_image(image)
    return composite_over_white(pixels[None].float().div_(255))
