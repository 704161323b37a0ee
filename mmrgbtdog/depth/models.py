"""Opening a kennel model by its name or its file."""

from pathlib import Path

from mmrgbtdog.depth.best.classifier import load_scene_model
from mmrgbtdog.depth.best.estimator import BestModel
from mmrgbtdog.depth.best.model import load_skeleton_predictor
from mmrgbtdog.depth.checkpoint import load_detector, model_path
from mmrgbtdog.depth.observation import KennelModel
from mmrgbtdog.depth.ssvm.estimator import SsvmModel
from mmrgbtdog.zoo import model_file

DEFAULT_MODEL = "best"


def load_model(model: str | Path = DEFAULT_MODEL) -> KennelModel:
    """`best`, `ssvm`, an `.onnx` file from configs/kennel/best.py, or an SSVM's `.npz` or `.pth`."""
    path = model_path(model)
    if path.suffix.lower() == ".onnx":
        return BestModel(load_skeleton_predictor(path), *load_scene_model(scene_model_path()))
    return SsvmModel(load_detector(path))


def scene_model_path() -> Path:
    """The scene network with which every `best` model runs."""
    return model_file("best_scene", ".onnx")
