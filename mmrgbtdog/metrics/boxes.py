"""Overlap of boxes, and detections against the truth."""

import numpy as np

MATCH_IOU = 0.5


def box_iou(box_xyxy: np.ndarray, others_xyxy: np.ndarray) -> np.ndarray:
    """The intersection over union of one box with each of (N, 4) others."""
    low, high = np.maximum(box_xyxy[:2], others_xyxy[:, :2]), np.minimum(box_xyxy[2:], others_xyxy[:, 2:])
    shared = (high - low).clip(min=0).prod(1)
    areas = np.prod(box_xyxy[2:] - box_xyxy[:2]) + (others_xyxy[:, 2:] - others_xyxy[:, :2]).prod(1)
    return shared / np.maximum(areas - shared, 1e-9)


def match_boxes(found_xyxy: np.ndarray, true_xyxy: np.ndarray) -> np.ndarray:
    """For each found box, best first, the true box that it alone takes at `MATCH_IOU`, or -1."""
    matches = np.full(len(found_xyxy), -1)
    for index, box in enumerate(found_xyxy):
        overlaps = box_iou(box, true_xyxy)
        overlaps[matches[matches >= 0]] = 0
        if overlaps.max(initial=0) >= MATCH_IOU:
            matches[index] = overlaps.argmax()
    return matches


def average_precision(scores: np.ndarray, right: np.ndarray, true_count: int) -> float:
    """The area under the precision-recall curve, as PASCAL VOC has it since 2010."""
    right = right[np.argsort(-scores)]
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ right / true_count)
