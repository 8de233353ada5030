"""The state of one shot during one sampler call: its memory plan and its caches."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import comfy.model_management
import torch
from torch import Tensor

from ...models import CameraControlModel, InferenceCache, Prompt, ShotError, ShotInputs
from ...models.caching.planner import CachePlan
from .attachments import build_camera_model
from .conditioning import ShotConditioning
from .executor import ComfyExecutor
from .protocols import ComfyPatcher, TransformerOptions

# Weights are offloaded to make room for caches until caches and activations use this fraction of
# a device's memory.
_MAX_RESERVED_FRACTION = 0.5
_MAX_OVERESTIMATE_FACTOR = 2  # of the activation estimate, relative to the actual peak

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _DeviceState:
    """A session's model, inputs and cache on one device."""

    model: CameraControlModel
    inputs: ShotInputs
    image: Tensor | None
    cache: InferenceCache


class SamplingSession:
    """Replaces a `ShotConditioning` in "model_conds" for the duration of one sampler call."""

    def __init__(
        self,
        shot: ShotConditioning,
        *,
        batch_size: int,
        text_embeddings: Sequence[Tensor],
        allow_caching: bool,
    ) -> None:
        """Plan for one forward pass per step and per entry [b, S, 4096] of `text_embeddings`."""
        self.shot = shot
        self.was_used = False
        self._batch_size = batch_size
        self._branch_count = max(len(text_embeddings), 1)
        self._prompt_count = sum(len(text) for text in text_embeddings)
        self._text_token_count = max((text.shape[1] for text in text_embeddings), default=0)
        self._allow_caching = allow_caching
        self._can_batch_branches = True
        self._device_states: dict[torch.device, _DeviceState] = {}

    def validate_memory(self, patcher: ComfyPatcher) -> None:
        """Raise if the activations cannot fit even on an otherwise empty device."""
        required_bytes = self._estimate_activation_bytes(patcher, self._batch_size)
        total_bytes = comfy.model_management.get_total_memory(patcher.load_device)
        if required_bytes > _MAX_OVERESTIMATE_FACTOR * total_bytes:
            problem = (
                f"needs about {required_bytes / 2**30:.0f} GiB, and the device has "
                f"{total_bytes / 2**30:.0f} GiB"
            )
            raise ShotError(self.format_oom_message(problem))

    def format_oom_message(self, problem: str) -> str:
        """Return an out-of-memory message that lists only the remedies that apply to this shot."""
        inputs = self.shot.inputs
        width, height = inputs.target.size
        applicable_remedies = {
            "lower the cameras' width and height": True,
            "lower their frames or Render's window": inputs.target.frame_count > 1,
            "give fewer or shorter views": inputs.context is not None,
            "switch normals off": inputs.modality_count > 1,
            "sample a smaller batch": self._batch_size > 1,
        }
        remedies = ", ".join(remedy for remedy, applies in applicable_remedies.items() if applies)
        return (
            f"This shot of {inputs.token_count:,} tokens at {width}x{height} {problem}. To make it "
            f"fit, {remedies}, or add WanView Multi-GPU."
        )

    def estimate_required_bytes(self, patcher: ComfyPatcher) -> int:
        """Estimate the activations of one pass, plus the caches that may displace weights."""
        activation_bytes = self._estimate_activation_bytes(patcher, self._batch_size)
        total_bytes = comfy.model_management.get_total_memory(patcher.load_device)
        plan = self._plan_caches(patcher, _MAX_RESERVED_FRACTION * total_bytes - activation_bytes)
        return activation_bytes + plan.reserved_bytes

    def prepare_device(self, patcher: ComfyPatcher, free_bytes: float) -> int:
        """Move the shot to the device of a loaded `patcher`, and return the bytes of its caches."""
        free_bytes -= comfy.model_management.extra_reserved_memory()
        activation_bytes = self._estimate_activation_bytes(patcher, self._batch_size)
        plan = self._plan_caches(patcher, free_bytes - activation_bytes)
        for warning in plan.warnings:
            _logger.warning(warning)
        batched_size = self._batch_size * self._branch_count
        batched_bytes = self._estimate_activation_bytes(patcher, batched_size)
        self._can_batch_branches &= plan.total_bytes + batched_bytes <= free_bytes
        inputs = self.shot.inputs.to(patcher.load_device)
        device = inputs.target.times.device  # as tensors report it, which `load_device` may not be
        self._device_states[device] = _DeviceState(
            model=build_camera_model(patcher),
            inputs=inputs,
            image=None if self.shot.image is None else self.shot.image.to(device),
            cache=plan.create_cache(),
        )
        return plan.total_bytes

    def predict_velocity(
        self, noisy: Tensor, timestep: Tensor, text: Tensor, options: TransformerOptions
    ) -> Tensor:
        """Run `CameraControlModel.predict_velocity` on the device of `noisy`."""
        self.was_used = True
        state = self._device_states[noisy.device]
        executor = ComfyExecutor(options, state.model.wan.blocks)
        prompt = Prompt(text, state.image)
        return state.model.predict_velocity(
            noisy, timestep, prompt, state.inputs, state.cache, executor
        )

    def close(self) -> None:
        """Free the caches: a traceback or another node may keep this object long after sampling."""
        for state in self._device_states.values():
            state.cache.clear()
        self._device_states.clear()

    # ComfyUI's interface for an entry of "model_conds", as in `comfy.conds`.

    def process_cond(self, *args: Any, **kwargs: Any) -> SamplingSession:
        return self

    def can_concat(self, other: object) -> bool:
        return other is self and self._can_batch_branches

    def concat(self, others: Sequence[SamplingSession]) -> SamplingSession:
        return self

    def size(self) -> list[int]:
        return [self._batch_size, *self.shot.inputs.latent_shape]

    def _estimate_activation_bytes(self, patcher: ComfyPatcher, batch_size: int) -> int:
        dtype = patcher.model.get_dtype_inference()
        model = build_camera_model(patcher)
        return model.estimate_activation_bytes(self.shot.inputs, dtype, batch_size)

    def _plan_caches(self, patcher: ComfyPatcher, budget_bytes: float) -> CachePlan:
        return build_camera_model(patcher).plan_caches(
            self.shot.inputs,
            patcher.model.get_dtype_inference(),
            prompt_count=self._prompt_count,
            text_tokens=self._text_token_count,
            budget_bytes=budget_bytes if self._allow_caching else -math.inf,
        )
