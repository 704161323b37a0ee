"""The exception that stands for a user's mistake, and the words for a failure of the machine."""

import errno

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_REMEDIES = {
    **dict.fromkeys(DISK_FULL, "Free some space and repeat the command; earlier results are kept."),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Change its permissions, or choose another."),
    errno.EPIPE: "What was reading the messages stopped early.",
}


class InputError(ValueError):
    """Bad input. The message names the file, the cause and the remedy, in one or two lines."""


def explain(error: Exception) -> str:
    """The line with which a command ends."""
    if isinstance(error, MemoryError):
        return "out of memory. Close other programs or give smaller inputs, and repeat the command."
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}. {_REMEDIES.get(error.errno or 0, 'Check the names and folders given.')}"
