"""Train the pose prior on the training clips of the MANN capture, and on fits to real photos."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.motion.prior_file import write_prior
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.fit.real_dogs import real_poses
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.train.pose_prior import train_prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--fits", type=Path, nargs=2, metavar=("DIR", "LABELS"), help="and their postures")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    protect_result(args.out, args.overwrite)
    clips = [read_performance(path) for path in find_clips(args.mocap, "train")]
    fitted = args.fits and real_poses(*args.fits)
    write_prior(args.out, train_prior(clips, args.steps, seed=args.seed, fitted=fitted))


if __name__ == "__main__":
    run_tool(main)
