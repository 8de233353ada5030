"""The bundled demo models, their input images and their recipes."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from wanview.camera import load, orbit
from wanview.cli import main
from wanview.demo import models
from wanview.model_loaders import load_adapter, load_model
from wanview.models import ModelError, Prompt, Shot, View, prepare_shot
from wanview.sampling import render
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.evaluation.metrics import compute_psnr
from wanview.training.recipe_reader import read_recipe

DEMO_DIRECTORY = Path(models.__file__).parent
HELD_OUT_SCENES = ProceduralDataset(0, held_out=True, kinds=models.SHAPE_KINDS)
DEMO_SCENE_INDEX = 266  # the scene in demo/photos


@pytest.fixture(scope="module")
def demo_view():
    """The three demo images, with their cameras."""
    directory = DEMO_DIRECTORY / "photos"
    cameras = load(directory)
    pixels = np.stack([np.array(Image.open(directory / name)) for name in cameras.names])
    return View(torch.from_numpy(pixels) / 255, cameras)


def render_frames(model_name, shot):
    base_path, adapter_path = models.files(model_name)
    model = load_model(base_path, load_adapter(adapter_path))
    prompt = Prompt(models.text(model.config))
    return render(model, prepare_shot(model.family, shot), models.codec(), prompt).frames


def render_ground_truth(cameras):
    return HELD_OUT_SCENES.render_scene(DEMO_SCENE_INDEX, cameras).rgb


def measure_psnr(frames, cameras):
    """Return the mean PSNR of `frames` against the demo scene as seen from `cameras`."""
    return float(compute_psnr(frames, render_ground_truth(cameras)).mean())


def test_models_exceed_baselines_on_held_out_scenes(capsys, tmp_path):
    sheet_path = tmp_path / "sheet.png"
    assert main(["eval", "demo", "--seed=7", "--scenes=6", f"--sheet={sheet_path}"]) == 0
    report = json.loads(capsys.readouterr().out.splitlines()[-1])
    for model_name, margin_db in (("orbit", 2), ("omni", 3)):
        scores = report[model_name]
        assert scores["psnr"] > scores["wrong_camera_psnr"] + margin_db
        assert scores["psnr"] > scores["copy_reference_psnr"] + margin_db
        assert scores["psnr"] > scores["one_reference_psnr"]
    assert report["orbit"]["normal_error_deg"] < 30
    assert Image.open(sheet_path).width == 9 * 64


def test_four_window_shot_loses_under_1_db_and_has_smooth_seams(capsys):
    assert main(["eval", "long", "--seed=7", "--scenes=4"]) == 0
    report = json.loads(capsys.readouterr().out.splitlines()[-1])
    for model_name in models.MODEL_NAMES:
        scores = report[model_name]
        assert scores["long_psnr"] > scores["single_window_psnr"] - 1
        assert scores["join_change"] <= 1.5


@pytest.mark.parametrize("model_name", models.MODEL_NAMES)
@pytest.mark.parametrize("sweep", [360, -360])
def test_single_image_orbit_follows_camera_direction(demo_view, model_name, sweep):
    cameras = orbit(33, size=(64, 64), sweep=sweep)
    opposite_cameras = orbit(33, size=(64, 64), sweep=-sweep)
    frames = render_frames(model_name, Shot(cameras, (View(demo_view.frames[:1]),)))
    assert measure_psnr(frames, cameras) > measure_psnr(frames, opposite_cameras) + 2


@pytest.mark.parametrize("model_name", models.MODEL_NAMES)
def test_novel_view_from_three_images_exceeds_best_input(demo_view, model_name):
    camera = orbit(1, size=(64, 64), azimuth=60, elevation=20)
    input_images = render_ground_truth(demo_view.cameras.fit((64, 64)))
    best_input_psnr = max(measure_psnr(image[None], camera) for image in input_images)
    frames = render_frames(model_name, Shot(camera, (demo_view,), stills=True))
    assert measure_psnr(frames, camera) > best_input_psnr + 3


def test_demo_images_match_held_out_scene_and_orbit_poses(demo_view):
    assert measure_psnr(demo_view.frames, demo_view.cameras) > 50
    torch.testing.assert_close(demo_view.cameras.c2w, orbit(33).c2w[[0, 11, 22]])


@pytest.mark.parametrize("model_name", models.MODEL_NAMES)
def test_recipe_matches_model_and_excludes_held_out_scenes(model_name):
    recipe = read_recipe(DEMO_DIRECTORY / "recipes" / f"{model_name}.toml")
    _, adapter_path = models.files(model_name)
    adapter = load_adapter(adapter_path)
    assert recipe.model.build_family() == adapter.family
    assert recipe.model.scratch == adapter.base
    datasets = [source.procedural for source in recipe.data.values()]
    assert {(item.held_out, item.kinds) for item in datasets} == {(False, models.SHAPE_KINDS)}


def test_weights_total_at_most_20_megabytes():
    assert sum(path.stat().st_size for path in (DEMO_DIRECTORY / "weights").iterdir()) <= 20_000_000


def test_unknown_model_name_is_rejected():
    with pytest.raises(ModelError, match="orbit or omni"):
        models.files("wan")
