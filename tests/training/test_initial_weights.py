"""Starting a run from released camera layers, or from an adapter file."""

import pytest
import torch

from support.tiny_models import (
    PoolingCodec,
    compute_relative_error,
    make_model_prompt,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
)
from support.training_runs import SINGLE_PROCESS, make_recipe
from wanview.model_loaders import load_adapter, load_model
from wanview.models import prepare_shot
from wanview.models.families.orbit_nvs_fun import OrbitNVSFun
from wanview.training.errors import TrainingError
from wanview.training.run_setup import RunSetup
from wanview.training.trainer import Trainer, run_training


def make_trainer(recipe):
    setup = RunSetup.from_recipe(recipe, SINGLE_PROCESS)
    return Trainer.from_recipe(setup.recipe, SINGLE_PROCESS, setup.encoders)


@torch.no_grad()
def predict_velocity(model, shot):
    inputs = make_shot_inputs(model, shot)
    noisy = make_random_tensor(1, *inputs.latent_shape)
    return model.predict_velocity(noisy, torch.tensor([500.0]), make_model_prompt(model), inputs)


def test_untrained_orbit_nvs_on_fun_camera_equals_fun_camera(tmp_path):
    recipe = make_recipe(
        tmp_path, "orbit_nvs_fun", model={"mode": "lora", "settings": {"normals": False}}
    )
    released = load_model(recipe.model.base)
    shot = make_shot(released.family)
    actual = predict_velocity(make_trainer(recipe).model.camera_model, shot)
    assert compute_relative_error(actual, predict_velocity(released, shot)) < 1e-5


def test_fun_camera_condition_is_nonzero_only_at_references():
    family = OrbitNVSFun()
    shot = prepare_shot(family, make_shot(family, frame_count=17))  # references: frames 0, 3, 15
    condition = family.encode_inputs(shot, PoolingCodec()).target.condition_latents[0]
    assert condition.any((0, 2, 3)).tolist() == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("first_mode", "second_mode"),
    [("lora", "lora"), ("lora", "full"), ("lora", "adapters"), ("full", "lora")],
)
def test_run_starts_from_adapter_and_exports_both_updates(tmp_path, first_mode, second_mode):
    common = {"stages": [{"steps": 1}], "optimiser": {"batch": 1, "learning_rate": 0.01}}
    first = make_recipe(tmp_path, "orbit_nvs", model={"mode": first_mode, "lora_rank": 2}, **common)
    adapter_path = run_training(first, tmp_path / "first")
    initial_model = load_model(first.model.base, adapter_path)
    shot = make_shot(initial_model.family)
    initial = predict_velocity(initial_model, shot)
    model = {"mode": second_mode, "adapter": adapter_path, "settings": {"width": None}}
    second = make_recipe(tmp_path, "orbit_nvs", model=model, **common)
    trainer = make_trainer(second)
    assert (
        compute_relative_error(predict_velocity(trainer.model.camera_model, shot), initial) < 1e-5
    )

    trainer.train_step(
        0, {0: RunSetup.from_recipe(second, SINGLE_PROCESS).create_batch_source()[0, 0]}
    )
    trainer.model.export_weights(trainer.optimizer.get_export_weights(), tmp_path)
    exported = load_model(first.model.base, load_adapter(tmp_path / "adapter.safetensors"))
    trained = predict_velocity(trainer.model.camera_model, shot)
    assert compute_relative_error(predict_velocity(exported, shot), trained) < 1e-5
    assert compute_relative_error(initial, trained) > 0.01


def test_conflicting_setting_and_changed_adapter_are_rejected(tmp_path):
    def make_short_recipe(**model):
        return make_recipe(tmp_path, "orbit_nvs", model=model, stages=[{"steps": 1}])

    first_path = run_training(make_short_recipe(), tmp_path / "first")
    with pytest.raises(TrainingError, match=r"settings\.width is 4, but .* trained with 8"):
        make_trainer(make_short_recipe(adapter=first_path, settings={"width": 4}))
    second_path = run_training(make_short_recipe(adapter=first_path), tmp_path / "second")
    run_training(make_short_recipe(adapter=first_path), tmp_path / "second", resume=True)
    with pytest.raises(TrainingError, match=r"another model: model\.adapter changed"):
        run_training(make_short_recipe(adapter=second_path), tmp_path / "second", resume=True)
