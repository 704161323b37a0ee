"""Write a trained photo model as an ONNX file."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import collect_garbage_rarely


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG", help="the config that it was trained with")
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="a .pth file, or a shipped model's name")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.onnx", help="the file to write")
    parser.add_argument("--overwrite", action="store_true", help="replace that file")


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.mm.export import export_model

    export_model(args.config, args.checkpoint, args.out, args.overwrite)
    return 0
