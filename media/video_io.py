"""Random access to the frames of a video file. PyAV is imported only when a file is opened."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ..utils.types import Size

FilterSpec = tuple[str, str]  # the name of an FFmpeg filter, and its arguments


class PacketIndex(NamedTuple):
    """The timing of a video stream, read without decoding it."""

    timestamps: list[int]  # presentation timestamp (PTS) of each frame, ascending
    keyframe_timestamps: list[int]
    time_base: Fraction  # seconds per PTS unit


class FrameOrientation(NamedTuple):
    """The operations that turn a stored frame into the displayed one, in order."""

    transpose: bool = False
    flip_horizontal: bool = False
    flip_vertical: bool = False


class VideoFile:
    """A video whose frames are addressed by index, with its rotation metadata applied.

    An unreadable or corrupt file raises `error_type`. If `data` holds the file's contents, `path`
    only names it in messages.
    """

    def __init__(self, path: Path, error_type: type[ValueError], data: bytes | None = None) -> None:
        self.path = path
        self._data = data
        self._error_type = error_type

    def __len__(self) -> int:
        return len(self.packet_index.timestamps)

    @cached_property
    def times(self) -> torch.Tensor:
        """Frame times [N] in seconds, relative to the first frame."""
        timestamps = torch.tensor(self.packet_index.timestamps, dtype=torch.float64)
        return (timestamps - timestamps[0]) * float(self.packet_index.time_base)

    @cached_property
    def size(self) -> Size:
        """The displayed size of the first frame."""
        return get_frame_size(next(self.decode_frames([0])))

    def read_frames(self, indices: Sequence[int]) -> list[np.ndarray]:
        """Return a uint8 array [H, W, 3] for each of `indices`, which may be in any order."""
        requested = [range(len(self))[index] for index in indices]
        ascending = sorted(set(requested))
        arrays = map(frame_to_array, self.decode_frames(ascending))
        arrays_by_index = dict(zip(ascending, arrays, strict=True))
        return [arrays_by_index[index] for index in requested]

    def decode_frames(self, indices: Iterable[int]) -> Iterator[Any]:
        """Yield PyAV frames at ascending `indices`, seeking past the GOPs that contain none."""
        timestamps, keyframes, _ = self.packet_index
        with self.open_stream() as (container, stream):
            decoder = container.decode(stream)
            position = timestamps[0]
            frame = None
            for index in indices:
                timestamp = timestamps[index]
                keyframe = keyframes[max(bisect_right(keyframes, timestamp) - 1, 0)]
                if keyframe > position:
                    container.seek(keyframe, stream=stream)
                    decoder = container.decode(stream)
                if frame is None or timestamp != position:
                    frame = next((decoded for decoded in decoder if decoded.pts >= timestamp), None)
                if frame is None or frame.pts != timestamp or frame.is_corrupt:
                    raise self._make_decode_error(index, container, stream)
                position = timestamp
                yield frame

    @cached_property
    def packet_index(self) -> PacketIndex:
        """The timestamps of the frames that a player shows."""
        with self.open_stream() as (container, stream):
            packets = sorted(
                (packet.pts, packet.is_keyframe)
                for packet in container.demux(stream)
                if packet.pts is not None and not packet.is_discard
            )
            if not packets:
                raise self._make_read_error("no frame has a timestamp")
            timestamps = [timestamp for timestamp, _ in packets]
            keyframes = [timestamp for timestamp, is_keyframe in packets if is_keyframe]
            # A stream-copied trim begins after its keyframe, so never seek to its first frame.
            return PacketIndex(timestamps, [timestamps[0], *keyframes], stream.time_base)

    @contextmanager
    def open_stream(self) -> Iterator[tuple[Any, Any]]:
        """Yield the PyAV container and its first video stream."""
        import av

        file = str(self.path.absolute()) if self._data is None else BytesIO(self._data)
        try:
            with av.open(file, "r") as container:
                if not container.streams.video:
                    raise self._make_read_error("it has no video stream")
                yield container, container.streams.video[0]
        except av.FFmpegError as error:
            raise self._make_read_error(str(error.strerror)) from error

    def _make_decode_error(self, index: int, container: Any, stream: Any) -> ValueError:
        if container.format.name == "avi" and stream.codec_context.has_b_frames:
            return self._error_type(
                f"{self.path} is an AVI file with B-frames, whose timestamps AVI does not store. "
                "Re-encode it as MP4."
            )
        return self._make_read_error(f"frame {index} does not decode")

    def _make_read_error(self, reason: str) -> ValueError:
        return self._error_type(f"{self.path} cannot be read as a video ({reason}). Replace it.")


def get_orientation(frame: Any) -> FrameOrientation:
    """Read the rotation and mirroring of a PyAV frame from its display matrix."""
    from av.sidedata.sidedata import SideDataContainer

    # `frame.side_data` creates a reference cycle, which would keep every decoded frame in memory.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return FrameOrientation()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()  # (ax + cy, bx + dy)
    if abs(b) > abs(a):
        return FrameOrientation(True, c < 0, b < 0)
    return FrameOrientation(False, a < 0, d < 0)


def get_frame_size(frame: Any) -> Size:
    """Return the size of a PyAV frame after its rotation is applied."""
    return (frame.height, frame.width) if frame.rotation % 180 else (frame.width, frame.height)


def frame_to_array(frame: Any) -> np.ndarray:
    """Convert a PyAV frame to uint8 RGB [H, W, 3], and apply its rotation and mirroring."""
    transpose, flip_horizontal, flip_vertical = get_orientation(frame)
    array = frame.to_ndarray(format="rgb24")
    array = array.swapaxes(0, 1) if transpose else array
    return array[:: -1 if flip_vertical else 1, :: -1 if flip_horizontal else 1]


def filter_frames(frames: Iterable[Any], filters: Sequence[FilterSpec]) -> Iterator[Any]:
    """Pass PyAV video or audio `frames`, which need a time base, through a chain of `filters`."""
    graph = None
    with suppress(EOFError):  # the graph has ended, which a trim does before its input
        for frame in frames:
            graph = graph or _build_filter_graph(frame, filters)
            graph.push(frame)
            yield from _pull_frames(graph)
        if graph:
            graph.push(None)
            yield from _pull_frames(graph)


def _build_filter_graph(frame: Any, filters: Sequence[FilterSpec]) -> Any:
    import av.filter

    graph = av.filter.Graph()
    if isinstance(frame, av.VideoFrame):
        source = graph.add(
            "buffer",
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:"
            f"time_base={frame.time_base}:colorspace={frame.colorspace}:range={frame.color_range}",
        )
        sink = graph.add("buffersink")
    else:
        source = graph.add_abuffer(
            sample_rate=frame.sample_rate,
            format=frame.format.name,
            layout=frame.layout.name,
            time_base=frame.time_base,
        )
        sink = graph.add("abuffersink")
    nodes = [graph.add(name, arguments or None) for name, arguments in filters]
    graph.link_nodes(source, *nodes, sink).configure()
    return graph


def _pull_frames(graph: Any) -> Iterator[Any]:
    with suppress(BlockingIOError):  # the graph needs more input
        while True:
            yield graph.pull()
