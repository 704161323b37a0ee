"""Turn the best fits into rest meshes and coats for tools/make_body_model.py to learn from. Resumable."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.options import add_output_options
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.fit.real_dogs import VERY_GOOD_QUALITY, collect_real_dogs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fits", type=Path, nargs="+", help="--out folders of mmrgbtdog fit")
    add_output_options(parser)
    parser.add_argument("--min-quality", type=float, default=VERY_GOOD_QUALITY, help="default: %(default)s")
    print(f"collected {collect_real_dogs(**vars(parser.parse_args()))} dogs")


if __name__ == "__main__":
    run_tool(main)
