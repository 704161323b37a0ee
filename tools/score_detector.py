"""Score what predict finds against COCO boxes, at a box IoU of 0.5, with 95% bootstrap intervals."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.detector import score_detector
from mmrgbtdog.predict.detector import Detector
from mmrgbtdog.predict.predictor import Predictor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+", help="COCO files, each beside a folder `images`")
    parser.add_argument("--model", default="fast", help="the pose model, which checks each box")
    parser.add_argument("--detector", default="finder", help="or the ONNX file of one that you trained")
    args = parser.parse_args()
    predictor = Predictor(args.model)
    predictor.detector = Detector(args.detector)
    for labels in args.labels:
        print(labels)
        score_detector(labels, labels.parent / "images", predictor)


if __name__ == "__main__":
    run_tool(main)
