"""The paper's tables as Markdown, with our models beside its own."""

import csv
from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import COARSE_PARTS
from mmrgbtdog.evaluate.rgbt_dog.scoring import DogScores, part_ious
from mmrgbtdog.metrics.bootstrap import each_with_interval, with_interval
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, pck_by_dog

ByModel = Mapping[str, DogScores]
_PAPER_MODELS = ("Synth", "PGT", "Mixed")
_JOINTS = len(schema.JOINTS)
_TEST_DOGS = "test dogs"


def _paper(table: str) -> dict[str, list[str]]:
    with Path(__file__).with_name("paper_figures.csv").open(encoding="utf-8") as file:
        return {r["row"]: [r[m] for m in _PAPER_MODELS] for r in csv.DictReader(file) if r["table"] == table}


def _mean(values: np.ndarray) -> str:
    return f"{np.nanmean(values):.1f}" if np.isfinite(values).any() else "-"


def _mean_iou(overlaps: np.ndarray) -> float:
    return float(_part_ious(overlaps)[-1])


def _joint_pcks(hits: np.ndarray) -> np.ndarray:
    """Each joint's PCK, and then their mean."""
    labelled = np.isfinite(hits[:, :_JOINTS]).sum(0)
    return _and_mean(100 * np.nansum(hits[:, :_JOINTS], 0) / np.where(labelled, labelled, np.nan))


def _part_ious(overlaps: np.ndarray) -> np.ndarray:
    """Each part's IoU, and then their mean."""
    return _and_mean(part_ious(overlaps))


def _and_mean(figures: np.ndarray) -> np.ndarray:
    return np.append(figures, np.nanmean(figures) if np.isfinite(figures).any() else np.nan)


def _silhouette_iou(scores: DogScores) -> str:
    return with_interval(100 * scores.silhouette_iou[np.isfinite(scores.silhouette_iou)])


def _mean_pck(scores: DogScores) -> str:
    return with_interval(scores.hits, lambda hits: _joint_pcks(hits)[-1])


def _exchanged(scores: DogScores) -> str:
    return with_interval(pck_by_dog(scores.legs_exchanged))


def summary(people: ByModel, pgt: ByModel, renders: ByModel, pascal: ByModel) -> str:
    """The headline figures, with 95% intervals over dogs."""
    usual, coarse = np.isin(schema.KEYPOINTS, PCK_KEYPOINTS), slice(1, len(COARSE_PARTS))
    rows: list[tuple[str, ByModel, Callable[[DogScores], str]]] = [
        ("PCK, people's labels", people, lambda s: with_interval(pck_by_dog(s.hits[:, usual]))),
        ("Silhouette IoU", people, _silhouette_iou),
        ("Leg pairs exchanged, people's labels", people, _exchanged),
        ("PCK over 43 joints, PGT", pgt, _mean_pck),
        ("Part mIoU, PGT", pgt, lambda s: with_interval(s.overlaps, _mean_iou)),
        ("Unknown share of PGT", pgt, lambda s: _mean(100 * s.unknown_share)),
        ("Four-part mIoU, PASCAL-Part", pascal, lambda s: with_interval(s.overlaps[..., coarse], _mean_iou)),
        (
            f"IoU of {', '.join(COARSE_PARTS[1:])}",
            pascal,
            lambda s: ", ".join(f"{iou:.0f}" for iou in part_ious(s.overlaps)[coarse]),
        ),
        ("PCK over 43 joints, synthetic", renders, _mean_pck),
        ("Part mIoU, synthetic", renders, lambda s: with_interval(s.overlaps, _mean_iou)),
        ("Leg pairs exchanged, synthetic", renders, _exchanged),
    ]
    cells = ([title, *map(cell, scores.values())] for title, scores, cell in rows)
    return markdown_table(["percent", *people], (row for row in cells if set(row[1:]) - {"-"}))


def joint_table(pgt: ByModel) -> str:
    """The paper's Table 1."""
    return _beside_paper("PCK", {name: each_with_interval(s.hits, _joint_pcks) for name, s in pgt.items()})


def part_table(pgt: ByModel) -> str:
    """The paper's Table 2."""
    return _beside_paper("IoU", {name: each_with_interval(s.overlaps, _part_ious) for name, s in pgt.items()})


def _beside_paper(table: str, ours: Mapping[str, list[str]]) -> str:
    rows = (
        [name, *mine, *theirs]
        for (name, theirs), *mine in zip(_paper(table).items(), *ours.values(), strict=True)
    )
    return markdown_table([table, *ours, *(f"paper: {name}" for name in _PAPER_MODELS)], rows)


def difference_table(pgt: ByModel) -> str:
    """Each model less each before it, in the means of Tables 1 and 2. Both are resampled on the same dogs."""

    def gain(later: np.ndarray, earlier: np.ndarray, figures: Callable[[np.ndarray], np.ndarray]) -> str:
        pairs = np.stack([later, earlier], 1)
        return with_interval(pairs, lambda both: figures(both[:, 0])[-1] - figures(both[:, 1])[-1], "+.1f")

    rows = (
        [
            f"{name} - {other}",
            gain(later.hits, earlier.hits, _joint_pcks),
            gain(later.overlaps, earlier.overlaps, _part_ious),
            *(_published_gain(table, name, other) for table in ("PCK", "IoU")),
        ]
        for (other, earlier), (name, later) in combinations(pgt.items(), 2)
    )
    return markdown_table(["difference", "mean PCK", "mean IoU", "paper: PCK", "paper: IoU"], rows)


def _published_gain(table: str, name: str, other: str) -> str:
    means = dict(zip(_PAPER_MODELS, map(float, _paper(table)["mean"]), strict=True))
    return f"{means[name] - means[other]:+.2f}" if {name, other} <= means.keys() else "-"


def species_table(by_species: Mapping[str, ByModel], dogs: ByModel) -> str:
    """The paper's Table 3: mean error in pixels of a 256-pixel crop, over the joints that those animals have.

    Its last row is the test `dogs`, on the same joints.
    """
    errors = {species: [scores[model].errors_px for model in dogs] for species, scores in by_species.items()}
    errors["all"] = [np.concatenate(by_model) for by_model in zip(*errors.values(), strict=True)]
    shared = np.flatnonzero(np.isfinite(errors["all"][0][:, :_JOINTS]).any(0))
    published = {species: row[-1] for species, row in _paper("error").items()}
    published[_TEST_DOGS] = published.pop("dog")
    errors[_TEST_DOGS] = [scores.errors_px for scores in dogs.values()]
    rows = []
    for species, by_model in errors.items():
        labelled = [each[:, shared][np.isfinite(each[:, shared]).any(1)] for each in by_model]
        cells = (with_interval(each, np.nanmean) for each in labelled)
        rows.append([species, str(len(labelled[0])), *cells, published.get(species.lower(), "-")])
    return markdown_table(["species", "animals", *dogs, "paper: Mixed"], rows)
