"""The weights that a family runs on, and the form in which its authors release them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from torch import Tensor

from ..transformer.config import WanConfig

if TYPE_CHECKING:
    from .base import ModelFamily

# Maps an overlay's tensors to the base's and the family's key names; None if it is another's.
OverlayConverter = Callable[[Mapping[str, Tensor]], dict[str, Tensor] | None]


@dataclass(frozen=True)
class CheckpointSpec:
    """What a family requires of its base model, and how its released files are recognized."""

    base_title: str  # the base model's name in messages
    in_channels: int  # of the base model
    # A full checkpoint, one that looks like plain Wan so that the user must name its family, an
    # overlay on a base, or None for a family without released weights.
    release: Literal["checkpoint", "unmarked", "overlay"] | None = None
    extends: type[ModelFamily] | None = None  # the family whose checkpoint is the base
    expert_boundary: int | None = None  # the timestep below which the low-noise expert runs
    text_uses_clip_layers: bool = False  # the base's CLIP layers are required, but read text tokens
    convert_overlay: OverlayConverter = lambda tensors: None
    # Reads the family's settings from a converted overlay's shapes.
    infer_settings: Callable[[Mapping[str, Tensor]], Mapping[str, int]] = lambda tensors: {}

    def uses_clip_vision(self, config: WanConfig) -> bool:
        """Return whether the model reads CLIP vision features."""
        return config.uses_clip and not self.text_uses_clip_layers

    def is_low_noise(self, timestep: float) -> bool:
        """Return whether the low-noise expert runs at `timestep`."""
        return self.expert_boundary is not None and timestep < self.expert_boundary
