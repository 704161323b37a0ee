"""Train the network that reads postures and floor places from a video's keypoints."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.train.filmed_poses import film_poses
from mmrgbtdog.train.keypoint_postures import sample_poses, train_net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--dogs", type=int, default=100)
    parser.add_argument("--pens", type=int, default=300, help="to film; each takes 2.5 CPU seconds")
    parser.add_argument("--steps", type=int, default=10000)
    args = parser.parse_args()
    if args.out.exists() and not args.overwrite:
        parser.error(f"{args.out} exists. Choose another --out, or add --overwrite.")
    clips = {path.name: read_performance(path) for path in find_clips(args.mocap, "train")}
    train_net(args.out, *sample_poses(args.dogs, clips), film_poses(args.pens, clips), args.steps)


if __name__ == "__main__":
    run_tool(main)
