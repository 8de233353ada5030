"""The latent cache, unreadable scenes, and the order of examples."""

import tracemalloc
from collections import Counter
from dataclasses import replace

import pytest
import torch
from PIL import Image

from support.training_runs import (
    SINGLE_PROCESS,
    SIZE,
    load_adapter_vector,
    make_recipe,
    save_codec,
)
from wanview.training.data.dataset import write_scene
from wanview.training.data.synthetic.procedural import ProceduralDataset
from wanview.training.dataloading.buckets import SkippedScenes, build_buckets
from wanview.training.dataloading.latent_cache import LatentCache, fill_cache
from wanview.training.dataloading.loader import iterate_step_batches
from wanview.training.encoders import EncoderLoader
from wanview.training.errors import TrainingError
from wanview.training.trainer import run_training

SCENES = ProceduralDataset(count=4, size=SIZE, frames=5, clips=1)


@pytest.fixture
def scene_directories(tmp_path):
    return [write_scene(tmp_path / "data", scene) for scene in SCENES[:3]]


def make_dataset_recipe(directory, **overrides):
    """Make a recipe that reads the dataset in `directory / "data"`."""
    tables = {
        "data": {"shapes": {"procedural": None, "path": directory / "data"}},
        "tasks": {"orbit": {"examples": 3}},
    }
    return make_recipe(directory, "orbit_nvs", **tables | overrides)


def make_procedural_recipe(directory, scene_count):
    data = {"shapes": {"procedural": {"count": scene_count}}}
    return make_recipe(directory, "orbit_nvs", data=data)


def list_cache_files(recipe):
    """List the cache's files with their inodes, which change when a file is replaced."""
    return {(path, path.stat().st_ino) for path in recipe.machine.cache.glob("*/*.safetensors")}


def build_cached_source(recipe):
    buckets = build_buckets(recipe, recipe.model.build_family())
    encoders = EncoderLoader(recipe.encoders, SINGLE_PROCESS.device, SINGLE_PROCESS.dtype)
    return fill_cache(recipe, buckets, encoders, SINGLE_PROCESS, blank_text=torch.zeros(1, 1, 32))


def fill_and_count_writes(recipe):
    """Fill the cache, and return its batch source and the number of files written."""
    existing_files = list_cache_files(recipe)
    source = build_cached_source(recipe)
    return source, len(list_cache_files(recipe) - existing_files)


def count_cache_writes(recipe):
    return fill_and_count_writes(recipe)[1]


def load_latents(source, batch_count=3):
    return [source[0, index].latents for index in range(batch_count)]


def find_first_image(scene_directory):
    return min(scene_directory.rglob("*rgb*/*.png"), default=min(scene_directory.rglob("*.png")))


def test_fill_cache_encodes_only_stale_entries(tmp_path, scene_directories):
    recipe = make_dataset_recipe(tmp_path)
    old_source, write_count = fill_and_count_writes(recipe)
    assert write_count == 3
    assert count_cache_writes(recipe) == 0
    old_latents = load_latents(old_source)

    Image.new("RGB", SIZE, "red").save(find_first_image(scene_directories[1]))
    new_source, write_count = fill_and_count_writes(recipe)
    is_unchanged = [
        any(torch.equal(new, old) for old in old_latents) for new in load_latents(new_source)
    ]
    assert write_count == 1
    assert sorted(is_unchanged) == [False, True, True]
    assert new_source.fingerprint != old_source.fingerprint

    write_scene(tmp_path / "data", SCENES[3])
    assert count_cache_writes(make_dataset_recipe(tmp_path, tasks={"orbit": {"examples": 4}})) == 1
    save_codec(tmp_path, seed=1)
    assert count_cache_writes(recipe) == 3


@pytest.mark.parametrize(
    ("overrides", "expected_writes"),
    [
        ({"model": {"settings": {"subject_distance": 2.0}}}, 3),
        ({"model": {"settings": {"normals": False}}}, 3),
        ({"model": {"settings": {"size": [32, 32]}}}, 3),
        ({"tasks": {"orbit": {"examples": 3, "references": 5}}}, 3),
        ({"model": {"mode": "lora", "settings": {"width": 4}}, "seed": 5}, 0),
    ],
)
def test_runs_share_cache_entries_unless_examples_differ(
    tmp_path, scene_directories, overrides, expected_writes
):
    build_cached_source(make_dataset_recipe(tmp_path))
    assert count_cache_writes(make_dataset_recipe(tmp_path, **overrides)) == expected_writes


def test_fill_cache_rewrites_truncated_file(tmp_path, scene_directories):
    expected = load_latents(build_cached_source(make_dataset_recipe(tmp_path)))
    path = min((tmp_path / "cache").glob("*/*.safetensors"))
    path.write_bytes(path.read_bytes()[:-8])
    actual = load_latents(build_cached_source(make_dataset_recipe(tmp_path)))
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def test_new_caption_or_text_encoder_changes_only_text_keys(tmp_path, scene_directories):
    old_source = build_cached_source(make_dataset_recipe(tmp_path))
    (scene_directories[0] / "caption.txt").write_text("Three shapes.")
    new_source, write_count = fill_and_count_writes(make_dataset_recipe(tmp_path))
    assert write_count == 0
    assert (old_source.key_tables[0] != new_source.key_tables[0]).sum() == 1

    cache = LatentCache(tmp_path, image_fingerprint="", text_fingerprint="one")
    other_cache = replace(cache, text_fingerprint="two")
    assert cache.compute_text_key("a") != other_cache.compute_text_key("a")


