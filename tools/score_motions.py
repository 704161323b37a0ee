"""Score the video fit on rendered walks, with 95% bootstrap intervals over clips."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.motion import score_motions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder that tools/make_gait_clips.py wrote")
    parser.add_argument("--model", default="fast")
    score_motions(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
