"""The speed-ups of our own encoders for a stock backbone, so that a peer gets as much from a processor."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmpose.registry import HOOKS
from torch import Tensor, nn

from mmrgbtdog.nets.depthwise import DepthwiseConv
from mmrgbtdog.nets.device import mixed_precision


@HOOKS.register_module()
class QuickBackboneHook(Hook):
    """Trains the backbone in bfloat16, channels last, with `DepthwiseConv`. Its checkpoints stay stock.

    The head stays in float32, since MMPose's heads cannot work out their accuracy in bfloat16.
    """

    def before_train(self, runner: Runner) -> None:
        backbone = (runner.model.module if is_model_wrapper(runner.model) else runner.model).backbone
        for name, stock in list(backbone.named_modules()):
            if _is_plain_depthwise(stock):
                quick = DepthwiseConv(stock.groups, stock.kernel_size[0], stock.stride[0])
                quick.weight = stock.weight
                backbone.set_submodule(name, quick)
        stock_forward = backbone.forward

        def forward(crops: Tensor) -> tuple[Tensor, ...]:
            with mixed_precision(crops.device):
                maps = stock_forward(crops.contiguous(memory_format=torch.channels_last))
            return tuple(each.float() for each in maps)

        backbone.forward = forward


def _is_plain_depthwise(layer: Any) -> bool:
    if type(layer) is not nn.Conv2d or not 1 < layer.groups == layer.in_channels == layer.out_channels:
        return False
    size, stride = layer.kernel_size[0], layer.stride[0]
    shape = (layer.kernel_size, layer.stride, layer.padding, layer.dilation, layer.padding_mode)
    usual = ((size, size), (stride, stride), (size // 2, size // 2), (1, 1), "zeros")
    return layer.bias is None and size >= 3 and size % 2 == 1 and shape == usual
