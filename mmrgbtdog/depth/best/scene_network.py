"""Semantic segmentation of one depth image: which pixels are floor, animal, person or anything else.

It needs no floor and no history. Its input has no absolute depth, so it holds at any scale.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.blob import Blob

CLASSES = ("thing", "floor", "animal", "person")
THING, FLOOR, ANIMAL, HUMAN = range(len(CLASSES))
FEATURES = 8
WINDOW = (128, 96)  # the width and height of what it is trained on
_STRIDE = 16
_CLOSE_UP_PX = 60  # a blob's length, when it is looked at on its own


def depth_features(depth_m: np.ndarray, camera: Camera) -> np.ndarray:
    """(H, W, FEATURES): whether there is a reading, its relative depth, normal, two jumps and relief."""
    read = (depth_m > 0).astype(np.float32)
    typical_m = np.median(depth_m[depth_m > 0][::5]) if read.any() else 1
    logs = np.log(np.where(depth_m > 0, depth_m / np.float32(typical_m), np.float32(1)))
    near, around = (cv2.blur(logs, size) / (cv2.blur(read, size) + 1e-4) for size in ((3, 3), (9, 9)))
    logs = np.where(depth_m > 0, logs, np.where(cv2.dilate(read, np.ones((3, 3))) > 0, near, around))
    right = cv2.Sobel(logs, -1, 1, 0, scale=camera.fx / 8, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(logs, -1, 0, 1, scale=camera.fy / 8, borderType=cv2.BORDER_REPLICATE)
    x = ((np.arange(camera.width) - camera.cx) / camera.fx).astype(np.float32)
    y = ((np.arange(camera.height) - camera.cy) / camera.fy).astype(np.float32)[:, None]
    ahead = 1 + x * right + y * down
    unit = read / np.sqrt(right * right + down * down + ahead * ahead)
    jumps = (np.diff(logs, axis=axis, prepend=logs.take([0], axis)) for axis in (0, 1))
    return cv2.merge(
        [
            read,
            logs.clip(-1.5, 1.5) * read,
            *(unit * along for along in (right, down, ahead)),
            *(np.tanh(12 * jump) for jump in jumps),
            np.tanh(25 * (logs - around)) * read,
        ]
    )


@dataclass(frozen=True, eq=False)
class SceneNetwork:
    """`network` takes a batch of `depth_features`, and gives (B, len(CLASSES), H, W) logits."""

    network: Callable[[np.ndarray], Sequence[np.ndarray]]

    def survey(self, depth_m: np.ndarray, camera: Camera, zoom: float = 1) -> np.ndarray:
        """(H, W, len(CLASSES)) probabilities. At a `zoom` of 1, the image has the area of `WINDOW`."""
        scale = min(zoom * _whole_scale(camera), 1)
        size = np.ceil(scale * np.array([camera.width, camera.height]) / _STRIDE - 0.01) * _STRIDE
        corner = ((camera.width, camera.height) - size / scale) / 2
        probabilities = cv2.merge(list(self._look(depth_m, camera, corner, scale, size.astype(int))))
        return cv2.warpAffine(
            probabilities,
            _to_window(corner, scale),
            (camera.width, camera.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def close_up(self, blob: Blob, depth_m: np.ndarray, flip_test: bool) -> np.ndarray:
        """(len(CLASSES),) the mean probabilities over a blob, in a window that is scaled to it."""
        camera, sides = blob.camera, np.array(blob.depth_m.shape[::-1])
        scale = min(max(_CLOSE_UP_PX / sides.max(), _whole_scale(camera)), 1)
        spare = (camera.width, camera.height) - np.divide(WINDOW, scale)
        corner = blob.corner + (sides - np.divide(WINDOW, scale)) / 2
        corner = corner.clip(np.minimum(spare / 2, 0), np.maximum(spare / 2, spare))
        probabilities = self._look(depth_m, camera, corner, scale, np.array(WINDOW), flip_test)
        x, y = ((blob.pixels[::3] + 0.5 - corner) * scale).astype(int).clip(0, np.subtract(WINDOW, 1)).T
        return probabilities[:, y, x].mean(axis=1)

    def _look(
        self,
        depth_m: np.ndarray,
        camera: Camera,
        corner: np.ndarray,
        scale: float,
        size: np.ndarray,
        flip_test: bool = True,
    ) -> np.ndarray:
        """(len(CLASSES), H, W) probabilities for a window of the image."""
        width, height = size.tolist()
        window_m = cv2.warpAffine(
            depth_m, _to_window(corner, scale), (width, height), flags=cv2.INTER_NEAREST
        )
        lens = camera.cropped((*corner, *size / scale), width, height)
        logits = self.network(depth_features(window_m, lens)[None])[0][0]
        if flip_test:
            mirrored = depth_features(window_m[:, ::-1], replace(lens, cx=width - 1 - lens.cx))
            logits = (logits + self.network(mirrored[None])[0][0, ..., ::-1]) / 2
        odds = np.exp(logits - logits.max(axis=0))
        return odds / odds.sum(axis=0)


def _whole_scale(camera: Camera) -> float:
    return float(np.sqrt(np.prod(WINDOW) / (camera.width * camera.height)))


def _to_window(corner: np.ndarray, scale: float) -> np.ndarray:
    """(2, 3) from the image's pixels to those of a window whose corner is on a pixel's edge."""
    return np.column_stack([scale * np.eye(2), scale * (0.5 - corner) - 0.5])
