"""Attention with memory linear in the token count, including where q and k are wider than v."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.backends import cuda
from torch.nn.attention import SDPBackend, sdpa_kernel

AttentionFn = Callable[[Tensor, Tensor, Tensor], Tensor]

_MAX_SCORES_PER_CHUNK = 2**26
_CPU_QUERY_CHUNK = 256  # the scores of this many queries fit in the CPU's cache


class AttentionBackend(NamedTuple):
    """One of torch's fused SDPA kernels."""

    backend: SDPBackend
    is_supported: Callable[[cuda.SDPAParams], bool]
    pads_values: bool  # whether v is zero-padded to the width of q and k

    def __call__(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor | None:
        """Attend on heads-first tensors [B, n, L, e], or return None if they are unsupported."""
        head_dim = v.shape[-1]
        v = pad_values(v, q.shape[-1]) if self.pads_values else v
        with sdpa_kernel(self.backend):
            if not self.is_supported(cuda.SDPAParams(q, k, v, None, 0.0, False, False)):
                return None
            return F.scaled_dot_product_attention(q, k, v, scale=head_dim**-0.5)[..., :head_dim]


CUDA_BACKENDS = {
    "cudnn": AttentionBackend(
        SDPBackend.CUDNN_ATTENTION, cuda.can_use_cudnn_attention, pads_values=False
    ),
    "cudnn padded": AttentionBackend(
        SDPBackend.CUDNN_ATTENTION, cuda.can_use_cudnn_attention, pads_values=True
    ),
    "flash": AttentionBackend(
        SDPBackend.FLASH_ATTENTION, cuda.can_use_flash_attention, pads_values=True
    ),
    "efficient": AttentionBackend(
        SDPBackend.EFFICIENT_ATTENTION, cuda.can_use_efficient_attention, pads_values=False
    ),
}


def get_backend_priority(q: Tensor) -> tuple[str, ...]:
    """Return the backends to try. The order is not autotuned, so that seeds are reproducible."""
    if torch.cuda.get_device_capability(q.device)[0] != 9:  # cuDNN is tuned for Hopper
        return "flash", "efficient"
    # cuDNN has no backward pass for unequal widths.
    return "cudnn padded" if q.requires_grad else "cudnn", "flash", "efficient"


def compute_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Attend with q [B, L, n, e], k [B, M, n, e] and v [B, M, n, d]; return [B, L, n, d].

    Scores are scaled by 1 / sqrt(d), so channels appended to q and k add to Wan's scores without
    shrinking them.
    """
    head_dim = v.shape[-1]
    if not q.shape[2]:  # when ranks outnumber heads, some ranks have none
        return q[..., :head_dim]
    q, k, v = (tensor.to(v.dtype).transpose(1, 2) for tensor in (q, k, v))
    for name in get_backend_priority(q) if q.is_cuda and not torch.version.hip else ():
        if (output := CUDA_BACKENDS[name](q, k, v)) is not None:
            return output.transpose(1, 2)
    is_cpu_inference = q.is_cpu and q.dtype == torch.float32 and not torch.is_grad_enabled()
    if is_cpu_inference and q.shape[-1] > head_dim:
        return _compute_unpadded_attention(q, k, v).transpose(1, 2)
    # With unequal widths, torch silently falls back to a kernel that materializes every score.
    kernel = F.scaled_dot_product_attention if q.is_cpu or q.is_cuda else compute_chunked_attention
    output = kernel(q, k, pad_values(v, q.shape[-1]), scale=head_dim**-0.5)
    return output.transpose(1, 2)[..., :head_dim]


def pad_values(v: Tensor, width: int) -> Tensor:
    """Zero-pad v [..., d] to [..., width]. The first d output channels are unchanged."""
    return v if v.shape[-1] == width else F.pad(v, (0, width - v.shape[-1]))


def compute_chunked_attention(q: Tensor, k: Tensor, v: Tensor, scale: float) -> Tensor:
    """Attend on heads-first tensors [B, n, L, e] in query chunks, for devices without fusion."""
    chunk_size = max(1, _MAX_SCORES_PER_CHUNK // k.shape[:3].numel())
    chunks = q.split(chunk_size, dim=2)
    return torch.cat([F.scaled_dot_product_attention(c, k, v, scale=scale) for c in chunks], dim=2)


def _compute_unpadded_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Attend on heads-first tensors [B, n, L, e]. On a CPU this is faster than padding v."""
    output = v.new_empty(*q.shape[:3], v.shape[-1])
    for head in product(*map(range, q.shape[:2])):
        chunks = (tensor[head].split(_CPU_QUERY_CHUNK) for tensor in (q, output))
        for queries, output_rows in zip(*chunks, strict=True):
            scores = (queries * v.shape[-1] ** -0.5) @ k[head].T
            torch.mm(scores.softmax(-1), v[head], out=output_rows)
    return output
