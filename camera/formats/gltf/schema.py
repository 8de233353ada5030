"""The subset of the glTF 2.0 schema that cameras and their animation need."""

import struct
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt
from pydantic.alias_generators import to_camel

GLB_MAGIC = b"glTF"
GLB_VERSION = 2
GLB_HEADER = struct.Struct("<4sII")  # magic, version, file length
GLB_CHUNK_HEADER = struct.Struct("<I4s")  # chunk length, chunk type
FLOAT_COMPONENT_TYPE = 5126
ANIMATION_POINTER_EXTENSION = "KHR_animation_pointer"


def get_accessor_type(component_count: int) -> str:
    """Return the `type` of an accessor whose elements have `component_count` components."""
    return "SCALAR" if component_count == 1 else f"VEC{component_count}"


class _GltfProperty(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    name: str = ""
    extensions: dict[str, Any] = {}


class _GltfBuffer(_GltfProperty):
    uri: str | None = None


class _BufferView(_GltfProperty):
    buffer: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_length: NonNegativeInt
    byte_stride: Annotated[int, Field(ge=0, le=252)] = 0


class BufferReference(_GltfProperty):
    """The location of an array: the fields that accessors share with sparse indices and values."""

    buffer_view: NonNegativeInt | None = None
    byte_offset: NonNegativeInt = 0
    component_type: int | None = None


class _SparseAccessor(_GltfProperty):
    count: NonNegativeInt
    indices: BufferReference
    values: BufferReference


class _GltfAccessor(BufferReference):
    count: NonNegativeInt
    type: str
    normalized: bool = False
    sparse: _SparseAccessor | None = None


class PerspectiveCamera(_GltfProperty):
    """A perspective projection. `yfov` is in radians."""

    yfov: float
    aspect_ratio: float | None = None


class _GltfCamera(_GltfProperty):
    perspective: PerspectiveCamera | None = None


class GltfNode(_GltfProperty):
    """A scene graph node. `matrix` is column-major, and `rotation` is an xyzw quaternion."""

    camera: NonNegativeInt | None = None
    children: list[NonNegativeInt] = []
    matrix: Annotated[list[float], Field(min_length=16, max_length=16)] | None = None
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)


class AnimationSampler(_GltfProperty):
    """Keyframes, as the accessor indices of their times (`input`) and values (`output`)."""

    input: NonNegativeInt
    output: NonNegativeInt
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class _ChannelTarget(_GltfProperty):
    node: NonNegativeInt | None = None
    path: str

    @property
    def pointer(self) -> str:
        """The JSON pointer of the animated property, such as /nodes/3/rotation."""
        extension = self.extensions.get(ANIMATION_POINTER_EXTENSION)
        if isinstance(extension, dict):
            return str(extension.get("pointer"))
        return f"/nodes/{self.node}/{self.path}"


class _AnimationChannel(_GltfProperty):
    sampler: NonNegativeInt
    target: _ChannelTarget


class GltfAnimation(_GltfProperty):
    """A set of channels, each of which drives one property with one sampler."""

    channels: list[_AnimationChannel] = []
    samplers: list[AnimationSampler] = []


class GltfDocument(_GltfProperty):
    """The root object of a glTF file."""

    asset: dict[str, Any]
    nodes: list[GltfNode] = []
    cameras: list[_GltfCamera] = []
    animations: list[GltfAnimation] = []
    accessors: list[_GltfAccessor] = []
    buffer_views: list[_BufferView] = []
    buffers: list[_GltfBuffer] = []
