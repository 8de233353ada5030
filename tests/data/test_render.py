"""`wanview data render` on meshes, compared with closed-form geometry."""

import json
import math
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from support.dataset_fixtures import make_pixel_centers
from wanview.camera import orbit
from wanview.training.data.dataset import Dataset
from wanview.training.data.synthetic import trajectories
from wanview.training.data.synthetic.mesh_loader import load_mesh
from wanview.training.data.synthetic.mesh_renderer import MeshRenderer

BOUNDING_RADIUS = 1.25
SMALL_OPTIONS = ("--out", "dataset", "--size", 48, "--frames", 4)
FRONT_OPTIONS = (*SMALL_OPTIONS, "--motion", "evaluation")  # frame 0 is the front view
QUADRANT_COLORS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [0, 0, 0]]], np.uint8)
QUAD_OBJ = """mtllib quad.mtl
v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl material_0\nf 1/1 2/2 3/3 4/4
"""


def compute_rays(cameras, index):
    """Return the origin [3] and unit ray directions [H, W, 3] of one camera."""
    intrinsics = cameras.intrinsics[index].numpy()
    c2w = cameras.c2w[index].numpy()
    image_plane = (make_pixel_centers(cameras.size) - intrinsics[2:]) / intrinsics[:2]
    directions = np.dstack([image_plane, np.ones(image_plane.shape[:2])]) @ c2w[:3, :3].T
    return c2w[:3, 3], directions / np.linalg.norm(directions, axis=-1, keepdims=True)


def compute_angles(actual, expected):
    """Return the angles in degrees between unit vectors `actual` and any vectors `expected`."""
    expected = expected / np.linalg.norm(expected, axis=-1, keepdims=True)
    return np.degrees(np.arccos((actual * expected).sum(-1).clip(-1, 1)))


def make_texture(alpha=255):
    pixels = np.dstack([QUADRANT_COLORS, np.broadcast_to(alpha, (2, 2)).astype(np.uint8)])
    return Image.fromarray(pixels.repeat(16, 0).repeat(16, 1))


def make_quad(**material):
    """Return a square that faces +z, which is the front in glTF."""
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    visual = TextureVisuals(uv, PBRMaterial(name="paint", **material))
    corners = np.column_stack([uv * 2 - 1, np.zeros(4)])
    return trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=visual, process=False)


def make_textured_quad():
    return make_quad(baseColorTexture=make_texture())


def sample_quadrants(frames):
    """Return the pixel at the center of each quadrant of the quad, in a 48x48 front view."""
    return frames[0, 16::15, 16::15][:2, :2].numpy()


def read_front_view():
    return Dataset("dataset")[0].clips[0].read([0])


def save_gltf(directory, **overrides):
    """Save a textured quad with a URL-encoded image path, and `overrides` as top-level keys."""
    files = trimesh.Scene(make_textured_quad()).export(file_type="gltf")
    make_texture().save(directory / "my paint.png")
    document = json.loads(files["model.gltf"]) | {"images": [{"uri": "my%20paint.png"}]} | overrides
    for name, content in (files | {"model.gltf": json.dumps(document).encode()}).items():
        (directory / name).write_bytes(content)


def save_obj(directory, encoding="utf-8", newline="\n", map_path="maps/paint.png", text=QUAD_OBJ):
    (directory / "maps").mkdir()
    make_texture().save(directory / "maps" / "paint.png")
    material = f"newmtl material_0\nKd 0 0 0\nmap_Kd {map_path}\n"
    (directory / "quad.obj").write_text(text, encoding, newline=newline)
    (directory / "quad.mtl").write_text(material, encoding, newline=newline)


@pytest.mark.parametrize("motion", ["random", "sinusoidal", "evaluation"])
def test_transformed_sphere_matches_analytic_silhouette_and_normals(data_command, motion):
    """The node transform scales, mirrors and translates the sphere. glTF's y is the world's z."""
    sphere = trimesh.creation.icosphere(4)
    sphere.vertex_normals = sphere.vertices
    transform = np.diag([-50.0, 30, 20, 1])
    transform[:3, 3] = (700, -3, 9)
    scene = trimesh.Scene()
    scene.add_geometry(sphere, transform=transform)
    scene.export("ellipsoid.glb", include_normals=True)
    options = ("--out", "dataset", "--size", "112x96", "--frames", 5, "--motion", motion)
    assert data_command("render", "ellipsoid.glb", *options).status == 0
    semi_axes = BOUNDING_RADIUS * np.array([1, 0.4, 0.6])
    for clip in Dataset("dataset")[0].clips:
        frames = clip.read(range(5))
        for index in range(5):
            origin, directions = (array / semi_axes for array in compute_rays(clip.cameras, index))
            a = (directions**2).sum(-1)
            b = directions @ origin
            discriminant = b**2 - a * (origin @ origin - 1)
            points = origin + directions * ((-b - np.sqrt(discriminant.clip(0))) / a)[..., None]
            alpha = frames.alpha[index].numpy()
            normals = frames.normals[index].numpy()
            assert (discriminant[alpha == 1] > 0).all()
            assert (discriminant[alpha == 0] < 0).all()
            assert compute_angles(normals, points / semi_axes)[alpha == 1].mean() < 0.6
            assert not normals[alpha == 0].any()
            assert (frames.rgb[index][alpha == 0] == 1).all()


