"""Renders evaluation shots with a model and its encoders, as the Render node would."""

from dataclasses import replace
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from ...models import CameraControlModel, Prompt, RenderOutput, SamplingConfig, Shot, prepare_shot
from ...models.transformer.config import TEXT_TOKENS
from ...sampling import render
from ..data.scene import Scene
from ..encoders import EncoderLoader


class EvaluationPipeline:
    """Renders every shot with the same `seed` and an empty negative prompt.

    If `prompt` is not None, it replaces the caption of every scene. `low_noise` is the second
    expert of a family that has two.
    """

    def __init__(
        self,
        model: CameraControlModel,
        encoders: EncoderLoader,
        sampling: SamplingConfig,
        seed: int,
        prompt: str | None,
        low_noise: CameraControlModel | None = None,
    ) -> None:
        self.model = model
        self.sampling = sampling
        self._low_noise = low_noise
        self._seed = seed
        self._prompt = prompt
        self._codec = encoders.load_codec()
        self._clip_vision = encoders.load_clip_vision()
        self._text_encoder = None
        if encoders.files.text:
            # umT5 stays on the CPU: it runs once per scene, and would occupy 11 GB of VRAM.
            text_encoder = replace(encoders, device=torch.device("cpu")).load_text_encoder()
            self._text_encoder = lru_cache(maxsize=2)(text_encoder)

    @torch.no_grad()
    def __call__(self, scene: Scene, shot: Shot) -> RenderOutput:
        family = self.model.family
        resolved_shot = prepare_shot(family, shot)
        text = (scene.caption or family.default_prompt) if self._prompt is None else self._prompt
        clip_features = None
        if self._clip_vision:
            clip_features = self._clip_vision(resolved_shot.views[0].frames[0])[None]
        prompt = Prompt(self._encode_text(text), clip_features)
        negative = self._encode_text("")
        return render(
            self.model,
            resolved_shot,
            self._codec,
            prompt,
            negative,
            self._seed,
            self.sampling,
            self._low_noise,
        )

    def _encode_text(self, text: str) -> Tensor:
        """Return embeddings [1, S, text_dim], which are zero for a model trained without text."""
        if self._text_encoder is None:
            return torch.zeros(1, 1, self.model.config.text_dim)
        embeddings = self._text_encoder(text)
        return F.pad(embeddings, (0, 0, 0, TEXT_TOKENS - len(embeddings)))[None]
