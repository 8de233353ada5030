"""The Triton kernels match the eager operators, on a GPU or in Triton's interpreter."""

import importlib
import sys
from contextlib import nullcontext

import pytest
import torch

from support.tiny_models import (
    FAMILIES,
    compute_relative_error,
    make_random_tensor,
    make_shot,
    make_tiny_model,
    predict_fixed_step,
)
from wanview.models.ops import elementwise
from wanview.models.transformer.embeddings import compute_rope

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
KERNEL_MODULE = "wanview.models.ops.triton_kernels"


@pytest.fixture
def triton_kernels(monkeypatch):
    pytest.importorskip("triton")
    if DEVICE == "cpu":
        monkeypatch.setattr(torch.cuda, "device", nullcontext)
    return importlib.import_module(KERNEL_MODULE)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.float16, 1e-3)])
@pytest.mark.parametrize(("head_count", "head_dim"), [(12, 128), (40, 128), (3, 24)])
@pytest.mark.parametrize("group_count", [1, 3])
def test_each_kernel_matches_eager_operator(
    triton_kernels, monkeypatch, dtype, tolerance, head_count, head_dim, group_count
):
    dim = head_count * head_dim
    x, update = (3 + make_random_tensor(2, 2, 6, dim)).to(DEVICE, dtype)
    shift, scale = make_random_tensor(2, group_count, 2, dim, seed=1).to(DEVICE, dtype).unbind(2)
    norm = torch.nn.RMSNorm(dim, eps=1e-6).requires_grad_(False)
    norm.weight.copy_(make_random_tensor(dim, seed=2))
    position_ids = 9 * make_random_tensor(min(group_count, 2), 6, 3, seed=3).to(DEVICE)
    rope = compute_rope(position_ids, head_dim)

    def run_operators():
        return [
            elementwise.apply_adaln(x, shift, scale),
            elementwise.add_gated_residual(x, update, scale),
            elementwise.apply_norm_and_rope(norm.to(x), x, rope),
        ]

    expected = run_operators()
    monkeypatch.setattr(elementwise, "_select_triton_kernels", lambda _: triton_kernels)
    assert max(map(compute_relative_error, run_operators(), expected)) < tolerance


@pytest.mark.skipif(DEVICE != "cpu", reason="tests/comfyui covers full forward passes on a GPU")
def test_forward_pass_with_kernels_matches_eager(triton_kernels, monkeypatch):
    model = make_tiny_model(FAMILIES["omni"])
    shot = make_shot(model.family, frame_count=5)
    expected = predict_fixed_step(model, shot)
    monkeypatch.setattr(elementwise, "_select_triton_kernels", lambda _: triton_kernels)
    assert compute_relative_error(predict_fixed_step(model, shot), expected) < 1e-5


def test_load_triton_kernels_returns_none_without_triton(monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    monkeypatch.delitem(sys.modules, KERNEL_MODULE, raising=False)
    assert elementwise.load_triton_kernels.__wrapped__(torch.device(DEVICE)) is None
