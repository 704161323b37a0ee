"""Measure a dog's strides in clips from the side, and set the clips side by side on one page."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, collect_garbage_rarely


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
    for flag, meaning in ("--start-s", "from this time as the file plays"), ("--end-s", "up to this time"):
        times.add_argument(flag, type=_time_s, action="append", metavar="S", help=f"{meaning}: 65 or 1:05")
    times.add_argument(
        "--slow-motion", type=float, action="append", metavar="N", help="it plays N times slower than life"
    )


def _time_s(text: str) -> float:
    from mmrgbtdog.io.written_times import elapsed_s

    try:
        return elapsed_s(text.strip())
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time. Give the like of 65 or 1:05.") from error


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.report.gait.make import analyse_gait
    from mmrgbtdog.report.gait.summary import in_brief

    skipped = analyse_gait(**{name: value for name, value in vars(args).items() if name != "run"})
    print(in_brief(args.out))
    return report_skipped(skipped)
