"""Converts MoGe's and Depth Anything 3's geometry, and depth images, to the depth of a view."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from comfy_api.latest import io
from torch import Tensor

from ..camera import CameraError, Cameras, Origin
from ..camera.cameras import make_timestamps
from ..camera.geometry.intrinsics import SENSOR_WIDTH_MM, matrices_to_intrinsics
from ..camera.geometry.poses import invert_rigid
from ..camera.geometry.scene_estimation import get_subject_distance, has_translation
from ..camera.images.photo_camera import (
    locate_central_subject,
    locate_clicked_subject,
    make_photo_camera,
)
from ..camera.plates import image_to_depth
from ..utils.types import Size
from .integration.depth_anything import list_network_sizes
from .schema import DepthGeometrySocket

SKY_THRESHOLD = 0.5  # on the "sky" map of a DA3_GEOMETRY

DepthInput = Tensor | Mapping[str, Any]  # an IMAGE, a DA3_GEOMETRY or a MOGE_GEOMETRY

_MOGE_SOCKET = io.Custom("MOGE_GEOMETRY")
_ASPECT_RATIO_TOLERANCE = 0.03  # depth networks round their input to whole patches
_BFLOAT16_ROTATION_TOLERANCE = 3e-2  # the largest error per matrix element that counts as rounding
_MAX_SCALE_RATIO = 2.0  # monocular metric depth is rarely off by more


@dataclass(frozen=True, eq=False)
class DepthEstimate:
    """Depth maps at the size of their images, and what their model estimated with them."""

    maps: Tensor  # [N, H, W] z-depth; 0 where unknown
    cameras: Cameras | None = None  # in the units of `maps`
    focal_length: float | None = None  # millimeters on a full-frame sensor
    is_metric: bool = False
    is_disparity: bool = False  # from a depth image, whose unknown offset distorts angles


def make_depth_socket(tooltip: str) -> io.Input:
    """Build an optional `depth` input that accepts every `DepthInput`."""
    types = [io.Image, DepthGeometrySocket, _MOGE_SOCKET]
    sources = (
        "Connect MoGe's or Depth Anything 3's geometry, or a depth map in which near is white."
    )
    return io.MultiType.Input("depth", types, optional=True, tooltip=f"{tooltip} {sources}")


def parse_depth(depth: DepthInput, images: Tensor) -> DepthEstimate:
    """Validate `depth` against its `images` [N, H, W, C], and resample it to their size."""
    maps = read_depth_maps(depth)
    _validate_depth_shape(maps, images)
    maps = F.interpolate(maps[:, None], images.shape[1:3], mode="nearest-exact")[:, 0]
    if isinstance(depth, Tensor):
        return DepthEstimate(maps, is_disparity=True)
    if "points" in depth:  # MoGe. Only version 2, which is metric, outputs normals.
        return DepthEstimate(maps, None, _read_moge_focal_length(depth), "normal" in depth)
    cameras = read_estimated_cameras(depth)
    if cameras is None:
        return DepthEstimate(maps)
    focal_length = float(cameras.intrinsics[0, :2].mean()) / max(cameras.size) * SENSOR_WIDTH_MM
    return DepthEstimate(maps, cameras, focal_length)


def read_depth_maps(depth: DepthInput) -> Tensor:
    """Return z-depth [N, H, W] on the CPU, with 0 for the sky and for masked pixels."""
    if isinstance(depth, Tensor):
        _require_finite(depth)
        return image_to_depth(depth.cpu())
    maps = depth["depth"].float().cpu()
    if "sky" in depth:
        maps = maps.masked_fill(depth["sky"].cpu() >= SKY_THRESHOLD, 0)
    if "mask" in depth:  # MoGe's depth is infinite outside it
        maps = maps.masked_fill(~depth["mask"].cpu().bool(), 0)
    _require_finite(maps)
    if not (maps[0] > 0).any():
        raise CameraError("depth has no positive value in its first map. Use another depth map.")
    return maps.clamp(min=0)


def read_estimated_cameras(geometry: Mapping[str, Any]) -> Cameras | None:
    """Return the cameras of a DA3_GEOMETRY, or None if its intrinsics are absent or identity."""
    if "intrinsics" not in geometry or (geometry["intrinsics"].cpu() == torch.eye(3)).all():
        return None
    count, height, width = geometry["image"].shape[:3]
    w2c = geometry["extrinsics"].flatten(0, -3).double().cpu()
    c2w = invert_rigid(_orthonormalize_rotations(w2c))
    intrinsics = matrices_to_intrinsics(geometry["intrinsics"].reshape(-1, 3, 3).double().cpu())
    network_size = _infer_network_size(intrinsics, (width, height))
    return Cameras(c2w, intrinsics, network_size, make_timestamps(count)).resize((width, height))


def scale_depth_to_cameras(estimate: DepthEstimate, cameras: Cameras | None) -> Tensor:
    """Return the maps [N, H, W] in the units of `cameras`, or without them in subject distances."""
    maps = estimate.maps
    size = (maps.shape[2], maps.shape[1])
    if cameras is None:
        return maps / float(locate_central_subject(make_photo_camera(size), maps[0])[2])
    if estimate.cameras and has_translation(estimate.cameras) and has_translation(cameras):
        return maps * float(
            cameras.positions.std(0).norm() / estimate.cameras.positions.std(0).norm()
        )
    measured_distance = _measure_subject_distance(maps[0], cameras.resize(size))
    unit = cameras.scene.meters_per_unit
    if estimate.is_metric and unit and unit.origin > Origin.DEFAULT:
        _validate_metric_scale(cameras, measured_distance / unit.value)
        if cameras.scene.distance_origin < Origin.SPECIFIED:
            return maps / unit.value
    if distance := get_subject_distance(cameras):
        return maps * (distance / measured_distance)
    if has_translation(cameras):
        raise CameraError(
            "depth cannot be scaled to cameras, whose subject distance is unknown. Set "
            "subject_distance on Load Cameras to the distance of what is at the image's center."
        )
    return maps


def _measure_subject_distance(depth: Tensor, cameras: Cameras) -> float:
    """Return the distance in `depth` [H, W] to the cameras' subject, else to the image's center."""
    if cameras.scene.subject:
        x, y, z = cameras[0].project(torch.tensor([cameras.scene.subject.value]))[0, 0].tolist()
        is_visible = z > 0 and 0 <= x < depth.shape[1] and 0 <= y < depth.shape[0]
        if is_visible and depth[int(y), int(x)] > 0:
            return float(locate_clicked_subject(cameras, (x, y), depth).norm())
    return float(locate_central_subject(cameras, depth)[2])


def _validate_metric_scale(cameras: Cameras, measured_distance: float) -> None:
    distance = cameras.subject_distance
    if not distance or cameras.scene.distance_origin < Origin.SPECIFIED:
        return
    if not 1 / _MAX_SCALE_RATIO < distance / measured_distance < _MAX_SCALE_RATIO:
        raise CameraError(
            f"cameras has subject_distance={distance:.4g}, but depth, which is in meters, puts the "
            f"subject {measured_distance:.4g} of the cameras' units away. Correct subject_distance "
            "or the camera file's unit, or set subject_distance to 0."
        )


def _read_moge_focal_length(geometry: Mapping[str, Any]) -> float | None:
    """Convert MoGe's intrinsics, which are in image widths and heights. A panorama has none."""
    if "intrinsics" not in geometry:
        return None
    height, width = geometry["depth"].shape[1:]
    return float(geometry["intrinsics"][0, 0, 0]) * width / max(width, height) * SENSOR_WIDTH_MM


