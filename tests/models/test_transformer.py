"""The Wan transformer matches diffusers, and its state dicts match the released checkpoints."""

import hashlib

import pytest
import torch
from diffusers import WanTransformer3DModel
from diffusers.loaders.single_file_utils import convert_wan_transformer_to_diffusers
from torch.nn.functional import scaled_dot_product_attention

from support.tiny_models import (
    compute_relative_error,
    make_prompt,
    make_random_tensor,
    make_tiny_config,
    randomize_weights,
)
from wanview.model_loaders import detect_family, infer_config
from wanview.model_loaders.adapter import get_base_shapes, get_layer_shapes
from wanview.models import Prompt, WanConfig, WanTransformer
from wanview.models.families.fun_camera import FunCamera
from wanview.models.families.fun_camera_22 import FunCamera22
from wanview.models.ops import attention
from wanview.models.transformer.embeddings import make_position_ids
from wanview.models.transformer.forward import TransformerInputs, run_transformer

WAN_14B = {"dim": 5120, "ffn_dim": 13824, "heads": 40, "blocks": 40}


def convert_to_diffusers(wan):
    config = wan.config
    diffusers_model = WanTransformer3DModel(
        num_attention_heads=config.heads,
        attention_head_dim=config.dim // config.heads,
        in_channels=config.in_channels,
        text_dim=config.text_dim,
        ffn_dim=config.ffn_dim,
        num_layers=config.blocks,
        image_dim=1280 if config.uses_clip else None,
        added_kv_proj_dim=config.dim if config.uses_clip else None,
    )
    diffusers_model.load_state_dict(convert_wan_transformer_to_diffusers(wan.state_dict()))
    return diffusers_model.requires_grad_(False)


@pytest.mark.parametrize("in_channels", [16, 36])
@pytest.mark.parametrize("per_token_timesteps", [False, True])
def test_run_transformer_matches_diffusers(in_channels, per_token_timesteps):
    wan = randomize_weights(WanTransformer(make_tiny_config(in_channels, dim=256)))
    latents = make_random_tensor(2, in_channels, 3, 4, 6)
    timesteps = 1000 * make_random_tensor(2, 18 if per_token_timesteps else 1).sigmoid()
    prompt = Prompt(make_random_tensor(2, 512, 32), make_prompt(wan.config).image)
    position_ids = make_position_ids(torch.arange(3.0)[None], 2, 3)
    inputs = TransformerInputs(latents, position_ids, timesteps, target_frame_count=3)

    image = None if prompt.image is None else prompt.image.expand(2, -1, -1)
    expected = convert_to_diffusers(wan)(latents, timesteps.squeeze(1), prompt.text, image).sample
    assert compute_relative_error(run_transformer(wan, inputs, prompt), expected) < 1e-4


@pytest.mark.parametrize(
    ("config", "family", "expected_hash"),
    [
        (WanConfig(), None, "9269f8db9040a9d860eaca435be61814"),
        (
            WanConfig(**WAN_14B, in_channels=36, uses_clip=True),
            None,
            "6bfcfb3b342cb286ce886889d519a77e",
        ),
        (
            WanConfig(in_channels=32, uses_clip=True),
            FunCamera(),
            "ac6a5aa74f4a0aab6f64eb9a72f19901",
        ),
        (
            WanConfig(**WAN_14B, in_channels=32, uses_clip=True),
            FunCamera(),
            "b61c605c2adbd23124d152ed28e049ae",
        ),
        (WanConfig(**WAN_14B, in_channels=36), FunCamera22(), "47dbeab5e560db3180adf51dc0232fb1"),
    ],
)
def test_full_size_state_dict_matches_released_checkpoint(config, family, expected_hash):
    """The hashes are DiffSynth's identifiers of the released files, over keys and shapes."""
    shapes = get_base_shapes(config) | (get_layer_shapes(family, config) if family else {})
    entries = [*shapes, *(f"{key}:{'_'.join(map(str, shape))}" for key, shape in shapes.items())]
    assert hashlib.md5(",".join(sorted(entries)).encode()).hexdigest() == expected_hash
    assert infer_config(shapes) == config
    assert detect_family(shapes, config) == family


def test_chunked_attention_matches_sdpa(monkeypatch):
    monkeypatch.setattr(attention, "_MAX_SCORES_PER_CHUNK", 500)
    q = make_random_tensor(2, 3, 31, 8, seed=0)
    k = make_random_tensor(2, 3, 17, 8, seed=1)
    v = make_random_tensor(2, 3, 17, 8, seed=2)
    expected = scaled_dot_product_attention(q, k, v, scale=0.3)
    actual = attention.compute_chunked_attention(q, k, v, scale=0.3)
    assert compute_relative_error(actual, expected) < 1e-6
