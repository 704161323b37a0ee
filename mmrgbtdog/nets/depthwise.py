"""A depthwise convolution that trains quickly on a CPU.

oneDNN has no fast kernel for the weights' gradient past three columns, nor for a strided input's gradient
in bfloat16. Its fallbacks take most of the time of training MobileNetV3.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(features, weight)
        ctx.stride = stride
        return functional.conv2d(features, weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:  # type: ignore[override]
        features, weight = ctx.saved_tensors
        size, width = weight.shape[-1], features.shape[-1]
        if ctx.stride > 1:
            strided, gradient = gradient, torch.zeros_like(features)
            gradient[..., :: ctx.stride, :: ctx.stride] = strided
        padded, by_weight = functional.pad(features, (size // 2,) * 4), torch.empty_like(weight)
        for first in range(0, size - 2, 2):
            by_weight[..., first : first + 3] = torch.ops.aten.convolution_backward(
                *(gradient, padded[..., first : first + width + 2], weight[..., :3], None),
                *((1, 1), (0, 0), (1, 1), False, (0, 0), len(weight), (False, True, False)),
            )[1]
        return (
            functional.conv2d(gradient, weight.flip(2, 3), None, 1, size // 2, 1, len(weight)),
            by_weight,
            None,
        )


class DepthwiseConv(nn.Conv2d):
    """The same weights and results as `nn.Conv2d`, for an odd `size` of 3 or more."""

    def __init__(self, channels: int, size: int, stride: int) -> None:
        super().__init__(channels, channels, size, stride, size // 2, groups=channels, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        if features.is_cpu and self.training and (self.kernel_size[0] > 3 or self.stride[0] > 1):
            return _Depthwise.apply(features, self.weight.to(features.dtype), self.stride[0])
        return super().forward(features)
