"""The text that tells the user what a shot renders, and where each value came from."""

from collections.abc import Iterator

import torch

from ..camera.cameras import Cameras
from ..camera.scene import Origin
from ..models import ModelFamily, ResolvedShot
from ..models.resolution.framing import compute_focal_lengths
from ..models.shot import POSE_TOLERANCE
from .planner import Plan
from .solvers import Schedule

_MAX_LISTED_TIMESTEPS = 8


def format_shot_report(family: ModelFamily, shot: ResolvedShot, cameras: Cameras) -> str:
    """Describe the output `cameras`, and their differences from `shot`, which is not adapted."""
    scene = cameras.scene
    size_origin = "specified" if scene.size_origin is Origin.SPECIFIED else "the trained area"
    lines = [
        f"Model: {family.title}",
        f"Size: {cameras.size[0]}x{cameras.size[1]} ({size_origin})",
        f"Length: {len(cameras)} {'stills' if shot.stills else 'frames'} "
        f"({scene.length_origin.label})",
        *([] if shot.stills else [_format_frame_rate(cameras)]),
        f"Lens: {_format_focal_range(cameras)} mm on full frame ({scene.lens_origin.label})",
        f"Scale: the subject is {shot.subject_distance:.4g} units away "
        f"({scene.distance_origin.label})",
        *_format_world(cameras),
        *shot.notes,
        *_describe_adaptations(shot, cameras),
    ]
    return "\n".join(lines)


def format_plan_report(plan: Plan, schedule: Schedule, cfg: float) -> str:
    """Describe a render: its shot, its schedule and its windows."""
    lines = [
        format_shot_report(plan.family, plan.shot, plan.cameras),
        _format_schedule(plan.family, schedule, cfg),
        f"Chunks: {plan.sampler_call_count}"
        if plan.family.window_strategy.is_streamed
        else f"Windows: {plan.window_count}, of at most {plan.window} frames",
    ]
    return "\n".join(lines)


def _format_schedule(family: ModelFamily, schedule: Schedule, cfg: float) -> str:
    """Describe the solver, the timesteps and any switch between experts."""
    timesteps = schedule.timesteps
    listed = [f"{timestep:.0f}" for timestep in timesteps]
    if len(listed) > _MAX_LISTED_TIMESTEPS:
        listed[3:-1] = ["..."]
    text = f"Schedule: {len(timesteps)} steps of {schedule.solver} at CFG {cfg:g}"
    text += f"; timesteps {', '.join(listed)}"
    if family.checkpoint.expert_boundary is not None:
        low_noise_count = sum(map(family.checkpoint.is_low_noise, timesteps))
        text += f"; the low-noise model runs the last {low_noise_count}"
    return text


def _format_frame_rate(cameras: Cameras) -> str:
    fact = cameras.scene.frame_rate
    origin = fact.origin.label if fact else "from the timestamps"
    intervals = cameras.times.diff()
    is_variable = len(intervals) and intervals.max() > 1.1 * intervals.min()
    qualifier = " on average" if is_variable else ""
    return f"Frame rate: {float(cameras.frame_rate):.5g} fps{qualifier} ({origin})"


def _format_focal_range(cameras: Cameras) -> str:
    extremes = (f"{value:.1f}" for value in compute_focal_lengths(cameras).aminmax())
    return " to ".join(dict.fromkeys(extremes))


def _format_world(cameras: Cameras) -> Iterator[str]:
    scene = cameras.scene
    if up := scene.up:
        axis = ", ".join(f"{round(value, 2) + 0:g}" for value in up.value)
        yield f"Up axis: {axis} ({up.origin.label})"
    if unit := scene.meters_per_unit:
        yield f"Unit: {unit.value:.4g} m ({unit.origin.label})"
    if first_frame := scene.first_frame:
        yield f"First frame: {first_frame.value} ({first_frame.origin.label})"


def _describe_adaptations(shot: ResolvedShot, cameras: Cameras) -> Iterator[str]:
    requested = shot.target
    offset = float((cameras.positions - requested.positions).norm(dim=1).max())
    if offset > POSE_TOLERANCE * shot.subject_distance:
        yield f"The model sets its own speed, which moves the cameras by up to {offset:.3g} units."
    if not torch.allclose(cameras.intrinsics, requested.intrinsics, atol=0.5):
        yield f"The model keeps one lens, in place of {_format_focal_range(requested)} mm."
    if not shot.stills and not torch.allclose(cameras.times, requested.times, atol=1e-3):
        yield f"The frames keep the video's timestamps, in place of {requested.fps:.5g} fps."
