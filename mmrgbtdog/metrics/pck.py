"""PCK, as WLDO defines it for StanfordExtra."""

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.metrics.masks import on_dog

PCK_THRESHOLD = 0.15
PCK_KEYPOINTS = schema.KEYPOINT_SETS["stanfordextra"].ours[:20]


def dog_area(part_map: np.ndarray | None, box_xyxy: np.ndarray) -> float:
    """The silhouette's area in pixels or, with no silhouette, half the box's: about what a dog fills."""
    area = 0 if part_map is None else on_dog(part_map).sum()
    return float(area or np.prod(box_xyxy[2:] - box_xyxy[:2]) / 2)


def keypoint_hits(
    predicted: np.ndarray, true: np.ndarray, area_px: float, threshold: float = PCK_THRESHOLD
) -> np.ndarray:
    """(K,): 1 where the error is under `threshold` x the root of the silhouette's area, else 0.

    NaN in `true` is an unlabelled point and gives NaN; NaN in `predicted` is an absent one and gives 0.
    """
    hit = np.linalg.norm(predicted - true, axis=-1) < threshold * np.sqrt(area_px)
    return np.where(np.isfinite(true[:, 0]), hit, np.nan)


def pck_by_dog(hits: np.ndarray) -> np.ndarray:
    """From (dogs, K) hits, the PCK in percent of each dog that has a labelled point."""
    return 100 * np.nanmean(hits[np.isfinite(hits).any(1)], axis=1)
