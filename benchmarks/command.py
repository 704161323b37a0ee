"""Timing one `mmrgbtdog` command in a process of its own."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    """Start-up included."""

    wall_s: float
    cpu_s: float
    peak_mb: float


def run_python(*arguments: object) -> Cost:
    """The peak counts what this process holds now, so call it before importing anything large."""
    started_s = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The command failed.")
    return Cost(time.perf_counter() - started_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_command(*arguments: object) -> Cost:
    return run_python("-m", "mmrgbtdog", *arguments)
