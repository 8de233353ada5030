"""Each input of the move and operator nodes changes the output, or is refused."""

import inspect

import pytest
import torch
from comfy_api.latest import io
from torch.testing import assert_close

from support.node_inputs import flatten_cameras, get_widget_default, list_widget_alternatives
from wanview.camera import CameraError, Fact, Origin, move, orbit
from wanview.camera.operators import layer
from wanview.camera.presets import MOVE_PRESETS
from wanview.models import Shot, ShotError, View
from wanview.models.resolution.resolver import resolve_shot
from wanview.nodes.camera import moves, operators
from wanview.nodes.camera.moves import Move, Orbit
from wanview.nodes.camera.operators import Chain, Layer

NODES = [
    node
    for module in (moves, operators)
    for _, node in inspect.getmembers(module, inspect.isclass)
    if issubclass(node, io.ComfyNode)
]
SHAKY_SPIRAL = layer(move("spiral", 17, degrees=70, ease="in"), move("handheld", degrees=2))
PATH = SHAKY_SPIRAL.transform(orbit(1, azimuth=33).c2w[0])  # the subject is not at the origin
OTHER_PATH = move("truck", 9, focal_length=30)
START = orbit(1, 7.0, size=(300, 400), elevation=20, focal_length=28)


def get_default(widget, preset="arc"):
    if isinstance(widget, io.DynamicCombo.Input):
        (option,) = (option for option in widget.options if option.key == preset)
        return {widget.id: preset} | {child.id: child.default for child in option.inputs}
    if isinstance(widget, io.Autogrow.Input):
        return {"move0": PATH, "move1": PATH}
    if isinstance(widget, io.WidgetInput):
        return get_widget_default(widget)
    return None if widget.optional else PATH


def list_alternatives(widget, value):
    """Return valid values of `widget` other than `value`."""
    if isinstance(widget, io.DynamicCombo.Input):
        (option,) = (option for option in widget.options if option.key == value[widget.id])
        return [get_default(widget, other.key) for other in widget.options if other != option] + [
            value | {child.id: alternative}
            for child in option.inputs
            for alternative in list_alternatives(child, child.default)
        ]
    if isinstance(widget, io.Autogrow.Input):
        return [value | {name: OTHER_PATH} for name in [*value, "move2"]]
    if isinstance(widget, io.String.Input):
        return ["1-3"]
    if isinstance(widget, io.WidgetInput):
        return list_widget_alternatives(widget, value)
    return [OTHER_PATH]


def get_defaults(node, preset="arc"):
    return {widget.id: get_default(widget, preset) for widget in node.define_schema().inputs}


def run_node(node, **inputs):
    return node.execute(**get_defaults(node) | inputs)[0]


CASES = {node.__name__: (node, {}) for node in NODES}
CASES |= {f"{node.__name__} with start": (node, {"start": START}) for node in (Move, Orbit)}
CASES |= {name: (Move, get_defaults(Move, name) | {"frames": 9}) for name in MOVE_PRESETS}


@pytest.mark.parametrize("case", CASES)
def test_each_input_changes_output_or_is_refused(case):
    node, overrides = CASES[case]
    inputs = get_defaults(node) | overrides
    baseline = flatten_cameras(run_node(node, **inputs))
    for widget in node.define_schema().inputs:
        for value in list_alternatives(widget, inputs[widget.id]):
            try:
                actual = flatten_cameras(run_node(node, **inputs | {widget.id: value}))
            except CameraError as error:
                is_handled = widget.id in str(error)
            else:
                is_handled = actual.shape != baseline.shape or not actual.allclose(baseline)
            assert is_handled, f"{widget.id}={value}"


@pytest.mark.parametrize("node", [Move, Orbit])
def test_defaults_follow_input(node):
    scene = run_node(node).scene
    origins = {scene.size_origin, scene.length_origin, scene.lens_origin, scene.distance_origin}
    assert origins | {scene.frame_rate.origin} == {Origin.DEFAULT}

    track = START[[0] * 120].with_fps(23.976, Origin.READ).with_scene(size_origin=Origin.READ)
    cameras = run_node(node, start=track)
    assert (cameras.size, len(cameras), cameras.scene.size_origin) == ((300, 400), 120, Origin.READ)
    assert cameras.scene.frame_rate == track.scene.frame_rate
    assert_close(cameras.intrinsics, track.intrinsics)
    assert len(run_node(node, start=track[:3])) == 81


