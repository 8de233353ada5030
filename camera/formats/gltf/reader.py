"""Reading a glTF camera, with its own animation and that of its ancestor nodes."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...cameras import CameraError, Cameras, make_timestamps
from ...geometry.intrinsics import vertical_fov_to_intrinsics
from ...geometry.poses import flip_opencv_opengl, remove_scale, to_float64
from ...scene import Y_UP, Fact, Origin, SceneFacts
from ..conventions import quaternions_to_rotation
from ..read_context import ReadContext, ReadResult, aspect_ratio_to_size
from ..scene_metadata import EmbeddedMetadata, decode_scene
from ..timeline import infer_frame_rate
from .animation import AnimationCurve, compute_frame_times, merge_key_times
from .container import GltfFile
from .schema import GltfAnimation, GltfDocument, GltfNode

MAX_ANCESTORS = 256

_TRS_PROPERTIES = ("translation", "rotation", "scale")
_COMPONENT_COUNTS = {"translation": 3, "rotation": 4, "scale": 3, "yfov": 1}

_CurvesByPointer = dict[str, AnimationCurve]


class _CameraNodeChain(NamedTuple):
    camera_index: int
    node_indices: list[int]  # from the root to the camera's node

    @property
    def fov_pointer(self) -> str:
        """The JSON pointer of the camera's vertical field of view."""
        return f"/cameras/{self.camera_index}/perspective/yfov"

    @property
    def pointers(self) -> set[str]:
        """The JSON pointers of all properties that affect the camera."""
        return {self.fov_pointer} | {
            f"/nodes/{index}/{name}" for index in self.node_indices for name in _TRS_PROPERTIES
        }


def is_gltf_file(context: ReadContext) -> bool:
    """Return whether the file has the suffix .gltf or .glb."""
    return context.suffix in (".gltf", ".glb")


def read_gltf(context: ReadContext) -> ReadResult:
    """Read the selected camera at every frame of its animation."""
    try:
        cameras = _sample_camera(GltfFile(context), context)
    except IndexError as error:
        raise CameraError(
            "The file references an index that is out of range. Export it again."
        ) from error
    return ReadResult(context.settle_scene(cameras), "glTF")


def _sample_camera(file: GltfFile, context: ReadContext) -> Cameras:
    document = file.document
    chain = _select_node_chain(document, context)
    perspective = document.cameras[chain.camera_index].perspective
    if not perspective:
        raise CameraError("The camera is orthographic, not a pinhole. Switch it to perspective.")
    curves = _read_curves(file, chain, context)
    fov_curve = curves.get(chain.fov_pointer)
    times = merge_key_times(curves.values())
    extras = _parse_extras(document)
    if extras is None:  # WanView's own files have a size, and one keyframe per frame
        aspect_ratio = perspective.aspect_ratio
        size = context.resolve_size(
            implied=aspect_ratio_to_size(aspect_ratio) if aspect_ratio else None,
            default=aspect_ratio_to_size(16 / 9),
        )
        extras = EmbeddedMetadata(size=size)
        times = _resolve_frame_times(times, context)
        if curves and fov_curve is None:
            context.record_assumption(
                "The focal length is constant. Blender exports a zoom only as an Animation Pointer."
            )
    c2w = _compute_world_matrices(document, chain, curves, times)
    fov = fov_curve.evaluate(times)[:, 0] if fov_curve else np.full(len(times), perspective.yfov)
    elapsed_times, scene = _settle_timeline(times, decode_scene(extras.scene))
    _record_blender_rate(scene, context)
    up = scene.up or Fact(Y_UP, Origin.READ)
    return Cameras(
        c2w=flip_opencv_opengl(remove_scale(to_float64(c2w))),
        intrinsics=vertical_fov_to_intrinsics(to_float64(fov), extras.size),
        size=extras.size,
        times=elapsed_times,
        subject_distance=extras.subject_distance,
        scene=replace(scene, up=up, meters_per_unit=Fact(1.0, Origin.READ)),
    )


def _settle_timeline(times: np.ndarray, embedded: SceneFacts) -> tuple[Tensor, SceneFacts]:
    """Return `times` [N] from zero, and the scene with the rate and first frame that they imply."""
    elapsed_times = to_float64(times - times[0])
    rounding_error = 2 * float(np.spacing(np.float32(np.abs(times).max())))
    rate = infer_frame_rate(elapsed_times, rounding_error)
    if rate is None:
        return elapsed_times, embedded
    if embedded.frame_rate and math.isclose(embedded.frame_rate.value, rate, rel_tol=1e-4):
        rate = embedded.frame_rate.value
    first_frame = embedded.first_frame or Fact(round(times[0] * float(rate)), Origin.READ)
    scene = replace(embedded, first_frame=first_frame, frame_rate=Fact(rate, Origin.READ))
    return make_timestamps(len(times), float(rate)), scene


def _record_blender_rate(scene: SceneFacts, context: ReadContext) -> None:
    """Report a rate such as 24.024. It is kept, since Blender's importer makes the same error."""
    nominal_rate = scene.frame_rate.value * 1000 / 1001 if scene.frame_rate else None
    if nominal_rate and nominal_rate in (24, 30, 60):
        context.record_assumption(
            f"Blender's glTF exporter writes {float(nominal_rate) / 1.001:.5g} fps as "
            f"{float(nominal_rate) * 1.001:.5g}. The frame numbers are right; for the exact rate, "
            "export USD."
        )


