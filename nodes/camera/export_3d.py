"""The nodes that hand cameras and views to ComfyUI's 3D nodes."""

from collections.abc import Mapping
from io import BytesIO

import torch
from comfy_api.latest import Types, io
from torch import Tensor

from ...camera import CameraError, Cameras
from ...camera.formats.colmap.writer import PointCloud
from ...camera.formats.load3d import cameras_to_camera_info, compute_viewport_rotation
from ...camera.formats.ply import encode_ply
from ...camera.geometry.scene_estimation import require_subject_distance
from ...camera.images.photo_camera import make_photo_camera
from ...camera.images.reconstruction import (
    DepthFrame,
    FusedPoints,
    fuse_depth_frames,
    select_depth_frames,
)
from ...models import View
from ..image_inputs import collect_views
from ..integration.progress import ProgressReporter
from ..schema import CamerasSocket, make_schema, make_views_input

DEFAULT_MAX_POINTS = 500_000
MAX_POINTS = 8_000_000

_SH_DC_BASIS = 0.28209479177387814  # the spherical harmonic of degree 0
_SIGMA_PER_SPACING = 0.6  # smaller Gaussians leave gaps, and larger ones blur
_VIEWPORT_TO_SPLAT = torch.tensor([1, -1, -1])  # a SPLAT's y axis points down


class CamerasTo3D(io.ComfyNode):
    """Gives cameras to ComfyUI's 3D nodes, such as Render Splat. The world is turned so that y is
    up, as Fuse Views turns it."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        outputs = [
            io.Load3DCamera.Output(
                "camera_info",
                tooltip="All cameras as one list, for Render Mesh and the other nodes that take a "
                "camera list in ComfyUI 0.45 and later.",
            ),
            io.Load3DCamera.Output(
                "splat_camera",
                is_output_list=True,
                tooltip="For Render Splat, in any version of ComfyUI. It runs once per camera.",
            ),
            io.Int.Output("width"),
            io.Int.Output("height"),
        ]
        return make_schema(
            cls,
            node_id="WanViewCamerasTo3D",
            display_name="WanView Cameras To 3D",
            inputs=[CamerasSocket.Input("cameras", tooltip="The cameras to convert.")],
            outputs=outputs,
            search_aliases=["camera info", "camera list", "load3d camera", "render splat"],
        )

    @classmethod
    def execute(cls, cameras: Cameras) -> io.NodeOutput:
        width, height = cameras.size
        # Render Splat's field of view spans the shorter side. Everywhere else it spans the height.
        splat_cameras = cameras_to_camera_info(cameras, fov_side=min(width, height))
        return io.NodeOutput(cameras_to_camera_info(cameras, height), splat_cameras, width, height)


class FuseViews(io.ComfyNode):
    """Turns views with depth into one Gaussian splat and one point cloud, without training. Each
    view adds the surfaces that the earlier ones do not see."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Int.Input(
                "max_points",
                default=DEFAULT_MAX_POINTS,
                min=1000,
                max=MAX_POINTS,
                step=1000,
                tooltip="The views are downscaled until their points fit.",
            ),
            io.Boolean.Input(
                "subject_only", default=False, tooltip="Keeps only what is inside each view's mask."
            ),
            CamerasSocket.Input(
                "cameras",
                optional=True,
                tooltip="The cameras that you will render it from, as given to Cameras To 3D. They "
                "decide which way is up, and place the views that have no cameras.",
            ),
            make_views_input("Views with depth, the best one first. The scene must be static."),
        ]
        return make_schema(
            cls,
            node_id="WanViewFuseViews",
            display_name="WanView Fuse Views",
            inputs=inputs,
            outputs=[io.Splat.Output("splat"), io.File3DPointCloudAny.Output("point_cloud")],
            search_aliases=["gaussian splat", "point cloud", "depth to 3d", "image to splat"],
        )

    @classmethod
    def execute(
        cls,
        max_points: int = DEFAULT_MAX_POINTS,
        subject_only: bool = False,
        cameras: Cameras | None = None,
        views: Mapping[str, View | None] | None = None,
    ) -> io.NodeOutput:
        connected = collect_views((views or {}).values())
        if not connected:
            raise CameraError("views is empty. Connect a Photo or a View that has depth.")
        height, width = connected[0].frames.shape[1:3]
        posed = (view.cameras for view in connected if view.cameras)
        world_cameras = cameras or next(posed, None) or make_photo_camera((width, height))
        frames = [
            frame
            for index, view in enumerate(connected)
            for frame in _list_depth_frames(view, f"view{index}", world_cameras, subject_only)
        ]
        fused = fuse_depth_frames(frames, max_points, ProgressReporter().set_progress)
        if not len(fused.positions):
            raise CameraError("No visible pixel of views has depth. Check their depth and masks.")
        positions = fused.positions @ compute_viewport_rotation(world_cameras).T
        ply = encode_ply(PointCloud(positions, fused.to_point_cloud().colors))
        return io.NodeOutput(_make_splat(fused, positions), Types.File3D(BytesIO(ply), "ply"))


def _list_depth_frames(
    view: View, name: str, world_cameras: Cameras, subject_only: bool
) -> list[DepthFrame]:
    """Return the frames of `view`. Without cameras, it is at the first of `world_cameras`."""
    if view.depth is None:
        raise CameraError(f"{name} has no depth. Connect depth to its Photo or View node.")
    if subject_only and view.mask is None and view.frames.shape[3] == 3:
        raise CameraError(f"subject_only is on, but {name} has no mask. Connect one to its node.")
    count, height, width = view.depth.shape
    masks = view.mask if subject_only else None
    if view.cameras is not None:
        return select_depth_frames(view.frames, view.depth, view.cameras, masks, view.clip)
    if count > 1:
        raise CameraError(
            f"{name} has {count} images but no cameras. Connect cameras to its View node."
        )
    depth = view.depth * require_subject_distance(world_cameras, stationary_default=1.0)
    return select_depth_frames(view.frames, depth, world_cameras[0].fit((width, height)), masks)


def _make_splat(fused: FusedPoints, viewport_positions: Tensor) -> Types.SPLAT:
    """Return one opaque, isotropic Gaussian at each of `viewport_positions` [P, 3]."""
    count = len(viewport_positions)
    return Types.SPLAT(
        positions=(viewport_positions * _VIEWPORT_TO_SPLAT).float()[None],
        scales=(_SIGMA_PER_SPACING * fused.spacings)[None, :, None].repeat(1, 1, 3),
        rotations=torch.tensor([1.0, 0, 0, 0]).repeat(1, count, 1),
        opacities=torch.full([1, count, 1], 0.99),
        sh=((fused.colors - 0.5) / _SH_DC_BASIS)[None, :, None],
    )
