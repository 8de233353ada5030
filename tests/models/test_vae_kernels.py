"""The VAE's Triton kernels match the eager operators, on a GPU or in Triton's interpreter."""

from contextlib import nullcontext

import pytest
import torch

from support.tiny_models import compute_relative_error, make_random_tensor
from wanview.models.ops import channels_last

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.float16, 1e-3)])
@pytest.mark.parametrize("channels", [3, 96, 384])
@pytest.mark.parametrize("has_addend", [False, True])
def test_kernels_match_eager_operators(monkeypatch, dtype, tolerance, channels, has_addend):
    kernels = pytest.importorskip("wanview.models.ops.channels_last_kernels")
    if DEVICE == "cpu":
        monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(channels_last, "can_fuse", lambda _: False)
    x, residual = make_random_tensor(2, 1, 5, 7, channels).to(DEVICE, dtype).movedim(-1, 2)
    gamma, bias = make_random_tensor(2, channels, seed=1).to(DEVICE, dtype)
    input_bias = bias if has_addend else None
    residual = residual if has_addend else None

    ring = x.new_zeros(1, 5, 7, 3 * channels).movedim(-1, 1)
    before, slot, after = ring.chunk(3, dim=1)
    kernels.apply_norm_silu(x, gamma, input_bias, slot)
    expected = channels_last.apply_norm_silu(x.double(), gamma.double(), input_bias)
    assert compute_relative_error(slot, expected) < tolerance
    assert not before.any()
    assert not after.any()

    expected = channels_last.add_residual(x.double(), bias, residual)
    assert compute_relative_error(kernels.add_residual(x, bias, residual), expected) < tolerance
