"""Publish weights: a hashed file of half-precision tensors, its ONNX twin, and a link under the plain name.

In mmrgbtdog/zoo, the model's earlier files are removed and its metafile is updated.
"""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checkpoint", type=Path, help="from tools/train.py; an .npz or .onnx is kept as it is"
    )
    parser.add_argument("out", type=Path, help="the plain name, such as mmrgbtdog/zoo/fast.pth")
    parser.add_argument(
        "--results", type=Path, metavar="JSON", help="from tools/test.py --out, for the metafile"
    )
    parser.add_argument("--onnx", type=Path, metavar="FILE", help="a twin that was made some other way")
    args = parser.parse_args()
    from mmrgbtdog.zoo.publish import publish

    print(*publish(args.checkpoint, args.out, args.results, args.onnx), sep="\n")


if __name__ == "__main__":
    run_tool(main)
