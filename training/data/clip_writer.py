"""Writes the frames of one clip into a scene directory."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from ...camera import Cameras
from .clip_readers import ImageSequenceReader, VideoClipReader, iterate_frame_batches, verify_clip
from .frame_encoding import encode_color, encode_normals
from .manifest import ClipRecord, FrameRecord
from .scene import Clip, DataError, FrameBatch

JPEG_QUALITY = 95

# Maps a modality ("rgb" or "normals") to each frame's path, relative to the scene directory.
_FramePaths = dict[str, list[str]]


def write_clip(scene_directory: Path, clip: Clip, *, jpeg: bool) -> ClipRecord:
    """Store the frames of `clip`, and return its manifest record.

    Unmodified source files are verified and copied. Other frames are encoded as PNG, or as JPEG
    if `jpeg` is set and they have no alpha.
    """
    video_name = None
    frame_paths: _FramePaths = {}
    if isinstance(clip.read, VideoClipReader):
        verify_clip(clip)
        video_name = clip.name + clip.read.video.path.suffix.lower()
        shutil.copyfile(clip.read.video.path, scene_directory / video_name)
    elif isinstance(clip.read, ImageSequenceReader):
        verify_clip(clip)
        sources = {"rgb": clip.read.rgb_paths, "normals": clip.read.normal_paths}
        frame_paths = {
            modality: _copy_images(scene_directory, f"{clip.name}/{modality}", paths)
            for modality, paths in sources.items()
            if paths
        }
    else:
        frame_paths = _write_frames(scene_directory, clip, jpeg)
    frames = _build_frame_records(clip.cameras, frame_paths)
    return ClipRecord(name=clip.name, size=clip.cameras.size, video=video_name, frames=frames)


def _build_frame_records(cameras: Cameras, frame_paths: _FramePaths) -> list[FrameRecord]:
    rows = zip(
        cameras.times.tolist(),
        cameras.intrinsics.tolist(),
        cameras.c2w[:, :3].tolist(),
        strict=True,
    )
    return [
        FrameRecord(
            time=time,
            intrinsics=intrinsics,
            c2w=c2w,
            **{modality: paths[index] for modality, paths in frame_paths.items()},
        )
        for index, (time, intrinsics, c2w) in enumerate(rows)
    ]


def _copy_images(scene_directory: Path, subdirectory: str, sources: Sequence[Path]) -> list[str]:
    """Copy `sources` to numbered files, and return their paths relative to `scene_directory`."""
    (scene_directory / subdirectory).mkdir(parents=True)
    names = []
    for index, source in enumerate(sources):
        name = f"{subdirectory}/{index:06}{source.suffix.lower()}"
        shutil.copyfile(source, scene_directory / name)
        names.append(name)
    return names


def _write_frames(scene_directory: Path, clip: Clip, jpeg: bool) -> _FramePaths:
    frame_paths: _FramePaths = {}
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        for indices, frames in iterate_frame_batches(clip):
            for modality, pixels in _encode_modalities(clip.name, frames).items():
                (scene_directory / clip.name / modality).mkdir(parents=True, exist_ok=True)
                suffix = "jpg" if jpeg and modality == "rgb" and frames.alpha is None else "png"
                names = [f"{clip.name}/{modality}/{index:06}.{suffix}" for index in indices]
                list(pool.map(_save_image, [scene_directory / name for name in names], pixels))
                frame_paths.setdefault(modality, []).extend(names)
    return frame_paths


def _encode_modalities(clip_name: str, frames: FrameBatch) -> dict[str, Tensor]:
    """Return uint8 pixels [N, H, W, 3 or 4] for each modality of `frames`."""
    tensors = (frames.rgb, frames.alpha, frames.normals)
    if not all(tensor.sum().isfinite() for tensor in tensors if tensor is not None):
        raise DataError(f"Clip {clip_name} contains NaN or infinite values. Generate it again.")
    modalities = {"rgb": encode_color(frames)}
    if frames.normals is not None:
        modalities["normals"] = encode_normals(frames.normals)
    return modalities


def _save_image(path: Path, pixels: Tensor) -> None:
    """Save uint8 `pixels` [H, W, 3 or 4] as PNG or JPEG, according to the suffix of `path`."""
    image = Image.fromarray(pixels.contiguous().numpy())
    image.save(path, compress_level=3, quality=JPEG_QUALITY, subsampling=0)
