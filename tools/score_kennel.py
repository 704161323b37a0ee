"""Run a kennel model on labelled recordings, and score it beside SSVM detectors on the same frames."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="a folder with a labels.csv in it, or in each under it")
    parser.add_argument(
        "--out", type=Path, required=True, help="for results; those that are there are reused"
    )
    parser.add_argument("--model", default="best")
    parser.add_argument("--against", nargs="*", default=["ssvm"], metavar="SSVM", help="default: ssvm")
    parser.add_argument("--every", type=int, default=10, metavar="N", help="they see one frame in N")
    args = parser.parse_args()
    if args.every < 1:
        raise InputError(f"--every is {args.every}. Give 1 or more.")

    from mmrgbtdog.depth.scores.comparison import run_and_compare

    for table in run_and_compare(**vars(args)):
        print(table, flush=True)


if __name__ == "__main__":
    run_tool(main)
