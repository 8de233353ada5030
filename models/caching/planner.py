"""Cache declarations, and the planner that selects among them under a memory budget."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import torch

from ..transformer.executor import ExecutorPatch
from .cache import InferenceCache


class CachePriority(IntEnum):
    """The order of allocation. Caches of equal priority keep their order of declaration."""

    CONTEXT = 0
    CAMERA = 1
    OPPORTUNISTIC = 2  # from free memory only: offloading weights costs more than these save


@dataclass(frozen=True)
class CacheSpec:
    """The size, priority and validity of one cache."""

    name: str
    numel: int
    priority: CachePriority = CachePriority.CAMERA
    invalidated_by: ExecutorPatch = ExecutorPatch.NONE
    is_sharded: bool = True  # whether sequence parallelism divides it among the ranks
    warning: str = ""  # for the user, if the cache does not fit


@dataclass(frozen=True)
class CachePlan:
    """The caches selected for one shot on one device."""

    sizes: dict[str, int]  # bytes by cache name, in order of priority
    reserved_bytes: int  # the part of `total_bytes` that justifies offloading weights
    warnings: tuple[str, ...]  # of the caches that did not fit
    prompt_count: int

    @property
    def total_bytes(self) -> int:
        return sum(self.sizes.values())

    def create_cache(self) -> InferenceCache:
        return InferenceCache(self.sizes, self.prompt_count)


def plan_caches(
    specs: Iterable[CacheSpec],
    dtype: torch.dtype,
    *,
    budget_bytes: float = math.inf,
    shard_fraction: float = 1.0,
    prompt_count: int = 2,
) -> CachePlan:
    """Greedily select, in order of priority, the caches that fit in `budget_bytes`.

    `shard_fraction` is the fraction of the tokens that this rank holds.
    """
    sizes: dict[str, int] = {}
    reserved_bytes = 0
    warnings = []
    for spec in sorted(specs, key=lambda spec: spec.priority):
        size = math.ceil(spec.numel * dtype.itemsize * (shard_fraction if spec.is_sharded else 1))
        if sum(sizes.values()) + size <= budget_bytes:
            sizes[spec.name] = size
            reserved_bytes += size if spec.priority < CachePriority.OPPORTUNISTIC else 0
        elif spec.warning:
            warnings.append(spec.warning)
    return CachePlan(sizes, reserved_bytes, tuple(warnings), prompt_count)
