"""Render some labelled dogs and export one as a mesh. Needs no input and no download."""

import argparse
import sys

from mmrgbtdog.cli.options import add_output_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_options(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="another number gives other dogs")


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.synth.photos.demo import RESULTS, write_demo

    print("Rendering. The first run also compiles the renderer, in under half a minute.", file=sys.stderr)
    write_demo(args.out, args.seed, args.overwrite)
    print(f"Wrote {', '.join(RESULTS)} in {args.out}")
    return 0
