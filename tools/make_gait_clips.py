"""Render clips of dogs led past a camera, with true joints and footfalls. Odd ones have a short stance."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.gait_clips import make_gait_clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_output_options(parser)
    parser.add_argument("--split", choices=SPLITS, default="validation")
    parser.add_argument("--count", type=int, default=16, metavar="N")
    parser.add_argument("--data", type=Path, default=Path("data"), metavar="DIR", help="the public data")
    args = parser.parse_args()
    make_gait_clips(args.out, args.data, args.split, args.count, args.overwrite)


if __name__ == "__main__":
    run_tool(main)
