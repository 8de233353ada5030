"""Clips whose frames are computed on demand, so that a codec need not hold them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

from ...utils.types import Size
from .codec import LatentCodec


@dataclass(frozen=True)
class FrameStream:
    """A clip that can be iterated repeatedly."""

    frame_count: int
    size: Size
    iterate: Callable[[], Iterator[Tensor]]  # yields frames [H, W, 3] in [0, 1], on any device

    def __iter__(self) -> Iterator[Tensor]:
        return self.iterate()

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return self.frame_count, self.size[1], self.size[0], 3


Frames = Tensor | FrameStream


@runtime_checkable
class StreamingCodec(Protocol):
    """A `LatentCodec` that encodes frame by frame."""

    device: torch.device

    def encode_stream(self, frames: FrameStream) -> Tensor:
        """Encode a clip of 4n + 1 frames to [C, n + 1, h, w]."""


def encode_stream(codec: LatentCodec, frames: FrameStream) -> Tensor:
    """Encode `frames` to float32 [C, F, h, w] on the CPU, streaming them if `codec` can."""
    if isinstance(codec, StreamingCodec):
        return codec.encode_stream(frames).float().cpu()
    return codec.encode(stack_frames(frames)).float().cpu()


def get_codec_device(codec: LatentCodec) -> torch.device:
    """Return the device on which to compute the frames of a stream for `codec`."""
    return codec.device if isinstance(codec, StreamingCodec) else torch.device("cpu")


def stack_frames(frames: Frames) -> Tensor:
    """Return `frames` as one tensor [T, H, W, 3]."""
    if isinstance(frames, Tensor):
        return frames
    output = torch.empty(frames.shape)
    for destination, frame in zip(output, frames, strict=True):
        destination.copy_(frame)
    return output
