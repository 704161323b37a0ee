"""Find the dogs in photos and videos, and give their keypoints, part masks and overlays."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options, add_shard_option, collect_garbage_rarely
from mmrgbtdog.schema import KEYPOINT_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo, a video or a folder")
    add_output_options(parser)
    parser.add_argument(
        "--model",
        default="fast",
        help="fast (the default), accurate, a folder from train, or a .pth or .onnx file",
    )
    parser.add_argument(
        "--keypoints", choices=KEYPOINT_SETS, help="default: the fullest set that the model was trained for"
    )
    parser.add_argument(
        "--boxes", type=Path, metavar="COCO.json", help="the photos' boxes, not the detector's"
    )
    parser.add_argument(
        "--max-dogs", type=int, metavar="N", help="the most individuals that a video may have"
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")
    parser.add_argument(
        "--no-overlays", dest="overlays", action="store_false", help="draw no pictures and no videos"
    )
    add_shard_option(parser)


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.predict.files import predict_files

    skipped = predict_files(
        args.inputs,
        args.out,
        model=args.model,
        keypoints=args.keypoints,
        boxes=args.boxes,
        device=args.device,
        overlays=args.overlays,
        overwrite=args.overwrite,
        shard=args.shard,
        max_dogs=args.max_dogs,
    )
    return report_skipped(skipped)
