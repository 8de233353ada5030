"""Baselines that a model can beat only by following the camera.

The wrong-camera baseline renders the inverse camera motion from the same references and noise. The
copied-reference baseline renders nothing, and repeats reference images.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...camera import Cameras
from ...camera.geometry.poses import compute_pose_distances
from ...models import Shot
from ...models.shot import ResolvedShot
from .metrics import compute_psnr
from .protocols import EvaluationSample

_TIME_WEIGHT = 1e-6  # per second: time only breaks ties between references of equal pose


def compute_sample_psnr(sample: EvaluationSample, frames: Tensor) -> float:
    """Return the mean PSNR of `frames` [T, H, W, 3] over the scored frames of `sample`."""
    return compute_mean_psnr(frames, sample.ground_truth.rgb, sample.scored_indices)


def compute_mean_psnr(actual: Tensor, expected: Tensor, indices: Sequence[int]) -> float:
    """Return the mean PSNR over `indices` of two videos [T, H, W, 3]."""
    scored = list(indices)
    return float(compute_psnr(actual[scored].float().cpu(), expected[scored].cpu()).mean())


def compute_copy_baseline_psnr(sample: EvaluationSample) -> float:
    """Return the better PSNR of two baselines: the nearest reference, and the mean reference."""
    return max(compute_sample_psnr(sample, frames) for frames in copy_references(sample.shot))


def copy_references(shot: Shot | ResolvedShot) -> tuple[Tensor, Tensor]:
    """Return two videos [T, H, W, 3]: each target's nearest reference, and the mean reference."""
    assert shot.subject_distance is not None
    cameras = [view.cameras for view in shot.views if view.cameras is not None]
    distances = [
        compute_pose_distances(shot.target, part, shot.subject_distance)
        + _TIME_WEIGHT * (shot.target.times[:, None] - part.times).abs()
        for part in cameras
    ]
    references = torch.cat([view.frames for view in shot.views])
    nearest_frames = references[torch.cat(distances, dim=1).argmin(1)]
    return nearest_frames, references.mean(0).expand_as(nearest_frames)


def invert_camera_motion(sample: EvaluationSample) -> Shot:
    """Return the sample's shot with each target pose inverted relative to the first reference.

    An orbit then turns the other way about the same subject, and a dolly in becomes a dolly out.
    References that are target frames stay target frames, as OrbitNVS requires.
    """
    shot = sample.shot
    reference_cameras = shot.views[0].cameras
    assert reference_cameras is not None
    reference_pose = reference_cameras.c2w[0]

    def invert_poses(cameras: Cameras) -> Cameras:
        return replace(cameras, c2w=reference_pose @ cameras.c2w.inverse() @ reference_pose)

    views = shot.views
    if len(sample.scored_indices) < len(shot.target):
        views = (replace(views[0], cameras=invert_poses(reference_cameras)),)
    return replace(shot, target=invert_poses(shot.target), views=views)
