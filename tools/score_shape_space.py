"""Mean surface distance, in % of body length, between the shape space and meshes that it has not seen."""

import argparse
from pathlib import Path

from mmrgbtdog.body.model import SHIPPED_MODEL
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.shape_space import score_shape_space


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the mesh-* folders")
    parser.add_argument(
        "--leave-one-out",
        type=Path,
        metavar="DIR",
        help="validate on the registrations in DIR, not on the test meshes",
    )
    args = parser.parse_args()
    score_shape_space(args.model, args.data, args.leave_one_out)


if __name__ == "__main__":
    run_tool(main)
