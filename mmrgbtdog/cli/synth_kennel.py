"""Simulate a depth recording of a dog in a pen, with the true body parts in labels.csv."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options, report_skipped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, required=True, metavar="N", help="at 10 frames a second")
    add_output_options(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="picks the dog, pen and camera")
    parser.add_argument(
        "--motion",
        nargs="+",
        type=Path,
        default=(),
        metavar="BVH",
        help="motion capture, as files or folders; default: a scripted gait",
    )
    parser.add_argument("--breed", help="such as labrador or dachshund; default: by the seed")
    parser.add_argument("--coat", help="such as black or piebald; default: by the seed")
    parser.add_argument("--front", choices=("open", "gate", "bars"), help="what the camera looks past")
    parser.add_argument("--empty", action="store_true", help="leave the dog out")


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.synth.kennel.recording import synth_kennel

    skipped = synth_kennel(
        args.out,
        args.seconds,
        seed=args.seed,
        motion=args.motion,
        empty=args.empty,
        overwrite=args.overwrite,
        breed=args.breed,
        coat=args.coat,
        front=args.front,
    )
    return report_skipped(skipped)
