"""The nodes that convert from LOAD3D_CAMERA and DA3_GEOMETRY, and to WAN_CAMERA_EMBEDDING."""

from collections.abc import Mapping
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...camera import CameraError, Cameras, Fact, Origin
from ...camera.cameras import DEFAULT_FPS
from ...camera.formats.load3d import camera_info_to_cameras
from ...camera.geometry.scene_estimation import estimate_subject_distance
from ...camera.images.photo_camera import locate_central_subject, make_photo_camera
from ...models import Shot, ShotError
from ...models.families.fun_camera import FunCamera
from ...models.latents.inputs import RAY_CHANNELS, pack_plucker_rays
from ...models.latents.spec import WAN_LATENTS
from ...models.resolution.resolver import resolve_shot
from ..depth_inputs import read_depth_maps, read_estimated_cameras
from ..schema import (
    CamerasSocket,
    DepthGeometrySocket,
    make_distance_override_input,
    make_float_input,
    make_fps_input,
    make_schema,
    make_size_inputs,
    refuse_unused_inputs,
)

MAX_EMBEDDING_BYTES = 8 * 2**30  # 81 frames at 720p take 1.7 GiB

_DEFAULT_FOCAL_LENGTH = 28


class CamerasFrom3D(io.ComfyNode):
    """Uses the camera of Load 3D or Create Camera Info. Its target becomes the subject."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Load3DCamera.Input("camera_info", tooltip="One perspective camera, or a list."),
            *make_size_inputs(
                "Size of the image seen through the camera. Its field of view spans the height.",
                default=(1024, 1024),
                min_side=1,
                step=None,
            ),
        ]
        return make_schema(
            cls,
            node_id="WanViewCamerasFrom3D",
            display_name="WanView Cameras From 3D",
            inputs=inputs,
            outputs=[CamerasSocket.Output("cameras")],
        )

    @classmethod
    def execute(cls, camera_info: object, width: int = 1024, height: int = 1024) -> io.NodeOutput:
        return io.NodeOutput(camera_info_to_cameras(camera_info, (width, height)))


class CamerasFromDepth(io.ComfyNode):
    """Gives cameras to photos or footage that have none, using what Run Depth Anything 3 estimates
    in its multiview mode. The subject is where the cameras converge, or else at the centre of the
    first image."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            DepthGeometrySocket.Input("da3_geometry", tooltip="From Run Depth Anything 3."),
            make_fps_input(),
            make_float_input(
                "focal_length",
                default=_DEFAULT_FOCAL_LENGTH,
                min=1,
                max=2000,
                step=1,
                tooltip="In millimetres on a full-frame sensor. Only used for a single photo, "
                "whose lens the model does not estimate.",
            ),
        ]
        outputs = [
            CamerasSocket.Output("cameras"),
            io.Image.Output("images", tooltip="The images that the cameras belong to, for View."),
        ]
        return make_schema(
            cls,
            node_id="WanViewCamerasFromDepth",
            display_name="WanView Cameras From Depth",
            inputs=inputs,
            outputs=outputs,
        )

    @classmethod
    def execute(
        cls,
        da3_geometry: Mapping[str, Any],
        fps: float = DEFAULT_FPS,
        focal_length: float = _DEFAULT_FOCAL_LENGTH,
    ) -> io.NodeOutput:
        images = da3_geometry["image"]
        image_count, height, width = images.shape[:3]
        cameras = read_estimated_cameras(da3_geometry)
        if cameras is not None:
            refuse_unused_inputs(
                "while da3_geometry has its own lens estimate",
                focal_length=(focal_length, _DEFAULT_FOCAL_LENGTH),
            )
            cameras = cameras.with_scene(lens_origin=Origin.ESTIMATED, size_origin=Origin.READ)
        elif image_count == 1:
            cameras = make_photo_camera((width, height), Fact(focal_length, Origin.SPECIFIED))
        else:
            raise CameraError(
                f"da3_geometry has {image_count} images but no poses. Set Run Depth Anything 3's "
                "mode to multiview, with the Small or Base model."
            )
        cameras = _add_subject(cameras.with_fps(fps), read_depth_maps(da3_geometry)[0])
        return io.NodeOutput(cameras, images)


class CameraEmbedding(io.ComfyNode):
    """Feeds any cameras to ComfyUI's WanCameraImageToVideo, in place of WanCameraEmbedding."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            CamerasSocket.Input("cameras", tooltip="The first camera is that of the start image."),
            make_distance_override_input(
                "Distance to the subject, in the cameras' units. A smaller value makes the move "
                "larger. 0 takes it from the cameras."
            ),
        ]
        outputs = [
            io.WanCameraEmbedding.Output("camera_embedding"),
            io.Int.Output("width"),
            io.Int.Output("height"),
            io.Int.Output("length", tooltip="Frames, rounded up to 4n+1 by holding the last one."),
        ]
        return make_schema(
            cls,
            node_id="WanViewCameraEmbedding",
            display_name="WanView Camera Embedding",
            inputs=inputs,
            outputs=outputs,
        )

    @classmethod
    def execute(cls, cameras: Cameras, subject_distance: float = 0.0) -> io.NodeOutput:
        shot = resolve_shot(Shot(cameras, subject_distance=subject_distance or None))
        _validate_embedding_size(cameras)
        rays = pack_plucker_rays(shot.normalize_cameras(shot.target, FunCamera.subject_distance))
        width, height = cameras.size
        return io.NodeOutput(rays, width, height, WAN_LATENTS.pad_frame_count(len(cameras)))


def _add_subject(cameras: Cameras, depth: Tensor) -> Cameras:
    """Put the subject where the optical axes converge, else at the center of `depth` [H, W]."""
    distance = estimate_subject_distance(cameras)
    if distance is None:
        distance = float(locate_central_subject(cameras, depth)[2])
    return cameras.with_subject_distance(distance, Origin.ESTIMATED)


def _validate_embedding_size(cameras: Cameras) -> None:
    width, height = cameras.size
    numel = RAY_CHANNELS * WAN_LATENTS.count_latent_frames(len(cameras)) * height * width
    size_bytes = numel * torch.float32.itemsize
    if size_bytes > MAX_EMBEDDING_BYTES:
        raise ShotError(
            f"The embedding of {len(cameras):,} cameras at {width}x{height} would take "
            f"{size_bytes / 2**30:.0f} GiB, and the limit is {MAX_EMBEDDING_BYTES // 2**30} GiB. "
            "Reduce the cameras' size or length."
        )
