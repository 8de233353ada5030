"""Analytic images of a textured wall, and writers for the layouts of public datasets.

This module does not use WanView. The wall is the plane y = `WALL_Y` in a z-up world. Its color is
a known function of position, so every stored pixel can be checked against its stored camera.
"""

import json
from fractions import Fraction

import av
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

WALL_Y = 3.0
SIZE = (96, 64)
FOCAL = 80.0

# [wave, channel, (x frequency, z frequency, phase)]
_WAVES = np.random.default_rng(0).normal(size=(12, 3, 3)) * [4, 4, 9]


def compute_wall_color(points):
    """Return the RGB [..., 3] of the wall at world `points` [..., 3]."""
    x = points[..., 0, None, None]
    z = points[..., 2, None, None]
    waves = np.sin(x * _WAVES[..., 0] + z * _WAVES[..., 1] + _WAVES[..., 2])
    return 0.5 + 0.45 * np.tanh(waves.sum(-2) / 4)


def make_poses(count=6, step=0.1, height=0.0):
    """Return OpenCV poses [count, 4, 4] that translate along the wall with small rotations."""
    c2w = np.tile(np.eye(4), (count, 1, 1))
    for index in range(count):
        angles = [np.sin(index) * 2 + 1, 3 - index % 3, np.cos(index) * 2]
        jitter = Rotation.from_euler("xyz", angles, degrees=True)
        c2w[index, :3, :3] = jitter.as_matrix() @ [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
        c2w[index, :3, 3] = [step * index, 0, height + 0.2 * step * index]
    return c2w


def make_pixel_centers(size):
    """Return the (x, y) coordinates [H, W, 2] of the pixel centers."""
    return np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1) + 0.5


def trace_wall(c2w, image_plane, scale=1.0):
    """Return the RGB [H, W, 3] along the rays through `image_plane` [H, W, 2], at depth 1."""
    directions = np.dstack([image_plane, np.ones(image_plane.shape[:2])]) @ c2w[:3, :3].T
    origin = c2w[:3, 3] / scale
    return compute_wall_color(origin + directions * (WALL_Y - origin[1]) / directions[..., 1:2])


def render_images(poses, size=SIZE, focal=FOCAL):
    """Return uint8 images [N, H, W, 3] from a pinhole camera with a centered principal point."""
    image_plane = (make_pixel_centers(size) - np.divide(size, 2)) / focal
    return np.stack([to_uint8(trace_wall(c2w, image_plane)) for c2w in poses])


def to_uint8(colors):
    return (colors * 255).round().astype(np.uint8)


def measure_color_error(clip, scale=1.0):
    """Return the largest per-frame mean absolute error between `clip` and the analytic images.

    Lossy compression causes about 0.01, and a camera error of one pixel about 0.03.
    """
    cameras = clip.cameras
    errors = []
    for index, intrinsics in enumerate(cameras.intrinsics.numpy()):
        image_plane = (make_pixel_centers(cameras.size) - intrinsics[2:]) / intrinsics[:2]
        expected = trace_wall(cameras.c2w[index].numpy(), image_plane, scale)
        errors.append(np.abs(clip.read([index]).rgb[0].numpy() - expected).mean())
    return max(errors)


def save_images(directory, names, images, **options):
    for name, image in zip(names, images, strict=True):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(directory / name, quality=98, subsampling=0, **options)


def save_video(path, images, fps=30, rotation=0):
    """Save H.264 with B-frames and a keyframe interval of 5."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        options = {"crf": "6", "x264-params": "keyint=5:scenecut=0:bframes=2:b-adapt=0"}
        height, width, _ = images[0].shape
        stream = container.add_stream(
            "libx264", Fraction(fps), options, width=width, height=height, pix_fmt="yuv444p"
        )
        if rotation:
            stream.set_display_rotation(rotation)
        for image in images:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def save_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def save_transforms(path, poses, names, **intrinsics):
    """Save a nerfstudio transforms.json, with `intrinsics` as its top-level keys."""
    frames = [
        {"file_path": name, "transform_matrix": (c2w @ np.diag([1, -1, -1, 1])).tolist()}
        for name, c2w in zip(names, poses, strict=True)
    ]
    save_text(path, json.dumps({**intrinsics, "frames": frames}, indent=1))


def save_colmap(directory, poses, names, camera_lines, camera_ids=None):
    """Save a COLMAP text model.

    `camera_lines` look like "PINHOLE 96 64 80 80 48 32". `camera_ids` has the 1-based camera of
    each image, and defaults to the first.
    """
    images = []
    for index, (w2c, name) in enumerate(zip(np.linalg.inv(poses), names, strict=True)):
        pose = [*Rotation.from_matrix(w2c[:3, :3]).as_quat(scalar_first=True), *w2c[:3, 3]]
        camera_id = camera_ids[index] if camera_ids else 1
        images.append(f"{index + 1} {_format_numbers(pose)} {camera_id} {name}\n\n")
    cameras = [f"{camera_id} {line}\n" for camera_id, line in enumerate(camera_lines, start=1)]
    save_text(directory / "images.txt", "".join(images))
    save_text(directory / "cameras.txt", "".join(cameras))
    save_text(directory / "points3D.txt", f"1 0 {WALL_Y} 0 0 0 0 0\n")


def save_llff(path, poses, size=SIZE, focal=FOCAL):
    """Save a poses_bounds.npy with the depth bounds 2 and 4.5."""
    hwf = [size[1], size[0], focal]
    matrices = [
        np.stack([c2w[:3, 1], c2w[:3, 0], -c2w[:3, 2], c2w[:3, 3], hwf], axis=1) for c2w in poses
    ]
    np.save(path, [[*matrix.ravel(), 2.0, 4.5] for matrix in matrices])


def save_realestate(path, poses, timestamps, header="https://www.youtube.com/watch?v=a-Video_Id0"):
    """Save a RealEstate10K camera file. `timestamps` are in microseconds."""
    intrinsics = [FOCAL / SIZE[0], FOCAL / SIZE[1], 0.5, 0.5, 0, 0]
    rows = [
        f"{timestamp} {_format_numbers([*intrinsics, *w2c[:3].ravel()])}\n"
        for timestamp, w2c in zip(timestamps, np.linalg.inv(poses), strict=True)
    ]
    save_text(path, "".join([f"{header}\n", *rows]))


def save_unreal(path, tracks, columns=4):
    """Save a ReCamMaster camera file from `tracks`, which maps camera names to poses.

    Unreal's y axis is the negative of ours, and its unit is the centimeter.
    """

    def format_pose(c2w):
        rows = np.stack([c2w[:3, 2], c2w[:3, 0], -c2w[:3, 1], 100 * c2w[:3, 3]]) * [1, -1, 1]
        rows = np.column_stack([rows, [0, 0, 0, 1]])[:, :columns]
        return "".join(f"[{' '.join(f'{value:.6g}' for value in row)}] " for row in rows)

    frame_count = len(next(iter(tracks.values())))
    frames = {
        f"frame{index}": {name: format_pose(poses[index]) for name, poses in tracks.items()}
        for index in range(frame_count)
    }
    save_text(path, json.dumps(frames, indent=4))


def _format_numbers(numbers):
    return " ".join(f"{number:.9f}" for number in numbers)
