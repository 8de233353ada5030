"""CLIP ViT-H's image features as Wan uses them, on transformers."""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor
from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from ...model_loaders.state_dict_io import filter_by_prefix
from ...models.transformer.config import CLIP_DIM
from .loading import load_frozen_weights

_INPUT_SIZE = (224, 224)


class ClipVisionEncoder:
    """CLIP's vision tower without its last layer: Wan uses the penultimate hidden state."""

    def __init__(self, path: Path, device: torch.device, dtype: torch.dtype) -> None:
        weights = filter_by_prefix(load_file(path), "vision_model.")
        config = CLIPVisionConfig(
            hidden_size=CLIP_DIM,
            intermediate_size=len(weights["encoder.layers.0.mlp.fc1.bias"]),
            num_hidden_layers=sum(key.endswith("mlp.fc1.bias") for key in weights) - 1,
            num_attention_heads=16,
            patch_size=14,
            hidden_act="gelu",
        )
        with torch.device("meta"):
            model = CLIPVisionModelWithProjection(config).vision_model
        self.model = load_frozen_weights(model, weights, path, device, dtype)
        # A non-persistent buffer, which loading leaves on the meta device.
        embeddings = self.model.embeddings
        embeddings.position_ids = torch.arange(embeddings.num_positions, device=device)[None]
        self.device = device
        self.dtype = dtype

    def __call__(self, image: Tensor) -> Tensor:
        """Encode `image` [H, W, 3] in [0, 1] to [257, 1280].

        The image is stretched to a square, not cropped, and quantized to 8 bits.
        """
        pixels = image.to(self.device).movedim(-1, 0)[None]
        pixels = F.interpolate(pixels, _INPUT_SIZE, mode="bicubic", antialias=True)
        mean, std = pixels.new_tensor([OPENAI_CLIP_MEAN, OPENAI_CLIP_STD])[..., None, None]
        pixels = (pixels.mul(255).round().clamp(0, 255) / 255 - mean) / std
        return self.model(pixel_values=pixels.to(self.dtype)).last_hidden_state[0].float()