@pytest.mark.parametrize("micro_batch", [1, 2])
@pytest.mark.parametrize("stream", [False, True])
def test_unreadable_scenes_are_logged_once_and_skipped(
    tmp_path, scene_directories, capsys, micro_batch, stream
):
    find_first_image(scene_directories[0]).write_bytes(b"not an image")
    next(scene_directories[2].glob("*.json")).write_text("{")
    recipe = make_dataset_recipe(
        tmp_path, optimiser={"micro_batch": micro_batch}, feed={"stream": stream}, tasks={}
    )
    run_training(recipe, tmp_path / "run")
    lines = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Skipped")]
    assert len(lines) == 2
    for index in (0, 2):
        assert any(scene_directories[index].name in line for line in lines)
    assert load_adapter_vector(tmp_path / "run").isfinite().all()


@pytest.mark.parametrize("stream", [False, True])
def test_task_without_suitable_scene_reports_its_requirement(tmp_path, stream):
    recipe = make_recipe(
        tmp_path,
        "orbit_nvs",
        tasks={"orbit": {"frames": 61}},
        feed={"stream": stream},
        machine={"workers": 1},
    )
    with pytest.raises(TrainingError, match=r"^The task orbit .* it needs a clip of 61 frames"):
        run_training(recipe, tmp_path / "run")


def test_missing_normals_error_names_the_setting_that_fixes_it(tmp_path):
    (clip,) = SCENES[0].clips
    rgb_only_clip = replace(clip, read=lambda indices: replace(clip.read(indices), normals=None))
    write_scene(tmp_path / "data", replace(SCENES[0], clips=(rgb_only_clip,)))
    with pytest.raises(TrainingError, match=r"no normals.*model\.settings\.normals = false"):
        run_training(make_dataset_recipe(tmp_path), tmp_path / "run")
    recipe = make_dataset_recipe(tmp_path, model={"settings": {"normals": False}})
    run_training(recipe, tmp_path / "run")


@pytest.mark.parametrize("scene_count", [1, 2, 6, 10])
def test_bucket_visits_every_scene_once_per_epoch(tmp_path, scene_count):
    recipe = make_procedural_recipe(tmp_path, scene_count)
    (bucket,) = build_buckets(recipe, recipe.model.build_family())
    names = [
        bucket.select_examples(index, SkippedScenes())[0].scene.name
        for index in range(2 * scene_count)
    ]
    assert len(set(names[:scene_count])) == len(set(names[scene_count:])) == scene_count


def test_cached_source_reshuffles_all_examples_each_epoch(tmp_path):
    recipe = make_recipe(
        tmp_path, "orbit_nvs", tasks={"orbit": {"examples": 8}}, stages=[{"steps": 8}]
    )
    source = build_cached_source(recipe)
    checksums = [
        float(batch.latents.sum() + batch.inputs.target.condition_latents.sum())
        for batch in (source[0, index] for index in range(16))
    ]
    assert len(set(checksums)) == 8
    assert sorted(checksums[:8]) == sorted(checksums[8:])
    assert checksums[:8] != checksums[8:]


def test_fill_cache_memory_and_work_do_not_grow_with_unused_scenes(tmp_path):
    peak_bytes = []
    for scene_count in (5, 10, 10**9):  # the first run absorbs one-time allocations
        recipe = make_procedural_recipe(tmp_path, scene_count)
        tracemalloc.start()
        source = build_cached_source(recipe)
        peak_bytes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(source.key_tables[0]) == 8
    assert peak_bytes[2] < 1.5 * peak_bytes[1]


class KeyBatch(tuple):
    """A stub micro-batch that equals its `BatchKey`."""

    def to(self, device):
        return self


class CountingSource:
    """A stub batch source that returns each key, and counts the requests for it."""

    def __init__(self):
        self.request_counts = Counter()

    def __getitem__(self, key):
        self.request_counts[key] += 1
        return KeyBatch(key)


def list_step_keys(recipe, context=SINGLE_PROCESS, first_step=0):
    """List each step's keys by micro-batch index, and check that no key is loaded twice."""
    buckets = build_buckets(recipe, recipe.model.build_family())
    source = CountingSource()
    step_keys = list(iterate_step_batches(recipe, buckets, source, context, first_step))
    assert set(source.request_counts.values()) == {1}
    return step_keys


def test_steps_sample_tasks_by_weight_and_stage(tmp_path):
    stages = [{"steps": 50, "tasks": ["stills"]}, {"steps": 2000}]
    recipe = make_recipe(tmp_path, tasks={"stills": {"weight": 3}}, stages=stages)
    buckets = build_buckets(recipe, recipe.model.build_family())
    step_keys = list_step_keys(recipe)
    assert all(keys[0][0] == keys[1][0] for keys in step_keys)  # one bucket per step
    step_buckets = [buckets[keys[0][0]] for keys in step_keys]
    assert {bucket.task_name for bucket in step_buckets[:50]} == {"stills"}
    fractions = [count / 2000 for _, count in Counter(step_buckets[50:]).most_common()]
    assert fractions == pytest.approx([0.75, 0.125, 0.125], abs=0.03)


def test_echoed_batches_load_once_are_spaced_apart_and_repeat_on_resume(tmp_path):
    recipe = make_recipe(tmp_path, stages=[{"steps": 800}], feed={"reuse": 4})
    step_keys = list_step_keys(recipe)
    echo_steps = [step for step, keys in enumerate(step_keys) if keys == step_keys[400]]
    assert len({keys[0] for keys in step_keys}) == 200
    assert echo_steps == [400, 433, 466, 499]
    second_rank = replace(SINGLE_PROCESS, rank=1, world_size=2)
    resumed_keys = list_step_keys(recipe, second_rank, first_step=450)
    assert resumed_keys == [{1: keys[1]} for keys in step_keys[450:]]
