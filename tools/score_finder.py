"""How often the finder fires on held-out photos with no dog, with 95% bootstrap intervals.

tools/score_predictions.py tells how many labelled dogs it finds.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.metrics.bootstrap import mean_interval
from mmrgbtdog.predict.finder import DogFinder
from mmrgbtdog.train.splits import three_way_split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of photos with no dog")
    parser.add_argument("--part", choices=("val", "test"), default="test", help="which fifth of them")
    parser.add_argument("--finder", default="finder", help="a file from tools/train_finder.py")
    args = parser.parse_args()
    finder = DogFinder(args.finder)
    for folder in args.folders:
        photos = [photo for photo in find_photos(folder) if three_way_split(photo) == args.part]
        fired = [len(finder(read_photo(photo))[0]) > 0 for photo in photos]
        low, high = mean_interval(fired)
        print(f"{folder}: fires on {sum(fired)} of {len(fired)} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    run_tool(main)
