"""Running models on each of the paper's test sets, and printing its tables."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.rgbt_dog import tables
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import TO_COARSE
from mmrgbtdog.evaluate.rgbt_dog.scoring import Case, pascal_part_cases, photo_cases, render_cases, score
from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.files import read_json, reading
from mmrgbtdog.predict.network import DogNetwork


def print_tables(
    models: Sequence[str],
    photos: Path,
    labels: Path,
    pgt: Path,
    pascal_part: Path | None,
    ap10k: tuple[Path, Path] | None,
    animal_pose: tuple[Path, Path] | None,
    renders: int,
    backgrounds: Path | None,
) -> None:
    """Each of `models` is `NAME=CHECKPOINT`. `ap10k` and `animal_pose` are each labels and their photos."""
    if pascal_part and not any(pascal_part.glob("*.mat")):
        raise InputError(f"{pascal_part}: no .mat files in it. Give the folder of PASCAL-Part's masks.")
    formats = ((read_coco, ap10k), (read_animal_pose, animal_pose))
    species_sets = [_by_species(read, *files) for read, files in formats if files]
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
        *([tables.difference_table(pseudo)] if len(networks) > 1 else []),
        sep="\n\n",
    )
    for animals in species_sets:
        by_species = {species: score_all(partial(photo_cases, some)) for species, some in animals.items()}
        print("\n" + tables.species_table(by_species, people))


def _by_species(
    read: Callable[[Path, Path, list[str]], list[LabelledDog]], labels: Path, photos: Path
) -> dict[str, list[LabelledDog]]:
    with reading(labels, "a file of keypoints with categories"):
        content = read_json(labels)
        present = {animal["category_id"] for animal in content["annotations"]}
        names = [kind["name"] for kind in content["categories"] if kind["id"] in present]
    if not names:
        raise InputError(f"{labels}: it labels no animal. Check the file.")
    return {name: read(labels, photos, [name]) for name in names}
