"""The Synth data set on the fly: transforms that sample and render a scene inside a pipeline."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.datasets import BaseCocoStyleDataset
from mmpose.registry import DATASETS, TRANSFORMS
from torch.utils.data import get_worker_info

from mmrgbtdog.io.masks import fold_eyes
from mmrgbtdog.mm.codec import NOTHING
from mmrgbtdog.mm.metainfo import dataset_info
from mmrgbtdog.render.renderer import render
from mmrgbtdog.schema import KEYPOINTS
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.film import develop
from mmrgbtdog.synth.photos.pens import sample_pen_scene
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.train.splits import training_photos


@TRANSFORMS.register_module()
class SampleDogScene(BaseTransform):
    """Choose the scene that `RenderDogScene` renders.

    With no `seed`, it comes from numpy's global state, which MMEngine seeds apart for every worker
    and rank and which moves on with every sample. With one, a sample is the same in every epoch
    (for validation), and is the photo of that number from `synth photos --seed`.

    Required keys: scene_index
    Added keys: scene_seed
    """

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        results["scene_seed"] = (
            int(np.random.randint(2**63, dtype=np.int64)) if self._seed is None else self._seed
        )
        return results


@TRANSFORMS.register_module()
class RenderDogScene(BaseTransform):
    """Stands where `LoadImage` would. Only the scene's subject is labelled, hidden keypoints too.

    `backgrounds` is a folder or a list of photos; without it, backdrops are procedural. With
    `part="train"`, a folder's held-out photos are left out. `scenes` is `SynthPhotos`'s, and
    `weight` is each keypoint's in the loss.

    Required keys: scene_seed, scene_index
    Added keys: img, img_shape, ori_shape, img_path, bbox, bbox_score, area, keypoints,
        keypoints_visible, keypoints_in_view, part_map, posture
    """

    def __init__(
        self,
        backgrounds: str | Sequence[str] | None = None,
        size: int = 256,
        scenes: str = "photo",
        part: str = "all",
        weight: float = 1.0,
    ) -> None:
        photos = (
            training_photos(Path(backgrounds))
            if part == "train" and isinstance(backgrounds, str)
            else backgrounds
        )
        self._source, self._weight = SynthPhotos(photos, size, scenes=scenes), weight
        for reason in self._source.backdrops.skipped:
            warnings.warn(f"skipped {reason}", stacklevel=2)

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        photo = self._source.photo(results["scene_seed"], results["scene_index"])
        dog = photo.dogs[0]
        corner, extent = dog.box_xywh[:2], dog.box_xywh[2:]
        results.update(
            img=cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2BGR),
            img_shape=photo.part_map.shape,
            ori_shape=photo.part_map.shape,
            img_path=f"synth/{results['scene_seed']}/{results['scene_index']}",
            bbox=np.array([[*corner, *(corner + extent)]], np.float32),
            bbox_score=np.ones(1, np.float32),
            area=np.array(np.count_nonzero(dog.silhouette), np.float32),
            keypoints=np.where(dog.in_frame[:, None], dog.keypoints, 0).astype(np.float32)[None],
            keypoints_visible=self._weight * dog.in_frame.astype(np.float32)[None],
            keypoints_in_view=dog.visible.astype(np.float32)[None],
            posture=dog.posture,
            part_map=fold_eyes(photo.part_map * dog.silhouette),
        )
        return results


@TRANSFORMS.register_module()
class RenderEmptyPen(BaseTransform):
    """As `RenderDogScene`, for a pen with a bed, a heap or a toy where the dog would be."""

    def __init__(self, backgrounds: str, size: int = 256) -> None:
        self._backdrops, self._dogs, self._size = (
            Backdrops(training_photos(Path(backgrounds))),
            DogSampler(),
            size,
        )

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        rng = np.random.default_rng([results["scene_seed"], results["scene_index"]])
        photo = render(sample_pen_scene(rng, self._dogs, self._backdrops, self._size, dogs=0))
        margins = rng.uniform(0.08, 0.3, 2) * self._size
        sample = without_keypoints(develop(rng, photo.rgb), np.r_[margins, self._size - margins], NOTHING)
        return results | sample | {"part_map": photo.part_map}


def without_keypoints(rgb: np.ndarray, box_xyxy: np.ndarray, species: str) -> dict[str, Any]:
    """A pipeline's sample whose only label is its species."""
    return {
        "img": cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR),
        "bbox": box_xyxy[None].astype(np.float32),
        "keypoints": np.zeros((1, len(KEYPOINTS), 2), np.float32),
        "keypoints_visible": np.zeros((1, len(KEYPOINTS)), np.float32),
        "species": species,
    }


@DATASETS.register_module()
class SynthDataset(BaseCocoStyleDataset):
    """`length` scenes an epoch, for a pipeline that starts with `SampleDogScene` and `RenderDogScene`."""

    METAINFO = dataset_info("rgbt")

    def __init__(self, length: int, **kwargs: Any) -> None:
        self._length = length
        self._worker_seed: int | None = None
        super().__init__(**kwargs)

    def load_data_list(self) -> list[dict[str, Any]]:
        return [{"scene_index": index, "id": index + 1, "img_id": index + 1} for index in range(self._length)]

    def get_data_info(self, idx: int) -> dict[str, Any]:
        # MMEngine gives a worker the same numpy seed each time it restarts, so epochs would repeat
        # without `persistent_workers`. PyTorch's own seed for the worker is new in every epoch.
        worker = get_worker_info()
        if worker is not None and worker.seed != self._worker_seed:
            self._worker_seed = worker.seed
            np.random.seed([np.random.randint(2**31), worker.seed % 2**32])
        return super().get_data_info(idx)
