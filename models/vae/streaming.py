"""Encoding and decoding clips in host memory, moving one frame at a time to and from the device."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping

import torch
from torch import Tensor

from ..latents.spec import WAN_LATENTS
from .convolution import Frame
from .network import iterate_decoder, iterate_encoder

_MAX_PENDING_COPIES = 8  # the GPU runs this many frames ahead of the copy into the output


@torch.no_grad()
def encode_clip(
    tensors: Mapping[str, Tensor],
    frames: Iterable[Tensor],
    on_frame: Callable[[], None] = lambda: None,
) -> Tensor:
    """Encode 4n + 1 `frames` [H, W, 3] in [0, 1] to unnormalized float32 latents [C, F, h, w].

    The latents are on the device of `tensors`. `on_frame` may raise, to cancel.
    """
    weight = tensors["conv1.weight"]

    def iterate_frames() -> Iterator[Frame]:
        for frame, is_repeat in mark_repeated_frames(frames):
            on_frame()
            if is_repeat:
                yield None
            else:
                pixels = frame.to(weight.device, non_blocking=True).contiguous() * 2 - 1
                yield pixels.to(weight.dtype)[None].movedim(-1, 1)

    return torch.stack([x[0] for x in iterate_encoder(tensors, iterate_frames())], dim=1).float()


@torch.no_grad()
def decode_clip(
    tensors: Mapping[str, Tensor], latents: Tensor, on_frame: Callable[[], None] = lambda: None
) -> Tensor:
    """Decode unnormalized `latents` [C, F, h, w] to float32 frames [T, H, W, 3] on the CPU."""
    _, length, height, width = latents.shape
    stride = WAN_LATENTS.spatial_stride
    output = torch.empty(WAN_LATENTS.count_video_frames(length), height * stride, width * stride, 3)
    planes = (
        plane[None].to(tensors["conv2.weight"]).contiguous(memory_format=torch.channels_last)
        for plane in latents.unbind(1)
    )
    frames = (
        x[0].movedim(0, -1).float().add(1).div_(2).clamp_(0, 1)
        for x in iterate_decoder(tensors, planes)
    )
    for destination, frame in zip(output, _iterate_host_copies(frames), strict=True):
        on_frame()
        destination.copy_(frame)
    return output


def mark_repeated_frames(frames: Iterable[Tensor]) -> Iterator[tuple[Tensor, bool]]:
    """Yield each frame, and whether it equals its predecessor. Only host frames are compared."""
    previous = None
    for frame in frames:
        yield frame, previous is not None and frame.is_cpu and torch.equal(frame, previous)
        previous = frame if frame.is_cpu else None


def _iterate_host_copies(frames: Iterable[Tensor]) -> Iterator[Tensor]:
    """Yield `frames`, copying those on a CUDA device to pinned memory without stalling it."""
    pending: deque[tuple[Tensor, torch.cuda.Event]] = deque()

    def wait_for_oldest() -> Tensor:
        frame, event = pending.popleft()
        event.synchronize()
        return frame

    for frame in frames:
        if not frame.is_cuda:
            yield frame
            continue
        host_copy = frame.to("cpu", non_blocking=True)
        pending.append((host_copy, torch.cuda.current_stream(frame.device).record_event()))
        if len(pending) > _MAX_PENDING_COPIES:
            yield wait_for_oldest()
    while pending:
        yield wait_for_oldest()
