"""The NumPy reader, on arrays with the layouts that each tool's source code writes."""

import zipfile

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from support.camera_files import make_random_cameras
from wanview.camera import CameraError, Options, load, read

C2W = make_random_cameras(0).c2w.numpy()
W2C = np.linalg.inv(C2W)
INTRINSICS = [50.0, 52, 33, 23]
K = np.array([[50.0, 0, 33], [0, 52, 23], [0, 0, 1]])
K_PER_FRAME = np.tile(K, (5, 1, 1))
ARRAYS_BY_LAYOUT = {
    "MegaSaM": {"cam_c2w": C2W, "intrinsic": K, "images": np.zeros((5, 48, 64, 3), "u1")},
    "VGGT": {
        "extrinsic": W2C[:, :3],
        "intrinsic": K_PER_FRAME,
        "images": np.zeros((5, 3, 48, 64), "f2"),
        "pose_enc_list": None,
    },
    "batched": {
        "extrinsics": W2C[None],
        "intrinsics": K_PER_FRAME[None],
        "depth": np.ones((5, 48, 64, 1)),
    },
    "Lyra 2": {"w2c": W2C, "intrinsics": K_PER_FRAME, "image_height": 48, "image_width": 64},
    "FrameCrafter": {"w2c_poses": W2C, "intrinsics": K_PER_FRAME},
    "Vista4D": {"cam_c2w": C2W, "intrinsics": np.tile(INTRINSICS, (5, 1))},
}


