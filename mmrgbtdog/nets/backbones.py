"""The backbones that run without MMPose, by the names that configs and checkpoints use."""

from torch import nn

from mmrgbtdog.nets.dino import DinoEncoder
from mmrgbtdog.nets.hourglass import HourglassStem
from mmrgbtdog.nets.mobile import MobileEncoder

BACKBONES: dict[str, type[nn.Module]] = {
    "DinoEncoder": DinoEncoder,
    "HourglassStem": HourglassStem,
    "MobileEncoder": MobileEncoder,
}
