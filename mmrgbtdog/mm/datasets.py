"""Registered datasets over the label readers. Each gives its keypoints in any of the schema's sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from mmengine import MessageHub, print_log
from mmpose.datasets import CombinedDataset
from mmpose.datasets.datasets import BaseCocoStyleDataset
from mmpose.registry import DATASETS

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import dog_annotation
from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.deeplabcut import read_deeplabcut
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.naming import describe, keypoint_set_of, own_names
from mmrgbtdog.io.labels.stanford_extra import read_stanford_extra
from mmrgbtdog.io.labels.trimaps import read_trimaps
from mmrgbtdog.io.labels.yolo import read_yolo
from mmrgbtdog.metrics.pck import dog_area
from mmrgbtdog.mm.metainfo import dataset_info
from mmrgbtdog.train.splits import is_validation

_LEFT_OUT_IN_VIEW = 0.1


class DogDataset(BaseCocoStyleDataset):
    """MMPose's usual arguments (`data_root`, `ann_file`, `data_prefix`, `pipeline`...), and:

    Args:
        keypoints: The set to give keypoints in. Those that the labels lack have weight 0.
        part: For labels that come with no split: `val` is a fifth of the photos, chosen by name,
            and `train` is the rest.
        exclude: File names of photos to leave out.
    """

    METAINFO = dataset_info("rgbt")
    _PHOTO_OPTIONS = "data_root and data_prefix"

    def __init__(
        self,
        keypoints: str | Sequence[str] = "rgbt",
        part: Literal["all", "train", "val"] = "all",
        exclude: Sequence[str] = (),
        **options: Any,
    ) -> None:
        if part not in ("all", "train", "val"):
            raise InputError(f"part is {part!r}. Use all, train or val.")
        if options.get("data_mode", "topdown") != "topdown" or options.get("bbox_file"):
            raise InputError(f"{type(self).__name__} is top-down only and takes no bbox_file.")
        self._keypoint_set, self._part, self._exclude = keypoint_set_of(keypoints), part, set(exclude)
        super().__init__(**{"metainfo": dataset_info(keypoints)} | options)
        # Else CocoMetric would open the label file itself, as COCO and in the file's keypoint order.
        MessageHub.get_current_instance().update_info(f"{self._metainfo['dataset_name']}_ann_file", None)
        self._metainfo["CLASSES"] = [{"id": 1, "name": "dog"}]

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        raise NotImplementedError

    def load_data_list(self) -> list[dict]:
        dogs = list(filter(self._wanted, self.read(Path(self.ann_file), Path(self.data_prefix["img"]))))
        if not dogs:
            raise InputError(f"{self.ann_file}: no labelled dog to use. Check the file and the split.")
        photo_ids = {photo: number for number, photo in enumerate(dict.fromkeys(d.photo for d in dogs), 1)}
        missing = [photo for photo in photo_ids if not photo.is_file()]
        if missing:
            raise InputError(
                f"{missing[0]}: no such image ({len(missing)} of the {len(photo_ids)} in {self.ann_file} "
                f"are missing). Check {self._PHOTO_OPTIONS}."
            )
        return [self._data_info(dog, number, photo_ids[dog.photo]) for number, dog in enumerate(dogs, 1)]

    def _wanted(self, dog: LabelledDog) -> bool:
        return bool(
            self._part in ("all", "val" if is_validation(dog.photo) else "train")
            and dog.photo.name not in self._exclude
            and (dog.box_xyxy[2:] > dog.box_xyxy[:2]).all()
            and self._has_labels(dog)
        )

    def _has_labels(self, dog: LabelledDog) -> bool:
        return bool(dog.segmentation or dog.part_map or dog.trimap or np.isfinite(dog.keypoints).any())

    def _keypoints_of(self, dog: LabelledDog) -> np.ndarray:
        return dog.keypoints[self._keypoint_set.indices]

    def _data_info(self, dog: LabelledDog, number: int, photo_id: int) -> dict:
        keypoints = self._keypoints_of(dog)
        labelled = np.isfinite(keypoints[:, 0])
        annotation = dog_annotation(dog.box_xywh, keypoints, 2 * labelled, None)
        return {
            "id": number,
            "img_id": photo_id,
            "img_path": str(dog.photo),
            "category_id": 1,
            "bbox": dog.box_xyxy[None].astype(np.float32),
            "bbox_score": np.ones(1, np.float32),
            "keypoints": np.nan_to_num(keypoints)[None].astype(np.float32),
            "keypoints_visible": labelled[None].astype(np.float32),
            "labelled_dog": dog,
            "posture": dog.posture,
            "raw_ann_info": annotation
            | {"id": number, "image_id": photo_id, "area": dog_area(None, dog.box_xyxy)},
        }


@DATASETS.register_module()
class StanfordExtraDataset(DogDataset):
    """`split_file` is one of the publisher's `.npy` files, relative to `data_root`."""

    def __init__(self, split_file: str | None = None, **options: Any) -> None:
        self._split_file = split_file
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        split = Path(self.data_root or "", self._split_file) if self._split_file else None
        return read_stanford_extra(labels, photos, split)


