"""Runs a family's own solver as a ComfyUI sampler, with ComfyUI's CFG, previews and Cancel."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import comfy.sample
import comfy.samplers
import latent_preview
import torch
from torch import Tensor

from ...sampling.solvers import Schedule
from .attachments import get_family_attachment
from .protocols import ComfyPatcher
from .shot_encoder import SamplerInputs

SEED_COUNT = 2**64

_TIMESTEPS_PER_SIGMA = 1000


class ShotSampler:
    """Samples the windows of one shot under one progress bar, with consecutive seeds."""

    def __init__(
        self,
        experts: Sequence[ComfyPatcher],
        schedule: Schedule,
        *,
        cfg: float,
        seed: int,
        window_count: int,
    ) -> None:
        self._experts = experts
        self._schedule = schedule
        self._cfg = cfg
        self._seeds = itertools.count(seed)
        self._step_indices = itertools.count()
        self._total_steps = window_count * len(schedule.timesteps)
        self._show_preview = latent_preview.prepare_callback(experts[0], self._total_steps)

    def sample_window(self, inputs: SamplerInputs) -> Tensor:
        """Return unnormalized latents [B, 16, F, h, w]. The first window uses KSampler's noise.

        Each expert gets its own sampler call, so that ComfyUI loads only one at a time. The solver
        keeps its multistep history across those calls, as in the authors' code.
        """
        seed = next(self._seeds) % SEED_COUNT
        noise = comfy.sample.prepare_noise(inputs.empty_latents, seed)
        sampler = comfy.samplers.KSAMPLER(_ResumableSolver(noise, self._schedule))
        for patcher, sigmas in zip(self._experts, self._split_sigmas(), strict=False):
            latents = comfy.sample.sample_custom(
                model=patcher,
                noise=noise,
                cfg=self._cfg,
                sampler=sampler,
                sigmas=sigmas,
                positive=inputs.positive,
                negative=inputs.negative,
                latent_image=inputs.empty_latents,
                callback=self._report_step,
                seed=seed,
            )
        return latents

    def _split_sigmas(self) -> list[Tensor]:
        """Split the sigma schedule at the expert boundary, omitting a part that has no steps."""
        checkpoint = get_family_attachment(self._experts[0]).family.checkpoint
        timesteps = self._schedule.timesteps
        high_noise_steps = sum(not checkpoint.is_low_noise(timestep) for timestep in timesteps)
        sigmas = torch.tensor(self._schedule.sigmas)
        parts = (sigmas[: high_noise_steps + 1], sigmas[high_noise_steps:])
        return [part for part in parts if len(part) > 1]

    def _report_step(self, step: int, denoised: Tensor, latents: Tensor, step_count: int) -> None:
        """Report progress over the whole shot: `step` and `step_count` cover one sampler call."""
        self._show_preview(next(self._step_indices), denoised, latents, self._total_steps)


class _ResumableSolver:
    """A ComfyUI sampler function that continues from where its previous call stopped."""

    def __init__(self, noise: Tensor, schedule: Schedule) -> None:
        self._solver_outputs = schedule.iterate_steps(self._predict_velocity, noise)

    def __call__(
        self,
        model: Callable[..., Tensor],
        x: Tensor,
        sigmas: Tensor,
        extra_args: dict[str, Any],
        callback: Callable[[dict[str, Any]], None],
        disable: bool,
    ) -> Tensor:
        self._denoise = model
        self._extra_args = extra_args
        self._device = x.device
        for index, output in enumerate(itertools.islice(self._solver_outputs, len(sigmas) - 1)):
            callback({"i": index, "x": output.latents, "denoised": output.denoised.to(x)})
        return output.latents.to(x)

    def _predict_velocity(self, latents: Tensor, timestep: float) -> Tensor:
        x = latents.to(self._device)
        sigma = timestep / _TIMESTEPS_PER_SIGMA
        denoised = self._denoise(x, x.new_full([len(x)], sigma), **self._extra_args)
        return ((x - denoised) / sigma).to(latents)
