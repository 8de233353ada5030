"""`wanview data import`: the stored pixels must match what the stored cameras see."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pycolmap
import pytest
import torch
from PIL import ExifTags, Image

from support.dataset_fixtures import (
    FOCAL,
    SIZE,
    WALL_Y,
    make_pixel_centers,
    make_poses,
    measure_color_error,
    render_images,
    save_colmap,
    save_images,
    save_llff,
    save_realestate,
    save_text,
    save_transforms,
    save_unreal,
    save_video,
    to_uint8,
    trace_wall,
)
from wanview.camera import load
from wanview.training.data.dataset import Dataset
from wanview.training.data.importers.plane_sweep import measure_depth

LOSSLESS_TOLERANCE = 0.002
UNDISTORTED_TOLERANCE = 0.008
LOSSY_TOLERANCE = 0.013

SOURCE = Path("source")
POSES = make_poses()
IMAGES = render_images(POSES)
NAMES = [f"{number}.png" for number in (8, 9, 10, 11, 12, 100)]
INTRINSICS = {"w": 96, "h": 64, "fl_x": FOCAL}
COLMAP_PARAMETERS = {
    "SIMPLE_RADIAL": [80, 45, 35, 0.2],
    "RADIAL": [80, 45, 35, -0.2, 0.05],
    "OPENCV": [80, 84, 45, 35, 0.1, -0.03, 0.03, -0.02],
    "FULL_OPENCV": [80, 84, 45, 35, 0.1, -0.03, 0.01, -0.02, 0.1, -0.1, 0.05, 0.1],
}
SEGMENT_INDICES = [3, 4, 6, 11, 12, 14]  # the posed frames of the full RealEstate10K video
TIMESTAMPS = [round(index / 30 * 1e6) for index in SEGMENT_INDICES]


@pytest.fixture
def import_scene(data_command):
    """A function that imports exactly one valid scene and returns it."""

    def run_import(kind, *options, source=SOURCE):
        result = data_command("import", kind, source, "--out", "dataset", *options)
        assert result.counts == {"written": 1, "kept": 0, "failed": 0}, result.stderr
        assert data_command("check", "dataset").status == 0
        return Dataset("dataset")[0]

    return run_import


@pytest.fixture
def import_error(data_command):
    """A function that runs an import that must fail and write nothing, and returns its stderr."""

    def run_import(kind, *options):
        result = data_command("import", kind, SOURCE, "--out", "dataset", *options)
        assert result.status == 1
        assert not list(Path().glob("dataset/*"))
        return result.stderr

    return run_import


def save_capture(directory=SOURCE):
    save_colmap(directory / "sparse" / "0", POSES, NAMES, ["PINHOLE 96 64 80 80 48 32"])
    save_images(directory / "images", NAMES, IMAGES)


def save_colmap_camera(line):
    save_text(SOURCE / "sparse/0/cameras.txt", f"1 {line}\n")


def save_full_video(fps=30):
    images = np.zeros((18, *IMAGES.shape[1:]), np.uint8)
    images[SEGMENT_INDICES] = IMAGES
    save_video(SOURCE / "videos" / "a-Video_Id0.mp4", images, fps)


def save_multicam(directory, tracks, columns=4):
    save_unreal(directory / "cameras" / "camera_extrinsics.json", tracks, columns)
    for name, poses in tracks.items():
        images = render_images(poses, (64, 64), focal=35 / 23.76 * 64)
        save_video(directory / "videos" / f"{name}.mp4", images, fps=15)


def make_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def render_distorted_images(model):
    """Render the wall with pycolmap's own implementation of the camera `model`."""
    camera = pycolmap.Camera(model=model, width=96, height=64, params=COLMAP_PARAMETERS[model])
    image_plane = camera.cam_from_img(make_pixel_centers(SIZE).reshape(-1, 2)).reshape(64, 96, 2)
    return [to_uint8(trace_wall(c2w, image_plane)) for c2w in POSES]


