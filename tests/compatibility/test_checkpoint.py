"""Training checkpoints and latent caches of format version 1, written by earlier releases."""

import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.distributed.checkpoint.format_utils import dcp_to_torch_save

from wanview.training.checkpointing.manager import list_checkpoints
from wanview.training.checkpointing.resume import find_resume_point
from wanview.training.recipe_reader import read_recipe
from wanview.training.trainer import run_training

SAMPLES = Path(__file__).with_name("samples")
STREAMED_RECIPE = SAMPLES / "checkpoint_v1.toml"
CACHED_RECIPE = SAMPLES / "cached_run_v1.toml"


def load_optimizer_state(checkpoint):
    dcp_to_torch_save(checkpoint, checkpoint.with_suffix(".pt"))
    return torch.load(checkpoint.with_suffix(".pt"))


def load_adapter_tensors(checkpoint):
    return load_file(checkpoint / "adapter.safetensors")


def get_modification_times(cache_directory):
    return {path: path.stat().st_mtime_ns for path in cache_directory.rglob("*.safetensors")}


def test_fork_from_version_1_checkpoint_restores_state_and_trains(tmp_path):
    origin = tmp_path / "origin"
    shutil.unpack_archive(STREAMED_RECIPE.with_suffix(".zip"), origin)
    # This raises if the recipe no longer flattens to the stored values.
    resume_point = find_resume_point(read_recipe(STREAMED_RECIPE), origin, origin=None)
    assert not resume_point.is_fork
    assert resume_point.manifest.steps == 2

    longer_recipe = read_recipe(STREAMED_RECIPE, ["stages=[{steps=3}]"])
    run_training(longer_recipe, tmp_path / "fork", origin=origin)

    restored, trained = list_checkpoints(tmp_path / "fork")
    stored_state = load_optimizer_state(resume_point.checkpoint)
    torch.testing.assert_close(load_optimizer_state(restored), stored_state, rtol=0, atol=0)
    stored_weights = load_adapter_tensors(resume_point.checkpoint)
    torch.testing.assert_close(load_adapter_tensors(restored), stored_weights, rtol=0, atol=0)
    trained_weights = load_adapter_tensors(trained)
    assert any(not torch.equal(trained_weights[key], stored_weights[key]) for key in stored_weights)


def test_version_1_cached_run_resumes_without_encoding(tmp_path):
    shutil.unpack_archive(CACHED_RECIPE.with_suffix(".zip"), tmp_path)
    cache_directory = tmp_path / "cache"
    modification_times = get_modification_times(cache_directory)
    recipe = read_recipe(CACHED_RECIPE, [f"machine.cache={cache_directory}"])

    adapter_path = run_training(recipe, tmp_path / "run", resume=True)

    assert len(modification_times) == 5
    assert get_modification_times(cache_directory) == modification_times
    expected = load_file(tmp_path / "expected.safetensors")
    torch.testing.assert_close(load_file(adapter_path), expected, rtol=0, atol=1e-5)
