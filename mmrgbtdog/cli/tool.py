"""How a script in `tools/` or `benchmarks/` ends."""

import sys
from collections.abc import Callable
from typing import NoReturn

from mmrgbtdog.errors import InputError, explain


def run_tool(main: Callable[[], int | None]) -> NoReturn:
    """Exit with the status that `main` gives. A user's mistake ends in its message, with no traceback."""
    try:
        sys.exit(main())
    except (InputError, OSError, MemoryError) as error:
        sys.exit(explain(error))
