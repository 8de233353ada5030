"""Cameras and photos as solvers, 3D programs and phones write them."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from torch.testing import assert_close

from support import dataset_fixtures
from support.camera_files import OPENCV_TO_OPENGL, make_random_cameras, save_in_format
from wanview.camera import CameraError, Options, load, load_photos, read
from wanview.cli import main

SAMPLES = Path(__file__).parent / "samples" / "solvers"
POSES = make_random_cameras(0, count=3).c2w.numpy()
METASHAPE_TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<document version="2.0.0"><chunk>
<sensors><sensor id="0" type="frame"><resolution width="400" height="300"/>
  <calibration class="initial"><f>1</f></calibration>
  <calibration class="adjusted"><f>500</f><cx>-4</cx><cy>3</cy><b1>2</b1>
    <k1>0.1</k1><p1>0.01</p1><p2>0.02</p2></calibration></sensor></sensors>
<components><component id="0"><transform><rotation>0 -1 0 1 0 0 0 0 1</rotation>
  <translation>10 0 0</translation><scale>2</scale></transform></component></components>
<cameras><camera sensor_id="0" label="unaligned"/><group>
  <camera sensor_id="0" component_id="0" label="IMG_1">
    <transform>1 0 0 1 0 1 0 0 0 0 1 3 0 0 0 1</transform></camera></group></cameras>
</chunk></document>"""


@pytest.mark.parametrize(
    ("name", "options", "expected_mm"),
    [
        ("blender_50mm.chan", Options(size=(1920, 1080), sensor_size=(36, 24)), [50] * 3),
        ("blender_50mm.chan", Options(size=(1080, 1920), sensor_size=(36, 24)), [50] * 3),
        ("blender_50mm.chan", Options(size=(1920, 1080), focal_length=50), [50] * 3),
        ("nuke_no_lens.chan", Options(size=(1920, 1080)), [73.24] * 3),
        ("lenses/frame_angles.json", Options(), [37.5, 56.25, 75]),
        ("lenses/frame_fl_x.json", Options(), [37.5, 56.25, 75]),
    ],
)
def test_read_gives_full_frame_focal_length_on_both_axes(name, options, expected_mm):
    cameras = read(SAMPLES / name, options).cameras
    for focal_pixels in cameras.intrinsics.T[:2]:
        assert (focal_pixels * 36 / max(cameras.size)).tolist() == pytest.approx(expected_mm, 1e-4)


def test_read_reports_or_rejects_unused_option():
    assert (
        "focal_length is 50, but" in read(SAMPLES / "lost_pose", Options(focal_length=50)).report()
    )
    with pytest.raises(CameraError, match="axes is opengl, but"):
        read(SAMPLES / "lost_pose", Options(axes="opengl"))


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("lenses/latlong.json", "a panorama"),
        ("lenses/ftheta.json", "fisheye"),
        ("tum/trajectory.chan", "TUM trajectory"),
        ("heic", "HEIC format"),
        ("exr", "EXR format"),
    ],
)
def test_load_photos_names_what_is_unsupported(name, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        load_photos(SAMPLES / name)


def test_numpy_follows_convention_options_and_timestamps():
    dolly = read(SAMPLES / "blender_dolly.npz", Options(axes="opengl", direction="c2w")).cameras
    assert dolly.relative_to(dolly).positions[-1].tolist() == pytest.approx([0, 0, 2])
    assert load(SAMPLES / "timed.npz").frame_rate == 24


@pytest.mark.parametrize("ticks_per_second", [1, 1e3, 1e6, 1e9])
def test_tum_gives_poses_and_seconds(tmp_path, ticks_per_second):
    timestamps = (1000 + np.arange(3) / 20) * ticks_per_second
    xyzw = Rotation.from_matrix(POSES[:, :3, :3]).as_quat()
    np.savetxt(tmp_path / "tum.txt", np.column_stack([timestamps, POSES[:, :3, 3], xyzw]))
    cameras = load(tmp_path / "tum.txt")
    assert cameras.c2w.numpy() == pytest.approx(POSES)
    assert cameras.frame_rate == 20


def test_kitti_gives_poses(tmp_path):
    np.savetxt(tmp_path / "00.txt", POSES[:, :3].reshape(-1, 12))
    assert load(tmp_path / "00.txt").c2w.numpy() == pytest.approx(POSES)


def test_json_lists_give_poses_in_order_of_name(tmp_path):
    names = ["10", "9", "1"]
    lens = {"width": 40, "height": 30, "fx": 50, "fy": 51}
    splat_cameras = [
        {"img_name": name, "position": pose[:3, 3].tolist(), "rotation": pose[:3, :3].tolist()}
        | lens
        for name, pose in zip(names, POSES, strict=True)
    ]
    exported_poses = [
        {"file_path": name, "transform": (pose @ OPENCV_TO_OPENGL)[:3].tolist()}
        for name, pose in zip(names, POSES, strict=True)
    ]
    for document in (exported_poses, splat_cameras):
        (tmp_path / "cameras.json").write_text(json.dumps(document))
        cameras = load(tmp_path)
        assert cameras.c2w.numpy() == pytest.approx(POSES[::-1])
    assert cameras.intrinsics[0].tolist() == [50, 51, 20, 15]


def test_metashape_applies_component_transform_and_calibration(tmp_path):
    (tmp_path / "cameras.xml").write_text(METASHAPE_TEMPLATE, "utf-8")
    result = read(tmp_path)
    assert result.cameras.c2w[0, :3].tolist() == [[0, -1, 0, 10], [1, 0, 0, 2], [0, 0, 1, 6]]
    assert result.cameras.intrinsics.tolist() == [[502, 500, 196, 153]]
    assert result.distortion[0, :4].tolist() == [0.1, 0, 0.02, 0.01]
    assert "Skipped 1 of 2" in result.report()


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("<document", '<!DOCTYPE document [<!ENTITY a "b">]><document', "DOCTYPE"),
        ('"frame"', '"spherical"', "not a pinhole"),
        ("0 0 0 1</transform>", "</transform>", "16 numeric values"),
        ("</document>", "", "truncated"),
    ],
)
def test_metashape_rejects_invalid_document(tmp_path, old, new, expected_message):
    (tmp_path / "cameras.xml").write_text(METASHAPE_TEMPLATE.replace(old, new), "utf-16")
    with pytest.raises(CameraError, match=expected_message):
        load(tmp_path)


