"""Black fur returns no reading, but it still hides a pen that would."""

import cv2
import numpy as np

from mmrgbtdog.depth.scene.pen import Pen

_MIN_READ_SHARE = 0.05  # with less to go on, the patch may as well be glare
_MIN_BLACK_SHARE = 0.04  # below this, the holes are the projector's shadow at the dog's edge


def restore_black_coat(
    depth_m: np.ndarray, foreground: np.ndarray, pen: Pen
) -> tuple[np.ndarray, np.ndarray]:
    """The depth and the foreground, with the holes that adjoin its largest part filled from their rims."""
    silent = ((depth_m == 0) & pen.answers).view(np.uint8)
    holes = cv2.morphologyEx(silent, cv2.MORPH_OPEN, np.ones((2, 2)))
    if np.count_nonzero(cv2.erode(silent, np.ones((3, 4)))) < 5:
        return depth_m, foreground
    count, regions = cv2.connectedComponents(cv2.dilate(holes | foreground, np.ones((3, 3))))
    readings = np.bincount(regions[foreground], minlength=count)
    if readings.max() < 20:
        return depth_m, foreground
    whole_region = regions == readings.argmax()
    left, top, width, height = cv2.boundingRect(whole_region.view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    region = whole_region[window]
    read, black = region & foreground[window], region & (holes[window] > 0) & (depth_m[window] == 0)
    typical_m = float(np.median(depth_m[window][read]))
    shadow_px = int(0.035 * pen.camera.fx / typical_m) + 2
    broad = cv2.morphologyEx(black.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, shadow_px)))
    if broad.sum() < _MIN_BLACK_SHARE * read.sum() or read.sum() < _MIN_READ_SHARE * black.sum():
        return depth_m, foreground

    weights = (read & (np.abs(depth_m[window] - typical_m) < 0.7)).astype(np.float32)
    filled_m = np.full(weights.shape, typical_m, np.float32)
    for size in (45, 45), (17, 17), (7, 7):
        filled_m = (cv2.blur(weights * depth_m[window], size) + 0.02 * filled_m) / (
            cv2.blur(weights, size) + 0.02
        )
    black &= filled_m < pen.background_m[window]
    depth_m, foreground = depth_m.copy(), foreground.copy()
    depth_m[window][black], foreground[window][black] = filled_m[black], True
    return depth_m, foreground
