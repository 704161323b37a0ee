"""One frame of the overlay videos."""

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
) -> tuple[np.ndarray, np.ndarray]:
    """The frame, scaled down if large, with its dogs' skeletons: over their parts, and alone."""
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
    tinted = picture.copy()
    tinted[window] = tint_parts(picture[window], labels[window])
    pictures = [tinted, picture]
    for dog, keypoints, scores in zip(dogs.owners, dogs.keypoints, dogs.scores, strict=True):
        points = (keypoints[keypoint_set.indices] + 0.5) * small / size - 0.5
        confident = scores[keypoint_set.indices] >= CONFIDENT_KEYPOINT
        pictures = [draw_dog(each, points, confident, keypoint_set.ours) for each in pictures]
        for each in pictures if named and confident.any() else ():
            write_label(each, individual_name(dog), points[confident].min(0))
    return pictures[0], pictures[1]
