"""Procedural scenes, compared with closed-form geometry."""

import math
import pickle
from dataclasses import replace

import pytest
import torch

from wanview.camera import orbit
from wanview.training.data.scene import DataError
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.data.synthetic.ray_tracer import PrimitiveShape, trace_rays

RED = (1.0, 0.0, 0.0)
GREEN = (0.0, 1.0, 0.0)
BLUE = (0.0, 0.0, 1.0)
ORIGIN = (0.0, 0.0, 0.0)
SIZE = (160, 120)
FOCAL_PIXELS = 50 / 36 * 160


def make_pixel_centers():
    """Return the (x, y) coordinates of all pixel centers, as [H, W, 2]."""
    rows, columns = torch.meshgrid(torch.arange(120), torch.arange(160), indexing="ij")
    return torch.stack([columns, rows], dim=-1).double() + 0.5


def make_pixel_offsets():
    """Return the offsets of all pixel centers from the principal point, as [H, W, 2]."""
    return make_pixel_centers() - torch.tensor([80, 60])


def test_ball_normals_reproject_to_their_pixels():
    ball = PrimitiveShape("ball", (0.3, -0.2, 0.25), 0.6, RED, yaw=1.0)
    cameras = orbit(5, 4.0, 50.0, SIZE, elevation_cycles=1)
    frames = trace_rays([ball], cameras)
    for index in range(5):
        mask = frames.alpha[index] == 1
        normals = frames.normals[index][mask]
        points = torch.tensor(ball.center) + ball.radius * normals
        pixels = cameras[index].project(points)[0, :, :2]
        assert mask.sum() > 2000
        assert (pixels - make_pixel_centers()[mask]).abs().max() < 1e-3
        assert (((cameras.positions[index] - points) * normals).sum(-1) > 0).all()


def test_ball_silhouette_matches_tangent_cone():
    frames = trace_rays([PrimitiveShape("ball", ORIGIN, 1.0, RED)], orbit(1, size=SIZE))
    expected_mask = make_pixel_offsets().norm(dim=-1) < FOCAL_PIXELS / math.sqrt(15)
    assert torch.equal(frames.alpha[0], expected_mask.float())
    assert (frames.rgb[0][~expected_mask] == 1).all()
    assert (frames.normals[0][~expected_mask] == 0).all()


def test_box_viewed_along_face_normal_is_square():
    box = PrimitiveShape("box", ORIGIN, 0.5, RED, yaw=0.5)
    frames = trace_rays([box], orbit(1, size=SIZE, azimuth=28.648))
    expected_mask = make_pixel_offsets().abs().amax(-1) < FOCAL_PIXELS * 0.5 / 3.5
    assert torch.equal(frames.alpha[0], expected_mask.float())
    expected_normal = torch.tensor([math.sin(0.5), -math.cos(0.5), 0])
    assert (frames.normals[0][expected_mask] - expected_normal).abs().max() < 1e-6


def test_cylinder_from_above_is_flat_disk():
    cylinder = PrimitiveShape("cylinder", ORIGIN, 0.5, RED)
    frames = trace_rays([cylinder], orbit(1, size=SIZE, elevation=90))
    expected_mask = make_pixel_offsets().norm(dim=-1) < FOCAL_PIXELS * 0.5 / 3.5
    assert torch.equal(frames.alpha[0], expected_mask.float())
    assert (frames.normals[0][expected_mask] == torch.tensor([0.0, 0, 1])).all()


def test_cylinder_from_side_has_horizontal_radial_normals():
    camera = orbit(1, size=SIZE)
    frames = trace_rays([PrimitiveShape("cylinder", ORIGIN, 0.5, RED)], camera)
    mask = frames.alpha[0] == 1
    assert (frames.normals[0, ..., 2] == 0).all()
    columns = camera.project(0.5 * frames.normals[0][mask])[0, :, 0]
    assert (columns - make_pixel_centers()[mask][:, 0]).abs().max() < 1e-3


