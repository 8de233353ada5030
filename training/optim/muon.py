"""The Muon optimizer, with matrices of the same shape orthogonalized in one batch.

`torch.optim.Muon` gives the same updates, but on a GPU its loop over matrices takes longer than
the forward and backward passes of a small model.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)  # Jordan et al., 2024
_NEWTON_SCHULZ_STEPS = 5
_ADAMW_UPDATE_RMS = 0.2


class BatchedMuon(torch.optim.Optimizer):
    """Muon with updates scaled to AdamW's RMS, so that both take the same learning rates.

    The caller allocates each parameter's `exp_avg` state.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights_by_shape = defaultdict(list)
            for weight in group["params"]:
                weights_by_shape[weight.shape].append(weight)
            for weights in weights_by_shape.values():
                self._update_weights(weights, group)

    def _update_weights(self, weights: list[Any], group: dict[str, Any]) -> None:
        """Apply a Nesterov momentum step with decoupled weight decay to same-shaped `weights`."""
        gradients = [weight.grad for weight in weights]
        momenta = [self.state[weight]["exp_avg"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        directions = torch.stack(gradients).lerp(torch.stack(momenta), _MOMENTUM)
        updates = _orthogonalize_matrices(directions).contiguous().float()
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        step_size = group["lr"] * _ADAMW_UPDATE_RMS * max(weights[0].shape) ** 0.5
        torch._foreach_add_(weights, updates.unbind(), alpha=-step_size)


def _orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Bring the singular values of `matrices` [N, rows, columns] near 1 by Newton-Schulz."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize_matrices(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    x = matrices.bfloat16()
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
