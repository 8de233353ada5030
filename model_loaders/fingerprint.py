"""Fingerprints that identify a base model in any precision.

A fingerprint is a sample of each block's AdaLN modulation table. Any full fine-tune changes these
tables, whereas GGUF and scaled fp8 leave them unquantized and a plain cast only rounds them.
"""

from collections.abc import Callable

import torch
from torch import Tensor

SAMPLES_PER_BLOCK = 96
_MIN_MATCHING_FRACTION = 0.98
_DTYPES_COARSE_TO_FINE = (torch.float8_e5m2, torch.float8_e4m3fn, torch.bfloat16)
# 0.5 ULP for one rounding, plus a margin for a second one, as in fp32 -> bf16 -> fp8.
_ULP_TOLERANCE = 0.6
# bf16 files are often converted to fp16, which flushes smaller values to zero.
_ABSOLUTE_TOLERANCE = 1e-7


def compute_fingerprint(read_weight: Callable[[str], Tensor], block_count: int) -> Tensor:
    """Return the float32 fingerprint [block_count, 96]. `read_weight` takes Wan's key names."""
    tables = [
        read_weight(f"blocks.{index}.modulation").detach().cpu().float()
        for index in range(block_count)
    ]
    values = torch.stack(tables).flatten(1)
    return values[:, torch.arange(SAMPLES_PER_BLOCK) * values.shape[1] // SAMPLES_PER_BLOCK]


def is_same_base(first: Tensor, second: Tensor) -> bool:
    """Return whether two fingerprints differ only by the rounding error of the coarser one."""
    precision = torch.finfo(_infer_coarsest_dtype(first, second))
    magnitude = torch.maximum(first.abs(), second.abs()).clamp(min=precision.smallest_normal)
    ulp = precision.eps * magnitude
    matches = (first - second).abs() <= _ULP_TOLERANCE * ulp + _ABSOLUTE_TOLERANCE
    return bool(matches.float().mean() >= _MIN_MATCHING_FRACTION)


def _infer_coarsest_dtype(*fingerprints: Tensor) -> torch.dtype:
    """Return the coarsest dtype that represents one of `fingerprints` exactly, or bfloat16."""
    for dtype in _DTYPES_COARSE_TO_FINE:
        if any(torch.equal(values.to(dtype).float(), values) for values in fingerprints):
            return dtype
    return torch.bfloat16
