"""Saving cameras in any writable format."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ...utils.filesystem import list_directory, replace_atomically, write_atomic
from ..cameras import CameraError, Cameras
from ..scene import Y_UP, Vector
from . import nuke_chan, realestate10k, wanview_json
from .colmap import writer as colmap_writer
from .colmap.reader import is_model_file_name
from .conventions import convert_to_y_up, find_up_axis
from .gltf import writer as gltf_writer
from .nerfstudio import transforms
from .usd import writer as usd_writer


class FormatWriter(NamedTuple):
    """An output format.

    `encode(cameras, notes)` returns the bytes of a file, or of each file in a directory by name.
    It appends a message to `notes` for anything that the format cannot represent exactly.
    """

    suffix: str  # the end of the file name; empty for a directory
    encode: Callable[[Cameras, list[str]], bytes | Mapping[str, bytes]]
    up_axes: Collection[Vector] = ()  # those that other programs support in it; empty for any


WRITERS = {
    "json": FormatWriter(".json", wanview_json.encode_cameras),
    "transforms": FormatWriter("transforms.json", transforms.encode_cameras),
    "colmap": FormatWriter("", colmap_writer.encode_binary),
    "colmap-text": FormatWriter("", colmap_writer.encode_text),
    "realestate10k": FormatWriter(".txt", realestate10k.encode_cameras),
    "glb": FormatWriter(".glb", gltf_writer.encode_binary, [Y_UP]),
    "gltf": FormatWriter(".gltf", gltf_writer.encode_text, [Y_UP]),
    "chan": FormatWriter(".chan", nuke_chan.encode_cameras, [Y_UP]),
    "usda": FormatWriter(".usda", usd_writer.encode_cameras, usd_writer.UP_AXES_BY_TOKEN.values()),
}

_MAX_EMPTY_POINTS_BYTES = 256  # a points3D file without points contains at most a header


def save(
    cameras: Cameras,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    overwrite: bool = True,
    upright: bool = False,
) -> tuple[str, ...]:
    """Write `cameras` in their own world frame, and return notes on what the format changed.

    `format` is a key of `WRITERS`, and defaults to `infer_format(path)`. A COLMAP model that
    contains more than cameras is never replaced, even with `overwrite`. `upright` rotates a world
    whose up axis the format does not support, so that y is up.
    """
    output_path = Path(path)
    format = format or infer_format(output_path)
    writer = get_writer(format)
    notes: list[str] = []
    if upright and writer.up_axes and find_up_axis(cameras) not in writer.up_axes:
        cameras = convert_to_y_up(cameras)
        notes.append("The world was rotated so that y is up.")
    encoded = writer.encode(cameras, notes)
    if isinstance(encoded, bytes):
        data_by_path = {output_path: encoded}
    else:
        _require_no_reconstruction(output_path, encoded.keys())
        data_by_path = {output_path / name: data for name, data in encoded.items()}
    if not overwrite and (existing := next(filter(os.path.lexists, data_by_path), None)):
        raise CameraError(f"{existing} already exists. Use another name, or allow overwriting.")
    with ExitStack() as stack:  # no file is replaced until all have been written
        for file_path, data in data_by_path.items():
            write_atomic(stack.enter_context(replace_atomically(file_path)), data)
    return tuple(notes)


def get_writer(format: str) -> FormatWriter:
    """Return the entry of `WRITERS` for `format`, which may be any text."""
    if format not in WRITERS:
        raise CameraError(f"format must be one of {', '.join(WRITERS)}, got {format!r}.")
    return WRITERS[format]


def infer_format(path: Path) -> str:
    """Return the key of `WRITERS` for the suffix of `path`.

    A directory is a binary COLMAP model, and a .json with "transforms" in its name is that format.
    """
    suffix = path.suffix.lower()
    if path.is_dir() or not suffix:
        return "colmap"
    if suffix == ".json" and "transforms" in path.stem.lower():
        return "transforms"
    if suffix == ".usd":  # may hold text or binary data
        return "usda"
    for name, writer in WRITERS.items():
        if writer.suffix == suffix:
            return name
    suffixes = ", ".join(writer.suffix for writer in WRITERS.values() if writer.suffix)
    raise CameraError(
        f"WanView does not write {suffix}. Specify a directory, or a name that ends in {suffixes}."
    )


def _require_no_reconstruction(directory: Path, output_names: Collection[str]) -> None:
    """Reject a `directory` that contains a COLMAP reconstruction.

    Its points would be lost, and the files not in `output_names` would contradict the new ones.
    """
    for path in filter(is_model_file_name, list_directory(directory).values()):
        has_points = (
            path.stem.lower() == "points3d" and path.stat().st_size > _MAX_EMPTY_POINTS_BYTES
        )
        if has_points or path.name not in output_names:
            raise CameraError(
                f"{directory} contains another model's {path.name}. Use a new directory."
            )
