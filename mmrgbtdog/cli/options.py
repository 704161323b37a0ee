"""Options and reports that several commands share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")


def report_skipped(reasons: Sequence[str]) -> int:
    """Name each input that was left out, and give the exit status."""
    for reason in reasons:
        print(f"mmrgbtdog: skipped {reason}", file=sys.stderr)
    return 1 if reasons else 0
