"""Running models on each of the paper's test sets, and printing its tables."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.rgbt_dog import tables
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import TO_COARSE
from mmrgbtdog.evaluate.rgbt_dog.scoring import Case, pascal_part_cases, photo_cases, render_cases, score
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.files import read_json
from mmrgbtdog.predict.network import DogNetwork


def print_tables(
    models: Sequence[str],
    photos: Path,
    labels: Path,
    pgt: Path,
    pascal_part: Path | None,
    ap10k: tuple[Path, Path] | None,
    renders: int,
    backgrounds: Path | None,
) -> None:
    """Each of `models` is `NAME=CHECKPOINT`. `ap10k` is its labels and its photos."""
    if pascal_part and not any(pascal_part.glob("*.mat")):
        raise InputError(f"{pascal_part}: no .mat files in it. Give the folder of PASCAL-Part's masks.")
    named = (model.rpartition("=") for model in models)
    networks = {name or path: DogNetwork(path) for name, _, path in named}

    def score_all(cases: Callable[[], Iterable[Case]], relabel: np.ndarray | None = None) -> tables.ByModel:
        return {name: score(network, cases(), relabel) for name, network in networks.items()}

    labelled, fitted = read_labels(labels, photos), read_labels(pgt, photos)
    people, pseudo = score_all(lambda: photo_cases(labelled)), score_all(lambda: photo_cases(fitted))
    rendered = score_all(lambda: render_cases(renders, backgrounds)) if renders else {}
    pascal = score_all(lambda: pascal_part_cases(pascal_part), TO_COARSE) if pascal_part else {}
    print(f"Ours: {len(labelled)} dogs of {labels.name}. The paper's figures are on its own test data.")
    print(
        tables.summary(people, pseudo, rendered, pascal),
        tables.joint_table(pseudo),
        tables.part_table(pseudo),
        sep="\n\n",
    )
    if ap10k:
        content = read_json(ap10k[0])
        present = {animal["category_id"] for animal in content["annotations"]}
        by_species = {
            kind["name"]: score_all(partial(photo_cases, read_coco(*ap10k, [kind["name"]])))
            for kind in content["categories"]
            if kind["id"] in present
        }
        print("\n" + tables.species_table(by_species))
