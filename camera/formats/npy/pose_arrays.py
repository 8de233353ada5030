"""Pose matrices as MegaSaM, ViPE, VGGT, LingBot-World and others save them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ....utils.filesystem import list_directory
from ....utils.types import Size
from ...cameras import CameraError, Cameras, make_timestamps, validate_camera_count, validate_size
from ...geometry.intrinsics import matrices_to_intrinsics
from ...scene import to_frame_rate
from ..bare_poses import (
    convert_frame_numbers,
    convert_poses,
    convert_timestamps,
    resolve_default_lens,
)
from ..read_context import ReadContext, ReadResult, aspect_ratio_to_size
from .array_file import LazyArray, list_npz_arrays

_C2W_KEYS = ("cam_c2w", "c2w", "c2ws", "cam2world", "camera2world")
_W2C_KEYS = ("w2c", "w2cs", "w2c_poses", "extrinsic", "extrinsics", "world2cam")
_INTRINSICS_KEYS = ("intrinsic", "intrinsics", "K", "Ks")
_DEPTH_KEYS = ("depths", "depth")
_VIPE_KEYS = {"data", "inds"}
_UNDIRECTED_POSE_KEYS = ("poses", "pose", "arr_0")  # read only with `Options.direction`
_VGGT_POSE_KEY = "extrinsic"
_TIME_KEYS = ("timestamps", "times")
_FPS_KEYS = ("fps", "frame_rate")
_MAX_DEPTH_SAMPLES = 2**20
# A principal point farther from the center, as a fraction of a side, implies another image size.
_MAX_PRINCIPAL_POINT_OFFSET = 0.1

_ArraysByKey = Mapping[str, LazyArray]


class _SelectedTrajectory(NamedTuple):
    matrices: Tensor  # [N, 3 or 4, 4]
    batch_index: int
    batch_size: int


def is_numpy_file(context: ReadContext) -> bool:
    """Return whether the file has the suffix .npy or .npz."""
    return context.suffix in (".npy", ".npz")


def read_pose_arrays(context: ReadContext) -> ReadResult:
    """Read poses, and any intrinsics, size and depth, from arrays with conventional keys."""
    path = context.validate_path(context.path)
    arrays = list_npz_arrays(path) if context.suffix == ".npz" else _collect_npy_arrays(context)
    if arrays.keys() >= _VIPE_KEYS:
        return _read_vipe(arrays, context)
    pose_key = _find_key(arrays, _C2W_KEYS + _W2C_KEYS)
    if pose_key is None and context.options.direction:
        pose_key = _find_key(arrays, _UNDIRECTED_POSE_KEYS)
    if pose_key is None:
        raise CameraError(
            f"No key identifies the direction of the matrices; the keys are "
            f"{', '.join(arrays)[:200]}. Save them as c2w or w2c, or as poses and set direction."
        )
    matrices, batch_index, batch_size = _select_trajectory(arrays[pose_key], context)
    frame_count = len(matrices)
    c2w = convert_poses(matrices, context, "w2c" if pose_key in _W2C_KEYS else "c2w")
    posed_indices = context.skip_lost_poses(c2w)
    stored_intrinsics = None
    if key := _find_key(arrays, _INTRINSICS_KEYS):
        stored_intrinsics = _read_intrinsics(arrays[key], frame_count, batch_index, batch_size)
        stored_intrinsics = stored_intrinsics.expand(frame_count, 4)[posed_indices]
    intrinsics, size = _resolve_intrinsics(stored_intrinsics, _read_image_size(arrays), context)
    cameras = Cameras(
        c2w=c2w[posed_indices],
        intrinsics=intrinsics.expand(len(posed_indices), 4),
        size=size,
        times=_read_times(arrays, frame_count, context)[posed_indices],
        subject_distance=_compute_median_depth(arrays, context),
    )
    is_vggt = pose_key == _VGGT_POSE_KEY
    return ReadResult(context.settle_scene(cameras), "NumPy poses", is_lexicographic=is_vggt)


def _read_times(arrays: _ArraysByKey, frame_count: int, context: ReadContext) -> Tensor:
    """Return times [frame_count] in seconds, from the stored timestamps or frame rate."""
    fps_key = _find_key(arrays, _FPS_KEYS)
    rates = arrays[fps_key].read_prefix(1).tolist() if fps_key else []
    if time_key := _find_key(arrays, _TIME_KEYS):
        timestamps = arrays[time_key].read_values().flatten()
        if len(timestamps) != frame_count:
            raise CameraError(
                f"{time_key} has {len(timestamps)} entries for {frame_count} poses. Save one per "
                "pose."
            )
        if not rates or (timestamps % 1).any():
            return convert_timestamps(timestamps, context)
    if rates:
        return make_timestamps(frame_count, float(to_frame_rate(rates[0])))
    return context.make_default_times(frame_count)


def _find_key(arrays: _ArraysByKey, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if key in arrays), None)


def _collect_npy_arrays(context: ReadContext) -> _ArraysByKey:
    """Key a single .npy array by its file name, and add the intrinsics from a sibling file."""
    stem = context.path.stem.lower()
    pose_key = "w2c" if any(key in stem for key in _W2C_KEYS) else "c2w"
    arrays = {pose_key: LazyArray(context.path)}
    siblings = list_directory(context.path.parent)
    derived_stems = [
        stem.replace(key, "intrinsics") for key in ("poses", *_C2W_KEYS, *_W2C_KEYS) if key in stem
    ]
    for candidate_stem in (*derived_stems, *_INTRINSICS_KEYS):
        if path := siblings.get(f"{candidate_stem.lower()}.npy"):
            arrays["intrinsics"] = LazyArray(context.validate_path(path))
            context.record_assumption(f"The intrinsics are from {path.name}.")
            break
    return arrays


def _select_trajectory(array: LazyArray, context: ReadContext) -> _SelectedTrajectory:
    """Select one trajectory of `array` [B, N, 3 or 4, 4], whose leading axes are optional."""
    shape = array.shape
    if shape[-2:] not in ((3, 4), (4, 4)) or len(shape) > 4 or 0 in shape:
        raise CameraError(
            f"Poses must have shape [N, 4, 4], [N, 3, 4] or LLFF's [N, 17], got {list(shape)}. If "
            "the array contains intrinsics, load the pose file instead."
        )
    batch_size, frame_count = (1, 1, *shape)[-4:-2]
    validate_camera_count(batch_size * frame_count)
    batch_index = 0
    if batch_size > 1:
        batch_index = int(context.select_camera({str(index): () for index in range(batch_size)}))
    matrices = array.read_values().reshape(batch_size, frame_count, -1, 4)[batch_index]
    return _SelectedTrajectory(matrices, batch_index, batch_size)


def _read_intrinsics(
    array: LazyArray, frame_count: int, batch_index: int = 0, batch_size: int = 1
) -> Tensor:
    """Return intrinsics [frame_count or 1, 4] from an `array` [..., 3, 3] or [..., 4]."""
    values = array.read_values()
    if values.shape[-2:] == (3, 3):
        intrinsics = matrices_to_intrinsics(values.reshape(-1, 3, 3))
    elif values.shape[-1:] == (4,):
        intrinsics = values.reshape(-1, 4)
    else:
        raise CameraError(
            f"Pinhole intrinsics must have shape [N, 4] or [N, 3, 3], got {list(values.shape)}."
        )
    if len(intrinsics) == batch_size * frame_count:
        return intrinsics.reshape(batch_size, frame_count, 4)[batch_index]
    if len(intrinsics) not in (1, frame_count):
        raise CameraError(
            f"There are {len(intrinsics)} intrinsics for {frame_count} poses. Save one in total, "
            "or one per pose."
        )
    return intrinsics


def _read_image_size(arrays: _ArraysByKey) -> Size | None:
    """Return the size from width and height arrays, or from the stored images or depth maps."""
    for keys in (("image_width", "image_height"), ("width", "height")):
        if all(key in arrays for key in keys):
            return validate_size(torch.cat([arrays[key].read_prefix(1) for key in keys]).tolist())
    if key := _find_key(arrays, ("images", "image", *_DEPTH_KEYS)):
        shape = arrays[key].shape
        is_channels_last = shape[-1:] in ((1,), (3,), (4,))
        height_width = shape[-3:-1] if is_channels_last else shape[-2:]
        return validate_size(height_width[::-1])
    return None


def _resolve_intrinsics(
    intrinsics: Tensor | None, stored_size: Size | None, context: ReadContext
) -> tuple[Tensor, Size]:
    """Return intrinsics [N or 1, 4] in pixels, and the image size.

    Pose estimators put the principal point at the image center, so it implies the size that the
    stored `intrinsics` are for.
    """
    if intrinsics is None:
        return resolve_default_lens(stored_size, context)
    is_valid = intrinsics.isfinite() & (intrinsics > 0)
    if not is_valid.all():
        raise CameraError(
            f"The intrinsics must be positive and finite, got {intrinsics[~is_valid][0]:g}. "
            "Estimate them again."
        )
    fx, fy, cx, cy = intrinsics.median(0).values.tolist()
    if max(cx, cy) < 1:
        context.record_assumption("The intrinsics are normalized by the image size.")
        size = stored_size or context.resolve_size(implied=aspect_ratio_to_size(fy / fx))
        return intrinsics * intrinsics.new_tensor(size * 2), size
    implied_size = (round(2 * cx), round(2 * cy))
    size = stored_size or context.resolve_size(implied=implied_size)
    width, height = size
    if max(abs(cx / width - 0.5), abs(cy / height - 0.5)) < _MAX_PRINCIPAL_POINT_OFFSET:
        return intrinsics, size
    context.record_assumption(
        f"The intrinsics were scaled from {implied_size[0]}x{implied_size[1]} to {width}x{height}."
    )
    return intrinsics * intrinsics.new_tensor([width / 2 / cx, height / 2 / cy] * 2), size


def _compute_median_depth(arrays: _ArraysByKey, context: ReadContext) -> float | None:
    """Return the median valid depth of the first frames, unless a subject distance is given."""
    key = _find_key(arrays, _DEPTH_KEYS)
    if key is None or context.options.subject_distance:
        return None
    depths = arrays[key].read_prefix(_MAX_DEPTH_SAMPLES)
    depths = depths[depths.isfinite() & (depths > 0)]
    if not len(depths):
        return None
    median_depth = float(depths.median())
    context.record_assumption(
        f"The subject distance is {median_depth:.4g}, the median depth of the first frames."
    )
    return median_depth


def _read_vipe(arrays: _ArraysByKey, context: ReadContext) -> ReadResult:
    """Read pose/NAME.npz and intrinsics/NAME.npz. `inds` has frame numbers, possibly with gaps."""
    c2w = convert_poses(_select_trajectory(arrays["data"], context).matrices, context)
    frame_numbers = arrays["inds"].read_values().flatten()
    if len(frame_numbers) != len(c2w):
        raise CameraError(
            f"inds has {len(frame_numbers)} entries for {len(c2w)} poses. Export the file again."
        )
    intrinsics_path = context.path.absolute().parent.parent / "intrinsics" / context.path.name
    stored_intrinsics = None
    if intrinsics_path.exists():
        _require_vipe_pinhole(intrinsics_path, context)
        stored_intrinsics = _read_vipe_intrinsics(intrinsics_path, frame_numbers, context)
    intrinsics, size = _resolve_intrinsics(stored_intrinsics, None, context)
    times = convert_frame_numbers(frame_numbers, context)
    cameras = Cameras(c2w, intrinsics.expand(len(c2w), 4), size, times)
    return ReadResult(context.settle_scene(cameras), "ViPE")


def _require_vipe_pinhole(intrinsics_path: Path, context: ReadContext) -> None:
    """Check the camera model of each frame in NAME_camera.txt, if that file exists."""
    models_path = intrinsics_path.with_name(f"{intrinsics_path.stem}_camera.txt")
    if not models_path.exists():
        return
    for line in context.read_text(models_path).splitlines():
        frame_number, _, model = line.partition(":")
        if model.strip() not in ("PINHOLE", ""):
            raise CameraError(f"Frame {frame_number} is {model.strip()[:40]}, not a pinhole.")


def _read_vipe_intrinsics(path: Path, frame_numbers: Tensor, context: ReadContext) -> Tensor:
    """Return the intrinsics [N, 4] of `frame_numbers` [N]."""
    arrays = list_npz_arrays(context.validate_path(path))
    if not arrays.keys() >= _VIPE_KEYS:
        raise CameraError(
            f"intrinsics/{path.name} lacks ViPE's keys data and inds. Export it again."
        )
    stored_numbers, order = arrays["inds"].read_values().flatten().sort()
    missing_numbers = frame_numbers[~torch.isin(frame_numbers, stored_numbers)]
    if len(missing_numbers):
        raise CameraError(f"intrinsics/{path.name} lacks frame {missing_numbers[0]:.0f}.")
    intrinsics = _read_intrinsics(arrays["data"], len(order)).expand(len(order), 4)
    return intrinsics[order[torch.searchsorted(stored_numbers, frame_numbers)]]