def _require_finite(values: Tensor) -> None:
    if not values.isfinite().all():
        raise CameraError(
            "depth contains a NaN or an infinity that is not marked as sky. Run the depth model "
            "again in float32, or use another depth map."
        )


def _validate_depth_shape(maps: Tensor, images: Tensor) -> None:
    count, height, width = images.shape[:3]
    depth_count, depth_height, depth_width = maps.shape
    stretch = depth_width * height / (depth_height * width)
    if depth_count != count or abs(stretch - 1) > _ASPECT_RATIO_TOLERANCE:
        raise CameraError(
            f"depth has {depth_count} maps of {depth_width}x{depth_height} for {count} images of "
            f"{width}x{height}. Estimate depth from these images, uncropped."
        )


def _infer_network_size(intrinsics: Tensor, image_size: Size) -> Size:
    """Infer from their principal point the image size that `intrinsics` [N, 4] refer to.

    Run Depth Anything 3 upsamples depth to `image_size`, but leaves the intrinsics at the
    network's input size, which it does not output.
    """
    cx, cy = intrinsics[:, 2:].mean(0).tolist()
    network_sizes = list_network_sizes(image_size)
    return min(
        [image_size, *network_sizes], key=lambda size: abs(size[0] - 2 * cx) + abs(size[1] - 2 * cy)
    )


def _orthonormalize_rotations(w2c: Tensor) -> Tensor:
    """Remove half-precision rounding from the rotations of `w2c` [N, 3 or 4, 4].

    A matrix that is further from a rotation stays as it is, so that `Cameras` rejects it.
    """
    rotations = w2c[:, :3, :3]
    u, _, vh = torch.linalg.svd(rotations.nan_to_num(nan=0, posinf=0, neginf=0))
    orthonormal = u @ vh
    is_close = ((orthonormal - rotations).abs() < _BFLOAT16_ROTATION_TOLERANCE).flatten(1).all(1)
    result = w2c.clone()
    result[is_close, :3, :3] = orthonormal[is_close]
    return result
