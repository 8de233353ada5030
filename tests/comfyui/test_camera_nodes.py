"""The Move, Orbit, operator, Edit Path and Preview Cameras nodes."""

import json
from dataclasses import replace

import av
import pytest
import torch
from torch.testing import assert_close

from support import comfyui
from support.graphs import load_as_patcher
from support.node_helpers import for_each_family
from support.tiny_models import FAMILIES, IMAGE_SIZE, make_random_images, make_shot, make_tiny_model
from wanview.camera import CameraError, load, operators, orbit
from wanview.camera.presets import move
from wanview.models import Shot, ShotError, View, prepare_shot
from wanview.nodes.camera.edit_path import EditPath
from wanview.nodes.camera.moves import Move, Orbit
from wanview.nodes.camera.preview import PreviewCameras

TEMP_DIRECTORY = comfyui.import_comfyui() / "temp"
WIDTH, HEIGHT = IMAGE_SIZE
WORLD_TRANSFORM = orbit(1, azimuth=33, elevation=51).c2w[0]
# An off-center principal point and non-square pixels, in a world whose z axis is not up.
VIEW_CAMERAS = (
    orbit(3, 7.0, size=(310, 190), elevation=20)
    .crop(9, 0, (300, 190))
    .resize((300, 200))
    .transform(WORLD_TRANSFORM)
)
POSED_VIEW = View(make_random_images(1, (300, 200)), VIEW_CAMERAS[0])


def run_edit_path(**inputs):
    """Return the output cameras, and the scene as the editor receives it through JSON."""
    output = EditPath.execute(**inputs)
    return output[0], json.loads(json.dumps(output.ui["wanview_scene"][0], allow_nan=False))


def make_operator_workflow():
    """Return a workflow that chains two moves, applies every operator and saves the result."""
    move_inputs = {"width": 96, "height": 64, "frames": 9, "fps": 16}
    move_inputs |= {"focal_length": 35, "elevation": 0, "subject_distance": 4}
    source_nodes = [
        ("Move", {"move": "dolly", "move.travel": 0.3, "ease": "out", **move_inputs}),
        ("Move", {"move": "pan", "move.degrees": 15, **move_inputs}),
        ("Chain", {"moves.move0": ["0", 0], "moves.move1": ["1", 0]}),
    ]
    size = {"width": 32, "height": 32}
    operator_nodes = [
        ("Layer", {"over": ["1", 0]}),
        ("Reverse", {}),
        ("Loop", {"mode": "there and back", "count": 2}),
        ("Select", {"select": "2-40", "step": 2}),
        ("Smooth", {"frames": 1.5}),
        ("LookAt", {"target": "point", "x": 0, "y": 1, "z": 2}),
        ("Rescale", {"amount": 0.5, "units": 2, "subject_distance": 0}),
        ("Resample", {"frames": 7, "keep": "duration", "even_speed": True, **size}),
        ("Retime", {"fps": 0, "freeze_at": 1, "freeze_frames": 2}),
        ("SaveCameras", {"filename_prefix": "operators", "format": "json", "upright": False}),
    ]
    workflow = {}
    for index, (name, inputs) in enumerate(source_nodes + operator_nodes):
        link = {"cameras": [str(index - 1), 0]} if index >= len(source_nodes) else {}
        workflow[str(index)] = {"class_type": f"WanView{name}", "inputs": inputs | link}
    return workflow


def test_workflow_of_every_operator_matches_python_api(server):
    server.run_workflow(make_operator_workflow())
    (saved_path,) = (server.base_directory / "output").glob("operators*")
    actual = load(saved_path)

    dolly = move("dolly", 9, (96, 64), travel=0.3, ease="out", focal_length=35)
    pan = move("pan", 9, (96, 64), degrees=15, focal_length=35)
    expected = operators.layer(operators.chain([dolly, pan]), pan)
    expected = operators.loop(operators.reverse(expected), 2)
    expected = operators.smooth(operators.select(expected, "2-40", 2), 1.5)
    expected = operators.look_at(expected, (0, 1, 2))
    expected = operators.rescale(expected, 0.5, 2).fit((32, 32))
    expected = operators.resample(expected, 7, keep_duration=True, even_speed=True)
    expected = operators.retime(expected, freeze_at=1, freeze_frames=2)
    for field in ("c2w", "intrinsics", "times", "subject_distance"):
        assert_close(getattr(actual, field), getattr(expected, field))


def test_zoom_from_start_camera_scales_only_focal_length():
    zoom = {"move": "zoom", "factor": 3}
    cameras = Move.execute(WIDTH, HEIGHT, move=zoom, frames=5, start=VIEW_CAMERAS)[0]
    prepare_shot(FAMILIES["fun"], Shot(cameras, (POSED_VIEW,)))  # raises if frame 0 differs
    ratios = cameras.intrinsics[-1] / cameras.intrinsics[0]
    assert_close(ratios, torch.tensor([3, 3, 1, 1], dtype=torch.float64))


def test_orbit_from_elevated_start_camera_keeps_elevation():
    cameras = Orbit.execute(width=300, height=200, frames=3, start=VIEW_CAMERAS)[0]
    assert_close(cameras.c2w, VIEW_CAMERAS.c2w)


def test_edit_path_with_blank_path_passes_cameras_through_and_fits_keyframes():
    incoming = operators.retime(move("spiral", 13, IMAGE_SIZE), 24, freeze_at=2, freeze_frames=3)
    incoming = incoming.transform(WORLD_TRANSFORM)
    unedited, scene = run_edit_path(cameras=incoming)
    keyframed, _ = run_edit_path(cameras=incoming, path=json.dumps(scene["start"]))
    assert torch.equal(unedited.c2w, incoming.c2w)
    assert_close(keyframed.c2w, incoming.c2w, atol=0.01, rtol=0)
    assert keyframed.size == IMAGE_SIZE
    assert keyframed.times.tolist() == incoming.times.tolist()
    assert scene["exact"]


