"""A tracklet: a run of frames that shows one and the same dog, summed up for re-identification."""

from dataclasses import dataclass

import numpy as np

# A tracklet's first velocity is the one that it has after this long.
SETTLING_S = 0.25
_QUANTILES = (0.15, 0.35, 0.5, 0.65, 0.85)
# Brightness, red against green, yellow against blue. Hue survives a change of light best, so it counts more.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1.5, -1.5, 0], [0.75, 0.75, -1.5]])


@dataclass
class Tracklet:
    """Plain numbers only, so that it can be kept as JSON. A motion is x, y, their rates, and the size."""

    number: int
    shot: int  # counts the cuts before it
    first: int
    last: int
    first_s: float
    last_s: float
    first_motion: list[float]
    last_motion: list[float]
    coat: list[float]  # the mean of `coat_colours`, by score
    evidence: float = 0.0  # the sum of the frames' scores
    crowd: int = 1  # the most dogs that the detector saw at once during it

    def extend(self, frame: int, time_s: float, motion: list[float], coat: np.ndarray, score: float) -> None:
        self.last, self.last_s, self.last_motion = frame, time_s, motion
        if time_s - self.first_s <= SETTLING_S:
            self.first_motion[2:4] = motion[2:4]
        self.evidence += score
        self.coat = (self.coat + (coat - self.coat) * score / max(self.evidence, 1e-9)).tolist()


def coat_colours(rgb: np.ndarray, keypoints: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(15,) quantiles of the colours at and between the more confident keypoints, which lie on the dog."""
    confident = keypoints[(scores > 0) & (scores >= 0.99 * scores.mean())]
    if len(confident) == 0:
        return np.zeros(3 * len(_QUANTILES))
    points = np.concatenate([confident, 0.8 * confident + 0.2 * confident.mean(0)])
    x, y = points.round().clip(0, np.array(rgb.shape[1::-1]) - 1).astype(int).T
    ranks = (np.array(_QUANTILES) * len(points)).astype(int)
    return np.sort(_OPPONENTS @ rgb[y, x].T)[:, ranks].ravel()
