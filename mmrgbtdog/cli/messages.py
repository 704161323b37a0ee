"""What a command prints, and how it ends."""

import re
import sys
from collections.abc import Callable, Sequence

from mmrgbtdog.errors import InputError, check_memory, explain

# A config's or a dataset's `key` is no flag.
_OPTION = re.compile(r"(?<!'s )`([a-z][a-z_]*)(?:=([^`]+))?`")
_FLAGS = {"clouds": "cloud", "scoring_names": "scoring_name"}


def with_flags(message: str) -> str:
    """Python's `max_dogs`, `overwrite=True` and `keypoints='rgbt'`, as a command takes them."""

    def flag(option: re.Match[str]) -> str:
        name = "--" + _FLAGS.get(option[1], option[1]).replace("_", "-")
        if option[2] in (None, "True"):
            return name
        value = option[2].strip("'")
        return f'{name} "{value}"' if "*" in value else f"{name} {value}"

    return _OPTION.sub(flag, message)


def tell(message: str) -> None:
    """Shown at once, even in a log, since long work follows."""
    print(message, flush=True)


def complain(message: str) -> None:
    print(f"mmrgbtdog: {with_flags(message)}", file=sys.stderr)


def report_skipped(reasons: Sequence[str]) -> int:
    """Name each input that was left out, and give the exit status."""
    for reason in reasons:
        complain(f"skipped {reason}")
    return 1 if reasons else 0


def exit_status(run: Callable[[], int | None]) -> int:
    """What `run` gives. A user's mistake or the machine's failure ends in a message, with no traceback."""
    try:
        try:
            return run() or 0
        except Exception as error:
            if not isinstance(error, InputError):
                check_memory(error)
            raise
    except (InputError, OSError, MemoryError, ModuleNotFoundError) as error:
        complain(explain(error))
        return 1
    except KeyboardInterrupt:
        complain("interrupted. Repeat the command to continue.")
        return 130
