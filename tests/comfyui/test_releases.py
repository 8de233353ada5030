"""Released models in their published file formats, two-expert models, and windowed shots."""

import comfy.utils
import nodes
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from support import comfyui
from support.golden_vectors import GoldenVectors
from support.graphs import load_as_patcher, make_node_inputs, record_batch_sizes, save_model_files
from support.node_helpers import load_with_builtin_loader
from support.tiny_models import FAMILIES, IMAGE_SIZE, make_random_images, make_tiny_model
from wanview.camera import orbit
from wanview.model_loaders import load_model
from wanview.models import ModelError, Shot, View
from wanview.nodes.integration.attachments import get_layer_patchers
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
from wanview.nodes.shot.render import Decode, Render, ShotNode

BASE_DIRECTORY = comfyui.import_comfyui()
MODEL_DIRECTORY = comfyui.make_model_path(BASE_DIRECTORY, "diffusion_models", "any").parent


def save_golden_weights(name, part="base"):
    """Save the "base" or "overlay" weights of golden vectors `name`, and return the path."""
    category = "diffusion_models" if part == "base" else "wanview"
    path = comfyui.make_model_path(BASE_DIRECTORY, category, f"{name}_{part}")
    return GoldenVectors(name).save_weights(part, path)


def assert_loaded_weights(filename, expected):
    """Assert that both the Load Model node and `load_model` read `expected` from `filename`."""
    patcher = LoadModel.execute(filename, "default")[0]
    (layer_patcher,) = get_layer_patchers(patcher)
    actual = patcher.model.diffusion_model.state_dict() | layer_patcher.model.state_dict()
    assert_close(actual, expected, check_device=False)
    model = load_model(MODEL_DIRECTORY / filename)
    assert_close(model.wan.state_dict() | model.layers.state_dict(), expected)


def test_pickled_checkpoint_loads_unless_truncated():
    weights = load_file(save_golden_weights("recammaster"))
    path = MODEL_DIRECTORY / "step20000.ckpt"
    torch.save(weights, path)
    assert_loaded_weights(path.name, weights)
    (MODEL_DIRECTORY / "cut.ckpt").write_bytes(path.read_bytes()[:-99])
    with pytest.raises(ModelError, match=r"cut\.ckpt is truncated"):
        LoadModel.execute("cut.ckpt", "default")


def test_load_model_never_executes_pickled_code(tmp_path):
    marker_path = tmp_path / "executed"

    class MarkerFileWriter:
        def __reduce__(self):
            return open, (str(marker_path), "w")

    torch.save({"head.modulation": MarkerFileWriter()}, MODEL_DIRECTORY / "unsafe.pt")
    with pytest.raises(ModelError, match="holds more than tensors"):
        LoadModel.execute("unsafe.pt", "default")
    assert not marker_path.exists()


def test_sharded_checkpoint_loads_only_with_all_shards():
    weights = load_file(save_golden_weights("lingbot"))
    (MODEL_DIRECTORY / "high").mkdir()
    filenames = [f"high/diffusion_pytorch_model-0000{n}-of-00003.safetensors" for n in (1, 2, 3)]
    for index, filename in enumerate(filenames):
        save_file(dict(list(weights.items())[index::3]), MODEL_DIRECTORY / filename)
    assert_loaded_weights(filenames[0], weights)
    assert set(filenames) & set(LoadModel.define_schema().inputs[0].options) == {filenames[0]}
    (MODEL_DIRECTORY / filenames[1]).unlink()
    with pytest.raises(ModelError, match=r"00002-of-00003\.safetensors is missing"):
        LoadModel.execute(filenames[0], "default")


def test_shot_rejects_model_whose_camera_layers_builtin_loader_dropped():
    model = make_tiny_model(FAMILIES["recam"])
    patcher = load_with_builtin_loader(save_model_files(model))
    with pytest.raises(ModelError, match=r"no camera layers.*WanView Load Model"):
        ShotNode.execute(**make_node_inputs(model, patcher))


@pytest.mark.parametrize(
    ("overlay_name", "base_name", "expected_message"),
    [
        (
            "redirector",
            "fun22",
            "is ReDirector.*the model is Fun Camera 2.2.*Load Wan2.1-Fun V1.1 1.3B",
        ),
        ("redirector", "framecrafter", "is ReDirector.*the model is plain Wan"),
        ("framecrafter", "fun21", "is FrameCrafter.*Load Wan 2.1 I2V 14B"),
        ("framecrafter", None, r"is FrameCrafter.* is \[256.*Load Wan 2.1 I2V 14B"),
    ],
)
def test_overlay_on_wrong_base_error_names_correct_base(overlay_name, base_name, expected_message):
    if base_name:
        base_filename = save_golden_weights(base_name).name
    else:
        base_filename = save_model_files(make_tiny_model(FAMILIES["orbit"]))
    base = LoadModel.execute(base_filename, "default")[0]
    with pytest.raises(ModelError, match=expected_message):
        ApplyAdapter.execute(base, save_golden_weights(overlay_name, "overlay").name)


