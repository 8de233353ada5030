"""The Photo node, and depth on the View and Cameras From Depth nodes, on closed-form scenes."""

import math
from types import SimpleNamespace

import folder_paths
import nodes
import pytest
import torch
import torch.nn.functional as F
from PIL import ExifTags, Image
from torch.testing import assert_close

from wanview.camera import CameraError, Fact, Origin, orbit
from wanview.camera.geometry.intrinsics import intrinsics_to_matrices
from wanview.models import ShotError
from wanview.nodes.camera.conversions import CamerasFromDepth
from wanview.nodes.camera.moves import Orbit
from wanview.nodes.shot.photo import PhotoNode
from wanview.nodes.shot.prepare_subject import PrepareSubject
from wanview.nodes.shot.view import ViewNode

WIDTH, HEIGHT = 240, 160
FOCAL_PIXELS = 200  # 30 mm
UP = torch.tensor([0, -math.cos(math.radians(15)), -math.sin(math.radians(15))])
BALL_CENTER = torch.tensor([0.7, 0.15, 2.5])
IMAGE = torch.full((1, HEIGHT, WIDTH, 3), 0.5)


def make_scene():
    """Ray-trace a ball above a floor, before a far wall under the sky, into a MOGE_GEOMETRY."""
    axes = ((torch.arange(side) + 0.5 - side / 2) / FOCAL_PIXELS for side in (WIDTH, HEIGHT))
    rays = F.pad(torch.stack(torch.meshgrid(*axes, indexing="xy"), dim=-1), (0, 1), value=1)
    floor = torch.where(rays @ UP < 0, -1.2 / (rays @ UP), torch.inf)
    wall = 12 / (rays @ torch.tensor([0, UP[2], -UP[1]]))
    closest = rays @ BALL_CENTER / rays.square().sum(-1)
    half_chords = (0.25**2 - (closest[..., None] * rays - BALL_CENTER).square().sum(-1)).sqrt()
    is_ball = half_chords.isfinite()
    depth = torch.where(is_ball, closest - half_chords / rays.norm(dim=-1), floor.minimum(wall))
    depth[:8] = torch.inf
    intrinsics = [[FOCAL_PIXELS / WIDTH, 0, 0.5], [0, FOCAL_PIXELS / HEIGHT, 0.5], [0, 0, 1]]
    geometry = {
        "image": IMAGE,
        "points": (rays * depth[..., None])[None],
        "depth": depth[None],
        "mask": depth.isfinite()[None],
        "normal": torch.zeros_like(IMAGE),
        "intrinsics": torch.tensor([intrinsics]),
    }
    return geometry, is_ball[None].float()


GEOMETRY, BALL_MASK = make_scene()
DISPARITY = (1.8 / GEOMETRY["depth"])[..., None].expand_as(IMAGE)


def save_photo(name, image, orientation=1, **exif_tags):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.IFD.Exif] = {ExifTags.Base[tag]: value for tag, value in exif_tags.items()}
    image.save(f"{folder_paths.get_input_directory()}/{name}", exif=exif)
    return name


def link_to_load_image(monkeypatch, node_class, file, *input_names):
    """Give `node_class` the graph in which `input_names` are linked to Load Image."""
    graph = {
        "1": {"class_type": "LoadImage", "inputs": {"image": file}},
        "2": {"inputs": {name: ["1", int(name == "mask")] for name in input_names}},
    }
    monkeypatch.setattr(node_class, "hidden", SimpleNamespace(prompt=graph, unique_id="2"))
    return nodes.LoadImage().load_image(file)


def get_focal_length(cameras):
    return float(cameras.intrinsics[0, 0]) / max(cameras.size) * 36


@pytest.mark.parametrize("mask", [BALL_MASK, 1 - BALL_MASK])
def test_default_orbit_keeps_off_center_subject_in_place_and_stays_level(mask):
    view, camera, *_ = PhotoNode.execute(image=IMAGE, mask=mask, depth=GEOMETRY).args
    path = Orbit.execute(width=0, height=0, start=camera)[0]
    pixels = path.project(BALL_CENTER[None])[:, 0, :2]
    assert (pixels - pixels[0]).norm(dim=1).max() < 0.02 * path.size[0]
    assert (path.rotations[:, :, 2] @ path.rotations[0, :, 2]).min() < -0.8
    assert (path.positions @ UP.double()).abs().max() < 0.01
    assert_close(view.depth, GEOMETRY["depth"].nan_to_num(posinf=0))
    assert_close(view.mask, BALL_MASK)


