"""MobileNetV3, the encoder of the `fast` hourglass and of the detector."""

import torch
from torch import Tensor, nn

from mmrgbtdog.nets.depthwise import DepthwiseConv

PRETRAINED = "mobilenetv3_large_100.ra_in1k"
_TAPPED_STAGES = (1, 2, 4, 6)


def mobilenet(pretrained: bool = False) -> nn.Module:
    """timm's MobileNetV3-Large, with ImageNet's weights from the hub if `pretrained`."""
    import timm

    return timm.create_model(PRETRAINED, pretrained=pretrained)


class MobileEncoder(nn.Module):
    """Gives feature maps of 24, 40, 112 and 960 channels, at strides of 4, 8, 16 and 32.

    Args:
        frozen_stages: How many of the seven stages keep their weights. The first three work on large
            maps, and on a CPU cost more to train than all the rest.
        pretrained: Start training from ImageNet's weights. Loading a checkpoint never downloads them.
    """

    def __init__(self, frozen_stages: int = 3, pretrained: bool = True) -> None:
        super().__init__()
        self._frozen_stages, self._pretrained = frozen_stages, pretrained
        self.stages = self._stages_of(mobilenet())
        self.stages[:frozen_stages].requires_grad_(False)

    @staticmethod
    def _stages_of(network: nn.Module) -> nn.Sequential:
        stem = [network.get_submodule(name) for name in ("conv_stem", "bn1")]
        for block in network.modules():
            if stock := getattr(block, "conv_dw", None):
                quicker = DepthwiseConv(stock.in_channels, stock.kernel_size[0], stock.stride[0])
                quicker.weight, block.conv_dw = stock.weight, quicker
        first, *others = network.get_submodule("blocks").children()
        return nn.Sequential(nn.Sequential(*stem, first), *others).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def init_weights(self) -> None:
        """MMEngine calls this before training."""
        if self._pretrained:
            self.stages.load_state_dict(self._stages_of(mobilenet(pretrained=True)).state_dict())

    def train(self, mode: bool = True) -> "MobileEncoder":
        super().train(mode)
        self.stages[: self._frozen_stages].eval()
        return self

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        maps = [crops.contiguous(memory_format=torch.channels_last)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return tuple(maps[stage + 1] for stage in _TAPPED_STAGES)
