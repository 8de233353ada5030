"""A shot: any number of reference views, and the requested cameras and times."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from ..camera.cameras import Cameras
from ..camera.geometry.poses import compute_pose_distances
from ..camera.scene import Origin, SceneFacts
from ..utils.types import Size
from .errors import ShotError

MAX_RENDER_SIDE = 4096  # pixels
MAX_SHOT_FRAMES = 4096  # for the target, and for all views together
MAX_SHOT_PIXELS = 4_000_000_000  # likewise; 48 GB as float32 RGB
MAX_WINDOW_TOKENS = 1_000_000  # 720p at 81 frames has 75,600

POSE_TOLERANCE = 2e-3  # radians plus subject distances: about one pixel at 480p
_INTRINSICS_TOLERANCE = 5e-3  # as a fraction of the image's longer side


@dataclass(frozen=True, eq=False)
class View:
    """Reference images: stills of one instant, or a clip."""

    frames: Tensor  # [N, H, W, 3 or 4] in [0, 1], of any size; alpha is composited over white
    cameras: Cameras | None = None  # None: the target's first pose and intrinsics
    clip: bool = False
    start: float = 0.0  # seconds after the target's first frame; may be negative
    fps: float | None = None  # of a clip; None: its cameras' timestamps, else the target's rate
    # [N, H, W]: z in the cameras' units, or in subject distances without cameras; 0 if unknown.
    depth: Tensor | None = None
    mask: Tensor | None = None  # [N, H, W] in [0, 1]: 1 on the subject
    times: Tensor | None = None  # [N] seconds, for a variable frame rate; overrides `fps`
    source_size: Size | None = None  # of the video that a render of this clip is conformed to

    def __post_init__(self) -> None:
        shape = list(self.frames.shape)
        if len(shape) != 4 or shape[3] not in (3, 4) or 0 in shape:
            raise ShotError(f"A view's frames must be [N, H, W, 3 or 4], got {shape}.")
        if not self.frames.is_floating_point():
            raise ShotError(f"A view's frames must be floats from 0 to 1, got {self.frames.dtype}.")
        # The sum allocates no mask, but it can overflow.
        if not (self.frames.sum().isfinite() or self.frames.isfinite().all()):
            raise ShotError("A view's frames contain a NaN or an infinity. Load the images again.")
        if not math.isfinite(self.start):
            raise ShotError(f"A view's start time must be finite, got {self.start}.")
        if self.cameras is not None:
            _validate_view_cameras(self.cameras, image_count=shape[0], size=(shape[2], shape[1]))
        if self.times is not None and list(self.times.shape) != shape[:1]:
            raise ShotError(f"A view's times must be {shape[:1]}, got {list(self.times.shape)}.")
        _validate_pixel_map("depth", self.depth, shape[:3], max_value=math.inf)
        _validate_pixel_map("mask", self.mask, shape[:3], max_value=1)


@dataclass(frozen=True, eq=False)
class Shot:
    """A render request. Time 0 is the target's earliest frame."""

    target: Cameras
    views: tuple[View, ...] = ()
    stills: bool = False  # the targets are separate images of one instant, not a clip
    subject_distance: float | None = None  # None: taken from the cameras
    normals: bool = True  # if the family renders them
    filmed: bool = False  # a training example: the cameras are ground truth, not a request


@dataclass(frozen=True, eq=False)
class ResolvedView:
    """A view at the target's size, with a camera and a timestamp for every frame."""

    frames: Tensor  # [N, H, W, 3]
    cameras: Cameras
    clip: bool
    depth: Tensor | None = None  # [N, H, W]: z in the cameras' units; 0 where unknown
    mask: Tensor | None = None  # [N, H, W] in [0, 1]: 1 on the subject

    def __getitem__(self, index: slice | Sequence[int] | Tensor) -> "ResolvedView":
        depth, mask = (None if part is None else part[index] for part in (self.depth, self.mask))
        return ResolvedView(self.frames[index], self.cameras[index], self.clip, depth, mask)


