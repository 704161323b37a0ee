"""Overlays for checking results by eye."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.metrics.masks import on_dog

_SILHOUETTE_COLOUR = (255, 60, 200)


def tint_parts(rgb: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A copy of `rgb` tinted by an (H, W) part map or boolean silhouette."""
    palette = np.array(schema.PART_PALETTE, np.uint8)
    palette[schema.UNKNOWN_PART] = _SILHOUETTE_COLOUR
    dog = on_dog(labels)
    tint = palette[schema.UNKNOWN_PART if labels.dtype == bool else labels[dog]]
    canvas = np.array(rgb, order="C")
    canvas[dog] = canvas[dog] * np.float32(0.6) + tint * np.float32(0.4)
    return canvas


def draw_dog(
    rgb: np.ndarray,
    keypoints: np.ndarray,
    shown: np.ndarray,
    names: Sequence[str] = schema.KEYPOINTS,
    labels: np.ndarray | None = None,
) -> np.ndarray:
    """A copy of `rgb` with one dog drawn on it.

    `keypoints` (K, 2) have our `names` and are drawn where `shown` (K,) is true. `labels` (H, W)
    is a part map or a boolean silhouette.
    """
    canvas = np.array(rgb, order="C") if labels is None else tint_parts(rgb, labels)
    drawn = np.flatnonzero(shown)
    if len(drawn) == 0:
        return canvas
    points = keypoints[drawn].round().astype(int).tolist()
    drawn_names = [names[index] for index in drawn]
    thickness = max(1, round(np.ptp(keypoints[drawn], axis=0).max() / 220))
    for start, end in schema.bones(drawn_names):
        colour = schema.keypoint_colour(drawn_names[end])
        cv2.line(canvas, points[start], points[end], colour, thickness, cv2.LINE_AA)
    for point, name in zip(points, drawn_names, strict=True):
        cv2.circle(canvas, point, 2 * thickness + 1, (0, 0, 0), -1, cv2.LINE_AA)
        cv2.circle(canvas, point, 2 * thickness, schema.keypoint_colour(name), -1, cv2.LINE_AA)
    return canvas


def write_label(rgb: np.ndarray, text: str, corner_px: np.ndarray) -> None:
    """Write outlined text in place, above a box's top left corner and inside the picture."""
    scale, font = max(0.45, max(rgb.shape) / 1200), cv2.FONT_HERSHEY_SIMPLEX
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    place = (int(max(min(corner_px[0], rgb.shape[1] - width), 0)), int(max(corner_px[1] - 4, height + 2)))
    for colour, thickness in (((0, 0, 0), 3), ((255, 255, 255), 1)):
        cv2.putText(
            rgb, text, place, font, scale, colour, max(round(thickness * scale), thickness), cv2.LINE_AA
        )
