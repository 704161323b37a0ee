"""Give the dogs in photos model-labelled boxes, keypoints and parts, for the small networks to learn from.

It is `predict --model accurate --no-overlays`. Resumable.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.predict.photos import predict_photos


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos")
    add_output_options(parser)
    args = parser.parse_args()
    return report_skipped(
        predict_photos(args.photos, args.out, "accurate", overlays=False, overwrite=args.overwrite)
    )


if __name__ == "__main__":
    run_tool(main)