def test_ray_parallel_to_box_face_hits_only_inside_slab():
    camera = orbit(1, size=(1, 1))
    assert trace_rays([PrimitiveShape("box", (0.4, 0, 0), 0.5, RED)], camera).alpha.item() == 1
    assert trace_rays([PrimitiveShape("box", (0.6, 0, 0), 0.5, RED)], camera).alpha.item() == 0


@pytest.mark.parametrize("order", [1, -1])
def test_nearest_shape_occludes_and_shape_behind_camera_is_invisible(order):
    shapes = [
        PrimitiveShape("ball", (0, -1, 0), 0.3, RED),
        PrimitiveShape("box", (0, 1, 0), 0.9, GREEN),
        PrimitiveShape("ball", (0, -6, 0), 1.0, BLUE),
    ]
    center_row = trace_rays(shapes[::order], orbit(1, size=SIZE)).rgb[0, 60]
    assert (center_row[80] > 0).tolist() == [True, False, False]
    assert (center_row[115] > 0).tolist() == [False, True, False]


def test_moving_shape_is_offset_by_amplitude_at_quarter_period():
    moving_ball = PrimitiveShape("ball", ORIGIN, 0.4, RED, amplitude=(0.5, 0.0, 0.25), period=2.0)
    static_ball = PrimitiveShape("ball", (0.5, 0.0, 0.25), 0.4, RED)
    camera = replace(orbit(1, size=SIZE), times=torch.tensor([0.5]))
    assert torch.equal(trace_rays([moving_ball], camera).rgb, trace_rays([static_ball], camera).rgb)


@pytest.mark.parametrize("moving_fraction", [0.0, 1.0])
def test_only_moving_scenes_change_over_time(moving_fraction):
    dataset = ProceduralDataset(3, 2, moving=moving_fraction)
    stationary_cameras = dataset.sample_trajectory(1, 0)[[0, 0]].with_fps(2)
    first_frame, second_frame = dataset.render_scene(1, stationary_cameras).rgb
    assert dataset[1].static == torch.equal(first_frame, second_frame) == (moving_fraction == 0)


def test_pickled_clip_reads_requested_frames():
    dataset = ProceduralDataset(1, 5, size=(48, 32), frames=9, clips=2, moving=1.0)
    scene = pickle.loads(pickle.dumps(dataset[-1]))
    assert len(list(dataset)) == 5
    assert [item.name for item in dataset[4:]] == [scene.name]
    for clip in scene.clips:
        assert torch.equal(clip.read([7, 2]).rgb, dataset.render_scene(4, clip.cameras).rgb[[7, 2]])
        assert clip.read([0]).rgb.shape == (1, 32, 48, 3)


def test_shapes_depend_only_on_seed_split_and_index():
    datasets = [
        ProceduralDataset(seed, 50, held_out=held_out)
        for seed in (-1, 0, 1)
        for held_out in (False, True)
    ]
    assert len({dataset.sample_shapes(index) for dataset in datasets for index in range(50)}) == 300
    smaller_dataset = ProceduralDataset(1, 9, size=(16, 16), frames=5)
    assert smaller_dataset.sample_shapes(4) == ProceduralDataset(1, 50).sample_shapes(4)


def test_scenes_contain_only_requested_shape_kinds():
    dataset = ProceduralDataset(kinds=("box", "ball"))
    kinds = {shape.kind for index in range(9) for shape in dataset.sample_shapes(index)}
    assert kinds == {"ball", "box"}
    with pytest.raises(DataError, match="among ball, cylinder, box"):
        ProceduralDataset(kinds=("cone",))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"count": 0}, "at least 1"),
        ({"clips": 0}, "at least 1"),
        ({"moving": 2}, "moving must be between 0 and 1"),
    ],
)
def test_out_of_range_option_is_rejected(options, expected_message):
    with pytest.raises(DataError, match=expected_message):
        ProceduralDataset(**options)
