"""The report on the machine: its libraries, its devices and their attention kernels."""

import platform
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import metadata

import psutil
import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

_LIBRARIES = ("torchvision", "numpy", "scipy", "safetensors", "av", "kornia", "transformers")
_ACCELERATOR_MODULES = {
    "xformers": "xformers",
    "SageAttention": "sageattention",
    "flash-attn": "flash_attn",
    "Triton": "triton",
}
_FUSED_BACKENDS = {
    "cuDNN": SDPBackend.CUDNN_ATTENTION,
    "flash": SDPBackend.FLASH_ATTENTION,
    "memory-efficient": SDPBackend.EFFICIENT_ATTENTION,
}
_HEAD_DIMS = {"Wan": 128, "OmniView": 256}
_GIB = 2**30

_get_distributions_by_module = cache(metadata.packages_distributions)


def describe_versions() -> Iterator[str]:
    """Yield the versions of Python, torch and the main libraries."""
    yield f"Python {platform.python_version()} on {platform.platform()}"
    yield f"torch {torch.__version__}"
    yield ", ".join(f"{name} {_get_module_version(name)}" for name in _LIBRARIES)


def describe_devices() -> Iterator[str]:
    """Yield each device, followed by the fused attention backends that run on it."""
    devices = [torch.device("cpu")]
    for device_type in ("cuda", "xpu", "mps"):
        device_count = getattr(torch, device_type).device_count()
        devices += [torch.device(device_type, index) for index in range(device_count)]
    for device in devices:
        try:
            yield f"{device}: {_describe_hardware(device)}"
            yield from (f"  {line}" for line in _describe_attention_backends(device))
        except RuntimeError as error:  # out of memory, or unsupported by this build of torch
            yield f"  {device} cannot be used: {str(error).splitlines()[0]}"


def describe_accelerators() -> Iterator[str]:
    """Yield the versions of the optional kernel libraries, and whether torch has NCCL."""
    for title, module_name in _ACCELERATOR_MODULES.items():
        yield f"{title}: {_get_module_version(module_name)}"
    has_nccl = dist.is_available() and dist.is_nccl_available()
    yield f"NCCL: {'in this torch' if has_nccl else 'not in this torch'}"


def _describe_hardware(device: torch.device) -> str:
    if device.type == "cpu":
        memory_gib = psutil.virtual_memory().total / _GIB
        return f"{platform.machine()}, {psutil.cpu_count()} threads, {memory_gib:.0f} GiB"
    if device.type == "mps":
        return "Apple GPU, with unified memory"
    properties = torch.get_device_module(device).get_device_properties(device)
    return f"{properties.name}, {properties.total_memory / _GIB:.0f} GiB"


def _describe_attention_backends(device: torch.device) -> Iterator[str]:
    if device.type not in ("cpu", "cuda"):
        yield f"torch has no selectable attention backends on {device.type}"
        return
    dtypes = [torch.float32] if device.type == "cpu" else [torch.float16, torch.bfloat16]
    for model_name, head_dim in _HEAD_DIMS.items():
        for dtype in dtypes:
            query = torch.zeros(1, 2, 128, head_dim, dtype=dtype, device=device)
            names = [name for name, backend in _FUSED_BACKENDS.items() if _can_run(backend, query)]
            backends = ", ".join(names) or "no fused kernel"
            dtype_name = str(dtype).removeprefix("torch.")
            yield f"{model_name}'s {head_dim}-wide heads in {dtype_name}: {backends}"


def _can_run(backend: SDPBackend, query: torch.Tensor) -> bool:
    """Return whether `backend` runs self-attention on `query` [batch, heads, tokens, head_dim]."""
    with warnings.catch_warnings(action="ignore"), sdpa_kernel(backend):
        try:
            F.scaled_dot_product_attention(query, query, query)
        except RuntimeError:
            return False
    return True


def _get_module_version(module_name: str) -> str:
    """Return the version of the distribution that provides a module, without importing it.

    The distribution can have another name than the module, as triton-windows does.
    """
    distributions = _get_distributions_by_module().get(module_name)
    return metadata.version(distributions[0]) if distributions else "not installed"
