"""Score the pose prior and the retargeting on held-out motion capture.

Intervals are 95% bootstrap intervals over clips.
"""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.body.motion.prior_file import SHIPPED_PRIOR
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.pose_prior import score_pose_prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, metavar="DIR")
    parser.add_argument("--split", choices=SPLITS, help="of the MANN capture; default: every clip in DIR")
    parser.add_argument("--prior", type=Path, default=SHIPPED_PRIOR)
    score_pose_prior(**vars(parser.parse_args()))


if __name__ == "__main__":
    run_tool(main)
