"""Render's inputs that select the noise, the schedule and the solver."""

from dataclasses import replace
from typing import Literal, get_args

from comfy_api.latest import io
from torch import Tensor

from ...models import ModelError, SamplingConfig
from ...models.sampling_config import (
    DISTILLED_STEPS,
    DRAFT_STEPS,
    MAX_STEPS,
    PresetName,
    SolverName,
)
from ...sampling.solvers import Schedule
from ..integration.sampler import SEED_COUNT
from ..schema import make_float_input

SolverChoice = SolverName | Literal["auto"]

_MIN_INITIAL_SIGMA = 0.9


def make_sampling_inputs() -> list[io.Input]:
    """Build `seed`, `steps`, `cfg` and `shift`."""
    default_hint = "0 uses the preset's value."
    return [
        io.Int.Input(
            "seed",
            default=0,
            min=0,
            max=SEED_COUNT - 1,
            control_after_generate=True,
            tooltip="Chooses the starting noise. Another seed gives another result.",
        ),
        io.Int.Input(
            "steps", default=0, min=0, max=MAX_STEPS, tooltip=f"Sampling steps. {default_hint}"
        ),
        make_float_input(
            "cfg",
            default=0,
            min=0,
            max=100,
            tooltip="How strongly to follow the prompt. At 1 the negative prompt is skipped. "
            f"{default_hint}",
        ),
        make_float_input(
            "shift",
            default=0,
            min=0,
            max=100,
            tooltip=f"A higher value spends more of the steps at high noise. {default_hint}",
        ),
    ]


def make_schedule_inputs() -> list[io.Input]:
    """Build the optional `solver`, `preset`, `decode_vae` and `sigmas`."""
    return [
        io.Combo.Input(
            "solver",
            ["auto", *get_args(SolverName)],
            optional=True,
            advanced=True,
            tooltip="auto uses the model's own, with evenly spaced sigmas if there are few steps. "
            "even_euler always has those, as step-distillation LoRAs expect.",
        ),
        io.Combo.Input(
            "preset",
            list(get_args(PresetName)),
            optional=True,
            tooltip=f"final: the authors' settings. draft: at most {DRAFT_STEPS} steps. distilled: "
            f"{DISTILLED_STEPS} steps at CFG 1, for a step-distillation LoRA. All have the same "
            "size, cameras and noise.",
        ),
        io.Vae.Input(
            "decode_vae",
            optional=True,
            tooltip="A faster VAE for drafts, such as lighttaew2_1. It only decodes.",
        ),
        io.Sigmas.Input(
            "sigmas",
            optional=True,
            tooltip="A whole schedule from a scheduler node, in place of steps and shift.",
        ),
    ]


def parse_schedule(
    preset: SamplingConfig, *, steps: int, shift: float, solver: SolverChoice, sigmas: Tensor | None
) -> Schedule:
    """Return the schedule of `preset`, with each input that is not 0, "auto" or None applied."""
    config = replace(preset.with_steps(steps or preset.steps), shift=shift or preset.shift)
    if solver != "auto":
        config = replace(config, solver=solver)
    if sigmas is None:
        return Schedule.from_config(config)
    if steps or shift:
        raise ModelError(
            f"sigmas is connected, so steps={steps} and shift={shift:g} would have no effect. Set "
            "both to 0, or disconnect sigmas."
        )
    schedule = Schedule.from_sigmas(sigmas, config.solver)
    if schedule.sigmas[0] < _MIN_INITIAL_SIGMA:
        raise ModelError(
            f"sigmas starts at {schedule.sigmas[0]:.3g}, but Render starts from pure noise. "
            "Connect a whole schedule, with denoise at 1."
        )
    return schedule
