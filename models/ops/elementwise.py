"""The memory-bound operations between a block's matrix products, fused where Triton is usable."""

import functools
import importlib
import logging
from collections.abc import Callable
from types import ModuleType

import torch
import torch.nn.functional as F
from torch import Tensor

MIN_FUSED_NUMEL = 2**22  # for smaller tensors, compiling a kernel costs more than it saves
NORM_EPS = 1e-6


def apply_adaln(x: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
    """Layer-normalize x [B, L, D], then apply `scale` and `shift` [B, G, D] by broadcasting."""
    if kernels := _select_triton_kernels(x):
        return kernels.apply_adaln(x, shift, scale)
    groups = F.layer_norm(x, x.shape[-1:], eps=NORM_EPS).unflatten(1, (shift.shape[1], -1))
    return torch.addcmul(shift[:, :, None], groups, 1 + scale[:, :, None]).flatten(1, 2)


def add_gated_residual(x: Tensor, update: Tensor, gate: Tensor) -> Tensor:
    """Return x + gate * update, for x and `update` [B, L, D] and `gate` [B, G, D]."""
    if kernels := _select_triton_kernels(x):
        return kernels.add_gated_residual(x, update, gate)
    groups = (gate.shape[1], -1)
    total = torch.addcmul(x.unflatten(1, groups), update.unflatten(1, groups), gate[:, :, None])
    return total.flatten(1, 2)


def apply_rope(x: Tensor, rope: Tensor) -> Tensor:
    """Rotate adjacent channel pairs of x [B, L, n, d] by complex `rope` [B, L, n or 1, d / 2]."""
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * rope).flatten(-2).to(x.dtype)


def apply_norm_and_rope(norm: Callable[[Tensor], Tensor], x: Tensor, rope: Tensor) -> Tensor:
    """Apply an RMS `norm` and `rope` [B or 1, L, 1, d / 2] to x [B, L, D]; return [B, L, n, d]."""
    heads = (-1, 2 * rope.shape[-1])
    if kernels := _select_triton_kernels(x):
        # Normalizing ones yields the layer's weight, however ComfyUI stores and patches it.
        weight = norm(x.new_ones(1, x.shape[-1]))
        return kernels.apply_norm_and_rope(x, weight, rope).unflatten(-1, heads)
    return apply_rope(norm(x).unflatten(-1, heads), rope)


def apply_gelu(x: Tensor) -> Tensor:
    """Apply GELU to x [B, L, ffn_dim], a pass's largest tensor, in place if autograd allows."""
    if x.requires_grad:
        return F.gelu(x, approximate="tanh")
    return torch.ops.aten.gelu_(x, approximate="tanh")


@functools.cache
def load_triton_kernels(device: torch.device) -> ModuleType | None:
    """Return the fused kernels, or None if Triton is missing or cannot compile for `device`."""
    try:
        kernels = importlib.import_module(".triton_kernels", __package__)
        kernels.add_gated_residual(*torch.zeros(3, 1, 1, 16, device=device))
    except Exception as error:  # Triton's failures, such as a missing C compiler, share no type
        logging.getLogger(__name__).info("WanView runs without its Triton kernels: %r", error)
        return None
    return kernels


def _select_triton_kernels(x: Tensor) -> ModuleType | None:
    if torch.compiler.is_compiling() or torch.is_grad_enabled() or torch.version.hip:
        return None
    return load_triton_kernels(x.device) if x.is_cuda and x.numel() >= MIN_FUSED_NUMEL else None
