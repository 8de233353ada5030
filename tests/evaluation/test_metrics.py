"""The metrics, compared with independent implementations of their definitions."""

import math
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from scipy.ndimage import gaussian_filter
from torchvision.models.vgg import cfgs, make_layers

from support.tiny_models import make_random_images
from wanview.camera import CameraError, orbit
from wanview.camera.geometry.pose_errors import compute_pose_errors
from wanview.models import ModelError
from wanview.training.evaluation.lpips import LPIPSMetric
from wanview.training.evaluation.metrics import (
    compute_normal_errors,
    compute_psnr,
    compute_ssim,
)


def test_psnr_is_per_image_and_capped():
    images = make_random_images(3)
    offsets = torch.tensor([0.1, 0.01, 0.0]).view(3, 1, 1, 1)
    assert compute_psnr(images + offsets, images).tolist() == pytest.approx([20, 40, 100])


def test_ssim_matches_reference_formula():
    expected = make_random_images(1)
    actual = expected.lerp(make_random_images(1, seed=1), 0.4)
    x = actual[0].double().numpy()
    y = expected[0].double().numpy()

    def compute_local_mean(values):
        return gaussian_filter(values, (1.5, 1.5, 0), mode="mirror", truncate=3.5)

    mean_x = compute_local_mean(x)
    mean_y = compute_local_mean(y)
    variance_sum = compute_local_mean(x * x) - mean_x**2 + compute_local_mean(y * y) - mean_y**2
    covariance = compute_local_mean(x * y) - mean_x * mean_y
    luminance = (2 * mean_x * mean_y + 0.01**2) / (mean_x**2 + mean_y**2 + 0.01**2)
    structure = (2 * covariance + 0.03**2) / (variance_sum + 0.03**2)
    reference_ssim = np.mean(luminance * structure)
    assert float(compute_ssim(actual, expected)) == pytest.approx(reference_ssim, abs=1e-5)


def test_lpips_uses_given_backbone_and_published_heads(tmp_path):
    torch.manual_seed(0)
    vgg = make_layers(cfgs["D"]).requires_grad_(False)
    for layer in vgg:
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    save_file(vgg.state_dict(prefix="features."), tmp_path / "vgg")
    images = make_random_images(2, (32, 32))
    actual = LPIPSMetric(tmp_path / "vgg", torch.device("cpu"))(images[:1], images[1:])

    heads = torch.load(files("torchmetrics.functional.image") / "lpips_models/vgg.pth", "cpu")
    inputs = (images - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    expected = 0.0
    for index, depth in enumerate((4, 9, 16, 23, 30)):
        first, second = F.normalize(vgg[:depth](inputs.movedim(-1, 1)), dim=1)
        weights = heads[f"lin{index}.model.1.weight"][0]
        expected += float((weights * (first - second).square()).sum(0).mean())
    assert actual.tolist() == pytest.approx([expected], rel=1e-3)


def test_lpips_rejects_weights_of_other_network(tmp_path):
    save_file({"features.0.weight": torch.zeros(64, 3, 11, 11)}, tmp_path / "alexnet")
    with pytest.raises(ModelError, match="is not VGG16"):
        LPIPSMetric(tmp_path / "alexnet", torch.device("cpu"))


def test_normal_errors_skip_background_and_count_holes_as_90_degrees():
    angles = torch.tensor([0.0, 10, 20, 25, 155, 0, 70]).deg2rad()
    actual = torch.stack([angles.sin(), 0 * angles, angles.cos()], dim=-1)
    expected = torch.tensor([0.0, 0, 1]).repeat(7, 1)
    actual[5] = 0
    expected[6] = 0
    assert compute_normal_errors(actual, expected) == pytest.approx(
        {
            "normal_error_deg": (10 + 20 + 25 + 155 + 90) / 6,
            "normal_under_11.25": 2 / 6,
            "normal_under_22.5": 3 / 6,
            "normal_under_30": 4 / 6,
        }
    )
    assert compute_normal_errors(actual, expected * 0) == {}


def test_pose_errors_are_invariant_to_similarity_transform():
    cameras = orbit(9, 3.0, 25.0)
    transformed = cameras.transform(orbit(1, 7.0, azimuth=40, elevation=20).c2w[0]).scale(5)
    scores = compute_pose_errors(transformed, cameras)
    assert scores.pop("scale") == pytest.approx(0.2)
    assert max(scores.values()) < 1e-9


def test_pose_errors_match_closed_form_for_overshooting_arc():
    scores = compute_pose_errors(orbit(3, sweep=60), orbit(3, sweep=40), fit_scale=False)
    chord_sum = sum(2 * 4 * math.sin(math.radians(angle) / 2) for angle in (10, 20))
    assert scores == pytest.approx(
        {
            "rotation_error_deg": 15,
            "translation_error": chord_sum / 2,
            "rotation_error_sum_rad": math.radians(30),
            "translation_error_sum": chord_sum,
            "scale": 1,
        }
    )


@pytest.mark.parametrize("translation", [-1.0, 0.0])
def test_scale_fit_does_not_hide_reversed_or_absent_motion(translation):
    def make_dolly(distance):
        c2w = torch.eye(4).repeat(2, 1, 1)
        c2w[1, 2, 3] = distance
        return replace(orbit(2), c2w=c2w)

    scores = compute_pose_errors(make_dolly(translation), make_dolly(2.0))
    assert scores["translation_error"] == pytest.approx(2)


def test_pose_errors_reject_different_camera_counts():
    with pytest.raises(CameraError, match="3 cameras for 4"):
        compute_pose_errors(orbit(3), orbit(4))
