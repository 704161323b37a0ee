"""Score keypoint scores and flags: against labels, under a cover, and in boxes that hold no dog."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.calibration import score_calibration
from mmrgbtdog.io.images import find_photos
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.train.splits import is_validation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="keypoints and postures, beside a folder `images`")
    parser.add_argument("--models", nargs="+", default=["fast", "accurate"])
    parser.add_argument(
        "--no-dog",
        type=Path,
        nargs="+",
        default=[Path("data/backgrounds"), Path("data/cats")],
        help="folders whose held-out photos are used; the first also gives the covers",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    args = parser.parse_args()
    no_dog = {folder.name: list(filter(is_validation, find_photos(folder))) for folder in args.no_dog}
    score_calibration(args.models, read_labels(args.labels, args.labels.parent / "images"), no_dog, args.plot)


if __name__ == "__main__":
    run_tool(main)
