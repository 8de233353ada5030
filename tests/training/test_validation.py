"""Held-out scenes, validation baselines, new examples at every step, and copied datasets."""

import shutil

import pytest
import torch

from support.training_runs import SIZE, load_adapter_vector, make_recipe, read_scalars
from wanview.training.checkpointing.manager import list_checkpoints, read_checkpoint_manifest
from wanview.training.data.dataset import write_scene
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.dataloading.buckets import SkippedScenes, build_buckets
from wanview.training.dataloading.sources import split_sources
from wanview.training.errors import TrainingError
from wanview.training.model import TrainingModel
from wanview.training.trainer import run_training

SCENES = ProceduralDataset(count=30, size=SIZE, frames=5, clips=1)
VALIDATION = {"examples": 1, "steps": 2}


def write_dataset(directory, indices=range(5)):
    for index in indices:
        write_scene(directory, SCENES[index])
    return directory


def make_dataset_recipe(directory, dataset_name="data", **overrides):
    data = {"shapes": {"procedural": None, "path": directory / dataset_name}}
    tables = {"data": data, "stages": [{"steps": 2}]}
    return make_recipe(directory, "orbit_nvs", **tables | overrides)


def list_scene_names(bucket):
    return {scene.name for scene in bucket.scenes}


def test_no_option_trains_on_held_out_scenes(tmp_path):
    write_dataset(tmp_path / "data")
    recipe = make_dataset_recipe(tmp_path, validation=VALIDATION)
    training, validation = build_buckets(recipe, recipe.model.build_family())
    assert (len(training.scenes), len(validation.scenes)) == (4, 1)
    assert list_scene_names(training).isdisjoint(list_scene_names(validation))
    renamed = {"shapes": None, "other": {"path": tmp_path / "data"}}
    for overrides in ({}, {"seed": 7}, {"validation": {"examples": 9}}, {"data": renamed}):
        other = make_dataset_recipe(tmp_path, **overrides)
        bucket = build_buckets(other, other.model.build_family())[0]
        assert list_scene_names(bucket) == list_scene_names(training)


@pytest.mark.parametrize("is_evaluation_split", [False, True])
def test_procedural_validation_scenes_differ_from_training_scenes(tmp_path, is_evaluation_split):
    data = {"shapes": {"procedural": {"held_out": is_evaluation_split}}}
    recipe = make_recipe(tmp_path, "orbit_nvs", data=data, validation=VALIDATION)
    training, validation = build_buckets(recipe, recipe.model.build_family())
    assert list_scene_names(training).isdisjoint(list_scene_names(validation))


def test_fork_keeps_held_out_scenes_when_dataset_grows(tmp_path):
    write_dataset(tmp_path / "data")
    run_training(make_dataset_recipe(tmp_path), tmp_path / "run")
    write_dataset(tmp_path / "data", range(5, 30))
    longer = make_dataset_recipe(tmp_path, stages=[{"steps": 3}])
    run_training(longer, tmp_path / "fork", origin=tmp_path / "run")
    original, forked = (
        read_checkpoint_manifest(list_checkpoints(tmp_path / name)[-1]).held_out
        for name in ("run", "fork")
    )
    assert forked == original != split_sources(longer).record


def test_fork_rejects_training_on_held_out_source(tmp_path):
    data = {"test": {"procedural": {"seed": 1, "size": SIZE, "frames": 5}}}
    validation = VALIDATION | {"data": "test"}
    recipe = make_recipe(tmp_path, "orbit_nvs", data=data, validation=validation)
    run_training(recipe, tmp_path / "run")
    longer = make_recipe(tmp_path, "orbit_nvs", data=data, stages=[{"steps": 5}])
    with pytest.raises(TrainingError, match=r"holds out data\.test"):
        run_training(longer, tmp_path / "fork", origin=tmp_path / "run")


def test_validation_logs_baselines_from_step_0(tmp_path, capsys):
    tasks = {"orbit": {"references": 1}}
    recipe = make_recipe(tmp_path, "orbit_nvs", tasks=tasks, validation=VALIDATION)
    run = tmp_path / "run"
    run_training(recipe, run)
    psnr, wrong_camera, copied = (
        read_scalars(run, f"validation/{key}psnr")
        for key in ("", "wrong_camera_", "copy_reference_")
    )
    assert psnr[0] == wrong_camera[0]  # the camera layers start at zero
    assert psnr[4] != wrong_camera[4]
    bucket = build_buckets(recipe, recipe.model.build_family())[-1]
    ((scene, selection),) = bucket.select_examples(0, SkippedScenes())
    frames = scene.clips[selection.target[0][0]].read([index for _, index in selection.target]).rgb
    expected = float(-10 * (frames[1:] - frames[0]).square().mean((1, 2, 3)).log10().mean())
    assert copied == pytest.approx({0: expected, 4: expected}, abs=1e-3)
    assert f"step 0 on held-out scenes: PSNR {psnr[0]:.2f} dB, wrong" in capsys.readouterr().err


@pytest.mark.parametrize("expert", ["high", "low"])
def test_expert_is_validated_only_on_its_timesteps(tmp_path, monkeypatch, expert):
    timesteps = []
    forward = TrainingModel.forward

    def record_timestep(self, noisy, timestep, *arguments):
        timesteps.append(float(timestep))
        return forward(self, noisy, timestep, *arguments)

    monkeypatch.setattr(TrainingModel, "forward", record_timestep)
    overrides = {"flow": {"expert": expert}, "validation": {"examples": 1, "steps": 4}}
    recipe = make_recipe(tmp_path, "fun_camera_22", stages=[{"steps": 1}], **overrides)
    run_training(recipe, tmp_path / "run")
    assert {timestep >= 900 for timestep in timesteps} == {expert == "high"}


def test_dataset_too_small_to_split_is_not_reported_as_held_out(tmp_path, capsys):
    write_dataset(tmp_path / "data", range(2))
    run_training(make_dataset_recipe(tmp_path, validation=VALIDATION), tmp_path / "run")
    assert "on training scenes" in capsys.readouterr().err
    assert list(read_scalars(tmp_path / "run", "training_scenes/psnr")) == [0, 2]


def test_every_example_of_a_run_is_new(tmp_path):
    data = {"shapes": {"procedural": {"count": 1, "frames": 33}}}
    recipe = make_recipe(tmp_path, "orbit_nvs", data=data, stages=[{"steps": 6}])
    run_training(recipe, tmp_path / "run")
    assert len(list(recipe.machine.cache.glob("*/*.safetensors"))) == 6 * recipe.optimiser.batch


def test_run_resumes_exactly_on_copied_dataset(tmp_path):
    write_dataset(tmp_path / "data")
    run = tmp_path / "run"
    run_training(make_dataset_recipe(tmp_path, checkpoints={"every": 1}), run)
    expected = load_adapter_vector(run)
    cache_files = set((tmp_path / "cache").glob("*/*.safetensors"))
    shutil.rmtree(list_checkpoints(run)[-1])
    shutil.copytree(tmp_path / "data", tmp_path / "copy", copy_function=shutil.copyfile)
    run_training(make_dataset_recipe(tmp_path, "copy"), run, resume=True)
    assert torch.equal(load_adapter_vector(run), expected)
    assert set((tmp_path / "cache").glob("*/*.safetensors")) == cache_files
