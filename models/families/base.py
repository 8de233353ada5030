"""The family interface: one way of conditioning the shared forward pass on a shot."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ...utils.types import Size
from ..caching.cache import InferenceCache
from ..caching.planner import CacheSpec
from ..errors import ModelError, ShotError
from ..guides import GuideStyle
from ..latents.codec import LatentCodec
from ..latents.inputs import ShotInputs
from ..latents.spec import WAN_LATENTS
from ..sampling_config import SamplingConfig
from ..shot import ResolvedShot
from ..transformer.config import WanConfig
from ..transformer.executor import SequenceShard
from ..transformer.hooks import TransformerHooks
from ..windowing.strategies import WindowStrategy
from .checkpoint_spec import CheckpointSpec


@dataclass(frozen=True)
class ForwardContext:
    """The state that a family's hooks may use during one forward pass."""

    layers: Any  # has the children of `ModelFamily.build_layers()` as attributes
    inputs: ShotInputs
    cache: InferenceCache
    with_context: bool  # whether the context tokens are in the sequence
    dtype: torch.dtype
    shard: SequenceShard


@dataclass(frozen=True)
class ModelFamily(ABC):
    """A family and its settings. Adapter files store the fields, so they can only be added to."""

    name: ClassVar[str]  # in adapter files and recipes
    title: ClassVar[str]  # in messages
    checkpoint: ClassVar[CheckpointSpec]
    window_strategy: ClassVar[WindowStrategy]
    default_prompt: ClassVar[str] = ""
    guide_style: ClassVar[GuideStyle | None] = None  # if it reads a guide drawn from depth
    supports_reversed_time: ClassVar[bool] = False
    is_trainable: ClassVar[bool] = True
    has_fixed_length: ClassVar[bool] = False  # every pass is `frames` long
    has_clean_context: ClassVar[bool] = True  # context tokens get timestep 0, not the targets'
    qk_width_multiplier: ClassVar[int] = 1  # the width of q and k relative to v

    sampling: SamplingConfig
    subject_distance: float  # in the units that the model was trained in
    size: Size  # the trained image size
    frames: int  # the longest trained clip

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if type(value) in (int, float) and not 0 < value < math.inf:
                raise ModelError(f"{self.title}'s {field} must be positive, got {value}.")

    @property
    def has_frozen_context(self) -> bool:
        """Whether context tokens attend only to each other."""
        return False

    # The network

    @abstractmethod
    def build_layers(self, config: WanConfig, ops: Any = nn) -> nn.Module:
        """Build the family's layers from `ops.Linear` and `ops.Conv2d`, under their released names.

        Layers under `blocks[i]` may be called only within block i, with which they are sharded.
        """

    @abstractmethod
    def build_hooks(self, context: ForwardContext) -> TransformerHooks:
        """Build the hooks that apply the layers during one forward pass."""

    def declare_caches(self, config: WanConfig, inputs: ShotInputs) -> list[CacheSpec]:
        """List the caches that the hooks use, most valuable first."""
        return []

    def estimate_activation_numel(self, config: WanConfig) -> int:
        """Return the peak number of elements per token that the hooks add to Wan's."""
        return 0

    # The shot

    @abstractmethod
    def adapt_shot(self, shot: ResolvedShot) -> ResolvedShot:
        """Return `shot` with the cameras that the model will get. Raises UnsupportedShotError."""

    @abstractmethod
    def encode_inputs(self, shot: ResolvedShot, codec: LatentCodec) -> ShotInputs:
        """Encode the views and normalize the cameras of an adapted `shot`."""

    def get_window_size(self, shot: ResolvedShot) -> int:
        """Return the number of targets that the model was trained to render in one pass."""
        return WAN_LATENTS.count_latent_frames(self.frames) if shot.stills else self.frames

    def build_target_frames(self, shot: ResolvedShot, frames: Tensor) -> Tensor:
        """Expand the ground truth `frames` [N, H, W, 3] to one for each camera of `shot.target`."""
        if len(frames) != len(shot.target):
            raise ShotError(
                f"{self.title} renders this shot as {len(shot.target)} frames, and the task gives "
                f"{len(frames)}. Use a task that draws clips of that length."
            )
        return frames


def zero_module(module: nn.Module) -> nn.Module:
    """Zero-initialize `module`, so that training starts from the unmodified base."""
    for parameter in module.parameters():
        nn.init.zeros_(parameter)
    return module
