"""Refine the good fits of `mmrgbtdog fit` into pseudo ground truth: COCO labels with part maps. Resumable."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.fit.pgt import make_pgt
from mmrgbtdog.fit.quality import GOOD_QUALITY
from mmrgbtdog.schema import KEYPOINT_SETS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fits", type=Path, help="the --out folder of mmrgbtdog fit")
    add_output_options(parser)
    parser.add_argument("--min-quality", type=float, default=GOOD_QUALITY, help="default: %(default)s")
    parser.add_argument("--label-set", choices=KEYPOINT_SETS, help="default: the keypoints that any dog has")
    print("kept {} of {} dogs".format(*make_pgt(**vars(parser.parse_args()))))


if __name__ == "__main__":
    run_tool(main)
