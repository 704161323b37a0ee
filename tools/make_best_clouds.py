"""Make the labelled clouds that configs/kennel/best.py trains on. Repeat the command to continue it."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool

TRAINING_MESHES = ("GermanShepherd", "Pug", "Fox")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"))
    parser.add_argument("--meshes", type=Path, default=Path("data/mesh-quaternius-dogs"))
    for name, pens in ("train", 600), ("ranking", 20), ("validation", 30):
        parser.add_argument(f"--{name}", type=int, default=pens, metavar="PENS", help=f"default: {pens}")
    args = parser.parse_args()

    from mmrgbtdog.depth.best.simulated import SETS, make_clouds

    for name in SETS:
        meshes = [args.meshes / f"{mesh}.gltf.gz" for mesh in TRAINING_MESHES if name == "train"]
        make_clouds(args.out, name, getattr(args, name), args.mocap, meshes)


if __name__ == "__main__":
    run_tool(main)
