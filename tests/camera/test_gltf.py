"""The glTF reader, against values derived from the specification."""

import numpy as np
import pytest
import torch
from scipy.interpolate import CubicHermiteSpline

from support.camera_files import OPENCV_TO_OPENGL, GltfBuilder
from wanview.camera import CameraError, Options, load, read

SQRT_HALF = np.sqrt(0.5)
POSITIONS = [[0, 0, 0], [6, 0, 0], [6, 3, 0]]


@pytest.fixture
def gltf_path(tmp_path):
    return tmp_path / "scene.gltf"


def test_static_camera_looks_along_negative_z(gltf_path):
    GltfBuilder({"camera": 0, "translation": [0, 0, 5]}).save(gltf_path)
    projection = load(gltf_path, size=(200, 100)).project(torch.tensor([[1.0, 2, 0]]))[0, 0]
    assert projection.tolist() == pytest.approx([110, 30, 5])
    assert load(gltf_path).size == (1280, 640)


def test_ancestor_transforms_move_camera_without_scaling_its_axes(gltf_path):
    column_major = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 0, 0, 1]
    scene = GltfBuilder(
        {"camera": 0, "translation": [0, 0, 3], "scale": [1, 2, 3]},
        {"children": [0]},
        {"children": [1], "matrix": column_major},
    )
    scene.add_animation("rotation", [1, 2], [[0, 0, 0, 1], [0, -SQRT_HALF, 0, -SQRT_HALF]], node=1)
    cameras = load(scene.save(gltf_path))
    angles = np.linspace(0, np.pi / 2, 25)
    backward = np.stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)], axis=1)
    assert cameras.positions.numpy() == pytest.approx([10, 0, 0] + 6 * backward, abs=1e-6)
    assert cameras.rotations[:, :, 2].numpy() == pytest.approx(-backward, abs=1e-6)
    assert cameras.times.numpy() == pytest.approx(np.arange(25) / 24)


def test_step_interpolation_holds_values_and_short_channel_clamps(gltf_path):
    scene = GltfBuilder().add_animation("translation", [0, 1, 2], POSITIONS, "STEP")
    scene.add_animation("/cameras/0/perspective/yfov", [0.5, 1.5], [1.0, 0.5])
    cameras = load(scene.save(gltf_path))
    expected_positions = [POSITIONS[index] for index in (0, 1, 1, 2)]
    assert cameras.positions[[23, 24, 47, 48]].tolist() == expected_positions
    fov = 2 * (320 / cameras.intrinsics[[0, 12, 24, 48], 1]).atan()
    assert fov.tolist() == pytest.approx([1, 1, 0.75, 0.5])


def test_cubic_spline_interpolation_matches_scipy(gltf_path):
    key_times = [0, 0.5, 2]
    tangents = [[1, 0, 2], [0, -3, 1], [4, 4, 0]]
    values = np.stack([tangents, POSITIONS, tangents], axis=1).reshape(-1, 3)
    scene = GltfBuilder().add_animation("translation", key_times, values, "CUBICSPLINE")
    cameras = load(scene.save(gltf_path))
    expected = CubicHermiteSpline(key_times, POSITIONS, tangents)(cameras.times)
    assert len(cameras) == 49
    assert cameras.positions.numpy() == pytest.approx(expected)


def test_dropped_keyframes_are_interpolated_at_baked_frame_rate(gltf_path):
    frame_numbers = [1, 2, 3, 4, 10]
    positions = [[number, 0, 0] for number in frame_numbers]
    scene = GltfBuilder().add_animation("translation", np.divide(frame_numbers, 30), positions)
    cameras = load(scene.save(gltf_path))
    assert cameras.positions[:, 0].tolist() == pytest.approx(range(1, 11))
    assert cameras.fps == pytest.approx(30)


def test_load_decodes_strided_sparse_and_normalized_accessors(gltf_path):
    scene = GltfBuilder()
    padded_positions = np.array([[9, *position] for position in POSITIONS], "<f4")
    strided_view = scene.add_buffer_view(padded_positions, byteStride=16)
    sparse = {
        "count": 1,
        "indices": {
            "bufferView": scene.add_buffer_view(np.array([2], "u1")),
            "componentType": 5121,
        },
        "values": {"bufferView": scene.add_buffer_view(np.array([7, 8, 9], "<f4"))},
    }
    translations = scene.add_accessor(
        POSITIONS, bufferView=strided_view, byteOffset=4, sparse=sparse
    )
    rotations = scene.add_accessor([[0, 32767, 0, 0]], "<i2", componentType=5122, normalized=True)
    scene.add_animation("translation", [0, 0.04, 0.08], translations)
    scene.add_animation("rotation", [0], rotations)
    cameras = load(scene.save(gltf_path))
    assert cameras.positions.tolist() == [*POSITIONS[:2], [7, 8, 9]]
    assert cameras.rotations[0, :, 2].tolist() == [0, 0, 1]


