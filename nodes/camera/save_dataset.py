"""The Save Dataset node."""

from comfy_api.latest import io
from torch import Tensor

from ...camera import Cameras, save_dataset
from ...camera.images.feature_matching import fit_cameras_to_frames
from ..depth_inputs import DepthInput, make_depth_socket, parse_depth, scale_depth_to_cameras
from ..image_files import SOURCE_LOOKUP_INPUTS, find_source_file
from ..image_inputs import make_mask_marks_input, parse_subject_mask
from ..integration.progress import ProgressReporter
from ..paths import get_next_output_path
from ..schema import CamerasSocket, make_schema
from .save_outputs import make_path_output, make_prefix_input, report_saved_path

_DEFAULT_DATASET_PREFIX = "wanview/dataset"


class SaveDataset(io.ComfyNode):
    """Saves frames, masks, normals and cameras as a folder that Gaussian splat and NeRF trainers
    can read. It holds both a transforms.json and a COLMAP model."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Image.Input("frames", tooltip="The frames. They may be upscaled, but not cropped."),
            CamerasSocket.Input("cameras", tooltip="One camera per frame, from Decode or Render."),
            make_prefix_input(_DEFAULT_DATASET_PREFIX),
            io.Image.Input(
                "normals", optional=True, tooltip="Normal maps, saved unchanged in normals/."
            ),
            io.Mask.Input(
                "mask", optional=True, tooltip="The subject in each frame, saved in masks/."
            ),
            make_mask_marks_input(optional=True),
            make_depth_socket("One map per frame, for dense seed points in place of matched ones."),
        ]
        return make_schema(
            cls,
            node_id="WanViewSaveDataset",
            display_name="WanView Save Dataset",
            inputs=inputs,
            outputs=[make_path_output()],
            is_output_node=True,
            hidden=list(SOURCE_LOOKUP_INPUTS),
            search_aliases=["colmap", "nerfstudio", "gaussian splat dataset"],
        )

    @classmethod
    def execute(
        cls,
        frames: Tensor,
        cameras: Cameras,
        filename_prefix: str = _DEFAULT_DATASET_PREFIX,
        normals: Tensor | None = None,
        mask: Tensor | None = None,
        mask_marks: str = "auto",
        depth: DepthInput | None = None,
    ) -> io.NodeOutput:
        cameras = fit_cameras_to_frames(cameras, frames)
        masks = parse_subject_mask(mask, frames, mask_marks, bool(find_source_file(cls, "mask")))
        depth_maps = None
        if depth is not None:
            depth_maps = scale_depth_to_cameras(parse_depth(depth, frames), cameras)
        output_directory = get_next_output_path(filename_prefix, suffix="", size=cameras.size)
        progress = ProgressReporter(len(frames))
        note = save_dataset(
            output_directory,
            frames,
            cameras,
            normals,
            progress.advance_progress,
            masks=masks,
            depth=depth_maps,
            on_seed_progress=ProgressReporter().set_progress,
        )
        return report_saved_path(output_directory, (note,))
