"""The View node."""

from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ...camera import Cameras
from ...models import View
from ..depth_inputs import DepthInput, make_depth_socket, parse_depth, scale_depth_to_cameras
from ..image_files import SOURCE_LOOKUP_INPUTS, find_source_file, restore_file_alpha
from ..image_inputs import apply_transparency_mask
from ..schema import (
    CamerasSocket,
    ViewSocket,
    make_float_input,
    make_fps_override_input,
    make_schema,
)


class ViewNode(io.ComfyNode):
    """Gives the shot images of its scene: photos taken at one moment, or a video."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Image.Input("images", tooltip="Any size or shape. They are centre-cropped to fit."),
            io.Combo.Input(
                "kind",
                ["stills", "clip"],
                tooltip="stills: separate photos of one moment. clip: the frames of a video.",
            ),
            make_float_input(
                "start",
                default=0,
                min=-3600,
                max=3600,
                tooltip="Seconds after the first frame of the shot. Negative is before it.",
            ),
            make_fps_override_input(
                "The frame rate of a clip. 0 uses that of its cameras, or else of the shot.",
                step=0.1,
            ),
            CamerasSocket.Input(
                "cameras",
                optional=True,
                tooltip="One camera per image. Without them, the view uses the first camera of "
                "the shot.",
            ),
            io.Mask.Input(
                "mask",
                optional=True,
                tooltip="The mask from Load Image. Transparent areas become white.",
            ),
            make_depth_socket("One map per image, for models that are guided by a point cloud."),
        ]
        return make_schema(
            cls,
            node_id="WanViewView",
            display_name="WanView View",
            inputs=inputs,
            outputs=[ViewSocket.Output("view")],
            hidden=list(SOURCE_LOOKUP_INPUTS),
            search_aliases=["reference", "photos", "depth"],
        )

    @classmethod
    def execute(
        cls,
        images: Tensor,
        kind: str = "stills",
        start: float = 0.0,
        fps: float = 0.0,
        cameras: Cameras | None = None,
        mask: Tensor | None = None,
        depth: DepthInput | None = None,
    ) -> io.NodeOutput:
        if mask is None:
            images = restore_file_alpha(images, find_source_file(cls, "images"))
        frames = apply_transparency_mask(images, mask)
        view = View(frames, cameras, clip=kind == "clip", start=start, fps=fps or None)
        if depth is not None:
            view = replace(view, depth=scale_depth_to_cameras(parse_depth(depth, frames), cameras))
        return io.NodeOutput(view)
