"""Planning a shot of any length as a sequence of passes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import torch

from ..camera.cameras import Cameras
from ..models import ModelFamily, RenderOutput, ResolvedShot, Shot, ShotError
from ..models.families.preparation import (
    fit_layout,
    prepare_window,
    resolve_family_layout,
    validate_shot,
)
from ..models.latents.spec import WAN_LATENTS
from ..models.shot import ResolvedView, match_poses
from ..models.windowing.slicing import make_subshot, rebase_timestamps, set_view_time
from ..models.windowing.spans import MIN_WINDOW_FRAMES, spread_indices
from ..models.windowing.stitching import WindowStitcher
from ..models.windowing.strategies import SingleWindow

RenderWindowFn = Callable[[ResolvedShot], RenderOutput]  # samples and decodes one pass


@dataclass(frozen=True)
class Plan:
    """A shot of any length whose every window has been validated."""

    family: ModelFamily
    shot: ResolvedShot
    window: int  # the most targets in one pass
    window_count: int
    cameras: Cameras  # of the output frames
    has_normals: bool = False
    sampler_call_count: int = 1  # at least `window_count`

    @staticmethod
    def of(family: ModelFamily, shot: Shot, window: int | None = None) -> "Plan":
        """Plan `shot` by a dry run on one-pixel images. Raises ShotError before any sampling."""
        layout = resolve_family_layout(family, shot)
        if window and isinstance(family.window_strategy, SingleWindow):
            raise ShotError(f"{family.title} renders one window, got window={window}. Set it to 0.")
        window = window or family.get_window_size(layout.placeholder)
        call_counts = []
        has_normals = False

        def render_placeholder(subshot: ResolvedShot) -> RenderOutput:
            nonlocal has_normals
            call_counts.append(family.window_strategy.count_sampler_calls(subshot))
            has_normals = subshot.normals
            cameras = subshot.output_cameras
            return RenderOutput(torch.zeros(len(cameras), 1, 1, 3), cameras, None, torch.eye(3))

        scheduler = _WindowScheduler(family, window, render_placeholder)
        cameras = scheduler.render_shot(layout.placeholder).cameras
        resolved = fit_layout(family, layout)
        return Plan(
            family, resolved, window, len(call_counts), cameras, has_normals, sum(call_counts)
        )

    def render(self, shoot: RenderWindowFn) -> RenderOutput:
        """Call `shoot` once for each window, and stitch the results."""
        return _WindowScheduler(self.family, self.window, shoot).render_shot(self.shot)


@dataclass(frozen=True)
class _WindowScheduler:
    """A `WindowRenderer` that splits stills into groups, and clips by the family's strategy."""

    family: ModelFamily
    window_size: int
    render_pass: RenderWindowFn

    def render_shot(self, shot: ResolvedShot) -> RenderOutput:
        adapted = validate_shot(self.family, shot)
        if shot.stills or adapted.stills:
            return self._render_stills(shot, group_size=max(self.window_size, 2))
        window_size = WAN_LATENTS.trim_frame_count(max(self.window_size, MIN_WINDOW_FRAMES))
        strategy = self.family.window_strategy
        if strategy.is_single_pass(shot, window_size):
            return self.render_pass(prepare_window(self.family, shot))
        return strategy.render_clip(self, shot, adapted, window_size)

    def render_window(self, shot: ResolvedShot, span: range) -> RenderOutput:
        try:
            window = prepare_window(self.family, rebase_timestamps(shot))
        except ShotError as error:
            location = f"In the window of frames {span.start} to {span[-1]}"
            raise ShotError(f"{location}: {error}") from None
        return self.render_pass(window)

    def _render_stills(self, shot: ResolvedShot, group_size: int) -> RenderOutput:
        """Render evenly spaced anchors first, then each group of stills between two anchors."""
        count = len(shot.target)
        if count <= group_size:
            return self.render_pass(prepare_window(self.family, shot))
        stitcher = WindowStitcher(shot)
        anchor_indices = spread_indices(count, math.ceil((count - 1) / (group_size + 1)) + 1)
        anchor_shot = make_subshot(shot, shot.target[anchor_indices], shot.views)
        stitcher.write_frames(anchor_indices, self.render_shot(anchor_shot))
        for before, after in pairwise(anchor_indices):
            if group := list(range(before + 1, after)):
                anchors = (set_view_time(stitcher.get_view(i), 0.0) for i in (before, after))
                subshot = make_subshot(shot, shot.target[group], _add_novel_views(shot, anchors))
                stitcher.write_frames(group, self.render_pass(prepare_window(self.family, subshot)))
        return stitcher.get_output()


def _add_novel_views(shot: ResolvedShot, anchors: Iterable[ResolvedView]) -> list[ResolvedView]:
    """Return the shot's views, and each anchor whose pose is not among them."""
    views = list(shot.views)
    for anchor in anchors:
        matches = (match_poses(anchor.cameras, v.cameras, shot.subject_distance) for v in views)
        if not any(match.any() for match in matches):
            views.append(anchor)
    return views
