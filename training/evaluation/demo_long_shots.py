"""Measures a demo model's quality loss on multi-window shots, and the visibility of the seams."""

from itertools import count, pairwise

import torch
from torch import Tensor
from tqdm import trange

from ...demo import models
from ...models import CameraControlModel, LatentCodec, Prompt, RenderOutput, ResolvedShot, Shot
from ...models.windowing.spans import MIN_OVERLAP_FRAMES, split_into_windows
from ...sampling import Plan, render
from .baselines import compute_sample_psnr
from .demo_models import REFERENCE_COUNT, make_held_out_scenes
from .metrics import Scores, average_scores
from .protocols import iterate_orbit_samples

WINDOW_COUNT = 4


def evaluate_long_shots(
    model: CameraControlModel, codec: LatentCodec, seed: int, scene_count: int
) -> Scores:
    """Render each held-out orbit in one window and in `WINDOW_COUNT`, and return mean scores."""
    size = model.family.size
    window_size = model.family.frames
    frame_counts = {
        "single_window_psnr": window_size,
        "long_psnr": WINDOW_COUNT * (window_size - MIN_OVERLAP_FRAMES) + MIN_OVERLAP_FRAMES,
    }
    rows = []
    frame_differences = []
    for index in trange(scene_count, desc=model.family.title, disable=None):
        scores = {}
        videos = {}
        for name, frame_count in frame_counts.items():
            scene = make_held_out_scenes(seed, scene_count, size, frame_count)[index]
            (sample,) = iterate_orbit_samples(scene, REFERENCE_COUNT, size, frame_count)
            videos[name] = _render_windows(model, codec, sample.shot, first_seed=index).frames
            scores[name] = compute_sample_psnr(sample, videos[name])
        rows.append(scores)
        frame_differences.append(videos["long_psnr"].diff(dim=0).abs().mean((1, 2, 3)))
    return average_scores(rows) | _score_seams(torch.stack(frame_differences).mean(0), window_size)


def _score_seams(frame_differences: Tensor, window_size: int) -> Scores:
    """Return the ratio of `frame_differences` [T - 1] in window overlaps to those elsewhere."""
    windows = split_into_windows(len(frame_differences) + 1, window_size)
    seam_indices = torch.tensor(
        [list(range(later.start - 1, earlier.stop)) for earlier, later in pairwise(windows)]
    )
    at_seams = frame_differences[seam_indices]
    elsewhere = frame_differences[~torch.isin(torch.arange(len(frame_differences)), seam_indices)]
    return {
        "join_change": float(at_seams.mean() / elsewhere.mean()),
        "largest_join_change": float(at_seams.max() / elsewhere.max()),
    }


def _render_windows(
    model: CameraControlModel, codec: LatentCodec, shot: Shot, first_seed: int
) -> RenderOutput:
    """Render `shot` in as many windows as it needs, with consecutive seeds."""
    prompt = Prompt(models.text(model.config))
    seeds = count(first_seed)

    def render_window(window: ResolvedShot) -> RenderOutput:
        return render(model, window, codec, prompt, seed=next(seeds))

    return Plan.of(model.family, shot).render(render_window)
