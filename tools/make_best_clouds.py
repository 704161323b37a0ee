"""Make the labelled clouds that configs/kennel/best.py trains on. Repeat the command to continue it."""

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.depth.best.simulated import make_clouds
from mmrgbtdog.train.kennel.sets import write_sets_from_command_line


def main() -> None:
    write_sets_from_command_line(__doc__, {"train": 600, "ranking": 20, "validation": 30}, make_clouds)


if __name__ == "__main__":
    run_tool(main)
