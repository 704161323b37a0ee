"""Write a random dog of the body model as a mesh."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".obj or rigged .gltf or .glb; with Open3D .ply, .stl or .off",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE")
    parser.add_argument("--breed", help="such as beagle; default: any")
    parser.add_argument("--coat", help="such as brindle; default: one that suits the breed")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="another number gives another dog")
    parser.add_argument("--fine", action="store_true", help="nine times the faces, to keep the coat's detail")
    parser.add_argument("--show", action="store_true", help="also open it in Open3D's viewer")


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.synth.mesh import write_mesh

    breed = write_mesh(**{name: value for name, value in vars(args).items() if name != "run"})
    print(f"{args.out}: {breed}")
    return 0
