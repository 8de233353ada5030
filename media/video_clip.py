"""Source clips as a player shows them: trimmed, upright, and with their timestamps and audio."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import TYPE_CHECKING, Any, Protocol

import torch
from torch import Tensor

from ..utils.types import Size
from .image_ops import composite_over_white, resize_images
from .video_io import FilterSpec, VideoFile, filter_frames, get_frame_size, get_orientation

if TYPE_CHECKING:
    from av import AudioFrame

AUDIO_SAMPLE_RATE = 48_000

_TIMESTAMP_TOLERANCE = 1.5e-3  # seconds; Matroska rounds timestamps to milliseconds
_HDR_TRANSFERS = (16, 18)  # FFmpeg's codes for PQ and HLG
_UNSPECIFIED_COLORSPACE = 2
_TONE_MAPPING_OPTIONS = ":out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"


@dataclass(frozen=True, eq=False)
class ClipFormat:
    """The size and timing of a video, and the range of its frames that a trim selects."""

    size: Size  # stored pixels, after rotation and cropping
    all_times: Tensor  # [T + 1] float64 seconds: the start of every frame, then the end of the last
    frame_rate: Fraction  # the mean, if it is variable
    indices: range
    pixel_aspect: Fraction = Fraction(1)
    has_color_tags: bool = True

    @property
    def display_size(self) -> Size:
        """The size in square pixels."""
        return max(1, round(self.size[0] * self.pixel_aspect)), self.size[1]

    @property
    def times(self) -> Tensor:
        """The timestamps [N] of the selected frames, in seconds after the first of them."""
        times = self.all_times[self.indices.start : self.indices.stop]
        return times - times[0]

    @property
    def duration(self) -> float:
        """The duration of the selected frames in seconds, including that of the last."""
        return float(self.all_times[self.indices.stop] - self.all_times[self.indices.start])

    @property
    def has_constant_rate(self) -> bool:
        """Whether the selected frames are evenly spaced at `frame_rate`."""
        return _is_uniform(self.times, self.frame_rate)


class SourceClip(Protocol):
    """A video whose frames and audio are read one piece at a time."""

    format: ClipFormat

    def iterate_frames(self, size: Size) -> Iterator[Tensor]:
        """Yield each frame as RGB [H, W, 3] in [0, 1], stretched to `size`."""

    def iterate_audio(self) -> Iterator["AudioFrame"]:
        """Yield the audio at `AUDIO_SAMPLE_RATE`, with time 0 at the first frame."""


class FileClip:
    """A clip that is decoded from `file`, from `start` for `duration` seconds (0: to the end).

    `crop` is the left, top, width and height of a region of the upright frame.
    """

    def __init__(
        self,
        file: VideoFile,
        start: float = 0.0,
        duration: float = 0.0,
        crop: tuple[int, int, int, int] | None = None,
    ) -> None:
        self._file = file
        self._crop = crop
        self._first_frame = next(file.decode_frames([0]))
        self.format = self._read_format(_find_trimmed_indices(file, start, duration))

    @property
    def is_hdr(self) -> bool:
        """Whether the frames are PQ or HLG, which `iterate_frames` converts to SDR."""
        return self._first_frame.color_trc in _HDR_TRANSFERS

    def iterate_frames(self, size: Size, indices: Iterable[int] | None = None) -> Iterator[Tensor]:
        """Yield each frame as RGB [H, W, 3] in [0, 1], stretched to `size` by FFmpeg.

        `indices` are ascending frame indices of the file, which replace the trimmed range.
        """
        frames = self._file.decode_frames(self.format.indices if indices is None else indices)
        for frame in filter_frames(frames, self._make_video_filters(size)):
            yield composite_over_white(torch.from_numpy(frame.to_ndarray()) / 255)

    def iterate_audio(self) -> Iterator["AudioFrame"]:
        """Yield the first audio track that FFmpeg can decode, with time 0 at the first frame."""
        timestamps, _, time_base = self._file.packet_index
        start = float(timestamps[self.format.indices.start] * time_base)
        with self._file.open_stream() as (container, _):
            streams = [stream for stream in container.streams.audio if stream.codec_context]
            if streams:
                yield from _align_audio(container.decode(streams[0]), start, self.format.duration)

    def _read_format(self, indices: range) -> ClipFormat:
        with self._file.open_stream() as (_, stream):
            nominal_rate = stream.guessed_rate or Fraction(1)
            pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
        frame = self._first_frame
        times, frame_rate = _compute_timing(self._file.times, nominal_rate)
        return ClipFormat(
            size=self._crop[2:] if self._crop else get_frame_size(frame),
            all_times=times,
            frame_rate=frame_rate,
            indices=indices,
            pixel_aspect=1 / pixel_aspect if get_orientation(frame).transpose else pixel_aspect,
            has_color_tags=frame.colorspace != _UNSPECIFIED_COLORSPACE,
        )

    def _make_video_filters(self, size: Size) -> list[FilterSpec]:
        frame = self._first_frame
        orientation_filters = [("transpose", "cclock_flip"), ("hflip", ""), ("vflip", "")]
        filters = list(compress(orientation_filters, get_orientation(frame)))
        if self._crop:
            filters.append(("crop", "x={}:y={}:w={}:h={}:exact=1".format(*self._crop)))
        options = _TONE_MAPPING_OPTIONS if self.is_hdr else ""
        flags = "bicubic+accurate_rnd+full_chroma_int"
        filters.append(("scale", f"w={size[0]}:h={size[1]}:flags={flags}{options}"))
        has_alpha = any(component.is_alpha for component in frame.format.components)
        return [*filters, ("format", "rgba" if has_alpha else "rgb24")]


class TensorClip:
    """A clip of `images` [N, H, W, C] that are already in memory, with audio `waveform` [C, S]."""

    def __init__(
        self, images: Tensor, frame_rate: Fraction, waveform: Tensor | None, sample_rate: int
    ) -> None:
        self._images = images
        self._waveform = waveform
        self._sample_rate = sample_rate
        count, height, width = images.shape[:3]
        times = _make_uniform_times(count + 1, frame_rate)
        self.format = ClipFormat((width, height), times, frame_rate, range(count))

    def iterate_frames(self, size: Size) -> Iterator[Tensor]:
        """Yield each frame as RGB [H, W, 3] in [0, 1], stretched to `size`."""
        for image in self._images:
            yield resize_images(composite_over_white(image[None].float().cpu()), size)[0]

    def iterate_audio(self) -> Iterator["AudioFrame"]:
        """Yield the audio, with time 0 at the first frame."""
        from av import AudioFrame  # image datasets need no PyAV

        if self._waveform is not None and self._waveform.numel():
            samples = self._waveform.float().cpu().T.reshape(1, -1).numpy()
            frame = AudioFrame.from_ndarray(samples, "flt", f"{len(self._waveform)}c")
            frame.sample_rate = self._sample_rate
            frame.time_base = Fraction(1, self._sample_rate)
            frame.pts = 0
            yield from _align_audio([frame], 0, self.format.duration)


def _find_trimmed_indices(file: VideoFile, start: float, duration: float) -> range:
    """Return the indices of the frames whose timestamps are within a trim. It may be empty."""
    timestamps, _, time_base = file.packet_index
    first = bisect_left(timestamps, int(start / time_base)) if start else 0
    stop = bisect_left(timestamps, int((start + duration) / time_base)) if duration else len(file)
    return range(first, stop)


def _compute_timing(times: Tensor, nominal_rate: Fraction) -> tuple[Tensor, Fraction]:
    """Return `times` [T] with the end of the last frame appended, and the mean frame rate."""
    if _is_uniform(times, nominal_rate) or not times[-1]:
        return _make_uniform_times(len(times) + 1, nominal_rate), nominal_rate
    mean_rate = Fraction((len(times) - 1) / float(times[-1])).limit_denominator(1001)
    return torch.cat([times, 2 * times[-1:] - times[-2]]), mean_rate


def _make_uniform_times(count: int, frame_rate: Fraction) -> Tensor:
    return torch.arange(count, dtype=torch.float64) / float(frame_rate)


def _is_uniform(times: Tensor, frame_rate: Fraction) -> bool:
    errors = times - _make_uniform_times(len(times), frame_rate)
    return bool(errors.abs().max() < _TIMESTAMP_TOLERANCE)


def _align_audio(frames: Iterable[Any], start: float, duration: float) -> Iterator["AudioFrame"]:
    """Cut `duration` seconds from `start` out of audio `frames`, filling gaps with silence."""
    filters = [
        ("atrim", f"start={start:.6f}:end={start + duration:.6f}"),
        ("asetpts", f"PTS-({start:.6f})/TB"),
        ("aresample", f"{AUDIO_SAMPLE_RATE}:async=1:min_hard_comp=0.01:first_pts=0"),
        ("aformat", "sample_fmts=fltp:channel_layouts=mono|stereo|5.1|7.1"),
    ]
    return filter_frames(frames, filters)
