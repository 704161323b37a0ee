"""Smoothing without lag: parabolas fitted over a window of time on both sides of each frame."""

import numpy as np

# The windows' standard deviations, widest first.
_WIDTHS_S = (0.16, 0.08, 0.04)
_REACH = 3.0
WINDOW_S = _REACH * _WIDTHS_S[0]
# Detail is kept where it is larger than this share of the dog's size.
_NOISE_SIZES = (0.006, 0.01, 0.05)
_OUTLIER_SIZES = 0.03


def smooth(times_s: np.ndarray, keypoints: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One dog's (T, K, 2) keypoints, smoothed. A keypoint that is NaN stays so."""
    points = np.nan_to_num(keypoints).astype(float)
    size = np.maximum(np.nanmax(np.nanmax(keypoints, 1) - np.nanmin(keypoints, 1), 1), 1)[:, None]
    lags_s = times_s[None] - times_s[:, None]
    weights = scores + 0.02
    for _ in range(2):
        errors = np.linalg.norm(points - _fit(lags_s, _WIDTHS_S[1], points, weights), axis=2) / size
        weights = (scores + 0.02) / (1 + (errors / _OUTLIER_SIZES) ** 2)
    fits = [*(_fit(lags_s, width_s, points, weights) for width_s in _WIDTHS_S), points]
    result = fits[0]
    for finer, width_s, noise in zip(fits[1:], _WIDTHS_S, _NOISE_SIZES, strict=True):
        detail, window = finer - result, _window(lags_s, 2 * width_s)
        energy = window @ (weights * (detail**2).sum(2)) / (window @ weights)
        result = result + detail * (energy / (energy + (noise * size) ** 2))[..., None]
    return np.where(np.isnan(keypoints), np.nan, result)


def _window(lags_s: np.ndarray, width_s: float) -> np.ndarray:
    squares = np.minimum((lags_s / width_s) ** 2, _REACH**2)
    return np.exp(-squares / 2) - np.exp(-(_REACH**2) / 2)


def _fit(lags_s: np.ndarray, width_s: float, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The value at each frame of the weighted least-squares parabola round it."""
    window, lags = _window(lags_s, width_s), lags_s / width_s
    kernels = [window * lags**power for power in range(5)]
    s0, s1, s2, s3, s4 = (kernel @ weights for kernel in kernels)
    s2, s4 = s2 + 1e-6 * s0, s4 + 1e-6 * s0
    row = (s2 * s4 - s3 * s3, s2 * s3 - s1 * s4, s1 * s3 - s2 * s2)
    weighted = (points * weights[..., None]).reshape(len(points), -1)
    total = sum(
        c[..., None] * (k @ weighted).reshape(points.shape) for c, k in zip(row, kernels, strict=False)
    )
    return total / (row[0] * s0 + row[1] * s1 + row[2] * s2)[..., None]
