"""Which step of the paper's pipeline loses what: each is given the truth in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame
from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import Choice
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.depth.ssvm.heuristic import LABELLINGS, permute_labels, search_segments
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates
from mmrgbtdog.depth.training import TrainingSettings, train_paper_detector
from mmrgbtdog.metrics.pcp import part_hits, pcp_loss

_HEURISTIC_STEPS = {
    "torso": [0],
    "head and tail": [1, 2],
    "paws": [3, 4, 5, 6],
    "all seven segments": range(7),
}


@dataclass(frozen=True, eq=False)
class InformedCandidates(PaperCandidates):
    """The heuristic, with some `parts` of every round taken from `truths` but left unlabelled.

    The other parts are sought from the true torso, if it is among them.
    """

    parts: Sequence[int] = ()
    truths: Mapping[Detection, np.ndarray] = field(default_factory=dict)

    def search(self, detection: Detection) -> np.ndarray:
        truth = self.truths[detection]
        given = np.isin(range(7), self.parts) & np.isfinite(truth).all(axis=(1, 2))
        rounds = search_segments(detection.blob, self.rounds, self.constants, truth[0] if given[0] else None)
        labelled = permute_labels(rounds).reshape(self.rounds, LABELLINGS, 7, 2, 2)
        nearest = np.nansum(np.linalg.norm(labelled - truth, axis=-1), axis=(2, 3)).argmin(axis=1)
        return permute_labels(np.where(given[:, None, None], truth, labelled[range(self.rounds), nearest]))


def oracle_hits(
    detector: SegmentDetector,
    training: Sequence[AnnotatedFrame],
    scored: Sequence[AnnotatedFrame],
    settings: TrainingSettings,
) -> Iterator[tuple[str, np.ndarray]]:
    """Each step's name, and the (frames, 7) hits on `scored` when that step is given the truth.

    `detector` is the paper's, trained on `training` with `settings`. Its SSVM is trained again for each
    step of the heuristic, since the candidates change. The first row gives no truth, but takes the label
    offsets away.
    """
    source = detector.source
    assert isinstance(source, PaperCandidates)
    truth = np.array([frame.truth for frame in scored])
    truths = {frame.detection: frame.truth for frame in (*training, *scored) if frame.detection}
    found = [(frame.detection, frame.truth) for frame in training if frame.detection]

    def hits_of(retrained: SegmentDetector) -> np.ndarray:
        return part_hits(np.array([retrained.detect(frame.detection) for frame in scored]), truth)

    unmoved = train_paper_detector(
        PaperCandidates(source.rounds, source.constants), found, replace(settings, label_offsets=False)
    )
    yield "none, and no label offsets", hits_of(unmoved)
    for step, parts in _HEURISTIC_STEPS.items():
        informed = InformedCandidates(source.rounds, source.constants, parts=parts, truths=truths)
        yield step, hits_of(train_paper_detector(informed, found, settings))

    picks = np.full((3, *truth.shape), np.nan)
    for index, frame in enumerate(scored):
        if frame.detection:
            picks[:, index] = _informed_picks(detector, source.propose(frame.detection).bodies, frame.truth)
    steps = "labelling of the SSVM's round", "round, labelled by the SSVM", "both: the best candidate"
    yield from zip(steps, part_hits(picks, truth), strict=True)


def _informed_picks(detector: SegmentDetector, bodies: Choice, truth: np.ndarray) -> np.ndarray:
    """(3, 7, 2, 2) the solution when the truth picks the labelling, the round, and both."""
    losses = pcp_loss(bodies.segments, truth)
    by_round = np.arange(len(losses)).reshape(-1, LABELLINGS)
    own_round = by_round[detector.pick(bodies) // LABELLINGS]
    own_labellings = [
        some[detector.pick(Choice(bodies.ranker, bodies.parts, bodies.segments[some], bodies.features[some]))]
        for some in by_round
    ]
    return bodies.segments[
        [min(among, key=losses.take) for among in (own_round, own_labellings, by_round.flat)]
    ]