def test_click_selects_surface_point_and_subject_distance_rescales_depth():
    x, y = (
        BALL_CENTER[:2] / BALL_CENTER[2] * FOCAL_PIXELS / torch.tensor([WIDTH, HEIGHT]) + 0.5
    ).tolist()
    inputs = {"image": IMAGE, "depth": GEOMETRY, "subject_x": x, "subject_y": y}
    view, camera, *_ = PhotoNode.execute(**inputs).args
    surface = BALL_CENTER * (1 - 0.25 / BALL_CENTER.norm())
    assert camera.scene.subject.value == pytest.approx(surface.tolist(), abs=0.01)
    scaled_view, scaled, *_ = PhotoNode.execute(subject_distance=150, **inputs).args
    assert scaled.distance_fact == Fact(pytest.approx(150), Origin.SPECIFIED)
    assert_close(scaled_view.depth, view.depth * 150 / camera.subject_distance)


@pytest.mark.parametrize("depth", [None, DISPARITY])
def test_photo_without_geometry_uses_defaults_and_keeps_subject_pixel(depth):
    _, camera, _, report = PhotoNode.execute(image=IMAGE, mask=BALL_MASK, depth=depth).args
    assert camera.subject_distance == pytest.approx(4)
    assert "26.0 mm (default)" in report
    assert "Pitch: 0 degrees (default)" in report
    pixel = camera.project(torch.tensor([camera.scene.subject.value]))[0, 0, :2]
    assert pixel.tolist() == pytest.approx([176, 92], abs=3)


@pytest.mark.parametrize(
    ("exif_tags", "typed", "expected"),
    [
        ({"FocalLengthIn35mmFilm": 52}, 85, 85),
        ({"FocalLengthIn35mmFilm": 52}, 0, 52),
        ({"FocalLength": 50.0, "FocalPlaneXResolution": 6350.0, "ExifImageWidth": 6000}, 0, 75),
        ({"FocalLengthIn35mmFilm": 0, "FocalLength": 4.2}, 0, 30),
    ],
)
def test_lens_is_typed_then_exif_then_estimated(exif_tags, typed, expected):
    file = save_photo("lens.jpg", Image.new("RGB", (WIDTH, HEIGHT)), **exif_tags)
    assert get_focal_length(PhotoNode.execute(file, typed, depth=GEOMETRY)[1]) == pytest.approx(
        expected
    )


def test_phone_photo_is_upright_reduced_and_uncropped(monkeypatch):
    stored = Image.new("RGB", (800, 600))
    stored.paste("white", (0, 0, 400, 600))
    file = save_photo("phone.jpg", stored, orientation=6, FocalLengthIn35mmFilm=26)
    uploaded = PhotoNode.execute(file, megapixels=0.03)
    image, mask = link_to_load_image(monkeypatch, PhotoNode, file, "image", "mask")
    for outputs in (uploaded, PhotoNode.execute(image=image, mask=mask, megapixels=0.03)):
        _, camera, frames, _ = outputs.args
        assert camera.size == (150, 200)
        assert camera.scene.lens_origin == Origin.READ
        assert math.degrees(2 * math.atan(75 / camera.intrinsics[0, 0])) == pytest.approx(
            55, abs=0.2
        )
        assert frames[0, :95].min() > 0.9


def test_own_alpha_is_used_without_a_mask_link(monkeypatch):
    cutout = Image.new("RGBA", (80, 40), (0, 90, 0, 0))
    cutout.paste("red", (50, 10, 70, 30))
    file = save_photo("cutout.png", cutout)
    _, _, frames, report = PhotoNode.execute(file).args
    assert "at 0.75, 0.50" in report
    assert frames[0, 0, 0].tolist() == [1, 1, 1]
    image, _ = link_to_load_image(monkeypatch, ViewNode, file, "images")
    assert ViewNode.execute(image)[0].frames[0, 0, 0, 3] == 0
    link_to_load_image(monkeypatch, PrepareSubject, file, "images")
    assert PrepareSubject.execute(image, 32, 32)[1][0, 16, 16].tolist() == pytest.approx(
        [1, 0, 0], abs=1e-3
    )