@pytest.mark.parametrize("node", [Move, Orbit])
def test_widget_defaults_of_saved_workflows_are_accepted_with_start(node):
    saved = {"width": 832, "height": 480, "frames": 81, "fps": 16, "focal_length": 50}
    cameras = run_node(node, start=START, **saved)
    assert (cameras.size, cameras.scene.size_origin) == ((832, 480), Origin.SPECIFIED)
    assert cameras.distance_fact == Fact(7, Origin.ESTIMATED)


def test_radius_replaces_estimate_and_conflicts_with_specified_distance():
    assert run_node(Orbit, start=START, radius=2).distance_fact == Fact(2, Origin.SPECIFIED)
    with pytest.raises(CameraError, match="subject distance differently"):
        run_node(Orbit, start=START.with_subject_distance(3, Origin.SPECIFIED), radius=2)


def test_chain_refuses_elevation_that_it_would_discard():
    raised_orbit = run_node(Orbit, elevation=30)
    assert len(Chain.execute({"move0": move("crane", degrees=30), "move1": raised_orbit})[0]) == 161
    with pytest.raises(CameraError, match="elevation=30"):
        Chain.execute({"move0": move("dolly"), "move1": raised_orbit})


INHERITED_INPUTS = [
    {"width": 64, "height": 64},
    {"focal_length": 35},
    {"radius": 2},
    {"azimuth": 30},
    {"pivot_z": 1},
]


@pytest.mark.parametrize("inputs", INHERITED_INPUTS)
def test_chain_and_layer_refuse_inherited_inputs_that_differ(inputs):
    first = run_node(Orbit, frames=5, sweep=40)
    second = run_node(Orbit, frames=5, sweep=0, **inputs)
    with pytest.raises(CameraError, match=f"{next(iter(inputs))}.* no effect on move 1"):
        Chain.execute({"move0": first, "move1": second})
    with pytest.raises(CameraError, match=f"{next(iter(inputs))}.* no effect on the move in over"):
        Layer.execute(first, second)
    released_defaults = run_node(Orbit, width=832, height=480, frames=5, fps=16, focal_length=50)
    assert (
        len(Chain.execute({"move0": second, "move1": second, "move2": released_defaults})[0]) == 13
    )


@pytest.mark.parametrize("name", ["radius", "azimuth", "pivot_x", "pivot_y", "pivot_z"])
def test_placement_is_refused_with_an_unposed_photo_only(name):
    target = run_node(Orbit, width=16, height=16, frames=5, **{name: 2})
    photo = torch.zeros(1, 16, 16, 3)
    with pytest.raises(ShotError, match=f"{name}=2 has no effect"):
        resolve_shot(Shot(target, (View(photo),)))
    shot = resolve_shot(Shot(target, (View(photo, orbit(1, size=(16, 16))),)))
    assert not shot.target.c2w[0].allclose(shot.reference_camera.c2w[0])


def test_radius_scales_an_unposed_shot_that_overrides_subject_distance():
    target = run_node(Orbit, width=16, height=16, frames=5, radius=2)
    shot = resolve_shot(Shot(target, (View(torch.zeros(1, 16, 16, 3)),), subject_distance=8))
    assert (shot.subject_distance, float(shot.target.positions[0].norm())) == (8, 2)


def test_server_runs_chain_without_first_move(server):
    inputs = {name: value for name, value in get_defaults(Orbit).items() if value is not None}
    preview = {"cameras": ["1", 0], "resolution": 64, "kind": "clip", "subject_distance": 0}
    workflow = {
        "0": {"class_type": "WanViewOrbit", "inputs": inputs | {"frames": 3}},
        "1": {"class_type": "WanViewChain", "inputs": {"moves.move1": ["0", 0]}},
        "2": {"class_type": "WanViewPreviewCameras", "inputs": preview},
    }
    assert server.run_workflow(workflow)["2"]["images"]
