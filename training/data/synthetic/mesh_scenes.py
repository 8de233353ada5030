"""Builds scenes by rendering mesh files along orbits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from ....camera import Cameras
from ....camera.cameras import validate_camera_count, validate_size
from ....utils.types import Size
from ..builder import SceneBuildJob
from ..discovery import find_files, make_scene_name
from ..scene import Clip, DataError, FrameBatch, Scene
from .mesh_loader import MESH_SUFFIXES, UpAxis, find_mesh_assets, load_mesh
from .mesh_primitive import MeshPrimitive
from .mesh_renderer import MeshRenderer
from .trajectories import (
    DEFAULT_SIZE,
    MOTION_TYPES,
    ORBIT_RADIUS,
    TRAINING_FRAMES,
    make_evaluation_orbits,
    sample_training_orbit,
)


@dataclass(frozen=True)
class MeshRenderConfig:
    """The mesh flags of `wanview data render`. Each field has the name of its flag."""

    motion: str = "mixed"  # one of MOTION_TYPES, "mixed" for a random one, or "evaluation"
    size: Size = DEFAULT_SIZE
    frames: int = TRAINING_FRAMES  # per clip
    clips: int = 1  # training orbits per mesh
    seed: int = 0
    up: UpAxis = "y"

    def __post_init__(self) -> None:
        validate_size(self.size)
        validate_camera_count(self.frames)

    def to_origin_settings(self) -> str:
        """Serialize the configuration for the `origin` digest in scene.json.

        The text is a stored format: after any change, reruns reject existing scenes.
        """
        return (
            f"Shoot(motion={self.motion!r}, size={self.size!r}, frames={self.frames}, "
            f"clips={self.clips}, seed={self.seed}, up={self.up!r})"
        )

    def sample_trajectories(self, scene_name: str) -> dict[str, Cameras]:
        """Return cameras by clip name, seeded by `scene_name` so that job order is irrelevant."""
        if self.motion == "evaluation":
            return make_evaluation_orbits(self.frames, self.size)
        trajectories = {}
        for clip_index in range(self.clips):
            rng = Random(f"{self.seed}/{scene_name}/{clip_index}")
            motion = rng.choice(MOTION_TYPES) if self.motion == "mixed" else self.motion
            cameras = sample_training_orbit(motion, rng, self.frames, self.size)
            trajectories[f"{motion}-{clip_index}"] = cameras
        return trajectories


def create_mesh_jobs(sources: Sequence[Path], config: MeshRenderConfig) -> list[SceneBuildJob]:
    """Create a job for each mesh file at or under one of `sources`."""
    named_paths = []
    for source in sources:
        if not (paths := list(find_files(source, MESH_SUFFIXES))):
            raise DataError(f"{source} contains no mesh. Pass GLB, glTF or OBJ files.")
        named_paths += [(make_scene_name(path, source), path) for path in paths]
    renderer = MeshRenderer(config.size)
    return [
        SceneBuildJob(
            name=name,
            sources=[path],
            settings=config.to_origin_settings(),
            build_scene=partial(_build_mesh_scene, name, path, config, renderer),
            find_assets=partial(find_mesh_assets, path),
        )
        for name, path in named_paths
    ]


def _build_mesh_scene(
    name: str, path: Path, config: MeshRenderConfig, renderer: MeshRenderer
) -> Scene:
    """Create the scene of one mesh. Its frames are rendered when they are read."""
    mesh = load_mesh(path, config.up)
    if (renderer.render_frames(mesh, _make_probe_cameras(config.size)).rgb == 1).all():
        raise DataError(
            f"{path} is invisible: its faces are transparent or have zero area. Fix the mesh."
        )
    clips = tuple(
        Clip(clip_name, cameras, partial(_render_frames, renderer, mesh, cameras))
        for clip_name, cameras in config.sample_trajectories(name).items()
    )
    version = f"{path.stat().st_mtime_ns} {config}"
    return Scene(name, clips, static=True, subject_distance=ORBIT_RADIUS, version=version)


def _make_probe_cameras(size: Size) -> Cameras:
    """Return three cameras such that no planar mesh is edge-on to all of them."""
    return make_evaluation_orbits(16, size)["elevation-60"][[0, 1, 3]]


def _render_frames(
    renderer: MeshRenderer, mesh: Sequence[MeshPrimitive], cameras: Cameras, indices: Sequence[int]
) -> FrameBatch:
    return renderer.render_frames(mesh, cameras[list(indices)])
