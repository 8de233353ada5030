"""Training with sequence parallelism, compared with a single process."""

import pytest

from support.tiny_models import compute_relative_error
from support.training_runs import (
    compare_gradients_on_ranks,
    load_adapter_vector,
    make_recipe,
    read_scalars,
    train_on_ranks,
)
from wanview.training.errors import TrainingError
from wanview.training.trainer import run_training


def test_sequence_parallel_gradients_match_single_process_for_all_families():
    """Three ranks split two heads and ten tokens per frame, and each checks every gradient."""
    assert compare_gradients_on_ranks(3) == [0, 0, 0]


@pytest.mark.parametrize(
    ("family_name", "world_size", "overrides"),
    [
        ("omni_view", 4, {"validation": {"every": 4, "steps": 2}}),
        ("orbit_nvs", 2, {"model": {"mode": "lora", "lora_rank": 3}}),
    ],
)
def test_sequence_parallel_training_matches_single_process(
    tmp_path, family_name, world_size, overrides
):
    single_run = tmp_path / "single"
    parallel_run = tmp_path / "parallel"
    run_training(make_recipe(tmp_path, family_name, **overrides), single_run)
    recipe = make_recipe(tmp_path, family_name, machine={"sequence_split": 2}, **overrides)
    assert train_on_ranks(world_size, recipe, parallel_run) == [0] * world_size

    tags = ["loss/latent", "gradient_norm"]
    if "validation" in overrides:
        tags.append("validation/psnr")
    for tag in tags:
        expected = read_scalars(single_run, tag)
        assert read_scalars(parallel_run, tag) == pytest.approx(expected, rel=1e-4)
    expected_weights = load_adapter_vector(single_run)
    assert compute_relative_error(load_adapter_vector(parallel_run), expected_weights) < 1e-4


def test_training_rejects_sequence_split_that_does_not_divide_world_size(tmp_path):
    with pytest.raises(TrainingError, match="sequence_split is 2, and the run has 1"):
        run_training(make_recipe(tmp_path, machine={"sequence_split": 2}), tmp_path / "run")
