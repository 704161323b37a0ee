"""Four frames of one stride with the legs drawn in, by which a reader can check their names."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import cv2
import numpy as np

from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.gait.legs import LEG_NAMES
from mmrgbtdog.io.video import Video
from mmrgbtdog.pages.data_uris import photo_uri
from mmrgbtdog.schema import keypoint_colour

_SIZE = (400, 300)
_PICTURES = 4


def draw_filmstrip(video: Video, motion: Motion, clip: dict[str, Any]) -> list[tuple[float, str]]:
    """Each picture's time as the file plays, and its address. With no stride, they span the dog's frames."""
    present, used = np.flatnonzero(motion.present), [each for each in clip["strides"] if not each["left_out"]]
    shares = (np.arange(_PICTURES) + 0.5) / _PICTURES
    if used:
        stride = used[len(used) // 2]
        times_s = stride["touchdown_s"] + shares * stride["stride_s"]
        rows = present[np.abs(motion.time_s[present] - times_s[:, None]).argmin(axis=1)]
    else:
        rows = present[(shares * len(present)).astype(int)]
    return [
        (
            frame.time_s * motion.slow_motion,
            _picture(frame.rgb, motion.keypoints[frame.index], used, frame.time_s),
        )
        for frame in takewhile(lambda frame: frame.index <= rows[-1], video.frames(rows[0]))
        if frame.index in rows
    ]


def _picture(rgb: np.ndarray, keypoints: np.ndarray, strides: list[dict[str, Any]], time_s: float) -> str:
    low, high = np.nanmin(keypoints, axis=0), np.nanmax(keypoints, axis=0)
    zoom = 0.85 * (np.array(_SIZE) / np.maximum(high - low, 1)).min()
    if zoom < 0.5:  # A warp alone would alias.
        rgb = cv2.blur(rgb, (round(1 / zoom),) * 2)
    shift = np.array(_SIZE) / 2 - zoom * (low + high) / 2
    picture = cv2.warpAffine(rgb, np.column_stack([zoom * np.eye(2), shift]), _SIZE)
    planted = {each["leg"] for each in strides if each["touchdown_s"] <= time_s <= each["lift_off_s"]}
    for name, points in _lower_legs(zoom * keypoints + shift):
        colour = keypoint_colour(name.split("_")[1])
        cv2.polylines(picture, [points], False, colour, 2, cv2.LINE_AA)
        if name in planted:
            cv2.circle(picture, points[-1].tolist(), 6, colour, -1, cv2.LINE_AA)
    return photo_uri(picture, 75)


def _lower_legs(keypoints: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    for name, points in zip(LEG_NAMES, keypoints[LEGS[:, 1:4]], strict=True):
        if np.isfinite(points).all():
            yield name, points.round().astype(np.int32)
