"""The exception that stands for a user's mistake, and the words for a failure of the machine.

A message names an option as Python does, in backticks: `max_dogs`, `overwrite=True`. The commands print
those as flags, through `cli.messages`.
"""

import errno
import mmap
import re

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_REMEDIES = {
    **dict.fromkeys(DISK_FULL, "Free some space and run it again; earlier results are kept."),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Change its permissions, or choose another."),
    errno.EPIPE: "What was reading the messages stopped early.",
}
# Torch, ONNX Runtime, OpenCV and Pillow have no type of exception for it.
_NO_MEMORY = re.compile("out of memory|insufficient memory|allocate memory|bad_alloc", re.IGNORECASE)
_SPARE_BYTES = 256 << 20


class InputError(ValueError):
    """Bad input. The message names the file, the cause and the remedy, in one or two lines."""


class OutOfMemoryError(MemoryError):
    """Too little memory. Finished work is kept, and the same call continues once there is more."""

    def __init__(self, reading: object = None) -> None:
        super().__init__(reading)

    def __str__(self) -> str:
        place = f" while reading {self.args[0]}" if self.args[0] else ""
        return f"out of memory{place}. Close other programs or give smaller inputs, and run it again."


def check_memory(error: BaseException | None, reading: object = None) -> None:
    """Call it before blaming the file `reading` for a failure: lack of memory may be the real cause."""
    if isinstance(error, OutOfMemoryError):
        raise error
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error).replace(str(reading), "")):
        raise OutOfMemoryError(reading) from error
    # A decoder that gets no buffer often reports bad data, and a library that gets none fails to load.
    try:
        mmap.mmap(-1, _SPARE_BYTES, access=mmap.ACCESS_COPY).close()
    except OSError:
        raise OutOfMemoryError(reading) from error


def explain(error: Exception) -> str:
    """The line with which a command ends."""
    if isinstance(error, MemoryError):
        return str(error if isinstance(error, OutOfMemoryError) else OutOfMemoryError())
    if isinstance(error, ModuleNotFoundError) and str(error).startswith("No module named"):
        package = str(error.name).partition(".")[0]
        return f"This needs {package}, which the light install leaves out. In the clone, run: pip install ."
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}. {_REMEDIES.get(error.errno or 0, 'Check the names and folders given.')}"
