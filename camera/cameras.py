"""The `Cameras` container and its validation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Any

import torch
from torch import Tensor

from ..media.image_ops import compute_center_crop
from ..utils.types import Size
from .errors import CameraError as CameraError
from .errors import require_positive as require_positive
from .scene import Fact, Origin, SceneFacts, to_frame_rate

DEFAULT_FPS = 16.0  # Wan's frame rate
MAX_CAMERAS = 1_000_000
MAX_IMAGE_SIDE = 65_536
RIGID_TOLERANCE = 2e-3  # accepts rotations that a text file rounded to three decimals

_MAX_UNCORRECTED_ERROR = 1e-4  # rotations that are less orthonormal than this are corrected
_FLOAT32_PRECISION = 8 * torch.finfo(torch.float32).eps  # relative, after inverting a pose


@dataclass(frozen=True, eq=False)
class Cameras:
    """N pinhole cameras that share a world frame and an image size, validated on construction."""

    c2w: Tensor  # [N, 4, 4] float64, camera-to-world
    intrinsics: Tensor  # [N, 4] float64: fx, fy, cx, cy in pixels
    size: Size  # width, height
    times: Tensor  # [N] float64, seconds
    subject_distance: float | None = None  # from the first camera, in world units, if known
    names: tuple[str, ...] | None = None  # image file names, if the camera file has them
    scene: SceneFacts = field(default_factory=SceneFacts)

    def __post_init__(self) -> None:
        for name in ("c2w", "intrinsics", "times"):
            value = torch.as_tensor(getattr(self, name), dtype=torch.float64, device="cpu")
            object.__setattr__(self, name, value)
        object.__setattr__(self, "size", validate_size(self.size))
        self._validate_shapes()
        self._validate_values()
        self._account_for_rounding()
        if self.subject_distance is None:
            object.__setattr__(self, "subject_distance", self._measure_subject_distance(0))

    def __len__(self) -> int:
        return len(self.c2w)

    def __getitem__(self, index: int | slice | Sequence[int] | Tensor) -> Cameras:
        """Select cameras. An integer index returns a `Cameras` of length 1."""
        indices = torch.arange(len(self))[index].reshape(-1)
        validate_camera_count(len(indices))
        return replace(
            self,
            c2w=self.c2w[indices],
            intrinsics=self.intrinsics[indices],
            times=self.times[indices],
            subject_distance=self._measure_subject_distance(int(indices[0])),
            names=self.names and tuple(self.names[i] for i in indices.tolist()),
        )

    @staticmethod
    def concatenate(parts: Sequence[Cameras]) -> Cameras:
        """Concatenate `parts`, which must share a world frame and a size. Names are dropped."""
        sizes = {part.size for part in parts}
        if len(sizes) != 1:
            raise CameraError(
                f"Cannot concatenate cameras of sizes {sorted(sizes)}. Fit them to one size."
            )
        distances = filter(None, (part.distance_fact for part in parts))
        distance = max(distances, key=lambda fact: fact.origin, default=None)
        scene = reduce(SceneFacts.merge, (part.scene for part in parts))
        return Cameras(
            c2w=torch.cat([part.c2w for part in parts]),
            intrinsics=torch.cat([part.intrinsics for part in parts]),
            size=parts[0].size,
            times=torch.cat([part.times for part in parts]),
            subject_distance=distance.value if distance and not scene.subject else None,
            scene=replace(scene, distance_origin=distance.origin) if distance else scene,
        )

    @property
    def positions(self) -> Tensor:
        """Camera centers [N, 3]."""
        return self.c2w[:, :3, 3]

    @property
    def rotations(self) -> Tensor:
        """Rotations [N, 3, 3]. The columns are the right, down and forward axes in world space."""
        return self.c2w[:, :3, :3]

    @property
    def fps(self) -> float:
        """The mean frame rate, ignoring frozen frames. `DEFAULT_FPS` if the duration is zero."""
        intervals = self.times.diff()
        is_monotonic = bool((intervals >= 0).all())
        duration = float(self.times[-1] - self.times[0] if is_monotonic else intervals.abs().sum())
        return int(intervals.count_nonzero()) / duration if duration > 0 else DEFAULT_FPS

    @property
    def frame_rate(self) -> Fraction:
        """The exact frame rate: the scene's, unless the timestamps contradict it."""
        carried = self.scene.frame_rate
        has_duration = bool(self.times[-1] > self.times[0])
        playback_fps = self.fps * abs(self.scene.speed)
        if carried and (
            not has_duration or math.isclose(carried.value, playback_fps, rel_tol=2e-4)
        ):
            return carried.value
        return to_frame_rate(self.fps)

    @property
    def is_retimed(self) -> bool:
        """Whether scene time freezes or has a speed other than 1."""
        return self.scene.speed != 1 or not self.times.diff().all()

    @property
    def distance_fact(self) -> Fact[float] | None:
        """`subject_distance` with its origin, or None if it is unknown."""
        distance = self.subject_distance
        return None if distance is None else Fact(distance, self.scene.distance_origin)

    def project(self, points: Tensor) -> Tensor:
        """Project world `points` [P, 3] to [N, P, 3]: pixel x, pixel y and z-depth."""
        camera_points = (points.to(self.c2w) - self.positions[:, None]) @ self.rotations
        focal_lengths, principal_points = self.intrinsics[:, None].split(2, dim=-1)
        depth = camera_points[..., 2:]
        pixels = camera_points[..., :2] / depth * focal_lengths + principal_points
        return torch.cat([pixels, depth], dim=-1)

    def with_scene(self, **facts: Any) -> Cameras:
        """Return these cameras with the given fields of `scene` replaced."""
        distance = None if facts.get("subject") else self.subject_distance
        return replace(self, subject_distance=distance, scene=replace(self.scene, **facts))

    def with_subject(self, point: Sequence[float] | Tensor, origin: Origin) -> Cameras:
        """Return these cameras with the world `point` [3] as their subject."""
        return self.with_scene(
            subject=Fact(point, origin), distance_origin=origin, placement_inputs=()
        )

    def with_subject_distance(self, distance: float, origin: Origin) -> Cameras:
        """Set `subject_distance`. A subject point moves along its ray from the first camera."""
        require_positive("subject_distance", distance)
        scene = replace(self.scene, distance_origin=origin, placement_inputs=())
        if scene.subject:
            offset = self.c2w.new_tensor(scene.subject.value) - self.positions[0]
            x, y, z = (self.positions[0] + offset * distance / offset.norm()).tolist()
            scene = replace(scene, subject=Fact((x, y, z), scene.subject.origin))
        return replace(self, subject_distance=distance, scene=scene)

    def with_fps(self, fps: float | Fraction, origin: Origin = Origin.SPECIFIED) -> Cameras:
        """Return these cameras with uniform timestamps at `fps`, starting from zero."""
        rate = to_frame_rate(fps)
        scene = replace(self.scene, frame_rate=Fact(rate, origin), speed=1.0)
        return replace(self, times=make_timestamps(len(self), float(rate)), scene=scene)

    def resize(self, size: Size) -> Cameras:
        """Scale the intrinsics for images that are stretched to `size`."""
        factors = [new / old for new, old in zip(validate_size(size), self.size, strict=True)]
        intrinsics = self.intrinsics * self.intrinsics.new_tensor(factors * 2)
        return replace(self, intrinsics=intrinsics, size=size)

    def crop(self, left: float, top: float, size: Size) -> Cameras:
        """Shift the intrinsics for a crop of `size` whose top-left corner is (`left`, `top`)."""
        intrinsics = self.intrinsics - self.intrinsics.new_tensor([0, 0, left, top])
        return replace(self, intrinsics=intrinsics, size=size)

    def fit(self, size: Size) -> Cameras:
        """Center-crop and resize to `size`, as `crop_and_resize` does for images."""
        left, top, crop_size = compute_center_crop(self.size, validate_size(size))
        return self.crop(left, top, crop_size).resize(size)

    def transform(self, world_transform: Tensor) -> Cameras:
        """Apply the rigid `world_transform` [4, 4] to every pose, and to the scene."""
        c2w = world_transform.to(self.c2w) @ self.c2w
        return replace(self, c2w=c2w, scene=self.scene.transform(world_transform))

    def relative_to(self, reference: Cameras) -> Cameras:
        """Express the poses in the coordinate frame of the first camera of `reference`."""
        return self.transform(torch.linalg.inv(reference.c2w[0]))

    def scale(self, factor: float) -> Cameras:
        """Scale the positions and the subject about the origin by `factor`."""
        require_positive("The scale factor", factor)
        c2w = self.c2w.clone()
        c2w[:, :3, 3] *= factor
        distance = self.subject_distance and self.subject_distance * factor
        return replace(self, c2w=c2w, subject_distance=distance, scene=self.scene.scale(factor))

    def align_to(self, start: Cameras) -> Cameras:
        """Move the path rigidly so that it begins at the first camera of `start`.

        The result takes that camera's intrinsics and world facts, and preserves relative zoom.
        """
        path = self.relative_to(self)
        if start.subject_distance and self.subject_distance:
            path = path.scale(start.subject_distance / self.subject_distance)
        intrinsics = start[0].fit(self.size).intrinsics.repeat(len(self), 1)
        intrinsics[:, :2] *= self.intrinsics[:, :2] / self.intrinsics[0, :2]
        path = path.transform(start.c2w[0])
        scene = replace(
            path.scene,
            up=start.scene.up or path.scene.up,
            subject=start.scene.subject,
            meters_per_unit=start.scene.meters_per_unit,
            first_frame=start.scene.first_frame or path.scene.first_frame,
            distance_origin=(start if start.subject_distance else path).scene.distance_origin,
            lens_origin=start.scene.lens_origin,
            elevation_origin=Origin.DEFAULT,
            placement_inputs=(),
        )
        return replace(path, intrinsics=intrinsics, scene=scene)

    def _account_for_rounding(self) -> None:
        """Orthonormalize coarsely rounded rotations, and record the precision of float32 poses."""
        rotations = self.rotations
        error = (rotations.mT @ rotations - torch.eye(3)).abs().max()
        if error > _MAX_UNCORRECTED_ERROR:
            left, _, right = torch.linalg.svd(rotations)
            c2w = self.c2w.clone()
            c2w[:, :3, :3] = left @ right
            object.__setattr__(self, "c2w", c2w)
        elif error > 1e-12 and torch.equal(rotations, rotations.float().double()):
            precision = _FLOAT32_PRECISION * float(self.positions.norm(dim=1).max())
            if precision > self.scene.position_precision:
                object.__setattr__(self, "scene", replace(self.scene, position_precision=precision))

    def _measure_subject_distance(self, index: int) -> float | None:
        """Return the distance from camera `index` to the subject point, else `subject_distance`."""
        subject = self.scene.subject
        distance = math.dist(subject.value, self.positions[index].tolist()) if subject else None
        return distance or self.subject_distance

    def _validate_shapes(self) -> None:
        count = len(self.c2w) if self.c2w.ndim else 0
        validate_camera_count(count)
        expected_shapes = {"c2w": [count, 4, 4], "intrinsics": [count, 4], "times": [count]}
        for name, expected in expected_shapes.items():
            actual = list(getattr(self, name).shape)
            if actual != expected:
                raise CameraError(f"{name} must have shape {expected}, got {actual}.")
        if self.names is not None and len(self.names) != count:
            raise CameraError(f"Got {len(self.names)} names for {count} cameras.")

    def _validate_values(self) -> None:
        values = torch.cat([self.c2w.flatten(1), self.intrinsics, self.times[:, None]], dim=1)
        self._require_all(
            values.isfinite().all(1), "contains a NaN or an infinity. Remove or re-export it."
        )
        identity = torch.eye(4, dtype=torch.float64)
        self._require_all(
            (self.c2w[:, 3] - identity[3]).abs().amax(1) < RIGID_TOLERANCE,
            "is not rigid: its last row is not 0 0 0 1. Is the matrix transposed?",
        )
        orthogonality_error = (self.rotations.mT @ self.rotations - identity[:3, :3]).abs()
        self._require_all(
            orthogonality_error.amax((1, 2)) < RIGID_TOLERANCE,
            "is not rigid: its rotation is scaled or sheared. Export the camera with a scale of 1.",
        )
        self._require_all(
            torch.linalg.det(self.rotations) > 0,
            "is not rigid: it is mirrored. Export it from a right-handed coordinate system.",
        )
        self._require_all(
            (self.intrinsics[:, :2] > 0).all(1), "must have a positive focal length (fx and fy)."
        )
        if self.subject_distance is not None:
            require_positive("subject_distance", self.subject_distance)

    def _require_all(self, is_valid: Tensor, message: str) -> None:
        """Raise `CameraError` for the first camera for which `is_valid` [N] is false."""
        if not is_valid.all():
            index = int(is_valid.logical_not().nonzero()[0])
            name = f" ({self.names[index]})" if self.names else ""
            raise CameraError(f"The camera of frame {index}{name} {message}")


def validate_camera_count(count: int) -> None:
    """Raise `CameraError` unless `count` is between 1 and `MAX_CAMERAS`."""
    if not 1 <= count <= MAX_CAMERAS:
        raise CameraError(f"Expected 1 to {MAX_CAMERAS:,} cameras, got {count:,}.")


def validate_size(size: Sequence[float]) -> Size:
    """Validate `size` and return it as two integers. Files often store them as floats."""
    if len(size) != 2 or not all(1 <= side <= MAX_IMAGE_SIDE and side % 1 == 0 for side in size):
        raise CameraError(
            f"The image size must be an integer width and height from 1 to {MAX_IMAGE_SIDE:,}, "
            f"got {tuple(size)}."
        )
    return int(size[0]), int(size[1])


def make_timestamps(frame_count: int, fps: float = DEFAULT_FPS) -> Tensor:
    """Return uniform timestamps [frame_count] in seconds, starting from zero."""
    validate_camera_count(frame_count)
    require_positive("fps", fps)
    return torch.arange(frame_count, dtype=torch.float64) / fps
