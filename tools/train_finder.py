"""Train the dog finder on boxed dogs, cats and dog-free photos, and write it as ONNX. Resumable.

Photos that are held out by name, for validation or testing, are left out.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import find_photos
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.train.finder_scenes import FinderScenes
from mmrgbtdog.train.finder_training import train_finder
from mmrgbtdog.train.splits import is_validation, three_way_split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, default="data/taught/unlabelled-dogs/annotations.json")
    parser.add_argument("--photos", type=Path, default="data/unlabelled-dogs/images")
    parser.add_argument("--cats", type=Path, default="data/cats/images")
    parser.add_argument("--backgrounds", type=Path, default="data/backgrounds/images")
    parser.add_argument("--work-dir", type=Path, default="work_dirs/finder", help="gets finder.onnx")
    parser.add_argument("--chunks", type=int, default=16, help="of 512 scenes, 90 MB each")
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()
    dogs = [dog for dog in read_labels(args.labels, args.photos) if not is_validation(dog.photo)]
    cats, backgrounds = (
        [photo for photo in find_photos(folder) if three_way_split(photo) == "train"]
        for folder in (args.cats, args.backgrounds)
    )
    scenes = FinderScenes(dogs, cats, backgrounds)
    train_finder(scenes, args.work_dir, args.work_dir / "finder.onnx", args.chunks, args.epochs)


if __name__ == "__main__":
    run_tool(main)
