"""Killed, resumed, forked and multi-rank runs, and protection of existing directories."""

import json
import shutil
from itertools import count

import pytest
import torch
import torch.distributed.checkpoint as dcp
from filelock import FileLock

from support.tiny_models import compute_relative_error
from support.training_runs import (
    load_adapter_vector,
    make_recipe,
    read_scalars,
    save_base,
    save_codec,
    train_on_ranks,
    train_until_killed,
)
from wanview.model_loaders import load_adapter
from wanview.training.checkpointing.manager import list_checkpoints
from wanview.training.errors import TrainingError
from wanview.training.trainer import Trainer, run_training


@pytest.fixture
def finished_run(tmp_path):
    """The directory of a four-step run with checkpoints at steps 2 and 4."""
    run_training(make_recipe(tmp_path, checkpoints={"every": 2}), tmp_path / "run")
    return tmp_path / "run"


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def truncate_run(run_directory, steps):
    """Delete what a finished run saved after `steps`, as if it had been interrupted."""
    for checkpoint in list_checkpoints(run_directory):
        if int(checkpoint.name) > steps:
            shutil.rmtree(checkpoint)
    (run_directory / "adapter.safetensors").unlink()


def test_run_killed_before_any_write_resumes_to_identical_weights(tmp_path):
    recipe = make_recipe(
        tmp_path,
        optimiser={"batch": 1, "ema": 0.9, "warmup": 1, "decay": "cosine"},
        checkpoints={"every": 2, "keep": 1},
        machine={"checkpointing": "off"},
    )
    reference = tmp_path / "reference"
    run_training(recipe, reference)
    surviving_steps = set()
    for write_index in count():
        run = tmp_path / str(write_index)
        if not train_until_killed(write_index, recipe, run):
            break
        surviving_steps.add(tuple(int(checkpoint.name) for checkpoint in list_checkpoints(run)))
        run_training(recipe, run, resume=True)
        assert torch.equal(load_adapter_vector(run), load_adapter_vector(reference)), write_index
        assert read_scalars(run) == read_scalars(reference), write_index
    assert surviving_steps == {(), (2,), (2, 4), (4,)}


def test_streamed_run_with_echoing_and_muon_resumes_exactly(tmp_path):
    recipe = make_recipe(
        tmp_path,
        "orbit_nvs",
        stages=[{"steps": 5}, {"steps": 4, "pixel_loss": 1.0, "pixel_examples": 1}],
        feed={"stream": True, "reuse": 2},
        optimiser={"micro_batch": 2, "algorithm": "muon"},
        checkpoints={"every": 3, "keep": 3},
    )
    run = tmp_path / "run"
    run_training(recipe, run)
    expected = load_adapter_vector(run)
    truncate_run(run, steps=3)
    machine = recipe.machine.model_copy(update={"workers": 1})
    run_training(recipe.model_copy(update={"machine": machine}), run, resume=True)
    assert torch.equal(load_adapter_vector(run), expected)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("family_name", "overrides"),
    [
        ("omni_view", {"optimiser": {"ema": 0.5}, "validation": {"every": 2, "steps": 2}}),
        (
            "orbit_nvs",
            {
                "model": {"mode": "lora", "lora_rank": 3},
                "machine": {"fp8": True},
                "stages": [{"steps": 3}, {"steps": 1}],
            },
        ),
    ],
)
def test_fsdp_matches_single_process_and_resumes_at_any_world_size(
    tmp_path, family_name, overrides
):
    overrides = overrides | {"optimiser": {"batch": 6, **overrides.get("optimiser", {})}}
    recipe = make_recipe(tmp_path, family_name, checkpoints={"every": 2}, **overrides)
    single_run = tmp_path / "single"
    sharded_run = tmp_path / "sharded"
    assert train_on_ranks(2, recipe, sharded_run) == [0, 0]  # first, so that ranks fill the cache
    run_training(recipe, single_run)
    expected = load_adapter_vector(single_run)
    tags = ["loss/latent", "gradient_norm"]
    if "validation" in overrides:
        tags.append("validation/psnr")
    for tag in tags:
        expected_scalars = read_scalars(single_run, tag)
        assert read_scalars(sharded_run, tag) == pytest.approx(expected_scalars, rel=1e-4)
    assert compute_relative_error(load_adapter_vector(sharded_run), expected) < 1e-4

    truncate_run(single_run, steps=2)
    truncate_run(sharded_run, steps=2)
    resume = True
    assert train_on_ranks(3, recipe, single_run, resume) == [0, 0, 0]
    run_training(recipe, sharded_run, resume)
    assert compute_relative_error(load_adapter_vector(single_run), expected) < 1e-4
    assert compute_relative_error(load_adapter_vector(sharded_run), expected) < 1e-4
    halfway_weights = load_adapter_vector(single_run / "checkpoints" / "00000002")
    assert compute_relative_error(halfway_weights, expected) > 1e-3


def test_fsdp_in_bf16_matches_single_process_losses(tmp_path):
    recipe = make_recipe(tmp_path, "fun_camera", machine={"precision": "bf16"})
    run_training(recipe, tmp_path / "single")
    assert train_on_ranks(2, recipe, tmp_path / "sharded") == [0, 0]
    expected = read_scalars(tmp_path / "single")
    assert read_scalars(tmp_path / "sharded") == pytest.approx(expected, rel=1e-2)


def test_error_on_main_process_stops_every_rank(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "notes.txt").write_text("unrelated")
    assert train_on_ranks(2, make_recipe(tmp_path), tmp_path / "run") == [1, 1]