@pytest.mark.parametrize("format", ["json", "colmap-text", "realestate10k", "gltf", "chan", "usda"])
def test_load_accepts_utf16(tmp_path, format):
    cameras = make_random_cameras(1, centered=True)
    path = save_in_format(tmp_path, cameras, format)
    for file in path.iterdir() if path.is_dir() else [path]:
        file.write_text(file.read_text("utf-8"), "utf-16")
    assert_close(load(path).c2w, cameras.c2w, atol=1e-5, rtol=0)


def test_large_json_without_poses_is_rejected_unparsed(tmp_path):
    (tmp_path / "log.json").write_text('{"frames": [' + "{}," * 2**19)
    with pytest.raises(CameraError, match="not a camera file"):
        load(tmp_path / "log.json")


def test_selection_counts_frames_without_pose(tmp_path):
    expected_names = ("images/1.png", "images/3.png", "images/4.png")
    assert load_photos(SAMPLES / "lost_pose", "1-4").cameras.names == expected_names
    arguments = [str(SAMPLES / "lost_pose"), str(tmp_path / "out.json"), "--select", "1,3,4"]
    assert main(["camera", "convert", *arguments]) == 0
    assert load(tmp_path / "out.json").names == expected_names


def test_colmap_uses_largest_model():
    assert len(load(SAMPLES / "two_models")) == 8


def test_colmap_with_nearly_equal_sizes_and_decomposed_accents_is_one_capture(tmp_path):
    sizes = [(400, 300), (398, 300), (401, 302)]
    lenses = [
        f"PINHOLE {width} {height} 500 500 {width / 2} {height / 2}" for width, height in sizes
    ]
    names = [f"caf\u00e9_{index}.png" for index in range(3)]
    dataset_fixtures.save_colmap(tmp_path, dataset_fixtures.make_poses(3), names, lenses, [1, 2, 3])
    for index, size in enumerate(sizes):
        Image.new("RGB", size).save(tmp_path / f"cafe\u0301_{index}.png")
    assert len(load(tmp_path)) == 3
    assert load_photos(tmp_path, "2").cameras.intrinsics[0].tolist() == pytest.approx(
        [500, 500, 200.5, 151]
    )


def test_vggt_photos_follow_its_order_and_rounding(tmp_path):
    names = load_photos(SAMPLES / "vggt_order/predictions.npz").cameras.names
    assert names[:5] == ("1.png", "10.png", "11.png", "12.png", "2.png")
    intrinsic = [[400, 0, 259], [0, 403.6, 147], [0, 0, 1]]
    np.savez(tmp_path / "predictions.npz", extrinsic=np.eye(4)[None], intrinsic=intrinsic)
    Image.new("RGB", (1280, 720)).save(tmp_path / "0.png")
    intrinsics = load_photos(tmp_path).cameras.intrinsics[0]
    assert intrinsics.tolist() == pytest.approx([988.4, 988.4, 640, 360], abs=0.1)


@pytest.mark.parametrize(("name", "expected"), [("p3", [218, 69, 51]), ("float_tiff", [128] * 3)])
def test_load_photos_converts_to_srgb(name, expected):
    assert (load_photos(SAMPLES / name).frames[0, 4, 4] * 255).tolist() == pytest.approx(
        expected, abs=1.1
    )
