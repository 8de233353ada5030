"""Encoding cameras as a COLMAP model with PINHOLE cameras and no observations."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from ....utils.filesystem import get_natural_sort_key
from ...cameras import CameraError, Cameras
from ...geometry.poses import invert_rigid, to_float64
from ..conventions import get_image_names
from .records import (
    CAMERA_STRUCT,
    COUNT_STRUCT,
    IMAGE_STRUCT,
    PARAMETER_COUNT_BY_MODEL,
    POINT_STRUCT,
    ColmapCamera,
    ColmapImage,
)

_MODEL = "PINHOLE"
_MODEL_ID = list(PARAMETER_COUNT_BY_MODEL).index(_MODEL)


class PointCloud(NamedTuple):
    """Colored points in world coordinates."""

    positions: Tensor  # [P, 3]
    colors: Tensor  # [P, 3] uint8


def encode_binary(
    cameras: Cameras, notes: list[str], point_cloud: PointCloud | None = None
) -> dict[str, bytes]:
    """Return the contents of cameras.bin, images.bin and points3D.bin by file name."""
    colmap_cameras, images = _build_records(cameras, notes)
    if invalid_names := [image.name for image in images if "\0" in image.name]:
        raise CameraError(
            f"The image name {invalid_names[0]!r} contains a null character. Rename it."
        )
    records_by_file = {
        "cameras.bin": [
            CAMERA_STRUCT.pack(camera.id, _MODEL_ID, *camera.size)
            + struct.pack("<4d", *camera.parameters)
            for camera in colmap_cameras
        ],
        "images.bin": [
            IMAGE_STRUCT.pack(image_id, *image.pose, image.camera_id)
            + image.name.encode()
            + b"\0"
            + COUNT_STRUCT.pack(0)
            for image_id, image in enumerate(images, start=1)
        ],
        "points3D.bin": _pack_points(point_cloud) if point_cloud else [],
    }
    return {
        name: COUNT_STRUCT.pack(len(records)) + b"".join(records)
        for name, records in records_by_file.items()
    }


def encode_text(cameras: Cameras, notes: list[str]) -> dict[str, bytes]:
    """Return the contents of cameras.txt, images.txt and points3D.txt by file name."""
    colmap_cameras, images = _build_records(cameras, notes)
    if invalid_names := [image.name for image in images if image.name.split() != [image.name]]:
        raise CameraError(
            f"The image name {invalid_names[0]!r} contains whitespace, where COLMAP truncates "
            "names in a text model. Save a binary model."
        )
    camera_lines = (
        _format_line([camera.id, camera.model, *camera.size, *camera.parameters])
        for camera in colmap_cameras
    )
    image_lines = (
        _format_line([image_id, *image.pose, image.camera_id, image.name]) + "\n"
        for image_id, image in enumerate(images, start=1)
    )
    lines_by_file = {
        "cameras.txt": ["# CAMERA_ID MODEL WIDTH HEIGHT FX FY CX CY\n", *camera_lines],
        "images.txt": [
            "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of observations\n",
            f"# Number of images: {len(images)}\n",
            *image_lines,
        ],
        "points3D.txt": ["# POINT3D_ID X Y Z R G B ERROR TRACK\n"],
    }
    return {name: "".join(lines).encode() for name, lines in lines_by_file.items()}


def _build_records(
    cameras: Cameras, notes: list[str]
) -> tuple[list[ColmapCamera], list[ColmapImage]]:
    """Return one camera record per distinct set of intrinsics, and one image record per pose."""
    names = get_image_names(cameras)
    if list(names) != sorted(names, key=get_natural_sort_key):
        notes.append("A COLMAP model is unordered, so its images will be read in name order.")
    w2c = invert_rigid(cameras.c2w)
    xyzw = to_float64(Rotation.from_matrix(w2c[:, :3, :3].numpy()).as_quat())
    poses = torch.cat([xyzw.roll(1, dims=1), w2c[:, :3, 3]], dim=1).tolist()
    ids_by_intrinsics: dict[tuple[float, ...], int] = {}
    camera_ids = [
        ids_by_intrinsics.setdefault(tuple(intrinsics), len(ids_by_intrinsics) + 1)
        for intrinsics in cameras.intrinsics.tolist()
    ]
    colmap_cameras = [
        ColmapCamera(camera_id, _MODEL, cameras.size, intrinsics)
        for intrinsics, camera_id in ids_by_intrinsics.items()
    ]
    return colmap_cameras, list(map(ColmapImage, names, camera_ids, poses))


def _pack_points(point_cloud: PointCloud) -> list[bytes]:
    """Return one binary record per point, with a zero error and an empty track."""
    points = zip(point_cloud.positions.tolist(), point_cloud.colors.tolist(), strict=True)
    return [
        POINT_STRUCT.pack(point_id, *position, *color, 0, 0)
        for point_id, (position, color) in enumerate(points, start=1)
    ]


def _format_line(fields: Iterable[object]) -> str:
    return " ".join(map(str, fields)) + "\n"
