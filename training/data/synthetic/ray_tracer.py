"""An analytic ray tracer for balls, cylinders and boxes, in a z-up world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

from ....camera import Cameras, plucker
from ..scene import FrameBatch

ShapeKind = Literal["ball", "cylinder", "box"]
Vector3 = tuple[float, float, float]

# A unit shape is an intersection of quadrics: a point p is inside if |mask * p| < 1 for each mask.
_AXIS_MASKS: dict[ShapeKind, list[list[int]]] = {
    "ball": [[1, 1, 1]],
    "cylinder": [[1, 1, 0], [0, 0, 1]],
    "box": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
}
_LIGHT_DIRECTION = (0.36, -0.48, 0.8)  # unit vector toward the light
_AMBIENT = 0.45  # brightness of a surface that faces away from the light


@dataclass(frozen=True)
class PrimitiveShape:
    """An upright solid that oscillates sinusoidally about `center`, where it is at time 0."""

    kind: ShapeKind
    center: Vector3
    radius: float  # for a box or a cylinder, also half the height
    color: Vector3
    yaw: float = 0.0  # radians about z
    amplitude: Vector3 = (0.0, 0.0, 0.0)  # maximum displacement from `center`
    period: float = 2.0  # seconds

    @property
    def rotation(self) -> Tensor:
        """The object-to-world rotation [3, 3]."""
        cos = math.cos(self.yaw)
        sin = math.sin(self.yaw)
        return torch.tensor([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], dtype=torch.float64)

    def compute_positions(self, times: Tensor) -> Tensor:
        """Return the positions [N, 3] of the center at `times` [N], in seconds."""
        oscillation = torch.sin(2 * math.pi * times / self.period)[:, None]
        return times.new_tensor(self.center) + oscillation * times.new_tensor(self.amplitude)


def trace_rays(shapes: Sequence[PrimitiveShape], cameras: Cameras) -> FrameBatch:
    """Render `shapes` at the time of each camera, with one ray through each pixel center."""
    directions = plucker(cameras)[:, 3:].flatten(2).mT  # [N, H * W, 3]
    depth = torch.full(directions.shape[:2], torch.inf, dtype=torch.float64)
    rgb = torch.ones(directions.shape)
    normals = torch.zeros(directions.shape)
    for shape in shapes:
        rotation = shape.rotation
        origins = (cameras.positions - shape.compute_positions(cameras.times)) / shape.radius
        bounding_radius = len(_AXIS_MASKS[shape.kind]) ** 0.5
        frame_index, pixel_index = _cull_rays(origins.float(), directions, bounding_radius)
        distances, local_normals = _intersect_unit_shape(
            shape.kind,
            origins=(origins @ rotation)[frame_index],
            directions=directions[frame_index, pixel_index].double() @ (rotation / shape.radius),
        )
        nearer = (distances < depth[frame_index, pixel_index]).nonzero()[:, 0]
        visible = (frame_index[nearer], pixel_index[nearer])
        world_normals = (local_normals[nearer] @ rotation.T).float()
        depth[visible] = distances[nearer]
        normals[visible] = world_normals
        rgb[visible] = _shade_surface(world_normals, shape.color)
    buffers = (rgb, depth.isfinite().float(), normals)
    return FrameBatch(*(buffer.unflatten(1, cameras.size[::-1]) for buffer in buffers))


def _shade_surface(normals: Tensor, color: Vector3) -> Tensor:
    """Return the RGB [R, 3] of a surface with `normals` [R, 3], by half-Lambert shading."""
    diffuse = (1 + normals @ torch.tensor(_LIGHT_DIRECTION)[:, None]) / 2
    return (_AMBIENT + (1 - _AMBIENT) * diffuse) * torch.tensor(color)


def _cull_rays(origins: Tensor, directions: Tensor, radius: float) -> tuple[Tensor, ...]:
    """Return the frame and pixel indices [R] of the rays that cross a bounding sphere.

    `origins` [N, 3] are relative to the sphere's center. `directions` [N, P, 3] are unit vectors.
    """
    projections = (origins[:, None] @ directions.mT)[:, 0]
    padded_radius = 1.01 * radius  # a margin for rounding errors
    threshold = origins.square().sum(-1, keepdim=True) - padded_radius**2
    return (projections.square() > threshold).nonzero(as_tuple=True)


def _intersect_unit_shape(
    kind: ShapeKind, origins: Tensor, directions: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the entry distances [R], infinite for a miss, and normals [R, 3] of rays [R, 3]."""
    masks = origins.new_tensor(_AXIS_MASKS[kind])
    # Solve a t^2 + 2 b t + c = 0 for each quadric.
    a = (directions.square() @ masks.T).clamp(min=1e-18)  # zero for a ray parallel to a face
    b = (origins * directions) @ masks.T
    c = origins.square() @ masks.T - 1
    root = (b.square() - a * c).clamp(min=0).sqrt()
    entry_distances, entry_faces = ((-b - root) / a).max(-1)
    exit_distances = ((-b + root) / a).amin(-1)
    hits = (entry_distances > 0) & (entry_distances < exit_distances)
    normals = torch.addcmul(origins, entry_distances[:, None], directions) * masks[entry_faces]
    return torch.where(hits, entry_distances, torch.inf), F.normalize(normals, dim=-1)
