"""The forward pass on ComfyUI's modules, against ComfyUI's own Wan and against plain torch."""

from dataclasses import replace

import comfy.memory_management
import comfy.utils
import nodes
import pytest
import torch
from comfy_extras.nodes_camera_trajectory import WanCameraEmbedding
from comfy_extras.nodes_model_advanced import ModelSamplingSD3
from comfy_extras.nodes_wan import WanCameraImageToVideo
from torch.overrides import TorchFunctionMode

from support import comfyui
from support.graphs import (
    load_as_patcher,
    make_low_noise_expert,
    make_node_inputs,
    run_ksampler,
    run_shot_node,
    save_model_files,
)
from support.node_helpers import (
    apply_lora,
    for_each_family,
    load_with_builtin_loader,
    quantize_to_scaled_fp8,
)
from support.stubs import StubClipVision
from support.tiny_models import (
    FAMILIES,
    PoolingCodec,
    compute_relative_error,
    make_adapter,
    make_model_prompt,
    make_prompt,
    make_random_images,
    make_random_tensor,
    make_shot,
    make_shot_inputs,
    make_tiny_model,
)
from wanview.camera import Cameras
from wanview.camera.geometry.poses import compose_poses
from wanview.model_loaders import load_adapter, load_model
from wanview.model_loaders.state_dict_io import load_state_dict_lazy
from wanview.models import Prompt, SamplingConfig, Shot, View, prepare_shot
from wanview.nodes.integration.model_patching import apply_adapter
from wanview.nodes.integration.vae import ComfyVAECodec
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel
from wanview.nodes.shot.render import Decode, Render, ShotNode
from wanview.sampling import render

BASE_DIRECTORY = comfyui.import_comfyui()
TIMESTEP = 700.0
LORA_LAYER = "blocks.1.self_attn.v"
LORA_DOWN = make_random_tensor(4, 64, seed=3) / 8
LORA_UP = make_random_tensor(64, 4, seed=4)
LORA = {
    f"diffusion_model.{LORA_LAYER}.lora_down.weight": LORA_DOWN,
    f"diffusion_model.{LORA_LAYER}.lora_up.weight": LORA_UP,
}


def encode_clip_vision(images):
    return StubClipVision().encode_image(images, crop=False)


def make_reference_prompt(model, shot):
    """Return the prompt that the Shot node would encode for `shot`."""
    text = make_prompt(model.config).text
    if not model.family.checkpoint.uses_clip_vision(model.config):
        return Prompt(text, None)
    first_image = prepare_shot(model.family, shot).views[0].frames[:1]
    return Prompt(text, encode_clip_vision(first_image).penultimate_hidden_states)


def measure_error_against_torch(model, patcher):
    """Return the relative error of `patcher`'s second, cached, prediction against `model`'s."""
    shot = make_shot(model.family)
    inputs = make_shot_inputs(model, shot)
    noisy = make_random_tensor(1, *inputs.latent_shape)
    prompt = make_reference_prompt(model, shot)
    expected = model.predict_velocity(noisy, torch.tensor([TIMESTEP]), prompt, inputs)
    patcher, positive, *_ = run_shot_node(model, patcher)
    actual = comfyui.predict_velocity(patcher, positive, noisy, TIMESTEP, call_count=2)
    return compute_relative_error(actual, expected)


def apply_adapter_and_lora(base, filename, order):
    """Apply the adapter `filename` and `LORA`: "no LoRA", "LoRA first" or "adapter first"."""
    patcher = apply_lora(base, LORA) if order == "LoRA first" else base
    patcher = ApplyAdapter.execute(patcher, filename)[0]
    return apply_lora(patcher, LORA) if order == "adapter first" else patcher


@pytest.mark.parametrize("order", ["no LoRA", "LoRA first", "adapter first"])
@pytest.mark.parametrize("name", ["omni", "orbit"])
def test_zero_initialized_adapter_matches_builtin_wan(name, order):
    """OmniView covers the text-to-video base, and OrbitNVS the image-to-video base."""
    model = make_tiny_model(FAMILIES[name])
    model = replace(model, layers=model.family.build_layers(model.config))
    filename = save_model_files(model)
    patcher = apply_adapter_and_lora(LoadModel.execute(filename, "default")[0], filename, order)
    builtin_patcher = load_with_builtin_loader(filename)
    if order != "no LoRA":
        builtin_patcher = apply_lora(builtin_patcher, LORA)

    shot = make_shot(model.family)
    shot = replace(shot, views=shot.views if name == "orbit" else (), normals=False)
    patcher, positive, *_ = run_shot_node(model, patcher, shot, normals=False)
    builtin_options = {}
    if name == "orbit":
        condition = make_shot_inputs(model, shot).target.condition_latents
        builtin_options = {
            "concat_mask": 1 - condition[:, :4],
            "concat_latent_image": builtin_patcher.model.process_latent_out(condition[:, 4:]),
            "clip_vision_output": encode_clip_vision(shot.views[0].frames[:1]),
        }
    builtin_positive = [[positive[0][0], builtin_options]]
    noisy = make_random_tensor(1, 16, 3, 4, 6)
    expected = comfyui.predict_velocity(builtin_patcher, builtin_positive, noisy, TIMESTEP)
    actual = comfyui.predict_velocity(patcher, positive, noisy, TIMESTEP)
    assert compute_relative_error(actual, expected) < 1e-4


