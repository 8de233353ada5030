"""Encodes a resolved shot to the inputs of a ComfyUI sampler."""

from collections.abc import Sequence
from dataclasses import dataclass

import comfy.model_management
import torch
from torch import Tensor

from ...models import LatentCodec, ModelFamily, ResolvedShot, ShotError, ShotInputs
from ...models.transformer.config import CLIP_DIM, CLIP_TOKENS
from .attachments import get_family_attachment
from .conditioning import ShotConditioning, add_shot_conditioning
from .encoding_cache import encode_with_cache
from .protocols import ComfyClipVision, ComfyPatcher, Conditioning

_CLIP_VISION_REMEDY = (
    "Load clip_vision_h.safetensors with Load CLIP Vision, and connect it to clip_vision."
)


@dataclass(frozen=True)
class SamplerInputs:
    """The conditioning and the empty latents with which a sampler renders one shot or window."""

    shot: ShotConditioning  # carried by both `positive` and `negative`
    positive: Conditioning
    negative: Conditioning
    empty_latents: Tensor  # [1, 16, F, h, w]


@dataclass(frozen=True)
class ShotEncoder:
    """The models and prompts connected to a node. They can encode any number of shots."""

    experts: Sequence[ComfyPatcher]  # one MODEL, or the high-noise and then the low-noise one
    positive: Conditioning
    negative: Conditioning
    codec: LatentCodec
    clip_vision: ComfyClipVision | None

    @property
    def family(self) -> ModelFamily:
        return get_family_attachment(self.experts[0]).family

    def encode_shot(self, shot: ResolvedShot) -> SamplerInputs:
        """Encode the views and cameras of `shot`, and add them to both prompts."""
        config = get_family_attachment(self.experts[0]).config
        uses_clip_vision = self.family.checkpoint.uses_clip_vision(config)
        image = self._encode_clip_features(shot) if uses_clip_vision else None
        return self.attach_inputs(self.family.encode_inputs(shot, self.codec), image)

    def attach_inputs(self, inputs: ShotInputs, image: Tensor | None) -> SamplerInputs:
        """Add `inputs` and the CLIP features `image` [1, 257, 1280] to both prompts."""
        attachments = tuple(map(get_family_attachment, self.experts))
        conditioning = ShotConditioning(attachments, inputs, image)
        device = comfy.model_management.intermediate_device()
        return SamplerInputs(
            shot=conditioning,
            positive=add_shot_conditioning(self.positive, conditioning),
            negative=add_shot_conditioning(self.negative, conditioning),
            empty_latents=torch.zeros(1, *inputs.latent_shape, device=device),
        )

    def _encode_clip_features(self, shot: ResolvedShot) -> Tensor:
        """Return [1, 257, 1280] for the first image, stretched to a square as in Wan's own code."""
        clip_vision = self.clip_vision
        if clip_vision is None:
            raise ShotError(
                f"This {self.family.title} model needs CLIP vision. {_CLIP_VISION_REMEDY}"
            )
        features = encode_with_cache(
            clip_vision,
            shot.views[0].frames[:1],
            lambda images: clip_vision.encode_image(images, crop=False).penultimate_hidden_states,
        )
        if features.shape[1:] != (CLIP_TOKENS, CLIP_DIM):
            raise ShotError(
                f"clip_vision gives features of shape {list(features.shape[1:])}, but Wan expects "
                f"{[CLIP_TOKENS, CLIP_DIM]}. {_CLIP_VISION_REMEDY}"
            )
        return features
