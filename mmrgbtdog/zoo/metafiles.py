"""Keeping the metafiles that `model-index.yml` lists true to the shipped weights."""

from pathlib import Path

import yaml

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.json_object import read_json_object
from mmrgbtdog.zoo import SCHEME, name_of

# The metafiles' names for what `tools/test.py` reports, which is read in lower case.
_METRICS = {
    "dog/pck": "PCK",
    "box/pck@0.05": "PCK@0.05",
    "box/posture": "Posture accuracy",
    "dog/silhouette_iou": "Silhouette IoU",
    "dog/part_miou": "Part mIoU",
    "coco/ap": "AP",
    "kennel/pcp": "PCP",
}


def read_figures(path: Path) -> dict[str, float]:
    """The headline figures in a file from `tools/test.py --out`."""
    remedy = "Write it with tools/test.py --out."
    found = read_json_object(path, remedy)
    figures = {name: found[key] for key, name in _METRICS.items() if isinstance(found.get(key), float)}
    if not figures:
        raise InputError(f"{path}: it holds none of {', '.join(_METRICS)}. {remedy}")
    return {name: round(value, 3 if name == "AP" else 1) for name, value in figures.items()}


def record_weights(weights: Path, figures: dict[str, float] | None) -> list[Path]:
    """Point the entry of the model in a checkout's `weights` file at it, and list the metafiles changed.

    Figures belong to the weights that they were measured on, so new weights without `figures` have none.
    """
    checkout, changed = weights.resolve().parents[2], []
    for listed in yaml.safe_load((checkout / "model-index.yml").read_bytes())["Import"]:
        metafile = yaml.safe_load((checkout / listed).read_bytes())
        for entry in metafile["Models"]:
            if entry["Name"] != name_of(weights):
                continue
            if figures or entry["Weights"] != SCHEME + weights.name:
                entry["Results"][0]["Metrics"] = figures or {}
            entry["Weights"] = SCHEME + weights.name
            entry["Metadata"]["File Size"] = weights.stat().st_size
            with atomic_path(checkout / listed) as partial:
                partial.write_text(yaml.safe_dump(metafile, sort_keys=False, width=110), encoding="utf-8")
            changed.append(checkout / listed)
    return changed
