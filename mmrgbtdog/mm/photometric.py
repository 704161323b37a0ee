"""The paper's changes of appearance: Gaussian blur, hue and saturation, and noise."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.registry import TRANSFORMS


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
