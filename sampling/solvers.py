"""Sigma schedules and ODE solvers for flow matching.

x = (1 - sigma) data + sigma noise, and the model predicts the velocity, noise - data.
"""

import math
import reprlib
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from ..models import ModelError, SamplingConfig
from ..models.sampling_config import MAX_STEPS, SolverName

_UNIPC_MAX_SIGMA = 0.999

VelocityFn = Callable[[Tensor, float], Tensor]  # of latents, at a timestep in [0, 1000]


class SolverOutput(NamedTuple):
    latents: Tensor  # after the step
    denoised: Tensor  # the model's estimate of the final latents


class _DenoisedEstimate(NamedTuple):
    sigma: float
    denoised: Tensor


def shift_sigmas(sigmas: Tensor, shift: float) -> Tensor:
    """Apply the timestep shift to `sigmas` [...]. A `shift` above 1 moves them toward 1."""
    return shift * sigmas / (1 + (shift - 1) * sigmas)


@dataclass(frozen=True)
class Schedule:
    """The noise levels of a run, and the solver that steps between them."""

    sigmas: tuple[float, ...]  # [steps + 1], decreasing to 0
    solver: SolverName

    def __post_init__(self) -> None:
        is_decreasing = all(high > low for high, low in pairwise(self.sigmas))
        has_valid_length = 1 <= len(self.sigmas) - 1 <= MAX_STEPS
        if not (has_valid_length and is_decreasing and self.sigmas[0] <= 1 and not self.sigmas[-1]):
            raise ModelError(
                f"sigmas must decrease from at most 1 to 0, in 1 to {MAX_STEPS} steps, got "
                f"{reprlib.repr(self.sigmas)}. Use a whole schedule that is made for this model."
            )

    @staticmethod
    def from_config(sampling: SamplingConfig) -> "Schedule":
        return Schedule(tuple(get_sigmas(sampling).tolist()), sampling.solver)

    @staticmethod
    def from_sigmas(sigmas: Tensor, solver: SolverName) -> "Schedule":
        """Use `sigmas` [steps + 1] as they are, except that UniPC cannot start at exactly 1."""
        values = sigmas.flatten().tolist()
        if solver == "unipc" and values[:1] == [1]:
            values[0] = max(_UNIPC_MAX_SIGMA, sum(values[:2]) / 2)
        return Schedule(tuple(values), solver)

    @property
    def timesteps(self) -> list[float]:
        """The model's timestep at each step. Wan's UniPC truncates them to integers."""
        timesteps = [1000 * sigma for sigma in self.sigmas[:-1]]
        return [max(math.floor(t), 1) for t in timesteps] if self.solver == "unipc" else timesteps

    def iterate_steps(self, predict: VelocityFn, noise: Tensor) -> Iterator[SolverOutput]:
        """Integrate from `noise` [B, C, F, h, w], calling `predict` once for each yielded step."""
        return _SOLVERS[self.solver](predict, noise, list(self.sigmas), self.timesteps)


def get_sigmas(sampling: SamplingConfig) -> Tensor:
    """Return float64 sigmas [steps + 1] that end in 0, spaced as the solver's authors do."""
    if sampling.solver == "euler":  # VideoX-Fun, whose minimum sigma is shifted twice
        min_sigma = float(shift_sigmas(torch.tensor(1e-3, dtype=torch.float64), sampling.shift))
        sigmas = torch.linspace(1, min_sigma, sampling.steps, dtype=torch.float64)
    else:  # Wan's UniPC, and DiffSynth's Euler
        max_sigma = _UNIPC_MAX_SIGMA if sampling.solver == "unipc" else 1.0
        sigmas = torch.linspace(max_sigma, 0, sampling.steps + 1, dtype=torch.float64)[:-1]
    shifted = shift_sigmas(sigmas, sampling.shift).clamp(max=1)
    return torch.cat([shifted, sigmas.new_zeros(1)])


def get_timesteps(sampling: SamplingConfig) -> list[float]:
    """Return the model's timestep at each step."""
    return Schedule.from_config(sampling).timesteps


