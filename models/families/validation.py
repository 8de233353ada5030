"""Checks that loaded weights suit a family."""

from ..errors import ModelError
from ..transformer.config import WanConfig
from .base import ModelFamily


def validate_base(family: ModelFamily, config: WanConfig) -> None:
    """Raise ModelError unless a transformer with `config` can be the base of `family`."""
    spec = family.checkpoint
    if config.in_channels != spec.in_channels:
        raise ModelError(
            f"{family.title} needs {spec.base_title}, with {spec.in_channels} input channels. "
            f"This model has {config}."
        )
    if spec.text_uses_clip_layers and not config.uses_clip:
        raise ModelError(f"{family.title} needs {spec.base_title}. This model has {config}.")


def validate_experts(family: ModelFamily, has_low_noise: bool) -> None:
    """Raise ModelError unless a low-noise expert is present exactly if `family` has one."""
    if has_low_noise and not family.checkpoint.expert_boundary:
        raise ModelError(f"{family.title} is one model. Disconnect low_noise_model.")
    if family.checkpoint.expert_boundary and not has_low_noise:
        raise ModelError(
            f"{family.title} is two models. Connect its high-noise model as model, and its "
            "low-noise model as low_noise_model."
        )
