"""The node list, every node's schema, and the nodes that supply images and cameras to a shot."""

import importlib
import inspect
import pkgutil

import nodes
import pytest
import torch
from comfy_api.latest import io
from PIL import Image
from torch.testing import assert_close

import wanview.nodes
from support import comfyui
from support.tiny_models import FAMILIES, IMAGE_SIZE, make_random_images
from wanview.camera import orbit
from wanview.models import Shot, ShotError, prepare_shot
from wanview.nodes import NODE_CLASSES
from wanview.nodes.camera.moves import Orbit
from wanview.nodes.shot.view import ViewNode

INPUT_DIRECTORY = comfyui.import_comfyui() / "input"


def test_node_list_holds_every_node_class_once():
    modules = pkgutil.walk_packages(wanview.nodes.__path__, prefix="wanview.nodes.")
    defined_classes = {
        member
        for module in modules
        for _, member in inspect.getmembers(importlib.import_module(module.name), inspect.isclass)
        if issubclass(member, io.ComfyNode) and member.__module__ == module.name
    }
    node_ids = {node_class.define_schema().node_id for node_class in NODE_CLASSES}
    assert set(NODE_CLASSES) == defined_classes
    assert len(node_ids) == len(NODE_CLASSES)


@pytest.mark.parametrize("node_class", NODE_CLASSES)
def test_schema_has_description_and_tooltip_for_every_input(node_class):
    schema = node_class.define_schema()
    assert schema.node_id.startswith("WanView")
    assert schema.description
    assert [node_input.id for node_input in schema.inputs if not node_input.tooltip] == []


@pytest.mark.parametrize(("mode", "color"), [("RGBA", (0, 0, 0, 51)), ("RGB", (204,) * 3)])
def test_view_composites_load_image_mask_over_white(mode, color):
    Image.new(mode, (101, 37), color).save(INPUT_DIRECTORY / "photo.png")
    image, mask = nodes.LoadImage().load_image("photo.png")
    view = ViewNode.execute(image, mask=mask)[0]
    shot = prepare_shot(FAMILIES["fun"], Shot(orbit(5, size=IMAGE_SIZE), (view,)))
    assert_close(shot.views[0].frames, torch.full((1, 32, 48, 3), 0.8))


def test_view_rejects_mask_of_another_size():
    with pytest.raises(ShotError, match="same size as the images"):
        ViewNode.execute(make_random_images(1), mask=torch.ones(1, 64, 64))


def test_orbit_with_start_camera_uses_its_subject_distance():
    start = orbit(6, 7.0, 20.0, (300, 200), elevation_cycles=1)[2]
    cameras = Orbit.execute(width=48, height=32, frames=8, start=start)[0]
    view = ViewNode.execute(make_random_images(1, (300, 200)), cameras=start)[0]
    assert prepare_shot(FAMILIES["fun"], Shot(cameras, (view,))).subject_distance == 7
    assert_close(cameras.positions.norm(dim=1), torch.full([8], 7.0, dtype=torch.float64))
