"""Train the network that reads postures and floor places from a video's keypoints."""

import argparse
from pathlib import Path

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.train.filmed_poses import film_poses, photographed_poses
from mmrgbtdog.train.keypoint_postures import sample_poses, train_net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--dogs", type=int, default=20)
    parser.add_argument("--pens", type=int, default=76, help="to film; each takes about a CPU second")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument(
        "--photos", type=Path, default=Path("data/stanfordextra-6k/train.json"), metavar="FILE"
    )
    parser.add_argument("--start", type=Path, metavar="FILE.npz", help="weights to go on from")
    args = parser.parse_args()
    if args.out.exists() and not args.overwrite:
        parser.error(f"{args.out} exists. Choose another --out, or add --overwrite.")
    clips = {path.name: read_performance(path) for path in find_clips(args.mocap, "train")}
    data = sample_poses(args.dogs, clips), film_poses(args.pens, clips), photographed_poses(args.photos, 700)
    train_net(args.out, *data, args.steps, args.start)


if __name__ == "__main__":
    run_tool(main)
