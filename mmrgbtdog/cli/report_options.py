"""The options that `kennel` and `report` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrgbtdog.errors import InputError

if TYPE_CHECKING:
    from mmrgbtdog.report.request import ReportOptions


def add_report_options(parser: argparse.ArgumentParser) -> None:
    report = parser.add_argument_group("the report")
    report.add_argument("--name", default="", help="the dog's name, or any heading")
    report.add_argument(
        "--start",
        metavar="TIME",
        help="when the recording began, as 22:00 or '2026-03-14 22:00'; default: its own",
    )
    report.add_argument("--settings", type=Path, metavar="FILE", help="thresholds: an edited settings.csv")
    add_name_options(parser)
    scoring = parser.add_argument_group("agreement with a person")
    scoring.add_argument(
        "--scoring", type=Path, metavar="FILE", help="a BORIS export, or a table of start, stop and behaviour"
    )
    scoring.add_argument(
        "--scoring-name",
        action="append",
        default=[],
        metavar="CODE=BEHAVIOUR",
        help="what one of its codes means, as in z=lying; may be repeated",
    )
    scoring.add_argument(
        "--scoring-times", choices=("elapsed", "clock"), help="how to read 01:30:00, where both would fit"
    )
    scoring.add_argument(
        "--scoring-shift", type=float, default=0.0, metavar="SECONDS", help="add this to its times"
    )
    scoring.add_argument("--scoring-subject", metavar="NAME", help="which dog, where it scores several")


def add_name_options(parser: argparse.ArgumentParser) -> None:
    files = parser.add_argument_group("the files' names, if the command asks")
    files.add_argument(
        "--name-pattern",
        metavar="PATTERN",
        help="such as {camera}_%%d%%m%%y_%%H%%M; or none, if they tell no time",
    )
    files.add_argument("--date-order", choices=("dmy", "mdy", "ymd"), help="how to read 03-04-2026")
    files.add_argument(
        "--recorder-zone",
        metavar="ZONE",
        help="their time zone, such as Europe/London or UTC; default: this computer's",
    )
    files.add_argument(
        "--repeated-hour",
        choices=("first", "second", "omit"),
        help="for the hour that repeats when clocks go back",
    )
    files.add_argument("--one-camera", action="store_true", help="all files are from one camera")


def read_name_options(args: argparse.Namespace) -> dict[str, Any]:
    options = ("name_pattern", "date_order", "recorder_zone", "repeated_hour", "one_camera")
    return {option: getattr(args, option) for option in options}


def read_report_options(args: argparse.Namespace) -> "ReportOptions":
    names = {}
    for text in args.scoring_name:
        code, _, meaning = text.rpartition("=")
        if not code:
            raise InputError(f"--scoring-name {text!r} has no code. Write CODE=BEHAVIOUR, as in z=lying.")
        names[code.strip()] = meaning
    return {
        "name": args.name,
        "start": args.start,
        "scoring": args.scoring,
        "scoring_names": names,
        "scoring_times": args.scoring_times,
        "scoring_shift": args.scoring_shift,
        "scoring_subject": args.scoring_subject,
        **read_name_options(args),  # type: ignore[typeddict-item]
    }
