"""Fit the 3D dog to photos or videos: parameters, coloured or animated meshes, and overlays."""

import argparse
from pathlib import Path
from typing import Any

from mmrgbtdog.cli.messages import complain, report_skipped
from mmrgbtdog.cli.options import (
    add_output_options,
    add_shard_option,
    add_time_options,
    collect_garbage_rarely,
)
from mmrgbtdog.schema import KEYPOINT_SETS

_MOST_LINES = 20
_PHOTO_OPTIONS = ("labels", "keypoints", "batch")
_VIDEO_OPTIONS = ("start_s", "end_s", "slow_motion", "max_dogs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    unset = argparse.SUPPRESS  # so that the defaults are the Python call's
    parser.add_argument("images", type=Path, metavar="INPUT", help="a photo, a video or a folder")
    add_output_options(parser)
    parser.add_argument(
        "--known-length",
        metavar="LENGTH",
        help="for true metres: the height at the withers, such as 57cm, or the like of back_length=19in",
    )
    parser.add_argument(
        "--model",
        default=unset,
        help="a model or a checkpoint; default: accurate for photos, fast for videos",
    )
    parser.add_argument(
        "--body-model", type=Path, default=unset, metavar="FILE", help="default: the shipped one"
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N; default: CUDA when it is there")
    parser.add_argument(
        "--no-meshes", dest="meshes", action="store_false", help="write no OBJ, GLB or BVH files"
    )
    parser.add_argument(
        "--no-overlays", dest="overlays", action="store_false", help="draw no pictures or videos"
    )
    add_shard_option(parser)
    photos = parser.add_argument_group("photos", argument_default=unset)
    photos.add_argument("--labels", type=Path, metavar="FILE", help="fit to these labels, not to predictions")
    photos.add_argument("--keypoints", choices=KEYPOINT_SETS, help="to write; default: rgbt")
    photos.add_argument("--batch", type=int, metavar="N", help="photos fitted at once")
    videos = parser.add_argument_group("videos", argument_default=unset)
    add_time_options(videos)
    videos.add_argument(
        "--max-dogs", type=int, metavar="N", help="the most individuals that a video may have"
    )


def run(args: argparse.Namespace) -> int:
    collect_garbage_rarely()
    from mmrgbtdog.predict.inputs import find_videos, name_files, video_refusals

    def options(without: tuple[str, ...]) -> dict[str, Any]:
        return {name: value for name, value in vars(args).items() if name not in ("run", "images", *without)}

    photos, videos = name_files([args.images], args.out)
    skipped: list[str] = []
    if photos or "labels" in args:
        from mmrgbtdog.fit.photos import fit_photos

        outcome = fit_photos(args.images, **options(without=_VIDEO_OPTIONS))
        _name_unfitted(outcome.unfittable, f": see not_fitted in {args.out}/annotations.json")
        fitted_next = [] if "labels" in args else video_refusals(find_videos([args.images]))
        skipped += [line for line in outcome.skipped if line not in fitted_next]
    if videos and "labels" not in args:
        from mmrgbtdog.fit.videos import fit_videos

        outcome = fit_videos(args.images, **options(without=_PHOTO_OPTIONS))
        _name_unfitted(outcome.unfittable, "")
        skipped += outcome.skipped
    return report_skipped(skipped)


def _name_unfitted(reasons: list[str], where: str) -> None:
    for reason in reasons[:_MOST_LINES]:
        complain(f"not fitted {reason}")
    if more := len(reasons[_MOST_LINES:]):
        complain(f"and {more} more{where}")
