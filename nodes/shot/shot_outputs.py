"""The outputs of Shot, Decode and Render."""

from collections.abc import Sequence

import torch
from comfy_api.latest import io
from torch import Tensor

from ...camera import Cameras
from ...models import RenderOutput
from ..integration.graph import MissingOutput
from ..schema import CamerasSocket

PER_VIEW_NORMALS = "each view (OpenGL)"
_FIRST_CAMERA_NORMALS = "first camera (OpenCV)"

FRAMES_OUTPUT_INDEX = 0
NORMALS_OUTPUT_INDEX = 1
NO_NORMALS_MESSAGE = (
    "The normals output is connected, but this shot has no normals. Disconnect it, or use an "
    "adapter with a normal branch and switch the normals input on."
)


def make_normal_space_input() -> io.Input:
    """Build the `normal_space` input."""
    return io.Combo.Input(
        "normal_space",
        [PER_VIEW_NORMALS, _FIRST_CAMERA_NORMALS],
        tooltip="each view: x right, y up and z towards the viewer, as in a normal map. first "
        "camera: the same axes for the whole shot, with x right, y down and z forward.",
    )


def make_frame_outputs() -> list[io.Output]:
    """Build the outputs whose values `collect_frame_outputs` returns."""
    return [
        io.Image.Output("frames"),
        io.Image.Output("normals", tooltip="Normal maps. The background is mid-grey."),
        CamerasSocket.Output("cameras", tooltip="The camera of each frame."),
        io.Float.Output("fps", tooltip="The frame rate, for Create Video."),
    ]


def make_report_output() -> io.Output:
    """Build the `report` output."""
    return io.String.Output(
        "report", tooltip="The size, lens, scale, frame rate and schedule, and each estimate."
    )


def collect_frame_outputs(
    batch: Sequence[RenderOutput], normal_space: str
) -> tuple[Tensor, Tensor | MissingOutput, Cameras, float]:
    """Concatenate the items of `batch` into frames, normal maps, cameras and the frame rate."""
    cameras = batch[0].cameras
    frame_rate = float(cameras.frame_rate)
    if len(batch) > 1:
        cameras = Cameras.concatenate([item.cameras for item in batch])
    frames = _concatenate_images([item.frames for item in batch])
    return frames, _encode_normal_maps(batch, normal_space), cameras, frame_rate


def _encode_normal_maps(batch: Sequence[RenderOutput], normal_space: str) -> Tensor | MissingOutput:
    """Return normal maps [N, H, W, 3] in [0, 1]. This may overwrite the normals of `batch`."""
    if batch[0].normals is None:
        return MissingOutput(NO_NORMALS_MESSAGE)
    is_per_view = normal_space == PER_VIEW_NORMALS
    normals = [item.to_opengl_normals() if is_per_view else item.normals for item in batch]
    return _concatenate_images([item for item in normals if item is not None]).mul_(0.5).add_(0.5)


def _concatenate_images(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)  # torch.cat always copies
