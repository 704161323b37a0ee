"""The kennel paper's tables, as Markdown, from trials that have a `split` column."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import process_time

import numpy as np

from mmrgbtdog.depth.annotated import AnnotatedFrame, choose_frames, read_annotated
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.depth.ssvm.detector import Detector
from mmrgbtdog.depth.training import TrainingSettings, train_detector
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.scoring import PartScores, baseline_hits
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.metrics.pcp import GRADES, PAWS, UPPER_BODY, grades, part_hits, pcp

TRAINING_SIZES = (67, 128, 228, 385)
METHODS = {
    "skeleton": TrainingSettings(),
    "paper": TrainingSettings("paper"),
    "paper-best": TrainingSettings("paper", annotation_is_truth=False),
}


@dataclass(frozen=True)
class Trial:
    training: Sequence[AnnotatedFrame]
    scored: Sequence[AnnotatedFrame]

    def score(self, detector: Detector) -> PartScores:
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


def _by_size(scores: Mapping[int, PartScores]) -> dict[str, str]:
    return {
        f"{title}, {size} frames": cell(scores[size], parts=parts)
        for title, parts in (("all parts", slice(None)), ("upper body", UPPER_BODY), ("paws", PAWS))
        for size in scores
    }


def _by_group(scores: PartScores) -> dict[str, str]:
    return {
        f"{tag}: {value}": f"{cell(scores, frames)}, n = {frames.sum()}"
        for tag in ("view", "posture")
        for value, frames in scores.groups(tag).items()
    }


def _what_learning_adds(detector: Detector, scores: PartScores, trial: Trial) -> dict[str, str]:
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
    by_size, by_group, by_source = {}, {}, {}
    for name, trial in trials.items():
        scores = {}
        for size in sizes:
            started_s = process_time()
            detector = train_detector(choose_frames(trial.training, size), settings)
            training_s = process_time() - started_s
            scores[size] = trial.score(detector)
        by_size[name] = _by_size(scores) | {f"CPU seconds to train on {size}": f"{training_s:.0f}"}
        by_group[name] = _by_group(scores[size])
        by_source[name] = _what_learning_adds(detector, scores[size], trial)
    yield table("PCP by training size (Tables I and II)", by_size)
    yield table(f"PCP by view and posture, {size} training frames", by_group)
    yield table(f"Candidates, and grades (Table IV), {size} training frames", by_source)
    if len(trials) > 1:
        crossed = {}
        for name, trial in trials.items():
            others = [frame for other in trials.values() if other is not trial for frame in other.training]
            crossed[name] = {
                "trained on the other trials": cell(trial.score(train_detector(others, settings)))
            }
        yield table("PCP on a dog, pen and camera never trained on", crossed)


def model_table(trials: Mapping[str, Trial], detector: Detector) -> str:
    """A trained detector's PCP on each trial."""
    scores = {name: trial.score(detector) for name, trial in trials.items()}
    return table("PCP", {name: {"all": cell(one)} | _by_group(one) for name, one in scores.items()})


def print_tables(root: Path, split: str, sizes: Sequence[int], methods: Sequence[str], model: str) -> None:
    detector, trials = load_detector(model), {}
    for folder in sorted(root.glob("trial*")):
        name = f"{folder.name}, simulated" if (folder / "scene.json").exists() else folder.name
        training = read_annotated(folder, "train") if methods else []
        trials[name] = Trial(training, read_annotated(folder, split))
    if not trials:
        raise InputError(f"{root} holds no folder whose name starts with trial. See docs/kennel-training.md.")
    print(f"Split: {split}. Percentages, with 95% bootstrap intervals over blocks of time.\n")
    for method in methods:
        print(f"## Method: {method}\n")
        for text in paper_tables(trials, METHODS[method], sorted(sizes)):
            print(text, flush=True)
    print(f"## Model: {model}\n\n{model_table(trials, detector)}")
