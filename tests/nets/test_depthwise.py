import pytest
import torch
from torch.nn import functional

from mmrgbtdog.nets.depthwise import DepthwiseConv


@pytest.mark.parametrize(("size", "stride"), [(3, 2), (5, 1), (5, 2)])
@pytest.mark.parametrize("shape", [(8, 8), (7, 10)])
def test_gradients_are_torchs_own(size, stride, shape):
    torch.manual_seed(0)
    layer, features = DepthwiseConv(6, size, stride), torch.randn(2, 6, *shape, requires_grad=True)
    ours, stock = layer(features), functional.conv2d(features, layer.weight, None, stride, size // 2, 1, 6)
    results = [
        (each, *torch.autograd.grad(each.square().sum(), (features, layer.weight))) for each in (ours, stock)
    ]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
