"""Run a kennel model on the real frames of pigs, cattle and rooms, each alone, and on variations of them."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), metavar="DIR")
    parser.add_argument("--model", default="best")
    parser.add_argument("--overlays", type=Path, metavar="DIR", help="write a sheet of them for each row")
    args = parser.parse_args()

    from mmrgbtdog.depth.models import load_model
    from mmrgbtdog.evaluate.kennel.real_frames import read_real_shots, score_real_frames, write_sheets

    table, overlays = score_real_frames(load_model(args.model), read_real_shots(args.data))
    print(table)
    if args.overlays:
        write_sheets(args.overlays, overlays)


if __name__ == "__main__":
    run_tool(main)
