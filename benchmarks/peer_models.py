"""MMPose's RTMPose-m for AP-10K and MMDetection's RTMDet-tiny, with random weights."""

import warnings

import torch
from mmengine import Config
from mmengine.hub import get_config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, DefaultScope
from torch import Tensor, nn

import mmrgbtdog.mm  # noqa: F401  It lets OpenMMLab import without its compiled operators.

warnings.filterwarnings("ignore", category=FutureWarning, module="mmdet")

POSE_SIDE_PX, DETECTOR_SIDE_PX = 256, 640
_POSE = "mmpose::animal_2d_keypoint/rtmpose/ap10k/rtmpose-m_8xb64-210e_ap10k-256x256.py"
_DETECTOR = "mmdet::rtmdet/rtmdet_tiny_8xb32-300e_coco.py"


class Peer(nn.Module):
    """From (B, H, W, 3) uint8 pixels, as ours takes them, to the stock model's raw maps."""

    def __init__(self, config: Config, scope: str, side_px: int) -> None:
        super().__init__()
        with DefaultScope.overwrite_default_scope(scope):
            self.model = MODELS.build(config.model | {"_scope_": scope})
        self.example = torch.randint(255, (1, side_px, side_px, 3), dtype=torch.uint8)
        self.model = revert_sync_batchnorm(self.model)
        # Without true statistics, activations fade to denormal numbers, which are slow.
        for module in self.model.modules():
            if isinstance(module, nn.modules.batchnorm._BatchNorm):
                module.momentum = 1.0
        with torch.no_grad():
            self.train()(self.example)
        self.eval()

    def forward(self, pixels: Tensor) -> list[Tensor]:
        outputs = self.model(
            (pixels.permute(0, 3, 1, 2).float().contiguous() - 116) / 58, None, mode="tensor"
        )
        return [maps for output in outputs for maps in ([output] if isinstance(output, Tensor) else output)]


def rtmpose() -> Peer:
    return Peer(get_config(_POSE), "mmpose", POSE_SIDE_PX)


def rtmdet() -> Peer:
    return Peer(get_config(_DETECTOR), "mmdet", DETECTOR_SIDE_PX)
