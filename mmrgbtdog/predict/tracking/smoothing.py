"""Smoothing without lag: local quadratic regression (LOESS) over a window centred on each frame."""

import numpy as np
from scipy.ndimage import median_filter

# The windows' standard deviations: for a point at rest, for one that moves, and for finding outliers.
_CALM_S, _QUICK_S, _OUTLIER_S = 0.08, 0.035, 0.06
_REACH = 3.0  # in standard deviations
# As shares of the dog's length: the least difference between the two fits that is motion, and the error
# that halves a prediction's weight.
_MOTION_SIZES, _OUTLIER_SIZES = 0.007, 0.025
_SWING_S = 0.04  # that error grows by how far the point has lately moved on the body in this time


def smooth(times_s: np.ndarray, keypoints: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One dog's (T, K, 2) keypoints, smoothed. A keypoint that is NaN stays so."""
    if np.isnan(keypoints).all():
        return keypoints
    origin = keypoints[0].astype(float)
    points, lags_s = np.nan_to_num(keypoints - origin), times_s[None] - times_s[:, None]
    size = np.maximum((np.nanmax(keypoints, 1) - np.nanmin(keypoints, 1)).max(1, keepdims=True), 1)
    weights = trust = scores.astype(float) + 0.02
    tolerance = _OUTLIER_SIZES * size + _SWING_S * _usual_speeds(times_s, points)
    rough, quick = _LocalQuadratic(lags_s / _OUTLIER_S), _LocalQuadratic(lags_s / _QUICK_S)
    # The last round gives back its weight to a quick movement that the wider window took for outliers.
    for regression in (rough, rough, rough, quick):
        errors = np.linalg.norm(points - regression.fit(points, weights), axis=2)
        weights = trust / (1 + (errors / tolerance) ** 2)

    calm = _LocalQuadratic(lags_s / _CALM_S).fit(points, weights)
    detail = quick.fit(points, weights) - calm
    window = _window(lags_s / (2 * _CALM_S))
    motion = window @ (weights * (detail**2).sum(2)) / (window @ weights) / (_MOTION_SIZES * size) ** 2
    return origin + calm + detail * (motion**2 / (1 + motion**2))[..., None]


def _usual_speeds(times_s: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(T, K) running medians of speed relative to the body, which a lone outlier leaves as they are."""
    steps = np.diff(points, axis=0, prepend=points[:1])
    lengths = np.linalg.norm(steps - np.median(steps, 1, keepdims=True), axis=2)
    return median_filter(lengths / np.diff(times_s, prepend=-np.inf)[:, None], (9, 1), mode="mirror")


def _window(lags: np.ndarray) -> np.ndarray:
    """A Gaussian, lowered to end at its reach."""
    return (np.exp(-np.minimum(lags**2, 2 * _REACH**2) / 2) - np.exp(-(_REACH**2) / 2)).clip(min=0)


class _LocalQuadratic:
    """`lags` (T, T) are the times from each frame to every other, in the window's standard deviations."""

    def __init__(self, lags: np.ndarray) -> None:
        self._kernels = [_window(lags)]
        for _ in range(4):
            self._kernels.append(self._kernels[-1] * lags)

    def fit(self, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The value at each frame of the weighted least-squares parabola round it."""
        s0, s1, s2, s3, s4 = (kernel @ weights for kernel in self._kernels)
        slope, bend = s2 + 1e-4 * s0, s4 + 1e-4 * s0  # A window may hold fewer than three frames.
        cofactors = (slope * bend - s3 * s3, s2 * s3 - s1 * bend, s1 * s3 - slope * s2)
        weighted = (points * weights[..., None]).reshape(len(points), -1)
        total = sum(
            cofactor[..., None] * (kernel @ weighted).reshape(points.shape)
            for cofactor, kernel in zip(cofactors, self._kernels, strict=False)
        )
        return total / (cofactors[0] * s0 + cofactors[1] * s1 + cofactors[2] * s2)[..., None]
