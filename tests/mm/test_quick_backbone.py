from copy import deepcopy
from types import SimpleNamespace

import torch
from torch import nn

from mmrgbtdog.mm.quick_backbone import QuickBackboneHook
from mmrgbtdog.nets.depthwise import DepthwiseConv


class Backbone(nn.Sequential):
    def forward(self, crops):
        return (super().forward(crops),)


def test_a_stock_backbone_keeps_its_weights_results_and_gradients():
    torch.manual_seed(0)
    depthwise = {"in_channels": 8, "out_channels": 8, "groups": 8}
    stock = Backbone(
        nn.Conv2d(3, 8, 3),
        nn.Conv2d(**depthwise, kernel_size=5, padding=2, bias=False),
        nn.Conv2d(**depthwise, kernel_size=5, padding=2),
        nn.Conv2d(**depthwise, kernel_size=5, padding=2, dilation=2, bias=False),
    )
    quick, crops = deepcopy(stock), torch.randn(2, 3, 16, 16)
    optimised = dict(quick.named_parameters())
    QuickBackboneHook().before_train(SimpleNamespace(model=SimpleNamespace(backbone=quick)))
    assert [isinstance(layer, DepthwiseConv) for layer in quick] == [False, True, False, False]
    assert quick.state_dict().keys() == stock.state_dict().keys()

    (expected,), (got,) = stock(crops), quick(crops)
    torch.testing.assert_close(got, expected, atol=0.02, rtol=0)
    (expected.square().sum() + got.square().sum()).backward()
    for name, weight in stock.named_parameters():
        assert (optimised[name].grad - weight.grad).norm() < 0.05 * weight.grad.norm()