@dataclass(frozen=True, eq=False)
class ResolvedShot:
    """A shot with every default filled in, at one image size and on one time axis."""

    target: Cameras  # every frame that is denoised, in the user's world coordinates
    views: tuple[ResolvedView, ...]
    stills: bool
    subject_distance: float
    normals: bool
    output_indices: tuple[int, ...]  # the frames of `target` that the user requested
    is_ground_truth: bool = False
    scene: SceneFacts = field(default_factory=SceneFacts)  # of the output cameras
    notes: tuple[str, ...] = ()  # each change to the request, for the report
    source_indices: tuple[
        int, ...
    ] = ()  # the source frame that each target frame shows, if retimed

    @property
    def reference_camera(self) -> Cameras:
        """The origin of normalized poses: the first view's camera, else the first target."""
        return (self.views[0].cameras if self.views else self.target)[0]

    @property
    def output_cameras(self) -> Cameras:
        """The cameras of the requested frames."""
        cameras = self.target[list(self.output_indices)]
        distance = None if self.scene.subject else self.subject_distance
        return replace(cameras, subject_distance=distance, scene=self.scene)

    def normalize_cameras(self, cameras: Cameras, subject_distance: float) -> Cameras:
        """Express `cameras` relative to the reference camera, scaled to `subject_distance`."""
        factor = subject_distance / self.subject_distance
        return cameras.relative_to(self.reference_camera).scale(factor)

    def concatenate_views(self) -> ResolvedView:
        """Return every reference image as one view of stills."""
        frames = torch.cat([view.frames for view in self.views])
        cameras = Cameras.concatenate([view.cameras for view in self.views])
        depth = _concatenate_pixel_maps([view.depth for view in self.views], self.views)
        mask = _concatenate_pixel_maps([view.mask for view in self.views], self.views)
        return ResolvedView(frames, cameras, clip=False, depth=depth, mask=mask)

    def find_frame_indices(self, cameras: Cameras) -> list[int | None]:
        """Return for each camera the first target frame with its pose and intrinsics, or None."""
        matches = match_poses(cameras, self.target, self.subject_distance)
        matches &= match_intrinsics(cameras, self.target)
        has_match, indices = matches.max(dim=1)
        pairs = zip(has_match.tolist(), indices.tolist(), strict=True)
        return [index if is_matched else None for is_matched, index in pairs]


def match_poses(first: Cameras, second: Cameras, subject_distance: float) -> Tensor:
    """Return a mask [N, M] of the camera pairs whose poses agree to about one pixel."""
    return compute_pose_distances(first, second, subject_distance) < POSE_TOLERANCE


def match_intrinsics(first: Cameras, second: Cameras) -> Tensor:
    """Return a mask [N, M] of the camera pairs whose intrinsics agree."""
    differences = torch.cdist(first.intrinsics, second.intrinsics, p=math.inf)
    return differences < _INTRINSICS_TOLERANCE * max(first.size)


def _validate_view_cameras(cameras: Cameras, image_count: int, size: Size) -> None:
    if len(cameras) != image_count:
        raise ShotError(
            f"The view has {image_count} images but {len(cameras)} cameras. Connect one camera for "
            "each image, in the same order (Load Cameras can select them). For a video, use Clip, "
            "which matches a track to its frames."
        )
    if cameras.scene.size_origin is Origin.DEFAULT:
        return
    width, height = size
    camera_width, camera_height = cameras.size
    tolerance = 1.5 / min(*size, *cameras.size)
    if abs(width * camera_height / (height * camera_width) - 1) > tolerance:
        raise ShotError(
            f"The view's images are {width}x{height} but its cameras are for "
            f"{camera_width}x{camera_height}, another aspect ratio. For tracked cameras, use the "
            "uncropped, unrotated images. For a camera of a move, crop the images to its aspect "
            "ratio, or leave the move's width and height at 0."
        )


def _validate_pixel_map(
    name: str, values: Tensor | None, expected_shape: list[int], max_value: float
) -> None:
    if values is None:
        return
    if list(values.shape) != expected_shape:
        raise ShotError(
            f"The view's {name} has shape {list(values.shape)}, but its frames are [N, H, W] = "
            f"{expected_shape}. Use one {name} map of the same size for each image."
        )
    low, high = (float(value) for value in values.aminmax())
    if not (0 <= low <= high <= max_value and math.isfinite(high)):
        raise ShotError(
            f"The view's {name} ranges from {low:g} to {high:g}, but must be finite and within "
            f"[0, {max_value:g}]. Set invalid pixels to 0."
        )


def _concatenate_pixel_maps(
    maps: Sequence[Tensor | None], views: Sequence[ResolvedView]
) -> Tensor | None:
    """Concatenate each view's map [N, H, W], with zeros for a view that has none."""
    if all(values is None for values in maps):
        return None
    pairs = zip(maps, views, strict=True)
    return torch.cat([view.frames[..., 0] * 0 if part is None else part for part, view in pairs])
