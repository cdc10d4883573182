"""The choice of device and of the matrix kernel that runs on it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor], Tensor]
Outliers = Literal["rows", "channels"] | None


@dataclass(frozen=True)
class Backend:
    """The device that a network runs on, and the precision of its matrices."""

    device: str
    precision: Literal["int8", "bf16", "fp32"]

    @staticmethod
    def best() -> "Backend":
        if not torch.cuda.is_available():
            return Backend("cpu", "int8")
        return Backend("cuda", "bf16" if torch.cuda.is_bf16_supported() else "fp32")

    def linear(self, weight: Tensor, bias: Tensor | None = None, outliers: Outliers = None) -> Linear:
        """A layer from fp32 to fp32. Eight bits cannot hold outliers, so they are scaled away where they occur."""
        if self.precision == "int8":
            weight, bias = weight.float(), None if bias is None else bias.float()
            if outliers == "channels":
                spread = weight.std(0).clamp(min=1e-8)
                balanced = _int8(weight / spread, bias)
                return lambda x: balanced(x * spread)
            return _by_row(_int8(weight, None), bias) if outliers == "rows" else _int8(weight, bias)
        dtype = torch.bfloat16 if self.precision == "bf16" else torch.float32
        matrix, offset = weight.to(self.device, dtype), None if bias is None else bias.to(self.device, dtype)
        return lambda x: functional.linear(x.to(dtype), matrix, offset).float()


def _by_row(kernel: Linear, bias: Tensor | None) -> Linear:
    def linear(x: Tensor) -> Tensor:
        peak = x.abs().amax(-1, keepdim=True).clamp_(min=1e-6)
        y = kernel(x / peak).mul_(peak)
        return y if bias is None else y.add_(bias)

    return linear


def _int8(weight: Tensor, bias: Tensor | None) -> Linear:
    if "fbgemm" not in torch.backends.quantized.supported_engines:
        torch.backends.quantized.engine = "qnnpack"
    scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-8).double() / 127
    with warnings.catch_warnings(action="ignore"):  # deprecated, and its successors are slower on a beam
        quantized = torch.quantize_per_channel(weight, scales, torch.zeros_like(scales).long(), 0, torch.qint8)
        packed = torch.ops.quantized.linear_prepack(quantized, bias)
    seven_bits = not torch.cpu._is_vnni_supported()  # without VNNI, full-range products saturate
    kernel = torch.ops.quantized.linear_dynamic._op  # its Python wrapper takes a tenth of a step
    return lambda x: kernel(x, packed, seven_bits)