def _parse_extras(document: GltfDocument) -> EmbeddedMetadata | None:
    extras = document.asset.get("extras")
    if isinstance(extras, dict) and "wanview" in extras:
        return EmbeddedMetadata.model_validate(extras["wanview"])
    return None


def _resolve_frame_times(key_times: np.ndarray, context: ReadContext) -> np.ndarray:
    times, fps = compute_frame_times(key_times)
    if len(key_times) == 1:
        context.record_assumption("The camera is not animated, so it has one frame.")
    elif len(times) > len(key_times):
        context.record_assumption(
            f"The {len(key_times)} keyframes were interpolated at about {fps:.4g} fps."
        )
    return times


def _select_node_chain(document: GltfDocument, context: ReadContext) -> _CameraNodeChain:
    """Select a camera, and return it with the nodes from its root down to it."""
    parent_indices = {
        child: index for index, node in enumerate(document.nodes) for child in node.children
    }
    node_indices = [_select_camera_node(document, parent_indices, context)]
    while node_indices[0] in parent_indices:
        node_indices.insert(0, parent_indices[node_indices[0]])
        if len(node_indices) > MAX_ANCESTORS:
            raise CameraError(
                f"The camera's ancestor nodes form a cycle, or exceed the limit of {MAX_ANCESTORS}."
            )
    return _CameraNodeChain(document.nodes[node_indices[-1]].camera or 0, node_indices)


def _select_camera_node(
    document: GltfDocument, parent_indices: dict[int, int], context: ReadContext
) -> int:
    """Return a camera node's index, selected by its ordinal or its node, camera or parent name."""
    camera_nodes = {
        index: node for index, node in enumerate(document.nodes) if node.camera is not None
    }
    if not camera_nodes:
        raise CameraError(
            "The scene has no camera. In Blender, enable Include > Cameras when exporting."
        )
    name_counts = Counter(node.name for node in camera_nodes.values())
    index_by_name = {}
    aliases_by_name = {}
    for ordinal, (index, node) in enumerate(camera_nodes.items()):
        has_unique_name = node.name and name_counts[node.name] == 1
        name = node.name if has_unique_name else f"{ordinal} {node.name}".strip()
        parent = document.nodes[parent_indices.get(index, index)]
        index_by_name[name] = index
        aliases_by_name[name] = (str(ordinal), document.cameras[node.camera or 0].name, parent.name)
    return index_by_name[context.select_camera(aliases_by_name)]


def _read_curves(file: GltfFile, chain: _CameraNodeChain, context: ReadContext) -> _CurvesByPointer:
    """Read the curve of every animated property that affects the camera."""
    pointers = chain.pointers
    curves = {}
    for animation in _select_animations(file.document.animations, pointers, context):
        for channel in animation.channels:
            pointer = channel.target.pointer
            if pointer in pointers:
                sampler = animation.samplers[channel.sampler]
                component_count = _COMPONENT_COUNTS[pointer.rpartition("/")[2]]
                curves[pointer] = AnimationCurve.from_sampler(file, sampler, component_count)
    return curves


def _select_animations(
    animations: list[GltfAnimation], pointers: set[str], context: ReadContext
) -> list[GltfAnimation]:
    """Return the animations to play together.

    Blender exports one animation per object, and all of them apply. Animations that drive the
    same one of `pointers` are alternatives, of which `options.animation` selects one.
    """
    targets = [
        {channel.target.pointer for channel in animation.channels} & pointers
        for animation in animations
    ]
    use_counts = Counter(pointer for animation_targets in targets for pointer in animation_targets)
    independent = []
    alternatives = {}
    for index, animation in enumerate(animations):
        if any(use_counts[pointer] > 1 for pointer in targets[index]):
            alternatives[animation.name or str(index)] = animation
        else:
            independent.append(animation)
    if not alternatives:
        return independent
    requested = context.use_option("animation")
    if requested not in alternatives:
        names = ", ".join(alternatives)[:600]
        raise CameraError(f"The camera has several animations. Set animation to one of: {names}.")
    return [*independent, alternatives[requested]]


def _compute_world_matrices(
    document: GltfDocument, chain: _CameraNodeChain, curves: _CurvesByPointer, times: np.ndarray
) -> np.ndarray:
    """Return the camera node's local-to-world matrices [N, 4, 4] at `times` [N]."""
    matrices = np.eye(4)
    for index in chain.node_indices:
        matrices = matrices @ _compute_local_matrices(document.nodes[index], index, curves, times)
    return np.broadcast_to(matrices, (len(times), 4, 4))


def _compute_local_matrices(
    node: GltfNode, node_index: int, curves: _CurvesByPointer, times: np.ndarray
) -> np.ndarray:
    """Return the node-to-parent matrices [N, 4, 4], or [1, 4, 4] if `node` is not animated."""
    node_curves = {name: curves.get(f"/nodes/{node_index}/{name}") for name in _TRS_PROPERTIES}
    is_animated = any(node_curves.values())
    if node.matrix and not is_animated:
        return np.reshape(node.matrix, (1, 4, 4)).swapaxes(1, 2)
    translation, rotation, scale = (
        curve.evaluate(times) if curve else np.array([getattr(node, name)])
        for name, curve in node_curves.items()
    )
    matrices = np.tile(np.eye(4), (len(times) if is_animated else 1, 1, 1))
    matrices[:, :3, :3] = quaternions_to_rotation(rotation).as_matrix() * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices
