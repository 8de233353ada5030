"""Training tasks, which select the frames of a scene that form a shot. They read no image.

A task is also a `[tasks.NAME]` table of a recipe. To add one, define a class here and list it in
`AnyTask`. A task's JSON seeds its random choices, so its field names and their order are part of
the cache and checkpoint formats.
"""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from ...models.latents.spec import WAN_LATENTS
from ..data.scene import Scene

_SYNC_TOLERANCE_SECONDS = 1e-3

FrameIndex = tuple[int, int]  # (clip index, frame index) within a scene
FrameIndices = tuple[FrameIndex, ...]


def _wrap_scalar(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


ImageSide = Annotated[PositiveInt, Field(multiple_of=WAN_LATENTS.token_stride)]
Probability = Annotated[float, Field(ge=0, le=1)]
# Values to sample from. A recipe may give one value in place of a list.
PositiveChoices = Annotated[
    tuple[PositiveInt, ...], Field(min_length=1), BeforeValidator(_wrap_scalar)
]
NonNegativeChoices = Annotated[
    tuple[NonNegativeInt, ...], Field(min_length=1), BeforeValidator(_wrap_scalar)
]


class RecipeSection(BaseModel):
    """A TOML table of a recipe. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class UnsuitableSceneError(Exception):
    """A valid scene lacks what a task requires. The message completes "it needs ..."."""


@dataclass(frozen=True)
class ViewSelection:
    """The frames of one conditioning view."""

    frame_indices: FrameIndices
    clip: bool = False  # encoded as a video, not as separate images
    start: float = 0.0  # seconds after the target's first frame


@dataclass(frozen=True)
class FrameSelection:
    """The target frames and the conditioning views of one example."""

    target: FrameIndices
    views: tuple[ViewSelection, ...]
    stills: bool = False  # the targets are separate images, not a video


class TrainingTask(RecipeSection):
    """The keys that all tasks have."""

    shape_keys: ClassVar[tuple[str, ...]]  # the fields whose values change tensor shapes

    data: Annotated[tuple[str, ...], BeforeValidator(_wrap_scalar)] = ()  # empty: every source
    weight: PositiveFloat = 1.0
    size: tuple[ImageSide, ImageSide] | None = None
    examples: PositiveInt | None = None

    @property
    def shape_label(self) -> str:
        """The shape of a task from `split_by_shape`, such as "views 2, frames 9"."""
        return ", ".join(f"{key} {getattr(self, key)[0]}" for key in self.shape_keys)

    def split_by_shape(self) -> list[Self]:
        """Return one copy of this task for each combination of the values of `shape_keys`."""
        choices = ([(value,) for value in getattr(self, key)] for key in self.shape_keys)
        return [
            self.model_copy(update=dict(zip(self.shape_keys, combination, strict=True)))
            for combination in product(*choices)
        ]

    @abstractmethod
    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        """Sample the frames of one example, or raise `UnsuitableSceneError`."""


class OrbitTask(TrainingTask):
    """OrbitNVS: an ordered subset of an orbit, conditioned on its first frame and a few others."""

    shape_keys = ("frames",)

    kind: Literal["orbit"]
    frames: PositiveChoices = (61,)
    references: PositiveChoices = (1, 2, 3)

    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        frame_count = rng.choice(self.frames)
        reference_count = rng.choice(self.references)
        if not scene.static:
            raise UnsuitableSceneError("a static scene")
        if reference_count > frame_count:
            raise UnsuitableSceneError(
                f"at least as many frames as its {reference_count} references"
            )
        clip_index = _sample_clip(scene, frame_count, rng)
        targets = sorted(rng.sample(range(len(scene.clips[clip_index].cameras)), frame_count))
        references = [targets[0], *sorted(rng.sample(targets[1:], reference_count - 1))]
        view = ViewSelection(_make_frame_indices(clip_index, references))
        return FrameSelection(_make_frame_indices(clip_index, targets), (view,))


class StillsTask(TrainingTask):
    """Novel view synthesis: images of one instant, conditioned on other images of it."""

    shape_keys = ("views", "targets")

    kind: Literal["stills"]
    views: PositiveChoices = (1, 2, 3)
    targets: PositiveChoices = (1,)
    window: PositiveInt | None = None  # limits a static scene's images to this span of one clip

    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        view_count = rng.choice(self.views)
        image_count = view_count + rng.choice(self.targets)
        candidates = self._sample_simultaneous_frames(scene, rng)
        if len(candidates) < image_count:
            raise UnsuitableSceneError(f"{image_count} images of one instant")
        images = tuple(rng.sample(candidates, image_count))
        view = ViewSelection(images[:view_count])
        return FrameSelection(images[view_count:], (view,), stills=True)

    def _sample_simultaneous_frames(self, scene: Scene, rng: Random) -> list[FrameIndex]:
        """Sample an instant, and return the frames that show it."""
        clip_index = rng.randrange(len(scene.clips))
        clip_length = len(scene.clips[clip_index].cameras)
        if not scene.static:
            instant = _make_frame_indices(clip_index, [rng.randrange(clip_length)])
            return [frame for frames in _find_synchronized(scene, instant) for frame in frames]
        if self.window is None:
            return _list_all_frames(scene)
        first = rng.randint(0, max(clip_length - self.window, 0))
        window = range(first, min(first + self.window, clip_length))
        return list(_make_frame_indices(clip_index, window))


class TourTask(TrainingTask):
    """A clip of a static scene, conditioned on images from anywhere in the scene."""

    shape_keys = ("views", "frames")

    kind: Literal["tour"]
    views: PositiveChoices = (1, 2, 3)
    frames: PositiveChoices = (37,)
    stride: PositiveChoices = (1,)
    anchored: Probability = 0.5  # that the first reference image is the clip's first frame

    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        view_count = rng.choice(self.views)
        candidates = _list_all_frames(scene)
        if not scene.static or len(candidates) < view_count:
            raise UnsuitableSceneError(f"a static scene with {view_count} images")
        target = _sample_segment(scene, rng.choice(self.frames), self.stride, rng)
        references = rng.sample(candidates, view_count)
        if rng.random() < self.anchored:
            others = [frame for frame in references if frame != target[0]]
            references = [target[0], *others][:view_count]
        return FrameSelection(target, (ViewSelection(tuple(references)),))


class ReshootTask(TrainingTask):
    """Video re-shooting: one camera's clip, conditioned on synchronized clips of other cameras."""

    shape_keys = ("views", "frames")

    kind: Literal["reshoot"]
    views: PositiveChoices = (1,)
    frames: PositiveChoices = (9,)
    stride: PositiveChoices = (1,)

    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        view_count = rng.choice(self.views)
        target = _sample_segment(scene, rng.choice(self.frames), self.stride, rng)
        candidates = [frames for frames in _find_synchronized(scene, target) if frames != target]
        if len(candidates) < view_count:
            raise UnsuitableSceneError(f"{view_count + 1} synchronized cameras")
        sources = rng.sample(candidates, view_count)
        return FrameSelection(target, tuple(ViewSelection(source, clip=True) for source in sources))


class FollowTask(TrainingTask):
    """Camera control: a segment of a clip, conditioned on text, an image or another segment."""

    shape_keys = ("context", "frames")

    kind: Literal["follow"]
    context: NonNegativeChoices = (1,)  # conditioning frames: 0 for text, 1 for an image
    frames: PositiveChoices = (81,)
    stride: PositiveChoices = (1,)
    offset: NonNegativeFloat = 0.0  # max seconds between the context's start and the target's

    def select_frames(self, scene: Scene, rng: Random) -> FrameSelection:
        context_length = rng.choice(self.context)
        frame_count = rng.choice(self.frames)
        segment = _sample_segment(scene, max(context_length, frame_count), self.stride, rng)
        target = segment[:frame_count]
        if not context_length:
            return FrameSelection(target, views=())
        clip_index, target_start = target[0]
        stride = segment[1][1] - target_start if len(segment) > 1 else 1
        times = scene.clips[clip_index].cameras.times
        start_count = len(times) - (context_length - 1) * stride
        offsets = (times[:start_count] - times[target_start]).tolist()
        starts = [index for index, offset in enumerate(offsets) if abs(offset) <= self.offset]
        start = rng.choice(starts) if self.offset else target_start
        view = ViewSelection(
            _make_frame_indices(clip_index, range(start, start + context_length * stride, stride)),
            clip=context_length > 1,
            start=offsets[start],
        )
        return FrameSelection(target, (view,))


AnyTask = Annotated[
    OrbitTask | StillsTask | TourTask | ReshootTask | FollowTask, Field(discriminator="kind")
]


def _make_frame_indices(clip_index: int, indices: Iterable[int]) -> FrameIndices:
    return tuple((clip_index, index) for index in indices)


def _list_all_frames(scene: Scene) -> list[FrameIndex]:
    return [
        (clip_index, index)
        for clip_index, clip in enumerate(scene.clips)
        for index in range(len(clip.cameras))
    ]


def _sample_clip(scene: Scene, min_length: int, rng: Random) -> int:
    """Sample the index of a clip with at least `min_length` frames."""
    indices = [index for index, clip in enumerate(scene.clips) if len(clip.cameras) >= min_length]
    if not indices:
        raise UnsuitableSceneError(f"a clip of {min_length} frames")
    return rng.choice(indices)


def _sample_segment(
    scene: Scene, frame_count: int, strides: tuple[int, ...], rng: Random
) -> FrameIndices:
    """Sample `frame_count` evenly spaced frames of one clip, at any of `strides` that fits."""
    clip_index = _sample_clip(scene, (frame_count - 1) * min(strides) + 1, rng)
    clip_length = len(scene.clips[clip_index].cameras)
    stride = rng.choice([stride for stride in strides if (frame_count - 1) * stride < clip_length])
    first = rng.randrange(clip_length - (frame_count - 1) * stride)
    return _make_frame_indices(clip_index, range(first, first + frame_count * stride, stride))


def _find_synchronized(scene: Scene, reference: FrameIndices) -> list[FrameIndices]:
    """Find the frames at the times of `reference`, in each clip that has all of them."""
    reference_clip = reference[0][0]
    times = scene.clips[reference_clip].cameras.times[[index for _, index in reference]]
    matches = []
    for clip_index, clip in enumerate(scene.clips):
        if clip_index == reference_clip:
            matches.append(reference)
            continue
        errors, indices = (times[:, None] - clip.cameras.times).abs().min(dim=1)
        if errors.max() < _SYNC_TOLERANCE_SECONDS:
            matches.append(_make_frame_indices(clip_index, indices.tolist()))
    return matches
