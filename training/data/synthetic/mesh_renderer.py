"""Headless OpenGL rendering of a mesh's color, alpha and normals."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import moderngl
import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image

from ....camera import Cameras
from ....utils.types import Size
from ..scene import FrameBatch
from .mesh_loader import BOUNDING_RADIUS
from .mesh_primitive import MeshPrimitive, TextureMap

MAX_FRAMEBUFFER_SIDE = 4096
_MSAA_SAMPLES = 4
_OPAQUE_ALPHA = 0.98  # from this alpha, a blended material is drawn in the opaque pass
_GL_SRGB8_ALPHA8 = 0x8C43  # texels are decoded to linear color before filtering
_WHITE_IMAGE = Image.new("RGBA", (1, 1), "white")

_VERTEX_SHADER = """
#version 330
uniform mat4 world_to_clip;
uniform float depth_layer;  // -1 for the near half of the depth range, 1 for the far half
in vec3 position, normal;
in vec4 uv, color;  // uv.xy is for the base texture, uv.zw for the emission texture
centroid out vec3 v_normal;
centroid out vec4 v_color;
out vec3 v_position;
out vec4 v_uv;

void main() {
    v_position = position;
    v_normal = normal;
    v_uv = uv;
    v_color = color;
    gl_Position = world_to_clip * vec4(position, 1.0);
    gl_Position.z = 0.5 * (gl_Position.z + depth_layer * gl_Position.w);
}
"""

# Lights are fixed in the world and there is no specular term, so color is view-independent.
_FRAGMENT_SHADER = """
#version 330
uniform sampler2D base_texture, emission_texture;
uniform vec4 mirrored;  // 1 for each component of uv that wraps by mirroring
uniform vec3 emission;
uniform vec3 camera_position;
uniform vec2 alpha_range;  // fragments outside it belong to the other pass
uniform bool opaque;
centroid in vec3 v_normal;
centroid in vec4 v_color;
in vec3 v_position;
in vec4 v_uv;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;

const vec3 KEY = normalize(vec3(-0.5, -0.7, 0.8));
const vec3 FILL = normalize(vec3(0.8, 0.5, 0.2));

vec3 encode_srgb(vec3 rgb) {
    return mix(12.92 * rgb, 1.055 * pow(rgb, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, rgb));
}