class UnpicklingProbe:
    """An object that creates the file `path` when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.fixture
def npz_path(tmp_path):
    return tmp_path / "scene.npz"


def assert_expected_cameras(cameras):
    assert cameras.c2w.numpy() == pytest.approx(C2W)
    assert cameras.intrinsics.tolist() == [INTRINSICS] * 5


@pytest.mark.parametrize("layout", ARRAYS_BY_LAYOUT)
def test_load_reads_each_tool_layout(npz_path, layout):
    arrays = ARRAYS_BY_LAYOUT[layout]
    np.savez_compressed(npz_path, **arrays)
    cameras = load(npz_path)
    assert_expected_cameras(cameras)
    has_stored_size = len(arrays) > 2
    assert cameras.size == ((64, 48) if has_stored_size else (66, 46))


@pytest.mark.parametrize(("stem", "matrices"), [("poses", C2W), ("extrinsics", W2C)])
def test_npy_poses_use_sibling_intrinsics_file(tmp_path, stem, matrices):
    path = tmp_path / f"{stem}.npy"
    np.save(path, np.asfortranarray(matrices.astype(">f8")))
    assert "specifies no intrinsics" in read(path).report()
    np.save(tmp_path / "intrinsics.npy", np.tile(INTRINSICS, (5, 1)))
    assert_expected_cameras(load(path, size=(64, 48)))


def test_low_resolution_and_normalized_intrinsics_are_scaled_to_image_size(npz_path):
    np.savez(npz_path, c2w=C2W, K=[50, 50, 32, 24])
    cameras = load(npz_path, size=(640, 480))
    assert cameras.intrinsics[0].tolist() == pytest.approx([500, 500, 320, 240])
    np.savez(npz_path, c2w=C2W, K=[0.5, 1, 0.5, 0.5])
    assert load(npz_path).intrinsics[0].tolist() == pytest.approx([640, 640, 640, 320])


def test_subject_distance_is_median_finite_depth(npz_path):
    depths = np.full((5, 48, 64), 7.0, "f2")
    depths[:, :30] = np.inf
    np.savez(npz_path, cam_c2w=C2W, intrinsic=K, depths=depths)
    assert load(npz_path).subject_distance == 7


def test_load_requires_camera_for_batched_trajectories(npz_path):
    np.savez(npz_path, cam_c2w=[C2W[::-1], C2W], intrinsics=[2 * K_PER_FRAME, K_PER_FRAME])
    with pytest.raises(CameraError, match="one of: 0, 1"):
        load(npz_path)
    assert_expected_cameras(load(npz_path, camera=1))


def test_vipe_matches_intrinsics_by_frame_number(tmp_path):
    for name in ("pose", "intrinsics"):
        (tmp_path / name).mkdir()
    frame_numbers = [2, 3, 4, 8, 9]
    intrinsics = [INTRINSICS if number in frame_numbers else [1, 1, 1, 1] for number in range(10)]
    np.savez(tmp_path / "pose/clip.npz", data=C2W, inds=frame_numbers)
    np.savez(tmp_path / "intrinsics/clip.npz", data=intrinsics, inds=range(10))
    cameras = load(tmp_path)
    assert_expected_cameras(cameras)
    assert (cameras.times * 16).tolist() == [0, 1, 2, 6, 7]
    with pytest.raises(CameraError, match="outside the allowed directories"):
        read(tmp_path / "pose/clip.npz", Options(roots=[tmp_path / "pose"]))
    (tmp_path / "intrinsics/clip_camera.txt").write_text("2: PINHOLE\n3: PANORAMA\n")
    with pytest.raises(CameraError, match="Frame 3 is PANORAMA"):
        load(tmp_path)


def test_load_never_unpickles(tmp_path):
    marker_path = tmp_path / "unpickled"
    objects = np.array([UnpicklingProbe(marker_path)])
    np.save(tmp_path / "poses.npy", objects)
    np.savez(tmp_path / "poses.npz", c2w=objects)
    np.savez(tmp_path / "object_intrinsics.npz", c2w=C2W, intrinsics=objects)
    objects.dump(tmp_path / "raw_pickle.npy")
    for path in sorted(tmp_path.iterdir()):
        with pytest.raises(CameraError, match=r"never loads|not a numeric array"):
            load(path)
    assert not marker_path.exists()


@pytest.mark.parametrize("key", ["c2w", "intrinsics"])
def test_load_rejects_oversized_array_from_header(npz_path, key):
    np.savez(npz_path, **({} if key == "c2w" else {"c2w": C2W}))
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**10, 4, 4)}
    with zipfile.ZipFile(npz_path, "a") as archive, archive.open(f"{key}.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(CameraError, match=r"1,000,000 cameras|the limit is"):
        load(npz_path)


@pytest.mark.parametrize(
    ("arrays", "expected_message"),
    [
        ({"poses": C2W, "focal": 50}, "direction of the matrices; the keys are poses, focal"),
        ({"c2w": C2W.swapaxes(1, 2)}, "frame 0 .*transposed"),
        ({"w2c": W2C.swapaxes(1, 2)}, "frame 0 .*transposed"),
        (
            {"w2c": W2C * np.array([1, 1, 1, -1, 1])[:, None, None] ** [1, 0, 0, 0]},
            "frame 3 .*mirrored",
        ),
        ({"c2w": C2W, "K": K_PER_FRAME[:3]}, "3 intrinsics for 5 poses"),
        ({"c2w": C2W, "K": K.T}, "skewed or transposed"),
        ({"c2w": C2W[:0]}, "shape"),
    ],
)
def test_load_rejects_invalid_arrays(npz_path, arrays, expected_message):
    np.savez(npz_path, **arrays)
    with pytest.raises(CameraError, match=expected_message):
        load(npz_path)


def test_real_trajectory_far_from_origin_keeps_precision(real_data):
    directory = real_data / "cameras/numpy/lingbot_01"
    stored_c2w = torch.from_numpy(np.load(directory / "poses.npy")).double()
    cameras = load(directory)
    assert cameras.size == (832, 480)
    assert_close(cameras.relative_to(cameras).c2w, torch.linalg.solve(stored_c2w[0], stored_c2w))
    assert torch.equal(load(directory / "intrinsics.npy").c2w, cameras.c2w)
