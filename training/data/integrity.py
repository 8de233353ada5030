"""Integrity checks that find invalid scenes before a training run reads them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from ...camera import Cameras, plucker
from .clip_readers import sample_frame_indices, verify_clip
from .dataset import STAGING_PREFIX, is_scene_directory
from .scene import Clip, DataError, Scene

_SAMPLED_FRAME_COUNT = 4
_MAX_BACKFACING_FRACTION = 0.2  # smooth shading makes a few silhouette normals face away


def check_scene(scene: Scene, *, quick: bool = False) -> Counter[str]:
    """Return statistics of `scene`, or raise `DataError` for its first defect.

    Every frame is decoded, or only a sample of each clip if `quick` is set.
    """
    has_normals = False
    for clip in scene.clips:
        _validate_timestamps(clip)
        has_normals |= _check_sampled_frames(clip)
        if not quick:
            verify_clip(clip)
    return Counter(
        scenes=1,
        clips=len(scene.clips),
        frames=sum(len(clip.cameras) for clip in scene.clips),
        moving=int(not scene.static),
        metric=int(scene.metric),
        captioned=int(bool(scene.caption)),
        with_normals=int(has_normals),
    )


def find_ignored_directories(root: Path) -> Iterator[tuple[str, str]]:
    """Yield the name of each directory that `Dataset` ignores, with the reason."""
    for path in sorted(root.iterdir()):
        if path.name.startswith(STAGING_PREFIX):
            yield path.name, "ignored, as it is unfinished. Delete it unless a writer is running."
        elif path.is_dir() and not path.name.startswith(".") and not is_scene_directory(path):
            yield path.name, "ignored, as it has no scene.json."


def _validate_timestamps(clip: Clip) -> None:
    decreases = (clip.cameras.times.diff() < 0).nonzero()
    if decreases.numel():
        raise DataError(
            f"`time` decreases after frame {int(decreases[0])} of clip {clip.name}. "
            "Sort the frames by time."
        )


def _check_sampled_frames(clip: Clip) -> bool:
    """Validate the alpha and normals of a few frames, and return whether they have normals."""
    indices = sample_frame_indices(clip, _SAMPLED_FRAME_COUNT)
    frames = clip.read(indices)
    if frames.alpha is not None and not frames.alpha.any():
        raise DataError(f"Clip {clip.name} is fully transparent. Render it again.")
    if frames.normals is None:
        return False
    _validate_normals(clip.name, frames.normals, clip.cameras[indices])
    return True


def _validate_normals(clip_name: str, normals: Tensor, cameras: Cameras) -> None:
    """Require that most of the nonzero `normals` [N, H, W, 3] face their camera."""
    remedy = "Store them in world coordinates, as (n + 1) / 2 with no color transform."
    if not normals.any():
        raise DataError(f"The normals of clip {clip_name} are blank. {remedy}")
    ray_directions = plucker(cameras)[:, 3:].movedim(1, -1)
    cosines = torch.linalg.vecdot(normals, ray_directions)[normals.any(-1)]
    backfacing_fraction = (cosines > 0.1).float().mean()
    if backfacing_fraction > _MAX_BACKFACING_FRACTION:
        raise DataError(
            f"{backfacing_fraction:.0%} of the normals of clip {clip_name} face away from its "
            f"cameras (limit {_MAX_BACKFACING_FRACTION:.0%}). {remedy}"
        )
