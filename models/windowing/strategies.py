"""Strategies that render a long clip in windows which share one world and one scale.

A family chooses its strategy by the references that it accepts.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

import torch
from torch import Tensor

from ...camera.cameras import Cameras
from ..latents.codec import RenderOutput
from ..latents.inputs import ShotInputs
from ..shot import ResolvedShot, ResolvedView
from .slicing import (
    close_loop,
    is_loop,
    make_subshot,
    rebase_timestamps,
    select_nearest_frames,
    set_view_time,
    trim_clip,
)
from .spans import MIN_OVERLAP_FRAMES, split_into_windows, spread_indices
from .stitching import WindowStitcher

SampleFn = Callable[[ShotInputs], Tensor]  # runs the solver; returns latents [1, C, F, h, w]


class WindowRenderer(Protocol):
    """The model as a strategy sees it."""

    def render_window(self, shot: ResolvedShot, span: range) -> RenderOutput:
        """Render `shot` in one pass. `span` gives its frames in the full clip, for messages."""

    def render_shot(self, shot: ResolvedShot) -> RenderOutput:
        """Render a `shot` of any length."""


class WindowStrategy(ABC):
    """How a family renders a clip that does not fit in one pass."""

    is_streamed: ClassVar[bool] = False  # whether a window takes several runs of the solver

    def is_single_pass(self, shot: ResolvedShot, window_size: int) -> bool:
        """Return whether `shot` is rendered as it is, without this strategy."""
        return len(shot.target) <= window_size

    @abstractmethod
    def render_clip(
        self, renderer: WindowRenderer, shot: ResolvedShot, adapted: ResolvedShot, window_size: int
    ) -> RenderOutput:
        """Render `shot`, whose full-length result of `ModelFamily.adapt_shot` is `adapted`."""

    def count_sampler_calls(self, shot: ResolvedShot) -> int:
        """Return how often `sample_latents` calls the solver for the adapted window `shot`."""
        return 1

    def sample_latents(self, inputs: ShotInputs, sample: SampleFn) -> Tensor:
        """Return the normalized latents [1, C, F, h, w] of one window."""
        return sample(inputs)


@dataclass(frozen=True)
class SingleWindow(WindowStrategy):
    """The clip is never split. The family refuses a length that it cannot render."""

    def is_single_pass(self, shot: ResolvedShot, window_size: int) -> bool:
        return True

    def render_clip(
        self, renderer: WindowRenderer, shot: ResolvedShot, adapted: ResolvedShot, window_size: int
    ) -> RenderOutput:
        return renderer.render_window(shot, range(len(shot.target)))


@dataclass(frozen=True)
class ChainedWindows(WindowStrategy):
    """Each window starts from a rendered frame near the end of the previous one."""

    accepts_end_frame: bool = False

    def is_single_pass(self, shot: ResolvedShot, window_size: int) -> bool:
        return super().is_single_pass(shot, window_size) and not self._should_close_loop(shot)

    def render_clip(
        self, renderer: WindowRenderer, shot: ResolvedShot, adapted: ResolvedShot, window_size: int
    ) -> RenderOutput:
        shot = replace(shot, views=adapted.views)
        references, *guide_sources = shot.views  # every window draws its guide from the same views
        closes_loop = self._should_close_loop(shot)
        path = close_loop(shot.target) if closes_loop else shot.target
        end_image = references.frames[:1] if closes_loop else references.frames[1:]
        spans = split_into_windows(len(path), window_size)
        stitcher = WindowStitcher(shot)
        for span in spans:
            is_last = span is spans[-1]
            cameras = path[span.start : span.stop]
            first = references[:1]
            if span.start:  # continue from the pose that the model reached
                first = stitcher.get_view(span.start)
                cameras = cameras.transform(first.cameras.c2w[0] @ cameras.c2w[0].inverse())
            views = [replace(first, cameras=cameras[0])]
            views += [set_view_time(view, float(cameras.times[0])) for view in guide_sources]
            if is_last and len(end_image):
                views.append(ResolvedView(end_image, cameras[-1], clip=False))
            window = renderer.render_window(make_subshot(shot, cameras, views), span)
            stitcher.blend_window(span.start, window, max_fade=MIN_OVERLAP_FRAMES)
        return stitcher.get_output()

    def _should_close_loop(self, shot: ResolvedShot) -> bool:
        """Return whether the only reference image should also be the end frame."""
        image_count = sum(len(view.frames) for view in shot.views)
        return (
            self.accepts_end_frame
            and image_count == 1
            and is_loop(shot.target, shot.subject_distance)
        )


@dataclass(frozen=True)
class SlicedWindows(WindowStrategy):
    """Each window takes the matching slice of the source clip."""

    def render_clip(
        self, renderer: WindowRenderer, shot: ResolvedShot, adapted: ResolvedShot, window_size: int
    ) -> RenderOutput:
        shot = make_subshot(adapted, adapted.output_cameras, adapted.views)
        stitcher = WindowStitcher(shot)
        for span in split_into_windows(len(shot.target), window_size):
            frames = slice(span.start, span.stop)
            subshot = make_subshot(shot, shot.target[frames], [shot.views[0][frames]])
            stitcher.blend_window(span.start, renderer.render_window(subshot, span))
        return stitcher.get_output()


@dataclass(frozen=True)
class AnchoredWindows(WindowStrategy):
    """A temporally subsampled pass renders anchor frames; each window is conditioned on three."""

    def render_clip(
        self, renderer: WindowRenderer, shot: ResolvedShot, adapted: ResolvedShot, window_size: int
    ) -> RenderOutput:
        frame_count = len(shot.target)
        closes_loop = is_loop(shot.target, shot.subject_distance) and not any(
            view.clip for view in shot.views
        )
        path = close_loop(shot.target) if closes_loop else shot.target
        spans = split_into_windows(len(path), window_size)
        ends = [span[-1] for span in spans]
        boundaries = {index % frame_count for index in (*(span.start for span in spans), *ends)}
        required = boundaries | self._find_reference_indices(shot)
        anchor_indices = _fill_largest_gaps(required, frame_count, window_size)
        anchor_frames = renderer.render_shot(self._subsample_shot(shot, anchor_indices)).frames

        def get_anchor(index: int) -> ResolvedView:
            frame = anchor_frames[[anchor_indices.index(index % frame_count)]]
            return ResolvedView(frame, path[index], clip=False)

        stitcher = WindowStitcher(shot)
        for span, end in zip(spans, ends, strict=True):
            cameras = path[span.start : end + 1]
            middle = min(anchor_indices, key=lambda index: abs(2 * index - span.start - end))
            # Both papers train on up to three references.
            anchors = [get_anchor(index) for index in dict.fromkeys([span.start, end, middle])]
            subshot = make_subshot(shot, cameras, self._select_views(shot, cameras, anchors))
            stitcher.blend_window(span.start, renderer.render_window(subshot, span))
        return stitcher.get_output()

    def _subsample_shot(self, shot: ResolvedShot, indices: list[int]) -> ResolvedShot:
        """Return the frames `indices` as a clip at the shot's frame rate."""
        cameras = shot.target[indices]
        subshot = make_subshot(shot, cameras, self._subsample_views(shot, cameras))
        return rebase_timestamps(subshot, time_scale=len(indices) / len(shot.target))

    def _find_reference_indices(self, shot: ResolvedShot) -> set[int]:
        """Return the frames that must be anchors because they hold a reference."""
        return set()

    def _subsample_views(self, shot: ResolvedShot, cameras: Cameras) -> list[ResolvedView]:
        return [
            select_nearest_frames(view, cameras.times) if view.clip else view for view in shot.views
        ]

    def _select_views(
        self, shot: ResolvedShot, cameras: Cameras, anchors: list[ResolvedView]
    ) -> list[ResolvedView]:
        """Return the views of the window with targets `cameras`."""
        start = float(cameras.times[0])
        end = float(cameras.times[-1])
        stills = [
            set_view_time(view, float(view.cameras.times[0].clamp(start, end)))
            for view in shot.views
            if not view.clip
        ]
        clips = (trim_clip(view, start, end) for view in shot.views if view.clip)
        return [*anchors, *stills, *filter(None, clips)]


