"""Reads the default scene of a GLB or glTF file as world-space triangles, without animation."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from trimesh.transformations import quaternion_matrix

from ....camera.formats.gltf.container import GltfBuffers, unpack_glb
from ..scene import DataError
from .gltf_materials import GltfMaterialReader, JsonObject, get_extension
from .mesh_assets import find_asset, read_asset
from .mesh_primitive import MeshPrimitive

_MAX_ACCESSOR_COUNT = 60_000_000
_TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = 4, 5, 6
_SUPPORTED_EXTENSION_PREFIXES = (
    *("KHR_materials_", "KHR_lights_", "KHR_mesh_quantization", "KHR_node_visibility"),
    *("KHR_texture_transform", "EXT_mesh_gpu_instancing", "EXT_texture_webp"),
)
_DEFAULT_TRANSFORM = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def read_gltf_primitives(path: Path) -> Iterator[MeshPrimitive]:
    """Yield each instance of each primitive, with its morph weights and skin applied."""
    document, binary_chunk = _read_document(path)
    for extension in document.get("extensionsRequired", ()):
        if not extension.startswith(_SUPPORTED_EXTENSION_PREFIXES):
            raise DataError(
                f"requires the unsupported extension {extension}. Export it without that extension."
            )
    buffers = GltfBuffers(document, binary_chunk, partial(read_asset, path), _MAX_ACCESSOR_COUNT)
    return _SceneReader(document, buffers).iterate_primitives()


def find_gltf_assets(path: Path) -> list[Path]:
    """Return the existing buffer and image files that the file at `path` refers to."""
    document, _ = _read_document(path)
    uris = (item.get("uri") for key in ("buffers", "images") for item in document.get(key, ()))
    paths = (find_asset(path, uri) for uri in uris if uri and not uri.startswith("data:"))
    return list(filter(None, paths))


class _SceneReader:
    """Flattens the node hierarchy of a glTF document."""

    def __init__(self, document: JsonObject, buffers: GltfBuffers) -> None:
        self._document = document
        self._read_accessor = buffers.read_accessor
        self._materials = GltfMaterialReader(document, buffers)
        self._nodes = document.get("nodes", [])
        children = {child for node in self._nodes for child in node.get("children", ())}
        self._roots = [index for index in range(len(self._nodes)) if index not in children]
        self._world_matrices: dict[int, np.ndarray] = {}
        self._visible_nodes: set[int] = set()
        self._traverse_hierarchy()

    def iterate_primitives(self) -> Iterator[MeshPrimitive]:
        """Yield the primitives of the visible nodes in the default scene."""
        for index in sorted(self._visible_nodes):
            node = self._nodes[index]
            if "mesh" not in node:
                continue
            mesh = self._document["meshes"][node["mesh"]]
            morph_weights = node.get("weights", mesh.get("weights", ()))
            for source in mesh["primitives"]:
                primitive = self._read_geometry(source, morph_weights)
                primitive = self._materials.apply_material(primitive, source)
                for matrices in self._iterate_transforms(index, source["attributes"]):
                    yield _transform_primitive(primitive, matrices)

    def _traverse_hierarchy(self) -> None:
        """Compute the world matrix and the visibility of every node."""
        scenes = self._document.get("scenes") or [{"nodes": self._roots}]
        scene_roots = set(scenes[self._document.get("scene", 0)].get("nodes", ()))
        stack = [(index, np.eye(4), index in scene_roots) for index in self._roots]
        while stack:
            index, parent_matrix, is_visible = stack.pop()
            if index in self._world_matrices:
                raise DataError(f"has node {index} under several parents. Export it again.")
            node = self._nodes[index]
            matrix = self._world_matrices[index] = parent_matrix @ _compose_matrix(node)
            is_visible &= get_extension(node, "KHR_node_visibility").get("visible", True)
            if is_visible:
                self._visible_nodes.add(index)
            stack.extend((child, matrix, is_visible) for child in node.get("children", ()))

    def _read_geometry(self, source: JsonObject, morph_weights: list[float]) -> MeshPrimitive:
        """Read an untextured primitive in the coordinates of its mesh."""
        positions = self._read_morphed_attribute(source, "POSITION", morph_weights)
        normals = np.zeros_like(positions)
        if "NORMAL" in source["attributes"]:
            normals = self._read_morphed_attribute(source, "NORMAL", morph_weights)
        indices = np.arange(len(positions))
        if "indices" in source:
            indices = self._read_accessor(source["indices"], 1)[:, 0].astype(np.int64)
        faces = _assemble_triangles(indices, source.get("mode", _TRIANGLES))
        return MeshPrimitive(positions, normals, faces, np.ones((len(positions), 4)))

    def _read_morphed_attribute(
        self, source: JsonObject, name: str, weights: list[float]
    ) -> np.ndarray:
        """Return the attribute `name` [V, 3], plus its weighted morph targets."""
        values = self._read_accessor(source["attributes"][name], 3)
        for weight, target in zip(weights, source.get("targets", ()), strict=False):
            if weight and name in target:
                values += weight * self._read_accessor(target[name], 3)
        return values

    def _iterate_transforms(self, node_index: int, attributes: JsonObject) -> Iterator[np.ndarray]:
        """Yield the mesh-to-world matrices [1 or V, 4, 4] of each instance of a primitive."""
        node = self._nodes[node_index]
        if "skin" in node and "JOINTS_0" in attributes:
            yield self._blend_joints(self._document["skins"][node["skin"]], attributes)
            return
        accessors = get_extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
        columns = {
            name: self._read_accessor(accessors[name.upper()], len(default))
            for name, default in _DEFAULT_TRANSFORM.items()
            if name.upper() in accessors
        }
        for row in zip(*columns.values(), strict=True) if columns else [()]:
            instance_matrix = _compose_matrix(dict(zip(columns, row, strict=True)))
            yield (self._world_matrices[node_index] @ instance_matrix)[None]

    def _blend_joints(self, skin: JsonObject, attributes: JsonObject) -> np.ndarray:
        """Return the linear blend skinning matrices [V, 4, 4]."""
        matrices = np.stack([self._world_matrices[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            inverse_binds = self._read_accessor(skin["inverseBindMatrices"], 16)[: len(matrices)]
            matrices = matrices @ inverse_binds.reshape(-1, 4, 4).swapaxes(1, 2)
        suffixes = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS")]
        joints, weights = (
            np.hstack([self._read_accessor(attributes[prefix + suffix], 4) for suffix in suffixes])
            for prefix in ("JOINTS", "WEIGHTS")
        )
        unweighted = ~weights.any(axis=1)
        weights[unweighted, 0] = 1
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("vj,vjab->vab", weights, matrices[joints.astype(np.int64)])


def _read_document(path: Path) -> tuple[JsonObject, memoryview]:
    """Return the JSON document and the binary chunk, which is empty for a .gltf file."""
    data = path.read_bytes()
    return (
        unpack_glb(data) if path.suffix.lower() == ".glb" else (json.loads(data), memoryview(b""))
    )


def _compose_matrix(node: JsonObject) -> np.ndarray:
    """Return the local transform [4, 4] of a node or an instance."""
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    translation, rotation, scale = (node.get(*item) for item in _DEFAULT_TRANSFORM.items())
    matrix = quaternion_matrix(np.roll(rotation, 1)) * [*scale, 1]
    matrix[:3, 3] = translation
    return matrix


def _assemble_triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    """Convert the vertex `indices` [I] of a primitive to faces [F, 3]."""
    if mode == _TRIANGLES:
        return indices.reshape(-1, 3)
    if mode == _TRIANGLE_STRIP:
        return trimesh.util.triangle_strips_to_faces([indices])
    if mode == _TRIANGLE_FAN:
        return np.column_stack(np.broadcast_arrays(indices[0], indices[1:-1], indices[2:]))
    raise DataError(f"has a primitive of points or lines (mode {mode}). Export only triangles.")


def _transform_primitive(primitive: MeshPrimitive, matrices: np.ndarray) -> MeshPrimitive:
    """Apply `matrices` [1 or V, 4, 4]. A reflection reverses the winding order."""
    linear = matrices[:, :3, :3]
    columns = linear.swapaxes(1, 2)
    cofactors = np.cross(np.roll(columns, -1, axis=1), np.roll(columns, -2, axis=1))
    sign = -1 if np.linalg.det(linear).mean() < 0 else 1
    normals = np.einsum("vi,vij->vj", np.nan_to_num(primitive.normals), sign * cofactors)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return replace(
        primitive,
        positions=np.einsum("vij,vj->vi", linear, primitive.positions) + matrices[:, :3, 3],
        normals=normals / np.where(lengths > 0, lengths, 1),
        faces=primitive.faces[:, ::sign],
    )
