"""The frozen encoders, loaded on demand from the single-file checkpoints that ComfyUI uses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...model_loaders.state_dict_io import open_safetensors
from ...models import ModelError, ModelFamily, WanConfig
from ...models.latents.small_codec import SmallCodec
from ...models.latents.spec import WAN_LATENTS
from ...models.transformer.config import CLIP_DIM
from ...utils.filesystem import hash_file
from ..recipe import EncodersConfig

ImageEncoderFn = Callable[[Tensor], Tensor]  # an image [H, W, 3] to CLIP features [257, 1280]


class _RequiredTensor(NamedTuple):
    """A tensor that identifies an encoder's file."""

    recipe_key: str  # in [encoders]
    expected_file: str  # for the error message
    name: str
    last_dim: int | None = None


@dataclass(frozen=True)
class EncoderLoader:
    """Loads encoders without retaining them: dropping the result releases its memory."""

    files: EncodersConfig
    device: torch.device
    dtype: torch.dtype

    @cached_property
    def image_fingerprint(self) -> str:
        """Text that changes whenever the latents or CLIP features of the same images would."""
        paths = (self.files.vae, self.files.small_codec, self.files.clip_vision)
        vae_dtype = self.dtype if self.files.vae else None  # the small codec is always float32
        return " ".join([*(hash_file(path) for path in paths if path), str(vae_dtype)])

    @cached_property
    def text_fingerprint(self) -> str:
        """Text that changes whenever the embedding of the same caption would."""
        return f"{hash_file(self.files.text)} {self.dtype}" if self.files.text else ""

    def validate_files(self, config: WanConfig, family: ModelFamily) -> None:
        """Raise unless the files are the encoders of this base. Only their headers are read."""
        uses_clip_vision = family.checkpoint.uses_clip_vision(config)
        if uses_clip_vision and not self.files.clip_vision:
            raise ModelError(f"This {family.title} model reads CLIP. Set encoders.clip_vision.")
        if self.files.clip_vision and not uses_clip_vision:
            raise ModelError(
                f"This {family.title} model does not read CLIP. Remove encoders.clip_vision."
            )
        for required in _list_required_tensors(config):
            path = getattr(self.files, required.recipe_key)
            if path and not _has_tensor(path, required.name, required.last_dim):
                raise ModelError(
                    f"{path} is not what encoders.{required.recipe_key} needs for this base. Use "
                    f"{required.expected_file}."
                )

    def load_codec(self) -> Any:
        """Load a `LatentCodec` whose `decode` is differentiable and accepts a batch dimension."""
        if self.files.vae:
            from .vae import WanVAE

            return WanVAE(self.files.vae, self.device, self.dtype)
        codec = SmallCodec.from_file(self.files.small_codec or "")
        return codec.requires_grad_(False).to(self.device)

    def load_clip_vision(self) -> ImageEncoderFn | None:
        """Load CLIP's image encoder, or return None if the recipe has none."""
        if not self.files.clip_vision:
            return None
        from .clip_vision import ClipVisionEncoder

        return ClipVisionEncoder(self.files.clip_vision, self.device, self.dtype)

    def load_text_encoder(self) -> Callable[[str], Tensor]:
        """Load umT5, which maps a caption to its embedding [S, 4096]."""
        from .text import TextEncoder

        return TextEncoder(Path(self.files.text or ""), self.device, self.dtype)


def _list_required_tensors(config: WanConfig) -> list[_RequiredTensor]:
    umt5_file = "Comfy-Org's umt5_xxl_fp16.safetensors, or its fp8 form"
    return [
        _RequiredTensor("vae", "wan_2.1_vae.safetensors", "conv2.bias", WAN_LATENTS.channels),
        _RequiredTensor(
            "clip_vision", "clip_vision_h.safetensors", "vision_model.pre_layrnorm.bias", CLIP_DIM
        ),
        _RequiredTensor("small_codec", "the demo's codec.safetensors", "std"),
        _RequiredTensor("text", umt5_file, "spiece_model"),
        _RequiredTensor("text", umt5_file, "shared.weight", config.text_dim),
    ]


def _has_tensor(path: Path, name: str, last_dim: int | None) -> bool:
    """Return whether the file has a tensor `name` whose last dimension is `last_dim`, if given."""
    with open_safetensors(path) as file:
        names = file.keys()
        return name in names and last_dim in (None, file.get_slice(name).get_shape()[-1])
