"""Export of frames and cameras in the layout that Gaussian splatting and NeRF trainers read."""

import math
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from ...media.image_ops import to_uint8
from ...utils.filesystem import write_atomic
from ..cameras import CameraError, Cameras
from ..formats.colmap.writer import PointCloud, encode_binary
from ..formats.conventions import get_image_names
from ..formats.nerfstudio.transforms import encode_cameras
from ..formats.ply import encode_ply
from ..geometry.scene_estimation import require_subject_distance
from .feature_matching import ProgressCallback, fit_cameras_to_frames
from .reconstruction import fuse_depth_frames, select_depth_frames, triangulate_points

SEED_POINT_COUNT = 20_000  # random ones, if there is neither depth nor texture
MAX_DEPTH_SEED_POINTS = 100_000

_MIN_TRIANGULATED_POINTS = 200
_PATH_KEYS = {"images": "file_path", "masks": "mask_path", "normals": "normal_file_path"}
_PLY_FILE_NAME = "points3D.ply"


def save_dataset(
    folder: str | os.PathLike[str],
    frames: Tensor,
    cameras: Cameras,
    normals: Tensor | None = None,
    on_frame: Callable[[], object] = lambda: None,
    *,
    masks: Tensor | None = None,
    depth: Tensor | None = None,
    on_seed_progress: ProgressCallback = lambda *_: None,
) -> str:
    """Create the directory `folder` with images/, masks/, normals/, transforms.json and sparse/0.

    `frames` [N, H, W, 3 or 4], `normals` [N, H, W, 3] and `masks` [N, H, W] are in [0, 1]. Masks
    are 1 on the subject, and default to the frames' alpha. `depth` [N, H, W] is z in the cameras'
    units, and 0 where unknown. `on_frame` is called after each frame. On any exception, including
    one from `on_frame`, the directory is removed. Return a description of the seed points.
    """
    output_directory = Path(folder)
    cameras = replace(fit_cameras_to_frames(cameras, frames), names=None)
    _validate_shape("normals", normals, [*frames.shape[:3], 3])
    _validate_shape("masks", masks, [*frames.shape[:3]])
    _validate_shape("depth", depth, [*frames.shape[:3]])
    if masks is None and frames.shape[3] == 4:
        masks = frames[..., 3]
    masks = None if masks is None else masks.cpu() > 0.5
    if masks is not None and not masks.any():
        raise CameraError("masks is 0 in every frame, so nothing would be trained. Invert it.")
    cloud, note = _make_seed_points(frames, cameras, masks, depth, on_seed_progress)
    names = get_image_names(cameras)
    candidates = {"images": frames, "masks": masks, "normals": normals}
    batches = {name: batch for name, batch in candidates.items() if batch is not None}
    path_columns = {_PATH_KEYS[key]: [f"{key}/{name}" for name in names] for key in batches}
    output_directory.mkdir(parents=True)
    try:
        _write_images(output_directory, batches, names, on_frame)
        for name, data in encode_binary(cameras, [], cloud).items():
            write_atomic(output_directory / "sparse" / "0" / name, data)
        write_atomic(output_directory / _PLY_FILE_NAME, encode_ply(cloud))
        transforms = encode_cameras(cameras, [], {"ply_file_path": _PLY_FILE_NAME}, path_columns)
        write_atomic(output_directory / "transforms.json", transforms)
    except BaseException:
        shutil.rmtree(output_directory)
        raise
    return note


def _validate_shape(name: str, batch: Tensor | None, expected_shape: list[int]) -> None:
    if batch is not None and list(batch.shape) != expected_shape:
        raise CameraError(
            f"{name} must have shape {expected_shape} to match frames, got {list(batch.shape)}. "
            "Resize or trim both in the same way."
        )


def _make_seed_points(
    frames: Tensor,
    cameras: Cameras,
    masks: Tensor | None,
    depth: Tensor | None,
    on_progress: ProgressCallback,
) -> tuple[PointCloud, str]:
    """Return the initial point cloud that Gaussian splatting requires, and its description."""
    if depth is not None:
        if not all(depth_map.isfinite().all() for depth_map in depth):
            raise CameraError("depth contains a NaN or an infinity. Set unknown depths to 0.")
        depth_frames = select_depth_frames(frames, depth, cameras, masks)
        cloud = fuse_depth_frames(depth_frames, MAX_DEPTH_SEED_POINTS, on_progress).to_point_cloud()
        if not len(cloud.positions):
            raise CameraError("depth is 0 on every pixel of the subject. Check depth and masks.")
        return cloud, f"{len(cloud.positions):,} seed points from depth."
    cloud = triangulate_points(frames, cameras, masks, on_progress)
    if len(cloud.positions) >= _MIN_TRIANGULATED_POINTS:
        return cloud, f"{len(cloud.positions):,} seed points triangulated from feature matches."
    return _sample_random_points(cameras, frames), (
        f"{SEED_POINT_COUNT:,} random seed points, because only {len(cloud.positions)} feature "
        "matches agree with the cameras. Connect depth for points on the surfaces."
    )


def _write_images(
    output_directory: Path,
    batches: dict[str, Tensor],
    names: Sequence[str],
    on_frame: Callable[[], object],
) -> None:
    """Write each of `batches` [N, H, W, ...] to the subdirectory that its key names."""
    for subdirectory in batches:
        (output_directory / subdirectory).mkdir()
    for index, name in enumerate(names):
        for subdirectory, batch in batches.items():
            image = Image.fromarray(to_uint8(batch[index]).numpy())
            image.save(output_directory / subdirectory / name, compress_level=3)
        on_frame()


def _sample_random_points(cameras: Cameras, frames: Tensor) -> PointCloud:
    """Unproject random pixels to log-uniform depths between 0.5 and 2 subject distances."""
    distance = require_subject_distance(cameras, stationary_default=1.0)
    generator = torch.Generator().manual_seed(0)
    indices, y, x = (
        torch.randint(length, [SEED_POINT_COUNT], generator=generator)
        for length in frames.shape[:3]
    )
    log_depths = torch.empty(SEED_POINT_COUNT, 1)
    log_depths.uniform_(-math.log(2), math.log(2), generator=generator)
    fx, fy, cx, cy = cameras.intrinsics[indices].unbind(-1)
    rays = torch.stack([(x + 0.5 - cx) / fx, (y + 0.5 - cy) / fy, torch.ones_like(fx)], dim=-1)
    offsets = (cameras.rotations[indices] @ rays[..., None])[..., 0] * distance * log_depths.exp()
    return PointCloud(cameras.positions[indices] + offsets, to_uint8(frames[indices, y, x, :3]))
