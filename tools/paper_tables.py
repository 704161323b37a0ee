"""Print the RGBT-Dog paper's tables for our models, beside the paper's own figures."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.rgbt_dog.experiments import print_tables


def main() -> None:
    sample = Path("data/stanfordextra-sample")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="NAME=CHECKPOINT")
    parser.add_argument("--photos", type=Path, default=sample / "sample_imgs")
    parser.add_argument("--labels", type=Path, default=sample / "StanfordExtra_sample.json")
    parser.add_argument("--pgt", type=Path, default="data/pgt/stanfordextra-sample/annotations.json")
    parser.add_argument("--pascal-part", type=Path, help="a folder of .mat files and their photos")
    for animals in ("--ap10k", "--animal-pose"):
        parser.add_argument(animals, type=Path, nargs=2, metavar=("LABELS", "PHOTOS"), help="for Table 3")
    parser.add_argument("--renders", type=int, default=100)
    parser.add_argument("--backgrounds", type=Path, help="backdrops for the renders")
    print_tables(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
