"""Print the kennel paper's tables for the trials in a folder."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.kennel.tables import METHODS, TRAINING_SIZES, print_tables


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
    print_tables(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
