"""The detector in MMEngine's runner: its model, its data and its metric."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmengine.model import BaseModel
from mmpose.registry import DATASETS, METRICS, MODELS
from torch import Tensor
from torch.utils.data import Dataset

from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.boxes import DOUBTFUL, BoxedPhoto, read_boxed_photos
from mmrgbtdog.metrics.boxes import average_precision, match_boxes
from mmrgbtdog.nets.detector import DetectorNet
from mmrgbtdog.predict.detector import detections_in, scaled_for_detector
from mmrgbtdog.schema import SPECIES
from mmrgbtdog.train.detector_scenes import DetectorScenes
from mmrgbtdog.train.splits import is_validation, training_photos

_LEAST_SCORE = 0.05


def boxed_photos(
    ann_file: str, photos: str, part: str = "all", species: Sequence[str] = SPECIES
) -> list[BoxedPhoto]:
    """`part` is as for `DogDataset`. A box of any other than these `species` is taken for a mistake."""
    trusted = [SPECIES.index(name) for name in species]
    return [
        replace(each, species=np.where(np.isin(each.species, trusted), each.species, DOUBTFUL))
        for each in read_boxed_photos(Path(ann_file), Path(photos))
        if part in ("all", "val" if is_validation(each.photo) else "train")
    ]


def detector_scenes(
    photos: Sequence[dict], cut_outs: Sequence[dict] = (), backgrounds: str | None = None, size: int = 256
) -> DetectorScenes:
    """Scenes from files.

    Args:
        photos: Sets of boxed photos: `ann_file` (COCO), `photos` (their folder), their `share` of the photos
            drawn, and perhaps `part` and `species`.
        cut_outs: More such sets, with no share, whose outlined boxes are only cut out.
        backgrounds: A folder of photos with no animal.
    """
    return DetectorScenes(
        [(boxed_photos(**{k: v for k, v in each.items() if k != "share"}), each["share"]) for each in photos],
        [photo for each in cut_outs for photo in boxed_photos(**each)],
        training_photos(Path(backgrounds)) if backgrounds else None,
        size,
    )


def _sample(rgb: np.ndarray, boxes_xyxy: np.ndarray, species: np.ndarray) -> dict[str, Tensor]:
    return {
        "inputs": torch.from_numpy(rgb),
        "boxes": torch.tensor(boxes_xyxy, dtype=torch.float32),
        "species": torch.tensor(species, dtype=torch.int64),
    }


@DATASETS.register_module()
class DetectorScenesDataset(Dataset):
    """`length` new scenes an epoch. The other arguments are `detector_scenes`'s."""

    def __init__(self, length: int, **sources: Any) -> None:
        self._length, self._scenes = length, detector_scenes(**sources)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        # Unlike numpy's, torch's seed for a worker is new in every epoch.
        return _sample(*self._scenes(np.random.default_rng([index, int(torch.randint(2**62, ()))])))


@DATASETS.register_module()
class BoxedPhotosDataset(Dataset):
    """Whole photos at the size that `predict` first searches. `photos` are as above, with no share."""

    def __init__(self, photos: Sequence[dict]) -> None:
        self._photos = [photo for each in photos for photo in boxed_photos(**each)]

    def __len__(self) -> int:
        return len(self._photos)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        photo = self._photos[index]
        small, zoom = scaled_for_detector(read_photo(photo.photo))
        return _sample(small, photo.boxes_xyxy * zoom, photo.species)


@MODELS.register_module()
class DogDetector(BaseModel):
    """`DetectorNet`, with its arguments."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.net = DetectorNet(**options)

    def init_weights(self) -> None:
        self.net.backbone.init_weights()

    def forward(self, inputs: list[Tensor], boxes: list[Tensor], species: list[Tensor], mode: str) -> Any:
        if mode == "loss":
            return self.net.losses(torch.stack(inputs), boxes, species)
        cells = ([each[0].cpu().numpy() for each in self.net(rgb[None])] for rgb in inputs)
        return [detections_in(found, scores, _LEAST_SCORE)._asdict() for found, scores in cells]


@METRICS.register_module()
class SpeciesAP(BaseMetric):
    """Each species' average precision at a box IoU of 0.5, in percent."""

    default_prefix = "detector"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for found, boxes, species in zip(
            data_samples, data_batch["boxes"], data_batch["species"], strict=True
        ):
            rows = []
            for kind in range(len(SPECIES)):
                own, true = found["scores"].argmax(1) == kind, boxes[species == kind].numpy()
                right = match_boxes(found["boxes_xyxy"][own], true) >= 0
                rows.append((found["scores"][own, kind], right, [len(true)]))
            self.results.append(rows)

    def compute_metrics(self, results: list) -> dict[str, float]:
        figures = {}
        for name, rows in zip(SPECIES, zip(*results, strict=True), strict=True):
            scores, right, counts = map(np.concatenate, zip(*rows, strict=True))
            if counts.any():
                figures[f"AP_{name}"] = 100 * average_precision(scores, right, counts.sum())
        return figures