def test_color_error_detects_one_pixel_camera_shift(import_scene):
    save_capture()
    clip = import_scene("capture").clips[0]
    shifted_clip = replace(clip, cameras=clip.cameras.crop(1, 0, SIZE))
    assert measure_color_error(clip) < LOSSLESS_TOLERANCE
    assert measure_color_error(shifted_clip) > 1.5 * LOSSY_TOLERANCE


def test_capture_copies_colmap_images_in_natural_order(import_scene):
    save_capture()
    scene = import_scene("capture", "--fps", 5)
    assert (scene.clips[0].read(range(6)).rgb * 255).round().tolist() == IMAGES.tolist()
    assert scene.clips[0].cameras.fps == pytest.approx(5)
    assert scene.subject_distance == pytest.approx(WALL_Y, rel=0.02)
    assert (scene.name, scene.static, scene.metric) == ("source", True, False)


@pytest.mark.parametrize(
    ("model", "orientation"),
    [*((model, 1) for model in COLMAP_PARAMETERS), ("OPENCV", 3), ("OPENCV", 6), ("OPENCV", 8)],
)
def test_capture_undistorts_and_applies_exif_orientation(import_scene, model, orientation):
    camera_line = f"{model} 96 64 {' '.join(map(str, COLMAP_PARAMETERS[model]))}"
    save_colmap(SOURCE / "sparse", POSES, NAMES, [camera_line])
    images = render_distorted_images(model)
    save_images(SOURCE / "images", NAMES, images, exif=make_exif(orientation))
    clip = import_scene("capture").clips[0]
    assert clip.cameras.size == (SIZE[::-1] if orientation > 4 else SIZE)
    assert measure_color_error(clip) < UNDISTORTED_TOLERANCE


def test_capture_does_not_rotate_cameras_solved_after_exif_orientation(import_scene):
    save_capture()
    save_images(SOURCE / "images", NAMES, np.rot90(IMAGES, axes=(1, 2)), exif=make_exif(6))
    assert measure_color_error(import_scene("capture").clips[0]) < LOSSLESS_TOLERANCE


def test_capture_splits_clips_by_size_and_orientation(import_scene):
    camera_lines = ["PINHOLE 96 64 80 80 48 32", "SIMPLE_PINHOLE 60 60 50 30 30"]
    save_colmap(SOURCE / "sparse" / "0", POSES, NAMES, camera_lines, camera_ids=[1, 1, 1, 1, 2, 2])
    save_images(SOURCE / "images", NAMES, [*IMAGES[:4], *render_images(POSES[4:], (60, 60), 50)])
    save_images(SOURCE / "images", NAMES[:1], IMAGES[:1], exif=make_exif(8))
    clips = import_scene("capture").clips
    assert [len(clip.cameras) for clip in clips] == [1, 3, 2]
    assert [clip.cameras.size for clip in clips] == [(64, 96), SIZE, (60, 60)]
    assert max(map(measure_color_error, clips)) < LOSSLESS_TOLERANCE


def test_capture_imports_downscaled_shuffled_and_distorted_dl3dv(import_scene):
    order = [3, 0, 5, 1, 4, 2]
    directory = SOURCE / "1K" / "hash"
    names = [f"frame_{index:05}.png" for index in range(6)]
    fx, fy, cx, cy, k1, k2, p1, p2 = COLMAP_PARAMETERS["OPENCV"]
    save_transforms(
        directory / "transforms.json",
        POSES[order],
        [f"images/{names[index]}" for index in order],
        **{"w": 384, "h": 256, "fl_x": 4 * fx, "fl_y": 4 * fy, "cx": 4 * cx, "cy": 4 * cy},
        **{"k1": k1, "k2": k2, "p1": p1, "p2": p2, "camera_model": "OPENCV"},
    )
    save_images(directory / "images_4", names, render_distorted_images("OPENCV"))
    scene = import_scene("capture")
    assert scene.name == "1K-hash"
    assert measure_color_error(scene.clips[0]) < UNDISTORTED_TOLERANCE
    assert scene.clips[0].cameras.positions.numpy() == pytest.approx(POSES[:, :3, 3])
    assert scene.subject_distance == pytest.approx(WALL_Y, rel=0.1)


