"""Score tracking and smoothing on rendered clips, whose truth is known. All its figures are synthetic.

The clips pass through H.264 before they are read. Intervals are 95% bootstrap intervals over clips.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.tracking import FIRST_SEEDS, score_tracking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--split", choices=FIRST_SEEDS, default="test", help="tune only on validation")
    parser.add_argument("--clips", type=int, default=21)
    parser.add_argument("--frames", type=int, default=60, help="in each clip")
    parser.add_argument("--motion", type=Path, default=Path("data/mocap-mann-dog"))
    parser.add_argument("--backgrounds", type=Path, default=Path("data/backgrounds"))
    score_tracking(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
