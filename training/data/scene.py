"""The in-memory types that every data source provides to training and evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from ...camera import Cameras


class DataError(ValueError):
    """Invalid input data. The message names the file and the remedy."""


@dataclass(frozen=True, eq=False)
class FrameBatch:
    """Decoded frames of one clip."""

    rgb: Tensor  # [N, H, W, 3] float32 in [0, 1], composited over white if there is alpha
    alpha: Tensor | None = None  # [N, H, W] in [0, 1]
    normals: Tensor | None = None  # [N, H, W, 3] world-space unit vectors; zero on the background


@dataclass(frozen=True, eq=False)
class Clip:
    """An ordered sequence of posed frames: a video, a rendered orbit or a capture's images."""

    name: str
    cameras: Cameras  # in the scene's world coordinates and time base
    read: Callable[[Sequence[int]], FrameBatch]  # frame indices to frames of `cameras.size`


@dataclass(frozen=True, eq=False)
class Scene:
    """Clips that share a world coordinate system and a time base."""

    name: str
    clips: tuple[Clip, ...]
    static: bool  # nothing moves, so every frame is valid at every time
    subject_distance: float  # in the units of the cameras
    version: str  # changes whenever the images or cameras change
    caption: str = ""
    metric: bool = False  # camera positions are in meters
