"""The Synth data set on the fly: transforms that sample and render a scene inside a pipeline."""

import warnings
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.datasets import BaseCocoStyleDataset
from mmpose.registry import DATASETS, TRANSFORMS
from torch.utils.data import get_worker_info

from mmrgbtdog.io.masks import fold_eyes
from mmrgbtdog.mm.metainfo import dataset_info
from mmrgbtdog.synth.photos.source import SynthPhotos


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

    `backgrounds` is a folder or a list of photos; without it, backdrops are procedural.

    Required keys: scene_seed, scene_index
    Added keys: img, img_shape, ori_shape, img_path, bbox, bbox_score, area, keypoints,
        keypoints_visible, part_map
    """

    def __init__(self, backgrounds: str | Sequence[str] | None = None, size: int = 256) -> None:
        self._source = SynthPhotos(backgrounds, size)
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
            keypoints_visible=dog.in_frame.astype(np.float32)[None],
            part_map=fold_eyes(photo.part_map * dog.silhouette),
        )
        return results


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
