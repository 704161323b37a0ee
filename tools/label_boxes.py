"""Box and outline the dogs, people and other animals in photos (DETR and SAM 2), for the detector. Resumable.

With --labels, its photos are labelled: people's boxes are kept, and the models add what those leave out.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.messages import report_skipped
from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.label.photos import label_boxes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that file names are relative to")
    add_output_options(parser)
    parser.add_argument("--labels", type=Path, help="COCO boxes")
    return report_skipped(label_boxes(**vars(parser.parse_args())))


if __name__ == "__main__":
    run_tool(main)
