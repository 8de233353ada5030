"""Translates ComfyUI's attention back end to a kernel that the workers can run without it."""

from typing import Any

from ....models import ShotError
from ....sampling.parallel.attention_kernels import AttentionKernel
from ..attention import find_checkpoint_backend, find_global_backend

_KERNELS_BY_BACKEND_NAME = {
    "attention_comfy_kitchen_int8": AttentionKernel.COMFY_KITCHEN,
    "attention_sage": AttentionKernel.SAGE,
    # torch's fused kernels compute the same function as these two.
    "attention_flash": AttentionKernel.EXACT,
    "attention_xformers": AttentionKernel.EXACT,
}


def select_worker_kernel(transformer: Any) -> AttentionKernel:
    """Return the kernel that ComfyUI would run in `transformer`, or raise if workers lack it."""
    for name, layer in transformer.named_modules():
        if checkpoint_backend := find_checkpoint_backend(layer):
            raise ShotError(
                f"Multi-GPU cannot run the attention kernel {checkpoint_backend.method}, which the "
                f"checkpoint selects for {name}. Remove Multi-GPU, or load a checkpoint without "
                "comfy_attention.config keys."
            )
    backend = find_global_backend()
    if backend is None:
        return AttentionKernel.EXACT
    backend_name = getattr(backend, "__name__", repr(backend))
    if backend_name not in _KERNELS_BY_BACKEND_NAME:
        raise ShotError(
            f"Multi-GPU cannot run the attention function {backend_name}. Remove Multi-GPU, or "
            "the node pack that installs that function."
        )
    return _KERNELS_BY_BACKEND_NAME[backend_name]
