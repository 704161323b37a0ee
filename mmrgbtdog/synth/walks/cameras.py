"""The three ways in which a walk is filmed from the side."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.camera import Camera
from mmrgbtdog.synth.photos.draws import direction
from mmrgbtdog.synth.walks.animation import wander

# On a tripod; in the hand of someone who stands and turns; in the hand of someone who walks alongside.
CAMERAS = ("fixed", "panning", "following")
_FIXED_SIZE, _HAND_HELD_SIZE = (960, 400), (576, 324)


def sample_cameras(
    rng: np.random.Generator, kind: str, side: int, time_s: np.ndarray, path_m: np.ndarray, length_m: float
) -> list[Camera]:
    """A camera for each time, on the left (`side` 1) or right (-1) of a dog that goes along +X.

    `path_m` (T, 3) is the middle of the dog, and `length_m` its length from nose to tail base.
    """
    travel_m, middle_m = float(np.ptp(path_m[:, 0])), np.array([0, 0, path_m[:, 2].mean()])
    towards = direction(side * np.pi / 2 + rng.uniform(-0.2, 0.2), rng.uniform(0.03, 0.25))
    if kind == "fixed":
        seen_m, fov_deg = min(travel_m + 1.2 * length_m, 5.5 * length_m), rng.uniform(45, 65)
        distance_m = seen_m / 2 / np.tan(np.radians(fov_deg) / 2)
        lens = Camera.centred(*_FIXED_SIZE, fov_deg)
        return [lens.looking_at(middle_m, middle_m + distance_m * towards)] * len(time_s)

    def shake(spread: float, seconds: float) -> np.ndarray:
        return np.column_stack([wander(rng, time_s, spread, seconds) for _ in range(3)])

    lag = 0.25 / (time_s[1] - time_s[0])
    steady_m = np.linspace(path_m[0], path_m[-1], len(path_m))
    followed_m = steady_m + gaussian_filter1d(path_m - steady_m, lag, axis=0, mode="nearest")
    distance_m = length_m * rng.uniform(2.3, 3.5)
    if kind == "panning":
        distance_m = max(distance_m, travel_m * rng.uniform(0.9, 1.3))
        positions_m = middle_m + distance_m * towards + shake(0.004, 0.3)
    else:
        positions_m = followed_m + distance_m * towards + shake(0.06 * length_m, 0.6) + shake(0.008, 0.1)
    targets_m = followed_m + shake(0.07 * length_m, 0.5) * (1, 1, 0.4) + shake(0.002 * distance_m, 0.07)
    seen_m = length_m * rng.uniform(2.1, 2.8)
    lens = Camera.centred(*_HAND_HELD_SIZE, float(np.degrees(2 * np.arctan(seen_m / 2 / distance_m))))
    ups = shake(0.012, 0.4) + np.array([0, 0, 1])
    return [lens.looking_at(*aim) for aim in zip(targets_m, positions_m, ups, strict=True)]
