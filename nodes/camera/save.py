"""The Save Cameras node."""

from comfy_api.latest import io

from ...camera import Cameras, save
from ...camera.formats.writer import WRITERS, get_writer
from ..paths import get_next_output_path
from ..schema import CamerasSocket, make_schema
from .save_outputs import make_path_output, make_prefix_input, report_saved_path

_DEFAULT_CAMERAS_PREFIX = "wanview/cameras"


class SaveCameras(io.ComfyNode):
    """Saves cameras to the output folder, for Blender, Nuke, a trainer or another workflow."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            CamerasSocket.Input("cameras", tooltip="The cameras to save."),
            make_prefix_input(_DEFAULT_CAMERAS_PREFIX),
            io.Combo.Input(
                "format",
                list(WRITERS),
                tooltip="json: WanView's format, which loses nothing. usda: for Blender, Houdini "
                "and Maya, in the scene's own units and frames. glb and gltf: for Blender. chan: "
                "for Nuke. realestate10k: for CameraCtrl and VideoX-Fun.",
            ),
            io.Boolean.Input(
                "upright",
                default=True,
                advanced=True,
                tooltip="For glTF, .chan and USD, rotates the scene by right angles so that y is "
                "up, if the format cannot hold its up axis. Turn it off to keep the cameras' "
                "coordinates.",
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewSaveCameras",
            display_name="WanView Save Cameras",
            inputs=inputs,
            outputs=[make_path_output()],
            is_output_node=True,
            search_aliases=["export camera", "blender", "nuke", "gltf", "usd", "chan", "colmap"],
        )

    @classmethod
    def execute(
        cls,
        cameras: Cameras,
        filename_prefix: str = _DEFAULT_CAMERAS_PREFIX,
        format: str = "json",
        upright: bool = True,
    ) -> io.NodeOutput:
        path = get_next_output_path(filename_prefix, get_writer(format).suffix, cameras.size)
        notes = save(cameras, path, format, overwrite=False, upright=upright)
        file_paths = sorted(path.iterdir()) if path.is_dir() else [path]
        return report_saved_path(path, notes, file_paths)
