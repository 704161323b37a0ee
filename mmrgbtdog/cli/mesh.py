"""Write a random dog of the body model as a mesh."""

import argparse
from pathlib import Path

from mmrgbtdog.synth.seeds import check_seed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".obj or rigged .gltf; with Open3D .ply, .stl or .off",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE")
    parser.add_argument("--breed", help="such as beagle; default: any")
    parser.add_argument("--coat", help="such as brindle; default: one that suits the breed")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="another number gives another dog")
    parser.add_argument("--fine", action="store_true", help="nine times the faces, to keep the coat's detail")
    parser.add_argument("--show", action="store_true", help="also open it in Open3D's viewer")


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from mmrgbtdog.body.export import coloured_mesh, export_dog
    from mmrgbtdog.body.model import load_body_model
    from mmrgbtdog.body.sampling import sample_dog
    from mmrgbtdog.io.open3d_files import show

    check_seed(args.seed)
    model = load_body_model()
    dog = sample_dog(model, np.random.default_rng(args.seed), args.breed, args.coat)
    rest = model.rest_vertices(dog.shape) * dog.scale
    export_dog(args.out, model, rest, dog.texels, fine=args.fine, overwrite=args.overwrite)
    print(f"{args.out}: {dog.breed}")
    if args.show:
        show(coloured_mesh(model, rest, dog.texels, fine=True))
    return 0