def test_existing_directory_is_never_overwritten(tmp_path, finished_run):
    original_files = read_all_files(finished_run)
    recipe = make_recipe(tmp_path)
    with pytest.raises(TrainingError, match=r"already holds a run.*--resume"):
        run_training(recipe, finished_run)
    changed_recipe = make_recipe(tmp_path, optimiser={"learning_rate": 0.1})
    with pytest.raises(TrainingError, match=r"optimiser\.learning_rate changed.*--from"):
        run_training(changed_recipe, finished_run, resume=True)
    with (
        FileLock(finished_run / ".wanview-run" / "lock"),
        pytest.raises(TrainingError, match="Another process"),
    ):
        run_training(recipe, finished_run, resume=True)
    assert read_all_files(finished_run) == original_files
    with pytest.raises(TrainingError, match="is not a training run"):
        run_training(recipe, tmp_path, resume=True)


def test_resume_accepts_moved_file_but_rejects_changed_contents(tmp_path, finished_run):
    moved_base = shutil.copy(tmp_path / "omni_view.safetensors", tmp_path / "moved.safetensors")
    run_training(make_recipe(tmp_path, model={"base": moved_base}), finished_run, resume=True)
    save_codec(tmp_path, seed=1)
    with pytest.raises(TrainingError, match="the data or an encoder changed"):
        run_training(make_recipe(tmp_path), finished_run, resume=True)
    save_base(tmp_path, "omni_view", seed=1)
    with pytest.raises(TrainingError, match="another model: the base checkpoint changed"):
        run_training(make_recipe(tmp_path), finished_run, resume=True)


def test_fork_continues_from_checkpoint_without_modifying_origin(tmp_path, finished_run):
    original_files = read_all_files(finished_run)
    halfway_checkpoint = finished_run / "checkpoints" / "00000002"
    run_training(make_recipe(tmp_path), tmp_path / "same", origin=halfway_checkpoint)
    assert torch.equal(load_adapter_vector(tmp_path / "same"), load_adapter_vector(finished_run))

    longer_recipe = make_recipe(
        tmp_path, stages=[{"steps": 4}, {"steps": 2, "pixel_loss": 1}], flow={"shift": 2}
    )
    fork = tmp_path / "longer"
    run_training(longer_recipe, fork, origin=finished_run)
    assert list(read_scalars(fork)) == [5, 6]
    assert read_all_files(finished_run) == original_files

    expected = load_adapter_vector(fork)
    truncate_run(fork, steps=5)
    run_training(longer_recipe, fork, resume=True)  # without `origin`
    assert torch.equal(load_adapter_vector(fork), expected)


def test_fork_rejects_exhausted_schedule_and_different_model(tmp_path, finished_run):
    with pytest.raises(TrainingError, match="has taken 4 steps"):
        run_training(make_recipe(tmp_path), tmp_path / "exhausted", origin=finished_run)
    other_model = make_recipe(tmp_path, model={"mode": "adapters"})
    with pytest.raises(TrainingError, match=r"another model: model\.mode"):
        run_training(other_model, tmp_path / "other", origin=finished_run)


def test_newer_or_corrupt_checkpoint_error_names_it(tmp_path, finished_run):
    recipe = make_recipe(tmp_path)
    checkpoint = list_checkpoints(finished_run)[-1]
    manifest_path = checkpoint / "checkpoint.json"
    manifest = json.loads(manifest_path.read_text())
    assert (manifest["version"], manifest["steps"]) == (2, 4)
    stored_keys = set(dcp.FileSystemReader(checkpoint).read_metadata().state_dict_metadata)
    prefixes = ("weight", "exp_avg", "exp_avg_sq")
    assert {f"{prefix}/wan.head.modulation" for prefix in prefixes} < stored_keys

    shard_path = next(checkpoint.glob("*.distcp"))
    shard_path.write_bytes(shard_path.read_bytes()[:1000])
    with pytest.raises(TrainingError, match=r"(?s)Cannot read .*00000004.*Delete it"):
        run_training(recipe, finished_run, resume=True)
    manifest_path.write_text(json.dumps({"version": 3}))
    with pytest.raises(TrainingError, match="format version 3, from a newer WanView"):
        run_training(recipe, finished_run, resume=True)
    manifest_path.write_text("{")
    with pytest.raises(TrainingError, match="00000004 is corrupt"):
        run_training(recipe, finished_run, resume=True)

    expected = load_adapter_vector(finished_run)
    shutil.rmtree(checkpoint)
    run_training(recipe, finished_run, resume=True)
    assert torch.equal(load_adapter_vector(finished_run), expected)


def test_non_finite_loss_stops_run_and_preserves_last_checkpoint(tmp_path, monkeypatch):
    recipe = make_recipe(tmp_path, checkpoints={"every": 2, "keep": 1})
    run = tmp_path / "run"
    run_training(recipe, tmp_path / "reference")
    original_train_step = Trainer.train_step

    def train_step_with_nan(self, step, batches):
        if step == 2:
            batches[1].latents[0, 0, 0, 0, 0] = torch.nan
        return original_train_step(self, step, batches)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train_step", train_step_with_nan)
        with pytest.raises(TrainingError, match="not finite at step 3"):
            run_training(recipe, run)
    (checkpoint,) = list_checkpoints(run)
    assert checkpoint.name == "00000002"
    assert load_adapter(checkpoint / "adapter.safetensors")
    assert not (run / "adapter.safetensors").exists()
    run_training(recipe, run, resume=True)
    assert torch.equal(load_adapter_vector(run), load_adapter_vector(tmp_path / "reference"))
