"""What `Pose2DInferencer` does for our configs. `patches` passes each function the method that it replaces.

MMPose's own methods know only its own models, discard given boxes, and take a photo in which nothing was
found for one dog that fills it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from mmengine import Config
from mmpose.apis.inferencers import Pose2DInferencer
from mmpose.registry import DATASETS

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.predict.predictor import Predictor

# MMPose cannot run an empty batch, so a photo with no dog gets this box. Its score of 0 drops it later.
_NO_DOG = np.array([[0, 0, 1, 1, 0]], np.float32)


def has_our_dataset(inferencer: Pose2DInferencer) -> bool:
    kind = inferencer.cfg.get("dataset_type")
    dataset = DATASETS.get(kind) if isinstance(kind, str) else kind
    return getattr(dataset, "__module__", "").startswith("mmrgbtdog.")


def load_model_from_metafile(stock: Callable, self: Pose2DInferencer, model: str) -> tuple[Config, str]:
    root = self._get_repo_or_mim_dir("mmrgbtdog")
    for entry in self._get_models_from_metafile(root):
        if model.lower() in (entry["Name"], entry.get("Alias")):
            config = Config.fromfile(Path(root, entry["Config"]))
            if "data_mode" not in config:
                raise InputError(f"{model} reads depth, not photos. Give it to `analyse_night`.")
            return config, entry["Weights"]
    return stock(self, model)


def init_detector(stock: Callable, self: Pose2DInferencer, det_model: Any = None, **options: Any) -> None:
    stock(self, det_model=det_model, **options)
    self.uses_our_detector = det_model is None


def preprocess(
    stock: Callable,
    self: Pose2DInferencer,
    inputs: Iterable[str | np.ndarray],
    batch_size: int = 1,
    bboxes: Sequence | None = None,
    **options: Any,
) -> Iterator[tuple[Any, list]]:
    if bboxes is not None and len(bboxes) != len(inputs):  # type: ignore[arg-type]
        raise InputError("`bboxes` needs one list of boxes for each photo, and [] for a photo with no dog.")
    for index, photo in enumerate(inputs):
        if bboxes is not None:
            samples = _samples(self, photo, index, _given(bboxes[index]))
        elif self.uses_our_detector:
            rgb = read_photo(Path(photo)) if isinstance(photo, str) else photo[..., ::-1].copy()
            samples = _samples(
                self, photo, index, np.array([[*dog.box_xyxy, dog.score] for dog in _predictor()(rgb)])
            )
        else:
            samples = self.preprocess_single(photo, index, **options)
            if self.detector is not None and _is_whole_photo(samples[0]["data_samples"]):
                samples = _samples(self, photo, index, _NO_DOG)
        yield self.collate_fn(samples), [photo]


def forward(
    stock: Callable,
    self: Pose2DInferencer,
    inputs: Any,
    merge_results: bool = True,
    bbox_thr: float = -1,
    pose_based_nms: bool = False,
) -> Any:
    return stock(self, inputs, merge_results, max(bbox_thr, 1e-9), pose_based_nms)


@cache
def _predictor() -> Predictor:
    return Predictor("fast", "cpu")


def _given(boxes: Any) -> np.ndarray:
    """(N, 5) from boxes that may come with scores."""
    rows = np.array(boxes, np.float32, ndmin=2) if len(boxes) else _NO_DOG
    if rows.ndim != 2 or rows.shape[1] not in (4, 5) or not (rows[:, 2:4] > rows[:, :2]).all():
        raise InputError("A box is empty or inside out. Give x0, y0, x1, y1, in one list for each photo.")
    return np.c_[rows, np.ones(len(rows))][:, :5]


def _is_whole_photo(sample: Any) -> bool:
    """Whether this is the box that MMPose makes up when its detector finds nothing."""
    height, width = sample.ori_shape
    truth = sample.gt_instances
    return truth.bbox_scores[0] == 1 and truth.bboxes[0].tolist() == [0, 0, width, height]


def _samples(inferencer: Pose2DInferencer, photo: str | np.ndarray, index: int, boxes: np.ndarray) -> list:
    source = {"img_path": photo} if isinstance(photo, str) else {"img": photo, "img_path": f"{index:06}.jpg"}
    return [
        inferencer.pipeline(
            inferencer.model.dataset_meta | source | {"bbox": box[None, :4], "bbox_score": box[4:]}
        )
        for box in (boxes if len(boxes) else _NO_DOG).astype(np.float32)
    ]
