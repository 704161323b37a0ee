"""The trained detector: a source of candidates, and the SSVMs that choose among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import Candidates, CandidateSource, Choice
from mmrgbtdog.depth.ssvm.larank import Discriminant


@dataclass(frozen=True, eq=False)
class Ranker:
    """An SSVM over features that are first centred and scaled."""

    mean: np.ndarray
    scale: np.ndarray
    discriminant: Discriminant

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(...) for (..., D) features."""
        scaled = ((features - self.mean) * self.scale).astype(np.float32)
        return self.discriminant(scaled.reshape(-1, len(self.mean))).reshape(features.shape[:-1])


def assemble(candidates: Candidates, pick: Callable[[Choice], int]) -> np.ndarray:
    """The (7, 2, 2) solution that `pick` arrives at: first a body, then each of its parts."""
    body = pick(candidates.bodies)
    solution = candidates.bodies.segments[body].copy()
    for choice in candidates.part_choices(body):
        solution[list(choice.parts)] = choice.segments[pick(choice)]
    return solution


@dataclass(frozen=True, eq=False)
class SegmentDetector:
    source: CandidateSource
    rankers: Mapping[str, Ranker]

    def pick(self, choice: Choice) -> int:
        """The option with the highest score; the first, for a part that training never saw."""
        ranker = self.rankers.get(choice.ranker)
        return int(ranker.scores(choice.features).argmax()) if ranker else 0

    def detect(self, detection: Detection | None) -> np.ndarray:
        """(7, 2, 2) segments in working pixels; NaN with no dog, and for a part outside the picture."""
        if detection is None:
            return np.full((7, 2, 2), np.nan)
        solution = assemble(self.source.propose(detection), self.pick)
        along = np.concatenate([solution, solution.mean(axis=1, keepdims=True)], axis=1)
        solution[~detection.blob.camera.contains(along).any(axis=1) | np.isnan(solution).any(axis=(1, 2))] = (
            np.nan
        )
        return solution
