"""The VAE's memory-bound operations on frames [1, C, H, W], fused where Triton is usable."""

import importlib
from types import ModuleType

import torch
import torch.nn.functional as F
from torch import Tensor

from ...utils.experimental import is_experimental_gpu_enabled
from .elementwise import load_triton_kernels

MIN_FUSED_PIXELS = 32 * 32  # smaller frames do not repay compiling a kernel


def can_fuse(x: Tensor) -> bool:
    """Return whether the Triton kernels run on frames like `x`."""
    is_enabled = x.is_cuda and not torch.version.hip and is_experimental_gpu_enabled()
    is_large = x.shape[2] * x.shape[3] >= MIN_FUSED_PIXELS
    return is_enabled and is_large and load_triton_kernels(x.device) is not None


def apply_norm_silu(
    x: Tensor, gamma: Tensor, input_bias: Tensor | None = None, out: Tensor | None = None
) -> Tensor:
    """Add `input_bias` [C], RMS-normalize over channels with `gamma` [C], and apply SiLU.

    `out` may be a channel slice of a channels-last tensor.
    """
    if can_fuse(x):
        return _import_kernels().apply_norm_silu(x, gamma, input_bias, out)
    x = x if input_bias is None else x + input_bias[:, None, None]
    scale = (x.shape[1] ** 0.5 * gamma)[:, None, None]
    result = F.silu(F.normalize(x, dim=1).mul_(scale), inplace=True)
    return result if out is None else out.copy_(result)


def add_residual(x: Tensor, bias: Tensor, residual: Tensor | None = None) -> Tensor:
    """Add `bias` [C] and any `residual` to `x`, which it may overwrite."""
    if can_fuse(x):
        return _import_kernels().add_residual(x, bias, residual)
    x = x.add_(bias[:, None, None])
    return x if residual is None else x.add_(residual)


def _import_kernels() -> ModuleType:
    return importlib.import_module(".channels_last_kernels", __package__)
