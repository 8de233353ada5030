"""Loading, saving and validating checkpoints and adapter files."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_adapter,
    make_random_tensor,
    make_shot,
    make_tiny_model,
    predict_fixed_step,
)
from wanview.model_loaders import (
    compute_fingerprint,
    load_adapter,
    load_model,
    save_adapter,
    save_wan_checkpoint,
)
from wanview.model_loaders.adapter import BaseModelInfo
from wanview.models import ModelError
from wanview.models.families.omni_view import OmniView

ADAPTER_V1_PATH = Path(__file__).parent / "samples" / "adapter_v1.safetensors"


def save_base(directory, weights, config):
    path = directory / "base.safetensors"
    save_wan_checkpoint(config, weights, path)
    return path


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_adapter_round_trips_with_lora_and_replaced_weights(tmp_path, family):
    model = make_tiny_model(family)
    prefixed_weights = model.wan.state_dict(prefix="model.diffusion_model.")
    base_path = save_base(tmp_path, prefixed_weights, model.config)
    lora_a = make_random_tensor(4, 64) / 8
    lora_b = make_random_tensor(64, 4, seed=1)
    replacement = make_random_tensor(64, 64, seed=2) / 8
    adapter = make_adapter(
        model,
        lora={"blocks.1.self_attn.v": (lora_a, lora_b)},
        replaced={"blocks.1.self_attn.v.weight": replacement},
    )
    save_adapter(adapter, tmp_path / "adapter.safetensors")

    loaded_model = load_model(base_path, load_adapter(tmp_path / "adapter.safetensors"))
    model.wan.blocks[1].self_attn.v.weight.data = replacement + lora_b @ lora_a
    assert loaded_model.family == family
    shot = make_shot(family)
    expected = predict_fixed_step(model, shot)
    assert compute_relative_error(predict_fixed_step(loaded_model, shot), expected) < 1e-6


def test_load_adapter_reads_all_of_version_1_sample():
    adapter = load_adapter(ADAPTER_V1_PATH)
    stored = load_file(ADAPTER_V1_PATH)
    assert adapter.family == OmniView(width=1, fps=24.0, frozen_context=True, subject_distance=2.5)
    assert (adapter.base.dim, adapter.base.blocks, adapter.base_name) == (16, 1, "tiny.safetensors")
    assert torch.equal(adapter.lora["blocks.0.ffn.0"][1], stored["lora_b.blocks.0.ffn.0"])
    assert torch.equal(adapter.replaced["head.modulation"], stored["replaced.head.modulation"])
    assert torch.equal(adapter.layers["blocks.0.q.weight"], stored["layers.blocks.0.q.weight"])


@pytest.mark.parametrize(
    "dtype", [torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2]
)
def test_validate_base_accepts_any_precision_and_rejects_other_bases(dtype):
    def make_base_info(model):
        fingerprint = compute_fingerprint(
            lambda key: model.wan.get_parameter(key).to(dtype), model.config.blocks
        )
        return BaseModelInfo(model.config, family=None, fingerprint=fingerprint)

    model = make_tiny_model(FAMILIES["omni"])
    other_model = make_tiny_model(FAMILIES["omni"], seed=5)
    adapter = make_adapter(model, base_name="the_base.safetensors")
    base = make_base_info(model)
    adapter.validate_base(base)
    for wrong_base, expected_message in [
        (make_base_info(other_model), r"different weights\. Load the_base\.safetensors"),
        (replace(base, config=replace(base.config, blocks=3)), "another base: it needs 2 blocks"),
        (replace(base, family=FAMILIES["recam"]), "another base: the model is ReCamMaster"),
    ]:
        with pytest.raises(ModelError, match=expected_message):
            adapter.validate_base(wrong_base)


def test_load_model_dequantizes_scaled_fp8(tmp_path):
    model = make_tiny_model(FAMILIES["omni"])
    weights = model.wan.state_dict()
    quantized = (weights["blocks.0.ffn.0.weight"] * 100).to(torch.float8_e4m3fn)
    weights["blocks.0.ffn.0.weight"] = quantized
    weights["blocks.0.ffn.0.scale_weight"] = torch.tensor(0.01)
    loaded_model = load_model(save_base(tmp_path, weights, model.config), make_adapter(model))
    actual = loaded_model.wan.blocks[0].ffn[0].weight
    assert compute_relative_error(actual, quantized.float() / 100) < 1e-6


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({}, "no camera layers"),
        ({"blocks.0.unknown_camera.weight": torch.ones(2)}, "unknown_camera.weight is not a layer"),
        ({"blocks.1.ffn.2.bias": None}, "blocks.1.ffn.2.bias is missing"),
        ({"head.modulation": None}, "not a complete Wan 2.1"),
    ],
)
def test_load_model_rejects_missing_or_unknown_layers(tmp_path, overrides, expected_message):
    model = make_tiny_model(FAMILIES["omni"])
    weights = model.wan.state_dict() | overrides
    weights = {key: tensor for key, tensor in weights.items() if tensor is not None}
    with pytest.raises(ModelError, match=expected_message):
        load_model(save_base(tmp_path, weights, model.config))


@pytest.mark.parametrize("loader", [load_adapter, load_model])
@pytest.mark.parametrize("end_offset", [0, 5, 300, -1])
def test_loaders_report_truncated_file_by_name(tmp_path, loader, end_offset):
    path = tmp_path / "partial.safetensors"
    path.write_bytes(ADAPTER_V1_PATH.read_bytes()[:end_offset])
    with pytest.raises(ModelError, match=r"partial\.safetensors is truncated"):
        loader(path)


def test_loaders_distinguish_adapters_from_checkpoints(tmp_path):
    model = make_tiny_model(FAMILIES["omni"])
    with pytest.raises(ModelError, match="is an adapter"):
        load_model(ADAPTER_V1_PATH)
    with pytest.raises(ModelError, match="not an adapter that WanView supports"):
        load_adapter(save_base(tmp_path, model.wan.state_dict(), model.config))


@pytest.mark.parametrize(
    ("metadata_overrides", "tensor_overrides", "expected_message"),
    [
        ({"version": 2}, {}, "format version 2, from a newer WanView"),
        ({"family": "next"}, {}, 'family "next", from a newer'),
        ({"settings": {"novel": 1}}, {}, 'setting "novel", from a newer'),
        ({"settings": {"width": -1}}, {}, "corrupt.*width must be positive"),
        ({"base": {"blocks": 10**9}}, {}, "corrupt.*fingerprint"),
        ({}, {"layers.blocks.0.q.bias": torch.ones(3)}, r"corrupt.*q\.bias is \[3\]"),
        ({}, {"layers.blocks.0.q.bias": torch.ones(16) / 0}, "corrupt.*NaN"),
        ({}, {"lora_a.head.head": torch.ones(1, 16)}, "corrupt.*half of a LoRA pair.*head.head"),
        ({}, {"replaced.nothing": torch.ones(1)}, "corrupt.*nothing is not a layer"),
        ({}, {"extra.weight": torch.ones(1)}, "corrupt.*extra.weight has none of the prefixes"),
    ],
)
def test_load_adapter_rejects_corrupt_or_newer_file(
    tmp_path, metadata_overrides, tensor_overrides, expected_message
):
    with safe_open(ADAPTER_V1_PATH, "pt") as file:
        metadata = json.loads(file.metadata()["wanview_adapter"]) | metadata_overrides
    path = tmp_path / "adapter.safetensors"
    tensors = load_file(ADAPTER_V1_PATH) | tensor_overrides
    save_file(tensors, path, {"wanview_adapter": json.dumps(metadata)})
    with pytest.raises(ModelError, match=expected_message):
        load_adapter(path)