def test_overlay_is_rejected_with_unknown_layer_or_as_base_model():
    path = save_golden_weights("redirector", "overlay")
    weights = load_file(path) | {"blocks.0.novel_camera.weight": torch.ones(1)}
    save_file(weights, path.with_stem("novel"))
    base = LoadModel.execute(save_golden_weights("fun21").name, "default")[0]
    with pytest.raises(ModelError, match=r"novel_camera\.weight is not a layer"):
        ApplyAdapter.execute(base, "novel.safetensors")
    with pytest.raises(ModelError, match="is an adapter"):
        load_model(path)


def test_render_rejects_missing_duplicate_mismatched_or_extra_expert():
    model = make_tiny_model(FAMILIES["fun22"])
    for low_noise_model, expected_message in [
        (None, "is two models.*low_noise_model"),
        (load_as_patcher(model, "fp8_e4m3fn"), "the same expert"),
        (load_as_patcher(make_tiny_model(FAMILIES["lingbot"], seed=20)), "not one pair"),
    ]:
        with pytest.raises(ModelError, match=expected_message):
            Render.execute(**make_node_inputs(model, low_noise_model=low_noise_model))
    single_model = make_tiny_model(FAMILIES["fun"])
    with pytest.raises(ModelError, match="is one model"):
        Render.execute(**make_node_inputs(single_model, low_noise_model=load_as_patcher(model)))


@pytest.mark.parametrize(
    ("name", "high_noise_steps", "low_noise_steps"), [("fun22", 18, 32), ("lingbot", 26, 44)]
)
def test_render_switches_experts_at_reference_boundary(name, high_noise_steps, low_noise_steps):
    boundary = FAMILIES[name].checkpoint.expert_boundary
    assert int((GoldenVectors(name)["schedule"] >= boundary).sum()) == high_noise_steps
    inputs = make_node_inputs(make_tiny_model(FAMILIES[name]))
    batch_sizes = [record_batch_sizes(inputs[key]) for key in ("model", "low_noise_model")]
    Render.execute(**inputs)
    assert batch_sizes == [[2] * high_noise_steps, [2] * low_noise_steps]


def test_render_at_cfg_1_skips_negative_branch():
    inputs = make_node_inputs(make_tiny_model(FAMILIES["fun"]))
    batch_sizes = record_batch_sizes(inputs["model"])
    Render.execute(steps=4, cfg=1, **inputs)
    assert batch_sizes == [1] * 4


def test_two_builtin_samplers_share_one_shot():
    inputs = make_node_inputs(make_tiny_model(FAMILIES["fun22"]))
    high_noise_model, positive, negative, latent, low_noise_model, _ = ShotNode.execute(
        **inputs
    ).args
    batch_sizes = [record_batch_sizes(high_noise_model), record_batch_sizes(low_noise_model)]
    options = {"noise_seed": 0, "steps": 5, "cfg": 3.0, "positive": positive, "negative": negative}
    options |= {"sampler_name": "euler", "scheduler": "simple"}
    for patcher, toggle, start_step, end_step in [
        (high_noise_model, "enable", 0, 2),
        (low_noise_model, "disable", 2, 5),
    ]:
        (latent,) = nodes.KSamplerAdvanced().sample(
            patcher,
            latent_image=latent,
            add_noise=toggle,
            return_with_leftover_noise=toggle,
            start_at_step=start_step,
            end_at_step=end_step,
            **options,
        )
    assert batch_sizes == [[2] * 2, [2] * 3]
    assert len(Decode.execute(latent, inputs["vae"])[0]) == 9


@pytest.mark.parametrize(
    ("name", "window_count"), [("fun", 4), ("fun22", 5), ("omni", 6), ("orbit", 6)]
)
def test_render_reports_all_windows_on_one_progress_bar(name, window_count, monkeypatch):
    updates = []
    monkeypatch.setattr(comfy.utils, "PROGRESS_THROTTLE_MIN_INTERVAL", 0)
    monkeypatch.setattr(
        comfy.utils, "PROGRESS_BAR_HOOK", lambda *args, **_: updates.append(args[:2])
    )
    shot = Shot(orbit(37, size=IMAGE_SIZE), (View(make_random_images(1)),))
    inputs = make_node_inputs(make_tiny_model(FAMILIES[name]), shot=shot)
    frames, _, cameras, *_ = Render.execute(steps=2, window=13, **inputs).args
    total_steps = 2 * window_count
    assert updates == [(step + 1, total_steps) for step in range(total_steps)]
    assert frames.shape == (37, 32, 48, 3)
    assert_close(cameras.c2w, shot.target.c2w)
