"""Whether the camera has moved: corners of the pen are followed from a key frame by optical flow."""

from dataclasses import dataclass

import cv2
import numpy as np

_CORNERS, _FEWEST_CORNERS = 80, 8
_MOVED_PX = 1.0  # of the small picture
_AGREEING_SHARE, _SPREAD_SHARE = 0.5, 0.1
_CLEAR_PEAK = 0.25
_EDGE_LEVELS, _EDGE_SHARE, _MOST_LOSSES = 24, 0.01, 3


@dataclass
class CameraMotion:
    """`offset_px` is how far the small picture's corners are from where they were at first."""

    key: np.ndarray
    offset_px: np.ndarray
    losses: int = 0  # checks in a row in which clear edges could not be followed

    @classmethod
    def starting_at(cls, small: np.ndarray) -> "CameraMotion":
        return cls(_contrast(small), np.zeros((4, 2)))

    @property
    def displacement(self) -> float:
        """As a share of the picture's longer side."""
        return float(np.linalg.norm(self.offset_px, axis=1).max() / max(self.key.shape))

    def has_moved(self, small: np.ndarray, free: np.ndarray) -> bool:
        """Since the key frame, which is then replaced. `free` is where no dog or person is."""
        now, (height, width) = _contrast(small), small.shape
        matrix, lost = self._similarity(now, free)
        if lost:  # A knock is too far for optical flow. A change of light gives no shift.
            before, after = (free * (one.astype(np.float32) - 128) for one in (self.key, now))
            shift_px, peak = cv2.phaseCorrelate(before, after)
            matrix = np.c_[np.eye(2), np.multiply(shift_px, peak > _CLEAR_PEAK)]
        corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
        steps_px = corners @ matrix[:, :2].T + matrix[:, 2] - corners
        moved = bool(np.linalg.norm(steps_px, axis=1).mean() > _MOVED_PX)
        # Light changes once, but a camera that is carried about is lost again and again.
        clear = np.count_nonzero(free & (cv2.absdiff(now, np.full_like(now, 128)) > _EDGE_LEVELS))
        self.losses = self.losses + 1 if lost and clear > _EDGE_SHARE * now.size else 0
        moved = moved or self.losses >= _MOST_LOSSES
        if moved or lost:
            self.key, self.offset_px = now, self.offset_px + moved * steps_px
        return moved

    def _similarity(self, now: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, bool]:
        """The shift, turn and zoom that most corners agree on (RANSAC), and whether there is none."""
        starts = cv2.goodFeaturesToTrack(self.key, _CORNERS, 0.05, 8, mask=free.view(np.uint8))
        if starts is None or len(starts) < _FEWEST_CORNERS:
            return np.eye(2, 3), starts is None
        ends, _, _ = cv2.calcOpticalFlowPyrLK(self.key, now, starts, starts.copy(), winSize=(15, 15))
        matrix, agree = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=0.7, maxIters=100)
        if matrix is None or agree.sum() < max(_FEWEST_CORNERS, _AGREEING_SHARE * len(starts)):
            return np.eye(2, 3), True
        # On a bare floor, the only corners may be those of one thing that moves.
        spread = cv2.contourArea(cv2.convexHull(starts[agree[:, 0] > 0])) > _SPREAD_SHARE * now.size
        return (matrix if spread else np.eye(2, 3)), not spread and bool(np.abs(ends - starts).mean() > 2)


def _contrast(small: np.ndarray) -> np.ndarray:
    """Edges alone, which a change of light leaves in place."""
    return cv2.addWeighted(small, 2, cv2.blur(small, (9, 9)), -2, 128)
