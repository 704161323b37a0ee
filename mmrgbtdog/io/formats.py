"""The check on a stored file's format version. `docs/formats.md` lists the formats."""

from mmrgbtdog.errors import InputError


def check_format(origin: object, kind: str, version: object, newest: int) -> None:
    """Pass every version from 1 to `newest`: what an earlier release stored must open.

    `version` is as the file holds it: a number, text, an array of one, or None if it has none.
    `origin` names the file in messages, and `kind` is what it should be, such as "a body model".
    """
    text = str(version)
    number = int(text) if text.isdecimal() and len(text) < 10 else 0
    if number > newest:
        raise InputError(f"{origin}: format {number}, written by a newer mmrgbtdog. Upgrade to read it.")
    if number < 1:
        raise InputError(f"{origin}: not {kind}. Give one that mmrgbtdog wrote.")
