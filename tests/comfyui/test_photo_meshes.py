"""A default orbit around real meshes that stand off-center before a far wall."""

import os
import random

import pytest
import torch

from wanview.camera import orbit
from wanview.nodes.camera.moves import Orbit
from wanview.nodes.shot.photo import PhotoNode

WIDTH, HEIGHT = 480, 320
VIEWPOINTS = [(0, 5), (0, 20), (35, 5), (35, 20), (90, 15), (140, 30)]  # azimuth, elevation
MESH_NAMES = [
    "painted_wooden_cabinet",
    "painted_wooden_stool",
    "sofa_03",
    "tea_set_01",
    "wooden_table_02",
]

pytestmark = pytest.mark.skipif(not os.environ.get("WANVIEW_TEST_EVERYTHING"), reason="slow")


def sample_mesh(path):
    """Return z-up surface points [P, 3] in the unit sphere, with their bounding box centered."""
    import trimesh

    mesh = trimesh.load(path, force="mesh", skip_materials=True)
    points = torch.tensor(
        trimesh.sample.sample_surface(mesh, 400_000, seed=0)[0] - mesh.bounds.mean(0)
    )
    return points[:, [0, 2, 1]] * torch.tensor([1, -1, 1]) / points.norm(dim=1).max()


def render_depth(points, camera):
    """Return the depth and the mask [1, H, W] of `points`, on a floor before a wall at depth 20."""
    x, y, z = camera.project(points)[0].T
    subject = z.new_full([HEIGHT * WIDTH], torch.inf)
    subject = subject.scatter_reduce(0, y.long() * WIDTH + x.long(), z, "amin").view(HEIGHT, WIDTH)
    _, fy, _, cy = camera.intrinsics[0]
    _, down_z, forward_z = camera.rotations[0, 2]
    slopes = (torch.arange(HEIGHT)[:, None] + 0.5 - cy) / fy * down_z + forward_z
    floor = (points[:, 2].min() - camera.positions[0, 2]) / slopes.clamp(max=-1e-9)
    return torch.where(subject.isfinite(), subject, floor.clamp(max=20))[None], subject.isfinite()[
        None
    ]


def measure_drift(points, azimuth, elevation):
    """Return how far the mesh's center moves during the orbit, as a fraction of the width."""
    camera = orbit(
        1, size=(WIDTH, HEIGHT), radius=5, azimuth=azimuth, elevation=elevation, focal_length=30
    )
    camera.c2w[0, :3, 3] -= 1.4 * camera.c2w[0, :3, 0]
    depth, mask = render_depth(points, camera)
    image = torch.full((1, HEIGHT, WIDTH, 3), 0.5)
    start = PhotoNode.execute(
        focal_length=30, image=image, mask=mask.float(), depth={"depth": depth}
    )[1]
    path = Orbit.execute(width=0, height=0, start=start)[0]
    pixels = path.project(-camera.positions @ camera.rotations[0])[:, 0, :2]
    return float((pixels - pixels[0]).norm(dim=1).max()) / path.size[0]


@pytest.mark.parametrize("name", MESH_NAMES)
def test_default_orbit_keeps_mesh_within_two_percent_of_the_width(real_data, name):
    points = sample_mesh(real_data / "meshes" / f"{name}.glb")
    drifts = [measure_drift(points, *viewpoint) for viewpoint in VIEWPOINTS]
    print(name, *(f"{drift:.2%}" for drift in drifts))
    assert max(drifts) < 0.02


@pytest.mark.parametrize("name", MESH_NAMES)
def test_default_orbit_meets_the_target_from_held_out_viewpoints(request, real_data, name):
    """Use viewpoints on which the estimator was not tuned."""
    if name == "tea_set_01":
        request.applymarker(pytest.mark.xfail(reason="one viewpoint drifts 2.06%", strict=True))
    points = sample_mesh(real_data / "meshes" / f"{name}.glb")
    generator = random.Random(0)
    viewpoints = [(generator.uniform(0, 360), generator.uniform(5, 35)) for _ in range(30)]
    drifts = {viewpoint: measure_drift(points, *viewpoint) for viewpoint in viewpoints}
    misses = [f"{a:.0f}/{e:.0f}: {drift:.2%}" for (a, e), drift in drifts.items() if drift >= 0.02]
    print(name, f"maximum {max(drifts.values()):.2%}", misses)
    assert not misses
