"""Changes of appearance: the paper's, and the faults of real footage."""

from pathlib import Path

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.registry import TRANSFORMS

from mmrgbtdog import schema
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.train import augmentation
from mmrgbtdog.train.splits import training_photos

_LOWER_LEGS = [
    [schema.PART_INDEX[f"{side}_{part}"] for part in parts]
    for side in ("left", "right")
    for parts in (("forearm", "wrist", "hand"), ("ankle", "foot"))
]
_UPRIGHT_DEGREES = 50


@TRANSFORMS.register_module()
class BlurHueNoise(BaseTransform):
    """Apply each change to `img` with probability `prob`, at a random strength up to its limit.

    `blur` is a sigma in pixels, `hue` is in degrees, `saturation` a fraction, and `noise` a sigma in
    grey levels.
    """

    def __init__(
        self,
        prob: float = 0.5,
        blur: float = 1.5,
        hue: float = 20,
        saturation: float = 0.4,
        noise: float = 10,
    ) -> None:
        self._prob, self._blur, self._hue, self._saturation, self._noise = prob, blur, hue, saturation, noise

    def transform(self, results: dict) -> dict:
        image = results["img"]
        rng = np.random.default_rng(np.random.randint(2**31))
        if rng.random() < self._prob:
            image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.1, 1) * self._blur + 1e-3)
        if rng.random() < self._prob:
            levels = np.arange(256)
            # OpenCV stores hue in steps of two degrees.
            hues = (levels + round(rng.uniform(-1, 1) * self._hue / 2)) % 180
            saturations = (levels * (1 + rng.uniform(-1, 1) * self._saturation)).clip(0, 255)
            table = np.dstack([hues, saturations, levels]).astype(np.uint8)
            image = cv2.cvtColor(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), table), cv2.COLOR_HSV2BGR)
        if rng.random() < self._prob:
            grain = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(0, self._noise)
            image = (image + grain).round().clip(0, 255).astype(np.uint8)
        results["img"] = image
        return results


@TRANSFORMS.register_module()
class RoughFootage(BaseTransform):
    """Give the crop the faults of a phone or pen camera. Use it after `CropDog`.

    Args:
        occlusion: The chance of hiding some of the crop.
        scenery: A folder of photos to cut the occluders from.
        infrared: The chance of a night camera's look.
        leg_blur: The chance of smearing the lower legs.

    Changes `img`, `transformed_part_map`, `keypoints_in_view` and `keypoints_visible`. Drops the `posture`
    of a crop that is turned far, in which a standing dog looks like one on its side.
    """

    def __init__(
        self, occlusion: float = 0.3, scenery: str | None = None, infrared: float = 0.1, leg_blur: float = 0.1
    ) -> None:
        self._occlusion, self._infrared, self._leg_blur = occlusion, infrared, leg_blur
        self._scenery = training_photos(Path(scenery)) if scenery else []

    def transform(self, results: dict) -> dict:
        rng, parts = np.random.default_rng(np.random.randint(2**31)), results.get("transformed_part_map")
        if abs(results.get("bbox_rotation", [0])[0]) > _UPRIGHT_DEGREES and results.get("posture") != "lying":
            results["posture"] = None
        if parts is not None and rng.random() < self._leg_blur:
            moving = np.isin(parts, [part for leg in _LOWER_LEGS if rng.random() < 0.6 for part in leg])
            results["img"] = augmentation.blur_motion(rng, results["img"], moving)
        if rng.random() < self._occlusion:
            self._occlude(rng, results)
        image, night = augmentation.degrade(rng, results["img"]), rng.random() < self._infrared
        image = augmentation.infrared(rng, image) if night else image
        results["img"] = augmentation.sensor_noise(rng, image) if rng.random() < 0.1 + 0.6 * night else image
        return results

    def _occlude(self, rng: np.random.Generator, results: dict) -> None:
        scenery = read_photo(self._scenery[rng.integers(len(self._scenery))]) if self._scenery else None
        results["img"], hidden = augmentation.occlude(
            rng, results["img"], None if scenery is None else scenery[..., ::-1]
        )
        if "transformed_part_map" in results:
            results["transformed_part_map"] = results["transformed_part_map"] * ~hidden
        # A joint behind a thin bar can still be seen.
        reach = (len(hidden) // 48 * 2 + 1,) * 2
        x, y = results["transformed_keypoints"][0].round().clip(0, np.subtract(hidden.shape[::-1], 1)).T
        behind = hidden & (cv2.blur(hidden.astype(np.float32), reach) > 0.55)
        labelled = results["keypoints_visible"] > 0
        covered = labelled & behind[y.astype(int), x.astype(int)]
        in_view = results.get("keypoints_in_view", np.where(labelled, 1, np.nan))
        results["keypoints_in_view"] = np.where(covered, 0, in_view)
        results["keypoints_visible"] = results["keypoints_visible"] * np.where(covered, 0.4, 1)
