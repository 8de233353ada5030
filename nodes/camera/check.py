"""The Check Cameras node."""

from comfy_api.latest import io, ui
from torch import Tensor

from ...camera import Cameras
from ...camera.images.camera_check import CheckVerdict, check_cameras
from ...camera.previews.path_comparison import draw_path_comparison
from ..integration.progress import ProgressReporter
from ..schema import CamerasSocket, make_schema


class CheckCameras(io.ComfyNode):
    """Measures whether a result followed its camera move, and draws the requested path against
    the measured one. It needs no model."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            CamerasSocket.Input("cameras", tooltip="One camera per frame, from Render or Decode."),
            io.Image.Input(
                "frames", optional=True, tooltip="The result. It may be upscaled, but not cropped."
            ),
            CamerasSocket.Input(
                "estimated_cameras",
                optional=True,
                tooltip="Poses estimated from the result, as by Cameras From Depth. They give "
                "rotation, translation and scale errors.",
            ),
        ]
        outputs = [
            io.Image.Output("image", tooltip="Both paths, from above and from the side."),
            io.String.Output("report"),
            io.Boolean.Output("passed", tooltip="False if the check failed or was inconclusive."),
        ]
        return make_schema(
            cls,
            node_id="WanViewCheckCameras",
            display_name="WanView Check Cameras",
            inputs=inputs,
            outputs=outputs,
            is_output_node=True,
            search_aliases=["camera accuracy", "pose error", "epipolar error", "verify move"],
        )

    @classmethod
    def execute(
        cls,
        cameras: Cameras,
        frames: Tensor | None = None,
        estimated_cameras: Cameras | None = None,
    ) -> io.NodeOutput:
        check = check_cameras(cameras, frames, estimated_cameras, ProgressReporter().set_progress)
        image = draw_path_comparison(cameras, check)
        report = check.format_report()
        preview = ui.PreviewImage(image).as_dict() | {"text": [report], "scores": [check.scores]}
        return io.NodeOutput(image, report, check.verdict is CheckVerdict.PASSED, ui=preview)
