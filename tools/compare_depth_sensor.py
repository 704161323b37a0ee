"""Print the same measures of noise for real structured-light frames and for simulated ones."""

import argparse
from pathlib import Path

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.evaluate.kennel.sensor_realism import compare_sensors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), metavar="DIR")
    compare_sensors(parser.parse_args().data)


if __name__ == "__main__":
    run_tool(main)
