"""Score the annotations.json of `mmrgbtdog predict` against labels, with 95% bootstrap intervals.

Each labelled dog is compared with the predicted dog whose box overlaps its own most. It counts as found
if their boxes' IoU is 0.5, and it scores 0 if its photo has no predicted dog.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.predictions import score_predictions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("photos", type=Path, help="the folder that was given to predict")
    score_predictions(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
