"""What a source of candidate solutions gives the SSVM to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mmrgbtdog.depth.scene.detections import Detection

WHOLE_BODY = "body"
MIRRORED_PARTS = [0, 1, 2, 4, 3, 6, 5]


@dataclass(frozen=True, eq=False)
class Choice:
    """M rival settings of some `parts`: (M, len(parts), 2, 2) working pixels and (M, D) features.

    `ranker` names the SSVM that chooses among them.
    """

    ranker: str
    parts: Sequence[int]
    segments: np.ndarray
    features: np.ndarray


class Candidates(Protocol):
    """One frame's candidates: whole bodies, and for each of them further choices of single parts."""

    @property
    def bodies(self) -> Choice: ...

    def part_choices(self, body: int) -> Sequence[Choice]: ...


class CandidateSource(Protocol):
    def propose(self, detection: Detection) -> Candidates: ...

    def arrays(self) -> dict[str, np.ndarray]:
        """All that is needed to build the source again."""
