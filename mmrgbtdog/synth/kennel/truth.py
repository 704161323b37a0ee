"""The seven true segments of a rendered dog, and the view that the camera has of it."""

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.schema import RENDERED_PARTS

# The first and last joint of each of `SEGMENT_PARTS`.
SEGMENT_JOINTS = np.array([(0, 2), (15, 20), (35, 42), (5, 8), (11, 14), (26, 29), (31, 34)])
_SIDES = ("left", "right")
_SURFACES = (
    RENDERED_PARTS[1:],
    ("neck", "head", "nose", *(f"{side}_{part}" for side in _SIDES for part in ("ear", "eye"))),
    ("tail",),
    *([f"{side}_{part}" for part in ("arm", "forearm", "wrist", "hand")] for side in _SIDES),
    *([f"{side}_{part}" for part in ("leg", "lower_leg", "ankle", "foot")] for side in _SIDES),
)
_SHOWS = np.array([np.isin(RENDERED_PARTS, surface) for surface in _SURFACES])
_SAMPLES = 11


def true_segments(joints_m: np.ndarray, camera: Camera, parts: np.ndarray) -> np.ndarray:
    """(7, 2, 2) pixels, NaN for a hidden part. `parts` is the part map of what the camera sees of the dog.

    A part is seen when both its ends are in the picture, and its own surface is the nearest along over
    half the length of its bones. Any of the dog's surface counts as the torso's.
    """
    segments = camera.project(joints_m[SEGMENT_JOINTS])
    for part, (first, last) in enumerate(SEGMENT_JOINTS):
        chain = joints_m[first : last + 1]
        along_m = np.cumsum([0, *np.linalg.norm(np.diff(chain, axis=0), axis=1)])
        steps_m = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * along_m[-1]
        pixels = camera.project(np.stack([np.interp(steps_m, along_m, axis) for axis in chain.T], axis=1))
        columns, rows = pixels[camera.contains(pixels)].round().astype(int).T
        if not (
            camera.contains(segments[part]).all() and _SHOWS[part, parts[rows, columns]].sum() > _SAMPLES / 2
        ):
            segments[part] = np.nan
    return segments


def view_name(position_m: np.ndarray, heading: float, camera: Camera) -> str:
    """`front` or `rear` when the dog heads within 45 degrees of the line of sight, else `side`."""
    x, y = position_m - camera.position_m[:2]
    away = np.cos(heading - np.arctan2(y, x))
    return "side" if abs(away) < np.sqrt(0.5) else "rear" if away > 0 else "front"
