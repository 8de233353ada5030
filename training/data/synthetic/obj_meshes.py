"""Reads the polygons of a Wavefront OBJ file as triangles."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from ..scene import DataError
from .mesh_primitive import DEFAULT_COLOR, MeshPrimitive
from .obj_materials import ObjMaterialLibrary, iterate_statements
from .triangulation import triangulate_polygons

_GAMMA = 2.2  # scanners write sRGB vertex colors
_COLUMN_COUNTS = {"v": 6, "vt": 2, "vn": 3}  # in the order of a face corner's indices


def read_obj_primitives(path: Path) -> Iterator[MeshPrimitive]:
    """Yield a primitive for each material."""
    parser = _ObjParser(path)
    library = ObjMaterialLibrary(path, parser.libraries)
    library.load_materials()
    vertices, uv, normals = (
        np.reshape(parser.tables[keyword], (-1, count)) for keyword, count in _COLUMN_COUNTS.items()
    )
    color_scale = 255 if (vertices[:, 3:] > 2).any() else 1
    for name, polygons in parser.polygons.items():
        corners = np.concatenate(
            [_triangulate(*item, vertices[:, :3]) for item in polygons.items()]
        )
        first_indices, inverse = trimesh.grouping.unique_rows(corners)
        vertex_indices, uv_indices, normal_indices = corners[first_indices].T
        vertex_colors = (vertices[vertex_indices, 3:] / color_scale).clip(0) ** _GAMMA
        colors = np.tile(DEFAULT_COLOR, (len(vertex_indices), 1))
        has_color = ~np.isnan(vertex_colors).any(axis=1)
        colors[has_color, :3] = vertex_colors[has_color]
        primitive = MeshPrimitive(
            positions=vertices[vertex_indices, :3],
            normals=trimesh.unitize(np.nan_to_num(normals[normal_indices])),
            faces=inverse.reshape(-1, 3),
            colors=colors,
        )
        yield library.apply_material(
            primitive, name, np.nan_to_num(uv[uv_indices]), has_color.any()
        )


def find_obj_assets(path: Path) -> list[Path]:
    """Return the existing material libraries and textures that the file at `path` refers to."""
    statements = iterate_statements(path.read_bytes())
    libraries = (argument for keyword, argument in statements if keyword == "mtllib")
    return ObjMaterialLibrary(path, libraries).find_files()


class _ObjParser:
    """The flattened vertex tables and faces of an OBJ file. Absent values are NaN."""

    def __init__(self, path: Path) -> None:
        # Row 0 is for corners without that attribute, since OBJ indices start at 1.
        self.tables = {key: array("d", [np.nan] * count) for key, count in _COLUMN_COUNTS.items()}
        # By material and corner count: the three table indices of each corner.
        self.polygons: dict[str, dict[int, array[int]]] = defaultdict(dict)
        self.libraries: list[str] = []
        material = ""
        for keyword, argument in iterate_statements(path.read_bytes()):
            if keyword in self.tables:
                self._add_row(keyword, argument.partition("#")[0].split())
            elif keyword == "f":
                self._add_polygon(material, argument.partition("#")[0].split())
            elif keyword == "usemtl":
                material = argument
            elif keyword == "mtllib":
                self.libraries.append(argument)
            elif keyword == "surf":
                raise DataError("has a free-form surface (surf). Export it as polygons.")

    def _add_row(self, keyword: str, fields: list[str]) -> None:
        count = _COLUMN_COUNTS[keyword]
        self.tables[keyword].extend([*map(float, fields), *[np.nan] * count][:count])

    def _add_polygon(self, material: str, corners: list[str]) -> None:
        if len(corners) < 3:
            return
        indices = self.polygons[material].setdefault(len(corners), array("q"))
        for corner in corners:
            for keyword, field in zip(_COLUMN_COUNTS, f"{corner}//".split("/"), strict=False):
                index = int(field or 0)
                if index < 0:  # relative to the rows so far
                    index += len(self.tables[keyword]) // _COLUMN_COUNTS[keyword]
                indices.append(index)


def _triangulate(corner_count: int, indices: "array[int]", positions: np.ndarray) -> np.ndarray:
    """Return the table indices [3F, 3] of the triangles of polygons with `corner_count` corners."""
    polygons = np.reshape(indices, (-1, corner_count, 3))
    vertex_indices = polygons[..., 0]
    if polygons.min() < 0 or vertex_indices.min() < 1 or vertex_indices.max() >= len(positions):
        raise DataError(
            f"has a face index outside its {len(positions) - 1:,} vertices. Export it again."
        )
    triangles = triangulate_polygons(positions[vertex_indices])
    return polygons[np.arange(len(polygons))[:, None, None], triangles].reshape(-1, 3)
