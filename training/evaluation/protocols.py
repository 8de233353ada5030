"""The papers' evaluation protocols, which split a scene into reference and target frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch

from ...camera import Cameras
from ...media.image_ops import crop_and_resize
from ...models import Shot, View
from ...utils.types import Size
from ..data.scene import Clip, FrameBatch, Scene
from ..dataloading.tasks import UnsuitableSceneError

HOLDOUT_INTERVAL = 8  # as in LLFF, every eighth image is a test image


@dataclass(frozen=True, eq=False)
class EvaluationSample:
    """A shot with its ground truth."""

    shot: Shot
    ground_truth: FrameBatch  # one frame per target camera
    scored_indices: Sequence[int]  # the target frames that are not references
    group: str = ""  # each group is averaged separately


@dataclass(frozen=True)
class EvaluationProtocol:
    """One choice of `--protocol` in `wanview eval model`."""

    # Takes the scene, the number of reference views, the frame size and the maximum frame count.
    iterate_samples: Callable[[Scene, int, Size, int], Iterator[EvaluationSample]]
    views: tuple[int, ...]  # the numbers of reference views that the paper reports


def iterate_orbit_samples(
    scene: Scene, view_count: int, size: Size, max_frames: int
) -> Iterator[EvaluationSample]:
    """Yield each orbit, with references evenly spaced along it (OrbitNVS, tables 1 and 2)."""
    _require_suitable(scene.static, "a static scene")
    for clip in scene.clips:
        frame_count = min(max_frames, len(clip.cameras))
        _require_suitable(view_count < frame_count, f"orbits of more than {view_count} frames")
        yield _make_clip_sample(
            scene,
            clip,
            size,
            frame_indices=_select_evenly(range(len(clip.cameras)), frame_count),
            reference_indices=_select_evenly(range(frame_count), view_count),
            group=clip.name,
        )


def iterate_photo_samples(
    scene: Scene, view_count: int, size: Size, max_frames: int
) -> Iterator[EvaluationSample]:
    """Yield each held-out image of a capture as a one-frame target (OmniView, table 3)."""
    _require_suitable(scene.static, "a static scene")
    for clip in scene.clips:
        candidates = [index for index in range(len(clip.cameras)) if index % HOLDOUT_INTERVAL]
        _require_suitable(
            view_count <= len(candidates),
            f"{view_count} photos besides every {HOLDOUT_INTERVAL}th",
        )
        positions = torch.linspace(0, len(candidates) - 1, view_count).round().long()
        reference_indices = [candidates[position] for position in positions]
        references, reference_cameras = _read_resized(clip, reference_indices, size)
        view = View(references.rgb, reference_cameras)
        for index in range(0, len(clip.cameras), HOLDOUT_INTERVAL):
            ground_truth, target = _read_resized(clip, [index], size)
            shot = Shot(target, (view,), stills=True, subject_distance=scene.subject_distance)
            yield EvaluationSample(shot, ground_truth, scored_indices=[0])


def iterate_follow_samples(
    scene: Scene, view_count: int, size: Size, max_frames: int
) -> Iterator[EvaluationSample]:
    """Yield the start of each clip, with its first frames as references (OmniView, table 4)."""
    for clip in scene.clips:
        frame_count = min(max_frames, len(clip.cameras))
        _require_suitable(view_count < frame_count, f"clips of more than {view_count} frames")
        yield _make_clip_sample(
            scene,
            clip,
            size,
            frame_indices=range(frame_count),
            reference_indices=range(view_count),
            is_video_reference=view_count > 1,
        )


def iterate_reshoot_samples(
    scene: Scene, view_count: int, size: Size, max_frames: int
) -> Iterator[EvaluationSample]:
    """Yield the first clip, with the clips of other cameras as references (OmniView, figure 5)."""
    _require_suitable(view_count < len(scene.clips), f"{view_count + 1} cameras")
    target_clip = scene.clips[0]
    source_indices = _select_evenly(range(1, len(scene.clips)), view_count)
    source_clips = [scene.clips[index] for index in source_indices]
    indices = range(min(max_frames, *(len(clip.cameras) for clip in (target_clip, *source_clips))))
    ground_truth, target = _read_resized(target_clip, indices, size)
    views = []
    for clip in source_clips:
        frames, cameras = _read_resized(clip, indices, size)
        start_time = float(cameras.times[0] - target.times[0])
        views.append(View(frames.rgb, cameras, clip=True, start=start_time))
    shot = Shot(target, tuple(views), subject_distance=scene.subject_distance)
    yield EvaluationSample(shot, ground_truth, scored_indices=indices)


PROTOCOLS = {
    "orbit": EvaluationProtocol(iterate_orbit_samples, views=(1, 2, 3)),
    "photos": EvaluationProtocol(iterate_photo_samples, views=(3, 6, 9)),
    "follow": EvaluationProtocol(iterate_follow_samples, views=(1,)),
    "reshoot": EvaluationProtocol(iterate_reshoot_samples, views=(1,)),
}


def _make_clip_sample(
    scene: Scene,
    clip: Clip,
    size: Size,
    *,
    frame_indices: Sequence[int],
    reference_indices: Sequence[int],
    group: str = "",
    is_video_reference: bool = False,
) -> EvaluationSample:
    """Target the `frame_indices` of `clip`. `reference_indices` index into those target frames."""
    ground_truth, target = _read_resized(clip, frame_indices, size)
    references = list(reference_indices)
    view = View(ground_truth.rgb[references], target[references], clip=is_video_reference)
    shot = Shot(target, (view,), subject_distance=scene.subject_distance)
    scored_indices = [index for index in range(len(target)) if index not in references]
    return EvaluationSample(shot, ground_truth, scored_indices, group)


def _read_resized(clip: Clip, indices: Sequence[int], size: Size) -> tuple[FrameBatch, Cameras]:
    """Return the frames and cameras at `indices`, center-cropped and resized to `size`."""
    frames = clip.read(indices)
    normals = None
    if frames.normals is not None:
        # Resizing shortens the normals at the silhouette, so they are renormalized.
        resized = crop_and_resize(frames.normals, size)
        length = resized.norm(dim=-1, keepdim=True)
        normals = torch.where(length > 0.5, resized / length, 0.0)
    cameras = clip.cameras[list(indices)].fit(size)
    return FrameBatch(crop_and_resize(frames.rgb, size), normals=normals), cameras


def _select_evenly(items: Sequence[int], count: int) -> list[int]:
    """Return `count` of `items`, starting with the first and evenly spaced as on a closed loop."""
    return [items[round(step * len(items) / count)] for step in range(count)]


def _require_suitable(condition: bool, requirement: str) -> None:
    if not condition:
        raise UnsuitableSceneError(requirement)
