"""Routes attention calls to the back end that ComfyUI, a node or the checkpoint selects."""

from collections.abc import Callable
from typing import Any

import torch
from comfy.ldm.modules import attention as comfy_attention
from comfy.ldm.wan import model as comfy_wan
from torch import Tensor

from ...models.ops.attention import compute_attention, pad_values
from ...models.transformer.executor import AttentionCall, AttentionKind
from ...sampling.parallel.attention_kernels import allows_quantization
from .protocols import TransformerOptions

OVERRIDE_KEY = "optimized_attention_override"
SPARSE_OVERRIDE_KEY = "chunked_attention_override"  # BlockSparseAttention sets both overrides
ATTENTION_CALL_KEY = "wanview_attention"  # the `AttentionCall`, for an override to read

# ComfyUI's defaults, for which WanView's own choice of an exact kernel is at least as fast.
_DEFAULT_BACKENDS = (
    comfy_attention.attention_basic,
    comfy_attention.attention_pytorch,
    comfy_attention.attention_split,
    comfy_attention.attention_sub_quad,
)


def find_global_backend() -> Callable[..., Tensor] | None:
    """Return the attention function that a flag or a node pack set, or None for a default."""
    backends = (comfy_wan.optimized_attention, comfy_attention.optimized_attention)
    return next((backend for backend in backends if backend not in _DEFAULT_BACKENDS), None)


def find_checkpoint_backend(layer: Any) -> Any:
    """Return the `ComfyAttention` of `layer`, if its checkpoint selects an available kernel."""
    backend = getattr(layer, "comfy_attention", None)  # absent in ComfyUI 0.30
    return backend if backend is not None and backend.function is not None else None


def route_attention(
    q: Tensor, k: Tensor, v: Tensor, call: AttentionCall, options: TransformerOptions
) -> Tensor:
    """Attend with q [B, L, n, e], k [B, M, n, e] and v [B, M, n, d], where e >= d."""
    query_count, head_count, qk_dim = q.shape[1:]
    v_dim = v.shape[-1]
    is_image = call.kind is AttentionKind.IMAGE
    global_backend = find_global_backend()
    checkpoint_backend = find_checkpoint_backend(call.layer)
    has_backend = (global_backend or checkpoint_backend) and allows_quantization(q, v, call)
    if not (OVERRIDE_KEY in options or has_backend):
        return compute_attention(q, k, v)
    if qk_dim != v_dim:
        # ComfyUI's back ends take a single head dimension, and derive the scale from it.
        q = q * (qk_dim / v_dim) ** 0.5
        v = pad_values(v, qk_dim)
    if call.kind is AttentionKind.SELF and SPARSE_OVERRIDE_KEY in options:
        q = _pad_queries(q, k.shape[1])
    keywords: dict[str, Any] = {"low_precision_attention": False} if is_image else {}
    if checkpoint_backend:
        keywords["preferred_attention"] = checkpoint_backend
    output = (global_backend or comfy_attention.optimized_attention)(
        q.flatten(2),
        k.flatten(2),
        v.flatten(2),
        heads=head_count,
        transformer_options=options | {ATTENTION_CALL_KEY: call},
        **keywords,
    )
    return output[:, :query_count].unflatten(2, (head_count, qk_dim))[..., :v_dim]


def _pad_queries(q: Tensor, key_count: int) -> Tensor:
    """Repeat queries [B, L, n, e] up to `key_count`: the sparse kernels need equal counts.

    Fewer than half as many queries as keys are left to the dense kernel.
    """
    padding_count = key_count - q.shape[1]
    return torch.cat([q, q[:, :padding_count]], dim=1) if 0 < padding_count <= q.shape[1] else q
