"""Refine the good fits of `mmrgbtdog fit` into pseudo ground truth: COCO labels with part maps. Resumable."""

import argparse
import sys
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.pgt import make_pgt
from mmrgbtdog.fit.quality import GOOD_QUALITY
from mmrgbtdog.schema import KEYPOINT_SETS

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fits", type=Path, help="the --out folder of mmrgbtdog fit")
    add_output_options(parser)
    parser.add_argument("--min-quality", type=float, default=GOOD_QUALITY, help="default: %(default)s")
    parser.add_argument("--label-set", choices=KEYPOINT_SETS, help="default: the keypoints that any dog has")
    try:
        print("kept {} of {} dogs".format(*make_pgt(**vars(parser.parse_args()))))
    except (InputError, OSError) as error:
        sys.exit(str(error))
