"""Simulate a depth recording of a dog in a pen, with the true body parts in labels.csv."""

import argparse
from datetime import datetime
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, add_shard_option
from mmrgbtdog.errors import InputError

_NIGHT_OPTIONS = ("fps", "start", "mount", "acts", "sleep_s", "split", "mesh")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, required=True, metavar="N", help="the recording's length")
    add_output_options(parser)
    add_shard_option(parser)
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
    night = parser.add_argument_group("scripted nights")
    night.add_argument("--night", action="store_true", help="script bouts, sleep, play and visitors")
    night.add_argument("--fps", type=float, metavar="N", help="frames a second, 1 to 30; default: 10")
    night.add_argument("--start", type=_clock_time, metavar="TIME", help="such as 2026-03-01T22:00")
    night.add_argument("--mount", choices=("door", "corner", "overhead"), help="default: by the seed")
    night.add_argument("--acts", nargs="+", metavar="ACT", help="such as pacing play curl; default: all")
    night.add_argument("--sleep-s", type=float, metavar="N", help="a sleep's mean seconds; default: 20")
    night.add_argument(
        "--split", choices=("train", "validation", "test"), help="whose breeds and seeds; default: train"
    )
    night.add_argument("--mesh", type=Path, metavar="FILE", help="a rigged dog, in place of our model")


def _clock_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a time like 2026-03-01T22:00") from error


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.synth.kennel.nights.writer import synth_night
    from mmrgbtdog.synth.kennel.recording import synth_kennel

    common = {
        name: getattr(args, name)
        for name in ("seed", "motion", "overwrite", "shard", "breed", "coat", "front")
    }
    nightly = {name: getattr(args, name) for name in _NIGHT_OPTIONS if getattr(args, name) is not None}
    if not args.night:
        if nightly:
            raise InputError(
                f"--{next(iter(nightly)).replace('_', '-')} is for scripted nights. Add --night."
            )
        return report_skipped(synth_kennel(args.out, args.seconds, empty=args.empty, **common))
    if args.empty:
        raise InputError("An empty pen has no night to script. Give --empty or --night, not both.")
    return report_skipped(synth_night(args.out, args.seconds, **common, **nightly))
