"""The reader of transforms.json."""

import json
import math

import pytest
import torch

from wanview.camera import CameraError, load

# A Blender camera at z = 5 that looks along -z, with +y at the top of its image.
OVERHEAD_POSE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]
VALID_INTRINSICS = {"w": 8, "h": 8, "fl_x": 9}


def write_transforms(directory, matrix=OVERHEAD_POSE, frame_fields=None, **top_level_fields):
    frame = {"file_path": "./r_0", "transform_matrix": matrix} | (frame_fields or {})
    path = directory / "transforms.json"
    path.write_text(json.dumps(top_level_fields | {"frames": [frame]}), "utf-8-sig")
    return path


def test_load_converts_opengl_axes_and_field_of_view(tmp_path):
    cameras = load(write_transforms(tmp_path, camera_angle_x=math.pi / 2), size=(200, 100))
    projection = cameras.project(torch.tensor([[1.0, 2.0, 0.0]]))[0, 0]
    assert projection.tolist() == pytest.approx([100 + 20, 50 - 40, 5])


def test_frame_intrinsics_override_top_level_and_file_size_overrides_option(tmp_path):
    write_transforms(
        tmp_path, frame_fields={"fl_x": 70, "cy": 41}, w=200.0, h=100.0, fl_x=50, fl_y=60, cx=99
    )
    cameras = load(tmp_path, size=(8, 8))
    assert cameras.size == (200, 100)
    assert cameras.intrinsics.tolist() == [[70, 70, 99, 41]]


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"fl_x": 9}, "no image size"),
        ({"w": 8, "h": 8}, "no focal length"),
        (VALID_INTRINSICS | {"camera_model": "EQUIRECTANGULAR"}, "not a pinhole"),
        (VALID_INTRINSICS | {"matrix": [[math.nan] * 4] * 4}, r"r_0\) contains a NaN"),
        (VALID_INTRINSICS | {"matrix": [[2, 0, 0, 0], *OVERHEAD_POSE[1:]]}, "not rigid"),
        (VALID_INTRINSICS | {"matrix": OVERHEAD_POSE[:2]}, "frames.0.transform_matrix"),
    ],
)
def test_load_rejects_invalid_fields(tmp_path, fields, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        load(write_transforms(tmp_path, **fields))


def test_load_rejects_truncated_json(tmp_path):
    path = write_transforms(tmp_path, **VALID_INTRINSICS)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(CameraError, match="invalid or truncated"):
        load(path)


def test_real_blender_cameras_look_at_origin(real_data):
    cameras = load(real_data / "cameras/transforms/caustics_bowl_val.json", size=(800, 800))
    projections = cameras.project(torch.zeros(1, 3))[:, 0]
    assert (projections[:, :2] - 400).abs().max() < 1
    assert cameras.subject_distance == pytest.approx(float(projections[:, 2].median()), rel=1e-3)
