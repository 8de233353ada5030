"""Decoding of image files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageCms, ImageOps
from torch import Tensor

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
UNSUPPORTED_IMAGE_SUFFIXES = (".heic", ".heif", ".avif", ".jxl", ".exr", ".hdr", ".dpx", ".dng")

# An allowlist, because Pillow runs external programs to decode some other formats.
_PILLOW_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP")


@contextmanager
def open_image(path: Path, error_type: type[ValueError]) -> Iterator[Image.Image]:
    """Open `path` lazily. Errors in opening it, or in decoding in the block, raise `error_type`."""
    if path.suffix.lower() in UNSUPPORTED_IMAGE_SUFFIXES:
        raise error_type(
            f"{path} is in the {path.suffix[1:].upper()} format, which is not supported. Convert "
            "it to PNG or JPEG with the same stem; the camera file need not change."
        )
    try:
        with Image.open(path, formats=_PILLOW_FORMATS) as image:
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise error_type(f"{path} cannot be read as an image ({error}). Replace it.") from error


def decode_image(image: Image.Image) -> Tensor:
    """Decode `image` to sRGB uint8 [H, W, 3 or 4], applying its EXIF orientation in place."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = _quantize_grayscale(image)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    source_mode = "CMYK" if image.mode == "CMYK" else mode
    profile = image.info.get("icc_profile")
    if profile and (transform := _build_srgb_transform(profile, source_mode, mode)):
        image = transform.apply(image.convert(source_mode))
    return torch.from_numpy(np.array(image.convert(mode)))


def _quantize_grayscale(image: Image.Image) -> Image.Image:
    """Scale a 16-bit or floating-point image to 8 bits, where Pillow would clip its values."""
    values = np.asarray(image)
    white = 1 if image.mode == "F" else 2**16 - 1
    if not 0 <= values.min() <= values.max() <= white:
        raise OSError(f"its values span {values.min():g} to {values.max():g}, not 0 to {white}")
    quantized = (values * 255).round() if image.mode == "F" else values >> 8
    return Image.fromarray(quantized.astype(np.uint8))


@lru_cache(maxsize=8)
def _build_srgb_transform(
    profile: bytes, source_mode: str, target_mode: str
) -> ImageCms.ImageCmsTransform | None:
    """Return the transform for an ICC `profile`, or None if it is corrupt or for other channels.

    A grayscale profile therefore has no effect, which preserves masks and depth maps.
    """
    try:
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(BytesIO(profile), srgb, source_mode, target_mode)
    except ImageCms.PyCMSError:
        return None
