"""Print the kennel paper's tables for the trials in a folder."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.depth.annotated import read_annotated
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.depth.scores.tables import TRAINING_SIZES, Trial, model_table, paper_tables
from mmrgbtdog.depth.training import TrainingSettings
from mmrgbtdog.errors import InputError

METHODS = {
    "skeleton": TrainingSettings(),
    "paper": TrainingSettings("paper"),
    "paper-best": TrainingSettings("paper", annotation_is_truth=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="holds trial1, trial2 and so on")
    parser.add_argument("--split", default="test", help="the split to score (default: test)")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=TRAINING_SIZES, help="numbers of training frames"
    )
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=("skeleton", "paper"))
    parser.add_argument(
        "--model", default="ssvm", help="a trained model to score as well (default: the shipped one)"
    )
    args = parser.parse_args()

    detector, trials = load_detector(args.model), {}
    for folder in sorted(args.root.glob("trial*")):
        name = f"{folder.name}, simulated" if (folder / "scene.json").exists() else folder.name
        training = read_annotated(folder, "train") if args.methods else []
        trials[name] = Trial(training, read_annotated(folder, args.split))
    if not trials:
        raise InputError(
            f"{args.root} holds no folder whose name starts with trial. See docs/kennel-training.md."
        )
    print(f"Split: {args.split}. Percentages, with 95% bootstrap intervals over blocks of time.\n")
    for method in args.methods:
        print(f"## Method: {method}\n")
        for table in paper_tables(trials, METHODS[method], sorted(args.sizes)):
            print(table, flush=True)
    print(f"## Model: {args.model}\n\n{model_table(trials, detector)}")


if __name__ == "__main__":
    run_tool(main)