void main() {
    vec4 uv = mix(v_uv, 1.0 - abs(mod(v_uv, 2.0) - 1.0), mirrored);
    vec4 texel = texture(base_texture, uv.xy);
    vec3 emitted = emission * texture(emission_texture, uv.zw).rgb;
    vec3 face_normal = normalize(cross(dFdx(v_position), dFdy(v_position)));
    float alpha = texel.a * v_color.a;
    if (alpha < alpha_range.x || alpha >= alpha_range.y) discard;
    alpha = opaque ? 1.0 : alpha;

    face_normal = faceforward(face_normal, v_position - camera_position, face_normal);
    vec3 n = length(v_normal) < 1e-3 ? face_normal : normalize(v_normal);
    n = dot(n, face_normal) < 0.0 ? -n : n;  // two-sided shading
    float light = 0.42 + 0.08 * n.z + 0.5 * max(dot(n, KEY), 0.0) + 0.3 * max(dot(n, FILL), 0.0);
    vec3 reflected = texel.rgb * clamp(v_color.rgb * light, 0.0, 1.0);
    vec3 shaded = encode_srgb(clamp(reflected + emitted, 0.0, 1.0));
    out_color = vec4(shaded, 1.0) * alpha;
    out_normal = vec4(n, 1.0) * alpha;
}
"""


class _DrawCall(NamedTuple):
    primitive: MeshPrimitive
    vertex_array: Any
    samplers: list[Any]  # of the base and emission textures
    mirrored: tuple[bool, ...]  # for both axes of each texture


class MeshRenderer:
    """An OpenGL context that holds one mesh at a time. Use it only on the creating thread."""

    def __init__(self, size: Size) -> None:
        if max(size) > MAX_FRAMEBUFFER_SIDE:
            raise ValueError(
                f"Meshes are rendered at up to {MAX_FRAMEBUFFER_SIDE} pixels per side, "
                f"got size {size[0]}x{size[1]}."
            )
        self._size = size
        self._context = _create_context()
        self._context.enable(moderngl.DEPTH_TEST)
        self._context.front_face = "cw"  # y is down, which reverses the winding
        self._context.blend_func = (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
        self._program: Any = self._context.program(
            vertex_shader=_VERTEX_SHADER, fragment_shader=_FRAGMENT_SHADER
        )
        sample_count = min(_MSAA_SAMPLES, self._context.max_samples)
        self._msaa_framebuffer = self._create_framebuffer(sample_count)
        self._resolved_framebuffer = self._create_framebuffer(sample_count=0)
        self._uploaded_mesh: Sequence[MeshPrimitive] = ()
        self._gl_objects: list[Any] = []
        self._draw_calls: list[_DrawCall] = []
        self._textures: dict[int, Any] = {}  # by the id of the image

    def render_frames(self, mesh: Sequence[MeshPrimitive], cameras: Cameras) -> FrameBatch:
        """Render a `mesh` from `load_mesh`.

        `cameras` must have this renderer's size, and be outside `BOUNDING_RADIUS`.
        """
        with self._context:
            if mesh is not self._uploaded_mesh:
                self._upload_mesh(mesh)
            views = zip(_compute_world_to_clip(cameras), cameras.positions.tolist(), strict=True)
            colors, normals = zip(*(self._render_view(*view) for view in views), strict=True)
        premultiplied, alpha = torch.from_numpy(np.stack(colors)).float().div_(255).split(3, dim=-1)
        unit_normals = F.normalize(torch.from_numpy(np.stack(normals)), dim=-1)
        return FrameBatch(
            rgb=(premultiplied + (1 - alpha)).clamp_(max=1),
            alpha=alpha[..., 0],
            normals=unit_normals.mul_(alpha > 0),
        )

    def _create_framebuffer(self, sample_count: int) -> moderngl.Framebuffer:
        """Create a framebuffer with 8-bit color, half-float normals and depth."""
        attachments = [
            self._context.renderbuffer(self._size, components=4, samples=sample_count, dtype=dtype)
            for dtype in ("f1", "f2")
        ]
        depth = self._context.depth_renderbuffer(self._size, samples=sample_count)
        return self._context.framebuffer(attachments, depth)

    def _upload_mesh(self, mesh: Sequence[MeshPrimitive]) -> None:
        """Release the buffers and textures of the previous mesh, and upload those of `mesh`."""
        for gl_object in self._gl_objects:
            gl_object.release()
        self._uploaded_mesh = mesh
        self._gl_objects = []
        self._draw_calls = []
        self._textures = {}
        for primitive in mesh:
            blank_map = TextureMap(_WHITE_IMAGE, np.zeros((len(primitive.positions), 2)))
            maps = [primitive.base_map or blank_map, primitive.emission_map or blank_map]
            vertex_array = self._upload_geometry(primitive, maps)
            samplers = [self._create_sampler(texture_map) for texture_map in maps]
            mirrored = tuple(mode == "mirror" for entry in maps for mode in entry.wrap_modes)
            self._draw_calls.append(_DrawCall(primitive, vertex_array, samplers, mirrored))

    def _upload_geometry(self, primitive: MeshPrimitive, maps: Sequence[TextureMap]) -> Any:
        uv = (texture_map.uv for texture_map in maps)
        attributes = [primitive.positions, primitive.normals, *uv, primitive.colors]
        vertex_buffer = self._context.buffer(np.hstack(attributes, dtype="f4").tobytes())
        index_buffer = self._context.buffer(primitive.faces.astype("u4").tobytes())
        layout = [(vertex_buffer, "3f 3f 4f 4f", "position", "normal", "uv", "color")]
        vertex_array = self._context.vertex_array(self._program, layout, index_buffer)
        self._gl_objects += [vertex_array, vertex_buffer, index_buffer]
        return vertex_array

    def _create_sampler(self, texture_map: TextureMap) -> Any:
        """Create a sampler for `texture_map`, and upload its image unless another map has."""
        image = texture_map.image
        if id(image) not in self._textures:
            texture = self._context.texture(
                image.size, 4, image.tobytes(), internal_format=_GL_SRGB8_ALPHA8
            )
            texture.build_mipmaps()
            self._textures[id(image)] = texture
            self._gl_objects.append(texture)
        magnification = moderngl.NEAREST if texture_map.magnify_nearest else moderngl.LINEAR
        sampler = self._context.sampler(
            repeat_x=texture_map.wrap_modes[0] == "repeat",
            repeat_y=texture_map.wrap_modes[1] == "repeat",
            filter=(moderngl.LINEAR_MIPMAP_LINEAR, magnification),
            texture=self._textures[id(image)],
        )
        self._gl_objects.append(sampler)
        return sampler

    def _render_view(
        self, world_to_clip: np.ndarray, camera_position: list[float]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return premultiplied uint8 RGBA [H, W, 4], and coverage-weighted normals [H, W, 3]."""
        self._program["world_to_clip"].write(world_to_clip.T.astype("f4").tobytes())
        self._program["camera_position"].value = tuple(camera_position)
        self._run_pass(opaque=True)
        self._run_pass(opaque=False)
        resolved = self._resolved_framebuffer
        self._context.copy_framebuffer(resolved, self._msaa_framebuffer)
        color = np.frombuffer(resolved.read(components=4), np.uint8)
        normals = np.frombuffer(resolved.read(attachment=1, dtype="f4"), np.float32)
        width, height = self._size
        return color.reshape(height, width, 4), normals.reshape(height, width, 3)

    def _run_pass(self, opaque: bool) -> None:
        """Clear the framebuffer and draw opaque fragments, or blend translucent ones over it."""
        self._msaa_framebuffer.depth_mask = opaque
        self._msaa_framebuffer.use()
        if opaque:
            self._msaa_framebuffer.clear()
            self._context.disable(moderngl.BLEND)
        else:
            self._context.enable(moderngl.BLEND)
        self._program["opaque"].value = opaque
        for draw_call in self._draw_calls:
            if opaque or draw_call.primitive.alpha_mode == "BLEND":
                self._draw_primitive(draw_call, opaque)

    def _draw_primitive(self, draw_call: _DrawCall, opaque: bool) -> None:
        primitive = draw_call.primitive
        cutoffs = {"MASK": primitive.alpha_cutoff, "BLEND": _OPAQUE_ALPHA}
        cutoff = cutoffs.get(primitive.alpha_mode, -1.0)
        self._program["alpha_range"].value = (cutoff, np.inf) if opaque else (0.0, cutoff)
        self._program["emission_texture"].value = 1
        self._program["emission"].value = primitive.emission
        self._program["mirrored"].value = draw_call.mirrored
        for location, sampler in enumerate(draw_call.samplers):
            sampler.use(location)
        if primitive.double_sided:
            self._draw_faces(draw_call, culled_side=None, depth_layer=-1)
            return
        self._draw_faces(draw_call, culled_side="back", depth_layer=-1)
        if opaque:  # back faces replace only the background, so that an open mesh has no holes
            self._draw_faces(draw_call, culled_side="front", depth_layer=1)

    def _draw_faces(self, draw_call: _DrawCall, culled_side: str | None, depth_layer: int) -> None:
        if culled_side:
            self._context.enable(moderngl.CULL_FACE)
            self._context.cull_face = culled_side
        else:
            self._context.disable(moderngl.CULL_FACE)
        self._program["depth_layer"].value = depth_layer
        draw_call.vertex_array.render()


