"""Quantized checkpoints, GGUF's packed weights, and LoRAs that hold full differences."""

import json

import comfy.memory_management
import comfy.model_patcher
import comfy.ops
import comfy.sd
import comfy.utils
import pytest
import torch
from comfy.quant_ops import QUANT_ALGOS, QuantizedTensor
from safetensors.torch import load_file, save_file

from support import comfyui
from support.graphs import load_as_patcher, run_shot_node, save_model_files
from support.node_helpers import apply_lora, sample_latents
from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_random_tensor,
    make_tiny_model,
)
from wanview.model_loaders import load_model, state_dict_io
from wanview.models import ModelError
from wanview.nodes.integration.attachments import get_layer_patchers
from wanview.nodes.model.loaders import ApplyAdapter, LoadModel

MODEL_DIRECTORY = comfyui.import_comfyui() / "models" / "diffusion_models"
INT8_CONVROT = {"format": "int8_tensorwise", "convrot": True, "convrot_groupsize": 64}
FORMATS = {  # the layer's settings, and the options of ComfyUI's quantizer
    "fp8": ({"format": "float8_e4m3fn"}, {"scale": "recalculate"}),
    "int8": ({"format": "int8_tensorwise"}, {}),
    "int8_convrot": (INT8_CONVROT, {"per_channel": True, "convrot": True, "convrot_groupsize": 64}),
    "nvfp4": ({"format": "nvfp4"}, {}),
}


def sample_model(model, patcher=None):
    return sample_latents(*run_shot_node(model, patcher), steps=1, cfg=1)


def encode_json(value):
    return torch.tensor(list(json.dumps(value).encode()), dtype=torch.uint8)


def save_quantized_model(model, format_name, prefix="", uses_metadata=False):
    """Save a checkpoint whose square block matrices are quantized, and round `model` likewise."""
    config, options = FORMATS[format_name]
    config = config | {"full_precision_matrix_mult": True}
    layout = QUANT_ALGOS[config["format"]]["comfy_tensor_layout"]
    path = MODEL_DIRECTORY / save_model_files(model)
    _, metadata = state_dict_io.read_header(path)
    parameters = model.wan.state_dict() | model.layers.state_dict()
    weights = {key: weight.clone() for key, weight in parameters.items()}
    layer_configs = {}
    for key, weight in parameters.items():
        if key.startswith("blocks.") and weight.shape == (64, 64):
            quantized = QuantizedTensor.from_float(weight, layout, **options)
            weights |= quantized.state_dict(key)
            layer_configs[key.removesuffix(".weight")] = config
            weight.copy_(quantized.dequantize())
    if uses_metadata:
        layers = {prefix + name: config for name in layer_configs}
        metadata["_quantization_metadata"] = json.dumps({"layers": layers})
    else:
        weights |= {f"{name}.comfy_quant": encode_json(config) for name in layer_configs}
    save_file(
        {prefix + key: weight.contiguous() for key, weight in weights.items()}, path, metadata
    )
    return path


@pytest.mark.parametrize(
    ("format_name", "prefix", "uses_metadata"),
    [(name, "", False) for name in FORMATS] + [("nvfp4", "model.diffusion_model.", True)],
)
def test_quantized_camera_layers_stay_quantized_and_match_their_rounded_weights(
    format_name, prefix, uses_metadata
):
    model = make_tiny_model(FAMILIES["lingbot"])
    path = save_quantized_model(model, format_name, prefix, uses_metadata)
    patcher = LoadModel.execute(path.name, "default")[0]
    layers = get_layer_patchers(patcher)[0].model
    assert all(isinstance(layer.weight, QuantizedTensor) for layer in layers.blocks[0].children())
    tolerance = 1e-2 if "int8" in format_name else 1e-4  # ComfyUI 0.30 also rounds int8's inputs
    assert compute_relative_error(sample_model(model, patcher), sample_model(model)) < tolerance


@pytest.mark.parametrize("uses_metadata", [False, True])
@pytest.mark.parametrize("format_name", FORMATS)
def test_torch_loader_decodes_scaled_formats_and_rejects_others_by_name(format_name, uses_metadata):
    model = make_tiny_model(FAMILIES["fun"])
    path = save_quantized_model(model, format_name, uses_metadata=uses_metadata)
    if format_name in ("fp8", "int8"):
        torch.testing.assert_close(load_model(path).wan.state_dict(), model.wan.state_dict())
        return
    with pytest.raises(ModelError, match=f"{format_name.split('_')[-1]}, which only ComfyUI"):
        load_model(path)


def test_marker_and_attention_config_tensors_are_accepted():
    model = make_tiny_model(FAMILIES["fun"])
    path = MODEL_DIRECTORY / save_model_files(model)
    extra_tensors = {
        "model_type.Wan2_1-Fun-1.3B": torch.empty(0),
        "blocks.0.self_attn.comfy_attention.config": encode_json({"attention": "unavailable"}),
    }
    state_dict_io.save_safetensors(
        path, load_file(path) | extra_tensors, state_dict_io.read_header(path)[1]
    )
    patcher = LoadModel.execute(path.name, "default")[0]
    assert torch.equal(sample_model(model, patcher), sample_model(model))


