"""Loads GLB, glTF and OBJ files as triangle meshes that are normalized to a bounding sphere."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from ....camera import CameraError
from ..scene import DataError
from .gltf_meshes import find_gltf_assets, read_gltf_primitives
from .mesh_primitive import MeshPrimitive
from .obj_meshes import find_obj_assets, read_obj_primitives

MESH_SUFFIXES = (".glb", ".gltf", ".obj")
BOUNDING_RADIUS = 1.25  # at 1.35, the sphere would touch the image border in an orbit
MAX_MESH_FILE_BYTES = 2 * 2**30
MAX_TRIANGLES = 20_000_000

UpAxis = Literal["y", "z"]

_ROTATIONS_TO_Z_UP = {"y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), "z": np.eye(3)}


def load_mesh(path: Path, up: UpAxis = "y") -> list[MeshPrimitive]:
    """Load a mesh with z up, center its bounding box, and scale it to `BOUNDING_RADIUS`."""
    if (file_bytes := path.stat().st_size) > MAX_MESH_FILE_BYTES:
        raise DataError(
            f"{path} is {file_bytes / 2**30:.1f} GiB, which exceeds the limit of "
            f"{MAX_MESH_FILE_BYTES // 2**30} GiB. Simplify the mesh."
        )
    read_primitives = read_obj_primitives if _is_obj_file(path) else read_gltf_primitives
    with _convert_read_errors(path):
        primitives = _collect_primitives(read_primitives(path))
    points = np.concatenate(
        [primitive.positions[np.unique(primitive.faces)] for primitive in primitives]
    )
    center = (points.min(0) + points.max(0)) / 2
    radius = np.linalg.norm(points - center, axis=1).max()
    if not np.isfinite(radius):
        raise DataError(f"{path} has a vertex that is not finite. Fix the mesh.")
    if radius == 0:
        raise DataError(f"{path} has zero extent. Fix the mesh.")
    rotation = _ROTATIONS_TO_Z_UP[up]
    return [
        replace(
            primitive,
            positions=(primitive.positions - center) @ rotation.T * (BOUNDING_RADIUS / radius),
            normals=primitive.normals @ rotation.T,
        )
        for primitive in primitives
    ]


def find_mesh_assets(path: Path) -> list[Path]:
    """Return the existing buffers, material libraries and textures of the mesh file at `path`."""
    with _convert_read_errors(path):
        return find_obj_assets(path) if _is_obj_file(path) else find_gltf_assets(path)


def _is_obj_file(path: Path) -> bool:
    return path.suffix.lower() == ".obj"


@contextmanager
def _convert_read_errors(path: Path) -> Iterator[None]:
    """Re-raise the errors of a mesh reader as a `DataError` that starts with `path`."""
    try:
        yield
    except DataError as error:  # the readers' messages are written to follow the path
        raise DataError(f"{path} {error}") from error
    except CameraError as error:
        raise DataError(f"{path}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise DataError(f"{path} is corrupt ({error!r}). Export it again.") from error


def _collect_primitives(source: Iterable[MeshPrimitive]) -> list[MeshPrimitive]:
    """Validate the primitives that have faces, and stop reading beyond `MAX_TRIANGLES`."""
    primitives = []
    triangle_count = 0
    for primitive in source:
        triangle_count += len(primitive.faces)
        if triangle_count > MAX_TRIANGLES:
            break
        if len(primitive.faces):
            _validate_primitive(primitive)
            primitives.append(primitive)
    if not 0 < triangle_count <= MAX_TRIANGLES:
        qualifier = " or more" if triangle_count else ""
        raise DataError(
            f"has {triangle_count:,} triangles{qualifier}. Export a mesh of 1 to {MAX_TRIANGLES:,}."
        )
    return primitives


def _validate_primitive(primitive: MeshPrimitive) -> None:
    vertex_count = len(primitive.positions)
    if primitive.faces.min() < 0 or primitive.faces.max() >= vertex_count:
        raise DataError(f"has a face index outside its {vertex_count:,} vertices. Export it again.")
    texture_maps = filter(None, (primitive.base_map, primitive.emission_map))
    attributes = (primitive.normals, primitive.colors, *(texture.uv for texture in texture_maps))
    if any(len(values) != vertex_count for values in attributes) or len(primitive.emission) != 3:
        raise DataError("has an attribute with the wrong number of elements. Export it again.")
