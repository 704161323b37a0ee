"""Measure a dog's strides in clips from the side, and set the clips side by side on one page."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, add_time_options, collect_garbage_rarely


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="a video, or a folder of them")
    add_output_options(parser)
    parser.add_argument(
        "--known-length", metavar="LENGTH", help="for metres: the height at the withers, such as 57cm"
    )
    parser.add_argument(
        "--model", default="fast", help="fast (the default), accurate, or a .pth or .onnx file"
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")
    times = parser.add_argument_group(
        "times", "Give each once for all the videos, or once for each.", argument_default=argparse.SUPPRESS
    )
    add_time_options(times, action="append")


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.report.gait.make import analyse_gait
    from mmrgbtdog.report.gait.summary import in_brief

    skipped = analyse_gait(**{name: value for name, value in vars(args).items() if name != "run"})
    print(in_brief(args.out))
    return report_skipped(skipped)
