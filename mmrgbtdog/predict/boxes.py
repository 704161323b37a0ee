"""Looking into a finder's boxes, and choosing among them."""

import cv2
import numpy as np

# Finders often box one dog twice, so a further dog needs a higher score than the first.
_FURTHER_DOG_SCORE = 0.8


def non_max_suppression(
    boxes_xyxy: np.ndarray, scores: np.ndarray, threshold: float, apart_score: float = _FURTHER_DOG_SCORE
) -> list[int]:
    """NMS: the indices to keep, best first. A further dog that stands clear needs `apart_score`."""
    kept: list[int] = []
    for index in np.argsort(-scores):
        box, others = boxes_xyxy[index], boxes_xyxy[kept]
        further_score = apart_score if (box_iou(box, others) < 0.02).all() else _FURTHER_DOG_SCORE
        confident = scores[index] >= max(threshold, further_score if kept else 0)
        if confident and not any(_same_dog(box, other) for other in others):
            kept.append(int(index))
    return kept


def _same_dog(one: np.ndarray, other: np.ndarray) -> bool:
    """One box lies in the other and fills a good part of it. A puppy before its mother fills less."""
    shared = np.prod((np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(min=0))
    smaller, larger = sorted(np.prod(box[2:] - box[:2]) for box in (one, other))
    return bool(shared > 0.85 * smaller and smaller > 0.3 * larger)


def box_iou(box_xyxy: np.ndarray, others_xyxy: np.ndarray) -> np.ndarray:
    """The intersection over union of one box with each of (N, 4) others."""
    low, high = np.maximum(box_xyxy[:2], others_xyxy[:, :2]), np.minimum(box_xyxy[2:], others_xyxy[:, 2:])
    shared = (high - low).clip(min=0).prod(1)
    areas = np.prod(box_xyxy[2:] - box_xyxy[:2]) + (others_xyxy[:, 2:] - others_xyxy[:, :2]).prod(1)
    return shared / np.maximum(areas - shared, 1e-9)


def fuse_boxes(
    boxes_xyxy: np.ndarray, scores: np.ndarray, threshold: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Merge overlapping boxes into their weighted mean, with the best score among them; best first."""
    fused: list[np.ndarray] = []
    left = scores * (boxes_xyxy[:, 2:] > boxes_xyxy[:, :2]).all(1)
    while len(fused) < limit and left.max(initial=0) >= threshold:
        overlaps = box_iou(boxes_xyxy[left.argmax()], boxes_xyxy)
        fused.append(np.r_[np.average(boxes_xyxy, 0, (overlaps > 0.55) * left**2), left.max()])
        left = left * (overlaps <= 0.45)
    rows = np.array(fused).reshape(-1, 5)
    return rows[:, :4], rows[:, 4]


def shrink(rgb: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The picture at `size` (width, height), without aliasing. Halving is quicker than an area resize."""
    while (rgb.shape[1::-1] >= 2 * size).all():
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
    return cv2.resize(rgb, size.tolist())


def close_up(rgb: np.ndarray, box_xyxy: np.ndarray) -> np.ndarray:
    """A box and a little round it, at the size that ImageNet's classes are best told at."""
    margin = 0.06 * (box_xyxy[2:] - box_xyxy[:2])
    low = np.floor(box_xyxy[:2] - margin).astype(int).clip(0, np.subtract(rgb.shape[1::-1], 1))
    high = np.ceil(box_xyxy[2:] + margin).astype(int).clip(low + 1, rgb.shape[1::-1])
    stretch = np.clip(np.divide(*(high - low)), 0.5, 2) ** np.array([0.5, -0.5])
    return shrink(rgb[low[1] : high[1], low[0] : high[0]], (stretch * 6.5).round().astype(int) * 32)
