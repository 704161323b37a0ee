"""Training `best`'s scene network with MMEngine's Runner, and the hook that adds the classifier."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from mmengine.dist import master_only
from mmengine.evaluator import BaseMetric
from mmengine.hooks import Hook
from mmengine.model import BaseModel, is_model_wrapper
from mmengine.runner import Runner
from mmpose.registry import DATASETS, HOOKS, METRICS, MODELS

from mmrgbtdog.depth.best.classifier import Classifier
from mmrgbtdog.depth.best.model import load_skeleton_predictor
from mmrgbtdog.depth.best.scene_network import CLASSES, FEATURES, WINDOW, SceneNetwork
from mmrgbtdog.depth.checkpoint import model_path
from mmrgbtdog.nets.device import mixed_precision
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.synth.kennel.trials import read_split
from mmrgbtdog.train.kennel.classifier import classifier_rows, fit_classifier
from mmrgbtdog.train.kennel.room_frames import NO_READING, make_scene_sample, read_room_frames
from mmrgbtdog.train.kennel.scene_unet import SceneUNet, scene_losses
from mmrgbtdog.train.kennel.sets import SETS


@DATASETS.register_module()
class KennelRoomsDataset(torch.utils.data.Dataset):
    """The rooms in `data_root`, through a new sensor at each draw; with `test_mode`, the same one."""

    def __init__(self, data_root: str | Path, test_mode: bool = False) -> None:
        self._frames, self._test_mode = read_room_frames(Path(data_root)), test_mode
        self.metainfo = {"dataset_name": "kennel_rooms"}

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> dict[str, Any]:
        seed = index if self._test_mode else np.random.randint(2**31)
        return make_scene_sample(self._frames[index], np.random.default_rng(seed))


@MODELS.register_module()
class KennelSceneNetwork(BaseModel):
    """Takes `SceneUNet`'s widths. For each image it predicts a confusion matrix, true class by found."""

    def __init__(self, data_preprocessor: Any = None, **widths: Any) -> None:
        super().__init__(data_preprocessor)
        self.unet = SceneUNet(**widths)

    def forward(self, features: torch.Tensor, classes: torch.Tensor, mode: str = "loss") -> Any:  # type: ignore[override]
        with mixed_precision(features.device):
            logits = self.unet(features)
        if mode == "loss":
            return scene_losses(logits, classes)
        count, pairs = len(CLASSES), len(CLASSES) * classes.long() + logits.argmax(1)
        return [
            {"confusion": torch.bincount(own[read], minlength=count**2).reshape(count, -1).cpu().numpy()}
            for own, read in zip(pairs, classes != NO_READING, strict=True)
        ]


@METRICS.register_module()
class SceneIoUMetric(BaseMetric):
    """Each class's intersection over union, in percent, over the pixels that have a reading."""

    default_prefix = "scene"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results += [sample["confusion"] for sample in data_samples]

    def compute_metrics(self, results: list) -> dict[str, float]:
        confusion = np.sum(results, axis=0)
        unions = confusion.sum(axis=0) + confusion.sum(axis=1) - confusion.diagonal()
        return dict(zip(CLASSES, (100 * confusion.diagonal() / unions.clip(1)).tolist(), strict=True))


def export_scene_network(unet: SceneUNet, path: Path, classifier: Classifier | None = None) -> None:
    halved, features = deepcopy(unet).cpu().half().float(), torch.zeros(1, *WINDOW[::-1], FEATURES)
    metadata = classifier.onnx_metadata() if classifier else {}
    export_onnx(
        halved, features, path, metadata, ["logits"], "features", {0: "batch", 1: "rows", 2: "columns"}
    )


@HOOKS.register_module()
class ExportSceneHook(Hook):
    """After training, fits the classifier and writes `best_scene.onnx`.

    It is fitted with the hourglass of `best`, a name or a file, on `frames` frames of each of `dogs` new pens
    and on twice as many rooms.
    """

    def __init__(self, mocap: str | None, best: str = "best", dogs: int = 50, frames: int = 40) -> None:
        self._hourglass = load_skeleton_predictor(model_path(best)).network
        self._split, first_seed = SETS["ranking"]
        self._clips = read_split(Path(mocap), self._split) if mocap else {}
        self._seeds, self._frames = range(first_seed, first_seed + dogs), frames

    @master_only
    def after_train(self, runner: Runner) -> None:
        unet = (runner.model.module if is_model_wrapper(runner.model) else runner.model).unet
        with TemporaryDirectory() as folder:
            export_scene_network(unet, path := Path(folder, "scene.onnx"))
            scene = SceneNetwork(OnnxNetwork(path))
        classifier = fit_classifier(
            row
            for seed in self._seeds
            for row in classifier_rows(self._hourglass, scene, seed, self._split, self._clips, self._frames)
        )
        export_scene_network(unet, Path(runner.work_dir) / "best_scene.onnx", classifier)
