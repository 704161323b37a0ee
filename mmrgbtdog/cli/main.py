"""Argument parsing and error reporting. Commands import their heavy modules inside `run`."""

import argparse
from collections.abc import Sequence
from importlib import import_module

from mmrgbtdog import __version__
from mmrgbtdog.cli.messages import exit_status

COMMANDS = (
    "demo",
    "predict",
    "fit",
    "gait",
    "kennel",
    "pens",
    "report",
    "compare",
    "frames",
    "train",
    "mesh",
    "export",
)
SYNTH_COMMANDS = ("photos", "kennel")


def _add_command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, module: str
) -> None:
    command = import_module(f"mmrgbtdog.cli.{module}")
    parser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
    command.add_arguments(parser)
    parser.set_defaults(run=command.run)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mmrgbtdog", description="Read a dog's body from a camera.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        _add_command(commands, name, name)
    synth = commands.add_parser("synth", help="Render labelled synthetic data.")
    kinds = synth.add_subparsers(required=True, metavar="KIND")
    for name in SYNTH_COMMANDS:
        _add_command(kinds, name, f"synth_{name}")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)

    def run() -> int:
        status = args.run(args)
        if shard := getattr(args, "shard", None):
            print(f"Shard {shard} is done. When all are, merge them: repeat the command without --shard.")
        return status

    return exit_status(run)
