"""The types and helpers that all importers share."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ....camera import Cameras, estimate_subject_distance
from ....camera.formats import ReadResult
from ....camera.geometry.distortion import ImageUndistorter
from ....camera.geometry.intrinsics import is_resized_copy, resize_to_image
from ....media.video_clip import FileClip
from ....media.video_io import VideoFile
from ..builder import log_scene_problem
from ..clip_readers import VideoClipReader, VideoSegmentReader
from ..scene import Clip, FrameBatch


@dataclass(frozen=True)
class ImportOptions:
    """The flags of `wanview data import`. Each field has the name of its flag."""

    media: Path | None = None  # directory of the images or videos, if not with the cameras
    max_side: int = 1280
    metres_per_unit: float | None = None
    scales: Path | None = None  # JSON object that maps scene names to meters per unit
    subject_distance: float | None = None  # in the units of the source
    fps: float | None = None  # of a capture's images
    focal_length: float | None = None  # of a multi-camera dataset, in millimeters
    static: bool = False  # for videos, which are dynamic by default
    moving: bool = False  # for captures, which are static by default

    def to_origin_settings(self) -> str:
        """Serialize the options for the `origin` digest in scene.json.

        The text is a stored format: after any change, reruns reject existing scenes. Paths are
        omitted so that sources can move, and so are unset options.
        """
        settings = {
            "focal_length": self.focal_length,
            "fps": self.fps,
            "max_side": self.max_side,
            "metres_per_unit": self.metres_per_unit,
            "moving": self.moving,
            "static": self.static,
            "subject_distance": self.subject_distance,
        }
        return json.dumps({key: value for key, value in settings.items() if value})


class RawClip(NamedTuple):
    """A clip at its source resolution, before undistortion."""

    clip: Clip  # its cameras have a subject distance only if that is reliable
    distortion: Tensor | None = None  # [N, 8] OpenCV's k1, k2, p1, p2, k3, k4, k5, k6


class RawScene(NamedTuple):
    """An importer's output, before undistortion and scaling."""

    clips: Sequence[RawClip]
    static: bool
    metric: bool = False


class SceneSource(NamedTuple):
    """A scene that an importer has found but not read."""

    name: str
    files: Sequence[Path]  # hashed into `origin`, so that a rerun recognizes the scene
    read_scene: Callable[[], RawScene]
    find_assets: Callable[[], Iterable[Path]] = list  # the images and videos that `files` lacks


def drop_estimated_distance(cameras: Cameras) -> Cameras:
    """Clear a subject distance that was estimated from the optical axes alone.

    The importer can measure a better one from the images.
    """
    is_estimated = cameras.subject_distance == estimate_subject_distance(cameras)
    return replace(cameras, subject_distance=None) if is_estimated else cameras


def log_skipped_poses(read_result: ReadResult, camera_path: Path) -> None:
    """Warn if the reader skipped frames of `camera_path` that have no pose."""
    if indices := read_result.lost_indices:
        message = f"skipped {len(indices)} frames with no finite pose, such as {min(indices)}."
        log_scene_problem(str(camera_path), message)


def make_video_clip(
    name: str, cameras: Cameras, video: VideoFile, frame_indices: Sequence[int] | None = None
) -> Clip:
    """Create a clip from the frames of `video` at `frame_indices`, or else from every frame.

    The cameras may describe either the stored or the displayed pixels of an anamorphic video.
    """
    source_clip = FileClip(video)
    display_size = source_clip.format.display_size
    cameras = drop_estimated_distance(cameras)
    if is_resized_copy(cameras.size, video.size):
        cameras = cameras.resize(display_size)
    cameras = resize_to_image(cameras, display_size, video.path)
    if frame_indices is None:
        reader = VideoClipReader(video.size, len(cameras), video)
        reader.validate_frame_count()
        if display_size == video.size and not source_clip.is_hdr:
            return Clip(name, cameras, reader)  # the file is copied
        frame_indices = range(len(video))
    return Clip(name, cameras, VideoSegmentReader(video, frame_indices))


def undistort_and_downscale(raw_clip: RawClip, max_side: int) -> Clip:
    """Return a pinhole clip of at most `max_side` pixels per side, as training assumes.

    A clip that needs no resampling is returned as is, so that its files can be copied.
    """
    clip, distortion = raw_clip
    scale = max_side / max(clip.cameras.size)
    undistorter = ImageUndistorter.from_cameras(clip.cameras, distortion, scale)
    if undistorter.distortion is None and undistorter.pinhole_cameras.size == clip.cameras.size:
        return clip
    reader = clip.read
    if isinstance(reader, VideoClipReader):
        reader = VideoSegmentReader(reader.video, range(reader.frame_count))

    def read_frames(indices: Sequence[int]) -> FrameBatch:
        frames = reader(indices)
        if frames.alpha is None:
            return FrameBatch(undistorter(frames.rgb, indices))
        rgba = torch.cat([frames.rgb, frames.alpha[..., None]], dim=-1)
        rgb, alpha = undistorter(rgba, indices).split(3, dim=-1)
        # Despite resampling ringing, the result must remain a valid composite over white.
        return FrameBatch(rgb.maximum(1 - alpha), alpha[..., 0])

    return Clip(clip.name, undistorter.pinhole_cameras, read_frames)
