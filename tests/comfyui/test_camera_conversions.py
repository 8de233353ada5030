"""The conversion nodes, with ComfyUI's own nodes as their inputs and as the reference."""

from dataclasses import replace

import pytest
import torch
from comfy.ldm.depth_anything_3.preprocess import compute_target_size
from comfy.ldm.depth_anything_3.transform import affine_inverse, pose_encoding_to_extri_intri
from comfy_extras.nodes_camera_trajectory import WanCameraEmbedding
from torch.testing import assert_close

from support.camera_files import make_random_cameras
from wanview.camera import CameraError, Cameras, orbit
from wanview.camera.geometry.poses import compose_poses
from wanview.models import ShotError
from wanview.nodes.camera.conversions import CameraEmbedding, CamerasFrom3D, CamerasFromDepth

try:
    from comfy_extras.nodes_camera import CreateCameraInfo
except ImportError:  # ComfyUI 0.30
    from comfy_extras.nodes_gaussian_splat import CreateCameraInfo


def make_camera_info(roll=0.0, **options):
    """Return a LOAD3D_CAMERA with a 90 degree field of view, 5 units from its target (1, 2, 3)."""
    mode = {"mode": "orbit", "yaw": 130.0, "pitch": 25.0, "distance": 5.0}
    return CreateCameraInfo.execute(mode, 1.0, 2.0, 3.0, roll, 90.0, **options)[0]


def make_geometry(image_count, **fields):
    """Return a DA3_GEOMETRY of 160x90 images, with sky above ground at depth 3."""
    depth = torch.full((image_count, 90, 160), 3.0)
    depth[:, :60] = 1000
    images = torch.zeros(image_count, 90, 160, 3)
    return {"image": images, "depth": depth, "sky": depth / 1000} | fields


def test_cameras_from_3d_looks_at_target_with_y_up():
    info = make_camera_info(zoom=2.0)
    info_without_quaternion = {key: value for key, value in info.items() if key != "quaternion"}
    infos = [info, info_without_quaternion, make_camera_info(roll=90.0)]
    cameras = CamerasFrom3D.execute(infos, width=300, height=200)[0]
    target, above_target = cameras.project(torch.tensor([[1.0, 2, 3], [1, 3, 3]])).unbind(1)
    assert_close(target.float(), torch.tensor([[150.0, 100, 5]] * 3), atol=1e-3, rtol=0)
    assert above_target[0, 0] == pytest.approx(150, abs=1e-3)
    assert above_target[0, 1] < 100
    assert above_target[2, 1] == pytest.approx(100, abs=1e-3)
    assert_close(cameras.c2w[0], cameras.c2w[1], atol=1e-6, rtol=0)
    assert cameras.intrinsics[:, 1].tolist() == pytest.approx([200, 200, 100])
    assert cameras.subject_distance == pytest.approx(5)


@pytest.mark.parametrize(
    ("info", "expected_message"),
    [
        (make_camera_info(camera_type="orthographic"), "orthographic"),
        (None, "empty"),
        ([], "empty"),
    ],
)
def test_cameras_from_3d_rejects_orthographic_or_empty_input(info, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        CamerasFrom3D.execute(info)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("resize", [(504, "upper_bound_resize"), (140, "lower_bound_resize")])
def test_cameras_from_depth_rescales_intrinsics_from_network_size(dtype, resize):
    # The camera decoder outputs a position, a quaternion and two fields of view.
    pose_encoding = torch.randn(1, 4, 9, generator=torch.Generator().manual_seed(0))
    pose_encoding[..., 7:] = 2 * torch.tensor([45 / 200, 80 / 200]).atan()
    network_size = compute_target_size(90, 160, *resize)
    poses, intrinsics = pose_encoding_to_extri_intri(pose_encoding, network_size)
    c2w = compose_poses(poses[0, :, :, :3], poses[0, :, :, 3]).float()
    w2c = affine_inverse(c2w)[None, :, :3].to(dtype).float()
    geometry = make_geometry(4, extrinsics=w2c, intrinsics=intrinsics)
    cameras, images = CamerasFromDepth.execute(geometry, fps=24).args
    assert_close(cameras.c2w.float(), c2w, atol=1e-5 if dtype == torch.float32 else 2e-2, rtol=0)
    assert cameras.intrinsics[0].tolist() == pytest.approx([200, 200, 80, 45])
    assert cameras.subject_distance == 3
    assert cameras.fps == pytest.approx(24)
    assert len(images) == 4


def test_cameras_from_depth_without_poses_accepts_only_one_image():
    placeholders = {
        "extrinsics": torch.eye(4).expand(1, 2, 4, 4),
        "intrinsics": torch.eye(3).expand(1, 2, 3, 3),
    }
    for geometry in (make_geometry(2), make_geometry(2, **placeholders)):
        with pytest.raises(CameraError, match="multiview"):
            CamerasFromDepth.execute(geometry)
    cameras = CamerasFromDepth.execute(make_geometry(1), focal_length=36)[0]
    assert cameras.intrinsics.tolist() == [[160, 160, 80, 45]]
    assert cameras.subject_distance == 3


def test_camera_embedding_matches_builtin_node_in_any_world_frame_and_scale():
    # ComfyUI's "Pan Right" translates by 1.5 units, with the subject taken to be 4 units away.
    frame_indices = torch.arange(9.0)
    positions = frame_indices[:, None] / 9 * torch.tensor([1.5, 0, 0])
    c2w = compose_poses(torch.eye(3).expand(9, 3, 3), positions)
    intrinsics = [[128, 72, 128, 72]] * 9
    cameras = Cameras(c2w, intrinsics, (256, 144), frame_indices / 16, subject_distance=4.0)
    transformed = cameras.scale(30).transform(make_random_cameras(0).c2w[0])
    rays, *shape = CameraEmbedding.execute(transformed).args
    expected_rays, *expected_shape = WanCameraEmbedding.execute("Pan Right", 256, 144, 9).args
    assert_close(rays, expected_rays)
    assert shape == expected_shape


def test_camera_embedding_pads_length_to_4n_plus_1():
    rays, _, _, length = CameraEmbedding.execute(orbit(7, size=(32, 16))).args
    assert rays.shape == (1, 24, 3, 16, 32)
    assert length == 9


@pytest.mark.parametrize(
    ("cameras", "expected_message"),
    [
        (orbit(5, size=(30, 16)), "multiples of 16"),
        (orbit(801, size=(1280, 720)), "GiB"),
        (replace(orbit(2, sweep=0.01), subject_distance=None), "subject_distance"),
    ],
)
def test_camera_embedding_rejects_unsupported_cameras(cameras, expected_message):
    with pytest.raises(ShotError, match=expected_message):
        CameraEmbedding.execute(cameras)
