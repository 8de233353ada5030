"""The Clip and Conform Video nodes, which read a source video and write a render in its format."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import torch
from comfy_api.latest import Input, InputImpl, io
from comfy_execution.graph_utils import ExecutionBlocker
from torch import Tensor

from ...camera import Cameras, Origin
from ...camera.geometry.intrinsics import has_same_aspect_ratio, resize_to_image
from ...camera.images.clip_tracks import make_static_track, synchronize_track
from ...media.image_ops import limit_area
from ...media.video_clip import ClipFormat, FileClip, SourceClip, TensorClip
from ...media.video_encoding import encode_like_source
from ...media.video_io import VideoFile
from ...models import ShotError, View
from ...models.shot import MAX_SHOT_FRAMES, MAX_SHOT_PIXELS
from ...utils.types import Size
from ..image_inputs import make_megapixels_input
from ..integration.progress import ProgressReporter
from ..schema import CamerasSocket, ViewSocket, make_schema
from .output_checks import validate_conformed_length

DEFAULT_MEGAPIXELS = 0.45  # just above 832x480, at which the video-to-video families were trained
DEFAULT_CRF = 16


class ClipNode(io.ComfyNode):
    """Turns a video into a view, reduced to the working size as it is decoded, and matches its
    tracked camera and the new camera to its frames."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Video.Input("video", tooltip="From Load Video, or Trim Video."),
            make_megapixels_input(DEFAULT_MEGAPIXELS, "Use 1 to render at 720p."),
            CamerasSocket.Input(
                "cameras",
                optional=True,
                tooltip="The video's own tracked camera, at any frame rate.",
            ),
            CamerasSocket.Input(
                "target",
                optional=True,
                tooltip="A new camera from a file, to be matched to the video's frames.",
            ),
            io.Int.Input(
                "first_frame",
                default=0,
                min=-1_000_000,
                max=100_000_000,
                optional=True,
                advanced=True,
                tooltip="For tracks that are longer than the video: their frame number at which "
                "the untrimmed video begins. 0 means that they begin together.",
            ),
        ]
        outputs = [
            ViewSocket.Output("view"),
            CamerasSocket.Output("cameras", tooltip="One per frame, for start on Move or Orbit."),
            io.Image.Output("images", tooltip="The frames at the working size."),
            CamerasSocket.Output("target", tooltip="The new camera, one per frame, for Render."),
        ]
        return make_schema(
            cls,
            node_id="WanViewClip",
            display_name="WanView Clip",
            inputs=inputs,
            outputs=outputs,
            search_aliases=["plate", "footage", "video view", "reshoot", "matchmove"],
        )

    @classmethod
    def execute(
        cls,
        video: Input.Video,
        megapixels: float = DEFAULT_MEGAPIXELS,
        cameras: Cameras | None = None,
        target: Cameras | None = None,
        first_frame: int = 0,
    ) -> io.NodeOutput:
        if first_frame and cameras is None and target is None:
            raise ShotError(f"first_frame is {first_frame}, so connect cameras, or set it to 0.")
        clip = open_clip(video)
        if cameras is not None:
            cameras = synchronize_track(cameras, clip.format, first_frame or None)
            cameras = _fit_track(cameras, clip.format)
        if target is not None:
            target = synchronize_track(target, clip.format, first_frame or None, "target")
        frames = _read_frames(clip, limit_area(clip.format.display_size, megapixels * 1e6))
        view = _make_view(frames, cameras, clip.format)
        target_output = target or ExecutionBlocker(
            "Clip outputs target only if its target input is connected."
        )
        return io.NodeOutput(view, cameras or make_static_track(clip.format), frames, target_output)


class ConformVideo(io.ComfyNode):
    """Makes a video of the rendered frames with the size, frame rate, timestamps and audio of the
    source video."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Image.Input("images", tooltip="From Render or Decode: one per frame of source."),
            io.Video.Input("source", tooltip="The video that is connected to Clip."),
            io.Int.Input(
                "crf",
                default=DEFAULT_CRF,
                min=1,
                max=51,
                advanced=True,
                tooltip="H.264 compression. Lower gives higher quality and a larger file.",
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewConformVideo",
            display_name="WanView Conform Video",
            inputs=inputs,
            outputs=[io.Video.Output("video", tooltip="For Save Video.")],
            search_aliases=["plate", "keep audio", "create video", "original size", "deliver"],
        )

    @classmethod
    def execute(cls, images: Tensor, source: Input.Video, crf: int = DEFAULT_CRF) -> io.NodeOutput:
        clip = open_clip(source)
        count, height, width = images.shape[:3]
        validate_conformed_length(count, len(clip.format.indices))
        file = BytesIO()
        encode_like_source(file, _track_progress(images, count), (width, height), clip, crf)
        return io.NodeOutput(InputImpl.VideoFromFile(file))


def open_clip(video: Input.Video) -> SourceClip:
    """Open a VIDEO with its trim and crop, without decoding more than one frame of a file."""
    if isinstance(video, InputImpl.VideoFromComponents):  # its stream source would be lossy
        components = video.get_components()
        audio = components.audio
        waveform, sample_rate = (audio["waveform"][0], audio["sample_rate"]) if audio else (None, 0)
        return TensorClip(components.images, components.frame_rate, waveform, sample_rate)
    source = video.get_stream_source()
    if isinstance(source, str):
        file = VideoFile(Path(source), ShotError)
    else:
        file = VideoFile(Path("video"), ShotError, source.getvalue())
    start, duration = video.get_active_trim_window()
    crop = getattr(video, "get_active_crop_rect", lambda: None)()  # ComfyUI 0.30 has no crops
    clip = FileClip(file, start, duration, crop)
    if not clip.format.indices:
        raise ShotError(
            f"video has no frame in its trim, which starts at {start:g} s and lasts {duration:g} "
            "s. Start the trim earlier, or make it longer."
        )
    return clip


def _fit_track(track: Cameras, clip_format: ClipFormat) -> Cameras:
    """Express the intrinsics of `track` in the displayed pixels of the clip."""
    size = clip_format.display_size
    if track.scene.size_origin == Origin.DEFAULT:  # the camera file has no image size
        return track.fit(size).with_scene(size_origin=Origin.READ)
    if has_same_aspect_ratio(track.size, clip_format.size):  # it may be in non-square pixels
        return track.resize(size)
    return resize_to_image(track, size, "video")


def _read_frames(clip: SourceClip, size: Size) -> Tensor:
    """Decode `clip` to frames [N, H, W, 3] of `size`."""
    count = len(clip.format.indices)
    max_count = min(MAX_SHOT_FRAMES, MAX_SHOT_PIXELS // math.prod(size))
    if count > max_count:
        raise ShotError(
            f"video has {count:,} frames, and the limit at {size[0]}x{size[1]} is {max_count:,}. "
            "Shorten it with Trim Video."
        )
    frames = torch.empty(count, size[1], size[0], 3)
    for index, frame in enumerate(_track_progress(clip.iterate_frames(size), count)):
        frames[index] = frame
    return frames


def _track_progress(frames: Iterable[Tensor], frame_count: int) -> Iterator[Tensor]:
    progress = ProgressReporter(frame_count)
    for frame in frames:
        progress.advance_progress()
        yield frame


def _make_view(frames: Tensor, cameras: Cameras | None, clip_format: ClipFormat) -> View:
    view = View(frames, cameras, clip=True, source_size=clip_format.display_size)
    if cameras is not None:
        return view
    if clip_format.has_constant_rate:
        return replace(view, fps=float(clip_format.frame_rate))
    return replace(view, times=clip_format.times)
