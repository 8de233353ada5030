"""The Prepare Subject node."""

import pytest
import torch
from torch.testing import assert_close

from wanview.camera import CameraError, orbit
from wanview.models import ShotError
from wanview.nodes.camera.moves import Orbit
from wanview.nodes.shot.prepare_subject import PrepareSubject

IMAGE = torch.zeros(1, 40, 60, 3)
SUBJECT_MASK = torch.zeros(1, 40, 60)
SUBJECT_MASK[:, 4:20, 30:42] = 1


def run_prepare_subject(images=IMAGE, **inputs):
    return PrepareSubject.execute(images, width=32, height=32, fill=0.625, **inputs).args


@pytest.mark.parametrize(
    "inputs",
    [
        {"mask": SUBJECT_MASK},
        {"mask": 1 - SUBJECT_MASK[0]},
        {"mask": SUBJECT_MASK, "mask_marks": "subject"},
        {"mask": 1 - SUBJECT_MASK, "mask_marks": "background"},
        {"images": torch.cat([IMAGE, SUBJECT_MASK[..., None]], dim=-1)},
        {"mask": SUBJECT_MASK, "prefer_alpha": True},
        {
            "images": torch.cat([IMAGE, torch.ones(1, 40, 60, 1)], dim=-1),
            "mask": SUBJECT_MASK,
            "prefer_alpha": True,
        },
        {
            "images": torch.cat([IMAGE, SUBJECT_MASK[..., None]], dim=-1),
            "mask": SUBJECT_MASK * (torch.arange(60) < 36),
            "prefer_alpha": True,
        },
    ],
)
def test_every_mask_convention_gives_same_image(inputs):
    view, images, cameras = run_prepare_subject(**inputs)
    expected = torch.ones(1, 32, 32, 3)
    expected[:, 8:24, 10:22] = 0
    assert_close(images, expected, atol=1e-4, rtol=0)
    assert view.frames is images
    assert view.cameras is None
    assert "only if its cameras input is connected" in cameras.message


def test_orbit_from_framed_camera_keeps_subject_centered():
    view, _, cameras = run_prepare_subject(mask=SUBJECT_MASK, cameras=orbit(1, size=(60, 40)))
    path = Orbit.execute(width=32, height=32, start=cameras, frames=8)[0]
    subject_position = torch.tensor([[6.0, 0, 8]]) * 4 / (60 * 50 / 36)
    assert (path.project(subject_position)[:, 0, :2] - 16).abs().max() < 0.2
    assert_close(path.intrinsics[0], view.cameras.intrinsics[0])


@pytest.mark.parametrize("mask", [None, torch.zeros(1, 64, 64)])
def test_opaque_image_without_mask_is_rejected(mask):
    with pytest.raises(CameraError, match="Connect a mask from Remove Background"):
        run_prepare_subject(mask=mask)


def test_mask_of_another_size_is_rejected():
    with pytest.raises(ShotError, match="same size as the images"):
        run_prepare_subject(mask=SUBJECT_MASK[:, :30])
