"""The percentage of correctly estimated parts, and the loss made from it."""

import numpy as np

PCP_THRESHOLD = 0.5
UPPER_BODY, PAWS = slice(0, 3), slice(3, 7)
GRADES = ("correct", "partly correct", "mostly wrong")


def part_errors(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(...) the worse end's error over the true length, for (..., 2, 2) segments.

    NaN where the truth is hidden; infinite where a visible part was left empty.
    """
    misses = np.linalg.norm(found - truth, axis=-1).max(axis=-1)
    lengths = np.linalg.norm(truth[..., 1, :] - truth[..., 0, :], axis=-1)
    return np.where(np.isnan(misses), np.inf, misses) / np.maximum(lengths, 1e-9)


def part_hits(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(...) 1 where both ends lie within half the true length of their places, 0 where not, NaN if hidden."""
    errors = part_errors(found, truth)
    return np.where(np.isnan(errors), np.nan, errors <= PCP_THRESHOLD)


def pcp(hits: np.ndarray, axis: int | None = None) -> np.ndarray:
    """The share of counted parts that are hits; NaN when none is counted."""
    with np.errstate(invalid="ignore"):
        return np.nansum(hits, axis=axis) / np.sum(~np.isnan(hits), axis=axis)


def pcp_loss(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(...) 2 (1 - PCP) of (..., parts, 2, 2) solutions."""
    return 2 * (1 - pcp(part_hits(found, truth), axis=-1))


def grades(hits: np.ndarray) -> np.ndarray:
    """(frames,) index into `GRADES`: every visible part right, at least half of them, or fewer."""
    shares = pcp(hits, axis=-1)
    return (shares < 1).astype(int) + (shares < 0.5)
