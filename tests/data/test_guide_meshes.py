"""A guide drawn from exact depth matches OpenGL's render of real meshes from 20 degrees away."""

import numpy as np
import pytest
import torch

from wanview.camera import orbit
from wanview.models.guides import SHARP_STYLE, iterate_guide
from wanview.models.shot import ResolvedView
from wanview.training.data.synthetic import mesh_renderer
from wanview.training.data.synthetic.mesh_loader import load_mesh

SIZE = (480, 480)
MESH_NAMES = [
    "painted_wooden_cabinet",
    "painted_wooden_stool",
    "sofa_03",
    "tea_set_01",
    "wooden_table_02",
]


def render_depth(monkeypatch, mesh, camera):
    """Render z-depth [H, W] into the color target, as three 8-bit digits without multisampling."""
    forward = ", ".join(map(str, camera.rotations[0, :, 2].tolist()))
    z = f"dot(v_position - camera_position, vec3({forward}))"
    digits = f"floor(mod({z} * vec3(16, 4096, 1048576), 256))"
    shader = mesh_renderer._FRAGMENT_SHADER.replace(
        "vec4(shaded, 1.0) * alpha", f"vec4({digits} / 255, 1.0)"
    )
    # The color goes to the normal target, so that the compiler keeps its uniforms.
    shader = shader.replace("vec4(n, 1.0)", "vec4(shaded, 1.0)")
    with monkeypatch.context() as patch:
        patch.setattr(mesh_renderer, "_FRAGMENT_SHADER", shader)
        patch.setattr(mesh_renderer, "_MSAA_SAMPLES", 0)
        frames = mesh_renderer.MeshRenderer(SIZE).render_frames(mesh, camera)
    depth = (frames.rgb[0] * 255).round() @ torch.tensor([1 / 16, 1 / 4096, 1 / 1048576])
    return depth * frames.alpha[0]


def draw_mesh_guide(monkeypatch, path):
    """Return the source image, the guide frame and the true image."""
    mesh = load_mesh(path)
    source, target = (orbit(1, radius=3, size=SIZE, azimuth=a, elevation=15) for a in (20, 40))
    depth = render_depth(monkeypatch, mesh, source)
    renderer = mesh_renderer.MeshRenderer(SIZE)
    image, expected = (renderer.render_frames(mesh, camera).rgb for camera in (source, target))
    (frame,) = iterate_guide([ResolvedView(image, source, False, depth[None])], target, SHARP_STYLE)
    return image[0], frame, expected[0]


@pytest.mark.parametrize("name", MESH_NAMES)
def test_guide_is_within_28_db_of_the_true_render(real_data, monkeypatch, name):
    _, frame, expected = draw_mesh_guide(monkeypatch, real_data / "meshes" / f"{name}.glb")
    psnr = -10 * np.log10(float((frame.image - expected)[frame.coverage].square().mean()))
    covered = float(frame.coverage.sum() / (expected < 1).any(-1).sum())
    print(f"{name}: {psnr:.1f} dB over {covered:.0%} of the subject")
    assert psnr >= 28
    assert covered > 0.6
