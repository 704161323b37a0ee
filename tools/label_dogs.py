"""Give the dogs in photos model-labelled boxes, keypoints and parts, for the small networks to learn from.

It is `predict --model accurate` at half the cost: DETR sees a smaller copy, and crops are not mirrored.
Resumable.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.nets.device import choose_device
from mmrgbtdog.predict.hub_finder import HubFinder
from mmrgbtdog.predict.photos import predict_photos
from mmrgbtdog.predict.predictor import Predictor


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos")
    add_output_options(parser)
    args = parser.parse_args()
    teacher = Predictor("accurate")
    teacher.finder = HubFinder(choose_device(), pixels=256 * 320)
    teacher.network.recipe = replace(teacher.network.recipe, mirror=False)
    return report_skipped(
        predict_photos(args.photos, args.out, teacher, overlays=False, overwrite=args.overwrite)
    )


if __name__ == "__main__":
    run_tool(main)
