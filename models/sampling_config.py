"""The settings of a sampling run."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from .errors import ModelError

MAX_STEPS = 1000

SolverName = Literal["euler", "even_euler", "unipc", "renoise"]
PresetName = Literal["final", "draft", "distilled"]

MAX_FEW_STEPS = 8  # the most steps for which step-distillation LoRAs are trained
DRAFT_STEPS = 20  # as in ComfyUI's templates without a LoRA
DISTILLED_STEPS = 4


@dataclass(frozen=True)
class SamplingConfig:
    """Step count, guidance scale, sigma shift and solver. Adapter files store these fields."""

    steps: int
    cfg: float
    shift: float
    solver: SolverName

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= MAX_STEPS:
            raise ModelError(f"steps must be between 1 and {MAX_STEPS}, got {self.steps}.")
        if not 0 < self.shift < math.inf:
            raise ModelError(f"shift must be positive and finite, got {self.shift}.")
        if not self.cfg >= 0:
            raise ModelError(f"cfg must be at least 0, got {self.cfg}.")

    def with_steps(self, steps: int) -> "SamplingConfig":
        """Set `steps`. Few steps get even sigmas: the last step of "euler" does almost nothing."""
        is_uneven = steps <= MAX_FEW_STEPS and self.solver == "euler"
        return replace(self, steps=steps, solver="even_euler" if is_uneven else self.solver)

    def with_preset(self, preset: PresetName) -> "SamplingConfig":
        """Apply `preset` to a model's defaults, unless it is already a few-step model."""
        if preset == "final" or self.steps <= MAX_FEW_STEPS:
            return self
        if preset == "draft":
            return self.with_steps(min(self.steps, DRAFT_STEPS))
        return replace(self, steps=DISTILLED_STEPS, cfg=1.0, solver="even_euler")
