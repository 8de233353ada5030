"""The USD reader, against usd-core's projection matrices."""

import sys

import numpy as np
import pytest
import torch
from pxr import Gf, Usd, UsdGeom, UsdUtils

from support.camera_files import make_usda
from wanview.camera import CameraError, Options, load, read

CAMERA_RIG = """
def Xform "Rig" {
    float xformOp:rotateZ.timeSamples = {1001: 0, 1005: 80}
    float3 xformOp:scale = (2, 2, 2)
    uniform token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:scale"]
    def Camera "Main" {
        float focalLength.timeSamples = {1001: 24, 1005: 50}
        float horizontalAperture = 36
        float verticalAperture = 18
        float horizontalApertureOffset = 2
        float verticalApertureOffset = -1
        double3 xformOp:translate = (0, -200, 50)
        float xformOp:rotateX = 80
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
    }
}"""
STAGE_HEADER = 'startTimeCode = 1000\nendTimeCode = 1006\ntimeCodesPerSecond = 30\nupAxis = "Z"'

# The body and header of a layer that depends on ../rig.usda.
LAYERS_BY_DEPENDENCY_TYPE = {
    "sublayer": ("", "subLayers = [@../rig.usda@]"),
    "reference": ('def "Shot" (references = @../rig.usda@</Rig>) {}', ""),
    "payload in a variant": (
        'def "Shot" (variants = {string v = "a"}\nprepend variantSets = "v") {\n'
        'variantSet "v" = {\n"a" (payload = @../rig.usda@</Rig>) {\n}\n}\n}',
        "",
    ),
    "value clip": (
        'def Camera "Main" (clips = {dictionary default = {asset[] assetPaths = [@../rig.usda@]\n'
        'string primPath = "/Rig/Main"\ndouble2[] active = [(0, 0)]}}) {}',
        "",
    ),
}


def write_layer(path, body=CAMERA_RIG, header=STAGE_HEADER, **text_options):
    path.parent.mkdir(exist_ok=True)
    path.write_text(make_usda(body, header), **text_options)
    return path


def assert_matches_usd_core(cameras, stage_path, prim_path, time_codes):
    """Assert that a point projects to the same normalized image position at each time code."""
    stage = Usd.Stage.Open(str(stage_path))
    point = np.array([0.1, 0.2, 0.3])
    projections = cameras.project(torch.tensor(point[None]))[:, 0, :2] / torch.tensor(cameras.size)
    assert len(cameras) == len(time_codes)
    for actual, time_code in zip(projections.tolist(), time_codes, strict=True):
        frustum = UsdGeom.Camera.Get(stage, prim_path).GetCamera(time_code).frustum
        matrix = frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()
        x, y, _ = matrix.Transform(Gf.Vec3d(*point))
        assert actual == pytest.approx([(1 + x) / 2, (1 - y) / 2], abs=1e-4)


@pytest.mark.parametrize("file_name", ["rig.usda", "RIG.USDC", "rig.usd", "rig.usdz"])
def test_load_animated_rig_matches_usd_core(tmp_path, file_name):
    text_path = write_layer(tmp_path / "text.usda")
    path = tmp_path / file_name
    if path.suffix == ".usdz":
        UsdUtils.CreateNewUsdzPackage(str(text_path), str(path))
    else:
        lowercase_path = tmp_path / file_name.lower()
        Usd.Stage.Open(str(text_path)).Export(str(lowercase_path))
        lowercase_path.rename(path)
    cameras = read(path, Options(roots=[tmp_path])).cameras
    assert_matches_usd_core(cameras, text_path, "/Rig/Main", range(1000, 1007))
    assert cameras.size == (1280, 640)
    assert cameras.fps == pytest.approx(30)


def test_load_real_stage_matches_usd_core(real_data):
    path = real_data / "cameras/usd/teapotScene_camera.usd"
    assert_matches_usd_core(load(path), path, "/Cameras/mainCamera/mono", range(481))


def test_load_accepts_bom_and_crlf(tmp_path):
    expected = load(write_layer(tmp_path / "unix.usda"))
    actual = load(write_layer(tmp_path / "windows.usd", encoding="utf-8-sig", newline="\r\n"))
    assert torch.equal(actual.c2w, expected.c2w)


