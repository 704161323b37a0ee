"""What a network makes of one dog, and of the dogs of one picture."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from PIL import Image

from mmrgbtdog import schema
from mmrgbtdog.decoding import name_posture
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.naming import schema_names
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.render.drawing import draw_dog, write_label

CONFIDENT_KEYPOINT = 0.3
# A piece of silhouette smaller than this share of the largest is a speck or a neighbour.
_MIN_PIECE = 0.15
_SAME_POINT_SIZES, _SAME_IOU = 0.1, 0.6


@dataclass(frozen=True, repr=False, eq=False)
class Dog:
    """One dog, in the pixels of the upright picture. What the model was never trained for is NaN or None.

    >>> dog = mmrgbtdog.Predictor()("rex.jpg")[0]
    >>> x, y = dog.keypoint("nose")
    >>> dog.posture, dog.silhouette.sum()
    """

    box_xyxy: np.ndarray
    score: float  # the chance that it is a dog
    keypoints: np.ndarray  # (48, 2) in the schema's order; a fine-tuned model's own follow
    keypoint_scores: np.ndarray  # the chance that each is in view and rightly placed
    crop: Crop
    parts: np.ndarray  # (24, h, w) probabilities that span the crop
    photo_shape: tuple[int, ...]  # height, width
    has_silhouette: bool = True
    has_parts: bool = True
    in_view: np.ndarray | None = None  # the chance that each keypoint is not hidden
    posture_scores: np.ndarray | None = None  # the chance of each of `schema.POSTURES`
    species_scores: np.ndarray | None = None  # from the crop alone: `schema.SPECIES`, then nothing
    heatmaps: np.ndarray | None = None  # (K, h, w) in the order of the model's keypoint set
    names: schema.KeypointSet = schema.KEYPOINT_SETS["rgbt"]  # of the rows of `keypoints`
    photo: np.ndarray | None = None
    track_id: int | None = None  # from `Predictor.track`
    clarity: float = 0.2  # the mean keypoint score, from the crop alone

    def __repr__(self) -> str:
        track = "" if self.track_id is None else f"track_id={self.track_id}, "
        box = self.box_xyxy.round().astype(int).tolist()
        return f"Dog({track}{self.posture}, box={box}, score={self.score:.2f})"

    @property
    def posture(self) -> str:
        """`standing`, `sitting`, `lying`, `rearing`, or `unclear` where the view cannot tell."""
        return name_posture(self.posture_scores, self.score)

    @property
    def confident(self) -> np.ndarray:
        """For each keypoint, whether it is in view and confidently placed: COCO's flag 2."""
        inside = (
            (self.keypoints >= -0.5) & (self.keypoints <= np.subtract(self.photo_shape[::-1], 0.5))
        ).all(1)
        return inside & (self.keypoint_scores >= CONFIDENT_KEYPOINT)

    def keypoint(self, name: str) -> np.ndarray:
        """The (x, y) of a keypoint, by our name or a public set's, such as `nose` or `front_left_paw`.

        A hidden point has a position too, which is a guess: see `confident` and `table`.
        """
        for names in (self.names.names, self.names.ours):
            for wanted in (name, *schema_names([name])):
                if wanted in names:  # A user's own point comes last, and before the schema's of its name.
                    return self.keypoints[len(names) - 1 - names[::-1].index(wanted)]
        raise InputError(f"There is no keypoint {name!r}. Use one of {', '.join(self.names.names)}.")

    def table(self) -> list[dict[str, Any]]:
        """Each keypoint's `name`, `x`, `y`, `score` and `confident`: rows for `pandas.DataFrame`."""
        rows = zip(
            self.names.names,
            self.keypoints.tolist(),
            self.keypoint_scores.tolist(),
            self.confident.tolist(),
            strict=True,
        )
        return [
            {"name": name, "x": x, "y": y, "score": score, "confident": confident}
            for name, (x, y), score, confident in rows
        ]

    def plot(self, parts: bool = True) -> Image.Image:
        """The picture with this dog drawn on it; with `parts` false, its skeleton alone."""
        blank = np.zeros((*self.photo_shape, 3), np.uint8)
        return Dogs([self], blank if self.photo is None else self.photo).plot(parts)

    def drawn_on(
        self, rgb: np.ndarray, keypoint_set: schema.KeypointSet | None = None, parts: bool = True
    ) -> np.ndarray:
        """A copy of `rgb` with the dog's confident keypoints of that set, its parts and its posture."""
        shown = keypoint_set or (self.names.only_own if self.names.own else self.names)
        labels = (self.silhouette if self.part_map is None else self.part_map) if parts else None
        rgb = draw_dog(rgb, self.keypoints[shown.indices], self.confident[shown.indices], shown.ours, labels)
        words = [] if self.track_id is None else [f"dog {self.track_id}"]
        write_label(
            rgb, " ".join(words + [self.posture] * (self.posture_scores is not None)), self.box_xyxy[:2]
        )
        return rgb

    def without_own(self) -> "Dog":
        """With the schema's keypoints alone, whether or not the model was fine-tuned."""
        rows = slice(len(schema.KEYPOINTS))
        return replace(
            self,
            keypoints=self.keypoints[rows],
            keypoint_scores=self.keypoint_scores[rows],
            in_view=None if self.in_view is None else self.in_view[rows],
            names=schema.KEYPOINT_SETS["rgbt"],
        )

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.crop.paste_labels(self.parts, *self.photo_shape)

    @cached_property
    def silhouette(self) -> np.ndarray | None:
        """(H, W) bool."""
        return self._labels > 0 if self.has_silhouette else None

    @property
    def part_map(self) -> np.ndarray | None:
        """(H, W) uint8."""
        return self._labels if self.has_parts else None

    @cached_property
    def outline_xyxy(self) -> np.ndarray | None:
        """The silhouette's box, or None if there is no silhouette. It costs far less than `silhouette`."""
        inside = cv2.resize(self.parts[0], self.crop.size) < 0.5
        count, _, pieces, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
        if count == 1 or not self.has_silhouette:
            return None
        pieces = pieces[1:][pieces[1:, 4] >= _MIN_PIECE * pieces[1:, 4].max()]
        corners = np.stack([pieces[:, :2].min(0), (pieces[:, :2] + pieces[:, 2:4]).max(0)])
        box = (self.crop.to_photo(corners - 0.5) + 0.5).clip(0, self.photo_shape[::-1])
        return box.ravel() if (box[1] > box[0]).all() else None


