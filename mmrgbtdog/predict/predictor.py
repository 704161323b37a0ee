"""From a picture to its dogs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import Picture, as_rgb
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.predict.detector import Detections, Detector
from mmrgbtdog.predict.dog import Dog, Dogs, same_dog
from mmrgbtdog.predict.network import DogNetwork, dog_chance

# A detection that the pose model can check needs the first score, and then the chance `_ACCEPTED`.
_CANDIDATE, _UNCHECKED, _ACCEPTED = 0.2, 0.45, 0.5
_MISPLACED_IOU = 0.7


class Predictor:
    """Finds the dogs in pictures, with their keypoints, parts and posture.

    Args:
        model: `fast`, `accurate`, a folder from `train`, or the path of a checkpoint or of its ONNX file.
        device: `cpu`, `cuda` or `cuda:N`. By default, CUDA where it is there.
        threads: The most that one call of an ONNX network may use.

    >>> model = mmrgbtdog.Predictor()
    >>> dogs = model("rex.jpg")
    >>> dogs.plot().save("drawn.png")
    """

    def __init__(
        self, model: str | Path = "fast", device: str | None = None, threads: int | None = None
    ) -> None:
        self._threads, self.network = threads, DogNetwork(model, device, threads)

    @cached_property
    def detector(self) -> Detector:
        """Set it to `Detector(path)` to use one that you trained."""
        return Detector(threads=self._threads)

    @property
    def fingerprint(self) -> str:
        """It changes with the weights of either network."""
        return self.network.fingerprint + self.detector.fingerprint

    def __call__(self, picture: Picture, boxes_xyxy: ArrayLike | None = None) -> Dogs:
        """The dogs in a picture, most confident first.

        Args:
            picture: A path, a PIL image, or a uint8 array: (H, W, 3) RGB, grey or RGBA.
            boxes_xyxy: In place of the detector's. There is one dog a box, in order, and none for no box.
        """
        rgb = as_rgb(picture)
        return Dogs(self.dogs(rgb, boxes_xyxy), rgb)

    def track(self, frames: str | Path | Iterable[Picture], *, fps: float = 30) -> Iterator[Dogs]:
        """Each frame's dogs, each with a `track_id`. It never looks ahead, so a live camera can feed it.

        Args:
            frames: A video's path, or pictures in order.
            fps: The rate of the pictures. A video has its own times.

        >>> for dogs in model.track("walk.mp4"):
        ...     print(dogs.time_s, [dog.track_id for dog in dogs])
        """
        from mmrgbtdog.predict.tracking.live import track_live  # Photos need not wait for FFmpeg to load.

        return track_live(self, frames, fps)

    def dogs(self, rgb: np.ndarray, boxes_xyxy: ArrayLike | None = None) -> Iterator[Dog]:
        """What a call gives, one at a time, so that only one dog's masks are in memory."""
        if boxes_xyxy is None:
            found = self._detected(rgb, self.detector(rgb)) or self._detected(
                rgb, self.detector.search_closer(rgb)
            )
            while found:
                yield found.pop(0)
            return
        boxes = np.array(boxes_xyxy, float, ndmin=2)
        if boxes.size and boxes.shape[-1] != 4:
            raise InputError(f"A box has {boxes.shape[-1]} numbers. Give x0, y0, x1, y1.")
        boxes = boxes.reshape(-1, 4)
        if not (np.isfinite(boxes).all() and (boxes[:, 2:] > boxes[:, :2]).all()):
            raise InputError("A box is empty or inside out. Give x0, y0, x1, y1.")
        yield from (self.network(rgb, box) for box in boxes)

    def candidates(self, detections: Detections) -> list[tuple[np.ndarray, np.ndarray]]:
        """The box and the species' scores of each detection that may be a dog."""
        least = _CANDIDATE if self.network.recipe.global_heads else _UNCHECKED
        return [(box, scores) for box, scores in zip(*detections, strict=True) if scores[0] >= least]

    def accepts(self, dog: Dog, detected: np.ndarray) -> bool:
        """Whether the prediction in one of the `candidates`, whose scores are `detected`, is a dog."""
        species = dog.species_scores
        return species is None or dog_chance(species, detected, dog.clarity) >= _ACCEPTED

    def _detected(self, rgb: np.ndarray, detections: Detections) -> list[Dog]:
        dogs: list[Dog] = []
        for box, scores in self.candidates(detections):
            dog = self.network(rgb, box, scores)
            outline = dog.outline_xyxy if self.accepts(dog, scores) else None
            if outline is not None and box_iou(outline, box[None])[0] < _MISPLACED_IOU:
                dog = self.network(rgb, outline, scores)
            if self.accepts(dog, scores) and not any(same_dog(dog, other) for other in dogs):
                dogs.append(dog)
        return sorted(dogs, key=lambda dog: -dog.score)
