"""The dry run, the probe of later stages, and a full disk."""

import re

import pytest
import torch

from support.training_runs import load_adapter_vector, make_recipe
from wanview.training import losses, preflight, trainer
from wanview.training.checkpointing.manager import list_checkpoints
from wanview.training.dry_run import iterate_dry_run_report
from wanview.training.errors import TrainingError
from wanview.training.model import TrainingModel
from wanview.training.trainer import run_training

STAGES = [{"steps": 2}, {"steps": 1, "pixel_loss": 1}]


def list_cache_files(recipe):
    return list(recipe.machine.cache.glob("*/*.safetensors"))


def count_megabytes(paths):
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def test_dry_run_reports_every_stage_and_the_disk_use_of_the_real_run(tmp_path):
    recipe = make_recipe(
        tmp_path,
        "orbit_nvs",
        model={"settings": {"width": 64, "size": [80, 80]}},
        stages=STAGES,
        checkpoints={"keep": 1},
        validation={"examples": 1, "steps": 1},
    )
    run = tmp_path / "run"
    report = "\n".join(iterate_dry_run_report(recipe, run))
    assert re.search(r"(?s)Stage 1 \(2 x.*Stage 2 .*pixel loss.*Validation \(2 times", report)
    assert not run.exists()
    assert len(list_cache_files(recipe)) == 2  # one for training, and one for validation

    run_training(recipe, run)
    cache_size, checkpoints_size = map(float, re.findall(r"up to ([\d.]+) MB", report))
    assert cache_size == pytest.approx(count_megabytes(list_cache_files(recipe)), abs=0.06)
    assert checkpoints_size == pytest.approx(2 * count_megabytes(run.glob("checkpoints/*/*")), 0.1)


def test_later_stage_that_does_not_fit_stops_run_before_caching(tmp_path, monkeypatch):
    def raise_out_of_memory(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(losses, "decode_latents", raise_out_of_memory)
    recipe = make_recipe(tmp_path, "orbit_nvs", stages=STAGES)
    with pytest.raises(TrainingError, match=r"(?s)^Stage 2 does not fit.*pixel_loss") as error:
        run_training(recipe, tmp_path / "run")
    assert "fp8" not in str(error.value)  # the recipe's full fine-tune would reject it
    assert len(list_cache_files(recipe)) == 1


def test_probe_does_not_change_the_result(tmp_path, monkeypatch):
    recipe = make_recipe(tmp_path, "orbit_nvs", stages=STAGES)
    run_training(recipe, tmp_path / "probed")
    monkeypatch.setattr(trainer, "list_stage_probes", lambda setup: [])
    run_training(recipe, tmp_path / "plain")
    expected = load_adapter_vector(tmp_path / "plain")
    assert torch.equal(load_adapter_vector(tmp_path / "probed"), expected)


def test_cache_must_fit_on_disk_unless_it_is_already_filled(tmp_path, monkeypatch):
    recipe = make_recipe(tmp_path, "orbit_nvs", stages=[{"steps": 2}])
    run_training(recipe, tmp_path / "first")
    monkeypatch.setattr(preflight, "get_free_bytes", lambda path: 1000)
    run_training(recipe, tmp_path / "second")
    with pytest.raises(TrainingError, match=r"cache needs up to .*tasks\.NAME\.examples"):
        run_training(make_recipe(tmp_path, "orbit_nvs"), tmp_path / "longer")


def test_failed_write_keeps_last_checkpoint_and_removes_partial_one(tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    export_weights = TrainingModel.export_weights
    run = tmp_path / "run"

    def export_with_file_size_limit(*arguments):
        if list_checkpoints(run):
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            export_weights(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    monkeypatch.setattr(TrainingModel, "export_weights", export_with_file_size_limit)
    recipe = make_recipe(tmp_path, "orbit_nvs", stages=[{"steps": 2}], checkpoints={"every": 1})
    with pytest.raises(OSError, match=r"Cannot write .*adapter\.safetensors"):
        run_training(recipe, run)
    assert [path.name for path in list_checkpoints(run)] == ["00000001"]
    assert not (run / ".unfinished").exists()
