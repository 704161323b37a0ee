"""Fit the 3D dog to photos: parameters, coloured meshes, part maps and overlays."""

import argparse
import sys
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, add_shard_option, collect_garbage_rarely
from mmrgbtdog.schema import KEYPOINT_SETS

_MOST_LINES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    unset = argparse.SUPPRESS  # so that the defaults are the Python call's
    parser.add_argument("images", type=Path, metavar="IMAGES", help="a photo or a folder")
    add_output_options(parser)
    parser.add_argument("--labels", type=Path, metavar="FILE", help="fit to these labels, not to predictions")
    parser.add_argument("--keypoints", choices=KEYPOINT_SETS, default=unset, help="to write; default: rgbt")
    parser.add_argument("--model", default=unset, help="predicts what labels lack: accurate or a checkpoint")
    parser.add_argument(
        "--body-model", type=Path, default=unset, metavar="FILE", help="default: the shipped one"
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")
    parser.add_argument("--batch", type=int, default=unset, metavar="N", help="photos fitted at once")
    parser.add_argument("--no-meshes", dest="meshes", action="store_false", help="write no OBJ files")
    parser.add_argument("--no-overlays", dest="overlays", action="store_false", help="draw no pictures")
    add_shard_option(parser)


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.fit.photos import fit_photos

    outcome = fit_photos(**{name: value for name, value in vars(args).items() if name != "run"})
    for reason in outcome.unfittable[:_MOST_LINES]:
        print(f"mmrgbtdog: not fitted {reason}", file=sys.stderr)
    if more := len(outcome.unfittable[_MOST_LINES:]):
        print(f"mmrgbtdog: and {more} more: see not_fitted in {args.out}/annotations.json", file=sys.stderr)
    return report_skipped(outcome.skipped)
