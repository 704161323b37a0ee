"""Score the fitter, and its quality score, against what it was not given. With 95% bootstrap intervals.

renders: on synthetic photos of motion that the pose prior has not seen, the mean distance of the 43
joints after rotation, shift and scaling, in % of body length.
labels: on labelled photos, the PCK of a quarter of the keypoints, which are kept from the fitter.
"""

import argparse
from pathlib import Path

from mmrgbtdog import schema
from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.fits import plot_by_quality, score_labels, score_renders


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="accurate", help="for whatever is not given")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the figures against the quality score"
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("renders")
    command.set_defaults(run=score_renders)
    command.add_argument("mocap", type=Path, help="the folder of the MANN capture")
    command.add_argument("--split", choices=SPLITS, default="test")
    command.add_argument("--count", type=int, default=150)
    command.add_argument("--backgrounds", type=Path)
    command.add_argument(
        "--given",
        dest="kinds",
        nargs="+",
        choices=[*schema.KEYPOINT_SETS, "photo"],
        default=["rgbt", "stanfordextra", "photo"],
    )
    command = commands.add_parser("labels")
    command.set_defaults(run=score_labels)
    command.add_argument("labels", type=Path)
    command.add_argument("photos", type=Path)
    command.add_argument("--exclude", nargs="+", default=[], metavar="NAME", help="photos to leave out")
    options = vars(parser.parse_args())
    run, plot = options.pop("run"), options.pop("plot")
    curves = run(**options)
    if plot:
        plot_by_quality(curves, plot)


if __name__ == "__main__":
    run_tool(main)