def _create_context() -> moderngl.Context:
    settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(require=330, standalone=True, **settings)
    except Exception as error:  # moderngl raises plain Exception
        raise OSError(
            f"Could not create an OpenGL 3.3 context ({error}). On Debian or Ubuntu, run: apt-get "
            "install libegl1 libgl1 libgl1-mesa-dri. Procedural scenes do not need OpenGL."
        ) from error


def _compute_world_to_clip(cameras: Cameras) -> np.ndarray:
    """Return view-projection matrices [N, 4, 4], with y down so that row 0 is read back first."""
    width, height = cameras.size
    fx, fy, cx, cy = cameras.intrinsics.unbind(-1)
    far = cameras.positions.norm(dim=-1) + 1.01 * BOUNDING_RADIUS
    near = far / 20
    projection = torch.zeros_like(cameras.c2w)
    projection[:, 0, 0] = 2 * fx / width
    projection[:, 0, 2] = 2 * cx / width - 1
    projection[:, 1, 1] = 2 * fy / height
    projection[:, 1, 2] = 2 * cy / height - 1
    projection[:, 2, 2] = (far + near) / (far - near)
    projection[:, 2, 3] = 2 * far * near / (near - far)
    projection[:, 3, 2] = 1
    return (projection @ torch.linalg.inv(cameras.c2w)).numpy()