def test_capture_preserves_alpha_when_downscaling_blender_splits(import_scene):
    rgba = np.concatenate([IMAGES, np.full((6, 64, 96, 1), 255, np.uint8)], axis=-1)
    rgba[..., :48, 3] = 0
    fov = 2 * np.arctan(48 / FOCAL)
    for split in ("train", "test"):
        names = [f"./{split}/r_{index}" for index in range(6)]
        save_transforms(SOURCE / f"transforms_{split}.json", POSES, names, camera_angle_x=fov)
        save_images(SOURCE, [f"{name}.png" for name in names], rgba)
    train_clip, _ = import_scene("capture", "--max-side", 48, "--subject-distance", 3).clips
    assert train_clip.cameras.intrinsics[0].tolist() == pytest.approx([40, 40, 24, 16])
    assert train_clip.read([0]).alpha[0, 9, [9, 40]].tolist() == [0, 1]


@pytest.mark.parametrize("prefix", ["C:\\shoot\\images\\", "/home/me/shoot/", "./IMAGES/"])
def test_capture_finds_moved_and_converted_images(import_scene, prefix):
    stale_paths = [prefix + name for name in NAMES]
    save_transforms(SOURCE / "transforms.json", POSES, stale_paths, **INTRINSICS)
    save_images(SOURCE / "images", [name.replace("png", "JPG") for name in NAMES], IMAGES)
    clip = import_scene("capture", "--max-side", 72).clips[0]
    assert measure_color_error(clip) < LOSSY_TOLERANCE


def test_capture_skips_camera_without_image_and_warns(data_command):
    save_capture()
    (SOURCE / "images" / "9.png").unlink()
    result = data_command("import", "capture", SOURCE, "--out", "dataset")
    assert "skipped 1 cameras" in result.stderr
    clip = Dataset("dataset")[0].clips[0]
    assert len(clip.cameras) == 5
    assert measure_color_error(clip) < LOSSLESS_TOLERANCE


def test_capture_matches_llff_images_in_lexicographic_order(import_scene, import_error):
    save_images(SOURCE / "images_4", sorted(NAMES)[:5], IMAGES[:5])
    save_llff(SOURCE / "poses_bounds.npy", POSES, (384, 256), 4 * FOCAL)
    assert "5 images for 6 cameras" in import_error("capture")
    save_images(SOURCE / "images_4", sorted(NAMES), IMAGES)
    scene = import_scene("capture")
    assert measure_color_error(scene.clips[0]) < LOSSLESS_TOLERANCE
    assert scene.subject_distance == pytest.approx(3)


@pytest.mark.parametrize(
    ("corrupt_source", "expected_message"),
    [
        (lambda: save_images(SOURCE / "images", NAMES, IMAGES[:, :, :64]), "not the shape"),
        (lambda: save_images(SOURCE / "images", NAMES, IMAGES, exif=make_exif(2)), "mirrored"),
        (lambda: (SOURCE / "images" / "10.png").write_text("a web page"), "10.png cannot be read"),
        (lambda: shutil.rmtree(SOURCE / "images"), "--media"),
        (lambda: (SOURCE / "sparse/0/cameras.txt").unlink(), "has no cameras file"),
        (lambda: shutil.rmtree(SOURCE / "sparse"), "contains no transforms.json"),
        (lambda: save_colmap_camera("OPENCV_FISHEYE 96 64 80 80 48 32 0 0 0 0"), "not a pinhole"),
        (lambda: save_colmap_camera("SIMPLE_RADIAL 96 64 80 48 32 90"), "distortion"),
        (lambda: save_colmap_camera("SIMPLE_RADIAL 96 64 80 48 32 nan"), "distortion"),
    ],
)
def test_capture_rejects_invalid_source(import_error, corrupt_source, expected_message):
    save_capture()
    corrupt_source()
    assert expected_message in import_error("capture")


