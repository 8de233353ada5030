"""Reads the diffuse color, emission and opacity of Wavefront MTL materials."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from .mesh_assets import decode_texture, find_asset, read_asset
from .mesh_primitive import MeshPrimitive, TextureMap, WrapMode

_MAP_KEYWORDS = ("map_kd", "map_ke", "map_d")
_MAP_OPTION = re.compile(
    r"-(blend[uv]|cc|clamp|imfchan|type|colorspace) +(\S+) +"
    r"|-([ost]|mm|bm|boost|texres)((?: +[-+]?[\d.]+(?:[eE][-+]?\d+)?){1,3}) +"
)


class ObjMaterialLibrary:
    """The materials of an OBJ file, from the arguments of all its `mtllib` statements."""

    def __init__(self, mesh_path: Path, libraries: Iterable[str]) -> None:
        self._mesh_path = mesh_path
        self._library_names = [
            name
            for argument in dict.fromkeys(libraries)
            for name in ([argument] if find_asset(mesh_path, argument) else argument.split())
        ]
        self._materials: dict[str, dict[str, str]] = {}
        self._get_image = cache(self._read_image)

    def load_materials(self) -> None:
        """Parse every library. A missing one raises `DataError`."""
        for library_name in self._library_names:
            self._parse_library(library_name)

    def find_files(self) -> list[Path]:
        """Return the libraries and textures that exist."""
        for library_name in self._library_names:
            if find_asset(self._mesh_path, library_name):
                self._parse_library(library_name)
        maps = (entry.get(key) for entry in self._materials.values() for key in _MAP_KEYWORDS)
        names = dict.fromkeys([*self._library_names, *(_parse_map(m)[0] for m in maps if m)])
        return list(filter(None, (find_asset(self._mesh_path, name) for name in names)))

    def apply_material(
        self, primitive: MeshPrimitive, name: str, uv: np.ndarray, has_vertex_colors: bool
    ) -> MeshPrimitive:
        """Return `primitive` with the material `name`. `uv` [V, 2] starts at the bottom left."""
        material = self._materials.get(name, {})
        base_map, emission_map, opacity_map = (
            self._read_texture_map(material.get(keyword), uv) for keyword in _MAP_KEYWORDS
        )
        colors = primitive.colors.copy()
        if base_map:
            colors[:, :3] = 1  # exporters write an arbitrary Kd with a texture, often black
        elif "kd" in material and not has_vertex_colors:
            colors[:, :3] = _parse_color(material["kd"])
        colors[:, 3] = float(material.get("d", "1").split()[-1])
        emission = (1, 1, 1) if emission_map else _parse_color(material.get("ke", "0"))
        return replace(
            primitive,
            colors=colors,
            base_map=_merge_opacity(base_map, opacity_map) if opacity_map else base_map,
            emission=emission,
            emission_map=emission_map,
            alpha_mode="BLEND" if opacity_map or colors[0, 3] < 1 else "OPAQUE",
        )

    def _parse_library(self, library_name: str) -> None:
        material: dict[str, str] = {}
        for keyword, argument in iterate_statements(read_asset(self._mesh_path, library_name)):
            if keyword == "newmtl":
                material = self._materials[argument] = {}
            elif argument:
                material[keyword] = argument

    def _read_texture_map(self, argument: str | None, uv: np.ndarray) -> TextureMap | None:
        if argument is None:
            return None
        name, options = _parse_map(argument)
        scale = np.array([*options.get("s", ()), 1, 1][:2], float)
        offset = np.array([*options.get("o", ()), 0, 0][:2], float)
        wrap_mode: WrapMode = "clamp" if options.get("clamp") == ["on"] else "repeat"
        top_left_uv = (uv * scale + offset) * [1, -1] + [0, 1]
        return TextureMap(self._get_image(name), top_left_uv, (wrap_mode, wrap_mode))

    def _read_image(self, name: str) -> Image.Image:
        return decode_texture(read_asset(self._mesh_path, name), name)


def iterate_statements(data: bytes) -> Iterator[tuple[str, str]]:
    """Yield the lowercase keyword and the argument text of each line of an OBJ or MTL file."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    for line in re.sub(r"\\\r?\n", " ", text).replace("\t", " ").splitlines():
        keyword, _, argument = line.strip().partition(" ")
        yield keyword.lower(), argument.strip()


def _parse_map(argument: str) -> tuple[str, dict[str, list[str]]]:
    """Split the argument of a statement such as `map_Kd` into its file name and its options."""
    options = {}
    while match := _MAP_OPTION.match(argument):
        options[match[1] or match[3]] = (match[2] or match[4]).split()
        argument = argument[match.end() :]
    return argument, options


def _parse_color(argument: str) -> tuple[float, ...]:
    """Parse one gray value or three RGB values."""
    return tuple(map(float, (argument.partition("#")[0].split() * 3)[:3]))


def _merge_opacity(base_map: TextureMap | None, opacity_map: TextureMap) -> TextureMap:
    """Use the alpha of `opacity_map`, or its luminance if it is opaque, as that of `base_map`."""
    if base_map and base_map.image is opacity_map.image:
        return base_map
    alpha = opacity_map.image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        alpha = opacity_map.image.convert("L")
    image = base_map.image.copy() if base_map else Image.new("RGBA", alpha.size, "white")
    image.putalpha(alpha.resize(image.size))
    return replace(base_map or opacity_map, image=image)
