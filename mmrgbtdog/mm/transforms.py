"""Transforms that keep the image, the keypoints and the part map aligned."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.dataset import Compose
from mmpose.registry import TRANSFORMS

from mmrgbtdog import schema
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.nets.crop import Crop


@TRANSFORMS.register_module()
class LoadDog(BaseTransform):
    """Load the upright photo and, where the labels have one, the dog's part map.

    Needs `img_path` or `img`. Adds `img` (BGR), `img_shape`, `ori_shape` and perhaps `part_map`.
    """

    def transform(self, results: dict) -> dict:
        if "img" not in results:
            results["img"] = cv2.cvtColor(read_photo(Path(results["img_path"])), cv2.COLOR_RGB2BGR)
        results.setdefault("img_path", None)
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        if "labelled_dog" in results:
            part_map = results["labelled_dog"].pixel_labels(*results["img_shape"])
            if part_map is not None:
                results["part_map"] = part_map
        return results


@TRANSFORMS.register_module()
class LoadDogWindow(BaseTransform):
    """`LoadDog` for training on a few large frames: keeps a shrunk window round each dog in memory.

    Needs `img_path`. Adds `img` (BGR). Changes `bbox` and `keypoints` to the window's pixels.
    """

    def __init__(self, side_px: int = 600, reach: float = 1.25, kept: int = 500) -> None:
        self._side_px, self._reach, self._kept = side_px, reach, kept
        self._windows: dict[tuple, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def transform(self, results: dict) -> dict:
        key = (results["img_path"], *results["bbox"][0].tolist())
        window = self._windows.get(key) or self._window(Path(key[0]), results["bbox"].reshape(2, 2))
        if len(self._windows) < self._kept:
            self._windows[key] = window
        image, corner, zoom = window
        results["bbox"] = ((results["bbox"].reshape(2, 2) - corner) * zoom).reshape(1, 4).astype(np.float32)
        results["keypoints"] = ((results["keypoints"] + 0.5 - corner) * zoom - 0.5).astype(np.float32)
        return results | {"img": image.copy()}

    def _window(self, photo: Path, box: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rgb, reach_px = read_photo(photo), self._reach * np.ptp(box, axis=0).max()
        size = np.array(rgb.shape[1::-1])
        low = (box.mean(0) - reach_px).clip(0, size - 1).astype(int)
        high = (box.mean(0) + reach_px).clip(low + 1, size).astype(int)
        small = np.ceil((high - low) * min(self._side_px / (2 * reach_px), 1)).astype(int)
        image = cv2.resize(
            rgb[low[1] : high[1], low[0] : high[0]], small.tolist(), interpolation=cv2.INTER_AREA
        )
        return cv2.cvtColor(image, cv2.COLOR_RGB2BGR), low, small / (high - low)


@TRANSFORMS.register_module()
class FlipDog(BaseTransform):
    """Flip at random, each way with its own probability. Use it before `CropDog`.

    Either flip mirrors the dog, so left and right are exchanged in keypoints and parts alike; both
    together are a half turn, which exchanges nothing.

    Changes `img`, `bbox`, `keypoints`, `keypoints_visible`, and if present `keypoints_in_view`,
    `bbox_center` and `part_map`.
    """

    def __init__(self, horizontal: float = 0.5, vertical: float = 0.0) -> None:
        self._probabilities = (horizontal, vertical)

    def transform(self, results: dict) -> dict:
        for axis, probability in enumerate(self._probabilities):
            if np.random.rand() < probability:
                self._flip(results, axis)
        return results

    @staticmethod
    def _flip(results: dict, axis: int) -> None:
        size, mirror = results["img"].shape[1 - axis], results["flip_indices"]
        results["img"] = cv2.flip(results["img"], 1 - axis)
        if "part_map" in results:
            results["part_map"] = cv2.LUT(
                cv2.flip(results["part_map"], 1 - axis), np.array(schema.PART_MIRROR, np.uint8)
            )
        keypoints, box = results["keypoints"][:, mirror], results["bbox"].copy()
        keypoints[..., axis] = size - 1 - keypoints[..., axis]
        box[:, [axis, axis + 2]] = size - box[:, [axis + 2, axis]]
        results.update(
            keypoints=keypoints, keypoints_visible=results["keypoints_visible"][:, mirror], bbox=box
        )
        if "keypoints_in_view" in results:
            results["keypoints_in_view"] = results["keypoints_in_view"][:, mirror]
        if "bbox_center" in results:
            results["bbox_center"][:, axis] = size - results["bbox_center"][:, axis]


@TRANSFORMS.register_module()
class CropDog(BaseTransform):
    """`TopdownAffine` that also warps the part map, with the very crop that `predict` takes.

    Needs `bbox_center`, `bbox_scale` and perhaps `bbox_rotation`. Changes `img`. Adds
    `transformed_keypoints`, `transformed_part_map`, `input_size`, `input_center` and `input_scale`.
    """

    def __init__(self, input_size: tuple[int, int]) -> None:
        self._size = (input_size[0], input_size[1])

    def transform(self, results: dict) -> dict:
        centre, degrees = results["bbox_center"][0], float(results.get("bbox_rotation", [0])[0])
        crop = Crop.around(centre, results["bbox_scale"][0], self._size, degrees)
        results["img"] = crop.cut_image(results["img"])
        if "keypoints" in results:
            results["transformed_keypoints"] = crop.to_crop(results["keypoints"]).astype(np.float32)
        if "part_map" in results:
            results["transformed_part_map"] = crop.cut_labels(results["part_map"])
        results["input_size"] = self._size
        # MMPose maps back from the crop's point size / 2, which is half a pixel past its middle.
        results["input_center"] = crop.to_photo(np.array(self._size) / 2)
        results["input_scale"] = np.array(self._size) / crop.zoom
        return results


@TRANSFORMS.register_module()
class RepeatViews(BaseTransform):
    """Run random `transforms` so that each sample has only `views` outcomes, the same in every run.

    A frozen encoder then sees each crop once, and `DinoEncoder`'s cache answers from then on.
    """

    def __init__(self, views: int, transforms: Sequence[Any]) -> None:
        self._views, self._transforms = views, Compose(transforms)

    def transform(self, results: dict) -> dict | None:
        seed = (results["sample_idx"], np.random.randint(self._views))
        numpy_state, python_state = np.random.get_state(), random.getstate()
        np.random.seed(seed)
        random.seed(str(seed))
        try:
            return self._transforms(results)
        finally:
            np.random.set_state(numpy_state)
            random.setstate(python_state)
