"""Encoding of rendered frames in the format of their source clip."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import Any, BinaryIO

import av
from torch import Tensor

from ..utils.types import Size
from .image_ops import composite_over_white, compute_center_crop, is_rounded_size, to_uint8
from .video_clip import AUDIO_SAMPLE_RATE, ClipFormat, SourceClip
from .video_io import FilterSpec, filter_frames

_VARIABLE_RATE_TIME_BASE = Fraction(1, 90_000)
_AUDIO_BIT_RATE_PER_CHANNEL = 128_000
_BT709 = 1  # FFmpeg's code for the matrix, the primaries and the transfer function


def encode_like_source(
    file: BinaryIO, images: Iterable[Tensor], image_size: Size, source: SourceClip, crf: int
) -> None:
    """Write an H.264 MP4 with the size, timestamps and audio of `source`.

    `images` yields one float frame [H, W, 3 or 4] of `image_size` for each frame of `source`.
    """
    audio_frames = source.iterate_audio()
    first_audio_frame = next(audio_frames, None)
    with av.open(file, "w", format="mp4") as container:
        video_stream = _add_video_stream(container, source.format, crf)
        if first_audio_frame is not None:
            _write_audio(container, first_audio_frame, audio_frames)
        _write_video(container, video_stream, images, image_size, source.format)


def _add_video_stream(container: Any, clip_format: ClipFormat, crf: int) -> Any:
    options = {"crf": str(crf), "preset": "veryfast"}
    if not clip_format.has_constant_rate:
        options["bf"] = "0"  # with B-frames, MP4 derives a wrong duration from uneven timestamps
    stream = container.add_stream("libx264", rate=clip_format.frame_rate, options=options)
    context = stream.codec_context
    context.width, context.height = clip_format.size
    context.pix_fmt = _select_pixel_format(clip_format.size)
    context.sample_aspect_ratio = clip_format.pixel_aspect
    context.time_base = _select_time_base(clip_format)
    if clip_format.has_color_tags:
        context.colorspace = context.color_primaries = context.color_trc = _BT709
    return stream


def _select_pixel_format(size: Size) -> str:
    """Return 4:2:0, which every player decodes, unless an odd side of `size` rules it out."""
    return "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"


def _select_time_base(clip_format: ClipFormat) -> Fraction:
    return 1 / clip_format.frame_rate if clip_format.has_constant_rate else _VARIABLE_RATE_TIME_BASE


def _write_audio(container: Any, first_frame: Any, other_frames: Iterator[Any]) -> None:
    stream = container.add_stream("aac", rate=AUDIO_SAMPLE_RATE, layout=first_frame.layout.name)
    stream.codec_context.bit_rate = _AUDIO_BIT_RATE_PER_CHANNEL * first_frame.layout.nb_channels
    for frame in chain([first_frame], other_frames, [None]):
        container.mux(stream.encode(frame))


def _write_video(
    container: Any, stream: Any, images: Iterable[Tensor], image_size: Size, clip_format: ClipFormat
) -> None:
    time_base = _select_time_base(clip_format)
    times = [*clip_format.times.tolist(), clip_format.duration]
    timestamps = [round(time / time_base) for time in times]
    frames = (
        _make_frame(image, timestamp, time_base)
        for image, timestamp in zip(images, timestamps[:-1], strict=True)
    )
    for frame in chain(filter_frames(frames, _make_filters(image_size, clip_format)), [None]):
        for packet in stream.encode(frame):
            if packet.pts == timestamps[-2]:
                packet.duration = timestamps[-1] - timestamps[-2]
            container.mux(packet)


def _make_frame(image: Tensor, timestamp: int, time_base: Fraction) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(to_uint8(composite_over_white(image)).numpy(), "rgb24")
    frame.pts = timestamp
    frame.time_base = time_base
    return frame


def _make_filters(image_size: Size, clip_format: ClipFormat) -> list[FilterSpec]:
    """Return the filters that restore the source's framing, so that its lens still applies."""
    width, height = clip_format.size
    inner_width, inner_height = _compute_rendered_size(image_size, clip_format)
    # An untagged source was decoded as BT.601, so encoding it the same way preserves its values.
    matrix = "bt709" if clip_format.has_color_tags else "bt601"
    return [
        ("scale", f"{inner_width}:{inner_height}:flags=lanczos+accurate_rnd"),
        ("format", "gbrp"),
        ("pad", f"{width}:{height}:(ow-iw)/2:(oh-ih)/2"),
        ("scale", f"out_color_matrix={matrix}:out_range=tv"),
        ("format", _select_pixel_format(clip_format.size)),
    ]


def _compute_rendered_size(image_size: Size, clip_format: ClipFormat) -> Size:
    """Return the size, in the source's pixels, of the region that a render of `image_size` shows.

    A render at the source's aspect ratio was stretched to whole tokens, and any other was cropped.
    """
    width, height = clip_format.display_size
    if is_rounded_size(image_size, (width, height)):
        return clip_format.size
    _, _, (crop_width, crop_height) = compute_center_crop((width, height), image_size)
    return max(1, round(crop_width * clip_format.size[0] / width)), crop_height
