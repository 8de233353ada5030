"""The Render Guide node."""

import torch
from comfy_api.latest import io

from ...camera import Cameras
from ...models import Shot, ShotError, View, get_family_registry
from ...models.errors import UnsupportedShotError
from ...models.families.constraints import require_depth
from ...models.guides import SHARP_STYLE, GuideStyle, iterate_guide, validate_guide
from ...models.resolution.defaults import TrainedFormat
from ...models.resolution.resolver import resolve_layout
from ..image_inputs import collect_views
from ..integration.devices import get_compute_device
from ..integration.progress import ProgressReporter
from ..schema import CamerasSocket, make_schema, make_views_input

_DEFAULT_STYLE = "sharp"
_WAN_FORMAT = TrainedFormat(size=(832, 480), frame_count=81)


class RenderGuide(io.ComfyNode):
    """Draws views with depth from new cameras, as a point cloud. Use the guide and its holes to
    preview a move, or as the control video and mask of VACE or Uni3C."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            CamerasSocket.Input("cameras", tooltip="The cameras to draw from."),
            io.Combo.Input(
                "style",
                list(_list_styles()),
                tooltip="sharp: the cleanest image, with gray holes, for previews and VACE. The "
                "others draw as those models were trained.",
            ),
            make_views_input("Photos or videos with depth."),
        ]
        outputs = [
            io.Image.Output("guide"),
            io.Mask.Output("holes", tooltip="1 where no view covers the pixel."),
            CamerasSocket.Output("cameras", tooltip="The camera of each frame."),
        ]
        return make_schema(
            cls,
            node_id="WanViewRenderGuide",
            display_name="WanView Render Guide",
            inputs=inputs,
            outputs=outputs,
            search_aliases=["point cloud", "depth warp", "reproject", "vace", "uni3c"],
        )

    @classmethod
    def execute(
        cls, cameras: Cameras, style: str = _DEFAULT_STYLE, views: dict[str, View] | None = None
    ) -> io.NodeOutput:
        request = Shot(cameras, collect_views((views or {}).values()))
        shot = resolve_layout(request, _WAN_FORMAT).fit_images()
        try:
            require_depth(shot.views)
        except UnsupportedShotError as error:
            raise ShotError(f"Render Guide {error}") from None
        validate_guide(shot)
        width, height = shot.target.size
        images = torch.empty(len(shot.target), height, width, 3)
        holes = torch.empty(images.shape[:3])
        progress = ProgressReporter(len(images))
        frames = iterate_guide(shot.views, shot.target, _list_styles()[style], get_compute_device())
        for index, frame in enumerate(frames):
            images[index] = frame.image
            holes[index] = ~frame.coverage
            progress.advance_progress()
        return io.NodeOutput(images, holes, shot.output_cameras)


def _list_styles() -> dict[str, GuideStyle]:
    families = get_family_registry().values()
    styles = {family.title: family.guide_style for family in families if family.guide_style}
    return {_DEFAULT_STYLE: SHARP_STYLE} | styles