def test_external_buffer_is_read_only_within_roots(tmp_path):
    scene = GltfBuilder().add_animation("translation", [0, 0.04, 0.08], POSITIONS)
    scene_directory = tmp_path / "scene"
    scene_directory.mkdir()
    (tmp_path / "my keys.bin").write_bytes(scene.data)
    path = scene.save(scene_directory / "scene.gltf", uri="../my%20keys.bin")
    assert load(path).positions.tolist() == POSITIONS
    with pytest.raises(CameraError, match="outside the allowed directories"):
        read(path, Options(roots=[scene_directory]))
    with pytest.raises(CameraError, match=r"absent\.bin is missing"):
        load(scene.save(path, uri="absent.bin"))


def test_load_requires_selection_among_cameras_and_animations(gltf_path):
    scene = GltfBuilder({"camera": 0, "name": "Wide"}, {"camera": 0, "name": "Close"})
    scene.add_animation("translation", [0], [[1, 0, 0]], name="left", node=1)
    scene.add_animation("translation", [0], [[2, 0, 0]], name="right", node=1)
    scene.save(gltf_path)
    with pytest.raises(CameraError, match="one of: Wide, Close"):
        load(gltf_path)
    with pytest.raises(CameraError, match="one of: left, right"):
        load(gltf_path, camera=1)
    assert load(gltf_path, camera="wide").positions[0, 0] == 0
    assert read(gltf_path, Options(camera="Close", animation="right")).cameras.positions[0, 0] == 2


@pytest.mark.parametrize(
    ("scene", "expected_message"),
    [
        (GltfBuilder({"name": "Cube"}), "no camera"),
        (GltfBuilder({"camera": 3}), "index that is out of range"),
        (GltfBuilder({"camera": 0, "children": [0]}), "cycle"),
        (GltfBuilder({"camera": 0, "scale": [-1, 1, 1]}), "frame 0 is not rigid: it is mirrored"),
        (
            GltfBuilder(
                {"camera": 0, "rotation": [0, 0.6, 0, 0.8]}, {"children": [0], "scale": [2, 1, 1]}
            ),
            "sheared",
        ),
        (GltfBuilder().add_animation("rotation", [0, 0.04], [[0, 0, 0, 1], [0] * 4]), "frame 1"),
        (GltfBuilder().add_animation("translation", [0, 2, 1], POSITIONS), "out of order"),
        (GltfBuilder().add_animation("translation", [0, 1], POSITIONS), "2 keyframe values, got 3"),
        (GltfBuilder().add_animation("translation", [0, 1, 1e9], POSITIONS), "limit is 1,000,000"),
    ],
)
def test_load_rejects_invalid_scene(gltf_path, scene, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        load(scene.save(gltf_path))


def test_load_rejects_orthographic_camera(gltf_path):
    scene = GltfBuilder()
    scene.document["cameras"] = [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1}}]
    with pytest.raises(CameraError, match="orthographic"):
        load(scene.save(gltf_path))


def test_load_real_export_matches_blender_5(real_data):
    # The last two columns of the first, middle and last poses: the backward axis and the position.
    expected = [
        [[-0.7873, -10.7223], [-0.5598, -5.9812], [-0.2585, 2.2973]],
        [[0.4661, 12.565], [0.062, 9.3095], [-0.8826, -13.2902]],
        [[-0.7112, -18.1867], [-0.2019, 14.4121], [0.6734, 14.3032]],
    ]
    cameras = load(real_data / "cameras/gltf/camera_scroll.glb")
    assert len(cameras) == 140
    assert cameras.fps == pytest.approx(24)
    opengl_c2w = cameras.c2w[[0, 69, 139]].numpy() @ OPENCV_TO_OPENGL
    assert opengl_c2w[:, :3, 2:] == pytest.approx(np.array(expected), abs=1e-4)
