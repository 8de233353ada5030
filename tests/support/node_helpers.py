"""Helpers for the tests that call nodes in this process. Import it after `import_comfyui()`."""

import comfy.sd
import nodes
import pytest
import torch
from safetensors.torch import load_file

from support import comfyui
from support.graphs import run_ksampler
from support.tiny_models import FAMILIES
from wanview.model_loaders import save_wan_checkpoint

for_each_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


def sample_latents(*sampler_inputs, **options):
    """Run KSampler, and return its latents as a tensor."""
    return run_ksampler(*sampler_inputs, **options)["samples"]


def load_with_builtin_loader(filename):
    """Load a model with ComfyUI's Load Diffusion Model node."""
    return nodes.UNETLoader().load_unet(filename, "default")[0]


def apply_lora(patcher, lora):
    """Return a clone of `patcher` with the state dict `lora` applied at full strength."""
    return comfy.sd.load_lora_for_models(patcher, None, lora, 1.0, 0)[0]


def quantize_to_scaled_fp8(filename, config, layer_names, input_scale=None):
    """Rewrite a saved model in ComfyUI's scaled fp8 format, quantizing only `layer_names`.

    With an `input_scale`, the file asks for fp8 matmuls.
    """
    path = comfyui.import_comfyui() / "models" / "diffusion_models" / filename
    marker = torch.zeros(2 if input_scale is None else 0, dtype=torch.float8_e4m3fn)
    weights = load_file(path) | {"scaled_fp8": marker}
    for name in layer_names:
        weights[f"{name}.weight"] = (weights[f"{name}.weight"] * 500).to(torch.float8_e4m3fn)
        weights[f"{name}.scale_weight"] = torch.tensor(1 / 500)
        if input_scale is not None:
            weights[f"{name}.scale_input"] = torch.tensor(input_scale)
    save_wan_checkpoint(config, weights, path)


def record_results(monkeypatch, owner, name):
    """Patch the callable `owner.name`, and return a list that receives each call's result."""
    results = []
    original = getattr(owner, name)

    def call_and_record(*args, **kwargs):
        results.append(original(*args, **kwargs))
        return results[-1]

    monkeypatch.setattr(owner, name, call_and_record)
    return results
