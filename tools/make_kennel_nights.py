"""Simulate the standard validation and test nights."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.synth.kennel.nights.standard import NIGHTS, make_nights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_output_options(parser)
    parser.add_argument(
        "--data", type=Path, default=Path("data"), metavar="DIR", help="holds the captures and meshes"
    )
    parser.add_argument(
        "--only", nargs="+", choices=NIGHTS, default=tuple(NIGHTS), metavar="NIGHT", help=", ".join(NIGHTS)
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    make_nights(args.out, args.data, args.only, args.seed, args.overwrite)


if __name__ == "__main__":
    run_tool(main)
