"""Fine-tune a model on your own labels, from DeepLabCut, CVAT, Label Studio, COCO or YOLO."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import tell, with_flags
from mmrgbtdog.cli.options import add_output_options, importing_quickly


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", type=Path, metavar="LABELS", help="a project or an export")
    add_output_options(parser)
    parser.add_argument(
        "--photos", type=Path, metavar="DIR", help="if they are not where the format keeps them"
    )
    parser.add_argument("--model", default="fast", help="what to start from: fast (the default) or accurate")
    parser.add_argument(
        "--meanings",
        nargs="+",
        action="extend",
        type=_meaning,
        default=[],
        metavar="NAME=MEANING",
        help="what a keypoint's name stands for, such as ohr_links=left_ear",
    )
    parser.add_argument(
        "--steps", type=int, metavar="N", help="batches to train on; default: by the labels' number"
    )


def _meaning(text: str) -> tuple[str, str]:
    name, _, meaning = (part.strip() for part in text.partition("="))
    if not (name and meaning):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=MEANING")
    return name, meaning


def run(args: argparse.Namespace) -> int:
    with importing_quickly():
        from mmrgbtdog.mm.fine_tuning import train_model

    train_model(
        args.labels,
        args.out,
        photos=args.photos,
        model=args.model,
        meanings=dict(args.meanings),
        steps=args.steps,
        overwrite=args.overwrite,
        tell=lambda message: tell(with_flags(message)),
    )
    tell(f"Use it with: --model {args.out}")
    return 0