@DATASETS.register_module()
class AnimalPoseDogDataset(DogDataset):
    """The publisher's `keypoints.json`. `categories` names species other than the dog, or is `all`."""

    def __init__(self, categories: Sequence[str] | None = None, **options: Any) -> None:
        self._categories = categories
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        return read_animal_pose(labels, photos, self._categories)


@DATASETS.register_module(name=["CocoDogDataset", "AP10KDogDataset", "PGTDataset"])
class CocoDogDataset(DogDataset):
    """COCO keypoints, as AP-10K and PGT are. `rename` maps the file's keypoint names to the schema's."""

    def __init__(
        self,
        categories: Sequence[str] | None = None,
        rename: Mapping[str, str | None] | None = None,
        **options: Any,
    ) -> None:
        self._categories, self._rename = categories, rename
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        return read_coco(labels, photos, self._categories, self._rename)


@DATASETS.register_module()
class YoloDogPoseDataset(DogDataset):
    """`ann_file` is a folder such as `labels/train`; the photos are in its `images` twin unless given."""

    def __init__(self, **options: Any) -> None:
        self._photos_given = "data_prefix" in options
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        return read_yolo(labels, photos if self._photos_given else None)


@DATASETS.register_module()
class DeepLabCutDataset(DogDataset):
    """`ann_file` is a CSV or a folder above some. `rename` maps body parts to the schema's names."""

    def __init__(self, rename: Mapping[str, str | None] | None = None, **options: Any) -> None:
        self._rename = rename
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        return read_deeplabcut(labels, self._rename)


@DATASETS.register_module()
class OxfordPetDataset(DogDataset):
    """Silhouettes alone. `ann_file` is the folder of trimaps."""

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        return read_trimaps(labels, photos)


@DATASETS.register_module()
class OwnLabelsDataset(DogDataset):
    """DeepLabCut, YOLO or COCO labels under a user's own keypoint names, for fine-tuning.

    Args:
        labels: A file or folder that `read_labels` takes, or a list of them.
        keypoints: Their names, as `naming.own_set` takes them.
        photos: The folder of the photos, if they are not where the format keeps them.
    """

    _PHOTO_OPTIONS = "the dataset's `photos`"

    def __init__(
        self, labels: str | Sequence[str], keypoints: Sequence[str], photos: str | None = None, **options: Any
    ) -> None:
        self._labels = [labels] if isinstance(labels, str) else labels
        self._photos, self._names = Path(photos) if photos else None, own_names(keypoints)
        super().__init__(list(keypoints), ann_file=", ".join(self._labels), **options)
        if not self.test_mode:
            print_log(describe(self._keypoint_set), "current")

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        dogs = [dog for path in self._labels for dog in read_labels(Path(path), self._photos, self._names)]
        self._ever_labelled = np.isfinite([self._keypoints_of(dog) for dog in dogs]).any(0)
        return dogs

    def _data_info(self, dog: LabelledDog, number: int, photo_id: int) -> dict:
        """A point that is left out is probably hidden, unless it is left out everywhere."""
        info = super()._data_info(dog, number, photo_id)
        left_out = np.where(self._ever_labelled[:, 0], _LEFT_OUT_IN_VIEW, np.nan)
        return info | {"keypoints_in_view": np.where(info["keypoints_visible"] > 0, 1, left_out)}

    def _keypoints_of(self, dog: LabelledDog) -> np.ndarray:
        twins = self._keypoint_set.own - len(dog.keypoints)
        return np.pad(dog.keypoints, ((0, twins), (0, 0)), constant_values=np.nan)


@DATASETS.register_module(name=["CombinedDogDataset", "MixedDataset"])
class CombinedDogDataset(CombinedDataset):
    """MMPose's `CombinedDataset`, with the metainfo of one of our keypoint sets."""

    METAINFO = dataset_info("rgbt")

    def __init__(self, keypoints: str = "rgbt", **options: Any) -> None:
        super().__init__(metainfo=dataset_info(keypoints), **options)
        self._metainfo["CLASSES"] = [{"id": 1, "name": "dog"}]
