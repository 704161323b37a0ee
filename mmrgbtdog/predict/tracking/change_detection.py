"""Cut and motion detection on thumbnails: whether a frame is blank, unchanged, or starts another shot."""

import cv2
import numpy as np

SIDE = 32
_BLANK_LEVELS = 3.0
_CHANGE_LEVELS = 4.0
_MOTION_LEVELS = 12.0
_CUT_CORRELATION = 0.5


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """(32, 32) grey, each cell the mean of 16 samples: cheap at any size of frame."""
    samples = cv2.resize(rgb, (4 * SIDE, 4 * SIDE), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def is_blank(small: np.ndarray) -> bool:
    return bool(np.ptp(small) <= _BLANK_LEVELS)


def has_changed(small: np.ndarray, earlier: np.ndarray) -> bool:
    return bool(cv2.absdiff(small, earlier).max() > _CHANGE_LEVELS)


def moved(small: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Which cells differ by more than noise and a change in the light; none where `earlier` is NaN."""
    gains = small.astype(float) - earlier
    known = gains[np.isfinite(gains)]
    return np.abs(gains - (np.median(known) if known.size else 0)) > _MOTION_LEVELS


def cells(box_xyxy: np.ndarray, shape: tuple[int, ...], margin: int = 0) -> tuple[slice, slice]:
    """The thumbnail's rows and columns under a box of a picture of this `shape`."""
    left, top, right, bottom = (SIDE * box_xyxy / np.tile(shape[1::-1], 2)).clip(0, SIDE - 1).astype(int)
    return np.s_[max(top - margin, 0) : bottom + margin + 1, max(left - margin, 0) : right + margin + 1]


def is_cut(small: np.ndarray, previous: np.ndarray) -> bool:
    """Correlation ignores a change of exposure, and the blur a quick pan."""
    # Black bars, which every shot shares, would hide the cut.
    x, y, width, height = cv2.boundingRect((cv2.max(small, previous) > _BLANK_LEVELS).view(np.uint8))
    inner = np.s_[y + 1 : y + height - 1, x + 1 : x + width - 1] if min(width, height) > SIDE // 4 else ...
    one, other = (cv2.blur(picture[inner], (3, 3)) for picture in (small, previous))
    return bool(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0] < _CUT_CORRELATION)
