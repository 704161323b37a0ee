"""Making `MMPoseInferencer` right for our configs. For any other config it stays as it is.

It builds `Pose2DInferencer` by name and offers no hook, so four of that class's methods are wrapped.
Unwrapped, it knows only MMPose's own models, discards given boxes, and reads a photo in which nothing
was found as one dog that fills it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partialmethod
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


def _wraps_stock(wrapper: Callable) -> Callable:
    """Put `wrapper` in place of the method of its name, which it gets as its second argument."""
    stock = getattr(Pose2DInferencer, wrapper.__name__)
    setattr(Pose2DInferencer, wrapper.__name__, partialmethod(wrapper, stock))
    return wrapper


def _is_ours(inferencer: Pose2DInferencer) -> bool:
    dataset = DATASETS.get(inferencer.cfg.get("dataset_type", "CocoDataset"))
    return getattr(dataset, "__module__", "").startswith("mmrgbtdog.")


@_wraps_stock
def _load_model_from_metafile(self: Pose2DInferencer, stock: Callable, model: str) -> tuple[Config, str]:
    root = self._get_repo_or_mim_dir("mmrgbtdog")
    for entry in self._get_models_from_metafile(root):
        if model.lower() in (entry["Name"], entry.get("Alias")):
            config = Config.fromfile(Path(root, entry["Config"]))
            if "data_mode" not in config:
                raise InputError(f"{model} reads depth, not photos. Use `mmrgbtdog kennel --model {model}`.")
            return config, entry["Weights"]
    return stock(self, model)


@_wraps_stock
def _init_detector(self: Pose2DInferencer, stock: Callable, det_model: Any = None, **options: Any) -> None:
    stock(self, det_model=det_model, **options)
    self.uses_dog_finder = det_model is None


@_wraps_stock
def preprocess(
    self: Pose2DInferencer,
    stock: Callable,
    inputs: Iterable[str | np.ndarray],
    batch_size: int = 1,
    bboxes: Sequence | None = None,
    **options: Any,
) -> Iterator[tuple[Any, list]]:
    if not _is_ours(self):
        yield from stock(self, inputs, batch_size, bboxes, **options)
        return
    if bboxes is not None and len(bboxes) != len(inputs):  # type: ignore[arg-type]
        raise InputError("`bboxes` needs one list of boxes for each photo, and [] for a photo with no dog.")
    for index, photo in enumerate(inputs):
        if bboxes is not None:
            samples = _samples(self, photo, index, _given(bboxes[index]))
        elif self.uses_dog_finder:
            rgb = read_photo(Path(photo)) if isinstance(photo, str) else photo[..., ::-1].copy()
            samples = _samples(self, photo, index, np.column_stack(_predictor().find(rgb)))
        else:
            samples = self.preprocess_single(photo, index, **options)
            if self.detector is not None and _is_whole_photo(samples[0]["data_samples"]):
                samples = _samples(self, photo, index, _NO_DOG)
        yield self.collate_fn(samples), [photo]


@_wraps_stock
def forward(
    self: Pose2DInferencer,
    stock: Callable,
    inputs: Any,
    merge_results: bool = True,
    bbox_thr: float = -1,
    **options: Any,
) -> Any:
    return stock(self, inputs, merge_results, max(bbox_thr, 1e-9) if _is_ours(self) else bbox_thr, **options)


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
