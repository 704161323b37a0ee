"""Change detection and a background model, on a small grey picture of one pen."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.welfare.pens import Outline

_SMALL_PIXELS = 240 * 160
_MARGIN = 0.08  # of the outline's size: a dog at the wall reaches over it
_LEAST_LEVELS, _MOST_LEVELS, _NOISE_SIGMAS = 6, 24, 6
_MOST_GAIN = 1.5
_RESTLESS_S, _RESTLESS_SHARE = 60, 0.05
_RELIT_SHARE = 0.3


def watched_box(outline_px: Outline, neighbours: Iterable[Outline] = ()) -> list[float]:
    """A pen's box with a margin, as x0, y0, x1, y1. The margin stops at a pen that lies beside it."""
    low, high = np.min(outline_px, 0), np.max(outline_px, 0)
    margin = _MARGIN * (high - low)
    start, stop = low - margin, high + margin
    for other in neighbours:
        its_low, its_high = np.min(other, 0), np.max(other, 0)
        # Drawn by hand, two pens may overlap a little.
        abreast = (np.minimum(high, its_high) - np.maximum(low, its_low) > margin)[::-1]
        start = np.where(abreast & (its_high <= low + margin), its_high.clip(start, low), start)
        stop = np.where(abreast & (its_low >= high - margin), its_low.clip(high, stop), stop)
    return [*start.tolist(), *stop.tolist()]


class PenView:
    """The part of a picture of this `size` that holds a pen, and the small copy of it that is watched."""

    def __init__(
        self, outline_px: Outline, size: tuple[int, int], box_xyxy: list[float] | None = None
    ) -> None:
        self.outline_px, self.size = np.array(outline_px, np.float32), size
        corners = np.reshape(box_xyxy or watched_box(outline_px), (2, 2))
        self.corner, end = corners.round().clip(0, size).astype(int)
        self.window = np.s_[self.corner[1] : end[1], self.corner[0] : end[0]]
        self.extent = end - self.corner
        zoom = min(1, np.sqrt(_SMALL_PIXELS / self.extent.prod()))
        self._small_size = (zoom * self.extent).round().astype(int).clip(1)
        self._zoom, self.shape = self._small_size / self.extent, tuple(self._small_size[::-1].tolist())
        polygon = ((self.outline_px - self.corner) * self._zoom).round().astype(np.int32)
        self.inside = cv2.fillPoly(np.zeros(self.shape, np.uint8), [polygon], (1,)) > 0

    def small(self, luma: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(shrink(luma[self.window], self._small_size), (3, 3), 0)

    def cells(self, box_xyxy: np.ndarray, margin: float = 0) -> tuple[slice, slice]:
        """The small picture's rows and columns under a box, grown by a share of its size."""
        low, high = (box_xyxy.reshape(2, 2) - self.corner) * self._zoom
        left, top = np.floor(low - margin * (high - low)).clip(0, self._small_size - 1).astype(int)
        right, bottom = np.ceil(high + margin * (high - low)).astype(int)
        return np.s_[top : max(bottom, top + 1), left : max(right, left + 1)]

    def box_of(self, cells_xywh: np.ndarray) -> np.ndarray:
        corners = np.array([cells_xywh[:2], cells_xywh[:2] + cells_xywh[2:]])
        return (corners / self._zoom + self.corner).ravel()

    def mask(self, box_xyxy: np.ndarray, dog: Dog | None = None) -> np.ndarray:
        """The dog's silhouette in the small picture or, if it has too little of one, the box."""
        box = np.zeros(self.shape, bool)
        box[self.cells(box_xyxy)] = True
        if dog is None or not dog.has_silhouette:
            return box
        to_photo = np.array(
            [*np.c_[np.diag(1 / self._zoom), self.corner + 0.5 / self._zoom - 0.5], (0, 0, 1)]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        coat = cv2.resize(1 - dog.parts[0], dog.crop.size)
        silhouette = box & (
            cv2.warpAffine(coat, dog.crop.matrix @ to_photo, self.shape[::-1], flags=flags) > 0.4
        )
        return silhouette if np.count_nonzero(silhouette) > 0.15 * np.count_nonzero(box) else box

    def depth_inside(self, box_xyxy: np.ndarray) -> float:
        """How far the box's lower middle is inside the outline, in its own sizes. Negative is outside."""
        left, top, right, bottom = box_xyxy.tolist()
        foot = (left + right) / 2, 0.3 * top + 0.7 * bottom
        return cv2.pointPolygonTest(self.outline_px, foot, True) / max(right - left, bottom - top)


def changed_pixels(small: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Where two small pictures differ by more than their noise and a change of exposure."""
    if cv2.norm(small, earlier, cv2.NORM_INF) <= _LEAST_LEVELS:
        return np.zeros(small.shape, bool)
    now, before = (picture[::5, ::5].ravel() + np.float32(1) for picture in (small, earlier))
    gain = min(max(_quantile(now / before, 0.5), 1 / _MOST_GAIN), _MOST_GAIN)
    # A low quantile, since a dog may fill half of the picture. That of a normal error is 0.39 sigma.
    sigma = _quantile(np.abs(now - gain * before), 0.3) / 0.39
    levels = min(max(_NOISE_SIGMAS * sigma, _LEAST_LEVELS), _MOST_LEVELS)
    return cv2.absdiff(small, cv2.convertScaleAbs(earlier, alpha=gain, beta=gain - 1)) > levels


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def share_of(mask: np.ndarray, chosen: np.ndarray) -> float:
    return np.count_nonzero(mask & chosen) / max(np.count_nonzero(mask), 1)


@dataclass
class BackgroundModel:
    """What the pen looked like while the dog was elsewhere, and which pixels keep changing by themselves."""

    picture: np.ndarray
    known: np.ndarray
    restlessness: np.ndarray  # the recent share of the time in which each pixel changed

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "BackgroundModel":
        return cls(np.zeros(shape, np.uint8), np.zeros(shape, bool), np.zeros(shape, np.float32))

    @property
    def restless(self) -> np.ndarray:
        """A clock in the picture, a screen, a fan: they need no search each time that they change."""
        return cv2.dilate((self.restlessness > _RESTLESS_SHARE).view(np.uint8), np.ones((5, 5))).view(bool)

    def note_changes(self, unexplained: np.ndarray, seconds: float) -> None:
        cv2.accumulateWeighted(unexplained.view(np.uint8), self.restlessness, min(seconds, 2) / _RESTLESS_S)

    def learn(self, small: np.ndarray, where: np.ndarray) -> None:
        np.copyto(self.picture, small, where=where)
        self.known |= where

    def foreground(self, small: np.ndarray) -> np.ndarray:
        """The known pixels that now look different. If the light has changed, all is forgotten."""
        different = self.known & changed_pixels(small, np.where(self.known, self.picture, small))
        if np.count_nonzero(different) > _RELIT_SHARE * different.size:
            self.known[:] = False
        return different & self.known

    def novelty(self, foreground: np.ndarray, mask: np.ndarray) -> float:
        """1 if what is under `mask` has arrived, -1 if it belongs to the pen, and 0 if that is not known."""
        if share_of(mask, self.known) < 0.7:
            return 0.0
        return float(
            np.interp(share_of(mask & self.known, foreground), (0.1, 0.25, 0.35, 0.6), (-1, 0, 0, 1))
        )
