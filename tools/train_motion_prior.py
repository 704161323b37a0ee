"""Learn the motion prior from the training clips of the MANN capture."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.train.motion_prior import train_motion_prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    protect_result(args.out, args.overwrite)
    clips = [read_performance(path) for path in find_clips(args.mocap, "train")]
    train_motion_prior(clips, seed=args.seed).save(args.out)


if __name__ == "__main__":
    run_tool(main)
