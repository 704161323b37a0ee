"""Train the network that follows a pair of legs through a video, on motion capture."""

import argparse
from pathlib import Path

import numpy as np

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.predict.tracking.legs.sides import LAGS
from mmrgbtdog.train.leg_couplings import train_leg_couplings
from mmrgbtdog.train.leg_motion import LegMotion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.onnx")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()
    protect_result(args.out, args.overwrite)
    training, validation = (
        LegMotion(list(map(read_performance, find_clips(args.mocap, split))), np.random.default_rng(seed))
        for seed, split in enumerate(("train", "validation"))
    )
    for lag, right in zip(LAGS, train_leg_couplings(args.out, training, validation, args.steps), strict=True):
        print(f"paws' order {lag} frames apart, on synthetic validation clips: {right:.1f}% right")


if __name__ == "__main__":
    run_tool(main)
