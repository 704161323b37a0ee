"""The ways in which recorders name their files, and the pattern that a user gives for another.

Only schemes that `names` would misread are listed. A date and time in a usual form, with the camera's name
beside it, needs no row: so are the files of Hikvision, Dahua and Amcrest recorders, Blue Iris, Blink, Eufy,
Tapo cards, motionEye, Samsung, OBS and the RealSense Viewer.
"""

import re
from functools import cache
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.named_times import HOURS_MINUTES, MONTH, NAMED_ZONE


class Scheme(NamedTuple):
    """`pattern` is a regular expression with `strftime` codes, for the end of a path without its suffix.

    Its groups may be `camera`, `stream`, `summer` (the name says summer time), and `take` and `chapter`,
    which give the order. `zone` is that of its times, if it is not the recorder's own. `no_clock` says why
    the time in a name is not the recording's.
    """

    recorder: str
    pattern: str
    zone: str = ""
    no_clock: str = ""


SCHEMES = (
    Scheme("Frigate", r"^%Y-%m-%d/%H/{camera}/%M\.%S$", zone="UTC"),
    Scheme("Frigate before 0.12", r"^%Y-%m/%d/%H/{camera}/%M\.%S$"),
    Scheme("Frigate", r"^{camera}-%s\.%f-[a-z0-9]{6}$"),
    Scheme("Dahua or Amcrest", r"^%Y-%m-%d/(?P<camera>\d{3})/[a-z0-9]{3}/\d\d/%H\.%M\.%S-.*"),
    Scheme("Reolink", r"^Rec(?P<stream>[MS])\w\w_(?P<summer>DST)?%Y%m%d_%H%M%S_.*"),
    Scheme("Hikvision or Reolink", r"^(?P<camera>.+_\d\d)_%Y%m%d%H%M%S(?:%f)?(?!\d)"),
    Scheme("UniFi Protect", r"^{camera} (?:- )?%-m-%-d-%Y, %-H\.%M\.%S(?: ?%p)?(?: %z)?(?: - .*)?"),
    Scheme("Synology", r"^{camera}-\d{8}-\d{6}-%s(?:%f)?(?:-\d+)?$"),
    Scheme("Tapo", r"^%s-1\d{9}$"),
    Scheme("Xiaomi", r"^\d\dM\d\dS_%s$"),
    Scheme("Xiaomi", r"^(?P<camera>[01]0)_%Y%m%d%H%M%S_\d{14}$"),
    Scheme("Yi", r"^%YY%mM%dD%HH/(?:E\d)?%MM%SS\d*$"),
    Scheme("Wyze", r"^%Y-?%m-?%d/%H/%M(?:[-_.]?%S)?$"),
    Scheme("folders by the hour", r"^%Y/%m/%d/%H/%M(?:[-_.]?%S)?$"),
    Scheme("folders by the hour", r"^%Y%m%d%H/%M(?:[-_.]?%S)?$"),
    Scheme("folders by the hour", r"^%Y-?%m-?%d/{camera}/%H/%M[-_.]%S$"),
    Scheme("motion", r"^\d\d+-%Y%m%d%H%M%S$"),
    Scheme("Pixel", r"PXL_%Y%m%d_%H%M%S(?:%f)?(?:\.[A-Z]{2}.*)?", zone="UTC"),
    Scheme("WhatsApp", r"^WhatsApp Video .*", no_clock="WhatsApp names a video by when it was sent"),
    Scheme("GoPro", r"^G(?:[HXP]|(?P<stream>L))(?P<chapter>\d\d)(?P<take>\d{4})(?!\d)"),
    Scheme("GoPro", r"^GOPR(?P<take>\d{4})(?!\d)"),
)

_TWO_DIGITS = {"m": "month", "d": "day", "H": "hour", "I": "hour", "M": "minute", "S": "second"}
_CODES = {
    **{f"%{code}": rf"(?P<{name}>\d\d)" for code, name in _TWO_DIGITS.items()},
    **{f"%-{code}": rf"(?P<{name}>\d\d?)" for code, name in _TWO_DIGITS.items()},
    "%Y": r"(?P<year>\d{4})",
    "%y": r"(?P<year>\d\d)",
    "%b": f"(?P<month>{MONTH})",
    "%B": f"(?P<month>{MONTH})",
    "%p": "(?P<half>[ap])m",
    "%f": r"(?P<fraction>\d+)",
    "%s": r"(?P<unix>[1-3]\d{9})",
    "%z": f"(?P<zone>{NAMED_ZONE}|Z|[-+]{HOURS_MINUTES})",
    "{camera}": "(?P<camera>[^/]+?)",
}
_MOST_STARS = 4  # each multiplies the time that a match can take


@cache
def compiled(scheme: Scheme) -> tuple[re.Pattern, int]:
    """Its regular expression, and the number of folders that this looks at."""
    expression = re.sub(r"%-?[a-zA-Z]|{camera}", lambda code: _CODES[code[0]], scheme.pattern)
    return re.compile(expression, re.I), scheme.pattern.replace("[^/]", "").count("/")


def user_scheme(pattern: str) -> Scheme:
    """From `strftime` codes, `{camera}`, `*` for any text, and `/` after a folder."""
    pieces = re.findall(r"%-?.?|{camera}|\*+|.", pattern.replace("\\", "/").replace("%-", "%"))
    if len(pieces) > 4 and re.fullmatch(r"\.(?:[a-z]\w\w|\*)", "".join(pieces[-4:]), re.I):
        del pieces[-4:]  # the suffix
    expression = [r"(?<!\d)"]
    for before, piece, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        if piece.startswith("%") and piece not in _CODES:
            raise InputError(f"`name_pattern` has {piece}. Use only %Y %y %m %b %d %H %I %p %M %S %f %z %s.")
        if piece[1:] in _TWO_DIGITS and "%" not in before + after.replace("%p", ""):
            piece = f"%-{piece[1]}"
        elif piece == "%s":
            piece += r"(?:\.?%f)?" * ("%f" not in pieces)
        elif piece.startswith("*"):
            piece = "[^/]*"
        elif piece not in _CODES:
            piece = re.escape(piece)
        expression.append(piece)
    ending = "$" if pieces[-1:] == ["{camera}"] else r"(?!(?<=\d)\d)"
    scheme = Scheme("the given pattern", "".join(expression) + ending)
    try:
        fields = compiled(scheme)[0].groupindex.keys()
    except re.error as error:
        raise InputError(f"`name_pattern` {pattern!r} has a part twice. Write * for the second.") from error
    whole_date = len(fields & {"year", "month", "day"}) in (0, 3)
    if not (whole_date and (fields & {"hour", "unix"} or fields == {"camera"})):
        raise InputError(
            f"`name_pattern` {pattern!r} needs %s, or a time with a whole date or none, or just {{camera}}. "
            "An example is {camera}_%Y-%m-%d_%H%M%S."
        )
    if expression.count("[^/]*") > _MOST_STARS:
        raise InputError(f"`name_pattern` has over {_MOST_STARS} stars. Write fewer.")
    return scheme
