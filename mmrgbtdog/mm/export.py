"""`mmrgbtdog export`: any top-down model that MMPose builds from a config, as an ONNX file."""

from pathlib import Path

import torch
from mmengine import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmengine.runner import CheckpointLoader
from mmpose.models import TopdownPoseEstimator, build_pose_estimator
from torch import Tensor, nn

from mmrgbtdog.errors import InputError
from mmrgbtdog.export import check_target, export_crop_model
from mmrgbtdog.mm.checkpoints import network_card
from mmrgbtdog.mm.models import DogHourglassHead
from mmrgbtdog.nets.crop_model import CropModel, has_usual_input
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.zoo import model_file


class _StockModel(nn.Module):
    """From (B, H, W, 3) uint8 RGB crops to whatever the head gives before its codec."""

    def __init__(self, model: TopdownPoseEstimator, takes_rgb: bool) -> None:
        super().__init__()
        self.model, self._takes_rgb = model, takes_rgb

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        pixels, scaling = crops.permute(0, 3, 1, 2).float(), self.model.data_preprocessor
        pixels = pixels if self._takes_rgb else pixels.flip(1)
        outputs = self.model((pixels - getattr(scaling, "mean", 0)) / getattr(scaling, "std", 1), None)
        return (outputs,) if isinstance(outputs, Tensor) else tuple(outputs)


def export_model(
    config: str | Path, checkpoint: str | Path, out: str | Path, overwrite: bool = False
) -> None:
    """`mmrgbtdog export`: write a trained photo model as an ONNX file.

    Args:
        config: The config that it was trained with, which gives the network and the crop.
        checkpoint: A `.pth` file, or a shipped model's name.
        out: The `.onnx` file to write.
        overwrite: Replace that file.

    Example:
        `mmrgbtdog.export_model("configs/rgbt_dog/fast.py", "fast", "fast.onnx")`
    """
    out = Path(out)
    check_target(out, overwrite)
    if not Path(config).is_file() or Path(config).suffix not in (".py", ".json", ".yml", ".yaml"):
        raise InputError(f"{config}: no such config. Give the config first, then the checkpoint.")
    settings = Config.fromfile(str(config))
    model, card = _trained(settings, str(checkpoint)), network_card(settings)
    size = card["input_size"] or settings.get("codec", {}).get("input_size")
    if size is None:
        raise InputError(
            f"{config}: the crop's size is unknown. Give it in CropDog, or in a top-level codec."
        )
    scaling = card["model"].get("data_preprocessor", {})
    if isinstance(model.head, DogHourglassHead) and has_usual_input(scaling):
        backbone = nn.Sequential(model.backbone, model.neck) if model.with_neck else model.backbone
        export_crop_model(CropModel(backbone, model.head.net, card | {"input_size": size}), out)
    else:
        stock = _StockModel(model, scaling.get("bgr_to_rgb", False)).eval()
        example = torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8)
        export_onnx(stock, example, out, {}, [f"output_{index}" for index in range(len(stock(example)))])


def _trained(settings: Config, checkpoint: str) -> TopdownPoseEstimator:
    if settings.get("model", {}).get("type") != "TopdownPoseEstimator":
        raise InputError(
            f"{settings.filename}: not a photo model's config. Use one like configs/rgbt_dog/fast.py."
        )
    init_default_scope("mmpose")
    model = revert_sync_batchnorm(build_pose_estimator(settings.model.copy()))
    stored = CheckpointLoader.load_checkpoint(
        checkpoint if "://" in checkpoint else str(model_file(checkpoint)), "cpu"
    )
    try:
        # MMEngine's own loading only logs a mismatch, and would leave random weights in the file.
        model.load_state_dict(stored["state_dict"])
    except (KeyError, RuntimeError) as error:
        raise InputError(
            f"{checkpoint} is not for {settings.filename}. Use the config that it was trained with."
        ) from error
    return model.eval()
