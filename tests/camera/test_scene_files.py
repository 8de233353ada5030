"""Scene facts through camera files: a camera returns in the world, unit and frames that it left."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch
from pxr import Gf, Usd, UsdGeom
from torch.testing import assert_close

from support.camera_files import GltfBuilder, save_in_format
from wanview.camera import Fact, Origin, load, move, operators, orbit, read, save
from wanview.camera.formats import writer

FILM_RATE = Fraction(24000, 1001)


def test_steeply_pitched_chan_returns_in_its_world_and_frames(tmp_path):
    rows = np.array([[1001 + index, index, 5, 2, -70, 0, 0, 30] for index in range(6)])
    np.savetxt(tmp_path / "source.chan", rows)
    cameras = operators.select(load(tmp_path / "source.chan"), "2-5")
    save(cameras, tmp_path / "saved.chan", upright=True)
    assert np.loadtxt(tmp_path / "saved.chan") == pytest.approx(rows[2:])
    scene = cameras.scene
    assert (scene.size_origin, scene.frame_rate.origin) == (Origin.DEFAULT, Origin.DEFAULT)


def test_usd_output_has_same_timeline_unit_and_projection_in_usd_core(tmp_path):
    cameras = move("zoom", 4, size=(640, 360)).crop(40, 10, (500, 300)).with_fps(23.976)
    cameras = cameras.with_scene(
        meters_per_unit=Fact(0.01, Origin.READ), first_frame=Fact(1001, Origin.READ)
    )
    save(cameras, tmp_path / "shot.usd", upright=True)
    stage = Usd.Stage.Open(str(tmp_path / "shot.usd"))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (1001, 1004)
    assert stage.GetFramesPerSecond() == float(FILM_RATE)
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 0.01)
    point = (0.3, 0.2, -0.4)
    for frame, (x, y, _) in enumerate(cameras.project(torch.tensor([point]))[:, 0].tolist(), 1001):
        frustum = UsdGeom.Camera.Get(stage, "/Camera").GetCamera(frame).frustum
        matrix = frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()
        u, v, _ = matrix.Transform(Gf.Vec3d(*point))
        assert [250 * (1 + u), 150 * (1 - v)] == pytest.approx([x, y], abs=1e-3)
    loaded = load(tmp_path / "shot.usd")
    assert_close(loaded.c2w, cameras.c2w)
    assert_close(loaded.intrinsics, cameras.intrinsics, atol=1e-3, rtol=0)


@pytest.mark.parametrize("rate", [FILM_RATE, Fraction(25), Fraction(3003, 125)])
def test_gltf_key_times_give_first_frame_and_exact_rate(tmp_path, rate):
    key_times = np.arange(1001, 1121) / float(rate)
    gltf = GltfBuilder().add_animation("translation", key_times, np.outer(key_times, [1, 0, 0]))
    result = read(gltf.save(tmp_path / "shot.gltf"))
    assert (result.cameras.scene.first_frame.value, result.cameras.frame_rate) == (1001, rate)
    assert ("writes 23.976 fps as 24.024" in result.report()) == (rate == Fraction(3003, 125))


def test_gltf_keeps_small_steps_far_from_origin(tmp_path):
    world_transform = torch.eye(4, dtype=torch.float64)
    world_transform[:3, 3] = torch.tensor([4_300_000.3, 700_000.1, 4_600_004.7])
    cameras = orbit(6, sweep=5).transform(world_transform)
    loaded = load(save_in_format(tmp_path, cameras, "glb"))
    assert_close(loaded.positions, cameras.positions, atol=1e-6, rtol=0)


def test_json_keeps_every_origin_and_file_without_scene_counts_as_read(tmp_path):
    cameras = orbit(3).with_scene(lens_origin=Origin.DEFAULT, first_frame=Fact(7, Origin.READ))
    assert load(save_in_format(tmp_path, cameras, "json")).scene == cameras.scene
    scene = load(Path(__file__).parent / "samples" / "cameras_v1.json").scene
    assert (scene.size_origin, scene.distance_origin) == (Origin.READ, Origin.READ)


def test_full_disk_leaves_no_part_of_colmap_model(tmp_path, monkeypatch):
    def write_until_full(path, data):
        if len(data) > 100:  # cameras.bin is smaller, and images.bin is larger
            raise OSError("No space left on device")
        path.write_bytes(data)

    monkeypatch.setattr(writer, "write_atomic", write_until_full)
    with pytest.raises(OSError, match="No space"):
        save(orbit(3), tmp_path, "colmap")
    assert not list(tmp_path.iterdir())
