"""Locates and reads the buffers, material libraries and textures that a mesh file refers to."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from PIL import Image

from ....utils.filesystem import list_directory
from ..scene import DataError

MAX_TEXTURE_SIDE = 4096

# An allowlist, because Pillow runs external programs to decode some other formats.
_TEXTURE_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "TGA", "DDS", "GIF", "PPM", "PSD")


def find_asset(mesh_path: Path, name: str) -> Path | None:
    """Return the file `name` of a mesh, trying it as written, URL-decoded, and as a base name."""
    reference = PureWindowsPath(name.strip().strip('"'))
    candidates = (reference.parts, PureWindowsPath(unquote(str(reference))).parts, [reference.name])
    return next(filter(None, (_find_file(mesh_path.parent, parts) for parts in candidates)), None)


def read_asset(mesh_path: Path, name: str) -> bytes:
    """Return the contents of the file `name` of a mesh."""
    if (path := find_asset(mesh_path, name)) is None:
        raise DataError(
            f"refers to {name}, which is missing. Put that file beside it, or remove the reference."
        )
    return path.read_bytes()


def decode_texture(data: bytes, name: str) -> Image.Image:
    """Decode an image to RGBA, at up to `MAX_TEXTURE_SIDE`. `name` identifies it in errors."""
    try:
        with Image.open(BytesIO(data), formats=_TEXTURE_FORMATS) as source:
            is_16_bit = source.mode.startswith("I;16")
            image = (source.point(lambda x: x / 257) if is_16_bit else source).convert("RGBA")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"has an unreadable texture, {name}. Use PNG or JPEG.") from error
    image.thumbnail((MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE))
    return image


def _find_file(directory: Path, parts: Sequence[str]) -> Path | None:
    """Resolve a relative path case-insensitively, as most authoring systems do."""
    path = directory
    for part in parts:
        exact = path / part
        path = exact if exact.exists() else list_directory(path).get(part.lower(), exact)
    return path if path.is_file() and not PureWindowsPath(*parts).anchor else None
