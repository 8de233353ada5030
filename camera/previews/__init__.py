"""Previews of a camera path without a model: the view from each camera, and an overview."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ...utils.types import Size
from ..cameras import CameraError, Cameras
from ..geometry.intrinsics import SENSOR_WIDTH_MM
from ..geometry.scene_estimation import get_subject_distance
from ..plates import ReferenceImage
from .overview import render_overview
from .rasterizer import FloatArray, compute_projection_matrices, draw_lines
from .scene import PreviewScene

DEFAULT_RESOLUTION = 512
MAX_RESOLUTION = 4096
MAX_PREVIEW_FRAMES = 4096
MAX_PREVIEW_PIXELS = 400_000_000  # summed over all frames

_OVERVIEW_SCALE = 2  # the overview's size over the frames' size
_HIGHLIGHT_COLOR = (255, 214, 90)
_X264_OPTIONS = {"preset": "ultrafast", "crf": "20"}


@dataclass(frozen=True, eq=False)
class CameraPreview:
    """The result of `preview`."""

    frames: Tensor  # uint8 [N, H, W, 3]: the view from each camera
    overview: Tensor  # uint8 [2 H, 2 W, 3]: the path from outside, colored from blue to pink
    cameras: Cameras  # at the size of `frames`
    _frusta: FloatArray  # [N, 8, 2, 3]: frustum edges, in homogeneous pixels of `overview`

    def save_picture(self, path: Path | str) -> None:
        """Save the overview image."""
        Image.fromarray(self.overview.numpy()).save(path, compress_level=1)

    def save_video(self, path: Path | str, on_frame: Callable[[], None] = lambda: None) -> None:
        """Save an H.264 video that shows each frame next to its camera in the overview.

        `on_frame` is called after each frame.
        """
        import av  # lazy: importing it takes a tenth of a second

        rate = Fraction(min(max(self.cameras.fps, 0.1), 240)).limit_denominator(1001)
        (width, height), _ = self._compute_video_layout()
        with Path(path).open("wb") as file, av.open(file, "w", "mp4") as video:
            stream = video.add_stream("libx264", rate, _X264_OPTIONS, width=width, height=height)
            for image in self._render_video_frames():
                video.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")))
                on_frame()
            video.mux(stream.encode())

    def _compute_video_layout(self) -> tuple[Size, tuple[int, int]]:
        """Return the video size, which H.264 requires to be even, and the overview's offset."""
        width, height = self.cameras.size
        left, top = (0, height) if width > height else (width, 0)
        return ((left + width + 1) // 2 * 2, (top + height + 1) // 2 * 2), (left, top)

    def _render_video_frames(self) -> Iterator[Image.Image]:
        video_size, overview_offset = self._compute_video_layout()
        overview = Image.fromarray(self.overview.numpy()).reduce(_OVERVIEW_SCALE)
        downscale = np.diag([1 / _OVERVIEW_SCALE, 1 / _OVERVIEW_SCALE, 1, 0])[:3]
        font = ImageFont.load_default(13)
        focal_mm = self.cameras.intrinsics[:, 0] / max(self.cameras.size) * SENSOR_WIDTH_MM
        seconds = self.cameras.times - self.cameras.times[0]
        for index, frame in enumerate(self.frames.numpy()):
            annotated = overview.copy()
            draw_lines(annotated, downscale, self._frusta[index], _HIGHLIGHT_COLOR, width=2)
            caption = f"frame {index}   {seconds[index]:.2f} s   {focal_mm[index]:.0f} mm"
            ImageDraw.Draw(annotated).text((8, 6), caption, _HIGHLIGHT_COLOR, font)
            video_frame = Image.new("RGB", video_size)
            video_frame.paste(Image.fromarray(frame))
            video_frame.paste(annotated, overview_offset)
            yield video_frame


def preview(
    cameras: Cameras,
    plates: Sequence[ReferenceImage] = (),
    resolution: int = DEFAULT_RESOLUTION,
    on_frame: Callable[[], None] = lambda: None,
) -> CameraPreview:
    """Render a preview of `cameras` in a scene that shows the reference images `plates`.

    `resolution` is the longer side of the frames in pixels, or 0 for `cameras.size`. `on_frame` is
    called after each frame, and may raise to cancel.
    """
    width, height = _compute_frame_size(cameras, resolution)
    path = cameras.resize((width, height))
    scene = PreviewScene(path, _resolve_subject_distance(cameras, plates), plates)
    reference_indices = scene.find_nearest_references()
    frames = np.empty((len(path), height, width, 3), np.uint8)
    for index, projection in enumerate(compute_projection_matrices(scene.path)):
        image = scene.render_image(projection, path.size, reference_indices[index])
        frames[index] = np.asarray(image)
        on_frame()
    overview, frusta = render_overview(scene, (width * _OVERVIEW_SCALE, height * _OVERVIEW_SCALE))
    return CameraPreview(
        torch.from_numpy(frames), torch.from_numpy(np.array(overview)), path, frusta
    )


def _compute_frame_size(cameras: Cameras, resolution: int) -> Size:
    """Return the frame size for `resolution`, and enforce the preview limits."""
    longer_side = resolution or max(cameras.size)
    if not 1 <= longer_side <= MAX_RESOLUTION:
        raise CameraError(
            f"The preview resolution must be from 1 to {MAX_RESOLUTION}, got {longer_side}."
        )
    if len(cameras) > MAX_PREVIEW_FRAMES:
        raise CameraError(
            f"A preview must have at most {MAX_PREVIEW_FRAMES:,} frames, got {len(cameras):,}. "
            "Resample the cameras to fewer frames."
        )
    scale = longer_side / max(cameras.size)
    width, height = (max(1, round(side * scale)) for side in cameras.size)
    if len(cameras) * width * height > MAX_PREVIEW_PIXELS:
        raise CameraError(
            f"A preview must have at most {MAX_PREVIEW_PIXELS:,} pixels, got {len(cameras):,} "
            f"frames of {width}x{height}. Resample to fewer frames, or lower the resolution."
        )
    return width, height


def _resolve_subject_distance(cameras: Cameras, references: Sequence[ReferenceImage]) -> float:
    """Return the subject distance of `cameras` or of a reference, or else twice the path extent."""
    reference_distances = (item.camera.subject_distance for item in references if item.camera)
    reference_distance = next(filter(None, reference_distances), None)
    extent = float((cameras.positions - cameras.positions[0]).norm(dim=1).max())
    return get_subject_distance(cameras) or reference_distance or 2 * extent or 1.0
