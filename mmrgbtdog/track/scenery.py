"""What a thumbnail says of a frame: whether it is blank, unchanged, or the start of another shot."""

import cv2
import numpy as np

_SIDE = 32
_BLANK_LEVELS = 3.0
_CHANGE_LEVELS = 4.0
_CUT_CORRELATION = 0.5


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """(32, 32) grey, each cell the mean of 16 samples: cheap at any size of frame."""
    samples = cv2.resize(rgb, (4 * _SIDE, 4 * _SIDE), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)


def is_blank(small: np.ndarray) -> bool:
    return bool(np.ptp(small) <= _BLANK_LEVELS)


def has_changed(small: np.ndarray, earlier: np.ndarray) -> bool:
    return bool(cv2.absdiff(small, earlier).max() > _CHANGE_LEVELS)


def is_cut(small: np.ndarray, previous: np.ndarray) -> bool:
    """Correlation ignores a change of exposure, and the blur a quick pan."""
    one, other = (cv2.blur(picture, (3, 3)) for picture in (small, previous))
    return bool(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0] < _CUT_CORRELATION)
