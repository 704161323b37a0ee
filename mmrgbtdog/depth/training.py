"""Train a detector on annotated frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame
from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY, CandidateSource, Choice
from mmrgbtdog.depth.ssvm.detector import Detector, Ranker
from mmrgbtdog.depth.ssvm.larank import Pattern, search_c, train_larank
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates, paper_features
from mmrgbtdog.depth.ssvm.skeleton_candidates import SkeletonCandidates
from mmrgbtdog.errors import InputError
from mmrgbtdog.metrics.pcp import PCP_THRESHOLD, part_errors, pcp_loss
from mmrgbtdog.train.kennel.cascade import CascadeSettings, lift, train_cascades

MIN_FRAMES = 8


@dataclass(frozen=True)
class TrainingSettings:
    """`candidates` is `skeleton` for ours and `paper` for the paper's heuristic and features.

    With the paper's, `annotation_is_truth` makes the annotation the true output, as the paper does.
    Otherwise, and always with ours, the best candidate is.
    Features are scaled so that their variances sum to `feature_spread`; the kernel's width is then 1.
    Each SSVM learns from at most `max_patterns` choices, which bounds its memory and its run time.
    """

    candidates: Literal["skeleton", "paper"] = "skeleton"
    annotation_is_truth: bool = True
    c_grid: Sequence[float] = (1.0, 4.0, 16.0)
    feature_spread: float = 0.5
    max_patterns: int = 1500
    cascade: CascadeSettings = field(default_factory=CascadeSettings)
    seed: int = 0


def train_detector(frames: Sequence[AnnotatedFrame], settings: TrainingSettings) -> Detector:
    """Give `frames` in the order of their recordings: neighbours in time are held out together."""
    found = [(frame.detection, frame.truth) for frame in frames if frame.detection]
    if len(found) < MIN_FRAMES:
        raise InputError(
            f"A dog was found in {len(found)} of {len(frames)} annotated frames; "
            f"training needs {MIN_FRAMES}. Check the overlay of `mmrgbtdog kennel`, and annotate more frames."
        )
    source: CandidateSource
    if settings.candidates == "paper":
        source = PaperCandidates()
        made = (
            _annotation_pattern(source, detection, truth)
            if settings.annotation_is_truth
            else choice_pattern(source.propose(detection).bodies, truth)
            for detection, truth in found
        )
        patterns = {WHOLE_BODY: list(filter(None, made))}
    elif settings.candidates == "skeleton":
        source, patterns = _skeleton_patterns(found, settings)
    else:
        raise InputError(f"No candidates are called {settings.candidates!r}. Use skeleton or paper.")
    return Detector(source, {name: train_ranker(some, settings) for name, some in patterns.items() if some})


def _annotation_pattern(source: PaperCandidates, detection: Detection, truth: np.ndarray) -> Pattern:
    """The annotation is the true output. It borrows its hidden parts from the best candidate."""
    bodies = source.propose(detection).bodies
    losses = pcp_loss(bodies.segments, truth)
    whole = np.where(np.isnan(truth), bodies.segments[losses.argmin()], truth)
    return Pattern(
        np.vstack([paper_features(detection, whole[None]), bodies.features]), np.append(0, losses), 0
    )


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
    """Scale the features, search for C, and run LaRank."""
    picks = np.unique(np.linspace(0, len(patterns) - 1, settings.max_patterns).astype(int))
    features = np.vstack([pattern.features for pattern in patterns])
    mean = features.mean(axis=0)
    scale = np.sqrt(settings.feature_spread / features.shape[1]) / (features.std(axis=0) + 1e-3)
    scaled = [patterns[i]._replace(features=(patterns[i].features - mean) * scale) for i in picks]
    solver = train_larank(scaled, search_c(scaled, settings.c_grid), seed=settings.seed)
    return Ranker(mean, scale, solver.discriminant)
