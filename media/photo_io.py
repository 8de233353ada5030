"""Decoding of a photo at a limited size, with the focal length from its EXIF tags."""

import math
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import ExifTags, Image
from torch import Tensor

from .image_io import decode_image, open_image
from .image_ops import limit_area

_FULL_FRAME_WIDTH_MM = 36.0
_MILLIMETERS_BY_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
_PLAUSIBLE_FOCAL_LENGTHS_MM = (5, 3000)


class DecodedPhoto(NamedTuple):
    """An upright photo and its lens."""

    image: Tensor  # [H, W, 3 or 4] in [0, 1]
    focal_length: float | None  # millimeters on a full-frame sensor, if EXIF gives it


def read_photo(path: Path, max_pixels: float, error_type: type[ValueError]) -> DecodedPhoto:
    """Decode `path` upright, at no more than about `max_pixels`."""
    with open_image(path, error_type) as image:
        focal_length = _read_focal_length(image)
        image.draft(None, limit_area(image.size, max_pixels))  # a JPEG decodes at a reduced scale
        upright = Image.fromarray(decode_image(image).numpy())
    reduced = upright.resize(limit_area(upright.size, max_pixels), Image.Resampling.LANCZOS)
    return DecodedPhoto(torch.from_numpy(np.array(reduced)) / 255, focal_length)


def _read_focal_length(image: Image.Image) -> float | None:
    """Return the 35 mm equivalent focal length, or derive it from the sensor's pixel pitch."""
    names = ExifTags.Base
    tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    focal_length = _get_number(tags, names.FocalLengthIn35mmFilm)
    if not focal_length:
        unit = _MILLIMETERS_BY_RESOLUTION_UNIT.get(tags.get(names.FocalPlaneResolutionUnit, 2))
        pixels_per_mm = _get_number(tags, names.FocalPlaneXResolution) / (unit or math.inf)
        recorded_sides = [
            _get_number(tags, names.ExifImageWidth),
            _get_number(tags, names.ExifImageHeight),
        ]
        focal_pixels = _get_number(tags, names.FocalLength) * pixels_per_mm
        focal_length = (
            focal_pixels / (max(recorded_sides) or max(image.size)) * _FULL_FRAME_WIDTH_MM
        )
    minimum, maximum = _PLAUSIBLE_FOCAL_LENGTHS_MM
    return focal_length if minimum <= focal_length <= maximum else None


def _get_number(tags: dict[int, Any], tag: int) -> float:
    """Return the value of `tag`, or 0 if it is absent or not a number."""
    value = tags.get(tag)
    return float(value) if isinstance(value, Real) else 0.0
