"""Score the legs in the tracks that `mmrgbtdog predict` wrote for videos.

On a real clip's side-on walking: how often a pair of paws is together, and how often the left leads in the
other frames. On walks from tools/make_gait_clips.py: how often they are right. The 95% bootstrap intervals
resample seconds of the first, and whole clips of the second.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.legs import score_legs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="RESULTS")
    score_legs(parser.parse_args().folders)


if __name__ == "__main__":
    run_tool(main)
