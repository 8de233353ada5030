"""Implementations of `Clip.read` for image sequences and videos, and whole-clip iteration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...media.image_io import decode_image, open_image
from ...media.image_ops import composite_over_white
from ...media.video_clip import FileClip
from ...media.video_io import VideoFile, get_frame_size
from ...utils.types import Size
from .frame_encoding import decode_normals
from .scene import Clip, DataError, FrameBatch

_MAX_BATCH_PIXELS = 2**20


@dataclass(frozen=True)
class ImageSequenceReader:
    """Reads a clip that has one image file per frame. EXIF orientation is applied."""

    size: Size
    rgb_paths: Sequence[Path]
    normal_paths: Sequence[Path] = ()

    def __call__(self, indices: Sequence[int]) -> FrameBatch:
        images = [self._read_image(self.rgb_paths[index]) for index in indices]
        normals = None
        if self.normal_paths:
            normal_maps = [self._read_image(self.normal_paths[index])[..., :3] for index in indices]
            normals = decode_normals(torch.stack(normal_maps))
        if all(image.shape[-1] == 3 for image in images):
            return FrameBatch(torch.stack(images).float().div_(255), normals=normals)
        padded = [F.pad(image, (0, 4 - image.shape[-1]), value=255) for image in images]
        rgba = torch.stack(padded).float().div_(255)
        return FrameBatch(composite_over_white(rgba), rgba[..., 3].contiguous(), normals)

    def _read_image(self, path: Path) -> Tensor:
        """Return uint8 pixels [H, W, 3 or 4]."""
        with open_image(path, DataError) as image:
            pixels = decode_image(image)
        _validate_frame_size(path, (pixels.shape[1], pixels.shape[0]), self.size)
        return pixels


@dataclass(frozen=True)
class VideoClipReader:
    """Reads a clip that spans an entire video. It holds no open file, so it is fork-safe."""

    size: Size
    frame_count: int
    video: VideoFile

    def __call__(self, indices: Sequence[int]) -> FrameBatch:
        self.validate_frame_count()
        images = self.video.read_frames(indices)
        for image in images:
            _validate_frame_size(self.video.path, (image.shape[1], image.shape[0]), self.size)
        return FrameBatch(torch.from_numpy(np.stack(images)).float().div_(255))

    def verify_frames(self) -> None:
        """Decode and discard every frame in one pass, raising `DataError` if one is invalid."""
        self.validate_frame_count()
        for frame in self.video.decode_frames(range(self.frame_count)):
            _validate_frame_size(self.video.path, get_frame_size(frame), self.size)

    def validate_frame_count(self) -> None:
        """Raise `DataError` unless the video has `frame_count` frames."""
        if len(self.video) != self.frame_count:
            raise DataError(
                f"{self.video.path} has {len(self.video)} frames for {self.frame_count} cameras. "
                "Use the video of these cameras, untrimmed and at its original frame rate."
            )


class VideoSegmentReader:
    """Reads the frames of `video` at `frame_indices` for import, as SDR with square pixels.

    The decoder stays open between calls, so sequential reads decode each frame once.
    """

    def __init__(self, video: VideoFile, frame_indices: Sequence[int]) -> None:
        self._clip = FileClip(video)
        self._frame_indices = frame_indices
        self._next_index: int | None = None
        self._frames: Iterator[Tensor] = iter(())

    def __call__(self, indices: Sequence[int]) -> FrameBatch:
        return FrameBatch(torch.stack([self._read_frame(index) for index in indices]))

    def _read_frame(self, index: int) -> Tensor:
        if index != self._next_index:
            size = self._clip.format.display_size
            self._frames = self._clip.iterate_frames(size, self._frame_indices[index:])
        self._next_index = index + 1
        return next(self._frames)


def read_display_size(video: VideoFile) -> Size:
    """Return the size of `video` in square pixels, after rotation."""
    return FileClip(video).format.display_size


def open_video(path: Path) -> VideoFile:
    """Return a lazily opened video whose read errors are `DataError`."""
    return VideoFile(path, DataError)


def iterate_frame_batches(clip: Clip) -> Iterator[tuple[range, FrameBatch]]:
    """Yield the indices and frames of all of `clip`, in batches of bounded size."""
    width, height = clip.cameras.size
    batch_size = max(1, _MAX_BATCH_PIXELS // (width * height))
    for start in range(0, len(clip.cameras), batch_size):
        indices = range(len(clip.cameras))[start : start + batch_size]
        frames = clip.read(indices)
        if (shape := list(frames.rgb.shape)) != [len(indices), height, width, 3]:
            raise DataError(
                f"Clip {clip.name} returned frames of shape {shape} for {len(indices)} cameras of "
                f"{width}x{height}. Resize the frames to match the cameras."
            )
        yield indices, frames


def verify_clip(clip: Clip) -> None:
    """Decode every frame of `clip`, raising `DataError` if one is corrupt."""
    if isinstance(clip.read, VideoClipReader):
        clip.read.verify_frames()  # batched reads would each restart from a keyframe
        return
    for _ in iterate_frame_batches(clip):
        pass


def sample_frame_indices(clip: Clip, count: int) -> list[int]:
    """Return up to `count` evenly spaced frame indices of `clip`, starting at 0."""
    return sorted({len(clip.cameras) * step // count for step in range(count)})


def _validate_frame_size(path: Path, actual: Size, expected: Size) -> None:
    if actual != expected:
        raise DataError(
            f"{path} is {actual[0]}x{actual[1]}, but its camera is {expected[0]}x{expected[1]}. "
            "Restore the file, or import the scene again."
        )
