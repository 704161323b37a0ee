"""The kennel paper's tables, as Markdown, from trials that have a `split` column."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import process_time

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame, choose_frames, read_annotated
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates
from mmrgbtdog.depth.training import TrainingSettings, train_detector
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.oracles import oracle_hits
from mmrgbtdog.evaluate.kennel.scoring import PartScores, baseline_hits
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.metrics.pcp import GRADES, PAWS, UPPER_BODY, grades, part_hits, pcp

TRAINING_SIZES = (67, 128, 228, 385)
METHODS = {
    "skeleton": TrainingSettings(),
    "paper": TrainingSettings("paper"),
    "paper-best": TrainingSettings("paper", annotation_is_truth=False),
}
SIDE_ON = "side view, standing or walking"
# The paper's figures for its three real trials, by the row of ours that they stand beside.
PUBLISHED = {
    "all parts, 67 frames": "55.9, 49.4, 52.2",
    "all parts, 128 frames": "64.1, 52.7, 68.3",
    "all parts, 228 frames": "67.7, 58.4, 77.5",
    "all parts, 385 frames": "70.3, 67.4, 78.2",
    "upper body, 385 frames": "82.6, 78.4, 87.3",
    "paws, 385 frames": "65.6, 63.7, 74.5",
    "frames with a correct candidate": "97.7 over all",
    "frames with one at most two parts wrong": "100 over all",
    "SSVM, frames correct": "74.5, 70.5, 88.1",
    "SSVM, frames partly correct": "20.4, 28.5, 9.8",
    "SSVM, frames mostly wrong": "5.1, 1.0, 2.1",
}


@dataclass(frozen=True)
class Trial:
    training: Sequence[AnnotatedFrame]
    scored: Sequence[AnnotatedFrame]

    def score(self, detector: SegmentDetector) -> PartScores:
        found = np.array([detector.detect(frame.detection) for frame in self.scored])
        return PartScores.of(part_hits(found, np.array([frame.truth for frame in self.scored])), self.scored)


def cell(scores: PartScores, frames: np.ndarray | slice = slice(None), parts: slice = slice(None)) -> str:
    share, low, high = scores.percent(frames, parts)
    return f"{share:.1f} ({low:.0f}-{high:.0f})"


def _frames_cell(scores: PartScores, holds: np.ndarray) -> str:
    """The percentage of frames for which something holds."""
    return cell(replace(scores, hits=holds[:, None].astype(float)))


def table(title: str, columns: Mapping[str, Mapping[str, str]]) -> str:
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    lines = [[row, *(column.get(row, "") for column in columns.values())] for row in rows]
    return f"{title}\n\n{markdown_table(['', *columns], lines)}\n"


def _beside_published(columns: Mapping[str, Mapping[str, str]]) -> dict[str, Mapping[str, str]]:
    rows = {row for column in columns.values() for row in column}
    return {**columns, "published, real trials": {row: PUBLISHED[row] for row in rows & PUBLISHED.keys()}}


def _side_on(frames: Sequence[Mapping[str, object]]) -> np.ndarray:
    """Which frames, by their tags, show a standing or walking dog from the side, as the heuristic assumes."""
    return np.array(
        [tags.get("view") == "side" and tags.get("posture") in ("stand", "walk") for tags in frames]
    )


def _by_size(scores: Mapping[int, PartScores]) -> dict[str, str]:
    return {
        f"{title}, {size} frames": cell(scores[size], parts=parts)
        for title, parts in (("all parts", slice(None)), ("upper body", UPPER_BODY), ("paws", PAWS))
        for size in scores
    }


def _by_group(scores: PartScores) -> dict[str, str]:
    groups = {SIDE_ON: _side_on(scores.tags)} | {
        f"{tag}: {value}": frames
        for tag in ("view", "posture")
        for value, frames in scores.groups(tag).items()
    }
    return {
        name: f"{cell(scores, frames)}, n = {frames.sum()}" for name, frames in groups.items() if frames.any()
    }


def _by_oracle(
    detector: SegmentDetector, scores: PartScores, trial: Trial, settings: TrainingSettings
) -> dict[str, dict[str, str]]:
    """For the side-on frames and for all, the PCP when each step is given the truth."""
    steps = {"none": scores} | {
        step: replace(scores, hits=hits)
        for step, hits in oracle_hits(detector, trial.training, trial.scored, settings)
    }
    groups = {SIDE_ON: _side_on(scores.tags), "all frames": np.ones(len(scores.tags), bool)}
    return {
        name: {step: cell(one, frames) for step, one in steps.items()}
        for name, frames in groups.items()
        if frames.any()
    }


def _what_learning_adds(detector: SegmentDetector, scores: PartScores, trial: Trial) -> dict[str, str]:
    hits = baseline_hits(detector, trial.scored)
    cells = {f"{name} candidate": cell(replace(scores, hits=hits[name])) for name in ("random", "first")}
    cells |= {"SSVM": cell(scores), "best candidate": cell(replace(scores, hits=hits["best"]))}
    cells["frames with a correct candidate"] = _frames_cell(scores, pcp(hits["best"], axis=1) == 1)
    cells["frames with one at most two parts wrong"] = _frames_cell(
        scores, np.sum(hits["best"] == 0, axis=1) <= 2
    )
    for index, grade in enumerate(GRADES):
        cells[f"SSVM, frames {grade}"] = _frames_cell(scores, grades(scores.hits) == index)
    return cells


def paper_tables(
    trials: Mapping[str, Trial], settings: TrainingSettings, sizes: Sequence[int] = TRAINING_SIZES
) -> Iterator[str]:
    """Each table as soon as it is ready. Cells are percentages with 95% intervals."""
    by_size, by_group, by_source, constants = {}, {}, {}, {}
    by_oracle: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for name, trial in trials.items():
        scores = {}
        for size in sizes:
            started_s = process_time()
            chosen = choose_frames(trial.training, size)
            detector = train_detector(chosen, settings)
            training_s = process_time() - started_s
            scores[size] = trial.score(detector)
        by_size[name] = _by_size(scores) | {f"CPU seconds to train on {size}": f"{training_s:.0f}"}
        by_group[name] = _by_group(scores[size])
        by_source[name] = _what_learning_adds(detector, scores[size], trial)
        if isinstance(detector.source, PaperCandidates):
            constants[name] = {
                key: f"{value:g}" for key, value in detector.source.constants._asdict().items()
            }
            for group, cells in _by_oracle(
                detector, scores[size], replace(trial, training=chosen), settings
            ).items():
                by_oracle[group][name] = cells
    yield table("PCP by training size (Tables I and II)", _beside_published(by_size))
    yield table(f"PCP by view and posture, {size} training frames", by_group)
    yield table(f"Candidates, and grades (Table IV), {size} training frames", _beside_published(by_source))
    for group, columns in by_oracle.items():
        yield table(f"PCP with one step given the truth: {group}", columns)
    if constants:
        yield table(f"The heuristic's constants, as searched on {size} training frames", constants)
    if len(trials) > 1:
        crossed = {}
        for name, trial in trials.items():
            others = [frame for other in trials.values() if other is not trial for frame in other.training]
            crossed[name] = {
                "trained on the other trials": cell(trial.score(train_detector(others, settings)))
            }
        yield table("PCP on a dog, pen and camera never trained on", crossed)


def model_table(trials: Mapping[str, Trial], detector: SegmentDetector) -> str:
    """A trained detector's PCP on each trial."""
    scores = {name: trial.score(detector) for name, trial in trials.items()}
    return table("PCP", {name: {"all": cell(one)} | _by_group(one) for name, one in scores.items()})


def print_tables(root: Path, split: str, sizes: Sequence[int], methods: Sequence[str], model: str) -> None:
    detector, trials = load_detector(model), {}
    for folder in sorted(root.glob("trial*")):
        name = f"{folder.name}, synthetic" if (folder / "scene.json").exists() else folder.name
        training = read_annotated(folder, "train") if methods else []
        trials[name] = Trial(training, read_annotated(folder, split))
    if not trials:
        raise InputError(f"{root} holds no folder whose name starts with trial. See docs/results.md.")
    print(f"Split: {split}. Percentages, with 95% bootstrap intervals over blocks of time.\n")
    for method in methods:
        print(f"## Method: {method}\n")
        for text in paper_tables(trials, METHODS[method], sorted(sizes)):
            print(text, flush=True)
    print(f"## Model: {model}\n\n{model_table(trials, detector)}")
