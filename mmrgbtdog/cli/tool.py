"""How a script in `tools/` or `benchmarks/` ends."""

import sys
from collections.abc import Callable
from typing import NoReturn

from mmrgbtdog.cli.messages import exit_status


def run_tool(main: Callable[[], int | None]) -> NoReturn:
    """Exit with the status that `main` gives. A user's mistake ends in its message, with no traceback."""
    sys.exit(exit_status(main))
