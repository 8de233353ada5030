"""The LOAD3D_CAMERA values of ComfyUI's 3D viewport: three.js cameras in a y-up world."""

from typing import Annotated, Any

import torch
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from scipy.spatial.transform import Rotation
from torch import Tensor

from ...utils.types import Size
from ...utils.validation import format_validation_error
from ..cameras import CameraError, Cameras, make_timestamps
from ..geometry.intrinsics import vertical_fov_to_intrinsics
from ..geometry.poses import compose_poses, flip_opencv_opengl, make_orbit_poses, to_float64
from ..geometry.scene_estimation import (
    compute_subject_distances,
    estimate_world_rotation,
    get_subject_distance,
)
from .conventions import compute_vertical_fov, quaternions_to_rotation

_Z_UP_TO_Y_UP = torch.tensor([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]], dtype=torch.float64)


class _Load3DVector(BaseModel):
    x: float
    y: float
    z: float

    def to_tensor(self) -> Tensor:
        """Return the components in field order: xyz, or xyzw for a quaternion."""
        return to_float64([value for _, value in self])


class _Load3DQuaternion(_Load3DVector):
    w: float


class _Load3DCamera(BaseModel):
    position: _Load3DVector
    target: _Load3DVector
    quaternion: _Load3DQuaternion | None = None  # absent in older workflows, which have no roll
    fov: float = 35.0  # vertical, in degrees; the viewport's default
    zoom: Annotated[float, Field(gt=0)] = 1.0
    camera_type: Annotated[str, Field(alias="cameraType")] = "perspective"


_CAMERAS_ADAPTER = TypeAdapter(Annotated[list[_Load3DCamera], Field(min_length=1)])


def camera_info_to_cameras(camera_info: Any, size: Size) -> Cameras:
    """Convert one viewport camera, or a list of them. The first one's target is the subject."""
    viewport_cameras = _parse_camera_info(camera_info)
    fov = to_float64([camera.fov for camera in viewport_cameras]).deg2rad()
    intrinsics = vertical_fov_to_intrinsics(fov, size)
    intrinsics[:, :2] *= to_float64([[camera.zoom] for camera in viewport_cameras])
    first = viewport_cameras[0]
    subject_distance = float((first.target.to_tensor() - first.position.to_tensor()).norm())
    return Cameras(
        c2w=torch.cat([_compute_pose(camera) for camera in viewport_cameras]),
        intrinsics=intrinsics,
        size=size,
        times=make_timestamps(len(viewport_cameras)),
        subject_distance=subject_distance or None,
    )


def compute_viewport_rotation(cameras: Cameras) -> Tensor:
    """Return the rotation [3, 3] from the world of `cameras` to the viewport's, where y is up."""
    return _Z_UP_TO_Y_UP @ estimate_world_rotation(cameras).T


def cameras_to_camera_info(cameras: Cameras, fov_side: int) -> list[dict[str, Any]]:
    """Return one viewport camera per camera, whose field of view spans `fov_side` pixels.

    Each target is on its camera's optical axis, at the subject's distance.
    """
    width, height = cameras.size
    fov = 2 * ((compute_vertical_fov(cameras, []) / 2).tan() * fov_side / height).atan()
    distances = compute_subject_distances(cameras, get_subject_distance(cameras) or 1.0)
    poses = compute_viewport_rotation(cameras) @ flip_opencv_opengl(cameras.c2w)[:, :3]
    _, up, backward, positions = poses.unbind(2)
    vectors = {
        "position": positions.tolist(),
        "target": (positions - distances[:, None] * backward).tolist(),
        "up": up.tolist(),  # ComfyUI's mesh nodes read this, and its splat nodes the quaternion
        "quaternion": Rotation.from_matrix(poses[:, :, :3].numpy()).as_quat().tolist(),
    }
    shared = {"aspect": width / height, "zoom": 1.0, "cameraType": "perspective"}
    return [
        {name: dict(zip("xyzw", rows[index], strict=False)) for name, rows in vectors.items()}
        | {"fov": degrees, "useCustomUp": True, **shared}
        for index, degrees in enumerate(fov.rad2deg().tolist())
    ]


def _parse_camera_info(camera_info: Any) -> list[_Load3DCamera]:
    items = camera_info if isinstance(camera_info, list) else [camera_info]
    try:
        cameras = _CAMERAS_ADAPTER.validate_python(items)
    except ValidationError as error:
        raise CameraError(
            f"camera_info is empty or incomplete ({format_validation_error(error)}). Open the "
            "workflow in a browser, so that Load 3D sends a camera, or use Create Camera Info."
        ) from error
    if any(camera.camera_type != "perspective" for camera in cameras):
        raise CameraError("The 3D camera is orthographic, not a pinhole. Switch it to perspective.")
    return cameras


def _compute_pose(camera: _Load3DCamera) -> Tensor:
    """Return the camera-to-world matrix [1, 4, 4]. Without a quaternion, look at the target."""
    position = camera.position.to_tensor()[None]
    if camera.quaternion:
        rotation = quaternions_to_rotation(camera.quaternion.to_tensor()[None].numpy())
        return flip_opencv_opengl(compose_poses(to_float64(rotation.as_matrix()), position))
    x, y, z = (position - camera.target.to_tensor()).T
    azimuth = x.atan2(z).rad2deg()
    elevation = y.atan2(x.hypot(z)).rad2deg()
    z_up_pose = make_orbit_poses(azimuth, elevation, 1.0)
    return compose_poses(_Z_UP_TO_Y_UP @ z_up_pose[:, :3, :3], position)
