"""Linear layers with fp8 weights."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_MATMUL_DTYPE = torch.float8_e4m3fn
_MATMUL_ALIGNMENT = 16  # the fp8 kernels need both of the weight's dimensions to be multiples


class Fp8Linear(nn.Module):
    """A frozen linear layer that dequantizes its weight on each call, or multiplies in fp8."""

    def __init__(
        self, weight: Tensor, scale: Tensor, bias: Tensor | None, input_scale: float | None = None
    ) -> None:
        """`weight` [out, in] is fp8, as a buffer or a parameter; `scale` is [] or [out, 1].

        With an `input_scale` and a scalar `scale`, the input is also quantized to fp8.
        """
        super().__init__()
        self.weight = weight
        self.scale = nn.Buffer(scale)
        self.bias = bias
        is_aligned = all(size % _MATMUL_ALIGNMENT == 0 for size in weight.shape)
        self.input_scale = input_scale if is_aligned and weight.dtype == _MATMUL_DTYPE else None

    def forward(self, x: Tensor) -> Tensor:
        if self.input_scale is None:
            return F.linear(x, self.weight.to(x.dtype).mul_(self.scale), self.bias)
        limit = torch.finfo(_MATMUL_DTYPE).max
        rows = (x / self.input_scale).clamp_(-limit, limit).to(_MATMUL_DTYPE).flatten(0, -2)
        output = torch._scaled_mm(
            rows.contiguous(),
            self.weight.T,
            scale_a=torch.full_like(self.scale, self.input_scale),
            scale_b=self.scale,
            out_dtype=x.dtype,
        ).unflatten(0, x.shape[:-1])
        return output if self.bias is None else output.add_(self.bias)