def test_scales_file_sets_scale_per_scene(data_command):
    for name in "abc":
        save_capture(SOURCE / name)
    arguments = ("import", "capture", SOURCE, "--out", "dataset", "--scales", "scales.json")
    Path("scales.json").write_text(json.dumps({"a": 0.5, "b": 3}))
    result = data_command(*arguments)
    assert result.counts["written"] == 2
    assert 'no scale for "c"' in result.stderr
    for scene, scale in zip(Dataset("dataset"), (0.5, 3), strict=True):
        assert scene.metric
        assert scene.subject_distance == pytest.approx(WALL_Y * scale, rel=0.02)
        assert measure_color_error(scene.clips[0], scale) < LOSSLESS_TOLERANCE
    Path("scales.json").write_text(json.dumps({"a": 0.5, "b": 4, "c": 1}))
    assert data_command(*arguments).counts == {"written": 1, "kept": 1, "failed": 1}


@pytest.mark.parametrize(
    "save_media",
    [
        lambda: save_images(SOURCE / "frames/clip", [f"{time}.jpg" for time in TIMESTAMPS], IMAGES),
        lambda: save_video(SOURCE / "clips/a-Video_Id0/clip.mp4", IMAGES),
        save_full_video,
    ],
    ids=["frames", "clip", "full video"],
)
def test_realestate10k_imports_each_media_layout(import_scene, save_media):
    save_realestate(SOURCE / "train" / "clip.txt", POSES, TIMESTAMPS)
    save_media()
    scene = import_scene("realestate10k")
    assert measure_color_error(scene.clips[0]) < LOSSY_TOLERANCE
    assert (scene.clips[0].cameras.times * 30).round().tolist() == [0, 1, 3, 8, 9, 11]
    assert scene.subject_distance == pytest.approx(WALL_Y, rel=0.1)
    assert not scene.metric


@pytest.mark.parametrize(
    ("save_media", "expected_message"),
    [
        (lambda: None, "a-Video_Id0.mp4"),
        (lambda: save_full_video(fps=25), "original frame rate"),
        (lambda: save_video(SOURCE / "clip.mp4", IMAGES[:5]), "5 frames for 6 cameras"),
        (lambda: save_video(SOURCE / "clip.mp4", IMAGES[:, :, :64]), "uncropped"),
        (lambda: save_video(SOURCE / "clip.mp4", IMAGES * 0), "--subject-distance"),
        (lambda: save_text(SOURCE / "clip.mp4", "a web page"), "cannot be read as a video"),
        (lambda: save_images(SOURCE / "clip", ["100000.png"], IMAGES[:1]), "lacks 5 of 6"),
    ],
)
def test_realestate10k_rejects_invalid_media(import_error, save_media, expected_message):
    save_realestate(SOURCE / "clip.txt", POSES, TIMESTAMPS)
    save_media()
    assert expected_message in import_error("realestate10k")


def test_stereo4d_imports_left_eye_with_camera_timestamps(import_scene):
    images = render_images(POSES, (64, 64), focal=32 / np.tan(np.radians(30)))
    save_video(SOURCE / "processed/id_7/id_7-left_rectified.mp4", images)
    save_video(SOURCE / "processed/id_7/id_7-right_rectified.mp4", images * 0)
    (SOURCE / "npz").mkdir()
    np.savez(
        SOURCE / "npz" / "id_7.npz",
        camera2world=POSES[:, :3].astype(np.float32),
        timestamps=7 + np.arange(6) * 40_000,
        track_coordinates=[[0, 2, 0], [np.nan] * 3],
        fov_bounds={"pickled": "must not be read"},
    )
    scene = import_scene("stereo4d")
    assert measure_color_error(scene.clips[0]) < LOSSY_TOLERANCE
    assert scene.clips[0].cameras.fps == pytest.approx(25)
    assert (scene.metric, scene.static) == (True, False)
    assert scene.subject_distance == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("max_side", [96, 72])
