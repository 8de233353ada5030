"""Denoising steps recorded from each family's official code. See tests/vectors/README.md."""

import json
import math
import os
import zlib
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from einops import rearrange
from safetensors.torch import load_file, save_file

from wanview.camera import Cameras
from wanview.models import Prompt

VECTOR_DIRECTORY = Path(os.environ.get("WANVIEW_VECTORS") or Path(__file__).parents[1] / "vectors")


def make_named_normal(name, shape):
    """Return float64 standard normal values, seeded by the CRC-32 of `name`."""
    generator = np.random.RandomState(zlib.crc32(name.encode()))
    return torch.from_numpy(generator.standard_normal(shape))


class GoldenVectors:
    """One family's recorded tensors. The weights and the prompt are regenerated from a seed."""

    def __init__(self, family_name):
        self.metadata = json.loads((VECTOR_DIRECTORY / f"{family_name}.json").read_text())
        self.tensors = load_file(VECTOR_DIRECTORY / f"{family_name}.safetensors")

    def __getitem__(self, name):
        return self.tensors[name]

    @property
    def frames(self):
        """The input frames [T, H, W, 3], with values between 0 and 1."""
        return self["frames"] / 255

    @property
    def prompt(self):
        """The text embedding, zero-padded to 512 tokens, and the CLIP features if it uses them."""
        seed = self.metadata["seed"]
        token_count = self.metadata["text_tokens"]
        text = make_named_normal(f"{seed}/text", (token_count, 4096))
        text = F.pad(text, (0, 0, 0, 512 - token_count))
        image = make_named_normal(f"{seed}/clip", (257, 1280))[None].float()
        return Prompt(text[None].float(), image if self.metadata["uses_clip"] else None)

    def get_cameras(self, poses="c2w"):
        """Return 16 fps cameras, with the poses of the tensor named `poses`."""
        size = (self.metadata["width"], self.metadata["height"])
        return Cameras(self[poses], self["intrinsics"], size, torch.arange(len(self[poses])) / 16)

    def save_weights(self, part, path):
        """Write `part` ("base" or "overlay") with the released key names, and return `path`."""
        shapes = self.metadata[part]
        save_file({key: self._make_weight(part, key, shape) for key, shape in shapes.items()}, path)
        return path

    def _make_weight(self, part, key, shape):
        values = make_named_normal(f"{self.metadata['seed']}/{part}/{key}", shape)
        if len(shape) > 1:
            return (values / math.sqrt(math.prod(shape[1:]))).float()
        return (0.1 * values + key.endswith("weight")).float()


class GoldenVectorCodec:
    """The causal linear stub that replaced the VAE when the vectors were recorded."""

    def encode(self, frames):
        colors = F.avg_pool2d(frames.double().movedim(-1, 1) * 2 - 1, 8)
        padded = torch.cat([colors[:1]] * 3 + [colors])
        weight = make_named_normal("vae/a", (16, 12))
        bias = make_named_normal("vae/b", 16)
        latents = []
        previous_latent = 0
        for frame_group in rearrange(padded, "(f k) c h w -> f h w (c k)", k=4):
            previous_latent = frame_group @ weight.T + bias + previous_latent / 2
            latents.append(previous_latent)
        return torch.stack(latents).movedim(-1, 0).float()
