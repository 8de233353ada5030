"""Reads the base color, emission and alpha mode of glTF materials."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ....camera.formats.gltf.container import GltfBuffers
from ..scene import DataError
from .mesh_assets import decode_texture
from .mesh_primitive import DEFAULT_COLOR, MeshPrimitive, TextureMap, WrapMode

JsonObject = Mapping[str, Any]

_WRAP_MODES: dict[int | None, WrapMode] = {33071: "clamp", 33648: "mirror"}
_NEAREST_FILTER = 9728


class GltfMaterialReader:
    """Applies the materials of one glTF `document`, decoding each image once."""

    def __init__(self, document: JsonObject, buffers: GltfBuffers) -> None:
        self._document = document
        self._buffers = buffers
        self._get_image = cache(self._read_image)

    def apply_material(self, primitive: MeshPrimitive, source: JsonObject) -> MeshPrimitive:
        """Return `primitive` with the material and vertex colors of the glTF primitive `source`."""
        attributes = source["attributes"]
        colors = self._read_vertex_colors(attributes, len(primitive.positions))
        if "material" not in source:
            factor = 1 if "COLOR_0" in attributes else np.array(DEFAULT_COLOR)
            return replace(primitive, colors=colors * factor)
        material = self._document["materials"][source["material"]]
        factor, texture_info = _get_base_color(material)
        strength = get_extension(material, "KHR_materials_emissive_strength")
        emission = np.array(material.get("emissiveFactor", (0, 0, 0)), float)
        emission_info = material.get("emissiveTexture") if emission.any() else None
        return replace(
            primitive,
            colors=colors * factor,
            base_map=self._read_texture_map(texture_info, attributes),
            emission=tuple(emission * strength.get("emissiveStrength", 1)),
            emission_map=self._read_texture_map(emission_info, attributes),
            alpha_mode=material.get("alphaMode", "OPAQUE"),
            alpha_cutoff=float(material.get("alphaCutoff", 0.5)),
            double_sided=bool(material.get("doubleSided")),
        )

    def _read_vertex_colors(self, attributes: JsonObject, vertex_count: int) -> np.ndarray:
        """Return RGBA [V, 4], which is white if the primitive has no vertex colors."""
        colors = np.ones((vertex_count, 4))
        if (index := attributes.get("COLOR_0")) is not None:
            channel_count = 3 if self._document["accessors"][index]["type"] == "VEC3" else 4
            colors[:, :channel_count] = self._buffers.read_accessor(index, channel_count)
        return colors

    def _read_texture_map(
        self, info: JsonObject | None, attributes: JsonObject
    ) -> TextureMap | None:
        if info is None:
            return None
        texture = self._document["textures"][info["index"]]
        source = texture.get("source", get_extension(texture, "EXT_texture_webp").get("source"))
        if source is None:
            raise DataError(f"has no image in texture {info['index']}. Use PNG or JPEG.")
        sampler = self._document["samplers"][texture["sampler"]] if "sampler" in texture else {}
        wrap_s, wrap_t = (_WRAP_MODES.get(sampler.get(key), "repeat") for key in ("wrapS", "wrapT"))
        return TextureMap(
            image=self._get_image(source),
            uv=self._read_uv(info, attributes),
            wrap_modes=(wrap_s, wrap_t),
            magnify_nearest=sampler.get("magFilter") == _NEAREST_FILTER,
        )

    def _read_uv(self, info: JsonObject, attributes: JsonObject) -> np.ndarray:
        """Return the coordinates [V, 2] that a texture reference selects, with its transform."""
        transform = get_extension(info, "KHR_texture_transform")
        name = f"TEXCOORD_{transform.get('texCoord', info.get('texCoord', 0))}"
        if name not in attributes:
            raise DataError(f"has a texture on a primitive without {name}. Export it with UVs.")
        uv = self._buffers.read_accessor(attributes[name], 2) * transform.get("scale", 1)
        angle = transform.get("rotation", 0)
        rotation = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        return uv @ rotation + transform.get("offset", 0)

    def _read_image(self, index: int) -> Image.Image:
        image = self._document["images"][index]
        if "uri" in image:
            data = self._buffers.read_uri(image["uri"])
        else:
            data = self._buffers.read_buffer_view(image["bufferView"])
        return decode_texture(bytes(data), f"image {index}")


def get_extension(owner: JsonObject, name: str) -> JsonObject:
    """Return the properties of the extension `name` on a glTF object, which may be empty."""
    return owner.get("extensions", {}).get(name, {})


def _get_base_color(material: JsonObject) -> tuple[Any, JsonObject | None]:
    """Return the linear RGBA factor [4], and the reference to the texture that it multiplies."""
    for name in ("transmission", "diffuse_transmission"):
        properties = get_extension(material, f"KHR_materials_{name}")
        if properties.get("transmissionFactor") or properties.get("diffuseTransmissionFactor"):
            raise DataError(
                f"uses the unsupported extension KHR_materials_{name}. Use alphaMode BLEND instead."
            )
    if diffuse := get_extension(material, "KHR_materials_pbrSpecularGlossiness"):
        return diffuse.get("diffuseFactor", 1), diffuse.get("diffuseTexture")
    base = material.get("pbrMetallicRoughness", {})
    return base.get("baseColorFactor", 1), base.get("baseColorTexture")
