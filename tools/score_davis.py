"""Score `mmrgbtdog predict` on DAVIS's dog clips, as videos with no boxes given: masks and BADJA keypoints.

A frame with no dog found scores 0. Neighbouring frames are alike, so the masks' 95% bootstrap intervals
resample runs of ten.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.davis import score_davis


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, nargs="?", default=Path("data/davis-badja-dogs"))
    parser.add_argument("--model", default="fast")
    score_davis(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
