"""How the background moves from frame to frame: sparse optical flow (Lucas-Kanade), away from the dogs."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.predict.tracking.change_detection import is_cut, thumbnail

_SIDE_PX, _CORNERS, _KEPT_POINTS = 480, 60, 24
_LEAST_POINTS, _LEAST_FLOOR_POINTS = 8, 30
_INLIER_PX, _STILL_PX, _SAME_AIM_PX = 1.5, 0.06, 4
_BLACK_LEVEL, _MARGIN_PX = 20, 8


class Flow(NamedTuple):
    """Row t is the way from frame t - 1 to frame t, in image units."""

    before: np.ndarray  # (T, M, 2)
    after: np.ndarray  # (T, M, 2)
    found: np.ndarray  # (T, M) bool
    shift: np.ndarray  # (T, 2) the median move
    still: np.ndarray  # (T,) the camera stands still, here and in the frames around
    cut: np.ndarray  # (T,) another shot starts
    aim: np.ndarray  # (T,) a number that rises whenever the picture has shifted

    @property
    def tripod(self) -> int | None:
        """The same number for all runs of frames that one fixed camera took; None if the camera moves."""
        return int(self.aim[0]) if self.aim[0] == self.aim[-1] and self.found[:, 0].mean() > 0.5 else None

    def of(self, rows: slice) -> "Flow":
        return Flow(*(values[rows] for values in self))


def background_flow(pictures: Iterable[tuple[int, np.ndarray, np.ndarray]], count: int) -> Flow:
    """`pictures` are a row, its RGB, and its dogs' (N, 4) boxes. Rows of `count` may be left out."""
    points, found = np.zeros((2, count, _KEPT_POINTS, 2), np.float32), np.zeros((count, _KEPT_POINTS), bool)
    shift, cut, earlier = np.zeros((count, 2)), np.zeros(count, bool), None
    for row, rgb, boxes_xyxy in pictures:
        zoom = _SIDE_PX / max(rgb.shape)
        size = np.ceil(zoom * np.array(rgb.shape[1::-1]) - 1e-6).astype(int)
        grey, small = cv2.cvtColor(shrink(rgb, size), cv2.COLOR_RGB2GRAY), thumbnail(rgb)
        if earlier and earlier[0] == row - 1:
            cut[row] = is_cut(small, earlier[2])
            pairs = _matches(earlier[1], grey, boxes_xyxy * zoom)
            if pairs.size and not cut[row]:
                points[:, row, : pairs.shape[1]] = (pairs - (size - 1) / 2) / _SIDE_PX
                found[row, : pairs.shape[1]] = True
                shift[row] = np.median(pairs[1] - pairs[0], 0) / _SIDE_PX
        earlier = row, grey, small
    moving = np.linalg.norm(shift, axis=1) > _STILL_PX / _SIDE_PX
    aim, drift = np.zeros(count, int), np.zeros(2)
    for row in np.flatnonzero(moving | cut):
        drift += shift[row]
        if cut[row] or np.linalg.norm(drift) > _SAME_AIM_PX / _SIDE_PX:
            aim[row], drift = 1, np.zeros(2)
    return Flow(
        points[0], points[1], found, shift, found[:, 0] & ~maximum_filter1d(moving, 9), cut, aim.cumsum()
    )


def _matches(earlier: np.ndarray, grey: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """(2, M, 2) matching points of the background in both pictures."""
    allowed = np.zeros_like(grey)
    # Black bars stand still whatever the camera does.
    x, y, width, height = cv2.boundingRect((earlier > _BLACK_LEVEL).view(np.uint8))
    allowed[y + _MARGIN_PX : y + height - _MARGIN_PX, x + _MARGIN_PX : x + width - _MARGIN_PX] = 1
    for left, top, right, bottom in (boxes_xyxy + _MARGIN_PX * np.array([-1, -1, 1, 1])).clip(0).astype(int):
        allowed[top:bottom, left:right] = 0
    # What lies below the dogs is floor, whose distance is known. The rest serves where the floor is plain.
    paws = int(np.clip(boxes_xyxy[:, 3].max(initial=0), 0, len(grey)))
    allowed_floor = allowed * (np.arange(len(grey)) >= paws)[:, None]
    pairs = _followed(earlier, grey, allowed_floor)
    if pairs.shape[1] < _LEAST_FLOOR_POINTS:
        pairs = _followed(earlier, grey, allowed)
    evenly = np.linspace(0, pairs.shape[1] - 1, min(pairs.shape[1], _KEPT_POINTS)).astype(int)
    return pairs[:, np.argsort(pairs[0, :, 1])[evenly]]


def _followed(earlier: np.ndarray, grey: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The matches that one homography explains, if there are enough: RANSAC leaves out the handler."""
    x, y, width, height = cv2.boundingRect(allowed)
    window, pairs = np.s_[y : y + height, x : x + width], np.zeros((2, 0, 2))
    corners = (
        cv2.goodFeaturesToTrack(earlier[window], _CORNERS, 0.01, 16, mask=allowed[window]) if width else None
    )
    if corners is not None:
        corners = corners[:, 0] + np.array([x, y], np.float32)
        followed, status, _ = cv2.calcOpticalFlowPyrLK(
            earlier, grey, corners, corners.copy(), winSize=(15, 15)
        )
        pairs = np.stack([corners, followed])[:, status.ravel() > 0]
    if pairs.shape[1] >= _LEAST_POINTS:
        pairs = pairs[:, cv2.findHomography(pairs[0], pairs[1], cv2.RANSAC, _INLIER_PX)[1].ravel() > 0]
    return pairs if pairs.shape[1] >= _LEAST_POINTS else pairs[:, :0]