def test_edit_path_widgets_override_incoming_format():
    cameras, scene = run_edit_path(cameras=orbit(9), width=64, height=32, frames=5, fps=8)
    assert (cameras.size, len(cameras), cameras.fps) == ((64, 32), 5, 8)
    assert scene["result"] == {"width": 64, "height": 32, "frames": 5, "fps": 8}


def test_edited_path_starts_at_view_camera():
    _, scene = run_edit_path(view=POSED_VIEW, width=WIDTH, height=HEIGHT)
    keyed_path = scene["start"]
    keyed_path["keys"][1] |= {"elevation": 40, "focal_length": 20}
    cameras, _ = run_edit_path(path=json.dumps(keyed_path), width=WIDTH, height=HEIGHT, frames=5)
    assert prepare_shot(FAMILIES["fun"], Shot(cameras, (POSED_VIEW,))).subject_distance == 7
    assert cameras.subject_distance == 7


def test_edit_path_exports_reference_image_and_depth():
    is_sky = torch.arange(48)[:, None].expand(1, 48, 48) < 12
    geometry = {"depth": torch.full((1, 48, 48), 3.0), "sky": is_sky.float()}
    image = torch.full((1, 96, 96, 3), 0.2)
    _, scene = run_edit_path(image=image, depth=geometry, width=64, height=64)
    data = bytearray((TEMP_DIRECTORY / scene["plate"]["file"]).read_bytes())
    assert scene["plate"]["size"] == [512, 512]
    assert list(data[:4]) == [51, 51, 51, 255]
    depth = torch.frombuffer(data, dtype=torch.float32, offset=len(data) // 2).reshape(512, 512)
    assert depth[[0, 256], 0].tolist() == [50, 1]


@pytest.mark.parametrize(
    ("inputs", "expected_message"),
    [
        ({"path": "{"}, "press Reset"),
        ({"width": 64}, "both width and height"),
        ({"cameras": orbit(5000)}, "Set frames"),
        ({"depth": make_random_images(1)}, "without its image"),
        ({"cameras": replace(move("dolly"), subject_distance=None)}, "subject_distance"),
    ],
)
def test_edit_path_rejects_invalid_inputs(inputs, expected_message):
    with pytest.raises(CameraError, match=expected_message):
        EditPath.execute(**inputs)


def test_preview_outputs_frames_overview_and_video():
    cameras = orbit(5, size=IMAGE_SIZE, fps=24)
    output = PreviewCameras.execute(cameras, resolution=96, image=torch.ones(1, 9, 9, 3))
    frames, overview, _, fps = output.args
    assert frames.shape == (5, 64, 96, 3)
    assert overview.shape == (1, 128, 192, 3)
    assert frames[0].min() == 1
    assert fps == pytest.approx(24)
    with av.open(str(TEMP_DIRECTORY / output.ui.values[0].filename)) as video:
        assert len(list(video.decode(video=0))) == 5


def test_default_path_and_its_preview_follow_size_length_and_rate_of_portrait_clip():
    view = View(make_random_images(7, (36, 64)), clip=True, fps=24)
    _, scene = run_edit_path(view=view)
    edited, _ = run_edit_path(view=view, path=json.dumps(scene["start"]))
    previewed = PreviewCameras.execute(run_edit_path()[0], 32, views={"view0": view})[2]
    for cameras in (edited, previewed):
        assert (cameras.size, len(cameras), cameras.frame_rate) == ((36, 64), 7, 24)


def test_preview_of_4k_cameras_is_reduced_and_can_be_cancelled():
    import comfy.model_management

    cameras = orbit(2, size=(3840, 2160))
    assert PreviewCameras.execute(cameras)[0].shape == (2, 288, 512, 3)
    comfy.model_management.interrupt_current_processing()
    with pytest.raises(comfy.model_management.InterruptProcessingException):
        PreviewCameras.execute(cameras)


def test_preview_with_model_shows_prepared_cameras_or_raises_family_error():
    family = FAMILIES["orbit"]
    target = orbit(4, 7.0, size=IMAGE_SIZE, azimuth=40, sweep=90).transform(WORLD_TRANSFORM)
    patcher = load_as_patcher(make_tiny_model(family))
    inputs = {"model": patcher, "views": {"view0": POSED_VIEW}, "resolution": 48}
    cameras = PreviewCameras.execute(target, kind="stills", subject_distance=5, **inputs)[2]
    shot = prepare_shot(family, Shot(target, (POSED_VIEW,), stills=True, subject_distance=5))
    assert torch.equal(cameras.c2w, shot.target.c2w[list(shot.output_indices)])
    assert len(cameras) == 4
    assert cameras.subject_distance == 5
    with pytest.raises(ShotError, match="no frame has the pose and lens of photo 0"):
        PreviewCameras.execute(target, **inputs)


@for_each_family
def test_preview_cameras_match_prepared_shot(family):
    shot = make_shot(family)
    views = {f"view{index}": view for index, view in enumerate(shot.views)}
    patcher = load_as_patcher(make_tiny_model(family))
    output = PreviewCameras.execute(shot.target, resolution=48, model=patcher, views=views)
    frames, _, cameras, _ = output.args
    prepared = prepare_shot(family, shot)
    assert_close(cameras.c2w, prepared.target.c2w[list(prepared.output_indices)])
    assert len(frames) == len(cameras)
    assert cameras.subject_distance == prepared.subject_distance
