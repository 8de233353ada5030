"""The quantized attention kernels that workers can run. Their libraries are imported on use."""

from enum import StrEnum, auto
from importlib import import_module

from torch import Tensor

from ...models.ops.attention import compute_attention
from ...models.transformer.executor import AttentionCall, AttentionKind


class AttentionKernel(StrEnum):
    """The kernel that ComfyUI's flags select."""

    EXACT = auto()
    SAGE = auto()
    COMFY_KITCHEN = auto()


def run_attention_kernel(
    kernel: AttentionKernel, q: Tensor, k: Tensor, v: Tensor, call: AttentionCall
) -> Tensor:
    """Attend with q [B, L, n, e], k [B, M, n, e] and v [B, M, n, d], by `kernel` if it applies."""
    has_heads = q.shape[2] > 0  # when ranks outnumber heads, some ranks have none
    if kernel is AttentionKernel.EXACT or not (has_heads and allows_quantization(q, v, call)):
        return compute_attention(q, k, v)
    q, k, v = (tensor.to(v.dtype).transpose(1, 2) for tensor in (q, k, v))
    if kernel is AttentionKernel.SAGE:
        return import_module("sageattention").sageattn(q, k, v).transpose(1, 2)
    return import_module("comfy_kitchen").int8_attention(q, k, v).transpose(1, 2)


def allows_quantization(q: Tensor, v: Tensor, call: AttentionCall) -> bool:
    """Return False for CLIP's keys, where quantized kernels can give NaN, and for a wider q."""
    return call.kind is not AttentionKind.IMAGE and q.shape[-1] == v.shape[-1]