def run_solver(predict: VelocityFn, noise: Tensor, sampling: SamplingConfig) -> Tensor:
    """Integrate from `noise` [B, C, F, h, w], and return the final latents."""
    return deque(Schedule.from_config(sampling).iterate_steps(predict, noise), maxlen=1)[0].latents


def _iterate_euler(
    predict: VelocityFn, x: Tensor, sigmas: list[float], timesteps: list[float]
) -> Iterator[SolverOutput]:
    for (sigma, next_sigma), timestep in zip(pairwise(sigmas), timesteps, strict=True):
        velocity = predict(x, timestep)
        denoised = x - sigma * velocity
        x = x + (next_sigma - sigma) * velocity
        yield SolverOutput(x, denoised)


def _iterate_renoising(
    predict: VelocityFn, x: Tensor, sigmas: list[float], timesteps: list[float]
) -> Iterator[SolverOutput]:
    """Mix each denoised estimate with fresh noise, as distribution-matched models are sampled."""
    fresh_noise = _iterate_noise(x)
    for (sigma, next_sigma), timestep in zip(pairwise(sigmas), timesteps, strict=True):
        denoised = x - sigma * predict(x, timestep)
        x = denoised.lerp(next(fresh_noise), next_sigma) if next_sigma else denoised
        yield SolverOutput(x, denoised)


def _iterate_noise(initial: Tensor) -> Iterator[Tensor]:
    """Yield noise like `initial` and seeded by it, so that one seed determines the whole run."""
    seed = zlib.crc32(initial.flatten()[:64].float().numpy(force=True).tobytes())
    generator = torch.Generator().manual_seed(seed)
    while True:
        yield torch.randn(initial.shape, generator=generator).to(initial)


def _iterate_unipc(
    predict: VelocityFn, x: Tensor, sigmas: list[float], timesteps: list[float]
) -> Iterator[SolverOutput]:
    """Run second-order UniPC (Zhao et al., 2023) with B(h) = expm1(h)."""
    history: list[_DenoisedEstimate] = []  # most recent first
    previous_x = x
    for (sigma, next_sigma), timestep in zip(pairwise(sigmas), timesteps, strict=True):
        denoised = x - sigma * predict(x, timestep)
        if history:  # the corrector repeats the previous step with its endpoint's estimate
            x = _compute_unipc_update(previous_x, history, sigma, endpoint=denoised)
        history = [_DenoisedEstimate(sigma, denoised), *history[:1]]
        previous_x = x
        x = _compute_unipc_update(x, history, next_sigma) if next_sigma else denoised
        yield SolverOutput(x, denoised)


def _compute_unipc_update(
    x: Tensor, history: list[_DenoisedEstimate], sigma: float, endpoint: Tensor | None = None
) -> Tensor:
    """Advance x from `history[0].sigma` to `sigma`. `endpoint` selects the corrector."""
    start = history[0]
    h = _sigma_to_log_snr(sigma) - _sigma_to_log_snr(start.sigma)
    phi = math.expm1(-h)
    # Divided differences of the denoised estimates, with their offsets in units of h.
    offsets = [
        (_sigma_to_log_snr(e.sigma) - _sigma_to_log_snr(start.sigma)) / h for e in history[1:]
    ]
    slopes = [
        (estimate.denoised - start.denoised) / offset
        for estimate, offset in zip(history[1:], offsets, strict=True)
    ]
    if endpoint is not None:
        slopes.append(endpoint - start.denoised)

    weights = [0.5] * len(slopes)
    if len(slopes) == 2:  # match the first two moments of the exact integral
        first_moment = (phi / -h - 1) / phi
        second_moment = 2 * ((phi / -h - 1) / -h - 0.5) / phi
        history_weight = (first_moment - second_moment) / (1 - offsets[0])
        weights = [history_weight, first_moment - history_weight]
    correction = sum(weight * slope for weight, slope in zip(weights, slopes, strict=True))
    return sigma / start.sigma * x - (1 - sigma) * phi * (start.denoised + correction)


def _sigma_to_log_snr(sigma: float) -> float:
    return math.log((1 - sigma) / sigma)


_SOLVERS = {
    "euler": _iterate_euler,
    "even_euler": _iterate_euler,
    "unipc": _iterate_unipc,
    "renoise": _iterate_renoising,
}
