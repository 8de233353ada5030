"""Reading the document and the accessor data of a .gltf or .glb file."""

import base64
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...cameras import MAX_CAMERAS, CameraError
from ..json_document import parse_json
from ..read_context import ReadContext
from .schema import (
    FLOAT_COMPONENT_TYPE,
    GLB_CHUNK_HEADER,
    GLB_HEADER,
    GLB_MAGIC,
    GLB_VERSION,
    BufferReference,
    GltfDocument,
    get_accessor_type,
)

_DTYPE_BY_COMPONENT_TYPE = {
    5120: "i1",
    5121: "u1",
    5122: "<i2",
    5123: "<u2",
    5125: "<u4",
    FLOAT_COMPONENT_TYPE: "<f4",
}
_MAX_KEYFRAME_ELEMENTS = 3 * MAX_CAMERAS  # a cubic spline stores three elements per keyframe
_TRUNCATED_MESSAGE = "The file or its buffer is truncated or corrupt. Copy or export it again."


class GltfBuffers:
    """The binary data of a glTF `document`. A buffer is read only when it is first needed.

    `read_file` returns the contents of the file at a relative URI.
    """

    def __init__(
        self,
        document: Mapping[str, Any],
        binary_chunk: memoryview,
        read_file: Callable[[str], bytes],
        max_accessor_count: int,
    ) -> None:
        self.document = GltfDocument.model_validate(document)
        self._binary_chunk = binary_chunk
        self._read_file = read_file
        self._max_accessor_count = max_accessor_count
        self._get_buffer = cache(self._read_buffer)

    def read_accessor(self, index: int, component_count: int) -> np.ndarray:
        """Return the elements of accessor `index` as float64 [count, component_count]."""
        accessor = self.document.accessors[index]
        expected_type = "MAT4" if component_count == 16 else get_accessor_type(component_count)
        if accessor.type != expected_type:
            raise CameraError(
                f"Accessor {index} must have the type {expected_type} for the property that it "
                f"defines, got {accessor.type[:40]!r}."
            )
        if not 0 < accessor.count <= self._max_accessor_count:
            raise CameraError(
                f"Accessor {index} must have 1 to {self._max_accessor_count:,} elements, got "
                f"{accessor.count:,}. Export fewer keyframes or vertices."
            )
        values = self._read_array(accessor, accessor.count, component_count).copy()
        if sparse := accessor.sparse:
            indices = self._read_array(sparse.indices, sparse.count, 1)[:, 0]
            reference = sparse.values.model_copy(update={"component_type": accessor.component_type})
            values[indices] = self._read_array(reference, sparse.count, component_count)
        if accessor.normalized and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(np.float64)

    def _read_array(
        self, reference: BufferReference, count: int, component_count: int
    ) -> np.ndarray:
        """Return a view [count, component_count] of a buffer, or zeros without a buffer view."""
        if reference.component_type not in _DTYPE_BY_COMPONENT_TYPE:
            raise CameraError(
                f"componentType must be one of {list(_DTYPE_BY_COMPONENT_TYPE)}, got "
                f"{reference.component_type}."
            )
        dtype = np.dtype(_DTYPE_BY_COMPONENT_TYPE[reference.component_type])
        if reference.buffer_view is None:
            return np.zeros((min(count, self._max_accessor_count), component_count), dtype)
        view = self.document.buffer_views[reference.buffer_view]
        data = self.read_buffer_view(reference.buffer_view)
        element_bytes = component_count * dtype.itemsize
        stride = view.byte_stride or element_bytes
        if reference.byte_offset + (count - 1) * stride + element_bytes > len(data):
            raise CameraError(_TRUNCATED_MESSAGE)
        return np.ndarray(
            shape=(count, component_count),
            dtype=dtype,
            buffer=data,
            offset=reference.byte_offset,
            strides=(stride, dtype.itemsize),
        )

    def read_buffer_view(self, index: int) -> memoryview:
        """Return the bytes of the buffer view `index`."""
        view = self.document.buffer_views[index]
        if any("meshopt" in name for name in view.extensions):
            raise CameraError("The file uses meshopt compression. Export it uncompressed.")
        return self._get_buffer(view.buffer)[view.byte_offset :][: view.byte_length]

    def read_uri(self, uri: str) -> memoryview:
        """Return the contents of a data URI or a local file."""
        if uri.startswith("data:"):
            try:
                return memoryview(base64.b64decode(uri.partition(",")[2]))
            except ValueError as error:
                raise CameraError(_TRUNCATED_MESSAGE) from error
        if "://" in uri:
            raise CameraError(
                f"The file refers to the URL {uri[:80]!r}, and URLs are never fetched. Export a "
                ".glb file."
            )
        return memoryview(self._read_file(uri))

    def _read_buffer(self, index: int) -> memoryview:
        uri = self.document.buffers[index].uri
        return self._binary_chunk if uri is None else self.read_uri(uri)


class GltfFile(GltfBuffers):
    """A parsed .gltf or .glb camera file."""

    def __init__(self, context: ReadContext) -> None:
        def read_file(uri: str) -> bytes:
            return context.validate_path(context.path.parent / unquote(uri)).read_bytes()

        if context.suffix == ".glb":
            document, binary_chunk = unpack_glb(context.validate_path(context.path).read_bytes())
        else:
            document = context.document
            binary_chunk = memoryview(b"")
        super().__init__(document, binary_chunk, read_file, _MAX_KEYFRAME_ELEMENTS)


def unpack_glb(data: bytes) -> tuple[Mapping[str, Any], memoryview]:
    """Return the JSON document of a GLB file and its binary chunk, which may be empty."""
    json_start = GLB_HEADER.size + GLB_CHUNK_HEADER.size
    if len(data) < json_start:
        raise CameraError(_TRUNCATED_MESSAGE)
    magic, version, file_length = GLB_HEADER.unpack_from(data)
    if file_length > len(data):
        raise CameraError(_TRUNCATED_MESSAGE)
    if (magic, version) != (GLB_MAGIC, GLB_VERSION):
        raise CameraError(
            f"This is not a binary glTF 2 file: its header has the magic {magic!r} and version "
            f"{version}. Export it again."
        )
    json_length, _ = GLB_CHUNK_HEADER.unpack_from(data, GLB_HEADER.size)
    json_end = json_start + json_length
    document = parse_json(data[json_start:json_end].decode())
    if not isinstance(document, dict):
        raise CameraError("The JSON chunk is not an object. Export the file again.")
    return document, memoryview(data)[json_end + GLB_CHUNK_HEADER.size :]