def test_box_without_normals_is_flat_shaded(data_command):
    trimesh.creation.box((1, 2, 3)).export("box.obj", include_normals=False)
    options = ("--out", "dataset", "--frames", 6, "--up", "z")
    assert data_command("render", "box.obj", *options).status == 0
    clip = Dataset("dataset")[0].clips[0]
    half_extents = np.array([1, 2, 3]) * BOUNDING_RADIUS / math.sqrt(14)
    for index in range(6):
        origin, directions = compute_rays(clip.cameras, index)
        slabs = (np.stack([half_extents, -half_extents])[:, None, None] - origin) / directions
        entries = slabs.min(0)
        hit = entries.max(-1) < slabs.max(0).min(-1)
        expected_normals = np.eye(3)[entries.argmax(-1)] * -np.sign(directions)
        frames = clip.read([index])
        assert np.abs(frames.alpha[0].numpy() - hit).sum() / hit.sum() < 0.005
        angles = compute_angles(frames.normals[0].numpy()[hit], expected_normals[hit])
        assert np.quantile(angles, 0.97) < 0.4


def test_renderer_supports_off_center_principal_point(tmp_path):
    trimesh.creation.icosphere(3).export(tmp_path / "sphere.glb")
    cameras = orbit(2, 8.0, size=(120, 120)).crop(13, 27, (100, 80)).resize((100, 64))
    frames = MeshRenderer(cameras.size).render_frames(load_mesh(tmp_path / "sphere.glb"), cameras)
    alpha = frames.alpha[1].numpy()
    centroid = (make_pixel_centers(cameras.size) * alpha[..., None]).sum((0, 1)) / alpha.sum()
    assert centroid.tolist() == pytest.approx([60 - 13, (60 - 27) * 0.8], abs=0.05)


@pytest.mark.parametrize(
    "save_mesh",
    [
        lambda directory: make_textured_quad().export(directory / "quad.GLB", "glb"),
        lambda directory: make_textured_quad().export(directory / "quad.obj"),
        save_gltf,
        save_obj,
        lambda directory: save_obj(directory, "utf-8-sig", "\r\n", map_path=r"Maps\Paint.PNG"),
        lambda directory: save_obj(
            directory, "latin-1", "\r", text="# mtllib by André\n" + QUAD_OBJ.replace("\n", "\n\t")
        ),
    ],
    ids=["glb", "exported obj", "gltf", "obj", "windows obj", "indented obj"],
)
def test_texture_orientation_is_preserved(data_command, tmp_path, save_mesh):
    save_mesh(tmp_path)
    assert data_command("render", ".", *FRONT_OPTIONS).counts["written"] == 1
    assert ((sample_quadrants(read_front_view().rgb) > 0.5) == (QUADRANT_COLORS > 0)).all()


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("OPAQUE", [1, 1, 1, 1]), ("MASK", [1, 0, 1, 0]), ("BLEND", [1, 0, 0.6, 0.2])],
)
def test_gltf_alpha_mode_determines_coverage(data_command, mode, expected):
    texture = make_texture(alpha=[[255, 0], [153, 51]])
    make_quad(baseColorTexture=texture, alphaMode=mode).export("quad.glb")
    data_command("render", "quad.glb", *FRONT_OPTIONS)
    assert sample_quadrants(read_front_view().alpha).ravel() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["factor.glb", "vertices.glb", "vertices.obj", "factor.obj"])
def test_untextured_color_is_rendered_on_both_sides(data_command, name):
    mesh = make_quad(baseColorFactor=[0, 255, 0, 255])
    if name.startswith("vertices"):
        mesh.visual = trimesh.visual.ColorVisuals(vertex_colors=[[0, 255, 0, 255]] * 4)
    mesh.export(name)
    data_command("render", name, *FRONT_OPTIONS)
    frames = Dataset("dataset")[0].clips[0].read([0, 2])
    assert (frames.rgb[:, 24, 24] > 0.5).tolist() == [[False, True, False]] * 2
    assert frames.normals[:, 24, 24, 1].tolist() == pytest.approx([-1, 1], abs=1e-3)