def test_dynamic_vram_neither_maps_file_as_writable_nor_copies_camera_layers(monkeypatch):
    """A writable mapping fails for a file that is larger than RAM and swap."""
    filename = save_model_files(make_tiny_model(FAMILIES["lingbot"]))
    tensors, metadata = state_dict_io.load_state_dict_lazy(MODEL_DIRECTORY / filename)
    safe_open = state_dict_io.safe_open

    def open_read_only(path, framework):
        assert framework != "pt"
        return safe_open(path, framework)

    monkeypatch.setattr(state_dict_io, "safe_open", open_read_only)
    # ComfyUI's own mapping and its dynamic patcher need a GPU.
    monkeypatch.setattr(comfy.memory_management, "aimdo_enabled", True)
    monkeypatch.setattr(comfy.utils, "load_safetensors", lambda _: (dict(tensors), metadata))
    monkeypatch.setattr(comfy.model_patcher.CoreModelPatcher, "is_dynamic", lambda _: True)
    layers = get_layer_patchers(LoadModel.execute(filename, "fp8_e4m3fn")[0])[0].model
    for key, weight in layers.named_parameters():
        assert weight.data_ptr() == tensors[key].data_ptr()
    for layer in layers.blocks[0].children():
        assert layer.weight_comfy_model_dtype == torch.float8_e4m3fn


class PackedTensor(torch.Tensor):
    """Q8_0 blocks [N, 34] that report the matrix's shape, as ComfyUI-GGUF's tensors do."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    @property
    def shape(self):
        return self.matrix_shape

    def dequantize(self):
        scales, values = self.as_subclass(torch.Tensor).split([2, 32], dim=1)
        return (scales.contiguous().view(torch.float16).float() * values).view(self.shape)


def pack_q8_0(weight):
    """Quantize a matrix to GGUF's Q8_0: a float16 scale and 32 int8 values in each block."""
    blocks = weight.reshape(-1, 32)
    scales = (blocks.abs().amax(1, keepdim=True) / 127).half()
    values = (blocks / scales).round().clamp(-127, 127).to(torch.int8)
    packed = torch.cat([scales.view(torch.int8), values], dim=1).as_subclass(PackedTensor)
    packed.matrix_shape = weight.shape
    return packed


class PackedOperations(comfy.ops.manual_cast):
    class Linear(torch.nn.Module):
        """A layer whose weight is usable only through its call."""

        def __init__(self, *args, **kwargs):
            super().__init__()

        def _load_from_state_dict(self, state_dict, prefix, *args):
            self._parameters["weight"] = pack_q8_0(state_dict[prefix + "weight"])
            self.bias = torch.nn.Parameter(state_dict[prefix + "bias"], requires_grad=False)

        def _apply(self, function, recurse=True):
            return self

        def forward(self, x):
            return torch.nn.functional.linear(x, self.weight.dequantize().to(x), self.bias.to(x))


@pytest.mark.parametrize("name", ["fun", "omni", "redirector"])
def test_gguf_weights_match_their_dequantized_model(name):
    model = make_tiny_model(FAMILIES[name])
    filename = save_model_files(model)
    options = {"custom_operations": PackedOperations}
    patcher = comfy.sd.load_diffusion_model(str(MODEL_DIRECTORY / filename), options)
    if model.family.checkpoint.release != "checkpoint":
        patcher = ApplyAdapter.execute(patcher, filename)[0]
    actual = sample_model(model, patcher)
    assert compute_relative_error(actual, sample_model(model)) > 1e-4
    for weight in model.wan.parameters():
        if weight.ndim == 2:
            weight.copy_(pack_q8_0(weight).dequantize())
    assert compute_relative_error(actual, sample_model(model)) < 1e-5


@pytest.mark.parametrize("name", ["fun", "omni"])
def test_lora_with_diff_keys_matches_merged_weights(name):
    model = make_tiny_model(FAMILIES[name])
    patcher = load_as_patcher(model)
    unpatched = sample_model(model, patcher)
    lora = {}
    layer_names = ["patch_embedding", "blocks.0.self_attn.norm_q", "blocks.1.norm3", "head.head"]
    for layer_name in layer_names:
        for parameter_name, parameter in model.wan.get_submodule(layer_name).named_parameters():
            suffix = "diff" if parameter_name == "weight" else "diff_b"
            difference = make_random_tensor(*parameter.shape, seed=len(lora)) / 20
            lora[f"diffusion_model.{layer_name}.{suffix}"] = difference
            parameter += difference
    actual = sample_model(model, apply_lora(patcher, lora))
    assert compute_relative_error(actual, sample_model(model)) < 1e-5
    assert compute_relative_error(actual, unpatched) > 1e-2
