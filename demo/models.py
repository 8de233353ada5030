"""The bundled demo models: a tiny OrbitNVS and OmniView, trained on simple colored shapes."""

from pathlib import Path
from typing import Final

import torch
from torch import Tensor

from ..models import ModelError, WanConfig
from ..models.latents.small_codec import SmallCodec

MODEL_NAMES = ("orbit", "omni")
SHAPE_KINDS: Final = ("ball",)  # the procedural shapes in the training data

_WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")


def files(name: str) -> tuple[Path, Path]:
    """Return the paths of the base checkpoint and the adapter of the demo model `name`."""
    if name not in MODEL_NAMES:
        raise ModelError(
            f"There is no demo model named {name!r}. Choose {' or '.join(MODEL_NAMES)}."
        )
    base_path = _WEIGHTS_DIRECTORY / f"{name}-base.safetensors"
    adapter_path = _WEIGHTS_DIRECTORY / f"{name}-adapter.safetensors"
    return base_path, adapter_path


def codec() -> SmallCodec:
    """Load the codec that both demo models use instead of Wan's VAE."""
    return SmallCodec.from_file(_WEIGHTS_DIRECTORY / "codec.safetensors")


def text(config: WanConfig) -> Tensor:
    """Return the constant text embedding [1, 1, text_dim] that the models were trained with."""
    return torch.zeros(1, 1, config.text_dim)