@pytest.mark.parametrize("is_linked", [False, True])
def test_product_trimmed_to_its_bounds_is_not_erased(monkeypatch, is_linked):
    product = Image.new("RGBA", (40, 60), "red")
    for corner in ((0, 0), (34, 0)):
        product.paste(Image.new("RGBA", (6, 6), (9, 9, 9, 0)), corner)
    file = save_photo("trimmed.png", product)
    image, mask = link_to_load_image(monkeypatch, PrepareSubject, file, *["mask"] * is_linked)
    framed = PrepareSubject.execute(image, 32, 32, mask=mask)[1]
    assert framed[0, 16, 16].tolist() == pytest.approx([1, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("inputs", "expected_message"),
    [
        ({"mask": torch.zeros_like(BALL_MASK), "mask_marks": "subject"}, "marks no subject"),
        ({"mask": torch.zeros_like(BALL_MASK)}, "marks no subject"),
        ({"mask": torch.ones_like(BALL_MASK)}, "marks no subject"),
        ({"mask": 1 - GEOMETRY["mask"].float(), "mask_marks": "subject"}, "only the sky"),
        ({"subject_x": 0.5, "subject_y": 0.01}, "subject_y=0.01 is on the sky"),
        ({"subject_x": 0.5, "subject_y": 0.01, "depth": DISPARITY}, "is on the sky"),
        ({"subject_x": 0.5}, "must both be"),
        ({"subject_x": 0.1, "subject_y": 0.5, "mask": BALL_MASK}, "outside the subject's mask"),
        ({"depth": DISPARITY[:, :100]}, "240x100 for 1 images of 240x160"),
        ({"depth": DISPARITY * torch.nan}, "NaN"),
        ({"depth": {"depth": GEOMETRY["depth"]}}, "infinity"),
        ({"file": "photo.png"}, "leave file blank"),
        ({"image": None}, "no photo"),
        ({"image": None, "file": "../main.py"}, "not in ComfyUI's input directory"),
    ],
)
def test_bad_input_is_rejected_by_name(inputs, expected_message):
    with pytest.raises((CameraError, ShotError), match=expected_message):
        PhotoNode.execute(**{"image": IMAGE, "depth": GEOMETRY} | inputs)


def test_view_depth_is_in_the_units_of_its_cameras():
    camera = PhotoNode.execute(image=IMAGE, mask=BALL_MASK, depth=GEOMETRY)[1]
    meters = GEOMETRY["depth"].nan_to_num(posinf=0)
    centimeters = ViewNode.execute(IMAGE, cameras=camera.scale(100), depth=GEOMETRY)[0].depth
    assert_close(centimeters, meters * 100)
    relative = ViewNode.execute(IMAGE, cameras=orbit(1, size=(WIDTH, HEIGHT)), depth=DISPARITY)[0]
    assert relative.depth[0, HEIGHT // 2, WIDTH // 2] == pytest.approx(4, rel=0.05)
    contradictory = camera.scale(100).with_subject_distance(2.5, Origin.SPECIFIED)
    with pytest.raises(CameraError, match=r"subject_distance=2\.5, but depth"):
        ViewNode.execute(IMAGE, cameras=contradictory, depth=GEOMETRY)


def test_multiview_depth_orbits_the_convergence_point_and_follows_rescaled_cameras():
    cameras = orbit(3, size=(WIDTH, HEIGHT), radius=2, sweep=60)
    geometry = {
        "image": IMAGE.expand(3, -1, -1, -1),
        "depth": torch.full((3, HEIGHT, WIDTH), 7.4),
        "extrinsics": cameras.c2w.inverse()[None, :, :3],
        "intrinsics": intrinsics_to_matrices(cameras.intrinsics)[None],
    }
    estimated, images = CamerasFromDepth.execute(geometry).args
    assert estimated.subject_distance == pytest.approx(2)
    view = ViewNode.execute(images, "clip", cameras=estimated.scale(10), depth=geometry)[0]
    assert_close(view.depth, geometry["depth"] * 10)