def same_dog(one: Dog, other: Dog) -> bool:
    """Whether most of their confident keypoints coincide. Boxes alone cannot tell dogs that overlap."""
    weights, boxes = one.keypoint_scores * other.keypoint_scores, np.array([one.box_xyxy, other.box_xyxy])
    if not weights.any():
        return bool(box_iou(boxes[0], boxes[1:])[0] > _SAME_IOU)
    close = (
        np.linalg.norm(one.keypoints - other.keypoints, axis=1)
        < _SAME_POINT_SIZES * (boxes[:, 2:] - boxes[:, :2]).max()
    )
    return bool(np.average(close, weights=weights) > 0.5)


class Dogs(list[Dog]):
    """A list of the dogs in one picture, which is `photo`. A frame of a video also has its `time_s`."""

    def __init__(self, dogs: Iterable[Dog], photo: np.ndarray, time_s: float | None = None) -> None:
        super().__init__(dogs)
        self.photo, self.time_s = photo, time_s

    def plot(self, parts: bool = True) -> Image.Image:
        """The picture, at its own size, with the dogs drawn on it; with `parts` false, skeletons alone."""
        rgb = self.photo
        for dog in self:
            rgb = dog.drawn_on(rgb, parts=parts)
        return Image.fromarray(rgb)

    def table(self) -> list[dict[str, Any]]:
        """Every dog's `Dog.table`, with its place in this list as `dog`."""
        return [{"dog": number} | row for number, dog in enumerate(self) for row in dog.table()]
