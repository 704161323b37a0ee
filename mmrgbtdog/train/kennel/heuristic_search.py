"""Fit the paper's heuristic to annotated frames: its constants, and its ends' offsets from the labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import MIRRORED_PARTS
from mmrgbtdog.depth.ssvm.heuristic import LABELLINGS, HeuristicConstants
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates, offset_units_px
from mmrgbtdog.metrics.pcp import part_hits

# In the order of the heuristic's steps, since each step builds on the one before.
GRID = {
    "barycentre_power": (0.0, 1.0, 2.0, 3.0),
    "torso_level": (0.45, 0.55, 0.65, 0.75),
    "end_tilt_deg": (0.0, 15.0, 30.0, 45.0),
    "end_skip": (0.0, 1.0, 1.5, 2.0),
    "end_gap": (0.0, 0.5, 3.0),
    "paw_drop": (0.5, 0.75, 1.0, 1.25),
    "paw_length": (1.0, 1.4, 1.8, 2.2, 2.6),
    "paw_shortest": (0.75, 1.0, 1.5),
    "paw_inward": (0.8, 1.2, 1.6),
    "paw_outward": (0.5, 1.0, 1.5),
    "paw_turn_deg": (15.0, 30.0, 45.0),
    "paw_width": (0.35, 0.5, 0.7, 1.0),
}
_MAX_FRAMES = 400


def search_constants(found: Sequence[tuple[Detection, np.ndarray]]) -> PaperCandidates:
    """The heuristic that gets most parts right on some detections and their (7, 2, 2) truth.

    Each constant in turn takes its best value in `GRID`. A frame scores its best round and half its
    average one, each under its best labelling: the SSVM will not always pick the best round.
    """
    detections, truth = zip(*found[:: len(found) // (_MAX_FRAMES + 1) + 1], strict=True)
    source = PaperCandidates()

    @cache
    def score(constants: HeuristicConstants) -> float:
        tried = replace(source, constants=constants)
        solutions = np.array([tried.search(detection) for detection in detections])
        right = np.nansum(part_hits(solutions, np.array(truth)[:, None]), axis=-1)
        by_round = right.reshape(len(truth), -1, LABELLINGS).max(axis=-1)
        return by_round.max(axis=1).mean() + by_round.mean() / 2

    best = source.constants
    for name, values in GRID.items():
        best = max([best, *(best._replace(**{name: value}) for value in values)], key=score)
    return replace(source, constants=best)


def fit_label_offsets(
    source: PaperCandidates, found: Sequence[tuple[Detection, np.ndarray]]
) -> PaperCandidates:
    """`source` with the median step from each end of the nearest candidate to its label.

    Left and right legs share theirs, and a part that is never labelled has none.
    """
    steps = []
    for detection, truth in found:
        solutions = source.search(detection)
        nearest = solutions[[np.nansum(np.linalg.norm(solutions - truth, axis=-1), axis=(1, 2)).argmin()]]
        [step] = (truth - nearest) / offset_units_px(detection, nearest)
        steps += [step, step[MIRRORED_PARTS]]
    return replace(source, label_offsets=np.ma.median(np.ma.masked_invalid(steps), axis=0).filled(0))
