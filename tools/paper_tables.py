"""Print the RGBT-Dog paper's tables for our models, beside the paper's own figures."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError
from mmrgbtdog.experiments import tables
from mmrgbtdog.experiments.pascal_part import TO_COARSE
from mmrgbtdog.experiments.scoring import Case, pascal_part_cases, photo_cases, render_cases, score
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.files import read_json
from mmrgbtdog.predict.network import DogNetwork


def parse_arguments() -> argparse.Namespace:
    sample = Path("data/stanfordextra-sample")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="NAME=CHECKPOINT")
    parser.add_argument("--photos", type=Path, default=sample / "sample_imgs")
    parser.add_argument("--labels", type=Path, default=sample / "StanfordExtra_sample.json")
    parser.add_argument("--pgt", type=Path, default="data/pgt/stanfordextra-sample/annotations.json")
    parser.add_argument("--pascal-part", type=Path, help="a folder of .mat files and their photos")
    parser.add_argument("--ap10k", type=Path, nargs=2, metavar=("LABELS", "PHOTOS"))
    parser.add_argument("--renders", type=int, default=100)
    parser.add_argument("--backgrounds", type=Path, help="backdrops for the renders")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    if args.pascal_part and not any(args.pascal_part.glob("*.mat")):
        raise InputError(f"{args.pascal_part}: no .mat files in it. Give the folder of PASCAL-Part's masks.")
    named = (model.rpartition("=") for model in args.models)
    networks = {name or path: DogNetwork(path) for name, _, path in named}

    def score_all(cases: Callable[[], Iterable[Case]], relabel: np.ndarray | None = None) -> tables.ByModel:
        return {name: score(network, cases(), relabel) for name, network in networks.items()}

    labelled, fitted = read_labels(args.labels, args.photos), read_labels(args.pgt, args.photos)
    people, pgt = score_all(lambda: photo_cases(labelled)), score_all(lambda: photo_cases(fitted))
    renders = score_all(lambda: render_cases(args.renders, args.backgrounds)) if args.renders else {}
    pascal = score_all(lambda: pascal_part_cases(args.pascal_part), TO_COARSE) if args.pascal_part else {}
    print(f"Ours: {len(labelled)} dogs of {args.labels.name}. The paper's figures are on its own test data.")
    print(
        tables.summary(people, pgt, renders, pascal),
        tables.joint_table(pgt),
        tables.part_table(pgt),
        sep="\n\n",
    )
    if args.ap10k:
        content = read_json(args.ap10k[0])
        present = {animal["category_id"] for animal in content["annotations"]}
        by_species = {
            kind["name"]: score_all(lambda kind=kind: photo_cases(read_coco(*args.ap10k, [kind["name"]])))
            for kind in content["categories"]
            if kind["id"] in present
        }
        print("\n" + tables.species_table(by_species))


if __name__ == "__main__":
    run_tool(main)
