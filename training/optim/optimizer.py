"""Mixed-precision updates: float32 master weights, copied to the model after each step."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor
from torch.nn.utils import clip_grads_with_norm_, get_total_norm
from torch.optim.swa_utils import get_ema_multi_avg_fn

from ..errors import TrainingError
from ..model import TrainingModel
from ..process_group import get_local_shard
from ..recipe import OptimizerConfig
from .muon import BatchedMuon

_MOMENT_KEYS = ("exp_avg", "exp_avg_sq")  # the optimizer state that a checkpoint stores


class _GroupOptions(NamedTuple):
    uses_muon: bool
    learning_rate: float
    weight_decay: float


class MixedPrecisionOptimizer:
    """AdamW and optionally Muon, with gradient accumulation, gradient clipping and EMA.

    It works on this rank's shards as plain tensors, and never synchronizes with the device.
    """

    def __init__(self, model: TrainingModel, config: OptimizerConfig) -> None:
        self._model = model
        self._config = config
        self.parameters = model.get_trainable_parameters()
        self._master_weights = {
            name: get_local_shard(parameter).to(torch.float32, copy=True)
            for name, parameter in self.parameters.items()
        }
        self._gradients = [torch.zeros_like(master) for master in self._master_weights.values()]
        for master, gradient in zip(self._master_weights.values(), self._gradients, strict=True):
            master.grad = gradient
        self._has_gradients = False
        self._ema_weights = self._master_weights
        if config.ema:
            self._ema_weights = {
                name: master.clone() for name, master in self._master_weights.items()
            }
        self._validate_rate_patterns()
        self.optimizers = self._create_optimizers()

    def accumulate_gradients(self) -> None:
        """Move the gradients of one backward pass from the model into the float32 sums."""
        sums = []
        gradients = []
        for parameter, gradient_sum in zip(self.parameters.values(), self._gradients, strict=True):
            if parameter.grad is not None:
                sums.append(gradient_sum)
                gradients.append(get_local_shard(parameter.grad))
                parameter.grad = None
        if self._has_gradients:
            torch._foreach_add_(sums, gradients)
        else:  # unlike addition, a copy between two dtypes takes a single kernel
            torch._foreach_copy_(sums, gradients)
        self._has_gradients = True

    @torch.no_grad()
    def apply_gradients(self, step: int) -> Tensor:
        """Clip and apply the accumulated gradients at `step`. Return their norm before clipping."""
        local_norm = get_total_norm(self._gradients)
        norm = self._model.context.all_reduce_sum(local_norm.square()).sqrt()
        clip_grads_with_norm_(self._master_weights.values(), self._config.max_gradient_norm, norm)
        for optimizer in self.optimizers:
            optimizer.step()
        torch._foreach_zero_(self._gradients)
        self._has_gradients = False
        if self._config.ema:
            self._update_ema(step)
        self._copy_to_model(self._master_weights)
        return norm

    def get_state_dict(self) -> dict[str, Tensor]:
        """Return views of the checkpointed tensors. Load into them, then call `finish_loading`."""
        states = {
            master: state
            for optimizer in self.optimizers
            for master, state in optimizer.state.items()
        }
        state_dict = {}
        for name, master in self._master_weights.items():
            tensors = {key: value for key, value in states[master].items() if key in _MOMENT_KEYS}
            tensors["weight"] = master
            if self._config.ema:
                tensors["ema"] = self._ema_weights[name]
            for key, tensor in tensors.items():
                state_dict[f"{key}/{name}"] = self._wrap_local_shard(name, tensor)
        return state_dict

    def finish_loading(self, completed_steps: int) -> None:
        """Restore AdamW's step counters, and copy the loaded master weights to the model."""
        for state in self.optimizers[0].state.values():
            state["step"].fill_(completed_steps)
        self._copy_to_model(self._master_weights)

    def get_export_weights(self) -> dict[str, Tensor]:
        """Return views of the EMA weights, or of the master weights if EMA is off."""
        return {
            name: self._wrap_local_shard(name, weight) for name, weight in self._ema_weights.items()
        }

    @contextmanager
    def use_ema_weights(self) -> Iterator[None]:
        """Run the model with the weights of `get_export_weights` in this context."""
        self._copy_to_model(self._ema_weights)
        yield
        self._model.reshard_parameters()
        self._copy_to_model(self._master_weights)

    def _update_ema(self, step: int) -> None:
        # The decay warms up, so that the initial weights leave the average quickly.
        decay = min(self._config.ema, (1 + step) / (10 + step))
        update_average = get_ema_multi_avg_fn(decay)
        update_average(list(self._ema_weights.values()), list(self._master_weights.values()), step)

    def _copy_to_model(self, weights: dict[str, Tensor]) -> None:
        shards = [get_local_shard(parameter) for parameter in self.parameters.values()]
        torch._foreach_copy_(shards, list(weights.values()))

    def _wrap_local_shard(self, name: str, shard: Tensor) -> Tensor:
        """Wrap `shard` as a DTensor with the placement of parameter `name`, if that is sharded."""
        parameter = self.parameters[name]
        if not isinstance(parameter, DTensor):
            return shard
        return DTensor.from_local(
            shard,
            parameter.device_mesh,
            parameter.placements,
            shape=parameter.shape,
            stride=parameter.stride(),
        )

    def _validate_rate_patterns(self) -> None:
        names = list(self.parameters)
        for pattern in self._config.rates:
            if not any(fnmatchcase(name, pattern) for name in names):
                raise TrainingError(
                    f"optimiser.rates names {pattern!r}, which matches no trained weight. Their "
                    f"names run from {names[0]} to {names[-1]}."
                )

    def _create_optimizers(self) -> list[torch.optim.Optimizer]:
        """Create AdamW, then Muon if it is used, with state allocated for a checkpoint to fill."""
        adamw_groups = self._build_parameter_groups(uses_muon=False)
        adamw = torch.optim.AdamW(adamw_groups, betas=self._config.betas, fused=True)
        for group in adamw_groups:
            for master in group["params"]:
                moments = {key: torch.zeros_like(master) for key in _MOMENT_KEYS}
                adamw.state[master] = moments | {"step": master.new_zeros(())}
        muon_groups = self._build_parameter_groups(uses_muon=True)
        if not muon_groups:
            return [adamw]
        muon = BatchedMuon(muon_groups, defaults={})
        for group in muon_groups:
            for master in group["params"]:
                muon.state[master] = {"exp_avg": torch.zeros_like(master)}
        return [adamw, muon]

    def _build_parameter_groups(self, *, uses_muon: bool) -> list[dict[str, Any]]:
        masters_by_options = defaultdict(list)
        for name, master in self._master_weights.items():
            masters_by_options[self._get_group_options(name)].append(master)
        return [
            {
                "params": masters,
                "lr": options.learning_rate,
                "initial_lr": options.learning_rate,
                "weight_decay": options.weight_decay,
            }
            for options, masters in masters_by_options.items()
            if options.uses_muon == uses_muon
        ]

    def _get_group_options(self, name: str) -> _GroupOptions:
        config = self._config
        ndim = self.parameters[name].ndim
        weight_decay = config.weight_decay if name.endswith(".weight") and ndim > 1 else 0.0
        for pattern, learning_rate in config.rates.items():
            if fnmatchcase(name, pattern):
                return _GroupOptions(False, learning_rate, weight_decay)
        learning_rate = config.learning_rate
        if name.startswith("wan.") and ".lora_" not in name:
            learning_rate = config.base_learning_rate or learning_rate
        uses_muon = config.algorithm == "muon" and ".blocks." in name and ndim == 2
        return _GroupOptions(uses_muon, learning_rate, weight_decay)
