"""One frame of the overlay video."""

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.io.video_tracks import individual_name
from mmrgbtdog.predict.dog import CONFIDENT_KEYPOINT
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.render.drawing import draw_dog, tint_parts, write_label

MAX_OVERLAY_SIDE_PX = 1280


def draw_frame(
    rgb: np.ndarray, dogs: FramePredictions, keypoint_set: schema.KeypointSet, named: bool
) -> np.ndarray:
    """The frame, scaled down if large, with its dogs' parts, confident keypoints and, if `named`, names."""
    size = np.array(rgb.shape[1::-1])
    small = np.ceil(size * min(1, MAX_OVERLAY_SIDE_PX / size.max())).astype(int)
    part_map = np.zeros(rgb.shape[:2], np.uint8)
    for patch in filter(None, dogs.patches):
        patch.paste(part_map)
    picture, labels = (
        shrink(rgb, small),
        cv2.resize(part_map, small.tolist(), interpolation=cv2.INTER_NEAREST_EXACT),
    )
    x, y, width, height = cv2.boundingRect(labels)
    window = np.s_[y : y + height, x : x + width]
    picture[window] = tint_parts(picture[window], labels[window])
    for dog, keypoints, scores in zip(dogs.owners, dogs.keypoints, dogs.scores, strict=True):
        points = (keypoints[keypoint_set.indices] + 0.5) * small / size - 0.5
        confident = scores[keypoint_set.indices] >= CONFIDENT_KEYPOINT
        picture = draw_dog(picture, points, confident, keypoint_set.ours)
        if named and confident.any():
            write_label(picture, individual_name(dog), points[confident].min(0))
    return picture
