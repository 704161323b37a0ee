"""Write a page on which to draw the pens in a camera's picture, and save them for `report --pens`."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.report_options import add_name_options, read_name_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="videos, a folder of them, or one picture"
    )
    add_output_options(parser)
    parser.add_argument("--pens", type=Path, metavar="pens.json", help="an earlier file to start from")
    add_name_options(parser)


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.report.editor.make import write_pens_editor
    from mmrgbtdog.report.editor.page import EDITOR_NAME

    hints = read_name_options(args)
    skipped = write_pens_editor(args.inputs, args.out, pens=args.pens, overwrite=args.overwrite, **hints)
    print(f"Open {args.out / EDITOR_NAME} in a browser, draw the pens and save pens.json.")
    return report_skipped(skipped)
