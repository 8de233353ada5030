"""Time each attention backend on WanView's shapes, and the fused kernels against eager torch.

Times are milliseconds in fp16 on a GPU, and null where a backend does not support a shape. `ratio`
is for one attention call of Wan 1.3B at 832x480x81: the time of torch's flash backend, which
ComfyUI tries first, over that of the backend that WanView selects.
"""

import importlib.util
from collections.abc import Callable
from functools import partial

import torch
from harness.reporting import Report, print_comparison
from harness.timing import BenchmarkConfig, compute_relative_error
from torch import Tensor
from torch.nn.attention.flex_attention import flex_attention

from wanview.models.ops import elementwise
from wanview.models.ops.attention import CUDA_BACKENDS, compute_attention
from wanview.models.transformer.embeddings import compute_rope

ATTENTION_SHAPES = {  # (query count, key count, head count, head dimension of q and k)
    "1.3B": (32760, 32760, 12, 128),
    "14B orbit": (25088, 25088, 40, 128),
    "text": (32760, 512, 12, 128),
    "OmniView": (9360, 9360, 12, 256),
    "nine photos, frozen": (1560, 15600, 12, 256),
}
FLEX_SHAPE_NAMES = ("1.3B", "OmniView")  # FlexAttention takes seconds to compile for each shape.
HEAD_DIM = 128
REPEAT_COUNT = 5


def measure_milliseconds(
    config: BenchmarkConfig, run_kernel: Callable[[], Tensor | None]
) -> float | None:
    """Return the mean time after one warm-up call, or None if that call returns None."""
    if run_kernel() is None:
        return None
    start_time = config.get_time()
    for _ in range(REPEAT_COUNT):
        run_kernel()
    return 1000 * (config.get_time() - start_time) / REPEAT_COUNT


def measure_attention(config: BenchmarkConfig, shape_name: str) -> Report:
    query_count, key_count, head_count, qk_dim = ATTENTION_SHAPES[shape_name]
    with config.device:
        q = torch.randn(1, query_count, head_count, qk_dim).half()
        k = torch.randn(1, key_count, head_count, qk_dim).half()
        v = torch.randn(1, key_count, head_count, HEAD_DIM).half()
    heads_first = [tensor.transpose(1, 2) for tensor in (q, k, v)]
    kernels = {name: partial(backend, *heads_first) for name, backend in CUDA_BACKENDS.items()}
    kernels["ours"] = partial(compute_attention, q, k, v)
    if importlib.util.find_spec("xformers"):
        xformers_attention = importlib.import_module("xformers.ops").memory_efficient_attention
        kernels["xformers"] = partial(xformers_attention, q, k, v, scale=HEAD_DIM**-0.5)
    if shape_name in FLEX_SHAPE_NAMES:
        compiled_flex = torch.compile(flex_attention, dynamic=False)
        kernels["flex"] = partial(compiled_flex, *heads_first, scale=HEAD_DIM**-0.5)
    return {name: measure_milliseconds(config, kernel) for name, kernel in kernels.items()}


def measure_fusion(config: BenchmarkConfig, token_count: int, dim: int) -> Report:
    with config.device:
        x, update = torch.randn(2, 1, token_count, dim).half()
        shift, scale = torch.randn(2, 1, 1, dim).half()
        norm = torch.nn.RMSNorm(dim, eps=1e-6).half().requires_grad_(False)
        rope = compute_rope(30 * torch.rand(1, token_count, 3), HEAD_DIM)
    operations = {  # The keys are part of the JSON output.
        "modulate": partial(elementwise.apply_adaln, x, shift, scale),
        "add_gated": partial(elementwise.add_gated_residual, x, update, scale),
        "norm_and_rotate": partial(elementwise.apply_norm_and_rope, norm, x, rope),
    }
    report = {}
    for name, operation in operations.items():
        run_fused = torch.no_grad()(operation)
        run_eager = torch.enable_grad()(operation)  # Grad mode disables the fused kernels.
        report[name] = {
            "difference": compute_relative_error(run_fused(), run_eager()),
            "fused": measure_milliseconds(config, run_fused),
            "eager": measure_milliseconds(config, run_eager),
        }
    return report


@torch.no_grad()
def run_benchmark(config: BenchmarkConfig) -> Report:
    print_comparison(
        baseline="torch's flash attention backend, and eager elementwise operations",
        candidate="the attention backend that WanView selects, and its Triton kernels",
        workload="single calls on random fp16 tensors",
    )
    report = {
        "fused": elementwise.load_triton_kernels(config.device) is not None,
        "fusion": {
            "1.3B": measure_fusion(config, token_count=32760, dim=1536),
            "14B": measure_fusion(config, token_count=25088, dim=5120),
        },
        "attention": {name: measure_attention(config, name) for name in ATTENTION_SHAPES},
    }
    times = report["attention"]["1.3B"]
    return report | {"ratio": times["flash"] and times["flash"] / times["ours"]}
