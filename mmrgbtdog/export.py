"""A photo checkpoint as an ONNX file that `predict` runs, and any other runtime too."""

from pathlib import Path

import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.nets.crop_model import CropModel, load_crop_model
from mmrgbtdog.nets.detector import load_detector
from mmrgbtdog.nets.global_heads import GlobalOutputs
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.nets.recipe import DETECTOR_METADATA


def export_checkpoint(checkpoint: str | Path, out: str | Path, overwrite: bool = False) -> None:
    """Export a checkpoint that `predict` can run, or a detector's. It needs no config and no MMPose."""
    check_target(Path(out), overwrite)
    if detector := load_detector(Path(checkpoint)):
        example, axes = torch.zeros(1, 256, 256, 3, dtype=torch.uint8), {0: "batch", 1: "height", 2: "width"}
        export_onnx(detector, example, Path(out), DETECTOR_METADATA, ["boxes", "scores"], "rgb", axes)
    else:
        export_crop_model(load_crop_model(Path(checkpoint)), Path(out))


def export_crop_model(crop_model: CropModel, out: Path) -> None:
    example = torch.zeros(1, *crop_model.recipe.crop_size[::-1], 3, dtype=torch.uint8)
    outputs = ["heatmaps", "parts", *(GlobalOutputs._fields if crop_model.recipe.global_heads else ())]
    export_onnx(crop_model, example, out, crop_model.recipe.metadata(), outputs)


def check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() != ".onnx" or out.is_dir():
        raise InputError(f"{out}: give `out` a file name that ends in .onnx.")
    protect_result(out, overwrite)
