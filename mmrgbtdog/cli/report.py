"""Report how a dog spent the night, from ordinary or infrared video, or again from earlier results."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped, tell, with_flags
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.report_options import add_report_options, read_report_options
from mmrgbtdog.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="videos, or a folder of them; their CSVs from predict; or earlier results",
    )
    add_output_options(parser)
    add_report_options(parser)
    video = parser.add_argument_group("video")
    video.add_argument(
        "--pens",
        type=Path,
        metavar="FILE",
        help="a pens.json: each pen's outline, dog, floor, zones and hours",
    )
    video.add_argument(
        "--floor",
        nargs=8,
        type=float,
        metavar=("X1", "Y1", "X2", "Y2", "X3", "Y3", "X4", "Y4"),
        help="the floor's near left, near right, far right and far left corners, in pixels: gives metres",
    )
    video.add_argument(
        "--floor-size",
        nargs=2,
        type=float,
        metavar=("WIDTH", "LENGTH"),
        help="left to right and near to far, in metres",
    )
    video.add_argument("--model", help="fast (the default), accurate or a checkpoint")
    video.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")


def run(args: argparse.Namespace) -> int:
    if bool(args.floor) != bool(args.floor_size):
        raise InputError("--floor and --floor-size go together. Give both, or neither.")
    from mmrgbtdog.report.make import make_report
    from mmrgbtdog.report.summary import in_brief
    from mmrgbtdog.welfare.floor import Floor

    floor = Floor([args.floor[i : i + 2] for i in range(0, 8, 2)], *args.floor_size) if args.floor else None
    result = make_report(
        args.inputs,
        args.out,
        args.settings,
        floor=floor,
        pens=args.pens,
        model=args.model,
        device=args.device,
        overwrite=args.overwrite,
        tell=tell,
        **read_report_options(args),
    )
    print(with_flags(in_brief(*result.by_folder)))
    return report_skipped(result.skipped)
