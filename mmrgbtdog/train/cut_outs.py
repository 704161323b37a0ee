"""Real dogs, people and other animals, cut from their photos to be pasted into other pictures."""

from collections.abc import Iterable

import cv2
import numpy as np

from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.boxes import DOUBTFUL, BoxedPhoto
from mmrgbtdog.io.masks import decode_silhouette


class CutOuts:
    """Everything that has an outline in `photos`."""

    def __init__(self, photos: Iterable[BoxedPhoto]) -> None:
        self._outlined: dict[int, list[tuple[BoxedPhoto, int]]] = {}
        for photo in photos:
            for row, species in enumerate(photo.species):
                if species != DOUBTFUL and photo.segmentations[row]:
                    self._outlined.setdefault(species, []).append((photo, row))

    def draw(self, rng: np.random.Generator, species: int) -> tuple[np.ndarray, np.ndarray]:
        """A photo and the uint8 mask of one thing in it; empty if there is none of this species."""
        if species not in self._outlined:
            return np.zeros((8, 8, 3), np.uint8), np.zeros((8, 8), np.uint8)
        photo, row = self._outlined[species][rng.integers(len(self._outlined[species]))]
        rgb = read_photo(photo.photo)
        return rgb, np.ascontiguousarray(
            decode_silhouette(photo.segmentations[row], *rgb.shape[:2]), np.uint8
        )


def placed(
    rng: np.random.Generator,
    cut_out: tuple[np.ndarray, np.ndarray],
    size: tuple[int, ...],
    middle_px: np.ndarray,
    side_px: float,
    degrees: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """A cut-out's pixels and alpha in a picture of `size`, and the share of it that falls inside."""
    rgb, mask = cut_out
    x, y, width, height = cv2.boundingRect(mask)
    zoom = side_px / max(width, height, 1)
    matrix = placement(rng, np.array([x + width / 2, y + height / 2]), middle_px, zoom, degrees)
    layers = rgb, mask.astype(np.float32)
    pixels, alpha = (cv2.warpAffine(filtered(each, zoom), matrix, size) for each in layers)
    return pixels, alpha, float(alpha.sum() / max(zoom**2 * np.count_nonzero(mask), 1))


def placement(
    rng: np.random.Generator, source: np.ndarray, target: np.ndarray, zoom: float, degrees: float
) -> np.ndarray:
    """The (2, 3) map of one point to another, turned, a little stretched and half the time mirrored."""
    stretch, turning = np.exp(rng.normal(0, 0.08)), cv2.getRotationMatrix2D((0, 0), float(degrees), zoom)
    linear = turning[:, :2] * (rng.choice((-1, 1)) * stretch, 1 / stretch)
    return np.c_[linear, target - linear @ source]


def filtered(picture: np.ndarray, zoom: float) -> np.ndarray:
    """Blurred so that shrinking it by `zoom` does not alias."""
    return cv2.blur(picture, (int(0.5 / zoom) * 2 + 1,) * 2) if zoom < 0.5 else picture
