"""Report how a dog spent the night, and find its body parts, from depth recordings of its pen."""

import argparse
import sys
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped, tell, with_flags
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.report_options import add_report_options, read_report_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recordings",
        nargs="+",
        type=Path,
        metavar="RECORDING",
        help="RealSense .bag or .db3, Azure Kinect .mkv, a folder of 16-bit PNGs, or a folder of those",
    )
    add_output_options(parser)
    parser.add_argument("--model", help="best (the default), ssvm or a checkpoint")
    parser.add_argument("--camera", type=Path, metavar="camera.json", help="use these intrinsics and units")
    parser.add_argument(
        "--no-overlay", dest="overlay", action="store_false", help="write no video, and so no clips"
    )
    parser.add_argument(
        "--cloud",
        type=int,
        action="append",
        default=[],
        metavar="FRAME",
        help="also write this frame as a PLY point cloud (needs Open3D); may be repeated",
    )
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.depth.models import DEFAULT_MODEL
    from mmrgbtdog.depth.night import analyse_night
    from mmrgbtdog.report.summary import in_brief

    night = analyse_night(
        args.recordings,
        args.out,
        model=args.model or DEFAULT_MODEL,
        camera=args.camera,
        overlay=args.overlay,
        clouds=args.cloud,
        overwrite=args.overwrite,
        settings=args.settings,
        tell=tell,
        **read_report_options(args),
    )
    print(f"A dog was found in {night.frames_with_dog} of {night.frames} frames. Results are in {args.out}.")
    print(with_flags(in_brief(*night.folders)))
    for path in night.floorless:
        print(
            f"mmrgbtdog: {path}: no floor was found, and so no dog. "
            "From overhead, a floor is told from a wall only by a dog on it: the pen may be empty, "
            "or the dog may lie still throughout. If so, start recording before the dog settles. "
            "Otherwise aim the camera at the pen's floor, upright and within 6 m, and check its depth unit.",
            file=sys.stderr,
        )
    return report_skipped(night.skipped)
