"""Opening a kennel model by its name or its file."""

from pathlib import Path

from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.depth.observation import KennelModel
from mmrgbtdog.depth.ssvm_watcher import SsvmModel

DEFAULT_MODEL = "ssvm"


def load_model(model: str | Path = DEFAULT_MODEL) -> KennelModel:
    return SsvmModel(load_detector(model))
