"""A view's depth and mask stay aligned with its frames."""

import pytest
import torch

from wanview.camera import Cameras
from wanview.models import Shot, ShotError, View
from wanview.models.resolution.resolver import resolve_shot


def make_static_cameras(count: int) -> Cameras:
    intrinsics = torch.tensor([[40.0, 40.0, 16.0, 16.0]]).repeat(count, 1)
    return Cameras(torch.eye(4).repeat(count, 1, 1), intrinsics, (32, 32), torch.arange(count) / 16)


def test_depth_and_mask_are_cropped_resized_and_sliced_with_the_frames():
    mask = torch.zeros(3, 64, 128)
    mask[:, :, 49:] = 1  # column 17 of the center crop, so inside output pixel 8
    depth = (2 + 8 * mask) * torch.tensor([1.0, 2.0, 3.0])[:, None, None]
    view = View(mask[..., None].expand(-1, -1, -1, 3), clip=True, depth=depth, mask=mask)
    resolved = resolve_shot(Shot(make_static_cameras(3), (view,))).views[0][1:]
    torch.testing.assert_close(resolved.mask, resolved.frames[..., 0])
    assert resolved.depth[:, 0].tolist() == [[4] * 8 + [20] * 24, [6] * 8 + [30] * 24]


def test_a_view_without_depth_is_concatenated_as_unknown():
    frames = torch.ones(1, 32, 32, 3)
    views = (View(frames, depth=torch.full((1, 32, 32), 2.0)), View(frames, start=1))
    merged = resolve_shot(
        Shot(make_static_cameras(3), views, subject_distance=3)
    ).concatenate_views()
    assert merged.depth[:, 0, 0].tolist() == [6, 0]
    assert merged.mask is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("depth", torch.ones(1, 4, 8)),
        ("depth", torch.full((1, 8, 8), torch.nan)),
        ("depth", torch.full((1, 8, 8), torch.inf)),
        ("depth", -torch.ones(1, 8, 8)),
        ("mask", torch.full((1, 8, 8), 255.0)),
    ],
)
def test_invalid_maps_are_refused_by_name(name, values):
    with pytest.raises(ShotError, match=f"view's {name}"):
        View(torch.ones(1, 8, 8, 3), **{name: values})
