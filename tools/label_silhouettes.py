"""Give dogs model-labelled silhouettes (SAM 2) and write them as COCO labels for training. Resumable.

With --labels, each dog keeps its box, its keypoints and any silhouette of its own. Without, the
detector finds the likeliest dog in each photo; close-ups and doubtful silhouettes are left out.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.label.photos import label_silhouettes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that file names are relative to")
    add_output_options(parser)
    parser.add_argument("--labels", type=Path, help="keypoint labels in any format that is read")
    parser.add_argument("--limit", type=int, help="use only the first photos")
    return report_skipped(label_silhouettes(**vars(parser.parse_args())))


if __name__ == "__main__":
    run_tool(main)
