"""The paper's tables as Markdown, with our models beside its own."""

import csv
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import COARSE_PARTS
from mmrgbtdog.evaluate.rgbt_dog.scoring import DogScores, part_ious
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, pck_by_dog

ByModel = Mapping[str, DogScores]
_PAPER_MODELS = ("Synth", "PGT", "Mixed")
_JOINTS = len(schema.JOINTS)


def _paper(table: str) -> dict[str, list[str]]:
    with Path(__file__).with_name("paper_figures.csv").open(encoding="utf-8") as file:
        return {r["row"]: [r[m] for m in _PAPER_MODELS] for r in csv.DictReader(file) if r["table"] == table}


def _mean(values: np.ndarray) -> str:
    return f"{np.nanmean(values):.1f}" if np.isfinite(values).any() else "-"


def _mean_iou(overlaps: np.ndarray) -> float:
    return float(np.nanmean(part_ious(overlaps)))


def _silhouette_iou(scores: DogScores) -> str:
    return with_interval(100 * scores.silhouette_iou[np.isfinite(scores.silhouette_iou)])


def _exchanged(scores: DogScores) -> str:
    return with_interval(pck_by_dog(scores.legs_exchanged))


def summary(people: ByModel, pgt: ByModel, renders: ByModel, pascal: ByModel) -> str:
    """The headline figures, with 95% intervals over dogs."""
    usual, coarse = np.isin(schema.KEYPOINTS, PCK_KEYPOINTS), slice(1, len(COARSE_PARTS))
    rows: list[tuple[str, ByModel, Callable[[DogScores], str]]] = [
        ("PCK, people's labels", people, lambda s: with_interval(pck_by_dog(s.hits[:, usual]))),
        ("Silhouette IoU, people's labels", people, _silhouette_iou),
        ("Leg pairs exchanged, people's labels", people, _exchanged),
        ("PCK over 43 joints, PGT", pgt, lambda s: with_interval(pck_by_dog(s.hits[:, :_JOINTS]))),
        ("Part mIoU, PGT", pgt, lambda s: with_interval(s.overlaps, _mean_iou)),
        ("Unknown share of PGT", pgt, lambda s: _mean(100 * s.unknown_share)),
        ("Four-part mIoU, PASCAL-Part", pascal, lambda s: with_interval(s.overlaps[..., coarse], _mean_iou)),
        (
            f"IoU of {', '.join(COARSE_PARTS[1:])}",
            pascal,
            lambda s: ", ".join(f"{iou:.0f}" for iou in part_ious(s.overlaps)[coarse]),
        ),
        ("PCK over 43 joints, synthetic", renders, lambda s: with_interval(pck_by_dog(s.hits[:, :_JOINTS]))),
        ("Part mIoU, synthetic", renders, lambda s: with_interval(s.overlaps, _mean_iou)),
        ("Leg pairs exchanged, synthetic", renders, _exchanged),
    ]
    cells = ([title, *map(cell, scores.values())] for title, scores, cell in rows if scores)
    return markdown_table(["percent", *people], cells)


def joint_table(pgt: ByModel) -> str:
    """The paper's Table 1."""
    return _beside_paper("PCK", {name: 100 * scores.hits[:, :_JOINTS] for name, scores in pgt.items()})


def part_table(pgt: ByModel) -> str:
    """The paper's Table 2."""
    return _beside_paper("IoU", {name: part_ious(scores.overlaps)[None] for name, scores in pgt.items()})


def _beside_paper(table: str, ours: Mapping[str, np.ndarray]) -> str:
    columns = [
        [*map(_mean, v.T), _mean(np.ma.masked_invalid(v).mean(0).filled(np.nan))] for v in ours.values()
    ]
    rows = (
        [name, *mine, *theirs] for (name, theirs), *mine in zip(_paper(table).items(), *columns, strict=True)
    )
    return markdown_table([table, *ours, *(f"paper: {name}" for name in _PAPER_MODELS)], rows)


def species_table(by_species: Mapping[str, ByModel]) -> str:
    """The paper's Table 3: mean error in pixels of a 256-pixel crop."""
    paper, models = _paper("error"), list(next(iter(by_species.values())))
    errors = {
        species: [scores[model].errors_px for model in models] for species, scores in by_species.items()
    }
    errors["all"] = [np.concatenate(by_model) for by_model in zip(*errors.values(), strict=True)]
    rows = (
        [species, str(len(by_model[0])), *map(_mean, by_model), paper.get(species.lower(), ["-"])[-1]]
        for species, by_model in errors.items()
    )
    return markdown_table(["species", "animals", *models, "paper: Mixed"], rows)