def test_render_reports_invalid_meshes_and_writes_valid_ones(data_command):
    def make_directory(name):
        directory = Path("source") / name
        directory.mkdir(parents=True)
        return directory

    glb = make_textured_quad().export(file_type="glb")
    (make_directory("a") / "model.glb").write_bytes(glb)
    (make_directory("truncated") / "model.glb").write_bytes(glb[:-200])
    (make_directory("texture") / "model.glb").write_bytes(glb.replace(b"\x89PNG", b"1234"))
    (make_directory("empty") / "model.obj").write_text("")
    (make_directory("nan") / "model.obj").write_text("v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (make_directory("line") / "model.obj").write_text("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n")
    save_obj(make_directory("reference"), map_path="missing.png")
    save_gltf(make_directory("draco"), extensionsRequired=["KHR_draco_mesh_compression"])
    (make_directory("z") / "model.glb").write_bytes(glb)
    Path("source/z/._model.glb").write_bytes(b"macOS metadata")
    status, counts, stderr = data_command("render", "source", *SMALL_OPTIONS)
    assert (status, counts) == (1, {"written": 2, "kept": 0, "failed": 7})
    messages = dict(line.split(": ", 1) for line in stderr.splitlines())
    expected_messages = {
        "truncated-model": "corrupt",
        "texture-model": "unreadable texture",
        "empty-model": "0 triangles",
        "nan-model": "not finite",
        "line-model": "invisible",
        "reference-quad": "missing.png",
        "draco-model": "KHR_draco",
    }
    for name, expected_message in expected_messages.items():
        assert expected_message in messages[name]
    assert [scene.name for scene in Dataset("dataset")] == ["a-model", "z-model"]
    rerun = data_command("render", "source", *SMALL_OPTIONS)
    assert rerun.counts == {"written": 0, "kept": 2, "failed": 7}


def test_render_reports_scene_name_collision(data_command):
    make_quad().export("model.glb")
    trimesh.creation.box().export("model.obj")
    result = data_command("render", ".", *SMALL_OPTIONS)
    assert result.counts == {"written": 1, "kept": 0, "failed": 1}
    assert "another source" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ((), "either meshes or --procedural"),
        (("missing",), "does not exist"),
        ((".",), "contains no mesh"),
        (("--procedural", 1, "--up", "z"), "--up does not apply"),
        (("quad.glb", "--size", 9000), "up to 4096"),
    ],
)
def test_render_rejects_invalid_arguments(data_command, arguments, expected_message):
    if "quad.glb" in arguments:
        make_quad().export("quad.glb")
    result = data_command("render", "--out", "dataset", *arguments)
    assert result.status == 1
    assert expected_message in result.stderr


def test_evaluation_orbits_match_equations_8_and_9():
    azimuth = 2 * math.pi * torch.arange(61.0, dtype=torch.float64) / 61
    orbits = trajectories.make_evaluation_orbits().values()
    for amplitude, cameras in zip((0, 30, 60), orbits, strict=True):
        elevation = math.radians(amplitude) * (3 * azimuth).sin()
        x = elevation.cos() * azimuth.sin()
        y = -elevation.cos() * azimuth.cos()
        expected = 4 * torch.stack([x, y, elevation.sin()], dim=-1)
        torch.testing.assert_close(cameras.positions, expected)


@given(st.sampled_from(trajectories.MOTION_TYPES), st.integers(0, 10**6))
def test_training_orbit_is_smooth_and_looks_at_origin(motion, seed):
    cameras = trajectories.sample_training_orbit(motion, Random(seed))
    assert (len(cameras), cameras.size) == (129, (448, 448))
    origin = cameras.project(torch.zeros(1, 3))[:, 0]
    torch.testing.assert_close(origin, origin.new_tensor([224, 224, 4]).expand(129, 3))
    x, y, z = cameras.positions.numpy().T
    assert np.abs(z).max() <= 4 * math.sin(math.radians(75.001))
    assert np.ptp(np.unwrap(np.arctan2(y, x))) > math.pi
    assert cameras.positions.diff(dim=0).norm(dim=1).max() < 4 * math.radians(16)


def test_real_meshes_fit_in_frame_and_pass_check(data_command, real_data):
    assert data_command("render", real_data / "meshes", *SMALL_OPTIONS).counts["written"] == 5
    assert data_command("check", "dataset").counts["with_normals"] == 5
    for scene in Dataset("dataset"):
        alpha = scene.clips[0].read(range(4)).alpha
        assert alpha.count_nonzero() == alpha[:, 1:-1, 1:-1].count_nonzero() > 100
