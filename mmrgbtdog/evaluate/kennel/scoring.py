"""PCP over annotated frames: the SSVM's, and that of the candidates it chooses among."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame
from mmrgbtdog.depth.ssvm.candidates import Candidates
from mmrgbtdog.depth.ssvm.detector import SegmentDetector, assemble
from mmrgbtdog.depth.training import best_option
from mmrgbtdog.metrics.bootstrap import mean_interval
from mmrgbtdog.metrics.pcp import part_hits, pcp

BLOCK_S = 5.0  # frames this close in time are too alike to be resampled apart


def best_solution(candidates: Candidates, truth: np.ndarray) -> np.ndarray:
    """The candidate with the most correct parts, over every body and every choice of parts."""
    solutions = candidates.bodies.segments.copy()
    for body, solution in enumerate(solutions):
        for choice in candidates.part_choices(body):
            solution[list(choice.parts)] = choice.segments[best_option(choice, truth)]
    return solutions[np.nansum(part_hits(solutions, truth), axis=1).argmax()]


def baseline_hits(detector: SegmentDetector, frames: Sequence[AnnotatedFrame]) -> dict[str, np.ndarray]:
    """(frames, 7) hits of the `best`, the `first` and a `random` candidate."""
    rng = np.random.default_rng(0)
    solutions = np.full((3, len(frames), 7, 2, 2), np.nan)
    for index, frame in enumerate(frames):
        if frame.detection:
            candidates = detector.source.propose(frame.detection)
            solutions[:, index] = (
                best_solution(candidates, frame.truth),
                assemble(candidates, lambda _: 0),
                assemble(candidates, lambda choice: int(rng.integers(len(choice.features)))),
            )
    hits = part_hits(solutions, np.array([frame.truth for frame in frames]))
    return dict(zip(("best", "first", "random"), hits, strict=True))


@dataclass(frozen=True, eq=False)
class PartScores:
    """(frames, N) hits, NaN where nothing counts, with each frame's block of time and its tags."""

    hits: np.ndarray
    blocks: np.ndarray
    tags: Sequence[Mapping[str, object]]

    @classmethod
    def of(cls, hits: np.ndarray, frames: Sequence[AnnotatedFrame]) -> "PartScores":
        return cls(hits, np.array([block_of(frame) for frame in frames]), [frame.tags for frame in frames])

    def groups(self, tag: str) -> dict[str, np.ndarray]:
        """For each value of a column of the labels, which frames have it."""
        values = np.array([str(tags.get(tag, "")) for tags in self.tags])
        return {value: values == value for value in sorted(set(values) - {""})}

    def percent(
        self, frames: np.ndarray | slice = slice(None), parts: slice = slice(None)
    ) -> tuple[float, float, float]:
        """PCP, and its 95% bootstrap interval over blocks."""
        hits, blocks = self.hits[frames, parts], np.unique(self.blocks[frames], return_inverse=True)[1]
        share = float(pcp(hits))
        if np.isnan(share):
            return share, share, share
        right, counted = (
            np.bincount(blocks, np.nansum(values, axis=1)) for values in (hits, np.isfinite(hits))
        )
        # A ratio of sums varies as the mean of these terms does.
        low, high = mean_interval(share + (right - share * counted) / counted.mean())
        return 100 * share, 100 * max(low, 0), 100 * min(high, 1)


def block_of(frame: AnnotatedFrame) -> str:
    return f"{frame.recording} {frame.time_s // BLOCK_S}"
