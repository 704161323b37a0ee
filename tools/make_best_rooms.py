"""Make the labelled rooms that configs/kennel/best_scene.py trains on. Repeat the command to continue it."""

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.train.kennel.room_frames import make_rooms
from mmrgbtdog.train.kennel.sets import write_sets_from_command_line


def main() -> None:
    write_sets_from_command_line(__doc__, {"train": 700, "validation": 20}, make_rooms)


if __name__ == "__main__":
    run_tool(main)
