"""Find the dogs in photos and give their keypoints, silhouettes and overlays."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options, collect_garbage_rarely, report_skipped
from mmrgbtdog.schema import KEYPOINT_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo or a folder")
    add_output_options(parser)
    parser.add_argument("--model", default="accurate", help="accurate (the default) or a checkpoint")
    parser.add_argument(
        "--keypoints", choices=KEYPOINT_SETS, help="default: the fullest set that the model was trained for"
    )
    parser.add_argument("--boxes", type=Path, metavar="COCO.json", help="use these boxes, not the finder")
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")
    parser.add_argument("--no-overlays", dest="overlays", action="store_false", help="draw no pictures")


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.predict.photos import predict_photos

    skipped = predict_photos(
        args.inputs,
        args.out,
        model=args.model,
        keypoints=args.keypoints,
        boxes=args.boxes,
        device=args.device,
        overlays=args.overlays,
        overwrite=args.overwrite,
    )
    return report_skipped(skipped)
