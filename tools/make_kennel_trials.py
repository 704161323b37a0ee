"""Simulate the three kennel trials or, with --variety, many short recordings of different dogs and pens."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.synth.kennel.trials import make_trials, make_variety


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_output_options(parser)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--annotated-only", action="store_true", help="write only annotated frames and the one before each"
    )
    parser.add_argument("--variety", type=int, metavar="N", help="make N recordings in place of the trials")
    parser.add_argument("--split", choices=SPLITS, default="train", help="the clips for --variety")
    args = parser.parse_args()
    if args.variety is None:
        make_trials(args.out, args.mocap, args.seed, args.annotated_only, args.overwrite)
    else:
        make_variety(args.out, args.mocap, args.split, args.variety, args.seed, args.overwrite)


if __name__ == "__main__":
    run_tool(main)
