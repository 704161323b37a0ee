"""Someone else's MMPose program. It prints what it finds before and after importing the plugin."""

import inspect
import json
import random
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from mmcv.utils import collect_env
from mmcv.utils.ext_loader import check_ops_exist
from mmengine import Config
from mmengine.registry import init_default_scope
from mmengine.runner import CheckpointLoader, checkpoint
from mmengine.utils.dl_utils import mmcv_full_available

FOLDER = Path(sys.argv[1])
PHOTO = np.random.default_rng(0).integers(0, 255, (64, 48, 3), np.uint8)
CODEC = {"type": "MSRAHeatmap", "input_size": (32, 32), "heatmap_size": (8, 8), "sigma": 1}
PIPELINE = [
    {"type": "LoadImage"},
    {"type": "GetBBoxCenterScale"},
    {"type": "TopdownAffine", "input_size": (32, 32)},
    {"type": "PackPoseInputs"},
]
CONFIG = {
    "default_scope": "mmpose",
    "data_mode": "topdown",
    "dataset_type": "CocoDataset",
    "model": {
        "type": "TopdownPoseEstimator",
        "data_preprocessor": {"type": "PoseDataPreprocessor", "mean": [0] * 3, "std": [255] * 3},
        "backbone": {"type": "ResNet", "depth": 18, "stem_channels": 4, "base_channels": 4},
        "head": {"type": "HeatmapHead", "in_channels": 32, "out_channels": 17, "decoder": CODEC},
    },
    "train_dataloader": {"dataset": {"type": "CocoDataset"}},
    "test_dataloader": {"dataset": {"type": "CocoDataset", "pipeline": PIPELINE}},
    "visualizer": {"type": "PoseLocalVisualizer", "name": "visualizer"},
    # A checkout's name in a path does not make a model ours.
    "work_dir": "mmrgbtdog/work_dirs",
}


class Extra:
    """Something of the user's own in a checkpoint."""


def operators():
    return [mmcv_full_available(), check_ops_exist(), collect_env()["MMCV Compiler"]]


def write_files():
    init_default_scope("mmpose")
    weights = build_pose_estimator(Config(CONFIG).model).state_dict()
    torch.save({"state_dict": weights, "meta": {"cfg": Config(CONFIG).pretty_text}}, FOLDER / "stock.pth")
    torch.save({"extra": Extra()}, FOLDER / "extra.pth")
    np.savez(FOLDER / "other.npz", weights=np.ones(1))


def outcome(call, *arguments, **options):
    try:
        return sorted(call(*arguments, **options))
    except Exception as error:
        return type(error).__name__


def behaviour():
    inferencer = Pose2DInferencer(None, str(FOLDER / "stock.pth"), "cpu", det_model="whole_image")
    (person,) = next(inferencer(PHOTO))["predictions"][0]
    found = {"operators": operators(), "keypoints": person["keypoints"]}
    for name in ("extra.pth", "other.npz", "missing.pth"):
        found[name] = outcome(CheckpointLoader.load_checkpoint, str(FOLDER / name))
    with torch.serialization.safe_globals([Extra]):
        found["allowed"] = outcome(CheckpointLoader.load_checkpoint, str(FOLDER / "extra.pth"))
    # The file is already in `model_dir`, so nothing is fetched.
    url = "http://127.0.0.1/extra.pth"
    found["download"] = outcome(checkpoint.load_from_http, url, model_dir=str(FOLDER), progress=False)
    return found


def functions():
    """Every function of OpenMMLab's modules and of their classes."""
    modules = {name: m for name, m in sys.modules.items() if name.startswith(("mmengine", "mmpose", "mmcv"))}
    found = {}
    for name, module in modules.items():
        classes = [c for c in vars(module).values() if inspect.isclass(c) and c.__module__ == name]
        for owner in (module, *classes):
            for key in dir(owner):
                if inspect.isfunction(member := inspect.getattr_static(owner, key, None)):
                    found[f"{owner.__name__}.{key}"] = member
    return found


def random_states():
    return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()


warnings.simplefilter("ignore")
alone = operators()

from mmpose.apis.inferencers import Pose2DInferencer  # noqa: E402
from mmpose.models import build_pose_estimator  # noqa: E402

write_files()
before, stock, states = behaviour(), functions(), random_states()

import mmrgbtdog.mm  # noqa: E402, F401

ours = functions()
patched = [name for name in stock if ours[name] is not stock[name]]
result = {
    "alone": alone,
    "before": before,
    "same random states": random_states() == states,
    "after": behaviour(),
    "patched by": sorted({ours[name].__code__.co_filename for name in patched}),
    "new signatures": [n for n in patched if inspect.signature(ours[n]) != inspect.signature(stock[n])],
}
(FOLDER / "result.json").write_text(json.dumps(result))