def test_video_imports_rotated_file_with_sidecar_cameras(import_scene, max_side):
    save_video(SOURCE / "phone.MOV", np.rot90(IMAGES, axes=(1, 2)), fps=24, rotation=-90)
    save_transforms(SOURCE / "phone.json", POSES[::-1], NAMES[::-1], **INTRINSICS)
    scene = import_scene("video", "--metres-per-unit", 2, "--max-side", max_side)
    assert measure_color_error(scene.clips[0], scale=2) < LOSSY_TOLERANCE
    assert scene.clips[0].cameras.fps == pytest.approx(24)
    assert (scene.metric, scene.static) == (True, False)


def test_multicam_imports_recammaster_layout(import_scene):
    tracks = {"cam01": POSES, "cam02": make_poses(step=-0.1)}
    save_multicam(SOURCE / "train" / "f35_aperture2.4" / "scene1", tracks)
    scene = import_scene("multicam")
    assert (scene.name, scene.metric, scene.static) == ("train-f35_aperture2.4-scene1", True, False)
    assert [clip.name for clip in scene.clips] == ["cam01", "cam02"]
    assert max(map(measure_color_error, scene.clips)) < LOSSY_TOLERANCE
    assert scene.clips[1].cameras.fps == pytest.approx(15)
    assert scene.subject_distance == pytest.approx(WALL_Y, rel=0.1)


def test_multicam_finds_subject_where_syncammaster_axes_converge(import_scene, import_error):
    tracks = {}
    for name, angle in (("cam01", -0.3), ("cam02", 0.4)):
        sin = np.sin(angle)
        cos = np.cos(angle)
        pose = [[cos, 0, sin, -2 * sin], [-sin, 0, cos, 2 - 2 * cos], [0, -1, 0, 0], [0, 0, 0, 1]]
        tracks[name] = np.array([pose] * 3)
    save_multicam(SOURCE / "val" / "basic", tracks, columns=3)
    assert "--focal-length" in import_error("multicam")
    scene = import_scene("multicam", "--focal-length", 35)
    assert max(map(measure_color_error, scene.clips)) < LOSSY_TOLERANCE
    assert scene.subject_distance == pytest.approx(2, abs=1e-3)


def test_multicam_missing_video_fails_only_its_scene(data_command):
    for name in ("scene1", "scene2"):
        save_multicam(SOURCE / "f35_aperture2.4" / name, {"cam01": POSES, "cam02": POSES})
    (SOURCE / "f35_aperture2.4/scene1/videos/cam02.mp4").unlink()
    result = data_command("import", "multicam", SOURCE, "--out", "dataset")
    assert result.counts["written"] == 1
    assert "cam02.mp4 is missing" in result.stderr


def test_real_capture_reprojects_colmap_points_onto_matching_colors(import_scene, real_data):
    source = real_data / "posed" / "banana"
    clip = import_scene("capture", "--max-side", 384, source=source).clips[0]
    model = pycolmap.Reconstruction(source / "sparse" / "0")
    frames = clip.read(range(8)).rgb
    errors = []
    for index, image in enumerate(sorted(model.images.values(), key=lambda image: image.name)):
        point_ids = [keypoint.point3D_id for keypoint in image.points2D if keypoint.has_point3D()]
        points = [model.points3D[point_id] for point_id in point_ids]
        positions = torch.tensor(np.array([point.xyz for point in points]))
        x, y, _ = clip.cameras[index].project(positions)[0].long().unbind(-1)
        colors = frames[index, y.clamp(0, frames.shape[1] - 1), x.clamp(0, 383)]
        errors.append(np.abs(colors.numpy() - [point.color / 255 for point in points]).mean())
    assert max(errors) < 0.1
    assert measure_depth(clip) == pytest.approx(load(source).subject_distance, rel=0.15)
