"""Keypoint AP with a data set's own sigmas."""

import numpy as np
from pycocotools import cocoeval
from pycocotools.coco import COCO


class COCOeval(cocoeval.COCOeval):
    def __init__(self, truth: COCO, found: COCO, iou_type: str, sigmas: np.ndarray, use_area: bool) -> None:
        if iou_type != "keypoints" or not use_area:
            raise RuntimeError(
                f"Scoring {iou_type} with use_area={use_area} needs the real xtcocotools. Use Python 3.11."
            )
        super().__init__(truth, found, iou_type)
        self.params.kpt_oks_sigmas = np.asarray(sigmas)
        # The fork counts labelled points itself, and drops answers that have none.
        for annotation in truth.anns.values():
            annotation["num_keypoints"] = _count_points(annotation)
        for answers in found.imgToAnns.values():
            answers[:] = filter(_count_points, answers)


def _count_points(annotation: dict) -> int:
    return sum(flag > 0 for flag in annotation["keypoints"][2::3])
