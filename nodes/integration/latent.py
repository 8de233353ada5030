"""Carries a resolved shot from Shot to Decode in a LATENT, whose extra fields samplers copy."""

from dataclasses import replace

import torch
from comfy_api.latest import io
from torch import Tensor

from ...models import ResolvedShot, ShotError
from .attachments import WANVIEW_KEY
from .graph import find_upstream_links
from .protocols import Latent
from .shot_encoder import SamplerInputs

_SAMPLED_EVENT_KEY = f"{WANVIEW_KEY}_sampled"
_SHOT_CONDITIONING_OUTPUTS = (1, 2)
_SHOT_LATENT_OUTPUT = 3


def make_shot_latent(sampler_inputs: SamplerInputs, shot: ResolvedShot) -> Latent:
    """Return an empty LATENT that carries `shot`."""
    # The LATENT stays in ComfyUI's output cache, and decoding needs none of the views' pixels.
    views = tuple(
        replace(view, frames=torch.empty(0), depth=None, mask=None) for view in shot.views
    )
    return {
        "samples": sampler_inputs.empty_latents,
        WANVIEW_KEY: replace(shot, views=views),
        _SAMPLED_EVENT_KEY: sampler_inputs.shot.sampled_event,
    }


def unpack_shot_latent(
    latent: Latent, hidden: io.HiddenHolder | None
) -> tuple[ResolvedShot, Tensor]:
    """Return the shot in a sampled LATENT, and its unnormalized latents [B, 16, F, h, w]."""
    if WANVIEW_KEY not in latent:
        raise ShotError(
            "The latent in samples did not come from WanView Shot. Sample Shot's latent output."
        )
    if not latent[_SAMPLED_EVENT_KEY].is_set() or _is_conditioning_unused(hidden):
        raise ShotError(
            "The latent in samples was not sampled with its shot, so it ignores the cameras. "
            "Connect Shot's model, positive and negative to the sampler too."
        )
    return latent[WANVIEW_KEY], latent["samples"]


def _is_conditioning_unused(hidden: io.HiddenHolder | None) -> bool:
    """Return whether the graph reads Shot's latent without its conditioning.

    The sampled event cannot show this, since it stays set in Shot's cached output.
    """
    links = find_upstream_links(hidden)
    outputs = {link.output_index for link in links if link.node_type == "WanViewShot"}
    return _SHOT_LATENT_OUTPUT in outputs and outputs.isdisjoint(_SHOT_CONDITIONING_OUTPUTS)
