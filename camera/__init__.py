"""Cameras, trajectories, rays and camera files.

All code uses the OpenCV convention: poses are camera-to-world with x right, y down and z forward.
The center of the first pixel is (0.5, 0.5). File readers and writers convert at the boundary.

Names that need SciPy, Pillow or pydantic are imported lazily, so that the models run without them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ..media.image_ops import crop_and_resize
from .cameras import CameraError, Cameras
from .geometry.rays import plucker
from .geometry.scene_estimation import estimate_subject_distance
from .scene import Fact, Origin, SceneFacts
from .trajectory.interpolation import interpolate_cameras
from .trajectory.orbit import orbit

if TYPE_CHECKING:
    from .formats import Options, ReadResult, load, read, save
    from .images.dataset_export import save_dataset
    from .images.posed_images import load_photos
    from .images.subject_framing import frame_subject
    from .presets import move

_LAZY_MODULES = {
    "Options": ".formats",
    "ReadResult": ".formats",
    "frame_subject": ".images.subject_framing",
    "load": ".formats",
    "load_photos": ".images.posed_images",
    "move": ".presets",
    "read": ".formats",
    "save": ".formats",
    "save_dataset": ".images.dataset_export",
}

__all__ = [
    "CameraError",
    "Cameras",
    "Fact",
    "Options",
    "Origin",
    "ReadResult",
    "SceneFacts",
    "crop_and_resize",
    "estimate_subject_distance",
    "frame_subject",
    "interpolate_cameras",
    "load",
    "load_photos",
    "move",
    "orbit",
    "plucker",
    "read",
    "save",
    "save_dataset",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY_MODULES[name], __name__), name)
