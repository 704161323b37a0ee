"""Pictures for the finder to learn from: boxed dogs at every size, among cats and dog-free scenes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.dog import LabelledDog, corners
from mmrgbtdog.predict.boxes import box_iou, close_up, shrink
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.train.augmentation import degrade, occlude, random_window

SIZE = 256


class FinderScenes:
    def __init__(
        self, dogs: Sequence[LabelledDog], cats: Sequence[Path], backgrounds: Sequence[Path]
    ) -> None:
        by_photo = defaultdict(list)
        for dog in dogs:
            by_photo[dog.photo].append(dog)
        self._photos, self._cats, self._backgrounds = list(by_photo.values()), cats, backgrounds
        # Most photos are portraits, and most footage shows the whole dog.
        odds = np.array([0.2 + _mean_score(dogs[0]) ** 2 for dogs in self._photos])
        self._odds = odds / odds.sum()
        self._renders = SynthPhotos(backgrounds, SIZE)

    def scene(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A picture of `SIZE` pixels and the (N, 4) boxes of its dogs."""
        canvas = cv2.resize(random_window(rng, self._any(rng, self._backgrounds), 0.3), (SIZE, SIZE))
        boxes: np.ndarray = np.zeros((0, 4))
        if rng.random() < 0.5:
            sides = [rng.uniform(220, 380)]
        else:
            sides = sorted(np.exp(rng.uniform(np.log(44), np.log(220), rng.integers(1, 5))), reverse=True)
        for side in sides:
            rgb, own, mask = self._subject(rng)
            size = np.maximum(
                np.array(rgb.shape[1::-1]) * side / max(rgb.shape) * rng.uniform(0.9, 1.1, 2), 8
            )
            size = size.astype(int)
            slack = SIZE - size
            corner = rng.uniform(np.minimum(slack, 0) - size / 12, np.maximum(slack, 0) + size / 12).astype(
                int
            )
            place = np.r_[corner, corner + size]
            if (_covered_share(boxes, place) > 0.35).any():
                continue
            shift = np.c_[np.eye(2), corner].astype(np.float32)
            # Cut-outs keep a photo's frame from giving the box away.
            alpha = (
                mask if mask is not None and rng.random() < (0.6 if side < 220 else 0.1) else np.ones((1, 1))
            )
            alpha = cv2.warpAffine(shrink(alpha.astype(np.float32), size), shift, (SIZE, SIZE))
            canvas = cv2.blendLinear(
                cv2.warpAffine(shrink(rgb, size), shift, (SIZE, SIZE)), canvas, alpha, 1 - alpha
            )
            own = (own * np.tile(size / rgb.shape[1::-1], 2) + np.tile(corner, 2)).clip(0, SIZE)
            boxes = np.r_[boxes, own[(own[:, 2:] - own[:, :2] > 6).all(1)]]
        if rng.random() < 0.15:
            canvas = occlude(rng, canvas)[0]
        if rng.random() < 0.5:
            canvas, boxes = (
                canvas[:, ::-1].copy(),
                boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (SIZE, 0, SIZE, 0),
            )
        return degrade(rng, canvas), boxes

    def close_up(self, rng: np.random.Generator) -> tuple[np.ndarray, bool]:
        """What the judge is shown, and whether it is a dog."""
        while True:
            kind = rng.random()
            if kind < 0.25:
                rgb, is_dog = random_window(rng, self._any(rng, self._cats), 0.65), False
            elif kind < 0.37:
                rgb, is_dog = random_window(rng, self._any(rng, self._backgrounds), 0.2), False
            else:
                rgb, boxes, _ = self._dogs(rng)
                is_dog = kind > 0.52
                if is_dog:
                    box = boxes[0] + rng.normal(0, 0.07, 4) * np.tile(boxes[0, 2:] - boxes[0, :2], 2)
                else:
                    box = _box_beside(rng, boxes, rgb.shape[1::-1])
                if box is None or not (box[2:] > box[:2]).all():
                    continue
                rgb = close_up(rgb, box)
            if rng.random() < 0.15:
                rgb = occlude(rng, rgb)[0]
            if rng.random() < 0.25:
                rgb = shrink(
                    rgb, (np.array(rgb.shape[1::-1]) * rng.uniform(28, 80) / max(rgb.shape)).astype(int) + 1
                )
            return degrade(rng, close_up(rgb, np.r_[0, 0, rgb.shape[1::-1]])), is_dog

    def background(self, rng: np.random.Generator) -> np.ndarray:
        """A dog-free picture, as large as the finder's closest look."""
        rgb = random_window(rng, self._any(rng, self._backgrounds), 0.6)[:, :: rng.choice([-1, 1])]
        return degrade(rng, cv2.resize(rgb, (480, 352)))

    def _subject(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        kind = rng.random()
        if kind < 0.18:
            return self._any(rng, self._cats if kind < 0.1 else self._backgrounds), np.zeros((0, 4)), None
        return self._dogs(rng)

    def _dogs(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """A photo or a render, its dogs' boxes, and their joint silhouette if it is known."""
        if rng.random() < 0.15:
            render = self._renders.photo(int(rng.integers(2**31)), 0)
            seen = [dog for dog in render.dogs if dog.silhouette.any()]
            return render.rgb, np.array([corners(dog.box_xywh.tolist()) for dog in seen]), render.part_map > 0
        dogs = self._photos[rng.choice(len(self._photos), p=self._odds)]
        rgb = read_photo(dogs[0].photo)
        masks = [dog.pixel_labels(*rgb.shape[:2]) for dog in dogs]
        known = all(mask is not None for mask in masks)
        return rgb, np.array([dog.box_xyxy for dog in dogs]), np.any(np.array(masks), 0) if known else None

    @staticmethod
    def _any(rng: np.random.Generator, photos: Sequence[Path]) -> np.ndarray:
        return read_photo(photos[rng.integers(len(photos))])


def _mean_score(dog: LabelledDog) -> float:
    return 1.0 if dog.keypoint_scores is None else float(dog.keypoint_scores.mean())


def _covered_share(boxes_xyxy: np.ndarray, cover_xyxy: np.ndarray) -> np.ndarray:
    inside = boxes_xyxy.clip(np.tile(cover_xyxy[:2], 2), np.tile(cover_xyxy[2:], 2))
    return (inside[:, 2:] - inside[:, :2]).prod(1) / (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]).prod(1)


def _box_beside(rng: np.random.Generator, dogs_xyxy: np.ndarray, size: Sequence[int]) -> np.ndarray | None:
    """A box that misses the dogs: their owners, furniture and lawns."""
    for _ in range(20):
        extent = rng.uniform(0.25, 0.7, 2) * size
        corner = rng.uniform(0, size - extent)
        box = np.r_[corner, corner + extent]
        if box_iou(box, dogs_xyxy).max() < 0.01:
            return box
    return None
