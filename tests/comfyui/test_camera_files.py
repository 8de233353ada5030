"""The nodes that load and save camera files."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import torch
from torch.testing import assert_close

from support import comfyui, dataset_fixtures
from support.camera_files import GltfBuilder
from wanview.camera import CameraError, load, load_photos, orbit, save
from wanview.camera.formats.writer import WRITERS
from wanview.nodes.camera.load import LoadCameras, LoadPhotos
from wanview.nodes.camera.save import SaveCameras
from wanview.nodes.camera.save_dataset import SaveDataset
from wanview.nodes.paths import expand_date_placeholders, list_camera_files
from wanview.nodes.routes import CAMERA_FILES_ROUTE

BASE_DIRECTORY = comfyui.import_comfyui()
INPUT_DIRECTORY = BASE_DIRECTORY / "input"
OUTPUT_DIRECTORY = BASE_DIRECTORY / "output"
CAMERAS = orbit(6, 7.0, 20.0, (300, 200), elevation_cycles=1)


def write_transforms(directory, focal_length=250):
    """Write `CAMERAS` as a transforms.json with non-ASCII image names."""
    opengl_poses = CAMERAS.c2w * torch.tensor([1, -1, -1, 1])
    frames = [
        {"file_path": f"{index}é.jpg", "transform_matrix": pose}
        for index, pose in enumerate(opengl_poses.tolist())
    ]
    directory.mkdir(parents=True, exist_ok=True)
    document = {"w": 300, "h": 200, "fl_x": focal_length, "frames": frames}
    (directory / "transforms.json").write_text(json.dumps(document))


def test_load_cameras_selects_interpolates_and_resizes():
    write_transforms(INPUT_DIRECTORY / "my scan")
    selected = LoadCameras.execute('"my scan\\transforms.json" ', select="4, 1é.jpg")[0]
    assert_close(selected.c2w, CAMERAS.c2w[[4, 1]])
    assert selected.size == (300, 200)
    assert selected.subject_distance == pytest.approx(7)

    path = LoadCameras.execute("my scan", select="0-2", width=64, height=64, frames=9, fps=24)[0]
    assert len(path) == 9
    assert path.fps == pytest.approx(24)
    assert_close(path.c2w[[0, -1]], CAMERAS.c2w[[0, 2]])
    assert path.intrinsics[0].tolist() == pytest.approx([80, 80, 32, 32])


def test_load_cameras_fingerprint_changes_only_with_file_content():
    fingerprints = []
    for focal_length in (250, 250, 251):
        write_transforms(INPUT_DIRECTORY / "changing", focal_length)
        fingerprints.append(LoadCameras.fingerprint_inputs(path="changing"))
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@pytest.mark.parametrize("node_class", [LoadCameras, LoadPhotos])
def test_loader_rejects_paths_outside_input_and_models_directories(tmp_path, node_class):
    write_transforms(tmp_path)
    write_transforms(BASE_DIRECTORY / "sibling")
    link_directory = INPUT_DIRECTORY / node_class.__name__
    link_directory.mkdir()
    (link_directory / "transforms.json").symlink_to(tmp_path / "transforms.json")
    (link_directory / "directory").symlink_to(tmp_path)
    linked_paths = (link_directory.name, f"{link_directory.name}/directory")
    for path in (str(tmp_path), "../sibling", "..\\sibling", *linked_paths, "a\0"):
        with pytest.raises(CameraError, match="outside"):
            node_class.execute(path)
    with pytest.raises(CameraError, match="outside"):
        node_class.fingerprint_inputs(path=str(tmp_path))


def test_load_cameras_reads_from_models_directory():
    directory = BASE_DIRECTORY / "models" / "orbits"
    write_transforms(directory)
    for path in ("orbits", str(directory)):
        assert_close(LoadCameras.execute(path)[0].c2w, CAMERAS.c2w)


def test_external_gltf_buffer_is_fingerprinted_and_confined_to_input_directory(tmp_path):
    fingerprints = []
    for x in (1, 2):
        gltf = GltfBuilder().add_animation("translation", [0], [[x, 0, 0]])
        (INPUT_DIRECTORY / "keys.bin").write_bytes(gltf.data)
        gltf.save(INPUT_DIRECTORY / "scene.gltf", uri="keys.bin")
        fingerprint = LoadCameras.fingerprint_inputs(path="scene.gltf", width=None, height=None)
        fingerprints.append(fingerprint)
    assert fingerprints[0] != fingerprints[1]

    (tmp_path / "keys.bin").write_bytes(gltf.data)
    gltf.save(INPUT_DIRECTORY / "scene.gltf", uri=str(tmp_path / "keys.bin"))
    with pytest.raises(CameraError, match="outside"):
        LoadCameras.execute("scene.gltf")


def test_load_cameras_keeps_timestamps_unless_fps_is_set():
    move = replace(orbit(4, sweep=30), times=torch.tensor([0, 0.1, 0.3, 0.6]))
    save(move, INPUT_DIRECTORY / "move.json")
    assert_close(LoadCameras.execute("move.json")[0].times, move.times)
    assert LoadCameras.execute("move.json", fps=24)[0].fps == pytest.approx(24)
    assert (LoadCameras.execute("move.json", select="3-0")[0].times.diff() > 0).all()
    resampled = LoadCameras.execute("move.json", frames=3)[0]
    assert resampled.times.tolist() == pytest.approx([0, 0.3, 0.6])
    assert_close(resampled.c2w, move.c2w[[0, 2, 3]])


def test_load_cameras_crops_to_target_size_without_stretching():
    poses = dataset_fixtures.make_poses(3)
    dataset_fixtures.save_realestate(INPUT_DIRECTORY / "house.txt", poses, [0, 0, 0])
    output = LoadCameras.execute("house.txt", width=480, height=832, subject_distance=2)
    cameras, report = output.args
    assert cameras.intrinsics[0, :2].tolist() == pytest.approx([832 * 80 / 64] * 2, rel=2e-3)
    assert cameras.subject_distance == 2
    assert "specifies no timestamps" in report
    assert output.ui.value == report


def test_load_photos_returns_view_and_fingerprints_images(tmp_path):
    poses = dataset_fixtures.make_poses(3)
    pixels = dataset_fixtures.render_images(poses)
    names = ["a.png", "b.png", "c.png"]
    directory = INPUT_DIRECTORY / "wall"
    dataset_fixtures.save_colmap(
        directory / "sparse/0", poses, names, ["PINHOLE 96 64 80 80 48 32"]
    )
    dataset_fixtures.save_images(directory / "images", names, pixels)
    view, images, cameras, _ = LoadPhotos.execute("wall", select="c, a").args
    assert (images * 255).round().tolist() == pixels[[2, 0]].tolist()
    assert cameras.c2w.numpy() == pytest.approx(poses[[2, 0]], abs=1e-8)
    assert (view.frames, view.cameras, view.clip) == (images, cameras, False)

    fingerprint = LoadPhotos.fingerprint_inputs(path="wall")
    assert LoadPhotos.fingerprint_inputs(path="wall") == fingerprint
    dataset_fixtures.save_images(directory / "images", names[:1], pixels[:1] * 0)
    assert LoadPhotos.fingerprint_inputs(path="wall") != fingerprint
    with pytest.raises(CameraError, match="outside"):
        LoadPhotos.execute("wall", photos=str(tmp_path))


@pytest.mark.parametrize("format", WRITERS)
def test_save_cameras_round_trips_and_never_overwrites(format):
    first_path = SaveCameras.execute(CAMERAS, "my shots/é", format)[0]
    second_path = SaveCameras.execute(CAMERAS[:2], "my shots/é", format)[0]
    assert len(load(OUTPUT_DIRECTORY / second_path)) == 2
    loaded = load(OUTPUT_DIRECTORY / first_path)
    expected_c2w = CAMERAS.relative_to(CAMERAS).c2w
    assert_close(loaded.relative_to(loaded).c2w, expected_c2w, atol=1e-5, rtol=0)
    up_axis = 1 if format in ("glb", "gltf", "chan") else 2
    assert_close(loaded.positions[:, up_axis], CAMERAS.positions[:, 2], atol=1e-5, rtol=0)


def test_save_nodes_reject_prefixes_outside_output_directory(tmp_path):
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    (OUTPUT_DIRECTORY / "link").symlink_to(tmp_path)
    for prefix in (f"{tmp_path}/x", "../x", "..\\x", "a/../../x", "link/x", "link/new/x", " "):
        with pytest.raises(CameraError, match="output directory"):
            SaveCameras.execute(CAMERAS, prefix)
        with pytest.raises(CameraError, match="output directory"):
            SaveDataset.execute(torch.zeros(6, 2, 3, 3), CAMERAS, prefix)
    assert not list(tmp_path.iterdir())
    assert not list(BASE_DIRECTORY.glob("x*"))


def test_save_dataset_round_trips_through_load_photos():
    frames = torch.rand(6, 20, 30, 3, generator=torch.Generator().manual_seed(0))
    paths = [
        SaveDataset.execute(frames, CAMERAS, "sets/orbit", normals=frames / 2)[0] for _ in range(2)
    ]
    assert paths == ["sets/orbit_00001_", "sets/orbit_00002_"]
    loaded = load_photos(OUTPUT_DIRECTORY / paths[0])
    assert_close(loaded.frames, frames, atol=0.51 / 255, rtol=0)
    assert_close(loaded.cameras.intrinsics, CAMERAS.intrinsics / 10)


def test_server_lists_converts_and_caches_camera_files(server):
    directory = server.base_directory / "input" / "listed"
    save(CAMERAS, directory / "model")
    save(CAMERAS, directory / "shot.GLB")
    all_paths = server.request_json(CAMERA_FILES_ROUTE)
    listed_paths = [path for path in all_paths if path.startswith("listed/")]
    assert listed_paths == ["listed/model", "listed/shot.GLB"]

    load_inputs = dict.fromkeys(("width", "height", "frames", "fps", "subject_distance"), 0)
    load_inputs |= {"path": listed_paths[1], "select": "", "camera": ""}
    save_inputs = {"filename_prefix": "shot", "format": "chan", "upright": False}
    workflow = {
        "1": {"class_type": "WanViewLoadCameras", "inputs": load_inputs},
        "2": {"class_type": "WanViewSaveCameras", "inputs": save_inputs | {"cameras": ["1", 0]}},
    }
    for _ in range(2):  # the second run is cached: it shows the report, and saves no second file
        report = server.run_workflow(workflow)["1"]["text"][0]
        assert report.startswith("glTF: 6 cameras of 300x200")
    (saved_path,) = (server.base_directory / "output").glob("shot_*")
    assert_close(load(saved_path).c2w, CAMERAS.c2w, atol=1e-5, rtol=0)


def test_server_runs_loader_alone_and_reloads_file_behind_linked_path(server):
    path = server.base_directory / "input" / "linked.json"
    inputs = dict.fromkeys(("width", "height", "frames", "fps", "subject_distance"), 0)
    inputs |= {"select": "", "camera": ""}
    workflow = {
        "1": {"class_type": "PrimitiveString", "inputs": {"value": path.name}},
        "2": {"class_type": "WanViewLoadCameras", "inputs": inputs | {"path": ["1", 0]}},
        "spare": {"class_type": "WanViewLoadCameras", "inputs": inputs | {"path": ""}},
    }
    for count in (6, 3, 4):
        save(CAMERAS[:count], path)
        outputs = server.run_workflow(workflow)
        assert outputs["2"]["text"][0].startswith(f"WanView JSON: {count} cameras")
        assert outputs["spare"]["text"][0].startswith("Error: path is empty")


def test_saved_cameras_have_download_links_and_load_back():
    output = SaveCameras.execute(CAMERAS, "%date:yyyy%/model", "colmap")
    assert output[0].partition("/")[0].isdecimal()
    paths = [f"{file['subfolder']}/{file['filename']}" for file in output.ui["wanview_files"]]
    assert [(OUTPUT_DIRECTORY / path).is_file() for path in paths] == [True] * 3
    assert output.ui["wanview_path"][0] in list_camera_files()
    for path in (output[0], *output.ui["wanview_path"]):
        assert_close(LoadCameras.execute(path)[0].c2w, CAMERAS.c2w)


def test_date_placeholder_follows_front_end_syntax():
    now = datetime(2027, 1, 8, 14, 5, 9, tzinfo=UTC)
    text = "%date:yyyy-MM-dd%/%date:yy.M.d_hhmmss%_%width%"
    assert expand_date_placeholders(text, now) == "2027-01-08/27.1.8_140509_%width%"
