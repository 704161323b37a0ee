"""Pick the frames of videos that are most worth labelling, for DeepLabCut, CVAT or Label Studio."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped, tell
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.schema import KEYPOINT_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="a video or a folder")
    parser.add_argument("--count", type=int, default=20, metavar="N", help="frames in all; default: 20")
    add_output_options(parser)
    parser.add_argument("--add", action="store_true", help="add to the frames in DIR, which stay as they are")
    parser.add_argument("--model", default="fast", help="fast (the default), accurate, or one from train")
    parser.add_argument(
        "--keypoints",
        choices=KEYPOINT_SETS,
        help="default: a fine-tuned model's own, the earlier frames', or stanfordextra",
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")


def run(args: argparse.Namespace) -> int:
    from mmrgbtdog.label.frames import pick_frames

    options = {name: getattr(args, name) for name in ("model", "keypoints", "device", "add", "overwrite")}
    picked = pick_frames(args.videos, args.out, args.count, **options)
    fewer = " No others show a dog and differ from these." * (len(picked.frames) < args.count)
    tell(
        f"Picked {len(picked.frames)} of {args.count} frames: see {picked.tool_files / 'preview.jpg'}.{fewer}"
    )
    tell(f"Their points are model-labelled. {args.out / 'README.txt'} says how to correct them.")
    return report_skipped(picked.skipped)
