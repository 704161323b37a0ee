"""PCK, as WLDO defines it for StanfordExtra and as a share of the box; and exchanged legs."""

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


def box_hits(predicted: np.ndarray, true: np.ndarray, box_xyxy: np.ndarray, share: float) -> np.ndarray:
    """`keypoint_hits` within a `share` of the labelled box's longer side, as in PCK@0.05."""
    return keypoint_hits(predicted, true, (box_xyxy[2:] - box_xyxy[:2]).max() ** 2, share)


def legs_exchanged(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """For the fore and the hind legs: 1 if exchanging left and right would bring them nearer the truth."""
    straight = np.linalg.norm(predicted - true, axis=1)
    crossed = np.linalg.norm(predicted[list(schema.KEYPOINT_MIRROR)] - true, axis=1)
    gains = [(straight - crossed)[legs] for legs in (slice(3, 15), slice(25, 35))]
    return np.array([np.nansum(gain) > 0 if np.isfinite(gain).any() else np.nan for gain in gains], float)


def dog_counts(
    predicted: np.ndarray,
    true: np.ndarray,
    box_xyxy: np.ndarray,
    posture: str | None,
    true_posture: str | None,
) -> dict[str, tuple[float, int]]:
    """One dog's (count, out of) for each headline figure, from (48, 2) keypoints. `unclear` is wrong."""
    counted = np.isin(schema.KEYPOINTS, PCK_KEYPOINTS)
    hits = {share: box_hits(predicted, true, box_xyxy, share) for share in (0.05, 0.1)}
    outcomes = {
        "PCK@0.05": hits[0.05][counted],
        "PCK@0.05_legs": hits[0.05][counted & np.isin(schema.KEYPOINTS, schema.KEYPOINT_GROUPS["legs"])],
        "PCK@0.1": hits[0.1][counted],
        "legs_exchanged": legs_exchanged(predicted, true),
        "posture": np.array([posture == true_posture] if posture and true_posture else [], float),
    }
    return {name: (float(np.nansum(each)), int(np.isfinite(each).sum())) for name, each in outcomes.items()}
