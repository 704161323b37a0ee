"""Train a detector on annotated frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame
from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.detector import Ranker, SegmentDetector
from mmrgbtdog.depth.ssvm.larank import Pattern, held_out_loss, train_larank
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates
from mmrgbtdog.depth.ssvm.skeleton_candidates import SkeletonCandidates
from mmrgbtdog.errors import InputError
from mmrgbtdog.metrics.pcp import PCP_THRESHOLD, part_errors, pcp_loss
from mmrgbtdog.train.kennel.cascade import CascadeSettings, lift, train_cascades
from mmrgbtdog.train.kennel.heuristic_search import fit_label_offsets, search_constants

MIN_FRAMES = 8
_SPREAD_GRIDS = {"skeleton": (0.5,), "paper": (1.0, 2.0, 4.0)}


@dataclass(frozen=True)
class TrainingSettings:
    """`candidates` is `skeleton` for ours and `paper` for the paper's heuristic and features.

    With the paper's, `annotation_is_truth` makes the annotation the true output, as the paper does.
    Otherwise, and always with ours, the best candidate is. `label_offsets` moves the paper's candidates
    by their median distance from the labels, which the paper does not do.
    Features are scaled so that their variances sum to `feature_spread`; the kernel's width is then 1.
    None is 0.5 with our candidates; with the paper's it is searched for, together with C.
    Each SSVM learns from at most `max_patterns` choices, which bounds its memory and its run time.
    """

    candidates: Literal["skeleton", "paper"] = "skeleton"
    annotation_is_truth: bool = True
    c_grid: Sequence[float] = (1.0, 4.0, 16.0)
    feature_spread: float | None = None
    max_patterns: int = 1500
    cascade: CascadeSettings = field(default_factory=CascadeSettings)
    seed: int = 0
    label_offsets: bool = True


def train_detector(frames: Sequence[AnnotatedFrame], settings: TrainingSettings) -> SegmentDetector:
    """Give `frames` in the order of their recordings: neighbours in time are held out together."""
    found = [(frame.detection, frame.truth) for frame in frames if frame.detection]
    if len(found) < MIN_FRAMES:
        raise InputError(
            f"A dog was found in {len(found)} of {len(frames)} annotated frames; "
            f"training needs {MIN_FRAMES}. Check the overlay of `mmrgbtdog kennel`, and annotate more frames."
        )
    if settings.candidates == "paper":
        return train_paper_detector(search_constants(found), found, settings)
    if settings.candidates != "skeleton":
        raise InputError(f"No candidates are called {settings.candidates!r}. Use skeleton or paper.")
    source, patterns = _skeleton_patterns(found, settings)
    return SegmentDetector(source, {name: train_ranker(some, settings) for name, some in patterns.items()})


def train_paper_detector(
    source: PaperCandidates, found: Sequence[tuple[Detection, np.ndarray]], settings: TrainingSettings
) -> SegmentDetector:
    """The one SSVM that chooses among `source`'s candidates, from detections and their (7, 2, 2) truth."""
    if settings.label_offsets:
        source = fit_label_offsets(source, found)
    made = (
        _annotation_pattern(source, detection, truth)
        if settings.annotation_is_truth
        else choice_pattern(source.propose(detection).bodies, truth)
        for detection, truth in found
    )
    patterns = list(filter(None, made))
    return SegmentDetector(source, {WHOLE_BODY: train_ranker(patterns, settings)} if patterns else {})


def _annotation_pattern(source: PaperCandidates, detection: Detection, truth: np.ndarray) -> Pattern | None:
    """The true output is the annotation, moved towards the best candidate as far as its loss stays 0.

    Left as drawn, it lies off the ridges that all candidates follow, and the SSVM would learn to tell
    annotations from candidates, not right from wrong. Hidden parts are the best candidate's.
    """
    bodies = source.propose(detection).bodies
    best = bodies.segments[best_option(bodies, truth)]
    tolerances = PCP_THRESHOLD * np.linalg.norm(np.diff(truth, axis=1), axis=-1, keepdims=True)
    misses = np.linalg.norm(truth - best, axis=-1, keepdims=True)
    whole = best + np.nan_to_num((truth - best) * np.maximum(1 - tolerances / (misses + 1e-9), 0))
    losses = pcp_loss(bodies.segments, truth)
    if not (wrong := losses > 0).any():
        return None
    features = np.vstack([source.features(detection, whole[None]), bodies.features[wrong]])
    return Pattern(features, np.append(0, losses[wrong]), 0)


def _skeleton_patterns(
    found: Sequence[tuple[Detection, np.ndarray]], settings: TrainingSettings
) -> tuple[SkeletonCandidates, dict[str, list[Pattern]]]:
    folds = np.arange(len(found)) * settings.cascade.folds // len(found)
    examples = [lift(detection.blob, truth) for detection, truth in found]
    *held_out, source = map(
        SkeletonCandidates, train_cascades(examples, folds, settings.cascade, settings.seed)
    )
    patterns = defaultdict(list)
    for (detection, truth), fold in zip(found, folds, strict=True):
        candidates = held_out[fold].propose(detection)
        for choice in candidates.bodies, *candidates.part_choices(best_option(candidates.bodies, truth)):
            if pattern := choice_pattern(choice, truth):
                patterns[choice.ranker].append(pattern)
    return source, patterns


def best_option(choice: Choice, truth: np.ndarray) -> int:
    """The option with the most correct parts; of several, the closest."""
    errors = np.nan_to_num(part_errors(choice.segments, truth[list(choice.parts)]), posinf=9)
    return int(np.argmin(np.sum(errors > PCP_THRESHOLD, axis=1) + np.minimum(errors, 2).sum(axis=1) / 15))


def choice_pattern(choice: Choice, truth: np.ndarray) -> Pattern | None:
    """The best option is the true output, against those with a higher loss; None if there are none."""
    losses = pcp_loss(choice.segments, truth[list(choice.parts)])
    best = best_option(choice, truth)
    kept = [best, *np.flatnonzero(losses > losses[best])]
    return Pattern(choice.features[kept], losses[kept] - losses[best], 0) if len(kept) > 1 else None


def train_ranker(patterns: Sequence[Pattern], settings: TrainingSettings) -> Ranker:
    """Search for the features' scale and for C, and run LaRank."""
    picks = np.unique(np.linspace(0, len(patterns) - 1, settings.max_patterns).astype(int))
    features = np.vstack([pattern.features for pattern in patterns])
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-3
    spreads = [settings.feature_spread] if settings.feature_spread else _SPREAD_GRIDS[settings.candidates]
    scales = [np.sqrt(spread / len(mean)) / deviation for spread in spreads]

    def scaled(scale: np.ndarray) -> list[Pattern]:
        return [patterns[i]._replace(features=(patterns[i].features - mean) * scale) for i in picks]

    grid = list(product(scales, settings.c_grid))
    losses = [held_out_loss(scaled(scale), c) for scale, c in grid] if len(grid) > 1 else [0.0]
    scale, c = grid[np.argmin(losses)]
    return Ranker(mean, scale, train_larank(scaled(scale), c, seed=settings.seed).discriminant)
