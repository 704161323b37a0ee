"""Give boxed dogs model-labelled keypoints, with their scores, as COCO labels for `mmrgbtdog fit`. Resumable.

Each dog keeps its box and any silhouette of its own.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.label.photos import label_keypoints


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that file names are relative to")
    add_output_options(parser)
    parser.add_argument(
        "--labels", type=Path, required=True, help="boxes, as from tools/label_silhouettes.py"
    )
    parser.add_argument("--model", default="accurate", help="accurate (the default) or a checkpoint")
    return report_skipped(label_keypoints(**vars(parser.parse_args())))


if __name__ == "__main__":
    run_tool(main)