@pytest.mark.parametrize(
    ("header", "expected_count", "expected_fps"),
    [("", 5, 24), (f"{STAGE_HEADER}\nframesPerSecond = 15", 4, 15)],
)
def test_frames_follow_keyframe_range_or_authored_frame_rate(
    tmp_path, header, expected_count, expected_fps
):
    cameras = load(write_layer(tmp_path / "rig.usda", header=header))
    assert len(cameras) == expected_count
    assert cameras.fps == pytest.approx(expected_fps)


def test_load_reloads_modified_layer_that_is_open_elsewhere(tmp_path):
    path = write_layer(tmp_path / "rig.usda")
    open_stage = Usd.Stage.Open(str(path))
    write_layer(path, CAMERA_RIG.replace("-200", "-300"))
    assert load(path).positions[0, 1] == pytest.approx(-600)
    assert open_stage


def test_load_preserves_unsaved_edits_of_open_stage(tmp_path):
    path = write_layer(tmp_path / "rig.usda")
    open_stage = Usd.Stage.Open(str(path))
    open_stage.DefinePrim("/Unsaved")
    assert len(load(path)) == 7
    assert open_stage.GetPrimAtPath("/Unsaved")


@pytest.mark.parametrize("dependency_type", LAYERS_BY_DEPENDENCY_TYPE)
def test_dependent_layers_are_read_only_within_roots(tmp_path, dependency_type):
    shot_directory = tmp_path / "shot"
    write_layer(tmp_path / "rig.usda")
    write_layer(shot_directory / "middle.usda", *LAYERS_BY_DEPENDENCY_TYPE[dependency_type])
    path = write_layer(shot_directory / "shot.usda", "", "subLayers = [@./middle.usda@]")
    assert len(read(path, Options(roots=[tmp_path])).cameras) > 1
    with pytest.raises(CameraError, match=r"rig\.usda is.* outside the allowed directories"):
        read(path, Options(roots=[shot_directory]))


def test_layer_resolved_from_working_directory_is_rejected_outside_roots(tmp_path, monkeypatch):
    write_layer(tmp_path / "rig.usda")
    monkeypatch.chdir(tmp_path)
    path = write_layer(tmp_path / "shot" / "shot.usda", "", "subLayers = [@rig.usda@]")
    with pytest.raises(CameraError, match="outside the allowed directories"):
        read(path, Options(roots=[path.parent]))


def test_missing_layer_is_rejected_only_if_it_can_affect_camera(tmp_path):
    path = tmp_path / "shot.usda"
    (tmp_path / "wood.mtlx").write_text("<materialx/>")
    for asset_name in ("absent.usda", "wood.mtlx"):
        write_layer(path, f'{CAMERA_RIG}\ndef "Set" (references = @./{asset_name}@) {{}}')
        assert len(load(path)) == 7
    for body, header in [
        (CAMERA_RIG.replace('"Rig"', '"Rig" (references = @./absent.usda@)'), ""),
        (CAMERA_RIG, "subLayers = [@./absent.usda@]"),
    ]:
        with pytest.raises(CameraError, match=r"missing asset.*absent\.usda"):
            load(write_layer(path, body, header))


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ('def Cube "Box" {}', "no camera"),
        (f'{CAMERA_RIG}\ndef Camera "Top" {{}}', "one of: /Rig/Main, /Top"),
        ('def Camera "Top" {\ntoken projection = "orthographic"\n}', "orthographic"),
        ('def Camera "Top" {\nfloat verticalAperture = 0\n}', "aspect ratio"),
        (CAMERA_RIG.replace("(2, 2, 2)", "(-2, 2, 2)"), "frame 0 .*mirrored"),
        (CAMERA_RIG[:200], "truncated"),
    ],
)
def test_load_rejects_invalid_stage(tmp_path, body, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        load(write_layer(tmp_path / "invalid.usda", body))


def test_load_without_usd_core_reports_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    with pytest.raises(CameraError, match="pip install usd-core"):
        load(write_layer(tmp_path / "rig.usda"))