@for_each_family
def test_comfyui_prediction_matches_torch(family):
    model = make_tiny_model(family)
    assert measure_error_against_torch(model, load_as_patcher(model)) < 1e-5


@pytest.mark.parametrize("order", ["LoRA first", "adapter first"])
@pytest.mark.parametrize("name", ["omni", "orbit"])
def test_lora_applies_on_top_of_full_fine_tune_in_either_order(name, order):
    base_model = make_tiny_model(FAMILIES[name])
    tuned_weights = make_tiny_model(FAMILIES[name], seed=8).wan.state_dict()
    adapter_lora = {"blocks.0.ffn.2": (make_random_tensor(2, 96) / 8, make_random_tensor(64, 2))}
    filename = save_model_files(base_model, replaced=tuned_weights, lora=adapter_lora)
    base_patcher = LoadModel.execute(filename, "default")[0]
    patcher = apply_adapter_and_lora(base_patcher, filename, order)

    adapter = load_adapter(BASE_DIRECTORY / "models" / "wanview" / filename)
    expected_model = load_model(BASE_DIRECTORY / "models" / "diffusion_models" / filename, adapter)
    expected_model.wan.get_submodule(LORA_LAYER).weight += LORA_UP @ LORA_DOWN
    assert measure_error_against_torch(expected_model, patcher) < 1e-5
    # Another branch of the graph shares the base's module, and must see it unchanged.
    sibling_patcher = ApplyAdapter.execute(base_patcher, save_model_files(base_model))[0]
    assert measure_error_against_torch(base_model, sibling_patcher) < 1e-5


def test_fun_camera_from_builtin_loader_matches_torch_with_and_without_adapter():
    model = make_tiny_model(FAMILIES["fun"])
    builtin_patcher = load_with_builtin_loader(save_model_files(model))
    assert measure_error_against_torch(model, builtin_patcher) < 1e-5
    tuned_model = replace(model, layers=make_tiny_model(model.family, seed=8).layers)
    adapter = make_adapter(tuned_model, base_family="fun_camera")
    assert measure_error_against_torch(tuned_model, apply_adapter(builtin_patcher, adapter)) < 1e-5


@for_each_family
def test_fp8_model_matches_torch_with_rounded_weights(family):
    model = make_tiny_model(family)
    patcher = load_as_patcher(model, "fp8_e4m3fn")
    loaded_weights = patcher.model.diffusion_model.state_dict()
    assert loaded_weights["blocks.0.ffn.0.weight"].dtype == torch.float8_e4m3fn
    rounded_weights = {key: weight.float().cpu() for key, weight in loaded_weights.items()}
    model.wan.load_state_dict(model.wan.state_dict() | rounded_weights, strict=False)
    if family.checkpoint.release == "checkpoint":  # its camera layers are loaded in fp8 too
        rounded_layers = {
            key: weight.to(torch.float8_e4m3fn).float()
            for key, weight in model.layers.state_dict().items()
        }
        model.layers.load_state_dict(rounded_layers)
    patcher.set_model_compute_dtype(torch.float32)
    assert measure_error_against_torch(model, patcher) < 1e-5


def test_adapter_lora_applies_to_scaled_fp8_weights():
    model = make_tiny_model(FAMILIES["omni"])
    filename = save_model_files(model, lora={LORA_LAYER: (LORA_DOWN, LORA_UP)})
    quantize_to_scaled_fp8(filename, model.config, ["blocks.0.ffn.0", LORA_LAYER])
    patcher = ApplyAdapter.execute(LoadModel.execute(filename, "default")[0], filename)[0]
    error_without_lora = measure_error_against_torch(model, patcher)
    model.wan.get_submodule(LORA_LAYER).weight += LORA_UP @ LORA_DOWN
    error_with_lora = measure_error_against_torch(model, patcher)
    assert error_with_lora < 0.05 < error_without_lora  # fp8 has three mantissa bits


