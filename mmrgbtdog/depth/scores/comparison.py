"""Results of `mmrgbtdog kennel` against labelled recordings, beside SSVM detectors on the same frames."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmrgbtdog.depth.annotated import LABELS_NAME, labelled_folders, read_annotated, recording_in
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.depth.night import analyse_night
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.scoring import BLOCK_S, PartScores
from mmrgbtdog.evaluate.kennel.tables import cell, table
from mmrgbtdog.io.segments import SEGMENT_PARTS, read_segments
from mmrgbtdog.metrics.bootstrap import interval
from mmrgbtdog.metrics.pcp import part_hits

_TAGS = ("recording", "view", "posture")


@dataclass(frozen=True, eq=False)
class Paired:
    """Every labelled frame: (N, 7, 2, 2) segments, true and found, the status given, and the labels' tags."""

    truth: np.ndarray
    found: np.ndarray
    statuses: np.ndarray
    blocks: np.ndarray
    tags: Sequence[Mapping[str, object]]

    @classmethod
    def read(cls, results: Mapping[Path, Path]) -> "Paired":
        """`results` gives the folder of results for each folder that holds a `labels.csv`."""
        rows = []
        for folder, result in results.items():
            found = {row.frame: row for row in read_segments(result / "segments.csv")}
            for label in read_segments(folder / LABELS_NAME):
                if not (own := found.get(label.frame)):
                    raise InputError(
                        f"{result} lacks frame {label.frame} of {folder}. Run kennel on it again."
                    )
                tags = {**label.tags, "recording": folder.name, "place": (folder, label.frame)}
                rows.append(
                    (
                        label.segments,
                        own.segments,
                        own.tags.get("status", ""),
                        f"{folder} {own.time_s // BLOCK_S}",
                        tags,
                    )
                )
        truth, segments, statuses, blocks, tagged = zip(*rows, strict=True)
        return cls(np.array(truth), np.array(segments), np.array(statuses), np.array(blocks), tagged)

    def scores(self, hits: np.ndarray) -> PartScores:
        return PartScores(hits, self.blocks, self.tags)


def _by_group(scores: PartScores) -> dict[str, str]:
    cells = {"all": cell(scores)}
    for tag in _TAGS:
        cells |= {f"{tag}: {value}": cell(scores, frames) for value, frames in scores.groups(tag).items()}
    return cells | {name: cell(scores, parts=slice(i, i + 1)) for i, name in enumerate(SEGMENT_PARTS)}


def error_ratio(scores: PartScores, rival: PartScores) -> tuple[float, float, float]:
    """Wrong parts over the rival's on the same frames, and the ratio's 95% interval over blocks."""
    blocks = np.unique(scores.blocks, return_inverse=True)[1]
    errors = np.column_stack([np.bincount(blocks, (one.hits == 0).sum(axis=1)) for one in (scores, rival)])

    def ratio(rows: np.ndarray) -> float:
        return float(rows[:, 0].sum() / max(rows[:, 1].sum(), 1))

    return ratio(errors), *interval(errors, ratio)


def _other_measures(paired: Paired) -> dict[str, str]:
    def share(holds: np.ndarray, among: np.ndarray) -> str:
        hits = np.where(among, holds, np.nan).reshape(len(among), -1)
        return f"{cell(paired.scores(hits))}, n = {among.sum()}"

    visible, given = np.isfinite(paired.truth[..., 0, 0]), np.isfinite(paired.found[..., 0, 0])
    visitors = np.array([tags.get("visitor", "") for tags in paired.tags])
    alone, found = visitors == "", given.any(axis=1)
    both = (visible[:, 0] & found)[:, None]
    return {
        "a dog found, where its torso is in view": share(found, visible[:, 0]),
        "a dog found, where no part is in view": share(found, ~visible.any(axis=1) & alone),
        "a dog found, where there is a person and no dog": share(
            found, ~visible.any(axis=1) & (visitors == "person")
        ),
        **{
            f"{kind} flagged": share(paired.statuses == kind, visitors == kind)
            for kind in ("person", "second_dog")
        },
        "a visitor flagged, where there is none": share(
            np.isin(paired.statuses, ("person", "second_dog")), alone
        ),
        "hidden parts left empty": share(~given, ~visible & both),
        "visible parts left empty": share(~given, visible & both),
    }


def compare(
    results: Mapping[Path, Path], rivals: Mapping[str, SegmentDetector], every: int = 10
) -> Iterator[str]:
    """Markdown tables. The `rivals` are run on one labelled frame in `every`."""
    paired = Paired.read(results)
    scores = paired.scores(part_hits(paired.found, paired.truth))
    yield table(f"PCP on {len(paired.tags)} frames", {"results": _by_group(scores)})
    yield table("Presence, visitors and hidden parts", {"%": _other_measures(paired)})
    if not rivals:
        return
    rows = {tags["place"]: row for row, tags in enumerate(paired.tags)}
    hits = {name: np.full_like(scores.hits, np.nan) for name in rivals}
    for folder in results:
        for frame in read_annotated(folder, every=every):
            for name, detector in rivals.items():
                hits[name][rows[folder, frame.number]] = part_hits(
                    detector.detect(frame.detection), frame.truth
                )
    shared = np.isfinite(next(iter(hits.values())))
    same = replace(scores, hits=np.where(shared, scores.hits, np.nan))
    columns = {"results": _by_group(same)}
    for name, rival in hits.items():
        ratio = "{:.2f} ({:.2f}-{:.2f})".format(*error_ratio(same, paired.scores(rival)))
        columns[name] = _by_group(paired.scores(rival)) | {"the results' errors over these": ratio}
    yield table(f"PCP on the same {shared.any(axis=1).sum()} frames", columns)


def run_and_compare(
    recordings: Path, out: Path, model: str, against: Sequence[str], every: int
) -> Iterator[str]:
    """`compare`, after running `model` on each labelled recording that has no results in `out` yet."""
    rivals = {name: load_detector(name) for name in against}
    results = {one: out / one.relative_to(recordings) for one in labelled_folders(recordings)}
    for folder, result in results.items():
        if not (result / "summary.json").exists():
            analyse_night([recording_in(folder)], result, model, overlay=False)
    return compare(results, rivals, every)
