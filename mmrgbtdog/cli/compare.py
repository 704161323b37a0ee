"""Set dogs and nights side by side: which rests least, and whether that is changing."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        type=Path,
        metavar="RESULTS",
        help="folders from report or kennel, or one that holds them",
    )
    add_output_options(parser)
    parser.add_argument("--name", default="", help="the dog of those results that name none")
    parser.add_argument(
        "--night", metavar="FROM-TO", help="its hours; default: 19:00-07:00, or the settings'"
    )
    parser.add_argument("--settings", type=Path, metavar="FILE", help="thresholds: an edited settings.csv")


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.report.compare.make import COMPARE_PAGE, compare_results
    from mmrgbtdog.report.wording import counted

    rows, notes, skipped = compare_results(
        args.results,
        args.out,
        name=args.name,
        night=args.night,
        settings=args.settings,
        overwrite=args.overwrite,
    )
    dogs, dates = {row["dog"] for row in rows}, {row["date"] for row in rows} - {None}
    print(f"Compared {counted(len(dogs), 'dog')}" + f" on {counted(len(dates), 'date')}" * bool(dates) + ".")
    if not all(row["date"] for row in rows):
        print("Results with no date get no trend. To date one, make its report again with --start.")
    print(*notes, f"Open {args.out / COMPARE_PAGE} in a browser.", sep="\n")
    return report_skipped(skipped)
