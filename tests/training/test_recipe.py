"""Reading and validating recipes, and the `wanview train` command."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import wanview.training
from support.training_runs import make_recipe, read_scalars, save_base, save_codec
from wanview.cli import main
from wanview.model_loaders import load_adapter
from wanview.models import ModelError
from wanview.training.errors import TrainingError
from wanview.training.recipe import TrainingRecipe
from wanview.training.recipe_reader import read_recipe
from wanview.training.trainer import run_training

RECIPE_DIRECTORY = Path(wanview.training.__file__).with_name("recipes")
TINY_RECIPE = """
[model]
family = "omni_view"
base = "omni_view.safetensors"
mode = "adapters"
settings = { size = [32, 32], width = 8 }

[encoders]
small_codec = "codec.safetensors"
blank_text = 1

[data.shapes]
procedural = { count = 2, size = [32, 32], frames = 4 }

[tasks.stills]
kind = "stills"
views = 2

[[stages]]
steps = 2

[optimiser]
batch = 2

[machine]
device = "cpu"
workers = 0
"""


@pytest.fixture
def recipe_path(tmp_path, monkeypatch):
    """The relative path of `TINY_RECIPE`, in a subdirectory of the working directory."""
    directory = tmp_path / "files"
    directory.mkdir()
    monkeypatch.chdir(tmp_path)
    save_base(directory, "omni_view")
    save_codec(directory)
    (directory / "tiny.toml").write_text(TINY_RECIPE)
    return Path("files/tiny.toml")


@pytest.mark.parametrize(
    ("override", "expected_message"),
    [
        (
            "optimiser.lerning_rate=1",
            "optimiser.lerning_rate is not a known key. Did you mean learning_rate?",
        ),
        ("optimizer.batch=1", "optimizer is not a known key. Did you mean optimiser?"),
        ("tasks.stills.veiws=1", "tasks.stills.veiws is not a known key. Did you mean views?"),
        ("tasks.stills.frames=1", "tasks.stills.frames is not a known key."),
        ("stages.0.pixel_los=1", "stages.0.pixel_los is not a known key. Did you mean pixel_loss?"),
        (
            "data.shapes.procedural.clip=1",
            "procedural.clip is not a known key. Did you mean clips?",
        ),
        ("model.scratch.head=1", "model.scratch.head is not a known key. Did you mean heads?"),
        ("model.settings.frozen_contxt=true", "Did you mean frozen_context?"),
        ("model.settings.sampling.step=1", "Did you mean steps?"),
        ("model.settings.width=wide", "model.settings.width: Input should be a valid integer"),
        ("model.settings.size=[40, 40]", "multiples of 16"),
        ("tasks.stills.size=[40, 40]", "tasks.stills.size.0: Input should be a multiple of 16"),
        ("model.family=omniview", "Did you mean omni_view?"),
        ("tasks.stills.kind=still", "'orbit', 'stills'"),
        ("tasks.stills.data=shape", "no data source 'shape', only shapes"),
        ("stages.0.tasks=['x']", "no task 'x', only stills"),
        ("stages.0.steps=", "stages.0.steps is missing."),
        ("optimiser.learning_rate=nan", "optimiser.learning_rate: Input should be a finite number"),
        ("optimiser.micro_batch=3", "must be a multiple of micro_batch"),
        ("encoders.vae=x", "give either `vae` or `small_codec`"),
        ("validation.data=shapes", "holds out the only data source"),
        ("stages.1.steps=1", "Cannot set 'stages.1.steps=1'"),
        ("seed", "Write KEY=VALUE"),
    ],
)
def test_invalid_override_error_names_the_key(recipe_path, override, expected_message):
    with pytest.raises(TrainingError, match=re.escape(expected_message)):
        read_recipe(recipe_path, [override])


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        (["tasks.stills.data=shapes", "validation.data=shapes"], "tasks.stills.data trains on it"),
        (["machine.fp8=true", "machine.checkpointing=off"], "fp8 requires checkpointing"),
        (["machine.swap_blocks=1", "model.mode=full"], "swap_blocks requires a frozen base"),
        (["flow.expert=low"], 'remove flow.expert = "low"'),
        (["model.family=lingbot_world", "model.settings={}"], "set flow.expert"),
        (["feed.stream=true", "encoders.clip_vision=x"], "cannot use encoders.clip_vision"),
    ],
)
def test_conflicting_keys_are_rejected(recipe_path, overrides, expected_message):
    with pytest.raises(TrainingError, match=re.escape(expected_message)):
        read_recipe(recipe_path, overrides)


@pytest.mark.parametrize(
    "override", ["validation=", "validation.data=", "data.test.held_out=false"]
)
def test_override_cannot_train_on_held_out_source(recipe_path, override):
    tables = "[data.test]\nprocedural = { seed = 1 }\n[validation]\ndata = 'test'\n"
    recipe_path.write_text(TINY_RECIPE + tables)
    assert read_recipe(recipe_path, [override]).get_source_names("stills") == ["shapes"]
    with pytest.raises(TrainingError, match=r"test is held out, but tasks\.stills\.data trains"):
        read_recipe(recipe_path, [override, "data.shapes.procedural.seed=1"])


def test_family_size_and_frames_default_to_those_of_the_tasks(recipe_path):
    task = "tasks.stills={kind='follow', frames=[5, 13], size=[64, 48]}"
    family = read_recipe(recipe_path, [task, "model.settings.size="]).model.build_family()
    assert (family.size, family.frames) == ((64, 48), 13)
    family = read_recipe(recipe_path, [task, "model.settings.frames=81"]).model.build_family()
    assert (family.size, family.frames) == ((32, 32), 81)


def test_paths_are_relative_to_recipe_except_in_overrides(recipe_path):
    # A byte order mark and CRLF line endings, as Notepad saves a file.
    recipe_path.write_bytes(b"\xef\xbb\xbf" + TINY_RECIPE.replace("\n", "\r\n").encode())
    recipe = read_recipe(recipe_path, ["encoders.small_codec=my codec.safetensors"])
    assert recipe.model.base == Path("files/omni_view.safetensors")
    assert recipe.encoders.small_codec == Path("my codec.safetensors")


@pytest.mark.parametrize(
    ("path", "location"), [(r"C:\models\codec", "line 9"), (r"D:\train\new", "small_codec")]
)
def test_double_quoted_windows_path_error_suggests_single_quotes(recipe_path, path, location):
    recipe_path.write_text(TINY_RECIPE.replace("codec.safetensors", path))
    with pytest.raises(TrainingError, match=f"{location}.*'single quotes'"):
        read_recipe(recipe_path)


def test_orbit_recipe_matches_paper_hyperparameters():
    recipe = read_recipe(RECIPE_DIRECTORY / "orbit_nvs.toml")
    stages = [(stage.steps, bool(stage.pixel_loss)) for stage in recipe.stages]
    assert stages == [(3200, False), (1800, True)]
    assert recipe.get_stage(3199) is recipe.stages[0]
    assert recipe.get_stage(3200) is recipe.stages[1]
    config = recipe.optimiser
    assert (config.batch, config.learning_rate, config.base_learning_rate) == (64, 1e-4, 1e-5)


def test_omni_recipe_matches_paper_task_shapes():
    recipe = read_recipe(RECIPE_DIRECTORY / "omni_view.toml")
    assert (recipe.steps, recipe.optimiser.warmup, recipe.stages[0].steps) == (40_000, 3000, 3000)
    labels = [
        single_shape_task.shape_label
        for task in recipe.tasks.values()
        for single_shape_task in task.split_by_shape()
    ]
    stills_labels = [f"views {views}, targets 1" for views in (1, 2, 3)]
    follow_labels = [
        f"context {context}, frames {4 * latent_frames - 3}"
        for context in (0, 1, 9)
        for latent_frames in (3, 5, 10)
    ]
    assert labels == [*stills_labels, "views 1, frames 9", *follow_labels]


@pytest.mark.parametrize(
    "path", sorted(RECIPE_DIRECTORY.glob("*.toml")), ids=lambda path: path.stem
)
def test_shipped_recipe_trains_on_tiny_model(tmp_path, path):
    shipped = read_recipe(path)
    family_name = shipped.model.family
    source = "{procedural={count=1, size=[16, 16], frames=81}}"
    overrides = [
        *(f"data.{name}={source}" for name in shipped.data),
        *(f"stages.{index}.steps=1" for index in range(len(shipped.stages))),
        f"encoders={{small_codec='{save_codec(tmp_path)}', blank_text=1}}",
        f"model.base={save_base(tmp_path, family_name)}",
        "model.settings.size=[16, 16]",
        "optimiser.batch=1",
        "validation.steps=1",
        "validation.examples=1",
        "machine.device=cpu",
        "machine.workers=0",
        f"machine.cache={tmp_path / 'cache'}",
    ]
    adapter_path = run_training(read_recipe(path, overrides), tmp_path / "run")
    assert load_adapter(adapter_path).family.name == family_name


@pytest.mark.parametrize(
    ("family_name", "overrides", "expected_message"),
    [
        ("orbit_nvs", {"model": {"base": "omni_view.safetensors"}}, "needs Wan 2.1 I2V"),
        ("omni_view", {"model": {"base": "absent.safetensors"}}, "Cannot read absent"),
        ("omni_view", {"encoders": {"small_codec": "absent.safetensors"}}, "absent.safetensors"),
        (
            "omni_view",
            {"machine": {"swap_blocks": 3}, "model": {"mode": "lora"}},
            "at most the base's 2",
        ),
    ],
)
def test_invalid_files_and_settings_fail_before_any_write(
    tmp_path, monkeypatch, family_name, overrides, expected_message
):
    monkeypatch.chdir(tmp_path)
    save_base(tmp_path, "omni_view")
    with pytest.raises((TrainingError, ModelError), match=expected_message):
        run_training(make_recipe(tmp_path, family_name, **overrides), tmp_path / "run")
    assert not (tmp_path / "run").exists()
    assert not (tmp_path / "cache").exists()


def test_command_trains_rejects_overwrite_and_forks_under_torchrun(recipe_path, capsys):
    assert main(["train", str(recipe_path), "--set", "checkpoints.every=1"]) == 0
    assert "step 2/2" in capsys.readouterr().err
    assert main(["train", str(recipe_path)]) == 1
    assert "already holds a run" in capsys.readouterr().err

    torchrun = [sys.executable, "-I", "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--standalone", "--local-addr=127.0.0.1"]
    arguments = ["train", recipe_path, "--output=fork", "--from=output/tiny/checkpoints/00000001"]
    subprocess.run([*torchrun, "-m", "wanview.cli", *arguments], check=True, timeout=120)
    expected_loss = read_scalars(Path("output/tiny"))[2]
    assert read_scalars(Path("fork")) == {2: pytest.approx(expected_loss, rel=1e-5)}


def test_manual_documents_every_recipe_key():
    manual = (RECIPE_DIRECTORY.parents[1] / "docs" / "training.md").read_text("utf-8")
    schema = TrainingRecipe.model_json_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}
    assert {key for key in keys if not re.search(rf"[`\[.]{key}[`\].]", manual)} == set()
