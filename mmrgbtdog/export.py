"""A photo checkpoint as an ONNX file that `predict` runs, and any other runtime too."""

from pathlib import Path

import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.nets.crop_model import CropModel, load_crop_model
from mmrgbtdog.nets.onnx_export import export_onnx


def export_checkpoint(checkpoint: str | Path, out: str | Path, overwrite: bool = False) -> None:
    """Export a checkpoint that `predict` can run. This needs neither its config nor MMPose."""
    check_target(Path(out), overwrite)
    export_crop_model(load_crop_model(Path(checkpoint)), Path(out))


def export_crop_model(crop_model: CropModel, out: Path) -> None:
    example = torch.zeros(1, *crop_model.recipe.crop_size[::-1], 3, dtype=torch.uint8)
    export_onnx(crop_model, example, out, crop_model.recipe.metadata(), ["heatmaps", "parts"])


def check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() != ".onnx" or out.is_dir():
        raise InputError(f"{out}: give `out` a file name that ends in .onnx.")
    protect_result(out, overwrite)