@dataclass(frozen=True)
class PathAnchoredWindows(AnchoredWindows):
    """Anchored windows for a family whose references must be frames of the target path."""

    def _find_reference_indices(self, shot: ResolvedShot) -> set[int]:
        matches = shot.find_frame_indices(shot.concatenate_views().cameras)
        indices = sorted(index or 0 for index in matches)
        count = min(len(indices), len(shot.target) // 4)
        return {indices[position] for position in spread_indices(len(indices), count)}

    def _subsample_views(self, shot: ResolvedShot, cameras: Cameras) -> list[ResolvedView]:
        return self._select_views(shot, cameras, anchors=[])

    def _select_views(
        self, shot: ResolvedShot, cameras: Cameras, anchors: list[ResolvedView]
    ) -> list[ResolvedView]:
        """Return one image for each matched frame. A reference takes precedence over an anchor."""
        images = replace(shot, views=(*shot.views, *anchors)).concatenate_views()
        indices = replace(shot, target=cameras).find_frame_indices(images.cameras)
        selected = [indices.index(index) for index in set(indices) if index is not None]
        return [set_view_time(images[selected], float(cameras.times[0]))]


def _fill_largest_gaps(required: set[int], frame_count: int, min_count: int) -> list[int]:
    """Extend `required` to `min_count` frame indices by farthest-point sampling."""
    indices = set(required)
    frames = torch.arange(frame_count)
    distances = (frames[:, None] - torch.tensor(sorted(indices))).abs().amin(1)
    while len(indices) < min_count:
        farthest = int(distances.argmax())
        indices.add(farthest)
        distances = distances.minimum((frames - farthest).abs())
    return sorted(indices)
