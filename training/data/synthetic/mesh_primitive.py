"""The triangle data that the mesh readers produce and the renderer draws."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

DEFAULT_COLOR = (0.5, 0.5, 0.5, 1.0)  # white would be invisible on the white background

WrapMode = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True, eq=False)
class TextureMap:
    """An image, and how a primitive samples it."""

    image: Image.Image  # RGBA, with sRGB color
    uv: np.ndarray  # [V, 2] with the origin at the top left of the image
    wrap_modes: tuple[WrapMode, WrapMode] = ("repeat", "repeat")
    magnify_nearest: bool = False


@dataclass(frozen=True, eq=False)
class MeshPrimitive:
    """Triangles that share one material."""

    positions: np.ndarray  # [V, 3]
    normals: np.ndarray  # [V, 3]; zero if the file has none, which selects flat shading
    faces: np.ndarray  # [F, 3], counterclockwise from the front
    colors: np.ndarray  # [V, 4] linear RGBA, multiplied with `base_map`
    base_map: TextureMap | None = None
    emission: tuple[float, ...] = (0, 0, 0)  # linear RGB, multiplied with `emission_map`
    emission_map: TextureMap | None = None
    alpha_mode: str = "OPAQUE"  # glTF's OPAQUE, MASK or BLEND
    alpha_cutoff: float = 0.5
    double_sided: bool = True
