"""Pictures of the segments over the depth image."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

if TYPE_CHECKING:  # The report needs only the legend, and the models are slow to import.
    from mmrgbtdog.depth.observation import Observation

# RGB, in the order of the parts. Left is green and right orange, as in the photos' overlays.
PART_COLOURS = (
    *((255, 255, 255), (255, 40, 40), (255, 80, 255)),
    *((0, 255, 90), (255, 200, 0), (0, 150, 60), (230, 100, 0)),
)
_TINT = np.array([0.45, 0.65, 1.0], np.float32)
_PART_NAMES = ("Body", "Head", "Tail", "Left front leg", "Right front leg", "Left hind leg", "Right hind leg")
LEGEND = {"The dog": tuple(int(160 * c) for c in _TINT), **dict(zip(_PART_NAMES, PART_COLOURS, strict=True))}


def draw_overlay(depth_m: np.ndarray, seen: "Observation", caption: str) -> np.ndarray:
    """(H, W, 3) RGB of the working image: nearer is lighter, the dog is blue, and each part ends in a dot."""
    shades = cv2.convertScaleAbs(depth_m, alpha=-32, beta=215)
    picture = cv2.cvtColor(shades * (depth_m > 0), cv2.COLOR_GRAY2RGB)
    if seen.blob:
        x, y = seen.blob.pixels.T
        picture[y, x] = np.maximum(picture[y, x], 60) * _TINT
    for segment, colour in zip(seen.segments, PART_COLOURS, strict=True):
        if np.isfinite(segment).all():
            start, end = (16 * segment.clip(-1e4, 1e4)).astype(int).tolist()
            cv2.line(picture, start, end, colour, 1, cv2.LINE_AA, shift=4)
            cv2.circle(picture, end, 32, colour, cv2.FILLED, cv2.LINE_AA, shift=4)
    cv2.putText(picture, caption, (4, 12), cv2.FONT_HERSHEY_PLAIN, 0.8, (255, 255, 0))
    if seen.person or seen.second_dog:
        cv2.putText(picture, seen.status.replace("_", " "), (4, 26), cv2.FONT_HERSHEY_PLAIN, 1, (255, 60, 60))
    return picture


def restamp(picture: np.ndarray, caption: str) -> np.ndarray:
    """A frame of an overlay, with another caption over its own."""
    picture = picture.copy()
    picture[:15] = 0
    return cv2.putText(
        picture, caption, (4, 12), cv2.FONT_HERSHEY_PLAIN, 0.9, (255, 255, 255), 1, cv2.LINE_AA
    )
