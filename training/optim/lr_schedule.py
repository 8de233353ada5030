"""The learning rate schedule: linear warmup, then constant, linear or cosine decay."""

import math
from collections.abc import Iterable
from functools import partial

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from ..recipe import OptimizerConfig


def get_lr_multiplier(step: int, config: OptimizerConfig, total_steps: int) -> float:
    """Return the fraction of the peak learning rates at `step`, counted from 0."""
    if step < config.warmup:
        return (step + 1) / config.warmup
    # A scheduler also evaluates the step after the last, which can be the first after the warmup.
    progress = (step - config.warmup) / max(total_steps - config.warmup, 1)
    if config.decay == "linear":
        return 1 - progress
    if config.decay == "cosine":
        return (1 + math.cos(math.pi * progress)) / 2
    return 1.0


def create_lr_schedulers(
    optimizers: Iterable[Optimizer], config: OptimizerConfig, total_steps: int, first_step: int
) -> list[LambdaLR]:
    """Create a scheduler for each optimizer, and set the learning rates of `first_step`.

    The schedule is a function of the step alone, so checkpoints store no scheduler state. Every
    parameter group must have its peak learning rate in `initial_lr`.
    """
    lr_lambda = partial(get_lr_multiplier, config=config, total_steps=total_steps)
    return [LambdaLR(optimizer, lr_lambda, last_epoch=first_step - 1) for optimizer in optimizers]
