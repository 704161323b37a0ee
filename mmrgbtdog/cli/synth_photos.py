"""Render photos of dogs with exact keypoints, silhouettes, part maps and depth."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, add_shard_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, required=True, metavar="N", help="how many photos")
    add_output_options(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="the same seed gives the same files")
    parser.add_argument(
        "--backgrounds",
        type=Path,
        metavar="DIR",
        help="photos with no dog in them; default: procedural places",
    )
    parser.add_argument("--size", type=int, default=256, metavar="PX", help="width and height; default: 256")
    add_shard_option(parser)


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.synth.photos.folder import write_synth_photos

    return report_skipped(
        write_synth_photos(
            args.out, args.count, args.seed, args.backgrounds, args.size, args.overwrite, args.shard
        )
    )
