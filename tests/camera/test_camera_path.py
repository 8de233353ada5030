"""The reader of nerfstudio's camera paths."""

import json

import numpy as np
import pytest
from torch.testing import assert_close

from support.camera_files import OPENCV_TO_OPENGL, make_random_cameras
from wanview.camera import CameraError, load

C2W = make_random_cameras(0).c2w


def write_camera_path(directory, c2w, **overrides):
    frames = [
        {"camera_to_world": (matrix @ OPENCV_TO_OPENGL).ravel().tolist(), "fov": 90, "aspect": 1}
        for matrix in c2w
    ]
    document = {
        "camera_path": frames,
        "render_width": 200.0,
        "render_height": 100.0,
        "seconds": 0.5,
    }
    path = directory / "camera_path.json"
    path.write_text(json.dumps(document | overrides))
    return path


def test_load_uses_render_size_instead_of_frame_aspect(tmp_path):
    cameras = load(write_camera_path(tmp_path, C2W.numpy()))
    assert_close(cameras.c2w, C2W)
    assert cameras.intrinsics[0].tolist() == pytest.approx([50, 50, 100, 50])
    assert cameras.fps == pytest.approx(10)


def test_load_undoes_dataparser_transform(tmp_path):
    transform = make_random_cameras(1).c2w[0].numpy()
    training_c2w = transform @ C2W.numpy()
    training_c2w[:, :3, 3] *= 0.25
    write_camera_path(tmp_path, training_c2w)
    dataparser = {"transform": transform[:3].tolist(), "scale": 0.25}
    (tmp_path / "dataparser_transforms.json").write_text(json.dumps(dataparser))
    assert_close(load(tmp_path).c2w, C2W)


@pytest.mark.parametrize("camera_type", ["equirectangular", "fisheye"])
def test_load_rejects_non_pinhole_camera_type(tmp_path, camera_type):
    with pytest.raises(CameraError, match=camera_type):
        load(write_camera_path(tmp_path, np.eye(4)[None], camera_type=camera_type))
