"""The Prepare Subject node."""

import torch
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker
from torch import Tensor

from ...camera import CameraError, Cameras
from ...camera.images.subject_framing import DEFAULT_FILL, frame_subject
from ...models import View
from ..image_files import SOURCE_LOOKUP_INPUTS, find_source_file, restore_file_alpha
from ..image_inputs import make_mask_marks_input, parse_subject_mask
from ..schema import CamerasSocket, ViewSocket, make_float_input, make_schema, make_size_inputs


class PrepareSubject(io.ComfyNode):
    """Centres and scales a masked object on a white background, as the orbit models expect."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Image.Input("images", tooltip="Photos that each show the whole object."),
            *make_size_inputs(
                "Image size in pixels. Match the shot's aspect ratio, or it will crop the subject.",
                default=(1024, 1024),
                min_side=16,
            ),
            make_float_input(
                "fill",
                default=DEFAULT_FILL,
                min=0.05,
                max=1,
                step=0.05,
                tooltip="How much of the shorter side a circle around the subject fills.",
            ),
            make_mask_marks_input(),
            io.Mask.Input(
                "mask",
                optional=True,
                tooltip="From Remove Background or Load Image. Without it, the images' own "
                "transparency is used.",
            ),
            CamerasSocket.Input(
                "cameras", optional=True, tooltip="One camera per photo, if you have them."
            ),
            io.Boolean.Input(
                "prefer_alpha",
                default=False,
                optional=True,
                tooltip="Uses each image's own transparency, and mask only for opaque images.",
            ),
        ]
        outputs = [
            ViewSocket.Output("view", tooltip="The framed photos as stills, for Shot or Render."),
            io.Image.Output("images"),
            CamerasSocket.Output("cameras", tooltip="Turned and zoomed to match the new framing."),
        ]
        return make_schema(
            cls,
            node_id="WanViewPrepareSubject",
            display_name="WanView Prepare Subject",
            inputs=inputs,
            outputs=outputs,
            hidden=list(SOURCE_LOOKUP_INPUTS),
            search_aliases=["product", "cutout", "turntable", "white background"],
        )

    @classmethod
    def execute(
        cls,
        images: Tensor,
        width: int = 1024,
        height: int = 1024,
        fill: float = DEFAULT_FILL,
        mask_marks: str = "auto",
        mask: Tensor | None = None,
        cameras: Cameras | None = None,
        prefer_alpha: bool = False,
    ) -> io.NodeOutput:
        images = View(images).frames.cpu()  # validates the shape
        is_transparency = bool(find_source_file(cls, "mask"))
        alpha = parse_subject_mask(mask, images, mask_marks, is_transparency)
        if alpha is None:
            alpha = _get_own_alpha(images, find_source_file(cls, "images"))
        elif prefer_alpha:
            alpha = _prefer_own_alpha(images, find_source_file(cls, "images"), alpha)
        rgba = torch.cat([images[..., :3], alpha[..., None]], dim=-1)
        frames, framed_cameras = frame_subject(rgba, (width, height), fill, cameras)
        cameras_output = framed_cameras or ExecutionBlocker(
            "Prepare Subject outputs cameras only if its cameras input is connected."
        )
        return io.NodeOutput(View(frames, framed_cameras), frames, cameras_output)


def _get_own_alpha(images: Tensor, source_file: str | None) -> Tensor:
    """Return the alpha [N, H, W] of `images` [N, H, W, C], or of the file that they came from."""
    images = restore_file_alpha(images, source_file)
    if images.shape[-1] != 4:
        raise CameraError(
            "The subject cannot be located: images has no alpha channel, and mask is blank or not "
            "connected. Connect a mask from Remove Background, or Load Image's mask for a cutout."
        )
    return images[..., 3]


def _prefer_own_alpha(images: Tensor, source_file: str | None, masks: Tensor) -> Tensor:
    """Replace each of `masks` [N, H, W] with its image's alpha, unless that image is opaque."""
    images = restore_file_alpha(images, source_file)
    if images.shape[-1] != 4:
        return masks
    alpha = images[..., 3]
    is_cutout = alpha.amin(dim=(1, 2), keepdim=True) < 0.5
    return torch.where(is_cutout, alpha, masks)