@for_each_family
def test_weights_are_read_only_inside_their_module_call(family):
    """With dynamic VRAM, which is off on a CPU, a weight is valid only during that call."""
    model = make_tiny_model(family)
    modules_by_weight_id = {
        id(parameter): module
        for module in (*model.wan.modules(), *model.layers.modules())
        for name, parameter in module.named_parameters(recurse=False)
        if name != "modulation"  # ComfyUI's Wan also reads this one directly
    }
    running_modules = []
    used_weight_ids = set()
    for module in set(modules_by_weight_id.values()):
        module.register_forward_pre_hook(lambda module, _: running_modules.append(module))
        module.register_forward_hook(lambda *_: running_modules.clear())

    class WeightAccessGuard(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            kwargs = kwargs or {}
            for weight_id in modules_by_weight_id.keys() & map(id, (*args, *kwargs.values())):
                assert running_modules == [modules_by_weight_id[weight_id]]
                used_weight_ids.add(weight_id)
            return function(*args, **kwargs)

    inputs = make_shot_inputs(model, make_shot(family))
    noisy = make_random_tensor(1, *inputs.latent_shape)
    with WeightAccessGuard():
        model.predict_velocity(noisy, torch.ones(1), make_model_prompt(model), inputs)
    unused_weights = model.wan.img_emb.parameters() if family.name == "frame_crafter" else ()
    assert used_weight_ids == modules_by_weight_id.keys() - set(map(id, unused_weights))


@for_each_family
def test_layers_load_when_dynamic_vram_defers_weight_allocation(family, monkeypatch):
    model = make_tiny_model(family)
    with monkeypatch.context() as patch:
        patch.setattr(comfy.memory_management, "aimdo_enabled", True)
        patch.setattr(comfy.utils, "load_safetensors", load_state_dict_lazy)  # it needs a GPU
        patcher = load_as_patcher(model)
    assert measure_error_against_torch(model, patcher) < 1e-5


def make_pan_right_cameras(width, height, frame_count):
    """Return ComfyUI's "Pan Right": 1.5 units per clip, at half of a 16:9 image's focal lengths."""
    progress = torch.arange(frame_count, dtype=torch.float64)[:, None] / frame_count
    rotations = torch.eye(3).expand(frame_count, 3, 3)
    c2w = compose_poses(rotations, progress * torch.tensor([1.5, 0, 0]))
    intrinsics = torch.tensor([height * 16 / 9 / 2, height / 2, width / 2, height / 2])
    times = torch.arange(frame_count) / 16
    return Cameras(
        c2w, intrinsics.expand(frame_count, 4), (width, height), times, subject_distance=4
    )


def test_fun_camera_graph_matches_builtin_graph():
    model = make_tiny_model(FAMILIES["fun"])
    vae = comfyui.load_vae(BASE_DIRECTORY)
    clip_shape = (128, 80, 9)  # width, height and frame count
    image = make_random_images(1, clip_shape[:2])
    shot = Shot(make_pan_right_cameras(*clip_shape), (View(image),))
    inputs = make_node_inputs(model, shot=shot, vae=vae)
    actual = Decode.execute(run_ksampler(*ShotNode.execute(**inputs).args[:4]), vae)[0]

    builtin_outputs = WanCameraImageToVideo.execute(
        inputs["positive"],
        inputs["negative"],
        vae,
        *clip_shape,
        batch_size=1,
        start_image=image,
        clip_vision_output=encode_clip_vision(image),
        camera_conditions=WanCameraEmbedding.execute("Pan Right", *clip_shape)[0],
    )
    builtin_patcher = load_with_builtin_loader(save_model_files(model))
    builtin_patcher = ModelSamplingSD3().patch(builtin_patcher, 5.0)[0]
    builtin_latent = run_ksampler(builtin_patcher, *builtin_outputs.args)
    expected = nodes.VAEDecode().decode(vae, builtin_latent)[0]
    assert expected.std() > 0.05
    assert compute_relative_error(actual, expected) < 1e-4


@for_each_family
def test_render_node_matches_torch_sampling(family):
    """tests/models/test_sampling.py compares `render` with diffusers' schedulers."""
    model = make_tiny_model(family)
    vae = comfyui.load_vae(BASE_DIRECTORY)
    inputs = make_node_inputs(model, vae=vae)
    seed = 5
    frames, normals, cameras, fps, _ = Render.execute(seed=seed, steps=3, **inputs).args

    shot = make_shot(family)
    negative_text = inputs["negative"][0][0]
    expected = render(
        model,
        prepare_shot(family, shot),
        ComfyVAECodec(vae),
        make_reference_prompt(model, shot),
        negative_text,
        seed,
        family.sampling.with_steps(3),
        make_low_noise_expert(model),
    )
    assert compute_relative_error(frames, expected.frames) < 1e-4
    assert torch.equal(cameras.c2w, expected.cameras.c2w)
    assert fps == 16
    if expected.normals is None:
        assert "no normals" in normals.reason
    else:
        assert (normals - (expected.to_opengl_normals() / 2 + 0.5)).abs().median() < 1e-4


@pytest.mark.parametrize(("shift_input", "expected_shift"), [(0, 2.0), (9, 9.0)])
def test_render_uses_model_sampling_shift_unless_overridden(shift_input, expected_shift):
    model = make_tiny_model(FAMILIES["omni"])
    filename = save_model_files(model)
    shifted_base = ModelSamplingSD3().patch(LoadModel.execute(filename, "default")[0], 2.0)[0]
    inputs = make_node_inputs(model, ApplyAdapter.execute(shifted_base, filename)[0])
    actual = Render.execute(steps=2, cfg=1, shift=shift_input, **inputs)[0]

    shot = make_shot(model.family)
    expected = render(
        model,
        prepare_shot(model.family, shot),
        PoolingCodec(),
        make_reference_prompt(model, shot),
        negative=None,
        seed=0,
        sampling=SamplingConfig(steps=2, cfg=1.0, shift=expected_shift, solver="unipc"),
    )
    assert compute_relative_error(actual, expected.frames.clamp(0, 1)) < 1e-4
