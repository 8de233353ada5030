"""Parallelism planning: CFG parallelism first, then sequence parallelism, then weight sharding."""

import math
from dataclasses import dataclass

import torch

from ...models import CameraControlModel, ShotInputs

# The fraction of free memory that unsharded weights may use. The rest is reserved for the
# activations of this shot and of longer ones.
_MAX_WEIGHT_FRACTION = 0.7
# The all-to-all's temporary copies, in multiples of a rank's hidden states.
_ALL_TO_ALL_COPIES = 15


@dataclass(frozen=True)
class ParallelDims:
    """The factorization of the workers into `cfg_size` groups of `sequence_size` ranks."""

    cfg_size: int  # the groups split the batch
    sequence_size: int  # the ranks of a group split each batch item's tokens

    @classmethod
    def from_world_size(
        cls, world_size: int, batch_size: int, split_cfg: bool = True
    ) -> "ParallelDims":
        """Use two CFG groups if both sizes are even, because the groups do not communicate."""
        cfg_size = 2 if split_cfg and world_size % 2 == batch_size % 2 == 0 else 1
        return cls(cfg_size=cfg_size, sequence_size=world_size // cfg_size)

    def __str__(self) -> str:
        return f"CFG split {self.cfg_size} x sequence split {self.sequence_size}"

    def get_max_shard_fraction(self, model: CameraControlModel, inputs: ShotInputs) -> float:
        """Return the largest fraction of the tokens or of the heads that any rank holds."""
        totals = (model.config.heads, inputs.target.tokens_per_frame)
        return max(math.ceil(total / self.sequence_size) / total for total in totals)

    def estimate_activation_bytes(
        self, model: CameraControlModel, inputs: ShotInputs, dtype: torch.dtype
    ) -> int:
        """Estimate the peak activation memory of one forward pass on one rank."""
        unsharded_bytes = model.estimate_activation_bytes(inputs, dtype)
        if self.sequence_size == 1:
            return unsharded_bytes
        hidden_numel = inputs.token_count * model.config.dim
        all_to_all_bytes = _ALL_TO_ALL_COPIES * hidden_numel * dtype.itemsize
        # The patch embedding is not sharded. Its output exists in float32 and in `dtype`.
        embedding_bytes = hidden_numel * (torch.float32.itemsize + dtype.itemsize)
        fraction = self.get_max_shard_fraction(model, inputs)
        return int(fraction * (unsharded_bytes + all_to_all_bytes)) + embedding_bytes

    def select_caches(
        self,
        model: CameraControlModel,
        inputs: ShotInputs,
        dtype: torch.dtype,
        prompt_count: int,
        free_bytes: float,
    ) -> dict[str, int]:
        """Return the per-rank sizes of the caches that fit in `free_bytes` with the activations."""
        plan = model.plan_caches(
            inputs,
            dtype,
            prompt_count=prompt_count,
            budget_bytes=free_bytes - self.estimate_activation_bytes(model, inputs, dtype),
            shard_fraction=self.get_max_shard_fraction(model, inputs),
        )
        return plan.sizes


def is_sharding_required(weight_bytes: int, activation_bytes: int, free_bytes: int) -> bool:
    """Return whether the unsharded weights are too large for a device with `free_bytes`."""
    return weight_bytes > min(_MAX_WEIGHT_FRACTION * free_bytes, free_bytes - activation_bytes)
