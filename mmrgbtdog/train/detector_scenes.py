"""Pictures for the detector to learn from: whole photos, mosaics, real cut-outs, and rendered pens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.boxes import DOUBTFUL, BoxedPhoto
from mmrgbtdog.io.masks import decode_silhouette
from mmrgbtdog.render.renderer import render
from mmrgbtdog.schema import SPECIES
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.draws import direction, log_uniform, pick
from mmrgbtdog.synth.photos.film import develop
from mmrgbtdog.synth.photos.pens import sample_pen_scene
from mmrgbtdog.train import augmentation
from mmrgbtdog.train.cut_outs import CutOuts, filtered, placed, placement

DOG, PERSON, ANIMAL = range(len(SPECIES))
_KINDS = {"photo": 0.42, "mosaic": 0.14, "cut-outs": 0.16, "pen": 0.28}
# A scrap is a piece of scenery, so that a cut edge alone means nothing.
_CUT_OUTS = {DOG: 0.55, ANIMAL: 0.22, PERSON: 0.1, None: 0.13}
_PEN_CUT_OUTS = {DOG: 0.68, ANIMAL: 0.08, PERSON: 0.1, None: 0.14}
_OCTAGON = np.array([(0.3, 0), (0.7, 0), (1, 0.3), (1, 0.7), (0.7, 1), (0.3, 1), (0, 0.7), (0, 0.3)])
_MIN_SIDE_PX, _MIN_SHARE_SEEN = 9, 0.3


@dataclass
class _Canvas:
    rgb: np.ndarray
    boxes_xyxy: list[np.ndarray] = field(default_factory=list)
    species: list[int] = field(default_factory=list)

    def label(self, outline: np.ndarray, species: int, window_xyxy: np.ndarray | None = None) -> None:
        """Box (N, 2) points, as far as they lie in the window. Too little of one is `DOUBTFUL`."""
        window = np.r_[0, 0, self.rgb.shape[1::-1]] if window_xyxy is None else window_xyxy
        whole = np.r_[outline.min(0), outline.max(0)]
        box = whole.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
        if _area(box) > 0:
            plain = _area(box) > _MIN_SHARE_SEEN * _area(whole) and (box[2:] - box[:2]).min() > _MIN_SIDE_PX
            self.boxes_xyxy.append(box)
            self.species.append(species if plain else DOUBTFUL)

    def hidden_shares(self, cover: np.ndarray) -> list[float]:
        spans = [box.astype(int) for box in self.boxes_xyxy]
        return [float(cover[y0 : y1 + 1, x0 : x1 + 1].mean()) for x0, y0, x1, y1 in spans]


class DetectorScenes:
    """`photos` are groups with their shares. Everything outlined in them or in `cut_outs` may be cut out."""

    def __init__(
        self,
        photos: Sequence[tuple[Sequence[BoxedPhoto], float]],
        cut_outs: Sequence[BoxedPhoto],
        backgrounds: Sequence[Path] | None,
        size: int,
    ) -> None:
        self._groups, self._shares = [group for group, _ in photos], dict(enumerate(s for _, s in photos))
        self._size, self._backdrops, self._dogs = size, Backdrops(backgrounds), DogSampler()
        self._cut_outs = CutOuts(photo for group in (*self._groups, cut_outs) for photo in group)

    def __call__(
        self, rng: np.random.Generator, rough: bool = True
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A square RGB picture, its (N, 4) boxes, and their species. `rough` adds a camera's faults."""
        size, kind = self._size, pick(rng, _KINDS)
        canvas = self._pen(rng) if kind == "pen" else _Canvas(self._backdrops.picture(rng, size, size))
        if kind == "photo":
            self._add_photo(rng, canvas, np.array([0, 0, size, size]))
        elif kind == "mosaic":
            x, y = (rng.uniform(0.3, 0.7, 2) * size).astype(int)
            for window in ((0, 0, x, y), (x, 0, size, y), (0, y, x, size), (x, y, size, size)):
                self._add_photo(rng, canvas, np.array(window))
        from_above = kind == "pen" or (kind == "cut-outs" and rng.random() < 0.4)
        if kind == "cut-outs":
            count = int(rng.integers(1, 5))
        else:
            count = rng.random() < (0.7 if kind == "pen" and DOG not in canvas.species else 0.15)
        for _ in range(count):
            self._add_cut_out(
                rng, canvas, pick(rng, _PEN_CUT_OUTS if kind == "pen" else _CUT_OUTS), from_above
            )
        if rough:
            self._roughen(rng, canvas, from_above)
        return canvas.rgb, np.array(canvas.boxes_xyxy).reshape(-1, 4), np.array(canvas.species, int)

    def _pen(self, rng: np.random.Generator) -> _Canvas:
        dogs, visitor = pick(rng, {0: 0.45, 1: 0.48, 2: 0.07}), rng.random() < 0.14
        scene = sample_pen_scene(rng, self._dogs, self._backdrops, self._size, dogs, (1.1, 5.5), visitor)
        rendering = render(scene)
        canvas = _Canvas(develop(rng, rendering.rgb))
        for dog in rendering.dogs:
            outline = dog.box_xywh[:2] + _OCTAGON * dog.box_xywh[2:]
            canvas.label(outline, DOG if dog.visible.sum() >= 6 else DOUBTFUL)
        if visitor:
            outline = scene.camera.project(scene.surfaces[-1].vertices_m[::5])
            seen = scene.camera.contains(outline)
            if seen.any():
                canvas.label(outline[seen], PERSON if seen.mean() > 0.2 else DOUBTFUL)
        return canvas

    def _add_photo(self, rng: np.random.Generator, canvas: _Canvas, window: np.ndarray) -> None:
        group = self._groups[pick(rng, self._shares)]
        photo = group[rng.integers(len(group))]
        rgb, extent = read_photo(photo.photo), window[2:] - window[:2]
        size = np.array(rgb.shape[1::-1])
        zoom = np.sqrt(extent.prod() / size.prod()) * log_uniform(rng, 0.8, 1.6)
        turn = pick(rng, {"none": 0.74, "quarters": 0.16, "any": 0.1})
        degrees = {"none": rng.normal(0, 3), "quarters": 90 * rng.integers(1, 4), "any": rng.uniform(0, 360)}[
            turn
        ]
        slack = np.abs(zoom * size - extent) / 2 + 0.03 * extent
        matrix = placement(rng, size / 2, extent / 2 + slack * rng.uniform(-1, 1, 2), zoom, degrees)
        x0, y0, x1, y1 = window
        view = canvas.rgb[y0:y1, x0:x1].copy()
        cv2.warpAffine(filtered(rgb, zoom), matrix, extent.tolist(), view, borderMode=cv2.BORDER_TRANSPARENT)
        canvas.rgb[y0:y1, x0:x1] = view
        for box, species, segmentation in zip(
            photo.boxes_xyxy, photo.species, photo.segmentations, strict=True
        ):
            outline = box[:2] + _OCTAGON * (box[2:] - box[:2])
            if (
                turn == "any"
                and segmentation
                and (mask := decode_silhouette(segmentation, *size[::-1])).any()
            ):
                outline = np.argwhere(mask)[:, ::-1]
            canvas.label(outline @ matrix[:, :2].T + matrix[:, 2] + window[:2], species, window)

    def _add_cut_out(
        self, rng: np.random.Generator, canvas: _Canvas, species: int | None, from_above: bool
    ) -> None:
        cut_out = self._scrap(rng) if species is None else self._cut_outs.draw(rng, species)
        side, size = self._size * log_uniform(rng, 0.14, 0.7), (self._size, self._size)
        place = rng.uniform(0.3 * side, self._size - 0.3 * side, 2)
        if canvas.boxes_xyxy and rng.random() < 0.5:  # touching the last one, and of about its size
            last = canvas.boxes_xyxy[-1].reshape(2, 2)
            side = min(np.ptp(last, axis=0).max() * rng.uniform(0.7, 1.2), 0.7 * self._size) + _MIN_SIDE_PX
            place = last.mean(0) + side * rng.uniform(0.4, 0.8) * direction(rng.uniform(0, 2 * np.pi))[:2]
        degrees = rng.uniform(0, 360) if from_above else rng.normal(0, 8)
        pixels, alpha, inside = placed(rng, cut_out, size, place, side, degrees)
        if not (alpha > 0.5).any() or max(canvas.hidden_shares(alpha), default=0) > 0.3:
            return
        offset = np.c_[np.eye(2), rng.normal(0, 0.03 * side, 2)]
        shadow = cv2.blur(cv2.warpAffine(alpha, offset, size), (int(side * 0.1) + 1,) * 2) * rng.uniform(
            0, 0.5
        )
        floor = cv2.blendLinear(canvas.rgb, np.zeros_like(canvas.rgb), 1 - shadow, shadow)
        canvas.rgb = cv2.blendLinear(pixels, floor, alpha, 1 - alpha)
        if species is not None:
            x, y, width, height = cv2.boundingRect((alpha > 0.5).view(np.uint8))
            canvas.label(
                (x, y) + _OCTAGON * (width, height), species if inside > _MIN_SHARE_SEEN else DOUBTFUL
            )

    def _scrap(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        lumps = cv2.resize(rng.random((5, 5)), (128, 128), interpolation=cv2.INTER_CUBIC)
        inside = np.hypot(*np.mgrid[-1:1:128j, -1.2:1.2:128j]) < 0.45 + 0.5 * lumps
        return self._backdrops.picture(rng, 128, 128), inside.view(np.uint8)

    def _roughen(self, rng: np.random.Generator, canvas: _Canvas, from_above: bool) -> None:
        if rng.random() < 0.15:
            canvas.rgb, hidden = augmentation.occlude(rng, canvas.rgb, self._backdrops.picture(rng, 128, 128))
            shares = canvas.hidden_shares(hidden)
            canvas.species = [
                DOUBTFUL if share > 0.4 else s for s, share in zip(canvas.species, shares, strict=True)
            ]
        canvas.rgb, night = (
            augmentation.degrade(rng, canvas.rgb),
            rng.random() < (0.4 if from_above else 0.12),
        )
        if night:
            canvas.rgb = augmentation.infrared(rng, canvas.rgb)
        if rng.random() < 0.15 + 0.5 * night:
            canvas.rgb = augmentation.sensor_noise(rng, canvas.rgb)


def _area(box_xyxy: np.ndarray) -> float:
    return float(np.prod(box_xyxy[2:] - box_xyxy[:2]))
